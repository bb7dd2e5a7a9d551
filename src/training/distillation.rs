//! The distillation objective: predict what the teacher does, for each concept and for none.
//!
//! Guidance multiplies the difference between the two, so the difference has a loss of its own. Sampling visits states
//! that no noised picture resembles, so half of the states come from the student's own composed sampling.

use burn::tensor::Tensor;

use super::denoising::{add_noise, draw_sigma, error_weights};
use super::{Leaves, Objective, object_map};
use crate::concept::Concept;
use crate::data::scene::Object;
use crate::data::{Described, Examples};
use crate::kernels::cpu::Simd;
use crate::kernels::{ConvShape, Guide, Kernels, Term, Update};
use crate::model::conditioning::{Conditions, Fields};
use crate::model::{Card, ModelFile, Network};
use crate::random::Random;
use crate::sampling::{Solver, solver};
use crate::wait;

/// Concepts asked of each state. They and the unconditional share one pass of the encoder.
const CONCEPTS: usize = 3;
const ROWS: usize = 1 + CONCEPTS;
/// The object map's weight, as a share of that in denoising.
const OBJECT_MAP_SHARE: f32 = 0.5;
/// Walks kept for each one in a batch, so that successive batches have different ones.
const WALKS_PER_SLOT: usize = 16;

/// The weight of the error in a concept's guidance term. A term that has no place to push on is some tens of times
/// weaker than one that has, and under one weight for all it is hardly learned.
fn difference_weight(concept: Option<Concept>) -> f32 {
    match concept {
        None => 0.0,
        Some(Concept::Placed(..)) => 3.0,
        Some(Concept::Related(..)) => 20.0,
        Some(Concept::Object(_) | Concept::Label(_)) => 40.0,
    }
}

#[derive(Clone)]
struct State {
    noisy: Vec<f32>,
    sigma: f32,
    concepts: Vec<Concept>,
}

/// A picture part of the way through composed sampling. It takes one step each time that it is trained on.
struct Walk {
    state: State,
    weights: Vec<f32>,
    /// The noise levels from the state's on.
    sigmas: Vec<f32>,
}

impl Walk {
    fn start(data: &dyn Examples, card: &Card, random: &mut Random) -> Self {
        let mut concepts = data.with_concepts(CONCEPTS, random).concepts;
        let mut weights: Vec<_> = (0..CONCEPTS).map(|_| card.sampling.guidance * random.between(0.6, 1.2)).collect();
        if random.chance(0.2) {
            (concepts[0], weights[0]) = (data.with_concepts(1, random).concepts[0], -weights[0]);
        }
        let sigmas = solver::schedule(card.sampling.sigmas, 12 + random.below(12));
        let noisy = add_noise(&vec![0.0; 3 * card.architecture.size.pow(2)], sigmas[0], random);
        Self { state: State { noisy, sigma: sigmas[0], concepts }, weights, sigmas }
    }

    fn step(&mut self, card: &Card, predictions: &[f32], random: &mut Random) {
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
        (self.state.noisy, self.state.sigma) = (values(&Simd, &moved), self.sigmas[0]);
    }
}

fn values(kernels: &dyn Kernels, tensor: &Tensor<4>) -> Vec<f32> {
    wait(kernels.download(tensor)).expect("the training device answers")
}

pub struct Distillation<'a> {
    data: &'a dyn Examples,
    teacher: Network,
    walks: Vec<Walk>,
}

impl<'a> Distillation<'a> {
    pub fn new(data: &'a dyn Examples, teacher: ModelFile) -> Self {
        #[cfg(feature = "gpu")]
        let kernels = super::backend();
        #[cfg(not(feature = "gpu"))]
        let kernels = Simd;
        Self { data, teacher: Network::new(teacher, Box::new(kernels)), walks: Vec::new() }
    }

    fn noised_picture(&self, card: &Card, random: &mut Random) -> (State, Vec<Object>) {
        let (Described { pixels, concepts, objects }, sigma) =
            (self.data.with_concepts(CONCEPTS, random), draw_sigma(card, random));
        let clean: Vec<_> = pixels.into_iter().map(|pixel| card.pixels.encode(pixel)).collect();
        (State { noisy: add_noise(&clean, sigma, random), sigma, concepts }, objects)
    }
}

impl Objective for Distillation<'_> {
    fn helpers(&self, card: &Card) -> Vec<(String, ConvShape)> {
        object_map::heads(card)
    }

    fn loss(
        &mut self,
        kernels: &dyn Kernels,
        card: &Card,
        leaves: &Leaves,
        batch: usize,
        random: &mut Random,
    ) -> Tensor<1> {
        // The first `walking` walks are this batch's.
        let walking = batch / 2;
        self.walks.retain(|walk| walk.state.sigma > 0.0);
        self.walks.resize_with(WALKS_PER_SLOT * walking, || Walk::start(self.data, card, random));
        random.shuffle(&mut self.walks);
        let (noised, scenes): (Vec<_>, Vec<_>) = (walking..batch).map(|_| self.noised_picture(card, random)).unzip();
        let states: Vec<_> = self.walks[..walking].iter().map(|walk| walk.state.clone()).chain(noised).collect();

        let size = card.architecture.size;
        let sigmas: Vec<_> = states.iter().map(|state| state.sigma).collect();
        let rows: Vec<_> = states
            .iter()
            .flat_map(|state| [None].into_iter().chain(state.concepts.iter().copied().map(Some)))
            .collect();
        let noisy =
            kernels.upload(states.iter().flat_map(|state| state.noisy.clone()).collect(), [batch, size, size, 3]);
        let conditions = |card| Conditions::new(kernels, card, &sigmas, &rows, Fields::new(kernels, card, &rows));
        let wanted = self.teacher.predict(&noisy, &conditions(&self.teacher.card));
        let prediction = leaves.unet(card).forward(kernels, &noisy, &conditions(card));

        let length = 3 * size * size;
        let walked = values(kernels, &prediction.denoised);
        for (walk, predictions) in self.walks[..walking].iter_mut().zip(walked.chunks_exact(ROWS * length)) {
            walk.step(card, predictions, random);
        }

        let weights =
            rows.iter().enumerate().flat_map(|(row, &concept)| error_weights(card, sigmas[row / ROWS], concept));
        let weights = kernels.upload(weights.collect(), [batch, 1, ROWS, length]);
        let errors = (prediction.denoised - wanted).reshape([batch, 1, ROWS, length]);
        let differences = errors.clone() - errors.clone().narrow(2, 0, 1);
        let emphasis = kernels.upload(rows.iter().copied().map(difference_weight).collect(), [batch, 1, ROWS, 1]);
        let loss = ((errors.clone() * errors + differences.clone() * differences * emphasis) * weights).mean();

        // A walk has no ground truth.
        let middle = prediction.middle.map(|features| {
            let rows_each = features.dims()[0] / batch;
            features.narrow(0, walking * rows_each, scenes.len() * rows_each)
        });
        let truths: Vec<_> = scenes
            .iter()
            .flat_map(|objects| [objects.as_slice(); ROWS])
            .zip(rows[walking * ROWS..].iter().copied())
            .collect();
        object_map::losses(kernels, card, leaves, &middle, &truths)
            .fold(loss, |sum, side| sum + side * OBJECT_MAP_SHARE)
    }
}
