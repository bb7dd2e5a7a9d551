//! The distillation objective: predict what the teacher does under no condition, under a picture's own, and under
//! its probe. Guidance multiplies the differences between those, so the differences have a loss of their own.
//! Half of the states come from composed sampling.

use std::rc::Rc;
use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;

use super::batch::{Batch, Lesson, column, mean_squares, pictures};
use super::denoising::probe_loss;
use super::examples::Examples;
use super::walk::walk;
use super::{Leaves, Objective};
use crate::kernels::{ConvShape, Kernels};
use crate::networks::conditioning::Inputs;
use crate::networks::{Card, Condition, ModelFile, Network, UNet};
use crate::random::Random;
use crate::sampling::Prediction;

const ROWS: usize = 3;
/// States that one walk gives.
const WALK: usize = 4;
/// The weight of the error in a faint guidance term. Such a term, as of an object that has no place, is some tens of
/// times weaker than the prediction's own error, and under one weight for all it is hardly learned.
pub(super) const EMPHASIS: f32 = 40.0;
/// The weighted mean square of a term that gets half of that emphasis.
pub(super) const FAINT: f32 = 0.07;

/// The teacher needs no gradients.
fn teacher_kernels() -> Box<dyn Kernels> {
    #[cfg(feature = "gpu")]
    return Box::new(crate::device::training());
    #[cfg(not(feature = "gpu"))]
    Box::new(crate::kernels::cpu::Simd)
}

pub struct Distillation<'a> {
    data: &'a dyn Examples,
    teacher: (Card, Arc<UNet>),
}

impl<'a> Distillation<'a> {
    pub fn new(data: &'a dyn Examples, teacher: ModelFile) -> Self {
        let Network { card, unet, .. } = Network::new(teacher, teacher_kernels());
        Self { data, teacher: (card, unet) }
    }

    /// The teacher, for this thread.
    fn teacher(&self) -> Rc<Network> {
        let (card, unet) = self.teacher.clone();
        Rc::new(Network { card, unet, kernels: teacher_kernels(), known_answer: Vec::new() })
    }
}

fn rows(Lesson { example, .. }: &Lesson) -> [Condition; ROWS] {
    [Condition::default(), example.condition.clone(), example.probe.condition.clone()]
}

/// A noisy picture, and the lesson whose rows are asked of it.
struct State<'a> {
    noisy: Tensor<4>,
    sigma: f32,
    lesson: &'a Lesson,
    /// Whether it is the lesson's own picture, so that the probe's answer is known.
    is_pictured: bool,
}

fn states<'a>(kernels: &dyn Kernels, teacher: &Rc<Network>, batch: &'a Batch) -> Vec<State<'a>> {
    let (random, mut states) = (&mut Random::new(&[batch.seed]), Vec::new());
    for lessons in batch.lessons[..batch.lessons.len() / 2].chunks(WALK) {
        let lesson = &lessons[0];
        let path = walk(teacher, rows(lesson).into(), lesson.sigma, lessons.len(), random);
        states.extend(path.into_iter().map(|(noisy, sigma)| State { noisy, sigma, lesson, is_pictured: false }));
    }
    let noised = batch.noisy.chunks_exact(batch.noisy.len() / batch.lessons.len()).zip(&batch.lessons);
    for (noisy, lesson) in noised.skip(states.len()) {
        states.push(State {
            noisy: pictures(kernels, &teacher.card, noisy),
            sigma: lesson.sigma,
            lesson,
            is_pictured: true,
        });
    }
    states
}

/// Each row less the first of its picture's.
fn differences(rows: Tensor<4>) -> Tensor<4> {
    let dims @ [count, height, width, channels] = rows.dims();
    let rows = rows.reshape([count / ROWS, ROWS, 1, height * width * channels]);
    (rows.clone() - rows.narrow(1, 0, 1)).reshape(dims)
}

impl Objective for Distillation<'_> {
    fn helpers(&self, _: &Card) -> Vec<(String, ConvShape)> {
        Vec::new()
    }

    fn batch(&self, card: &Card, size: usize, random: &mut Random) -> Batch {
        Batch::draw(self.data, card, size, random)
    }

    fn loss(&self, kernels: &dyn Kernels, card: &Card, leaves: &Leaves, batch: &Batch) -> Tensor<1> {
        let teacher = self.teacher();
        let states = states(kernels, &teacher, batch);
        let each_row = |of: &dyn Fn(&State) -> [f32; ROWS]| column(kernels, states.iter().flat_map(of).collect());
        let rows: Vec<_> = states.iter().flat_map(|state| rows(state.lesson)).collect();
        let sigmas: Vec<_> = states.iter().map(|state| state.sigma).collect();
        let noisy = Tensor::cat(states.iter().map(|state| state.noisy.clone()).collect(), 0);
        let wanted = teacher.predict(&noisy, &sigmas, &teacher.prompt(&rows), card.architecture.verdict);

        let unet = leaves.unet(card);
        let prompt = unet.prompt(kernels, &rows);
        let inputs = &Inputs::new(kernels, card, &sigmas, &prompt);
        let Prediction { denoised, logits } = unet.predict(kernels, &noisy, inputs, true);
        let errors = denoised - wanted.denoised.clone();

        let curriculum = self.data.curriculum(card);
        let weights = each_row(&|state| [curriculum.weight(card, state.sigma); ROWS]);
        let strengths = mean_squares(differences(wanted.denoised)) * weights.clone();
        let emphasis = (strengths / FAINT + 1.0).recip() * EMPHASIS;
        let loss = ((mean_squares(errors.clone()) + mean_squares(differences(errors)) * emphasis) * weights).mean();
        let Some(logits) = logits else { return loss };
        // A teacher with no head leaves the probes' own answers to learn from.
        let is_taught = wanted.logits.is_some();
        let truths = match wanted.logits {
            Some(logits) => sigmoid(logits.narrow(3, 0, 1)),
            None => each_row(&|state| [state.lesson.example.probe.holds.into(); ROWS]),
        };
        let weight = |state: &State| if is_taught || state.is_pictured { state.lesson.weights[1] } else { 0.0 };
        loss + probe_loss(logits, truths, each_row(&|state| [0.0, 0.0, ROWS as f32 * weight(state)]))
    }
}
