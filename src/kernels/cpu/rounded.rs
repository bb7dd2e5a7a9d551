//! The matrix product in 16-bit whole numbers, which is good to about one part in 10,000.
//!
//! An x86 processor multiplies eight of those in the time of four floats. Two share the bits of one `f32`, so they
//! travel in the same tensors and vectors. Each row on the left and each column on the right has its own unit.

use std::cell::Cell;
use std::hint::black_box;

use super::lanes::Lanes;
use super::matmul::Product;
use super::quad::Quad;
use super::quartets::{self, BATCH, Octets, PANEL, ROWS};

/// A shallower product gains less than its rounding costs.
const LEAST_DEPTH: usize = 32;

/// Values of a row that become one vector of pairs.
const LINE: usize = 2 * Quad::COUNT;

const LARGEST: f32 = i16::MAX as f32;
/// The longest that a row and a column may be. Their product is under 2³¹, with room for the rounding, so by
/// Cauchy and Schwarz no sum overflows.
const ROW_LENGTH: f32 = 65_000.0;
const COLUMN_LENGTH: f32 = 32_000.0;
/// Columns that fit exactly are kept up to this many times shorter, so that rows can be longer, and finer.
const SPARED: f32 = 4.0;

thread_local! {
    /// It is faster only in wasm on x86: ARM takes four instructions for each product of pairs, and native code has
    /// wider floats. The NaN that x86 makes is negative, and wasm shows no other sign of the processor.
    pub static ROUNDS: Cell<bool> =
        Cell::new(cfg!(target_arch = "wasm32") && (black_box(0.0f32) / black_box(0.0)).is_sign_negative());
}

pub fn suits(depth: usize, columns: usize) -> bool {
    depth >= LEAST_DEPTH && depth.is_multiple_of(LINE) && quartets::suits(depth / 2, columns)
}

/// What rounding needs, made before its loops.
#[derive(Clone, Copy)]
struct Rounder {
    /// Adding 1.5·2²³ rounds to a whole number and leaves it in the lowest bits.
    shift: Quad,
    floor: Quad,
    over_largest: Quad,
    over_length: Quad,
}

impl Rounder {
    /// For values whose squares, in each lane, may add up to this much.
    #[inline(always)]
    fn new(squared_length: f32) -> Self {
        let [shift, floor, over_largest, over_length] =
            Quad::constants([12_582_912.0, 1e-24, LARGEST.powi(-2), squared_length.recip()]);
        Self { shift, floor, over_largest, over_length }
    }

    /// For each lane, the square of the least unit in which its values fit 16 bits, and are not too long.
    #[inline(always)]
    fn squared_unit(self, vectors: impl Iterator<Item = [Quad; 2]>) -> Quad {
        let (mut peak, mut sum) = (self.floor, self.floor);
        for [low, high] in vectors {
            let (low, high) = (low.mul(low), high.mul(high));
            (peak, sum) = (peak.max(low.max(high)), sum.add(low.add(high)));
        }
        sum.mul(self.over_length).max(peak.mul(self.over_largest))
    }

    /// Each lane of the two, times `scale` and rounded, as a pair.
    #[inline(always)]
    fn round(self, [low, high]: [Quad; 2], scale: Quad) -> Quad {
        low.mul_add(scale, self.shift).pair_with(high.mul_add(scale, self.shift))
    }
}

#[inline(always)]
fn halves(line: &[f32; LINE]) -> [Quad; 2] {
    [Quad::load(line, 0), Quad::load(line, Quad::COUNT)]
}

/// Euclid's. A weight from a file is a small whole number times an f16, which a float holds exactly.
fn common_divisor(first: f32, second: f32) -> f32 {
    if second > 0.0 { common_divisor(second, first % second) } else { first }
}

/// Rounds consecutive matrices, from how [`pack`](super::matmul::pack) left them to how [`multiply`] reads them. A
/// panel's first line holds its columns' units, and each of the others two lines of the matrix. A matrix ends
/// with a line that says how long its rows may be.
///
/// Weights that were stored in few bits lose nothing: each column is whole numbers of one grain, and its unit divides
/// that. `grains` are those of each matrix, relative to the first.
pub fn pack(matrices: &[f32], depth: usize, columns: usize, grains: &[f32]) -> Vec<f32> {
    let (width, length) = (Product::by_weights(0, depth, columns).panel, (1 + depth / 2) * PANEL);
    let rounder = Rounder::new(COLUMN_LENGTH.powi(2));
    let whole = columns / PANEL * length + PANEL;
    let mut packed = vec![0.0; grains.len() * whole];
    packed.chunks_exact_mut(whole).for_each(|matrix| matrix[whole - PANEL] = SPARED * ROW_LENGTH);
    for first in (0..columns).step_by(PANEL) {
        let start = |column: usize, line: usize| (column / width * depth + line) * width + column % width;
        let of_first: [f32; Quad::COUNT] = std::array::from_fn(|lane| {
            (0..LEAST_DEPTH).map(|line| matrices[start(first, line) + lane].abs()).fold(0.0, common_divisor)
        });
        for (matrix, grain) in grains.iter().enumerate() {
            let (panels, row_length) = packed[matrix * whole..].split_at_mut(whole - PANEL);
            let (from, to) = (&matrices[start(matrix * columns + first, 0)..], &mut panels[first / PANEL * length..]);
            // As in a row, which pairs each vector with the next.
            let lows = (0..depth / 2).map(|pair| pair + pair / Quad::COUNT * Quad::COUNT);
            let pairs = lows.map(|low| [Quad::load(from, low * width), Quad::load(from, (low + Quad::COUNT) * width)]);
            rounder.squared_unit(pairs.clone()).sqrt().store(to, 0);
            for (unit, grain) in to.iter_mut().zip(of_first.map(|it| it * grain)) {
                let least = *unit;
                if grain >= least {
                    *unit = grain / (grain / (SPARED * least)).floor().max(1.0);
                }
                row_length[0] = row_length[0].min(ROW_LENGTH * *unit / least);
            }
            let scale = Quad::splat(1.0).div(Quad::load(to, 0));
            for (line, pair) in pairs.enumerate() {
                rounder.round(pair, scale).store(to, (1 + line) * PANEL);
            }
        }
    }
    packed
}

/// Rounds whole quartets of rows, of `lines` lines each, and sets each row's unit.
#[inline(never)]
fn round_rows(rows: &[[f32; LINE]], lines: usize, length: f32, octets: &mut Octets, units: &mut [f32; BATCH]) {
    let (rounder, [one]) = (Rounder::new(length * length / Quad::COUNT as f32), Quad::constants([1.0]));
    let (mut squares, mut scales) = ([one; BATCH], [[0.0; ROWS]; BATCH / ROWS]);
    for (row, square) in rows.chunks_exact(lines).zip(&mut squares) {
        *square = rounder.squared_unit(row.iter().map(halves));
    }
    for (quartet, scales) in scales.iter_mut().enumerate().take(rows.len() / (ROWS * lines)) {
        let [a, b, c, d] = Quad::transpose(squares.as_chunks().0[quartet]);
        let unit = a.max(b).max(c.max(d)).sqrt();
        unit.store(units, quartet * ROWS);
        one.div(unit).store(scales, 0);
    }
    for (quartet, (rows, &[a, b, c, d])) in rows.chunks_exact(ROWS * lines).zip(&scales).enumerate() {
        let scales = [Quad::splat(a), Quad::splat(b), Quad::splat(c), Quad::splat(d)];
        // SAFETY: each of the four rows has a line for each square of pairs.
        octets.fill(
            quartet,
            #[inline(always)]
            |row, line| rounder.round(halves(unsafe { rows.get_unchecked(row * lines + line) }), scales[row]),
        );
    }
}

/// `left` is whole quartets of rows of `depth` floats, and `right` one matrix from [`pack`].
#[inline(never)]
pub fn multiply(left: &[f32], [depth, columns]: [usize; 2], right: &[f32], output: &mut [f32]) {
    let (pairs, mut units) = (depth / 2, [0.0; BATCH]);
    let (right, row_length) = right.split_at((1 + pairs) * columns);
    assert!(row_length.len() == PANEL);
    for (rows, output) in left.chunks(BATCH * depth).zip(output.chunks_mut(BATCH * columns)) {
        Octets::with_room(rows.len() / depth, pairs, |octets| {
            round_rows(rows.as_chunks().0, depth / LINE, row_length[0], octets, &mut units);
            // SAFETY: a batch has no more rows than there are units, and a panel starts with its columns' units.
            octets.multiply::<1>(
                right,
                output,
                Quad::dot_add,
                #[inline(always)]
                |sums, row, panel| unsafe { sums.to_floats().scale(*units.get_unchecked(row)).mul(Quad::read(panel)) },
            );
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::cases::largest_error;
    use crate::kernels::cpu::weights::apply_weights;
    use crate::kernels::cpu::{matmul, winograd};
    use crate::random::Random;

    /// The error of the rounded product, against that of floats.
    fn error(left: &[f32], right: &[f32], depth: usize) -> f32 {
        let columns = right.len() / depth;
        let exact = matmul::pack(right.into(), depth, columns);
        let [expected, actual] = [&*exact, &pack(&exact, depth, columns, &[1.0])].map(|weights| {
            let mut output = vec![f32::NAN; left.len() / depth * columns];
            apply_weights(left, [depth, columns], weights, &mut output);
            output
        });
        largest_error(&actual, &expected)
    }

    #[test]
    fn a_rounded_product_is_close_at_any_size_and_scale() {
        let random = &mut Random::new(&[1]);
        for (rows, depth, columns, scale) in [(1, 32, 8, 1.0), (27, 64, 24, 1e-6), (50, 128, 192, 1e6)] {
            let mut draw = |count: usize| (0..count).map(|_| scale * random.normal()).collect::<Vec<_>>();
            let (mut left, mut right) = (draw((rows + 1) * depth), draw(depth * columns));
            left[..depth].fill(0.0);
            right.iter_mut().step_by(columns).for_each(|weight| *weight = 0.0);
            let error = error(&left, &right, depth);
            assert!(error > 0.0 && error < 2e-4, "{depth}: {error}");
        }
    }

    #[test]
    fn weights_of_few_bits_leave_room_for_finer_rows() {
        let (random, depth) = (&mut Random::new(&[3]), 384);
        let left: Vec<_> = (0..16 * depth).map(|_| random.normal()).collect();
        let right: Vec<_> = (0..depth * 8).map(|_| (7.0 * random.normal()).round()).collect();
        let error = error(&left, &right, depth);
        assert!(error < 4e-5, "{error}");
    }

    #[test]
    fn no_sum_overflows_when_a_row_and_a_column_are_alike() {
        for (depth, used) in [(32, 1), (32, 2), (32, 4), (32, 32), (128, 128), (4608, 4608)] {
            for sign in [-1.0, 1.0] {
                let left: Vec<_> = (0..depth).map(|at| if at < used { 0.7 } else { 0.0 }).collect();
                let right: Vec<_> = left.iter().flat_map(|value| [sign * value; 8]).collect();
                assert!(error(&left, &right, depth) < 2e-3, "{used} of {depth}");
            }
        }
    }

    #[test]
    fn filters_of_six_bits_lose_nothing_in_any_plane() {
        let (random, [depth, columns]) = (&mut Random::new(&[2]), [64, 8]);
        let level = |at: usize| (7.0 * random.normal()).round() * half::f16::from_f32(0.01 + (at % 8) as f32).to_f32();
        let filters = winograd::transform_filters(&(0..9 * depth * columns).map(level).collect::<Vec<_>>());
        let packed = pack(&filters, depth, columns, &winograd::grains());
        for (plane, panels) in filters.chunks(depth * columns).zip(packed.chunks(packed.len() / winograd::PLANES)) {
            let units = panels.chunks_exact((1 + depth / 2) * PANEL).flat_map(|panel| &panel[..PANEL]);
            for (weight, unit) in plane.iter().zip(units.cycle()) {
                assert!((weight / unit - (weight / unit).round()).abs() < 0.02, "{weight} in units of {unit}");
            }
        }
    }
}
