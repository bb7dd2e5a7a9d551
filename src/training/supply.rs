//! Batches, prepared ahead on threads of their own.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::Scope;

use super::{Batch, Objective, Plan};
use crate::cores;
use crate::networks::Card;
use crate::random::Random;

/// The parts of each batch in turn. Each thread prepares every so-manyth, and they stop when this is dropped.
pub struct Supply {
    threads: Vec<Receiver<Batch>>,
    parts: usize,
    taken: usize,
}

impl Supply {
    pub fn start<'a>(scope: &'a Scope<'a, '_>, objective: &'a dyn Objective, card: &'a Card, plan: Plan) -> Self {
        let (Plan { batch, parts, seed, .. }, threads) = (plan, cores::count());
        let pictures_before = move |part: usize| part * batch / parts;
        // A part depends on how many pictures came before, so neither a resumed run nor a continued model repeats any.
        let prepare = move |part: usize| {
            let random = &mut Random::new(&[seed, card.pictures_seen + pictures_before(part) as u64]);
            objective.batch(card, pictures_before(part + 1) - pictures_before(part), random)
        };
        let spawn = |first: usize| {
            let (sender, receiver) = sync_channel(0);
            scope.spawn(move || (first..).step_by(threads).try_for_each(|part| sender.send(prepare(part))));
            receiver
        };
        Self { threads: (0..threads).map(spawn).collect(), parts, taken: 0 }
    }

    pub fn next_batch(&mut self) -> Vec<Batch> {
        let take = |part: usize| self.threads[part % self.threads.len()].recv().expect("its thread prepares the part");
        let batch = (self.taken..self.taken + self.parts).map(take).collect();
        self.taken += self.parts;
        batch
    }
}
