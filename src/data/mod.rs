//! The pictures that models are trained on.

mod camera;
pub mod render;
pub mod scene;
mod solid;
pub mod sprite;
