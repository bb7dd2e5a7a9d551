//! The denoising objective: predict the clean picture from a noisy one and a condition, and answer the probe.

use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;

use super::batch::{Batch, Lesson, column, mean_squares, pictures};
use super::examples::Examples;
use super::{Leaves, Objective, addressing, side_task};
use crate::kernels::{ConvShape, Kernels};
use crate::networks::conditioning::Inputs;
use crate::networks::{Card, Flow, UNet};
use crate::random::Random;

pub(super) const PROBE_WEIGHT: f32 = 0.15;
/// The weight of the head's own error, where a memory paints over it. Without it the head would draw there at random,
/// and an adapter's new subject, which the head alone draws, would not survive a merge with other adapters.
pub(super) const BENEATH_WEIGHT: f32 = 0.5;

/// The weighted cross-entropy of the probability head's `logits`. `truths` and `weights` are columns.
pub fn probe_loss(logits: Tensor<4>, truths: Tensor<4>, weights: Tensor<4>) -> Tensor<1> {
    let logits = logits.narrow(3, 0, 1);
    ((logits.clone() * (-truths + 1.0) - log_sigmoid(logits)) * weights).mean() * PROBE_WEIGHT
}

/// A network's prediction of a batch's clean pictures: its weighted error, and what the side tasks read.
pub struct Attempt {
    pub error: Tensor<1>,
    trunk: Flow,
    middle: Flow,
    keys: Option<Tensor<4>>,
}

pub fn attempt(kernels: &dyn Kernels, card: &Card, unet: &UNet, batch: &Batch) -> Attempt {
    let weights = column(kernels, batch.each(|lesson| lesson.weights[0]));
    let prompt = unet.prompt(kernels, &batch.each(|lesson| lesson.example.condition.clone()));
    let inputs = &Inputs::new(kernels, card, &batch.each(|lesson| lesson.sigma), &prompt);
    let trunk = unet.trunk(kernels, &pictures(kernels, card, &batch.noisy), inputs);
    let middle = unet.middle(kernels, trunk.clone(), inputs);
    let decoded = unet.decode(kernels, middle.clone(), inputs);
    let clean = pictures(kernels, card, &batch.clean);
    let error_of = |predicted: Tensor<4>| (mean_squares(predicted - clean.clone()) * weights.clone()).mean();
    let (beneath, keys) = decoded.recalled.map(|it| (error_of(it.beneath) * BENEATH_WEIGHT, it.keys)).unzip();
    Attempt { error: beneath.into_iter().fold(error_of(decoded.pictures), Tensor::add), trunk, middle, keys }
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
        let Attempt { error: mut loss, mut trunk, middle, keys } = attempt(kernels, card, &unet, batch);
        if let Some((keys, shape)) = keys.zip(card.architecture.memory) {
            loss = loss + addressing::loss(kernels, shape, keys, batch);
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
