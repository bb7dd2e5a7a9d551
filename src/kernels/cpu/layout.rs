//! The operations that move values about, with little or no arithmetic. The compiler vectorises them.

use std::ops::Range;

use super::arrays::Array;
use super::lanes::Lanes;
use super::quad::Quad;
use crate::kernels::{PaneOperation, Panes, Resampling};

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

/// Some columns of a matrix whose lines are `stride` long, as lines.
pub fn transpose(matrix: &[f32], stride: usize, columns: Range<usize>) -> Vec<f32> {
    const SIDE: usize = Quad::COUNT;
    let rows = matrix.len() / stride;
    let mut transposed = vec![0.0; rows * columns.len()];
    if !rows.is_multiple_of(SIDE) || !columns.len().is_multiple_of(SIDE) {
        for (row, line) in matrix.chunks_exact(stride).enumerate() {
            transposed.chunks_exact_mut(rows).zip(&line[columns.clone()]).for_each(|(to, &value)| to[row] = value);
        }
        return transposed;
    }
    assert!(columns.end <= stride);
    for (column, lines) in columns.step_by(SIDE).zip(transposed.chunks_exact_mut(SIDE * rows)) {
        for row in (0..rows / SIDE).map(|square| square * SIDE) {
            // SAFETY: the square lies inside the matrix, and its image inside these lines.
            unsafe {
                let (from, to) = (matrix.as_ptr().add(row * stride + column), lines.as_mut_ptr().add(row));
                let mut square = [Quad::splat(0.0); SIDE];
                for (line, quad) in square.iter_mut().enumerate() {
                    *quad = Quad::read(from.add(line * stride));
                }
                for (line, quad) in Quad::transpose(square).iter().enumerate() {
                    quad.write(to.add(line * rows));
                }
            }
        }
    }
    transposed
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

pub fn panes(input: &Array, panes: Panes, operation: PaneOperation) -> Vec<f32> {
    let (values, step) = (input.values(), input.dims[panes.axis + 1..].iter().product::<usize>());
    let (pane_line, canvas_line, shift) = (panes.size * step, panes.length() * step, panes.stride() * step);
    let pane = |index: usize| &values[index * values.len() / panes.count..][..values.len() / panes.count];
    let mut output = Vec::with_capacity(panes.output(input.dims, operation).iter().product());
    match operation {
        PaneOperation::Cut => {
            for start in (0..panes.count).map(|index| index * shift) {
                values.chunks_exact(canvas_line).for_each(|line| output.extend(&line[start..][..pane_line]));
            }
        }
        PaneOperation::Blend => {
            let shares: Vec<_> = (0..pane_line - shift).map(|at| panes.share(at / step)).collect();
            for start in (0..pane(0).len()).step_by(pane_line) {
                output.extend(&pane(0)[start..][..pane_line]);
                for index in 1..panes.count {
                    let (fading, own) = pane(index)[start..][..pane_line].split_at(shares.len());
                    let shared = output.len() - shares.len();
                    for ((value, new), share) in output[shared..].iter_mut().zip(fading).zip(&shares) {
                        *value += share * (new - *value);
                    }
                    output.extend(own);
                }
            }
        }
        PaneOperation::Greatest => {
            let greatest = |at: usize| (0..panes.count).map(|index| pane(index)[at]).fold(f32::MIN, f32::max);
            output.extend((0..pane(0).len()).map(greatest));
        }
    }
    output
}
