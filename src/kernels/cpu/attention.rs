//! Cosine attention, one head of one row at a time.

use super::lanes::{Lanes, vectorised};
use super::matmul::{Product, transpose};
use crate::kernels::stock::LENGTH_FLOOR;
use crate::kernels::{HEAD_WIDTH, SHARPNESS};

/// One head of one row. Its matrices are `tokens × HEAD_WIDTH`, and queries and keys have length 1.
struct Head {
    tokens: usize,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the gradient reads it"))]
    directions: [Directions; 2],
    values: Vec<f32>,
    /// `keys × queries`, each column summing to 1.
    attention: Vec<f32>,
}

struct Directions {
    units: Vec<f32>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the gradient reads it"))]
    inverse_lengths: Vec<f32>,
}

impl Directions {
    fn new(mut units: Vec<f32>) -> Self {
        let normalise = |vector: &mut [f32; HEAD_WIDTH]| {
            let inverse = (dot(vector, vector) + LENGTH_FLOOR).sqrt().recip();
            *vector = vector.map(|value| value * inverse);
            inverse
        };
        let inverse_lengths = units.as_chunks_mut().0.iter_mut().map(normalise).collect();
        Self { units, inverse_lengths }
    }
}

/// In four running sums, so that it vectorises.
fn dot(left: &[f32; HEAD_WIDTH], right: &[f32; HEAD_WIDTH]) -> f32 {
    let lane = |lane: usize| (lane..HEAD_WIDTH).step_by(4).map(|at| left[at] * right[at]).sum::<f32>();
    (lane(0) + lane(2)) + (lane(1) + lane(3))
}

/// One head's channels of every token.
fn take(row: &[f32], channels: usize, first: usize) -> Vec<f32> {
    let tokens = row.chunks_exact(channels).map(|token| *token[first..].first_chunk::<HEAD_WIDTH>().expect("a head"));
    tokens.collect::<Vec<_>>().into_flattened()
}

fn put(head: &[f32], row: &mut [f32], channels: usize, first: usize) {
    for (token, values) in row.chunks_exact_mut(channels).zip(head.chunks_exact(HEAD_WIDTH)) {
        token[first..first + HEAD_WIDTH].copy_from_slice(values);
    }
}

impl Head {
    fn new(qkv: &[f32], channels: usize, first: usize) -> Self {
        let tokens = qkv.len() / (3 * channels);
        let [queries, keys, values] = [0, 1, 2].map(|part| take(qkv, 3 * channels, part * channels + first));
        let directions = [queries, keys].map(Directions::new);
        let mut attention = pairwise(&directions[1].units, &directions[0].units);
        vectorised!(tokens, softmax_columns(&mut attention, tokens));
        Self { tokens, directions, values, attention }
    }

    /// `matrix · vectors`, or `matrixᵀ · vectors`.
    fn blend(&self, matrix: &[f32], transposed: bool, vectors: &[f32]) -> Vec<f32> {
        let mut blended = vec![0.0; vectors.len()];
        Product { transposed, ..Product::new(self.tokens, self.tokens, HEAD_WIDTH) }.run(matrix, vectors, &mut blended);
        blended
    }
}

/// The dot product of every vector on the left with every one on the right.
fn pairwise(left: &[f32], right: &[f32]) -> Vec<f32> {
    let tokens = left.len() / HEAD_WIDTH;
    let mut products = vec![0.0; tokens * tokens];
    Product::new(tokens, HEAD_WIDTH, tokens).run(left, &transpose(right, HEAD_WIDTH), &mut products);
    products
}

#[inline(always)]
fn softmax_columns<V: Lanes>(cosines: &mut [f32], tokens: usize) {
    for column in (0..tokens).step_by(V::COUNT) {
        let mut total = V::splat(0.0);
        for line in cosines.chunks_exact_mut(tokens) {
            let odds = V::load(line, column).scale(SHARPNESS).exp();
            odds.store(line, column);
            total = total.add(odds);
        }
        let share = V::splat(1.0).div(total);
        for line in cosines.chunks_exact_mut(tokens) {
            V::load(line, column).mul(share).store(line, column);
        }
    }
}

pub fn attend(qkv: &[f32], [_, height, width, channels]: [usize; 4]) -> Vec<f32> {
    let channels = channels / 3;
    let length = height * width * channels;
    let mut output = vec![0.0; qkv.len() / 3];
    for (qkv, output) in qkv.chunks_exact(3 * length).zip(output.chunks_exact_mut(length)) {
        for first in (0..channels).step_by(HEAD_WIDTH) {
            let head = Head::new(qkv, channels, first);
            put(&head.blend(&head.attention, true, &head.values), output, channels, first);
        }
    }
    output
}

#[cfg(feature = "cli")]
pub fn gradient(qkv: &[f32], [_, height, width, channels]: [usize; 4], gradient: &[f32]) -> Vec<f32> {
    /// Turns the gradient of the attention into that of the cosines.
    #[inline(always)]
    fn through_softmax<V: Lanes>(slopes: &mut [f32], attention: &[f32], tokens: usize) {
        for column in (0..tokens).step_by(V::COUNT) {
            let mut mean = V::splat(0.0);
            for at in (column..slopes.len()).step_by(tokens) {
                mean = V::load(slopes, at).mul_add(V::load(attention, at), mean);
            }
            for at in (column..slopes.len()).step_by(tokens) {
                V::load(slopes, at).sub(mean).mul(V::load(attention, at)).scale(SHARPNESS).store(slopes, at);
            }
        }
    }

    fn through_length(mut slopes: Vec<f32>, directions: &Directions) -> Vec<f32> {
        let vectors = directions.units.as_chunks().0.iter().zip(&directions.inverse_lengths);
        for (slope, (unit, inverse)) in slopes.as_chunks_mut().0.iter_mut().zip(vectors) {
            let along = dot(slope, unit);
            *slope = std::array::from_fn(|at| (slope[at] - along * unit[at]) * inverse);
        }
        slopes
    }

    let channels = channels / 3;
    let length = height * width * channels;
    let mut of_qkv = vec![0.0; qkv.len()];
    let rows = qkv.chunks_exact(3 * length).zip(gradient.chunks_exact(length));
    for ((qkv, gradient), of_qkv) in rows.zip(of_qkv.chunks_exact_mut(3 * length)) {
        for first in (0..channels).step_by(HEAD_WIDTH) {
            let (head, of_output) = (Head::new(qkv, channels, first), take(gradient, channels, first));
            let [queries, keys] = &head.directions;
            let mut of_cosines = pairwise(&head.values, &of_output);
            vectorised!(head.tokens, through_softmax(&mut of_cosines, &head.attention, head.tokens));
            let parts = [
                through_length(head.blend(&of_cosines, true, &keys.units), queries),
                through_length(head.blend(&of_cosines, false, &queries.units), keys),
                head.blend(&head.attention, false, &of_output),
            ];
            for (part, values) in parts.iter().enumerate() {
                put(values, of_qkv, 3 * channels, part * channels + first);
            }
        }
    }
    of_qkv
}
