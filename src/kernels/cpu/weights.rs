//! The three forms of a layer's matrices. Their length tells them apart: the rounded are shorter, and the split longer.

use std::cmp::Ordering;

use super::matmul::Product;
use super::{quartets, rounded, strassen};

type Multiply = fn(&[f32], [usize; 2], &[f32], &mut [f32]);

/// Multiplies rows by one matrix, from the `pack` of `rounded`, `matmul` or `strassen`.
pub fn apply_weights(left: &[f32], shape @ [depth, columns]: [usize; 2], weights: &[f32], output: &mut [f32]) {
    let rows = left.len() / depth;
    let (multiply, group): (Multiply, _) = match weights.len().cmp(&(depth * columns)) {
        Ordering::Less => (rounded::multiply, quartets::ROWS),
        Ordering::Equal => return apply_plain(left, shape, weights, output),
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

/// Both ways add in the same order, so a row's result does not depend on which it takes.
fn apply_plain(left: &[f32], shape @ [depth, columns]: [usize; 2], weights: &[f32], output: &mut [f32]) {
    let product = Product::by_weights(left.len() / depth, depth, columns);
    let suits =
        cfg!(target_arch = "wasm32") && product.panel == quartets::PANEL && depth.is_multiple_of(quartets::ROWS);
    let whole = if suits { product.rows / quartets::ROWS * quartets::ROWS } else { 0 };
    if whole > 0 {
        quartets::multiply(&left[..whole * depth], shape, weights, output);
    }
    if whole < product.rows {
        Product { rows: product.rows - whole, ..product }.run(
            &left[whole * depth..],
            weights,
            &mut output[whole * columns..],
        );
    }
}
