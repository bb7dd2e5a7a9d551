//! The matrix product that all the CPU kernels spend their time in.

use std::borrow::Cow;

use super::lanes::{Lanes, vectorised};
use super::quartets;

/// Columns in a panel of large weights: those of the widest block of sums.
const PANEL: usize = cfg_select! {
    target_arch = "x86_64" => 64,
    target_arch = "wasm32" => quartets::PANEL,
    _ => 8,
};

/// Values in the smallest matrix that is packed. Training packs at each use, and the browser only once.
const PACKED_FROM: usize = if cfg!(target_arch = "wasm32") { 1 << 11 } else { 1 << 14 };

/// A panel is read in order, which the processor foresees, and stays in the first cache while every row goes by.
fn has_panels(depth: usize, columns: usize) -> bool {
    depth * columns >= PACKED_FROM
        && columns > PANEL
        && columns.is_multiple_of(PANEL)
        && quartets::suits(depth, columns)
}

/// Lays out consecutive matrices for [`Product::by_weights`]. A large one is cut into panels of a few columns.
pub fn pack(matrices: Cow<'_, [f32]>, depth: usize, columns: usize) -> Cow<'_, [f32]> {
    if has_panels(depth, columns) { swap_axes(&matrices, depth, columns / PANEL, PANEL).into() } else { matrices }
}

/// The reverse of [`pack`].
pub fn unpack(matrices: &[f32], depth: usize, columns: usize) -> Cow<'_, [f32]> {
    if has_panels(depth, columns) { swap_axes(matrices, columns / PANEL, depth, PANEL).into() } else { matrices.into() }
}

/// `rows × depth` times `depth × columns`.
#[derive(Clone, Copy)]
pub struct Product {
    pub rows: usize,
    pub depth: usize,
    pub columns: usize,
    /// The left matrix is stored as `depth × rows`.
    pub transposed: bool,
    /// The product is added to the output.
    pub accumulate: bool,
    /// Columns in each panel of the right matrix: all of them, unless it is packed.
    pub panel: usize,
}

impl Product {
    pub fn new(rows: usize, depth: usize, columns: usize) -> Self {
        Self { rows, depth, columns, transposed: false, accumulate: false, panel: columns }
    }

    /// The right matrix is as [`pack`] left it.
    pub fn by_weights(rows: usize, depth: usize, columns: usize) -> Self {
        Self { panel: if has_panels(depth, columns) { PANEL } else { columns }, ..Self::new(rows, depth, columns) }
    }

    /// Adds `leftᵀ · right`: the shape of every weight's gradient.
    pub fn summing_outer(rows: usize, depth: usize, columns: usize) -> Self {
        Self { transposed: true, accumulate: true, ..Self::new(rows, depth, columns) }
    }

    #[inline(never)]
    pub fn run(self, left: &[f32], right: &[f32], output: &mut [f32]) {
        assert!(left.len() >= self.rows * self.depth && right.len() >= self.depth * self.columns);
        assert!(output.len() >= self.rows * self.columns);
        assert!(self.columns.is_multiple_of(self.panel));
        for first in (0..self.columns).step_by(self.panel) {
            vectorised!(self.panel, multiply(self, left, &right[first * self.depth..], &mut output[first..]));
        }
    }
}

#[inline(always)]
fn multiply<V: Lanes>(product: Product, left: &[f32], right: &[f32], output: &mut [f32]) {
    let mut row = 0;
    while row < product.rows {
        // Two blocks of four run faster than one of six and one of two.
        row += match product.rows - row {
            remaining @ 6.. if V::BLOCK_ROWS >= 6 && remaining != 8 => band::<V, 6>(product, row, left, right, output),
            4.. => band::<V, 4>(product, row, left, right, output),
            2.. => band::<V, 2>(product, row, left, right, output),
            _ => band::<V, 1>(product, row, left, right, output),
        };
    }
}

/// Fills `ROWS` rows of the output from `row` on, and returns their number.
#[inline(always)]
fn band<V: Lanes, const ROWS: usize>(
    product: Product,
    row: usize,
    left: &[f32],
    right: &[f32],
    output: &mut [f32],
) -> usize {
    let (left, output) = (
        left[if product.transposed { row } else { row * product.depth }..].as_ptr(),
        &mut output[row * product.columns..],
    );
    let mut column = 0;
    while column < product.panel {
        // SAFETY: `Product::run` checked the three lengths, and every block lies inside its matrix.
        column += unsafe {
            let (right, output) = (right.as_ptr().add(column), output.as_mut_ptr().add(column));
            // A block of one vector is slow, so five go as three and two.
            match (product.panel - column) / V::COUNT {
                4 | 6.. if V::BLOCK_VECTORS >= 4 => block::<V, ROWS, 4>(product, left, right, output),
                3.. if V::BLOCK_VECTORS >= 3 => block::<V, ROWS, 3>(product, left, right, output),
                2.. => block::<V, ROWS, 2>(product, left, right, output),
                _ => block::<V, ROWS, 1>(product, left, right, output),
            }
        };
    }
    ROWS
}

/// Returns the number of columns that it filled.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
unsafe fn block<V: Lanes, const ROWS: usize, const VECTORS: usize>(
    product: Product,
    left: *const f32,
    mut right: *const f32,
    output: *mut f32,
) -> usize {
    let (row_stride, depth_stride) = if product.transposed { (1, product.rows) } else { (product.depth, 1) };
    let mut sums = [[V::splat(0.0); VECTORS]; ROWS];
    unsafe {
        // The wasm modules are built without strength reduction, so the pointers step by themselves.
        let mut lefts = [left; ROWS];
        for row in 1..ROWS {
            lefts[row] = lefts[row - 1].add(row_stride);
        }
        for _ in 0..product.depth {
            let mut factors = [V::splat(0.0); VECTORS];
            for vector in 0..VECTORS {
                factors[vector] = V::read(right.add(vector * V::COUNT));
            }
            right = right.wrapping_add(product.panel);
            for row in 0..ROWS {
                let scalar = V::splat(*lefts[row]);
                lefts[row] = lefts[row].wrapping_add(depth_stride);
                for vector in 0..VECTORS {
                    sums[row][vector] = scalar.mul_add(factors[vector], sums[row][vector]);
                }
            }
        }
        for row in 0..ROWS {
            for vector in 0..VECTORS {
                let to = output.add(row * product.columns + vector * V::COUNT);
                let sum = if product.accumulate { sums[row][vector].add(V::read(to)) } else { sums[row][vector] };
                sum.write(to);
            }
        }
    }
    VECTORS * V::COUNT
}

/// From `[.., outer, inner, run]` to `[.., inner, outer, run]`.
pub fn swap_axes(values: &[f32], outer: usize, inner: usize, run: usize) -> Vec<f32> {
    /// Runs are short, and a copy whose length is not a constant is a call.
    #[inline(always)]
    fn swap<const RUN: usize>(values: &[f32], outer: usize, inner: usize, run: usize) -> Vec<f32> {
        let (runs, mut swapped) = (run / RUN, Vec::with_capacity(values.len() / RUN));
        for block in values.as_chunks::<RUN>().0.chunks_exact(outer * inner * runs) {
            for second in 0..inner {
                for line in block.chunks_exact(inner * runs) {
                    swapped.extend(line[second * runs..][..runs].iter().copied());
                }
            }
        }
        swapped.into_flattened()
    }
    match run {
        4 => swap::<4>(values, outer, inner, 4),
        8 => swap::<8>(values, outer, inner, 8),
        12 => swap::<12>(values, outer, inner, 12),
        24 => swap::<24>(values, outer, inner, 24),
        _ => swap::<1>(values, outer, inner, run),
    }
}
