//! Networks, and their files.

pub mod adapter;
mod architecture;
pub mod archive;
mod card;
mod condition;
pub mod conditioning;
#[cfg(feature = "cpu")]
pub mod conversion;
pub mod diffusers;
pub mod file;
pub mod fingerprint;
pub mod foreign;
mod layers;
mod network;
mod precision;
#[cfg(test)]
pub mod tests;
mod unet;

pub use architecture::Architecture;
pub use archive::FileError;
pub use card::{Card, Origin, Pixels};
pub use condition::{Alphabet, Condition, Features};
pub use file::ModelFile;
pub use layers::Glance;
pub use network::Network;
pub use unet::{Decoded, Flow, UNet};
