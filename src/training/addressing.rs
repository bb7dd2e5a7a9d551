//! A side task: which entry of its memory each cell should read. What the entries hold is learned by denoising.

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;

use super::batch::Batch;
use crate::kernels::{Kernels, MemoryShape};

pub const WEIGHT: f32 = 0.25;

/// For each choice, the key that should win. A cell with no subject may choose any part and palette.
pub fn winners(shape: MemoryShape, address: Option<[usize; 3]>) -> [Option<usize>; 3] {
    let named = |address: [usize; 3]| [0, 1, 2].map(|choice| Some(shape.choices()[choice].start + address[choice]));
    address.map_or([Some(shape.subjects), None, None], named)
}

/// The cross-entropies of the three choices, as a mean over the cells.
pub fn loss(kernels: &dyn Kernels, shape: MemoryShape, keys: Tensor<4>, batch: &Batch) -> Tensor<1> {
    let dims @ [rows, height, width, channels] = keys.dims();
    let mut wanted = vec![0.0; dims.iter().product()];
    let addresses = batch.lessons.iter().flat_map(|lesson| &lesson.example.addresses);
    for (cell, &address) in wanted.chunks_exact_mut(channels).zip(addresses) {
        winners(shape, address).into_iter().flatten().for_each(|key| cell[key] = 1.0);
    }
    let wanted = kernels.upload(wanted, dims);
    let likelihoods = shape.choices().map(|options| {
        let own = |all: &Tensor<4>| all.clone().narrow(3, options.start, options.len());
        (log_softmax(own(&keys), 3) * own(&wanted)).sum()
    });
    Tensor::cat(likelihoods.into(), 0).sum() * (-WEIGHT / (rows * height * width) as f32)
}
