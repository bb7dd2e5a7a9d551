//! What pictures are about. Each world has its vocabulary, its training pictures and its judge.

#[cfg(feature = "cli")]
pub mod labels;
#[cfg(feature = "cpu")]
pub mod mixtures;
pub mod scenes;
