//! The distillation objective: predict what the teacher does, for each concept and for none.
//!
//! Guidance multiplies the difference between the two, so the difference has a loss of its own. Half of the states
//! come from the student's own composed sampling. The teacher works a batch ahead, on a thread of its own.

use std::sync::mpsc::{Receiver, Sender, channel};

use burn::tensor::Tensor;

use super::denoising::{add_noise, draw_sigma, error_weights};
use super::walk::{CONCEPTS, State, Walk};
use super::{Leaves, Objective};
use crate::concept::Concept;
use crate::kernels::{ConvShape, Kernels};
use crate::networks::conditioning::{Conditions, Fields};
use crate::networks::{Card, ModelFile, Network};
use crate::random::Random;
use crate::training::examples::{Described, Examples};
use crate::wait;

const ROWS: usize = 1 + CONCEPTS;
/// Walks kept for each one in a batch, so that successive batches have different ones.
const WALKS_PER_SLOT: usize = 16;

/// The weight of the error in a concept's guidance term. A term that has no place to push on is some tens of times
/// weaker than one that has, and under one weight for all it is hardly learned.
fn difference_weight(concept: Option<Concept>) -> f32 {
    match concept {
        None => 0.0,
        Some(Concept::Placed(..)) => 8.0,
        Some(Concept::Related(..)) => 25.0,
        Some(Concept::Object(_) | Concept::Label(_)) => 40.0,
    }
}

fn values(kernels: &dyn Kernels, tensor: &Tensor<4>) -> Vec<f32> {
    wait(kernels.download(tensor)).expect("the training device answers")
}

/// What each row of the states' predictions is asked about.
fn rows(states: &[State]) -> Vec<Option<Concept>> {
    states.iter().flat_map(|state| [None].into_iter().chain(state.concepts.iter().copied().map(Some))).collect()
}

fn inputs(kernels: &dyn Kernels, card: &Card, states: &[State]) -> (Tensor<4>, Conditions) {
    let (size, rows) = (card.architecture.size, rows(states));
    let sigmas: Vec<_> = states.iter().map(|state| state.sigma).collect();
    let noisy: Vec<_> = states.iter().map(|state| state.noisy.as_slice()).collect();
    (
        kernels.upload(noisy.concat(), [states.len(), size, size, 3]),
        Conditions::new(kernels, card, &sigmas, &rows, Fields::new(kernels, card, &rows)),
    )
}

/// Answers each batch of states with the teacher's predictions, until either channel is dropped.
fn spawn_teacher(file: ModelFile) -> (Sender<Vec<State>>, Receiver<Vec<f32>>) {
    let ((ask, questions), (answer, answers)) = (channel::<Vec<State>>(), channel());
    std::thread::spawn(move || {
        #[cfg(feature = "gpu")]
        let kernels = super::backend;
        #[cfg(not(feature = "gpu"))]
        let kernels = || crate::kernels::cpu::Simd;
        let teacher = Network::new(file, Box::new(kernels()));
        questions.iter().try_for_each(|states| {
            let (noisy, conditions) = inputs(&kernels(), &teacher.card, &states);
            answer.send(values(&kernels(), &teacher.predict(&noisy, &conditions)))
        })
    });
    (ask, answers)
}

/// The walks' states come first.
struct Batch {
    states: Vec<State>,
    walks: Vec<Walk>,
}

pub struct Distillation<'a> {
    data: &'a dyn Examples,
    ask: Sender<Vec<State>>,
    answers: Receiver<Vec<f32>>,
    /// Each takes one step each time that it is trained on.
    walks: Vec<Walk>,
    /// The batch that the teacher is working on.
    next: Option<Batch>,
}

impl<'a> Distillation<'a> {
    pub fn new(data: &'a dyn Examples, teacher: ModelFile) -> Self {
        let (ask, answers) = spawn_teacher(teacher);
        Self { data, ask, answers, walks: Vec::new(), next: None }
    }

    fn noised_picture(&self, card: &Card, random: &mut Random) -> State {
        let (Described { pixels, concepts }, sigma) =
            (self.data.with_concepts(CONCEPTS, random), draw_sigma(card, random));
        let clean: Vec<_> = pixels.into_iter().map(|pixel| card.pixels.encode(pixel)).collect();
        State { noisy: add_noise(&clean, sigma, random), sigma, concepts }
    }

    /// Draws a batch, and sets the teacher to work on it.
    fn prepare(&mut self, card: &Card, batch: usize, random: &mut Random) -> Batch {
        let walking = batch / 2;
        self.walks.retain(|walk| !walk.is_done());
        self.walks.resize_with(WALKS_PER_SLOT * walking, || Walk::start(self.data, card, random));
        random.shuffle(&mut self.walks);
        let walks = self.walks.split_off((WALKS_PER_SLOT - 1) * walking);
        let noised = (walking..batch).map(|_| self.noised_picture(card, random));
        let states: Vec<_> = walks.iter().map(|walk| walk.state.clone()).chain(noised).collect();
        self.ask.send(states.clone()).expect("the teacher listens");
        Batch { states, walks }
    }
}

impl Objective for Distillation<'_> {
    fn helpers(&self, _: &Card) -> Vec<(String, ConvShape)> {
        Vec::new()
    }

    fn loss(
        &mut self,
        kernels: &dyn Kernels,
        card: &Card,
        leaves: &Leaves,
        batch: usize,
        random: &mut Random,
    ) -> Tensor<1> {
        let Batch { states, mut walks } = self.next.take().unwrap_or_else(|| self.prepare(card, batch, random));
        let (noisy, conditions) = inputs(kernels, card, &states);
        let predicted = leaves.unet(card).forward(kernels, &noisy, &conditions).denoised;

        let length = 3 * card.architecture.size.pow(2);
        for (walk, predictions) in walks.iter_mut().zip(values(kernels, &predicted).chunks_exact(ROWS * length)) {
            walk.step(card, predictions, random);
        }
        self.walks.append(&mut walks);
        self.next = Some(self.prepare(card, batch, random));

        let (rows, shape) = (rows(&states), [batch, 1, ROWS, length]);
        let mut weights = Vec::with_capacity(rows.len() * length);
        for (row, &concept) in rows.iter().enumerate() {
            weights.extend(error_weights(card, states[row / ROWS].sigma, concept));
        }
        let wanted = self.answers.recv().expect("the teacher answers");
        let errors = predicted.reshape(shape) - kernels.upload(wanted, shape);
        let differences = errors.clone() - errors.clone().narrow(2, 0, 1);
        let emphasis = kernels.upload(rows.into_iter().map(difference_weight).collect(), [batch, 1, ROWS, 1]);
        let squares = errors.clone() * errors + differences.clone() * differences * emphasis;
        (squares * kernels.upload(weights, shape)).mean()
    }
}
