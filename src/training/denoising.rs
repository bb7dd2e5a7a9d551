//! The denoising objective: predict the clean picture from a noisy one and a condition, and answer the probe.

use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;

use super::batch::{Batch, Lesson, column, mean_squares, pictures};
use super::examples::Examples;
use super::{Leaves, Objective, addressing, side_task};
use crate::kernels::{ConvShape, Kernels};
use crate::networks::conditioning::Inputs;
use crate::networks::{Card, Decoded, Flow, UNet};
use crate::random::Random;

pub(super) const PROBE_WEIGHT: f32 = 0.15;

/// The weighted cross-entropy of the probability head's `logits`. `truths` and `weights` are columns.
pub fn probe_loss(logits: Tensor<4>, truths: Tensor<4>, weights: Tensor<4>) -> Tensor<1> {
    let logits = logits.narrow(3, 0, 1);
    ((logits.clone() * (-truths + 1.0) - log_sigmoid(logits)) * weights).mean() * PROBE_WEIGHT
}

/// The mean square of the differences between two sets of a batch's pictures, each weighed for its noise level.
pub fn weighted_error(kernels: &dyn Kernels, batch: &Batch, differences: Tensor<4>) -> Tensor<1> {
    (mean_squares(differences) * column(kernels, batch.each(|lesson| lesson.weights[0]))).mean()
}

/// A network's prediction of a batch's clean pictures, and what the side tasks read.
pub struct Attempt {
    pub decoded: Decoded,
    trunk: Flow,
    middle: Flow,
}

pub fn attempt(kernels: &dyn Kernels, card: &Card, unet: &UNet, batch: &Batch) -> Attempt {
    let prompt = unet.prompt(kernels, &batch.each(|lesson| lesson.example.condition.clone()));
    let inputs = &Inputs::new(kernels, card, &batch.each(|lesson| lesson.sigma), &prompt);
    let trunk = unet.trunk(kernels, &pictures(kernels, card, &batch.noisy), inputs);
    let middle = unet.middle(kernels, trunk.clone(), inputs);
    Attempt { decoded: unet.decode(kernels, middle.clone(), inputs), trunk, middle }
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
        let Attempt { decoded, mut trunk, middle } = attempt(kernels, card, &unet, batch);
        let mut loss = weighted_error(kernels, batch, decoded.pictures - pictures(kernels, card, &batch.clean));
        if let Some((recalled, shape)) = decoded.recalled.zip(card.architecture.memory) {
            loss = loss + addressing::loss(kernels, shape, recalled.keys, batch);
        }
        for (head, cells) in self.helpers(card).iter().zip([&trunk.cells, &middle.cells]) {
            loss = loss + side_task::loss(kernels, leaves, head, cells, batch);
        }
        if card.architecture.verdict {
            let probed = &batch.lessons[..batch.lessons.len().div_ceil(self.0.probe_spacing())];
            let each = |of: fn(&Lesson) -> f32| column(kernels, probed.iter().map(of).collect());
            let conditions: Vec<_> = probed.iter().map(|lesson| lesson.example.probe.condition.clone()).collect();
            let prompt = unet.prompt(kernels, &conditions);
            let inputs = &Inputs::new(kernels, card, &sigmas[..probed.len()], &prompt);
            trunk.cells = kernels.rows(&trunk.cells, 0..probed.len());
            let logits = unet.logits(kernels, &unet.middle(kernels, trunk, inputs), inputs).expect("it has the head");
            loss = loss + probe_loss(logits, each(|it| it.example.probe.holds.into()), each(|it| it.weights[1]));
        }
        loss
    }
}
