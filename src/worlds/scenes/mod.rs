//! Cubes, spheres and cylinders on a grey floor.

#[cfg(feature = "cli")]
mod camera;
pub mod claim;
pub mod description;
pub mod encoding;
#[cfg(feature = "cli")]
pub mod examples;
mod grounding;
mod groups;
#[cfg(feature = "cli")]
pub mod judge;
pub mod naming;
pub mod parts;
#[cfg(feature = "cli")]
pub mod prompts;
#[cfg(feature = "cli")]
pub mod quality;
mod reader;
#[cfg(feature = "cli")]
pub mod render;
#[cfg(feature = "cli")]
pub mod scene;
#[cfg(feature = "cli")]
mod solid;
#[cfg(feature = "cli")]
pub mod sprite;
pub mod statement;
#[cfg(feature = "cli")]
pub mod table;
#[cfg(feature = "cli")]
pub mod tasks;
#[cfg(feature = "cli")]
pub mod truth;
pub mod vocabulary;
mod words;
