//! Measures what a model drew, from its pixels alone. Sampling never uses any of this.

pub mod classifier;
pub mod mixed;
pub mod results;
pub mod suite;
pub mod tally;
pub mod verdicts;
