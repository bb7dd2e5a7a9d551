//! The loss and the gradients of one batch, on every core. It does no I/O, and reads nothing back from a GPU.

use burn::tensor::Tensor;

use super::{Batch, Objective, Optimiser};
use crate::kernels::Kernels;
use crate::networks::Card;
use crate::{cores, device};

/// The memory that one part's activations may take, so that a batch of any size fits.
const PART_BYTES: usize = if cfg!(feature = "gpu") { 4 << 30 } else { 384 << 20 };
/// About how many bytes a block keeps, for each channel of each cell, for the three rows of a distilled picture.
const BYTES_PER_CHANNEL: usize = 128;
/// Each part lays the weights out anew, which costs more than a thread gains on fewer pictures than this.
const MIN_PART: usize = 3;

/// How many parts to cut a batch into on this machine.
pub fn parts(card: &Card, batch: usize) -> usize {
    let architecture = &card.architecture;
    let channels = |level| architecture.grid(level).iter().product::<usize>() * architecture.widths[level];
    let bytes = BYTES_PER_CHANNEL * architecture.levels().into_iter().map(channels).sum::<usize>();
    let threads = device::lanes().min(batch / MIN_PART).max(1);
    (batch * bytes).div_ceil(PART_BYTES).next_multiple_of(threads).min(batch)
}

/// Sums run in the order of the parts, so the result does not depend on which thread took which.
pub fn loss_and_gradients(
    kernels: &(dyn Kernels + Sync),
    objective: &dyn Objective,
    card: &Card,
    optimiser: &Optimiser,
    parts: &[Batch],
) -> (Tensor<1>, Vec<Tensor<4>>) {
    let (pictures, lanes) = (parts.iter().map(|part| part.lessons.len()).sum::<usize>(), device::lanes());
    let differentiate = |(): &(), part: &Batch| {
        let leaves = optimiser.leaves();
        let loss = objective.loss(kernels, card, &leaves, part) * (part.lessons.len() as f32 / pictures as f32);
        let gradients = leaves.gradients(&loss);
        (loss.without_autodiff(), gradients)
    };
    let sum = |(): &(), terms: Vec<Tensor<4>>| terms.into_iter().reduce(Tensor::add).expect("there is a part");
    let (mut losses, mut sums) = (Vec::new(), Vec::new());
    for wave in parts.chunks(lanes) {
        let mut terms: Vec<_> = sums.into_iter().map(|sum| vec![sum]).collect();
        for (loss, gradients) in cores::map_with(lanes, wave, || (), differentiate) {
            losses.push(loss);
            terms.resize(gradients.len(), Vec::new());
            terms.iter_mut().zip(gradients).for_each(|(terms, gradient)| terms.push(gradient));
        }
        sums = cores::map_with(lanes, terms, || (), sum);
    }
    (Tensor::cat(losses, 0).sum(), sums)
}
