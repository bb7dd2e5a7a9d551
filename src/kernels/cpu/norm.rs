//! GroupNorm in two passes over each row: the moments of every channel, and then one factor and offset for each.

use super::arrays::Array;
use super::exponential::Exponential;
use super::lanes::{Lanes, vectorised};
use crate::kernels::{Norm, Steering};

/// Pixels summed in f32 before the sums move to f64.
const RUN: usize = 64;

/// Each channel's mean and variance.
#[inline(always)]
fn moments<V: Lanes>(row: &[f32], channels: usize) -> Vec<[f64; 2]> {
    // Sums are taken about the first pixel, so that a large mean does not drown a small variance.
    let (mut totals, mut parts) = (vec![[0.0; 2]; channels], [vec![0.0; channels], vec![0.0; channels]]);
    for run in row.chunks(RUN * channels) {
        for channel in (0..channels).step_by(V::COUNT) {
            let (pivot, mut sum, mut squares) = (V::load(row, channel), V::splat(0.0), V::splat(0.0));
            for pixel in run.chunks_exact(channels) {
                let gap = V::load(pixel, channel).sub(pivot);
                (sum, squares) = (sum.add(gap), gap.mul_add(gap, squares));
            }
            sum.store(&mut parts[0], channel);
            squares.store(&mut parts[1], channel);
        }
        for (channel, total) in totals.iter_mut().enumerate() {
            *total = [0, 1].map(|moment| total[moment] + f64::from(parts[moment][channel]));
        }
    }
    let pixels = (row.len() / channels) as f64;
    let about_zero = |(&[sum, squares], &pivot): (&[f64; 2], &f32)| {
        [f64::from(pivot) + sum / pixels, squares / pixels - (sum / pixels).powi(2)]
    };
    totals.iter().zip(row).map(about_zero).collect()
}

#[inline(always)]
fn apply<V: Lanes>(values: &mut [f32], factors: &[f32], offsets: &[f32]) {
    for pixel in values.chunks_exact_mut(factors.len()) {
        for channel in (0..factors.len()).step_by(V::COUNT) {
            V::load(pixel, channel).mul_add(V::load(factors, channel), V::load(offsets, channel)).store(pixel, channel);
        }
    }
}

#[inline(always)]
fn activate<V: Lanes>(values: &mut [f32]) {
    let exponential = Exponential::new();
    for vector in values.chunks_exact_mut(V::COUNT) {
        exponential.silu(V::load(vector, 0)).store(vector, 0);
    }
}

pub fn normalise(input: &Array, layer: &Norm, steering: Option<Steering>, activates: bool) -> Vec<f32> {
    let (channels, affine) = (input.dims[3], super::arrays::array(&layer.affine));
    let (members, (gains, biases)) = (channels / layer.groups, affine.values().split_at(channels));
    let steering = steering.map(|steering| (super::arrays::array(steering.table), steering));
    let mut output = input.values().to_vec();
    for (row, values) in output.chunks_exact_mut(input.row(0).len()).enumerate() {
        // A channel's shift of the input, and its scale and shift of the result.
        let steered = |channel: usize| match &steering {
            Some((table, Steering { column, scale_shift, .. })) => {
                let vectors = &table.row(row % table.dims[0])[column + channel..];
                if *scale_shift { [0.0, 1.0 + vectors[0], vectors[channels]] } else { [vectors[0], 1.0, 0.0] }
            }
            None => [0.0, 1.0, 0.0],
        };
        let moments = vectorised!(channels, moments(values, channels));
        let (mut factors, mut offsets) = (Vec::new(), Vec::new());
        for group in (0..channels).step_by(members).map(|first| first..first + members) {
            let mean_of = |channel: usize| moments[channel][0] + f64::from(steered(channel)[0]);
            let mean = group.clone().map(mean_of).sum::<f64>() / members as f64;
            let squares: f64 =
                group.clone().map(|channel| moments[channel][1] + (mean_of(channel) - mean).powi(2)).sum();
            let deviation = ((squares / members as f64) as f32 + layer.epsilon).sqrt();
            for channel in group {
                let ([before, scale, shift], gain) = (steered(channel), gains[channel] / deviation);
                factors.push(gain * scale);
                offsets.push(((before - mean as f32) * gain + biases[channel]) * scale + shift);
            }
        }
        vectorised!(channels, apply(values, &factors, &offsets));
        if activates {
            vectorised!(values.len(), activate(values));
        }
    }
    output
}
