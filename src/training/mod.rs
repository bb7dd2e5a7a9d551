//! Training: an objective, an optimiser, and a loop that can be killed and resumed.

pub mod adaptation;
mod addressing;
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
mod side_task;
pub mod source;
mod step;
mod supply;
mod trainer;
mod walk;

use anyhow::Result;
use burn::tensor::Tensor;

pub use batch::Batch;
pub use checkpoint::{Budget, Checkpoint, Plan};
pub use optimiser::{Leaves, Optimiser, initial_state};
pub use run_files::RunFiles;
pub use step::parts;
pub use trainer::train;

use crate::kernels::cpu::Simd;
use crate::kernels::{ConvShape, Kernels};
use crate::model::Model;
use crate::networks::archive::Matrices;
use crate::networks::file::FULL_BITS;
use crate::networks::{Card, fingerprint};
use crate::random::Random;

/// What a run minimises.
pub trait Objective: Sync {
    /// Layers that it trains beside the network's. They are kept in checkpoints, and not in the model.
    fn helpers(&self, card: &Card) -> Vec<(String, ConvShape)>;

    /// All that it trains.
    fn layers(&self, card: &Card) -> Vec<(String, ConvShape)> {
        [card.layers(), self.helpers(card)].concat()
    }

    /// The file that a run writes, from its optimiser's state.
    fn file(&self, card: &Card, state: &Matrices) -> Result<Vec<u8>> {
        let weights = optimiser::averaged_weights(state, &card.layers());
        Ok(crate::wait(fingerprint::seal(card.clone(), weights, FULL_BITS))?)
    }

    /// What that file draws with. Sheets use all its companions. They are drawn on the CPU in every build: a GPU that
    /// is training cannot be started again for the sampling kernels.
    fn model(&self, file: &[u8]) -> Model {
        Model::network(file, Box::new(Simd)).expect("the model has just been sealed")
    }

    /// It depends on nothing but its arguments, so a run can be resumed exactly.
    fn batch(&self, card: &Card, size: usize, random: &mut Random) -> Batch;

    /// A mean over the batch.
    fn loss(&self, kernels: &dyn Kernels, card: &Card, leaves: &Leaves, batch: &Batch) -> Tensor<1>;
}
