//! Networks, and their files.

pub mod archive;
mod condition;
pub mod conditioning;
pub mod file;
pub mod fingerprint;
mod network;
#[cfg(test)]
mod tests;
mod unet;

pub use archive::FileError;
pub use condition::{Alphabet, Condition, Features};
pub use file::{Card, ModelFile, Pixels};
pub use network::Network;
pub use unet::{Architecture, UNet};
