//! The three forms of a layer's matrices. Their length tells them apart: the rounded are shorter, and the split longer.

use std::cmp::Ordering;

use super::matmul::Product;
use super::{quartets, rounded, strassen};

type Multiply = fn(&[f32], [usize; 2], &[f32], &mut [f32]);

/// Multiplies rows by one matrix, from the `pack` of `rounded`, `matmul` or `strassen`.
pub fn apply_weights(left: &[f32], shape @ [depth, columns]: [usize; 2], weights: &[f32], output: &mut [f32]) {
    let rows = left.len() / depth;
    let plain = Product::by_weights(rows, depth, columns);
    let (multiply, group): (Multiply, _) = match weights.len().cmp(&(depth * columns)) {
        Ordering::Less => (rounded::multiply, quartets::ROWS),
        Ordering::Equal if cfg!(target_arch = "wasm32") && plain.panel < columns => {
            (quartets::multiply, quartets::ROWS)
        }
        Ordering::Equal => return plain.run(left, weights, output),
        Ordering::Greater => (strassen::multiply, strassen::BAND),
    };
    let whole = rows / group * group;
    multiply(&left[..whole * depth], shape, weights, &mut output[..whole * columns]);
    if whole < rows {
        let (mut padded, mut products) = (left[whole * depth..].to_vec(), vec![0.0; group * columns]);
        padded.resize(group * depth, 0.0);
        multiply(&padded, shape, weights, &mut products);
        output[whole * columns..rows * columns].copy_from_slice(&products[..(rows - whole) * columns]);
    }
}
