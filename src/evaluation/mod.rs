//! Measures what a model drew, from its pixels alone. Sampling never uses any of this.

pub mod judge;
pub mod truth;
