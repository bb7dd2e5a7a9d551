//! Measures what a model drew, from its pixels alone. Sampling never uses any of this.

pub mod attributes;
pub mod classifier;
pub mod judge;
mod quality;
pub mod results;
pub mod suite;
pub mod tally;
pub mod tasks;
pub mod truth;
