//! From a denoiser and an expression to samples. Nothing here knows what kind of denoiser it has.

mod choice;
mod feynman_kac;
#[cfg(test)]
mod logic_tests;
mod readout;
mod run;
mod settings;
pub mod shared_step;
pub mod shares;
pub mod solver;
#[cfg(test)]
mod tests;
pub mod tiles;
pub mod verdict;

use std::ops::Range;
use std::rc::Rc;

use burn::tensor::Tensor;

pub use readout::Readout;
pub use run::Run;
pub use settings::{
    Corrector, Defaults, EXCITE_SIGMA, EXCITE_STRIDE, LATE_GUIDANCE, LATE_SIGMA, MAX_GUIDANCE, MAX_STEPS, Method,
    Options, Settings, SettingsError,
};
pub use solver::Solver;

use crate::kernels::Kernels;

/// A model, bound to the concepts of one expression.
pub trait Denoiser {
    fn kernels(&self) -> &dyn Kernels;

    /// Height, width and channels of one sample.
    fn shape(&self) -> [usize; 3];

    /// The range that clean samples lie in.
    fn clip(&self) -> [f32; 2];

    /// For each sample in turn, the clean sample expected under no concept, and then under each concept.
    fn denoise(&self, samples: &Tensor<4>, sigma: f32, with_logits: bool) -> Prediction;

    /// Itself, if its rows can be predicted apart.
    fn as_separable(&self) -> Option<&dyn Separable> {
        None
    }

    /// Itself, if it is made of windows that can be predicted apart.
    fn as_tiled(&self) -> Option<&tiles::Tiled> {
        None
    }

    /// The same as `denoise`, if other threads can run it.
    #[cfg(feature = "cli")]
    fn for_threads(&self) -> Option<SharedDenoiser<'_>> {
        None
    }
}

pub trait Separable {
    /// Predictions for each sample.
    fn rows(&self) -> usize;

    /// It gives those rows alone, the same to the bit.
    fn of_rows(&self, rows: Range<usize>) -> Rc<dyn Denoiser>;
}

#[cfg(feature = "cli")]
pub type SharedDenoiser<'a> = Box<dyn Fn(&Tensor<4>, f32, bool) -> Prediction + Sync + 'a>;

pub struct Prediction {
    pub denoised: Tensor<4>,
    /// `[rows, 1, 1, 4]`, whose channel 0 is the log-odds of the row's concept given the noisy sample. It is `None`
    /// unless it was asked for of a model with a probability head.
    pub logits: Option<Tensor<4>>,
}

/// Names of the random streams that one seed gives. Saved seeds depend on these numbers.
#[derive(Clone, Copy)]
enum Stream {
    Noise = 0,
    Resampling = 1,
    Lift = 2,
}

fn squared_distance(from: &[f32], to: &[f32]) -> f32 {
    from.iter().zip(to).map(|(from, to)| (from - to).powi(2)).sum()
}
