//! The few fused operations that the network and the sampler are made of.
//!
//! [`Stock`] defines each in plain burn. The SIMD and WGSL kernels are faster twins, tested against it.
//! Every tensor of pictures is `[rows, height, width, channels]`.

mod batches;
#[cfg(any(test, feature = "checks", all(feature = "cli", feature = "gpu")))]
pub mod cases;
#[cfg(feature = "cpu")]
pub mod cpu;
#[cfg(feature = "gpu")]
pub mod gpu;
mod guidance;
mod layers;
mod memory;
mod panes;
#[cfg(any(feature = "gpu", test))]
mod shader;
mod stock;
#[cfg(any(feature = "gpu", test))]
mod tile;

use std::ops::Range;
use std::pin::Pin;

use burn::tensor::{Device, Tensor, TensorData};

pub use batches::{LARGEST_TENSOR, in_batches, on_spare_cores};
pub use guidance::{Choice, Evidence, Guide, Junction, Move, Term, Update};
pub use layers::{AttentionShape, Conv, ConvShape, FIELDS, Fusion, HEAD_WIDTH, MODULATION_TERMS, Modulation};
pub use layers::{CrossLayers, Norm, Resampling, Steering, Tokens, Window};
pub use memory::{MAPS, Memory, MemoryShape};
pub use panes::{PaneOperation, Panes};
pub use stock::Stock;

impl CrossLayers<'_> {
    fn apply(self, kernels: &(impl Kernels + ?Sized), input: &Tensor<4>, context: &Tensor<4>) -> Tensor<4> {
        let queries = kernels.conv(input, self.query, Fusion::NONE);
        let read = kernels.attend(&queries, context, AttentionShape::cosine(input.dims()[3]));
        kernels.conv(&read, self.merge, Fusion::adding(input))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the device failed: {0}")]
pub struct DeviceError(pub String);

pub type Download = Pin<Box<dyn Future<Output = Result<Vec<f32>, DeviceError>>>>;

/// `f32::clamp`, for loops: the wasm modules inline too little for that one to vectorise. NaN stays NaN.
#[inline(always)]
pub fn clamped(value: f32, low: f32, high: f32) -> f32 {
    let raised = if value < low { low } else { value };
    if raised > high { high } else { raised }
}

pub trait Kernels {
    fn device(&self) -> Device;

    /// Themselves, if several threads would get more done with them than one.
    #[cfg(feature = "cli")]
    fn for_threads(&self) -> Option<&(dyn Kernels + Sync)> {
        None
    }

    fn upload(&self, values: Vec<f32>, shape: [usize; 4]) -> Tensor<4> {
        Tensor::from_data(TensorData::new(values, shape), &self.device())
    }

    fn download(&self, tensor: &Tensor<4>) -> Download {
        let tensor = tensor.clone();
        Box::pin(async move {
            let data = tensor.into_data_async().await.map_err(|error| DeviceError(error.to_string()))?;
            Ok(data.as_slice().expect("every tensor holds f32").to_vec())
        })
    }

    /// Uploads a convolution's weight matrix in the order in which `conv` reads it.
    fn lay_out(&self, weight: &[f32], shape: ConvShape) -> Tensor<4> {
        self.upload(weight.to_vec(), [1, 1, shape.depth(), shape.columns()])
    }

    /// The layer in a form that takes longer to make and less time to apply. With `may_round`, it may multiply in 16 bits.
    fn hastened(&self, _layer: &Conv, _may_round: bool) -> Option<Conv> {
        None
    }

    /// `residual + silu(modulate(input * weight) + bias)`, with the parts that `fusion` asks for.
    fn conv(&self, input: &Tensor<4>, layer: &Conv, fusion: Fusion) -> Tensor<4>;

    /// Each cell of `queries` attends to every cell of `context`, whose rows are cycled through if they are fewer.
    /// The queries are the first `width` channels, and the keys and then the values are the last `2·width` of
    /// `context`, so self-attention passes one tensor twice. Both have a multiple of 4 channels.
    fn attend(&self, queries: &Tensor<4>, context: &Tensor<4>, shape: AttentionShape) -> Tensor<4>;

    /// Readies a context for `cross_attend` with this merge.
    fn tokens(&self, context: Tensor<4>, _merge: &Conv) -> Tokens {
        Tokens { merged: vec![None; context.dims()[0]], context }
    }

    /// `input + merge(attend(query(input), context))`, with cosine attention.
    fn cross_attend(&self, input: &Tensor<4>, tokens: &Tokens, layers: CrossLayers) -> Tensor<4> {
        layers.apply(self, input, &tokens.context)
    }

    /// Paints over each patch of the pictures what its cell of `keys` finds in the memory: see `memory.rs`.
    fn recall(&self, pictures: &Tensor<4>, keys: &Tensor<4>, memory: Memory) -> Tensor<4>;

    /// `silu(norm(input))`, steered if there is steering, and without SiLU unless `activate`.
    fn normalise(&self, input: &Tensor<4>, layer: &Norm, steering: Option<Steering>, activate: bool) -> Tensor<4>;

    fn resample(&self, pictures: &Tensor<4>, resampling: Resampling) -> Tensor<4>;

    fn concatenate(&self, first: &Tensor<4>, second: &Tensor<4>, axis: usize) -> Tensor<4>;

    /// For each of some samples in turn, its share of the rows of `first`, and then its share of those of `second`.
    fn interleave(&self, first: &Tensor<4>, second: &Tensor<4>, samples: usize) -> Tensor<4>;

    fn rows(&self, tensor: &Tensor<4>, rows: Range<usize>) -> Tensor<4>;

    /// `a·first + b·second + c`. With fewer rows, each of `second` serves consecutive rows of `first`.
    fn mix(&self, first: &Tensor<4>, second: &Tensor<4>, factors: [f32; 3]) -> Tensor<4>;

    /// Cuts a canvas into overlapping panes, or joins them.
    fn panes(&self, input: &Tensor<4>, panes: Panes, operation: PaneOperation) -> Tensor<4>;

    /// Pads pictures with zeros, or crops them, on the right and below, to `[height, width]`.
    fn frame(&self, pictures: &Tensor<4>, size: [usize; 2]) -> Tensor<4>;

    /// `frame`, at no cost for pictures that have that size already.
    fn framed(&self, pictures: &Tensor<4>, size: [usize; 2]) -> Tensor<4> {
        if pictures.dims()[1..3] == size { pictures.clone() } else { self.frame(pictures, size) }
    }

    /// Composes the predictions and moves the samples. Returns the new samples and the composed prediction.
    fn update(&self, guide: &Guide, update: Update) -> (Tensor<4>, Tensor<4>);

    /// Adds one move's share to each term's tracked log-density, `[samples, 1, 1, terms]`.
    fn track(&self, guide: &Guide, tracked: &Tensor<4>, step: Move) -> Tensor<4>;

    /// How much of each branch applies, `[samples, 1, 1, branches]`, given the tracked log-densities and, if the
    /// guide reads them, the logits of each sample's rows.
    fn gate(&self, guide: &Guide, tracked: &Tensor<4>, logits: Option<&Tensor<4>>) -> Tensor<4>;
}
