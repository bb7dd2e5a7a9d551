//! The inner loops of wasm's products by weights, which hold eight vectors of sums.
//!
//! Four rows are interleaved, as a *quartet*, so that one address serves all four. wasm spends an instruction on each.

use std::cell::RefCell;

use super::lanes::Lanes;
use super::quad::Quad;

pub const ROWS: usize = Quad::COUNT;
/// Columns in a panel of weights. So few are used up slowly and steadily, and memory keeps pace with the arithmetic.
pub const PANEL: usize = Quad::COUNT;
/// Rows interleaved at a time, which stay in the first cache while every panel goes by.
pub const BATCH: usize = 6 * ROWS;

pub type Block = [[Quad; 2]; ROWS];

thread_local! {
    static SCRATCH: RefCell<Vec<Quad>> = const { RefCell::new(Vec::new()) };
}

/// Lends room for interleaved rows: a vector for each column of a quartet.
#[inline(always)]
pub fn with_room(vectors: usize, work: impl FnOnce(&mut [Quad])) {
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.resize(scratch.len().max(vectors), Quad::splat(0.0));
        work(&mut scratch[..vectors]);
    });
}

#[inline(always)]
pub fn zeros() -> Block {
    [[Quad::splat(0.0); 2]; ROWS]
}

/// Vectors that are `step` apart.
#[derive(Clone, Copy)]
pub struct Strided {
    pub first: *const f32,
    pub step: usize,
}

/// Adds to `sums` each lane of `scalars` times each of two vectors, the second `gap` vectors after the first.
///
/// Both must have `depth` steps, and at least one.
#[inline(always)]
pub unsafe fn add_product(
    depth: usize,
    scalars: Strided,
    (vectors, gap): (Strided, usize),
    mut sums: Block,
    multiply_add: impl Fn(Quad, Quad, Quad) -> Quad,
) -> Block {
    let (mut scalar, mut vector) = (scalars.first, vectors.first);
    let end = scalar.wrapping_add(depth * scalars.step * Quad::COUNT);
    loop {
        unsafe {
            let (low, high) = (Quad::read(vector), Quad::read(vector.add(gap * Quad::COUNT)));
            for (lane, sums) in sums.iter_mut().enumerate() {
                let value = Quad::splat(*scalar.add(lane));
                *sums = [multiply_add(value, low, sums[0]), multiply_add(value, high, sums[1])];
            }
        }
        scalar = scalar.wrapping_add(scalars.step * Quad::COUNT);
        vector = vector.wrapping_add(vectors.step * Quad::COUNT);
        if scalar == end {
            return sums;
        }
    }
}

/// A batch of rows, as quartets that are interleaved again in twos. The last may have no partner.
pub struct Octets<'a> {
    vectors: &'a mut [Quad],
    rows: usize,
    depth: usize,
}

impl Octets<'_> {
    #[inline(always)]
    pub fn with_room(rows: usize, depth: usize, work: impl FnOnce(&mut Octets)) {
        assert!(rows.is_multiple_of(ROWS) && depth > 0 && depth.is_multiple_of(Quad::COUNT));
        with_room(rows.div_ceil(2 * ROWS) * 2 * depth, |vectors| work(&mut Octets { vectors, rows, depth }));
    }

    /// Sets one quartet. `read(row, square)` gives each vector of each of its rows.
    #[inline(always)]
    pub fn fill(&mut self, quartet: usize, read: impl Fn(usize, usize) -> Quad) {
        let octet = &mut self.vectors[quartet / 2 * 2 * self.depth..][..2 * self.depth];
        let mut to = octet[quartet % 2..].as_mut_ptr();
        for square in 0..self.depth / Quad::COUNT {
            let columns = Quad::transpose([read(0, square), read(1, square), read(2, square), read(3, square)]);
            for (column, vector) in columns.iter().enumerate() {
                // SAFETY: the octet has two vectors for each column.
                unsafe { to.add(2 * column).write(*vector) };
            }
            to = to.wrapping_add(2 * Quad::COUNT);
        }
    }

    /// Multiplies by an even number of panels, each of which has `HEADER` lines before its weights.
    /// `finish(sums, row, panel)` makes the output of one row and one panel.
    #[inline(always)]
    pub fn multiply<const HEADER: usize>(
        &self,
        panels: &[f32],
        output: &mut [f32],
        multiply_add: impl Fn(Quad, Quad, Quad) -> Quad + Copy,
        finish: impl Fn(Quad, usize, *const f32) -> Quad,
    ) {
        let (rows, depth, lines) = (self.rows, self.depth, HEADER + self.depth);
        let (columns, paired) = (panels.len() / lines, rows / (2 * ROWS) * 2 * ROWS);
        assert!(columns.is_multiple_of(2 * PANEL) && output.len() >= rows * columns);
        let (left, output, half) = (self.vectors.as_ptr().cast::<f32>(), output.as_mut_ptr(), columns / 2);
        // SAFETY: each octet and each panel has `depth` steps, and the output has each row and each column.
        unsafe {
            let from_row = |row: usize| Strided { first: left.add(row * depth), step: 2 };
            for column in (0..columns / PANEL).map(|panel| panel * PANEL) {
                let panel = panels.as_ptr().add(column * lines);
                let weights = Strided { first: panel.add(HEADER * PANEL), step: 1 };
                let (mut first, mut to) = (0, output.add(column));
                while first != paired {
                    let [a, b, c, d] = add_product(depth, weights, (from_row(first), 1), zeros(), multiply_add);
                    for quartet in 0..2 {
                        for sums in &Quad::transpose([a[quartet], b[quartet], c[quartet], d[quartet]]) {
                            finish(*sums, first, panel).write(to);
                            (first, to) = (first + 1, to.wrapping_add(columns));
                        }
                    }
                }
                // A quartet by itself needs two panels. The processor foresees two runs of reads only if they are far apart.
                if paired < rows && column >= half {
                    let partner = panel.sub(half * lines);
                    let both = (Strided { first: partner.add(HEADER * PANEL), step: 1 }, half / PANEL * lines);
                    for [low, high] in &add_product(depth, from_row(paired), both, zeros(), multiply_add) {
                        finish(*low, first, partner).write(to.sub(half));
                        finish(*high, first, panel).write(to);
                        (first, to) = (first + 1, to.wrapping_add(columns));
                    }
                }
            }
        }
    }
}

pub fn suits(depth: usize, columns: usize) -> bool {
    depth.is_multiple_of(Quad::COUNT) && columns.is_multiple_of(2 * PANEL)
}

/// The plain product. `left` is whole quartets of rows, and `right` is in panels.
#[inline(never)]
pub fn multiply(left: &[f32], [depth, columns]: [usize; 2], right: &[f32], output: &mut [f32]) {
    assert!(right.len() == depth * columns);
    for (rows, output) in left.chunks(BATCH * depth).zip(output.chunks_mut(BATCH * columns)) {
        Octets::with_room(rows.len() / depth, depth, |octets| {
            for (quartet, rows) in rows.chunks_exact(ROWS * depth).enumerate() {
                // SAFETY: each of the four rows is whole vectors.
                let read = |row: usize, square: usize| unsafe {
                    Quad::read(rows.as_ptr().add(row * depth + square * Quad::COUNT))
                };
                octets.fill(quartet, read);
            }
            octets.multiply::<0>(
                right,
                output,
                Quad::mul_add,
                #[inline(always)]
                |sums, _, _| sums,
            );
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::cpu::matmul::{Product, swap_axes};
    use crate::random::Random;

    /// Small whole numbers add and multiply exactly, fused or not.
    #[test]
    fn it_is_the_plain_product_over_several_batches() {
        let random = &mut Random::new(&[1]);
        for (rows, depth, columns) in [(4, 4, 8), (8, 8, 8), (12, 4, 24), (24, 96, 16), (52, 132, 40)] {
            let mut draw = |count: usize| (0..count).map(|_| (9.0 * random.normal()).round()).collect::<Vec<_>>();
            let (left, right) = (draw(rows * depth), draw(depth * columns));
            let [mut expected, mut actual] = [(); 2].map(|()| vec![f32::NAN; rows * columns]);
            Product::new(rows, depth, columns).run(&left, &right, &mut expected);
            multiply(&left, [depth, columns], &swap_axes(&right, depth, columns / PANEL, PANEL), &mut actual);
            assert_eq!(actual, expected, "{rows} by {depth} by {columns}");
        }
    }
}
