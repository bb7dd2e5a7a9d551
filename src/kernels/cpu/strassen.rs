//! Strassen's product, in Winograd's form (1971): seven products of half the size do the work of eight.
//!
//! Each row is paired with the next, so a picture's result does not depend on the others in its batch.

use super::lanes::Lanes;
use super::quad::Quad;
use super::quartets::{self, BATCH, Block, Strided, zeros};

const PRODUCTS: usize = 7;
const PANEL: usize = 2 * Quad::COUNT;
/// A quartet is one quarter of each of this many pairs of rows.
const PAIRS: usize = quartets::ROWS;
/// Rows multiplied at a time.
pub const BAND: usize = 2 * PAIRS;
/// A shallower product gains less than its sums cost.
const LEAST_DEPTH: usize = 64;

pub fn suits(depth: usize, columns: usize) -> bool {
    depth >= LEAST_DEPTH && depth.is_multiple_of(2 * Quad::COUNT) && columns.is_multiple_of(2 * PANEL)
}

/// From a plain matrix to panels, each of which has its seven factors in the order of their use.
pub fn pack(matrix: &[f32], columns: usize) -> Vec<f32> {
    let (upper, lower) = matrix.split_at(matrix.len() / 2);
    let (half, mut packed) = (upper.len() / columns, vec![0.0; matrix.len() / 4 * PRODUCTS]);
    for (index, panel) in packed.chunks_exact_mut(PRODUCTS * half * PANEL).enumerate() {
        for at in (0..half * PANEL).step_by(Quad::COUNT) {
            let left = at / PANEL * columns + index * PANEL + at % PANEL;
            let (b11, b12) = (Quad::load(upper, left), Quad::load(upper, left + columns / 2));
            let (b21, b22) = (Quad::load(lower, left), Quad::load(lower, left + columns / 2));
            let (t1, t3) = (b12.sub(b11), b22.sub(b12));
            let t2 = t3.add(b11);
            for (product, factor) in [b11, b21, t2, t3, b21.sub(t2), t1, b22].into_iter().enumerate() {
                factor.store(panel, product * half * PANEL + at);
            }
        }
    }
    packed
}

/// `left` is whole bands of rows of `depth` floats, and `right` one matrix from [`pack`].
#[inline(never)]
pub fn multiply(left: &[f32], [depth, columns]: [usize; 2], right: &[f32], output: &mut [f32]) {
    let (half, width) = (depth / 2, columns / 2);
    assert!(suits(depth, columns) && right.len() == PRODUCTS * half * width);
    for (rows, output) in left.chunks(BATCH * depth).zip(output.chunks_mut(BATCH * columns)) {
        quartets::with_room(rows.len() / (BAND * depth) * PRODUCTS * half, |all| {
            for (band, quartets) in rows.chunks_exact(BAND * depth).zip(all.chunks_exact_mut(PRODUCTS * half)) {
                left_factors(band, quartets);
            }
            for (index, panel) in right.chunks_exact(PRODUCTS * half * PANEL).enumerate() {
                for (quartets, output) in all.chunks_exact(PRODUCTS * half).zip(output.chunks_exact_mut(BAND * columns))
                {
                    let factors = Factors { quartets, panel: panel.as_ptr(), half };
                    // SAFETY: each side has seven factors, and a panel's columns lie inside a quarter of the output.
                    unsafe { factors.multiply(output.as_mut_ptr().add(index * PANEL), width) };
                }
            }
        });
    }
}

/// The seven factors of a band, in the order of their use. A pair of rows is four quarters.
#[inline(never)]
fn left_factors(band: &[f32], quartets: &mut [Quad]) {
    let half = quartets.len() / PRODUCTS;
    for (quarter, product) in [0, 1, 5, 4].into_iter().enumerate() {
        interleave(&band[quarter * half..], 4 * half, &mut quartets[product * half..][..half]);
    }
    // SAFETY: each of the seven factors is `half` long.
    unsafe {
        let to = quartets.as_mut_ptr();
        for at in 0..half {
            let factor = |product: usize| to.add(product * half + at);
            let (a11, a12, a21, a22) = (*factor(0), *factor(1), *factor(5), *factor(4));
            let s1 = a21.add(a22);
            let s2 = s1.sub(a11);
            (*factor(2), *factor(3), *factor(5), *factor(6)) = (s2, a11.sub(a21), s1, a12.sub(s2));
        }
    }
}

/// Fills a quartet from the start of four rows that are `stride` apart.
#[inline(always)]
fn interleave(rows: &[f32], stride: usize, quartet: &mut [Quad]) {
    assert!(quartet.len().is_multiple_of(Quad::COUNT) && rows.len() >= (PAIRS - 1) * stride + quartet.len());
    let mut from = rows.as_ptr();
    for square in quartet.as_chunks_mut().0 {
        // SAFETY: each row is as long as the quartet.
        let read = |row: usize| unsafe { Quad::read(from.add(row * stride)) };
        *square = Quad::transpose([read(0), read(1), read(2), read(3)]);
        from = from.wrapping_add(Quad::COUNT);
    }
}

/// The factors on each side that are still to be used, each `half` deep.
struct Factors<'a> {
    quartets: &'a [Quad],
    panel: *const f32,
    half: usize,
}

impl Factors<'_> {
    /// Fills a panel's columns in each quarter of a band of the output. A quarter is `width` long.
    #[inline(always)]
    unsafe fn multiply(mut self, to: *mut f32, width: usize) {
        let stride = 4 * width;
        unsafe {
            let p1 = self.add_product(zeros());
            write(self.add_product(p1), to, stride);
            let u2 = self.add_product(p1);
            let u3 = self.add_product(u2);
            write(self.add_product(u3), to.add(2 * width), stride);
            let p5 = self.add_product(zeros());
            write(add(u3, p5), to.add(3 * width), stride);
            write(self.add_product(add(u2, p5)), to.add(width), stride);
        }
    }

    /// Adds the product of the next two.
    #[inline(always)]
    unsafe fn add_product(&mut self, sums: Block) -> Block {
        unsafe {
            let ((quartet, rest), panel) = (self.quartets.split_at_unchecked(self.half), self.panel);
            (self.quartets, self.panel) = (rest, panel.add(self.half * PANEL));
            let rows = Strided { first: quartet.as_ptr().cast(), step: 1 };
            quartets::add_product(self.half, rows, (Strided { first: panel, step: 2 }, 1), sums, Quad::mul_add)
        }
    }
}

/// There must be room for each row of the block, `stride` after the one before.
#[inline(always)]
unsafe fn write(block: Block, first: *mut f32, stride: usize) {
    for (row, sums) in block.iter().enumerate() {
        unsafe { first.add(row * stride).cast::<[Quad; 2]>().write_unaligned(*sums) };
    }
}

#[inline(always)]
fn add(mut sums: Block, other: Block) -> Block {
    for (sum, other) in sums.as_flattened_mut().iter_mut().zip(other.as_flattened()) {
        *sum = sum.add(*other);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::cpu::matmul::Product;
    use crate::kernels::cpu::weights::apply_weights;
    use crate::random::Random;

    /// Small whole numbers add and multiply exactly in any order.
    #[test]
    fn it_is_the_plain_product_for_any_number_of_rows() {
        let random = &mut Random::new(&[1]);
        for (rows, depth, columns) in [(1, 64, 16), (8, 72, 48), (13, 128, 128), (22, 384, 192)] {
            assert!(suits(depth, columns));
            let mut draw = |count: usize| (0..count).map(|_| (9.0 * random.normal()).round()).collect::<Vec<_>>();
            let (left, right) = (draw(rows * depth), draw(depth * columns));
            let [mut expected, mut actual] = [(); 2].map(|()| vec![f32::NAN; rows * columns]);
            Product::new(rows, depth, columns).run(&left, &right, &mut expected);
            apply_weights(&left, [depth, columns], &pack(&right, columns), &mut actual);
            assert_eq!(actual, expected, "{rows} by {depth} by {columns}");
        }
    }
}
