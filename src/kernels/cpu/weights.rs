//! The three forms of a layer's matrices. Their length tells them apart: the rounded are shorter, and the split longer.

use std::cmp::Ordering;

use super::matmul::Product;
use super::{rounded, strassen};

/// Multiplies rows by one matrix, from the `pack` of `rounded`, `matmul` or `strassen`.
pub fn apply_weights(left: &[f32], [depth, columns]: [usize; 2], weights: &[f32], output: &mut [f32]) {
    match weights.len().cmp(&(depth * columns)) {
        Ordering::Less => rounded::multiply(left, depth, weights, output),
        Ordering::Equal => Product::by_weights(left.len() / depth, depth, columns).run(left, weights, output),
        Ordering::Greater => strassen::multiply(left, [depth, columns], weights, output),
    }
}
