//! Attention, one head of one row at a time.

use std::ops::Range;

use super::arrays::Array;
use super::lanes::{Lanes, vectorised};
use super::matmul::{Product, transpose};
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

/// The reverse of [`take`]. It adds, since several rows may share a context.
fn add_back(head: &[f32], cells: &mut [f32], stride: usize, channels: Range<usize>) {
    for (cell, values) in cells.chunks_exact_mut(stride).zip(head.chunks_exact(channels.len())) {
        cell[channels.clone()].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
    }
}

/// In four running sums, so that it vectorises.
fn dot(left: &[f32], right: &[f32]) -> f32 {
    let pairs = left.as_chunks::<4>().0.iter().zip(right.as_chunks::<4>().0);
    let sums = pairs.fold([0.0; 4], |sums, (left, right)| std::array::from_fn(|at| sums[at] + left[at] * right[at]));
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

/// Queries or keys as they are multiplied: of length 1 for cosine attention, and otherwise as they were.
struct Directions {
    vectors: Vec<f32>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the gradient reads it"))]
    inverse_lengths: Vec<f32>,
}

impl Directions {
    fn new(mut vectors: Vec<f32>, shape: AttentionShape) -> Self {
        let normalise = |vector: &mut [f32]| {
            let inverse = (dot(vector, vector) + LENGTH_FLOOR).sqrt().recip();
            vector.iter_mut().for_each(|value| *value *= inverse);
            inverse
        };
        let inverse_lengths =
            if shape.cosine { vectors.chunks_exact_mut(shape.head_width).map(normalise).collect() } else { Vec::new() };
        Self { vectors, inverse_lengths }
    }
}

/// One head of one row of the context.
struct Head {
    shape: AttentionShape,
    /// Its channels among the queries, and among the context as keys and as values.
    channels: [Range<usize>; 3],
    keys: Directions,
    values: Vec<f32>,
}

impl Head {
    fn all(context: &Array, row: usize, shape: AttentionShape) -> impl Iterator<Item = Self> {
        let (AttentionShape { width, head_width, .. }, stride) = (shape, context.dims[3]);
        (0..width).step_by(head_width).map(move |first| {
            let channels = [0, stride - 2 * width, stride - width].map(|part| part + first..part + first + head_width);
            let [keys, values] = [1, 2].map(|part| take(context.row(row), stride, channels[part].clone()));
            Self { shape, channels, keys: Directions::new(keys, shape), values }
        })
    }

    fn queries(&self, cells: &[f32], stride: usize) -> Directions {
        Directions::new(take(cells, stride, self.channels[0].clone()), self.shape)
    }

    /// The dot product of every vector on the left with every one on the right.
    fn pairwise(&self, left: &[f32], right: &[f32]) -> Vec<f32> {
        let width = self.shape.head_width;
        let product = Product::new(left.len() / width, width, right.len() / width);
        let mut products = vec![0.0; product.rows * product.columns];
        product.run(left, &transpose(right, width), &mut products);
        products
    }

    /// `keys × queries`, each column summing to 1.
    fn weights(&self, queries: &Directions) -> Vec<f32> {
        let mut weights = self.pairwise(&self.keys.vectors, &queries.vectors);
        let columns = queries.vectors.len() / self.shape.head_width;
        vectorised!(columns, softmax_columns(&mut weights, columns, self.shape));
        weights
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

#[inline(always)]
fn softmax_columns<V: Lanes>(products: &mut [f32], columns: usize, shape: AttentionShape) {
    let sharpness = shape.sharpness();
    for column in (0..columns).step_by(V::COUNT) {
        // A cosine is bounded, so its exponential needs no shift.
        let mut peak = V::splat(if shape.cosine { 0.0 } else { f32::MIN });
        if !shape.cosine {
            for line in products.chunks_exact(columns) {
                peak = peak.max(V::load(line, column));
            }
        }
        let mut total = V::splat(0.0);
        for line in products.chunks_exact_mut(columns) {
            let odds = V::load(line, column).sub(peak).scale(sharpness).exp();
            odds.store(line, column);
            total = total.add(odds);
        }
        let share = V::splat(1.0).div(total);
        for line in products.chunks_exact_mut(columns) {
            V::load(line, column).mul(share).store(line, column);
        }
    }
}

pub fn attend(queries: &Array, context: &Array, shape: AttentionShape) -> Vec<f32> {
    let [rows, height, width, stride] = queries.dims;
    let length = height * width * shape.width;
    let mut output = vec![0.0; rows * length];
    for source in 0..context.dims[0] {
        for head in Head::all(context, source, shape) {
            for row in (source..rows).step_by(context.dims[0]) {
                let batches = output[row * length..][..length].chunks_mut(BATCH * shape.width);
                for (cells, output) in queries.row(row).chunks(BATCH * stride).zip(batches) {
                    let blended = head.blend(&head.weights(&head.queries(cells, stride)), true, &head.values);
                    add_back(&blended, output, shape.width, head.channels[0].clone());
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

    let through_length = |mut slopes: Vec<f32>, directions: &Directions| {
        let units = directions.vectors.chunks_exact(shape.head_width).zip(&directions.inverse_lengths);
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
        for head in Head::all(context, source, shape) {
            let [as_queries, as_keys, as_values] = &head.channels;
            for row in (source..rows).step_by(context.dims[0]) {
                let directions = head.queries(queries.row(row), stride);
                let weights = head.weights(&directions);
                let of_output = take(gradient.row(row), shape.width, as_queries.clone());
                let mut slopes = head.pairwise(&head.values, &of_output);
                vectorised!(cells, through_softmax(&mut slopes, &weights, cells, shape.sharpness()));
                let of_query = through_length(head.blend(&slopes, true, &head.keys.vectors), &directions);
                let of_key = through_length(head.blend(&slopes, false, &directions.vectors), &head.keys);
                add_back(&of_query, &mut of_queries[row * cells * stride..], stride, as_queries.clone());
                add_back(&of_key, of_context, context_stride, as_keys.clone());
                add_back(&head.blend(&weights, false, &of_output), of_context, context_stride, as_values.clone());
            }
        }
    }
    [of_queries, of_context]
}
