//! Training: an objective, an optimiser, and a loop that can be killed and resumed.

mod checkpoint;
pub mod denoising;
pub mod distillation;
pub mod examples;
pub mod growth;
mod object_map;
mod optimiser;
pub mod presets;
mod trainer;
mod walk;

use burn::tensor::Tensor;

pub use checkpoint::{Budget, Checkpoint, Plan};
pub use optimiser::{Leaves, Optimiser, initial_state};
pub use trainer::{Paths, train};

use crate::kernels::{ConvShape, Kernels};
use crate::networks::Card;
use crate::random::Random;

/// What a run minimises.
pub trait Objective {
    /// Layers that it trains beside the network's. They are kept in checkpoints, and not in the model.
    fn helpers(&self, card: &Card) -> Vec<(String, ConvShape)>;

    /// The loss of one batch of `batch` pictures.
    fn loss(
        &mut self,
        kernels: &dyn Kernels,
        card: &Card,
        leaves: &Leaves,
        batch: usize,
        random: &mut Random,
    ) -> Tensor<1>;
}

/// The Cargo feature `gpu` moves training to the GPU.
fn backend() -> impl Kernels {
    #[cfg(feature = "gpu")]
    let kernels = crate::kernels::Stock(burn::tensor::Device::wgpu(Default::default()));
    #[cfg(not(feature = "gpu"))]
    let kernels = crate::kernels::cpu::DifferentiableSimd;
    kernels
}
