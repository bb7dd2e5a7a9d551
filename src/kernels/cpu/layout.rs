//! The operations that move values about, with little or no arithmetic. The compiler vectorises them.

use super::Array;
use crate::kernels::Resampling;

pub fn frame(pictures: &Array, [height, width]: [usize; 2]) -> Vec<f32> {
    let [rows, _, own_width, channels] = pictures.dims;
    let kept = width.min(own_width) * channels;
    let mut framed = vec![0.0; rows * height * width * channels];
    for (row, framed) in framed.chunks_exact_mut(height * width * channels).enumerate() {
        let lines = pictures.row(row).chunks_exact(own_width * channels);
        for (to, from) in framed.chunks_exact_mut(width * channels).zip(lines) {
            to[..kept].copy_from_slice(&from[..kept]);
        }
    }
    framed
}

pub fn resample(pictures: &Array, resampling: Resampling) -> Vec<f32> {
    let [rows, _, width, channels] = pictures.dims;
    let mut output = Vec::with_capacity(resampling.output(pictures.dims).iter().product());
    match resampling {
        Resampling::Double => {
            for line in pictures.values().chunks_exact(width * channels).flat_map(|line| [line; 2]) {
                line.chunks_exact(channels).flat_map(|pixel| [pixel; 2]).for_each(|it| output.extend_from_slice(it));
            }
        }
        Resampling::Halve => {
            for lines in (0..rows).flat_map(|row| pictures.row(row).chunks_exact(2 * width * channels)) {
                let (upper, lower) = lines.split_at(width * channels);
                for (upper, lower) in upper.chunks_exact(2 * channels).zip(lower.chunks_exact(2 * channels)) {
                    let mean = |at: usize| 0.25 * (upper[at] + upper[channels + at] + lower[at] + lower[channels + at]);
                    output.extend((0..channels).map(mean));
                }
            }
        }
    }
    output
}

/// Takes a run from each in turn.
pub fn interleave(first: &[f32], second: &[f32], runs: [usize; 2]) -> Vec<f32> {
    let pairs = first.chunks_exact(runs[0]).zip(second.chunks_exact(runs[1]));
    pairs.flat_map(<[_; 2]>::from).collect::<Vec<_>>().concat()
}

pub fn mix(first: &Array, second: &Array, [a, b, c]: [f32; 3]) -> Vec<f32> {
    let mut output = Vec::with_capacity(first.values().len());
    for row in 0..first.dims[0] {
        let pairs = first.row(row).iter().zip(second.row(row * second.dims[0] / first.dims[0]));
        output.extend(pairs.map(|(first, second)| a * first + b * second + c));
    }
    output
}
