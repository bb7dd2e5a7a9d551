//! Other people's models: a diffusers `UNet2DModel`, with the scheduler that it was trained under.

mod config;
#[cfg(feature = "cli")]
mod conversion;
mod fields;
mod file;
mod network;
mod plan;
mod scheduler;
#[cfg(test)]
mod tests;
mod unet;
mod weights;

pub use file::Header;
#[cfg(feature = "cli")]
pub use weights::refuse_pointer;
#[cfg(feature = "cli")]
pub use {conversion::convert, file::bundle};

pub const KIND: super::foreign::ForeignKind = (&file::FORMAT, network::open);
