//! Attention. Queries, keys and values are transposed first, so that all of its arithmetic runs along the cells.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use super::arrays::Array;
use super::exponential::Exponential;
use super::lanes::{Lanes, vectorised};
use super::layout::transpose;
use super::matmul::Product;
use crate::kernels::AttentionShape;
use crate::kernels::stock::LENGTH_FLOOR;

/// Queries served at a time, so that their weights stay in the cache and memory grows only with the keys.
const BATCH: usize = 64;

/// Queries, keys or values: a line of cells for each channel.
pub struct Heads {
    shape: AttentionShape,
    cells: usize,
    lines: Vec<f32>,
    /// A line for each head, if its vectors have been brought to length 1.
    inverse_lengths: Vec<f32>,
}

impl Heads {
    /// The channels from `first` on, of cells that have `stride`.
    fn new(cells: &[f32], stride: usize, first: usize, shape: AttentionShape) -> Self {
        let lines = transpose(cells, stride, first..first + shape.width);
        Self { shape, cells: cells.len() / stride, lines, inverse_lengths: Vec::new() }
    }

    /// Queries or keys, as they are multiplied.
    pub fn directions(cells: &[f32], stride: usize, first: usize, shape: AttentionShape) -> Self {
        let mut heads = Self::new(cells, stride, first, shape);
        for head in heads.lines.chunks_exact_mut(shape.head_width * heads.cells).filter(|_| shape.cosine) {
            let mut factors = vectorised!(heads.cells, column_dots(head, head, heads.cells));
            factors.iter_mut().for_each(|square| *square = (*square + LENGTH_FLOOR).sqrt().recip());
            scale_columns(head, &factors);
            heads.inverse_lengths.extend(factors);
        }
        heads
    }

    fn range(&self, head: usize) -> Range<usize> {
        let length = self.shape.head_width * self.cells;
        head * length..(head + 1) * length
    }

    fn head(&self, head: usize) -> &[f32] {
        &self.lines[self.range(head)]
    }

    /// The dot product of each of one head's vectors with each of the other's: a line for each of these cells.
    fn compare(&self, other: &Self, head: usize) -> Vec<f32> {
        let mut products = vec![0.0; self.cells * other.cells];
        let product = Product { transposed: true, ..Product::new(self.cells, self.shape.head_width, other.cells) };
        product.run(self.head(head), other.head(head), &mut products);
        products
    }

    /// Adds to `sums` a blend of one head's vectors for each column of `weights`, which has a line for each cell.
    fn blend(&self, head: usize, weights: &[f32], sums: &mut [f32]) {
        let product = Product::new(self.shape.head_width, self.cells, weights.len() / self.cells);
        Product { accumulate: true, ..product }.run(self.head(head), weights, sums);
    }
}

#[inline(always)]
fn column_dots<V: Lanes>(left: &[f32], right: &[f32], columns: usize) -> Vec<f32> {
    let mut dots = vec![0.0; columns];
    for column in (0..columns).step_by(V::COUNT) {
        let mut sum = V::splat(0.0);
        for at in (column..left.len()).step_by(columns) {
            sum = V::load(left, at).mul_add(V::load(right, at), sum);
        }
        sum.store(&mut dots, column);
    }
    dots
}

fn scale_columns(lines: &mut [f32], factors: &[f32]) {
    #[inline(always)]
    fn scale<V: Lanes>(lines: &mut [f32], factors: &[f32]) {
        for column in (0..factors.len()).step_by(V::COUNT) {
            let factor = V::load(factors, column);
            for at in (column..lines.len()).step_by(factors.len()) {
                V::load(lines, at).mul(factor).store(lines, at);
            }
        }
    }
    vectorised!(factors.len(), scale(lines, factors));
}

/// How many of the cells before the last are the same as it. Most of a condition's tokens are blanks, which are alike.
pub fn copies_of_last(cells: &[f32], stride: usize) -> usize {
    let (others, last) = cells.split_at(cells.len() - stride);
    // With no early way out, it vectorises.
    let differences = |cell: &[f32]| cell.iter().zip(last).fold(0, |any, (a, b)| any | (a.to_bits() ^ b.to_bits()));
    others.rchunks_exact(stride).take_while(|cell| differences(cell) == 0).count()
}

/// One row of the context.
pub struct Context {
    keys: Heads,
    values: Heads,
    /// How many more cells the last key stands for.
    copies: usize,
}

impl Context {
    pub fn new(cells: &[f32], stride: usize, copies: usize, shape: AttentionShape) -> Self {
        let cells = &cells[..cells.len() - copies * stride];
        let keys = Heads::directions(cells, stride, stride - 2 * shape.width, shape);
        Self { keys, values: Heads::new(cells, stride, stride - shape.width, shape), copies }
    }

    /// A line of queries for each key, and what brings each column to a sum of 1.
    fn odds(&self, queries: &Heads, head: usize) -> (Vec<f32>, Vec<f32>) {
        let mut odds = self.keys.compare(queries, head);
        let factors = vectorised!(queries.cells, exponentiate(self, &mut odds, queries.cells));
        (odds, factors)
    }

    /// For each key, its share of each query's attention.
    pub fn weights(&self, queries: &Heads, head: usize) -> Vec<f32> {
        let (mut odds, factors) = self.odds(queries, head);
        scale_columns(&mut odds, &factors);
        odds
    }
}

/// Turns dot products into odds, and returns one over each column's sum.
#[inline(always)]
fn exponentiate<V: Lanes>(context: &Context, products: &mut [f32], columns: usize) -> Vec<f32> {
    let (shape, exponential, mut factors) = (context.keys.shape, Exponential::new(), vec![0.0; columns]);
    let sharpness = V::splat(LOG2_E * shape.sharpness());
    for column in (0..columns).step_by(V::COUNT) {
        // A cosine is bounded, so its exponential needs no shift.
        let mut peak = V::splat(if shape.cosine { 0.0 } else { f32::MIN });
        if !shape.cosine {
            for line in products.chunks_exact(columns) {
                peak = peak.max(V::load(line, column));
            }
        }
        let (mut total, mut odds) = (V::splat(0.0), V::splat(0.0));
        for line in products.chunks_exact_mut(columns) {
            odds = exponential.of_two(V::load(line, column).sub(peak).mul(sharpness));
            odds.store(line, column);
            total = total.add(odds);
        }
        let copied = odds.scale(context.copies as f32);
        odds.add(copied).store(products, products.len() - columns + column);
        V::splat(1.0).div(total.add(copied)).store(&mut factors, column);
    }
    factors
}

pub fn attend(queries: &Array, context: &Array, shape: AttentionShape) -> Vec<f32> {
    let ([rows, height, width, stride], [sources, _, _, context_stride]) = (queries.dims, context.dims);
    let length = height * width * shape.width;
    let mut output = vec![0.0; rows * length];
    for source in 0..sources {
        let cells = context.row(source);
        let context = Context::new(cells, context_stride, copies_of_last(cells, context_stride), shape);
        for row in (source..rows).step_by(sources) {
            let batches = output[row * length..][..length].chunks_mut(BATCH * shape.width);
            for (cells, output) in queries.row(row).chunks(BATCH * stride).zip(batches) {
                let queries = Heads::directions(cells, stride, 0, shape);
                for (head, blended) in output.chunks_exact_mut(shape.head_width * queries.cells).enumerate() {
                    let (odds, factors) = context.odds(&queries, head);
                    context.values.blend(head, &odds, blended);
                    scale_columns(blended, &factors);
                }
                output.copy_from_slice(&transpose(output, queries.cells, 0..queries.cells));
            }
        }
    }
    output
}

/// The gradients of the queries and of the context.
#[cfg(feature = "cli")]
pub fn gradients(queries: &Array, context: &Array, shape: AttentionShape, gradient: &Array) -> [Vec<f32>; 2] {
    let [mut of_queries, mut of_context] = [queries, context].map(|array| vec![0.0; array.values().len()]);
    let ([rows, height, width, stride], [sources, _, _, context_stride]) = (queries.dims, context.dims);
    let cells = height * width;
    for (source, of_context) in of_context.chunks_exact_mut(context.row(0).len()).enumerate() {
        let context @ Context { keys, values, .. } = &Context::new(context.row(source), context_stride, 0, shape);
        let [mut of_keys, mut of_values] = [(); 2].map(|()| vec![0.0; keys.lines.len()]);
        for row in (source..rows).step_by(sources) {
            let directions = Heads::directions(queries.row(row), stride, 0, shape);
            let of_output = Heads::new(gradient.row(row), shape.width, 0, shape);
            let mut of_directions = vec![0.0; directions.lines.len()];
            for head in 0..shape.width / shape.head_width {
                let (weights, mut slopes) = (context.weights(&directions, head), values.compare(&of_output, head));
                let means = vectorised!(cells, column_dots(&slopes, &weights, cells));
                for (slopes, weights) in slopes.chunks_exact_mut(cells).zip(weights.chunks_exact(cells)) {
                    for ((slope, weight), mean) in slopes.iter_mut().zip(weights).zip(&means) {
                        *slope = (*slope - mean) * weight * shape.sharpness();
                    }
                }
                keys.blend(head, &slopes, &mut of_directions[directions.range(head)]);
                directions.blend(head, &transpose(&slopes, cells, 0..cells), &mut of_keys[keys.range(head)]);
                of_output.blend(head, &transpose(&weights, cells, 0..cells), &mut of_values[keys.range(head)]);
            }
            directions.pass_back(of_directions, &mut of_queries[row * cells * stride..], stride, 0);
        }
        keys.pass_back(of_keys, of_context, context_stride, context_stride - 2 * shape.width);
        values.pass_back(of_values, of_context, context_stride, context_stride - shape.width);
    }
    [of_queries, of_context]
}

#[cfg(feature = "cli")]
impl Heads {
    /// From the gradient of its lines to that of the channels that they were made from.
    fn pass_back(&self, mut slopes: Vec<f32>, of_cells: &mut [f32], stride: usize, first: usize) {
        for (head, inverse_lengths) in self.inverse_lengths.chunks_exact(self.cells).enumerate() {
            let (slopes, units) = (&mut slopes[self.range(head)], self.head(head));
            let along = vectorised!(self.cells, column_dots(slopes, units, self.cells));
            for (slopes, units) in slopes.chunks_exact_mut(self.cells).zip(units.chunks_exact(self.cells)) {
                slopes.iter_mut().zip(units).zip(&along).for_each(|((slope, unit), along)| *slope -= along * unit);
            }
            scale_columns(slopes, inverse_lengths);
        }
        let slopes = transpose(&slopes, self.cells, 0..self.cells);
        for (cell, slopes) in of_cells.chunks_exact_mut(stride).zip(slopes.chunks_exact(self.shape.width)) {
            cell[first..][..slopes.len()].copy_from_slice(slopes);
        }
    }
}
