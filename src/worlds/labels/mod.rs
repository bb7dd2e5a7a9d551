//! A user's own pictures, with labels that are each true or false of a whole picture.

#[cfg(feature = "cli")]
pub mod attributes;
#[cfg(feature = "cli")]
pub mod folder;
pub mod vocabulary;
