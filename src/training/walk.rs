//! Pictures part of the way through composed sampling, which visits states that no noised picture resembles.

use super::denoising::{add_noise, draw_sigma};
use crate::concept::Concept;
use crate::kernels::cpu::Simd;
use crate::kernels::{Guide, Kernels, Term, Update};
use crate::networks::Card;
use crate::random::Random;
use crate::sampling::{Solver, solver};
use crate::training::examples::Examples;
use crate::wait;

/// Concepts asked of each state. They and the unconditional share one pass of the encoder.
pub const CONCEPTS: usize = 3;

#[derive(Clone)]
pub struct State {
    pub noisy: Vec<f32>,
    pub sigma: f32,
    pub concepts: Vec<Concept>,
}

pub struct Walk {
    pub state: State,
    weights: Vec<f32>,
    /// The noise levels from the state's on.
    sigmas: Vec<f32>,
}

impl Walk {
    pub fn start(data: &dyn Examples, card: &Card, random: &mut Random) -> Self {
        let mut concepts = data.concepts(CONCEPTS, random);
        let mut weights: Vec<_> = (0..CONCEPTS).map(|_| card.sampling.guidance * random.between(0.6, 1.2)).collect();
        if random.chance(0.2) {
            (concepts[0], weights[0]) = (data.concepts(1, random)[0], -weights[0]);
        }
        // The levels are drawn as in training, so that a walk lingers where the concepts decide things.
        let first = card.sampling.sigmas[0];
        let drawn = (0..12 + random.below(12)).map(|_| draw_sigma(card, random)).filter(|&sigma| sigma < first);
        let mut sigmas: Vec<_> = drawn.chain([first, 0.0]).collect();
        sigmas.sort_by(|a, b| b.total_cmp(a));
        let noisy = add_noise(&vec![0.0; 3 * card.architecture.size.pow(2)], first, random);
        Self { state: State { noisy, sigma: first, concepts }, weights, sigmas }
    }

    pub fn is_done(&self) -> bool {
        self.state.sigma == 0.0
    }

    /// `predictions` are the unconditional's and then each concept's.
    pub fn step(&mut self, card: &Card, predictions: &[f32], random: &mut Random) {
        let size = card.architecture.size;
        let upload = |values: Vec<f32>| {
            let rows = values.len() / (3 * size * size);
            Simd.upload(values, [rows, size, size, 3])
        };
        let terms = self.weights.iter().zip(1..).map(|(&weight, row)| Term { row, mask: 0, branch: 0, weight });
        let everywhere = upload(vec![1.0; self.state.noisy.len()]);
        let mix = solver::mix(Solver::Ancestral, &self.sigmas, 0);
        let update = Update {
            samples: &upload(self.state.noisy.clone()),
            predictions: &upload(predictions.to_vec()),
            gates: &everywhere,
            extra: &upload(add_noise(&vec![0.0; self.state.noisy.len()], 1.0, random)),
            guidance: 1.0,
            clip: card.pixels.range(),
            mix: mix.amounts(),
        };
        let (moved, _) =
            Simd.update(&Guide { terms: terms.collect(), choices: Vec::new(), masks: everywhere.clone() }, update);
        self.sigmas.remove(0);
        self.state.noisy = wait(Simd.download(&moved)).expect("the CPU answers");
        self.state.sigma = self.sigmas[0];
    }
}
