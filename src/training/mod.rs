//! Training: an objective, an optimiser, and a loop that can be killed and resumed.

pub mod batch;
mod checkpoint;
pub mod curriculum;
pub mod denoising;
pub mod distillation;
mod doubling;
pub mod examples;
pub mod feed;
pub mod growth;
mod optimiser;
pub mod presets;
mod run_files;
mod sheet;
pub mod side_task;
pub mod source;
mod step;
mod supply;
mod trainer;
mod walk;

use burn::tensor::Tensor;

pub use batch::Batch;
pub use checkpoint::{Budget, Checkpoint, Plan};
pub use optimiser::{Leaves, Optimiser, initial_state};
pub use run_files::RunFiles;
pub use step::parts;
pub use trainer::train;

use crate::kernels::{ConvShape, Kernels};
use crate::networks::Card;
use crate::random::Random;

/// What a run minimises.
pub trait Objective: Sync {
    /// Layers that it trains beside the network's. They are kept in checkpoints, and not in the model.
    fn helpers(&self, card: &Card) -> Vec<(String, ConvShape)>;

    /// It depends on nothing but its arguments, so a run can be resumed exactly.
    fn batch(&self, card: &Card, size: usize, random: &mut Random) -> Batch;

    /// A mean over the batch.
    fn loss(&self, kernels: &dyn Kernels, card: &Card, leaves: &Leaves, batch: &Batch) -> Tensor<1>;
}
