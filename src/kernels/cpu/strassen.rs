//! Strassen's product, in Winograd's form (1971): seven products of half the size do the work of eight.
//!
//! Each row is paired with the next, so a picture's result does not depend on the others in its batch.

use super::lanes::Lanes;
use super::quad::Quad;

const PRODUCTS: usize = 7;
/// Pairs of rows, and columns of each half, in a block of sums.
const PAIRS: usize = 4;
const PANEL: usize = 2 * Quad::COUNT;
/// A shallower product gains less than its sums cost.
const LEAST_DEPTH: usize = 64;

type Block = [[Quad; 2]; PAIRS];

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

/// `left` is rows of `depth` floats, and `right` one matrix from [`pack`].
#[inline(never)]
pub fn multiply(left: &[f32], [depth, columns]: [usize; 2], right: &[f32], output: &mut [f32]) {
    let mut sums = vec![0.0; 2 * PAIRS * depth];
    for (rows, output) in left.chunks(sums.len()).zip(output.chunks_mut(2 * PAIRS * columns)) {
        if rows.len() == sums.len() {
            band(rows, &mut sums, right, &mut output[..2 * PAIRS * columns]);
        } else {
            let (mut padded, mut products) = (rows.to_vec(), vec![0.0; 2 * PAIRS * columns]);
            padded.resize(sums.len(), 0.0);
            band(&padded, &mut sums, right, &mut products);
            let length = rows.len() / depth * columns;
            output[..length].copy_from_slice(&products[..length]);
        }
    }
}

/// Multiplies `PAIRS` pairs of rows. A pair is four quarters, and so are its sums and its results.
#[inline(never)]
fn band(rows: &[f32], sums: &mut [f32], right: &[f32], output: &mut [f32]) {
    let (half, width) = (rows.len() / (4 * PAIRS), output.len() / (4 * PAIRS));
    assert!(half.is_multiple_of(Quad::COUNT) && sums.len() == rows.len() && right.len() == PRODUCTS * half * width);
    // SAFETY: each quarter is whole vectors long, and `right` has a panel for each of those in a quarter of the output.
    unsafe {
        for (pair, sums) in rows.chunks_exact(4 * half).zip(sums.chunks_exact_mut(4 * half)) {
            for vector in 0..half / Quad::COUNT {
                let (from, to) = (pair.as_ptr().add(vector * Quad::COUNT), sums.as_mut_ptr().add(vector * Quad::COUNT));
                let (a11, a12) = (Quad::read(from), Quad::read(from.add(half)));
                let (a21, a22) = (Quad::read(from.add(2 * half)), Quad::read(from.add(3 * half)));
                let s1 = a21.add(a22);
                let s2 = s1.sub(a11);
                s1.write(to);
                s2.write(to.add(half));
                a11.sub(a21).write(to.add(2 * half));
                a12.sub(s2).write(to.add(3 * half));
            }
        }
        let (a, s) = (rows.as_ptr(), sums.as_ptr());
        for (index, panel) in right.chunks_exact(PRODUCTS * half * PANEL).enumerate() {
            let (factors, to) = (&mut Factors { next: panel.as_ptr(), half }, output.as_mut_ptr().add(index * PANEL));
            let zeros = [[Quad::splat(0.0); 2]; PAIRS];
            let p1 = factors.add_product(a, zeros);
            write(factors.add_product(a.add(half), p1), to, width);
            let u2 = factors.add_product(s.add(half), p1);
            let u3 = factors.add_product(s.add(2 * half), u2);
            write(factors.add_product(a.add(3 * half), u3), to.add(2 * width), width);
            let p5 = factors.add_product(s, zeros);
            write(add(u3, p5), to.add(3 * width), width);
            write(factors.add_product(s.add(3 * half), add(u2, p5)), to.add(width), width);
        }
    }
}

/// The factors of a panel that are still to be used, each of `half` lines.
struct Factors {
    next: *const f32,
    half: usize,
}

impl Factors {
    /// Adds the product of a quarter of each pair and the next factor.
    #[inline(always)]
    unsafe fn add_product(&mut self, quarter: *const f32, mut sums: Block) -> Block {
        for inner in 0..self.half {
            unsafe {
                let [low, high] = self.next.cast::<[Quad; 2]>().read_unaligned();
                self.next = self.next.add(PANEL);
                for (pair, sums) in sums.iter_mut().enumerate() {
                    let scalar = Quad::splat(*quarter.add(pair * 4 * self.half + inner));
                    *sums = [scalar.mul_add(low, sums[0]), scalar.mul_add(high, sums[1])];
                }
            }
        }
        sums
    }
}

#[inline(always)]
fn add(mut sums: Block, other: Block) -> Block {
    for (sum, other) in sums.as_flattened_mut().iter_mut().zip(other.as_flattened()) {
        *sum = sum.add(*other);
    }
    sums
}

/// Writes to one quarter of each pair, which is `width` long.
#[inline(always)]
unsafe fn write(block: Block, quarter: *mut f32, width: usize) {
    for (pair, sums) in block.iter().enumerate() {
        unsafe { quarter.add(pair * 4 * width).cast::<[Quad; 2]>().write_unaligned(*sums) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::cpu::matmul::Product;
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
            multiply(&left, [depth, columns], &pack(&right, columns), &mut actual);
            assert_eq!(actual, expected, "{rows} by {depth} by {columns}");
        }
    }
}
