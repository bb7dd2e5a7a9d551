//! The inner loop of the products that prepare their rows, `rounded` and `strassen`: four rows by eight columns.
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
