//! Composable Diffusion (Liu et al., ECCV 2022). `docs/architecture.md` maps the modules.

pub mod attention;
#[cfg(feature = "cli")]
pub mod cli;
pub mod composition;
pub mod concept;
#[cfg(feature = "cli")]
pub mod cores;
#[cfg(feature = "cli")]
pub mod device;
#[cfg(feature = "cli")]
pub mod evaluation;
pub mod expression;
#[cfg(feature = "cli")]
pub mod figure;
#[cfg(feature = "cli")]
pub mod files;
pub mod interface;
pub mod job;
pub mod kernels;
pub mod model;
pub mod networks;
pub mod picture;
pub mod random;
pub mod sampling;
mod sorting;
#[cfg(feature = "cli")]
pub mod terminal;
#[cfg(feature = "cli")]
pub mod training;
pub mod vocabulary;
#[cfg(target_arch = "wasm32")]
mod web;
pub mod worlds;

/// Runs a future to its end. Only a browser has to wait for its device asynchronously.
#[cfg(feature = "cli")]
pub use pollster::block_on as wait;
