//! The pictures that models are trained on.

mod camera;
mod examples;
pub mod folder;
pub mod render;
pub mod scene;
mod solid;
pub mod sprite;

pub use examples::{Described, Example, Examples, Scenes};
