//! The linear part of a convolution, for each kind of window.

use std::borrow::Cow;

use super::arrays::{array, tensor};
use super::matmul::{pack, swap_axes, unpack};
use super::weights::apply_weights;
use super::{rounded, strassen, winograd};
use crate::kernels::{Conv, ConvShape, Window};

pub fn lay_out(weight: &[f32], shape: ConvShape) -> Cow<'_, [f32]> {
    match shape.window {
        Window::Square => pack(winograd::transform_filters(weight).into(), shape.inputs, shape.outputs),
        Window::Table => weight.into(),
        _ => pack(weight.into(), shape.depth(), shape.columns()),
    }
}

/// `None` if the layer does not suit 16 bits.
pub fn rounded(layer: &Conv) -> Option<Conv> {
    let (shape, columns) = (layer.shape, layer.shape.columns());
    let (depth, grains) = match shape.window {
        Window::Square => (shape.inputs, &winograd::grains()[..]),
        _ => (shape.depth(), &[1.0][..]),
    };
    rounded::suits(depth, columns)
        .then(|| with_weight(layer, rounded::pack(array(&layer.weight).values(), depth, columns, grains)))
}

/// `None` if the layer does not suit Strassen's product. A 3×3 one would lose as much by reading larger weights.
pub fn split(layer: &Conv) -> Option<Conv> {
    let (depth, columns) = (layer.shape.depth(), layer.shape.columns());
    (layer.shape.window != Window::Square && strassen::suits(depth, columns))
        .then(|| with_weight(layer, strassen::pack(&unpack(array(&layer.weight).values(), depth, columns), columns)))
}

fn with_weight(layer: &Conv, weight: Vec<f32>) -> Conv {
    let dims = [1, 1, 1, weight.len()];
    Conv { shape: layer.shape, weight: tensor(weight, dims), bias: layer.bias.clone() }
}

/// `weight` is laid out.
pub fn convolve(input: &[f32], dims: [usize; 4], weight: &[f32], shape: ConvShape) -> Vec<f32> {
    if shape.window == Window::Square {
        return winograd::convolve(input, dims, weight, shape.outputs);
    }
    if let Window::Direct { .. } = shape.window {
        return direct(input, dims, weight, shape);
    }
    let windows = windows(input, dims, shape);
    let mut output = vec![0.0; windows.len() / shape.depth() * shape.columns()];
    apply_weights(&windows, [shape.depth(), shape.columns()], weight, &mut output);
    match shape.window {
        Window::Up(side) => swap_axes(&output, dims[2], side, side * shape.outputs),
        _ => output,
    }
}

/// Copies out the overlapping windows of a few cells at a time, and multiplies those.
fn direct(input: &[f32], dims: [usize; 4], weight: &[f32], shape: ConvShape) -> Vec<f32> {
    const CELLS: usize = 48;
    let ([_, height, width, inputs], [side, stride, padding]) = (dims, shape.window.reach());
    let [rows, down, across, outputs] = shape.output(dims, 1);
    let (mut output, mut windows) = (vec![0.0; rows * down * across * outputs], Vec::new());
    for (batch, output) in output.chunks_mut(CELLS * outputs).enumerate() {
        windows.clear();
        for cell in batch * CELLS..batch * CELLS + output.len() / outputs {
            let (row, top, left) = (cell / (down * across), cell / across % down * stride, cell % across * stride);
            for tap in 0..side * side {
                let [y, x] = [top + tap / side, left + tap % side].map(|at| at.wrapping_sub(padding));
                if y < height && x < width {
                    windows.extend_from_slice(&input[((row * height + y) * width + x) * inputs..][..inputs]);
                } else {
                    windows.resize(windows.len() + inputs, 0.0);
                }
            }
        }
        apply_weights(&windows, [shape.depth(), outputs], weight, output);
    }
    output
}

/// The input with each window's values side by side.
fn windows(input: &[f32], [_, _, width, _]: [usize; 4], shape: ConvShape) -> Cow<'_, [f32]> {
    match shape.window {
        Window::Down(side) => swap_axes(input, side, width / side, side * shape.inputs).into(),
        _ => input.into(),
    }
}

/// The gradients of the weight and, if it is wanted, of the input. `weight` is the plain matrix.
#[cfg(feature = "cli")]
pub fn gradients(
    input: &[f32],
    dims: [usize; 4],
    weight: &[f32],
    shape: ConvShape,
    gradient: &[f32],
    of_input: bool,
) -> (Vec<f32>, Option<Vec<f32>>) {
    use super::layout::transpose;
    use super::matmul::Product;

    let output_dims = shape.output(dims, 1);
    let adjoint = |window| ConvShape { window, inputs: shape.outputs, outputs: shape.inputs };
    let adjoint = match shape.window {
        Window::Down(side) => adjoint(Window::Up(side)),
        Window::Up(side) => adjoint(Window::Down(side)),
        same => adjoint(same),
    };
    let input_gradient = of_input.then(|| {
        let taps = if shape.window == Window::Square { 9 } else { 1 };
        let mirrored: Vec<_> = weight
            .rchunks(weight.len() / taps)
            .map(|tap| transpose(tap, shape.columns(), 0..shape.columns()))
            .collect();
        convolve(gradient, output_dims, &lay_out(&mirrored.concat(), adjoint), adjoint)
    });
    if shape.window == Window::Square {
        return (winograd::weight_gradient(input, dims, gradient), input_gradient);
    }
    const PIXELS_IN_CACHE: usize = 64;
    let (depth, columns) = (shape.depth(), shape.columns());
    let (inputs, errors) = (windows(input, dims, shape), windows(gradient, output_dims, adjoint));
    let mut weight_gradient = vec![0.0; weight.len()];
    for (inputs, errors) in inputs.chunks(PIXELS_IN_CACHE * depth).zip(errors.chunks(PIXELS_IN_CACHE * columns)) {
        Product::summing_outer(depth, inputs.len() / depth, columns).run(inputs, errors, &mut weight_gradient);
    }
    (weight_gradient, input_gradient)
}
