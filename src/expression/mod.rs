//! The composition language: text -> tree -> one lowered form. It knows no tensors, and no vocabulary but by its reader.

mod canonical;
mod companions;
mod error;
mod form;
pub mod hints;
pub mod numbers;
mod parser;
mod reader;
#[cfg(test)]
mod tests;
pub mod tokens;
mod tree;
mod view;

pub use companions::{Companion, MAX_NETWORKS};
pub use error::{ParseError, excerpt};
pub use form::{Boxed, FIRM_WEIGHT, Form, Literal, presence};
pub use parser::{parse, parse_with};
pub use reader::Reader;
pub use tree::{Expression, Region};
pub use view::{Node, View, widen};

/// Unicode scalar values, in the typed text and in its canonical form.
pub const MAX_CHARACTERS: usize = 4096;
/// Distinct concepts; each costs a network pass a step.
pub const MAX_CONCEPTS: usize = 32;
/// A level is a pair of parentheses round an expression, or a `NOT` straight after another.
pub const MAX_DEPTH: usize = 16;
/// In magnitude, for one weight and for the product of nested ones.
pub const MAX_WEIGHT: f32 = 100.0;
