//! The distillation objective: predict what the teacher does under no condition, under a picture's own, and under
//! its probe. Guidance multiplies the differences between those, so the differences have a loss of their own.

use std::rc::Rc;
use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;

use super::batch::{Batch, column, mean_squares, pictures};
use super::denoising::probe_loss;
use super::examples::Examples;
use super::{Leaves, Objective};
use crate::kernels::{ConvShape, Kernels};
use crate::networks::conditioning::Inputs;
use crate::networks::{Card, Condition, ModelFile, Network, UNet};
use crate::random::Random;

const ROWS: usize = 3;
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
        let rows =
            batch.each(|it| [Condition::default(), it.example.condition.clone(), it.example.probe.condition.clone()]);
        let (rows, sigmas) = (rows.concat(), batch.each(|lesson| lesson.sigma));
        let (noisy, teacher) = (pictures(kernels, card, &batch.noisy), self.teacher());
        let wanted = teacher.predict(&noisy, &sigmas, &teacher.prompt(&rows), card.architecture.verdict);

        let unet = leaves.unet(card);
        let prompt = unet.prompt(kernels, &rows);
        let inputs = &Inputs::new(kernels, card, &sigmas, &prompt);
        let middle = unet.middle(kernels, unet.trunk(kernels, &noisy, inputs), inputs);
        let logits = unet.logits(kernels, &middle, inputs);
        let errors = unet.decode(kernels, middle, inputs) - wanted.denoised.clone();

        let weights = column(kernels, batch.each(|lesson| [lesson.weights[0]; ROWS]).concat());
        let strengths = mean_squares(differences(wanted.denoised)) * weights.clone();
        let emphasis = (strengths / FAINT + 1.0).recip() * EMPHASIS;
        let loss = ((mean_squares(errors.clone()) + mean_squares(differences(errors)) * emphasis) * weights).mean();
        let Some(logits) = logits else { return loss };
        // A teacher with no head leaves the probes' own answers to learn from.
        let truths = match wanted.logits {
            Some(logits) => sigmoid(logits.narrow(3, 0, 1)),
            None => column(kernels, batch.each(|lesson| [f32::from(lesson.example.probe.holds); ROWS]).concat()),
        };
        let probes = batch.each(|lesson| [0.0, 0.0, ROWS as f32 * lesson.weights[1]]);
        loss + probe_loss(logits, truths, column(kernels, probes.concat()))
    }
}
