//! Cubes, spheres and cylinders on a grey floor.

mod camera;
pub mod encoding;
pub mod judge;
pub mod quality;
pub mod render;
pub mod scene;
mod solid;
pub mod sprite;
pub mod statement;
pub mod tasks;
pub mod truth;
