//! Other people's models: a diffusers `UNet2DModel`, with the scheduler that it was trained under.

mod config;
#[cfg(feature = "cpu")]
mod conversion;
mod fields;
mod file;
mod network;
pub mod peft;
mod plan;
mod scheduler;
#[cfg(test)]
mod tests;
mod unet;
mod weights;

#[cfg(feature = "cpu")]
pub use conversion::convert;
pub use file::Header;
#[cfg(feature = "cli")]
pub use {file::bundle, weights::refuse_pointer};

pub const KIND: super::foreign::ForeignKind = (&file::FORMAT, network::open);
