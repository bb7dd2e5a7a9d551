//! The inner loop of wasm's products by weights: four rows, interleaved, by a panel of eight columns.
//!
//! wasm works out each row's address by an instruction of its own, and most processors run out of instructions before
//! multipliers. Interleaved rows share one address.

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

/// `left` is whole quartets of rows, each a whole number of vectors long, and `panels` is one matrix.
#[inline(never)]
pub fn multiply(left: &[f32], [depth, columns]: [usize; 2], panels: &[f32], output: &mut [f32]) {
    assert!(depth.is_multiple_of(Quad::COUNT) && panels.len() == depth * columns && columns.is_multiple_of(PANEL));
    for (rows, output) in left.chunks(BATCH * depth).zip(output.chunks_mut(BATCH * columns)) {
        assert!(output.len() >= rows.len() / depth * columns);
        with_room(rows.len() / ROWS, |quartets| {
            for (rows, quartet) in rows.chunks_exact(ROWS * depth).zip(quartets.chunks_exact_mut(depth)) {
                for (vector, square) in quartet.as_chunks_mut().0.iter_mut().enumerate() {
                    // SAFETY: the vector lies inside each of the four rows.
                    let read =
                        |row: usize| unsafe { Quad::read(rows.as_ptr().add(row * depth + vector * Quad::COUNT)) };
                    *square = Quad::transpose([read(0), read(1), read(2), read(3)]);
                }
            }
            for (index, panel) in panels.chunks_exact(depth * PANEL).enumerate() {
                for (block, quartet) in quartets.chunks_exact(depth).enumerate() {
                    // SAFETY: the panel is as deep as the quartet, and the output has the block's rows and columns.
                    unsafe {
                        let sums = add_product(quartet, panel.as_ptr(), zeros(), Quad::mul_add);
                        write(sums, output.as_mut_ptr().add(block * ROWS * columns + index * PANEL), columns);
                    }
                }
            }
        });
    }
}
