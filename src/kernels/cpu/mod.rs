//! The network's operations as SIMD kernels on burn's CPU tensors.

mod arrays;
mod attention;
#[cfg(feature = "cli")]
mod autodiff;
mod conv;
mod cross_attention;
mod epilogue;
mod exponential;
mod guidance;
mod lanes;
mod layout;
mod matmul;
mod memory;
mod norm;
mod quad;
mod quartets;
mod rounded;
mod strassen;
#[cfg(test)]
mod tests;
mod weights;
mod winograd;

use std::ops::Range;

use burn::tensor::{Device, Tensor};

use arrays::{array, tensor};
#[cfg(feature = "cli")]
pub use autodiff::DifferentiableSimd;
use epilogue::Epilogue;
pub use rounded::ROUNDS;

use super::layers::{Norm, Resampling, Steering, interleaved, joined};
use super::{AttentionShape, Conv, ConvShape, CrossLayers, Fusion, Guide, Kernels, Memory, Move};
use super::{PaneOperation, Panes, Tokens, Update};

#[derive(Clone)]
pub struct Simd;

impl Kernels for Simd {
    fn device(&self) -> Device {
        Device::flex()
    }

    #[cfg(feature = "cli")]
    fn for_threads(&self) -> Option<&(dyn Kernels + Sync)> {
        Some(self)
    }

    /// Not by burn's general way, which would link a conversion between every two types of number.
    fn upload(&self, values: Vec<f32>, shape: [usize; 4]) -> Tensor<4> {
        tensor(values, shape)
    }

    fn lay_out(&self, weight: &[f32], shape: ConvShape) -> Tensor<4> {
        let weight = conv::lay_out(weight, shape).into_owned();
        let dims = [1, 1, weight.len() / shape.columns(), shape.columns()];
        tensor(weight, dims)
    }

    fn hastened(&self, layer: &Conv, may_round: bool) -> Option<Conv> {
        let rounded = (may_round && ROUNDS.get()).then(|| conv::rounded(layer)).flatten();
        // Strassen's product has four lanes, and native code has wider ones.
        rounded.or_else(|| cfg!(target_arch = "wasm32").then(|| conv::split(layer)).flatten())
    }

    fn conv(&self, input: &Tensor<4>, layer: &Conv, fusion: Fusion) -> Tensor<4> {
        let input = array(input);
        let epilogue = Epilogue::new(input.dims, layer, fusion);
        let linear = conv::convolve(input.values(), input.dims, array(&layer.weight).values(), layer.shape);
        tensor(epilogue.apply(linear), epilogue.dims)
    }

    fn attend(&self, queries: &Tensor<4>, context: &Tensor<4>, shape: AttentionShape) -> Tensor<4> {
        let [rows, height, width, _] = queries.dims();
        tensor(attention::attend(&array(queries), &array(context), shape), [rows, height, width, shape.width])
    }

    fn tokens(&self, context: Tensor<4>, merge: &Conv) -> Tokens {
        cross_attention::tokens(context, merge)
    }

    fn cross_attend(&self, input: &Tensor<4>, tokens: &Tokens, layers: CrossLayers) -> Tensor<4> {
        cross_attention::cross_attend(self, input, tokens, layers)
    }

    fn recall(&self, pictures: &Tensor<4>, keys: &Tensor<4>, memory: Memory) -> Tensor<4> {
        let operands = [pictures, keys, memory.patches, memory.palettes].map(array);
        tensor(memory::Operands(operands, memory.shape).recall(), pictures.dims())
    }

    fn normalise(&self, input: &Tensor<4>, layer: &Norm, steering: Option<Steering>, activate: bool) -> Tensor<4> {
        tensor(norm::normalise(&array(input), layer, steering, activate), input.dims())
    }

    fn resample(&self, pictures: &Tensor<4>, resampling: Resampling) -> Tensor<4> {
        tensor(layout::resample(&array(pictures), resampling), resampling.output(pictures.dims()))
    }

    fn concatenate(&self, first: &Tensor<4>, second: &Tensor<4>, axis: usize) -> Tensor<4> {
        let (dims, runs) = joined(first.dims(), second.dims(), axis);
        tensor(layout::interleave(array(first).values(), array(second).values(), runs), dims)
    }

    fn interleave(&self, first: &Tensor<4>, second: &Tensor<4>, samples: usize) -> Tensor<4> {
        let (dims, runs) = interleaved(first.dims(), second.dims(), samples);
        tensor(layout::interleave(array(first).values(), array(second).values(), runs), dims)
    }

    fn rows(&self, all: &Tensor<4>, rows: Range<usize>) -> Tensor<4> {
        let [count, height, width, channels] = all.dims();
        if rows.len() == count {
            return all.clone();
        }
        let (all, length) = (array(all), height * width * channels);
        tensor(all.values()[rows.start * length..rows.end * length].to_vec(), [rows.len(), height, width, channels])
    }

    fn mix(&self, first: &Tensor<4>, second: &Tensor<4>, factors: [f32; 3]) -> Tensor<4> {
        tensor(layout::mix(&array(first), &array(second), factors), first.dims())
    }

    fn panes(&self, input: &Tensor<4>, panes: Panes, operation: PaneOperation) -> Tensor<4> {
        tensor(layout::panes(&array(input), panes, operation), panes.output(input.dims(), operation))
    }

    fn frame(&self, pictures: &Tensor<4>, size: [usize; 2]) -> Tensor<4> {
        let [rows, _, _, channels] = pictures.dims();
        tensor(layout::frame(&array(pictures), size), [rows, size[0], size[1], channels])
    }

    fn update(&self, guide: &Guide, update: Update) -> (Tensor<4>, Tensor<4>) {
        guidance::update(guide, update)
    }

    fn track(&self, guide: &Guide, tracked: &Tensor<4>, step: Move) -> Tensor<4> {
        guidance::track(guide, tracked, step)
    }

    fn gate(&self, guide: &Guide, tracked: &Tensor<4>, logits: Option<&Tensor<4>>) -> Tensor<4> {
        guidance::gate(guide, tracked, logits)
    }
}
