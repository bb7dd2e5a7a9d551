//! Attention, one head of one row at a time.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use super::arrays::Array;
use super::exponential::Exponential;
use super::lanes::{Lanes, vectorised};
use super::matmul::Product;
use crate::kernels::AttentionShape;
use crate::kernels::stock::LENGTH_FLOOR;

/// Queries served at a time, so that their weights stay in the cache and memory grows only with the keys.
const BATCH: usize = 64;

/// One head's channels of every cell, side by side.
fn take(cells: &[f32], stride: usize, channels: Range<usize>) -> Vec<f32> {
    let mut taken = Vec::with_capacity(cells.len() / stride * channels.len());
    for cell in cells.chunks_exact(stride) {
        cell[channels.clone()].as_chunks::<4>().0.iter().for_each(|quad| taken.extend_from_slice(quad));
    }
    taken
}

/// In four running sums, so that it vectorises.
fn dot(left: &[f32], right: &[f32]) -> f32 {
    let pairs = left.as_chunks::<4>().0.iter().zip(right.as_chunks::<4>().0);
    let sums = pairs.fold([0.0; 4], |sums, (left, right)| std::array::from_fn(|at| sums[at] + left[at] * right[at]));
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

/// What a query or a key is multiplied by: cosine attention brings it to length 1.
fn inverse_length(vector: &[f32], shape: AttentionShape) -> f32 {
    if shape.cosine { (dot(vector, vector) + LENGTH_FLOOR).sqrt().recip() } else { 1.0 }
}

/// Brings one head's queries or keys to how they are multiplied, and returns what each was multiplied by.
fn normalise(vectors: &mut [f32], shape: AttentionShape) -> Vec<f32> {
    let normalise = |vector: &mut [f32]| {
        let inverse = inverse_length(vector, shape);
        vector.iter_mut().for_each(|value| *value *= inverse);
        inverse
    };
    vectors.chunks_exact_mut(shape.head_width).map(normalise).collect()
}

/// One head of one row of the context.
struct Head {
    shape: AttentionShape,
    /// Its channels among the queries, and among the context as keys and as values.
    channels: [Range<usize>; 3],
    keys: Vec<f32>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the gradient reads it"))]
    inverse_lengths: Vec<f32>,
    values: Vec<f32>,
    /// How many more cells the last key stands for.
    copies: usize,
}

impl Head {
    fn all(cells: &[f32], stride: usize, copies: usize, shape: AttentionShape) -> impl Iterator<Item = Self> {
        let (AttentionShape { width, head_width, .. }, cells) = (shape, &cells[..cells.len() - copies * stride]);
        (0..width).step_by(head_width).map(move |first| {
            let channels = [0, stride - 2 * width, stride - width].map(|part| part + first..part + first + head_width);
            let [mut keys, values] = [1, 2].map(|part| take(cells, stride, channels[part].clone()));
            Self { shape, channels, inverse_lengths: normalise(&mut keys, shape), keys, values, copies }
        })
    }

    /// `keys × queries`, and what brings each column to a sum of 1.
    fn odds(&self, cells: &[f32], stride: usize) -> (Vec<f32>, Vec<f32>) {
        let width = self.shape.head_width;
        let product = Product::new(self.keys.len() / width, width, cells.len() / stride);
        let (mut queries, mut factors) = (vec![0.0; width * product.columns], Vec::with_capacity(product.columns));
        for (column, cell) in cells.chunks_exact(stride).enumerate() {
            let query = &cell[self.channels[0].clone()];
            factors.push(LOG2_E * self.shape.sharpness() * inverse_length(query, self.shape));
            queries.chunks_exact_mut(product.columns).zip(query).for_each(|(line, &value)| line[column] = value);
        }
        let mut odds = vec![0.0; product.rows * product.columns];
        product.run(&self.keys, &queries, &mut odds);
        vectorised!(product.columns, exponentiate(self, &mut odds, &mut factors));
        (odds, factors)
    }

    /// `matrix · vectors`, or `matrixᵀ · vectors`.
    fn blend(&self, matrix: &[f32], transposed: bool, vectors: &[f32]) -> Vec<f32> {
        let (width, depth) = (self.shape.head_width, vectors.len() / self.shape.head_width);
        let product = Product { transposed, ..Product::new(matrix.len() / depth, depth, width) };
        let mut blended = vec![0.0; product.rows * width];
        product.run(matrix, vectors, &mut blended);
        blended
    }
}

/// Raises 2 to each product times its column's factor. That factor is then replaced by one over the column's sum.
#[inline(always)]
fn exponentiate<V: Lanes>(head: &Head, products: &mut [f32], factors: &mut [f32]) {
    let (columns, exponential) = (factors.len(), Exponential::new());
    for column in (0..columns).step_by(V::COUNT) {
        // A cosine is bounded, so its exponential needs no shift.
        let mut peak = V::splat(if head.shape.cosine { 0.0 } else { f32::MIN });
        if !head.shape.cosine {
            for line in products.chunks_exact(columns) {
                peak = peak.max(V::load(line, column));
            }
        }
        let (factor, mut total, mut odds) = (V::load(factors, column), V::splat(0.0), V::splat(0.0));
        for line in products.chunks_exact_mut(columns) {
            odds = exponential.of_two(V::load(line, column).sub(peak).mul(factor));
            odds.store(line, column);
            total = total.add(odds);
        }
        let copied = odds.scale(head.copies as f32);
        odds.add(copied).store(products, products.len() - columns + column);
        V::splat(1.0).div(total.add(copied)).store(factors, column);
    }
}

pub fn attend(queries: &Array, context: &Array, shape: AttentionShape) -> Vec<f32> {
    let ([rows, height, width, stride], context_stride) = (queries.dims, context.dims[3]);
    let length = height * width * shape.width;
    let mut output = vec![0.0; rows * length];
    for source in 0..context.dims[0] {
        // Most of a condition's tokens are blanks, which are all alike.
        let mut cells = context.row(source).rchunks_exact(context_stride);
        let last = cells.next();
        let copies = cells.take_while(|&cell| Some(cell) == last).count();
        for head in Head::all(context.row(source), context_stride, copies, shape) {
            for row in (source..rows).step_by(context.dims[0]) {
                let batches = output[row * length..][..length].chunks_mut(BATCH * shape.width);
                for (cells, output) in queries.row(row).chunks(BATCH * stride).zip(batches) {
                    let (odds, shares) = head.odds(cells, stride);
                    let blended = head.blend(&odds, true, &head.values);
                    let results = blended.chunks_exact(shape.head_width).zip(shares);
                    for (cell, (values, share)) in output.chunks_exact_mut(shape.width).zip(results) {
                        cell[head.channels[0].clone()].iter_mut().zip(values).for_each(|(to, it)| *to = share * it);
                    }
                }
            }
        }
    }
    output
}

/// The gradients of the queries and of the context.
#[cfg(feature = "cli")]
pub fn gradients(queries: &Array, context: &Array, shape: AttentionShape, gradient: &Array) -> [Vec<f32>; 2] {
    /// Turns the gradient of the weights into that of the dot products.
    #[inline(always)]
    fn through_softmax<V: Lanes>(slopes: &mut [f32], weights: &[f32], columns: usize, sharpness: f32) {
        for column in (0..columns).step_by(V::COUNT) {
            let mut mean = V::splat(0.0);
            for at in (column..slopes.len()).step_by(columns) {
                mean = V::load(slopes, at).mul_add(V::load(weights, at), mean);
            }
            for at in (column..slopes.len()).step_by(columns) {
                V::load(slopes, at).sub(mean).mul(V::load(weights, at)).scale(sharpness).store(slopes, at);
            }
        }
    }

    /// The reverse of [`take`]. It adds, since several rows may share a context.
    fn add_back(head: &[f32], cells: &mut [f32], stride: usize, channels: Range<usize>) {
        for (cell, values) in cells.chunks_exact_mut(stride).zip(head.chunks_exact(channels.len())) {
            cell[channels.clone()].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
    }

    let through_length = |mut slopes: Vec<f32>, units: &[f32], inverse_lengths: &[f32]| {
        let units = units.chunks_exact(shape.head_width).zip(inverse_lengths).filter(|_| shape.cosine);
        for (slopes, (unit, inverse)) in slopes.chunks_exact_mut(shape.head_width).zip(units) {
            let along = dot(slopes, unit);
            slopes.iter_mut().zip(unit).for_each(|(slope, unit)| *slope = (*slope - along * unit) * inverse);
        }
        slopes
    };

    let [mut of_queries, mut of_context] = [queries, context].map(|array| vec![0.0; array.values().len()]);
    let ([rows, height, width, stride], context_stride) = (queries.dims, context.dims[3]);
    let cells = height * width;
    for (source, of_context) in of_context.chunks_exact_mut(context.row(0).len()).enumerate() {
        for head in Head::all(context.row(source), context_stride, 0, shape) {
            let [as_queries, as_keys, as_values] = &head.channels;
            for row in (source..rows).step_by(context.dims[0]) {
                let (mut weights, shares) = head.odds(queries.row(row), stride);
                for line in weights.chunks_exact_mut(cells) {
                    line.iter_mut().zip(&shares).for_each(|(weight, share)| *weight *= share);
                }
                let of_output = take(gradient.row(row), shape.width, as_queries.clone());
                let mut slopes = vec![0.0; weights.len()];
                let product = Product::new(weights.len() / cells, shape.head_width, cells);
                product.run(&head.values, &super::matmul::transpose(&of_output, shape.head_width), &mut slopes);
                vectorised!(cells, through_softmax(&mut slopes, &weights, cells, shape.sharpness()));
                let mut directions = take(queries.row(row), stride, as_queries.clone());
                let inverse_lengths = normalise(&mut directions, shape);
                let of_query = through_length(head.blend(&slopes, true, &head.keys), &directions, &inverse_lengths);
                let of_key = through_length(head.blend(&slopes, false, &directions), &head.keys, &head.inverse_lengths);
                add_back(&of_query, &mut of_queries[row * cells * stride..], stride, as_queries.clone());
                add_back(&of_key, of_context, context_stride, as_keys.clone());
                add_back(&head.blend(&weights, false, &of_output), of_context, context_stride, as_values.clone());
            }
        }
    }
    [of_queries, of_context]
}
