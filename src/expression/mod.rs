//! The composition language: text -> tree -> canonical text. It knows no tensors.

mod canonical;
mod error;
mod grounding;
mod hints;
mod labels;
mod numbers;
mod objects;
mod parser;
#[cfg(test)]
mod tests;
mod tokens;
mod tree;
mod view;

pub use error::ParseError;
pub use grounding::{GroundingError, ground};
pub use parser::parse;
pub use tree::{Expression, Region};
pub use view::{ObjectView, View};

/// Unicode scalar values, in the typed text and in its canonical form.
pub const MAX_CHARACTERS: usize = 4096;
/// Distinct concepts; each costs a network pass a step.
pub const MAX_CONCEPTS: usize = 32;
/// A level is a pair of parentheses round an expression, or a `NOT` straight after another.
pub const MAX_DEPTH: usize = 16;
/// In magnitude, for one weight and for the product of nested ones.
pub const MAX_WEIGHT: f32 = 100.0;
