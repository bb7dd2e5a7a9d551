//! The inner loop of wasm's products by weights: four rows by eight columns.
//!
//! The rows are interleaved, as a *quartet*, so that one address serves all four. wasm spends an instruction on each.

use std::cell::RefCell;

use super::lanes::Lanes;
use super::quad::Quad;

pub const ROWS: usize = Quad::COUNT;
pub const PANEL: usize = 2 * Quad::COUNT;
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

/// Adds a product to `sums`, where `multiply_add` takes a value of a row, half a line of the panel, and their sum so far.
///
/// `panel` must have a line for each vector of the quartet.
#[inline(always)]
pub unsafe fn add_product(
    quartet: &[Quad],
    mut panel: *const f32,
    mut sums: Block,
    multiply_add: impl Fn(Quad, Quad, Quad) -> Quad,
) -> Block {
    for column in quartet {
        unsafe {
            let [low, high] = panel.cast::<[Quad; 2]>().read_unaligned();
            panel = panel.add(PANEL);
            for (row, sums) in sums.iter_mut().enumerate() {
                let value = Quad::splat(*std::ptr::from_ref(column).cast::<f32>().add(row));
                *sums = [multiply_add(value, low, sums[0]), multiply_add(value, high, sums[1])];
            }
        }
    }
    sums
}

/// There must be room for each row of the block, `stride` after the one before.
#[inline(always)]
pub unsafe fn write(block: Block, first: *mut f32, stride: usize) {
    for (row, sums) in block.iter().enumerate() {
        unsafe { first.add(row * stride).cast::<[Quad; 2]>().write_unaligned(*sums) };
    }
}

/// The plain product. `left` is whole quartets of rows of whole vectors, and `right` is in panels.
#[inline(never)]
pub fn multiply(left: &[f32], [depth, columns]: [usize; 2], right: &[f32], output: &mut [f32]) {
    assert!(right.len() == depth * columns && columns.is_multiple_of(PANEL));
    for (rows, output) in left.chunks(BATCH * depth).zip(output.chunks_mut(BATCH * columns)) {
        assert!(output.len() * depth >= rows.len() * columns);
        with_room(rows.len() / ROWS, |quartets| {
            for (rows, quartet) in rows.chunks_exact(ROWS * depth).zip(quartets.chunks_exact_mut(depth)) {
                interleave(rows, depth, quartet);
            }
            for (index, panel) in right.chunks_exact(depth * PANEL).enumerate() {
                let mut to = output[index * PANEL..].as_mut_ptr();
                for quartet in quartets.chunks_exact(depth) {
                    // SAFETY: the panel has a line for each column of the quartet, and the output each of its rows.
                    unsafe { write(add_product(quartet, panel.as_ptr(), zeros(), Quad::mul_add), to, columns) };
                    to = to.wrapping_add(ROWS * columns);
                }
            }
        });
    }
}

/// Fills a quartet from the start of four rows that are `stride` apart.
#[inline(always)]
pub fn interleave(rows: &[f32], stride: usize, quartet: &mut [Quad]) {
    assert!(quartet.len().is_multiple_of(Quad::COUNT) && rows.len() >= (ROWS - 1) * stride + quartet.len());
    let mut from = rows.as_ptr();
    for square in quartet.as_chunks_mut().0 {
        // SAFETY: each row is as long as the quartet.
        let read = |row: usize| unsafe { Quad::read(from.add(row * stride)) };
        *square = Quad::transpose([read(0), read(1), read(2), read(3)]);
        from = from.wrapping_add(Quad::COUNT);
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
        for (rows, depth, columns) in [(4, 4, 8), (24, 96, 16), (52, 132, 40)] {
            let mut draw = |count: usize| (0..count).map(|_| (9.0 * random.normal()).round()).collect::<Vec<_>>();
            let (left, right) = (draw(rows * depth), draw(depth * columns));
            let [mut expected, mut actual] = [(); 2].map(|()| vec![f32::NAN; rows * columns]);
            Product::new(rows, depth, columns).run(&left, &right, &mut expected);
            multiply(&left, [depth, columns], &swap_axes(&right, depth, columns / PANEL, PANEL), &mut actual);
            assert_eq!(actual, expected, "{rows} by {depth} by {columns}");
        }
    }
}
