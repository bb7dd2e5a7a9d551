//! A user's own pictures, with labels that are each true or false of a whole picture.

#[cfg(feature = "cli")]
pub mod attributes;
#[cfg(feature = "cli")]
pub mod captioned;
#[cfg(feature = "cli")]
pub mod catalogue;
#[cfg(feature = "cli")]
pub mod examples;
#[cfg(feature = "cli")]
pub mod folder;
#[cfg(feature = "cli")]
pub mod nearness;
#[cfg(all(test, feature = "cli"))]
mod tests;
#[cfg(feature = "cli")]
mod variation;
pub mod vocabulary;
