//! The denoising objective: predict the clean picture from a noisy one and a condition, and answer the probe.

use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;

use super::batch::{Batch, column, mean_squares, pictures};
use super::examples::Examples;
use super::{Leaves, Objective, side_task};
use crate::kernels::{ConvShape, Kernels};
use crate::networks::Card;
use crate::networks::conditioning::Inputs;
use crate::random::Random;

pub(super) const PROBE_WEIGHT: f32 = 0.15;

/// The weighted cross-entropy of the probability head's `logits`. `truths` and `weights` are columns.
pub fn probe_loss(logits: Tensor<4>, truths: Tensor<4>, weights: Tensor<4>) -> Tensor<1> {
    let logits = logits.narrow(3, 0, 1);
    ((logits.clone() * (-truths + 1.0) - log_sigmoid(logits)) * weights).mean() * PROBE_WEIGHT
}

pub struct Denoising<'a>(pub &'a dyn Examples);

impl Objective for Denoising<'_> {
    fn helpers(&self, card: &Card) -> Vec<(String, ConvShape)> {
        side_task::heads(&card.architecture, self.0.marks())
    }

    fn batch(&self, card: &Card, size: usize, random: &mut Random) -> Batch {
        Batch::draw(self.0, card, size, random)
    }

    fn loss(&self, kernels: &dyn Kernels, card: &Card, leaves: &Leaves, batch: &Batch) -> Tensor<1> {
        let (unet, sigmas) = (leaves.unet(card), batch.each(|lesson| lesson.sigma));
        let weights = |part: usize| column(kernels, batch.each(|lesson| lesson.weights[part]));
        let prompt = unet.prompt(kernels, &batch.each(|lesson| lesson.example.condition.clone()));
        let inputs = &Inputs::new(kernels, card, &sigmas, &prompt);
        let trunk = unet.trunk(kernels, &pictures(kernels, card, &batch.noisy), inputs);
        let middle = unet.middle(kernels, trunk.clone(), inputs);
        let errors = unet.decode(kernels, middle.clone(), inputs) - pictures(kernels, card, &batch.clean);
        let mut loss = (mean_squares(errors) * weights(0)).mean();

        for (head, cells) in self.helpers(card).iter().zip([&trunk.cells, &middle.cells]) {
            loss = loss + side_task::loss(kernels, leaves, head, cells, batch);
        }
        if card.architecture.verdict {
            let prompt = unet.prompt(kernels, &batch.each(|lesson| lesson.example.probe.condition.clone()));
            let inputs = &Inputs::new(kernels, card, &sigmas, &prompt);
            let logits = unet.logits(kernels, &unet.middle(kernels, trunk, inputs), inputs).expect("it has the head");
            let truths = column(kernels, batch.each(|lesson| lesson.example.probe.holds.into()));
            loss = loss + probe_loss(logits, truths, weights(1));
        }
        loss
    }
}
