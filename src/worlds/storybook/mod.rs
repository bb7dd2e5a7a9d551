//! A picture book: landscapes with a few things in them, and captions in plain English. See `docs/storybook.md`.

#[cfg(feature = "cli")]
pub mod adapter_table;
#[cfg(feature = "cli")]
mod addresses;
#[cfg(feature = "cli")]
mod art;
#[cfg(feature = "cli")]
pub mod caption;
pub mod encoding;
#[cfg(feature = "cli")]
pub mod examples;
#[cfg(feature = "cli")]
mod flaws;
#[cfg(feature = "cli")]
pub mod judge;
#[cfg(feature = "cli")]
pub mod kinds;
pub mod lexicon;
#[cfg(feature = "cli")]
mod light;
#[cfg(feature = "cli")]
mod probe;
mod reader;
#[cfg(feature = "cli")]
pub mod render;
#[cfg(feature = "cli")]
pub mod scene;
pub mod sentence;
#[cfg(feature = "cli")]
pub mod table;
#[cfg(feature = "cli")]
pub mod tasks;
#[cfg(all(test, feature = "cli"))]
mod tests;
#[cfg(feature = "cli")]
pub mod themes;
#[cfg(feature = "cli")]
pub mod truth;
pub mod vocabulary;
#[cfg(feature = "cli")]
pub mod wording;
