//! Every operation in plain burn: the definition that the fused kernels must match, and what trains on a GPU.

use std::ops::Range;

use burn::tensor::activation::{silu, softmax};
use burn::tensor::module::conv2d;
use burn::tensor::ops::ConvOptions;
use burn::tensor::{Device, Tensor};

use super::guidance::stock as guidance;
use super::{AttentionShape, Conv, FIELDS, Fusion, Guide, Kernels, Modulation, Move, Update, Window};
use super::{Memory, Norm, PaneOperation, Panes, Resampling, Steering, memory, panes};

/// Keeps the length of a zero query or key away from zero.
pub(super) const LENGTH_FLOOR: f32 = 1e-4;

pub struct Stock(pub Device);

impl Kernels for Stock {
    fn device(&self) -> Device {
        self.0.clone()
    }

    fn conv(&self, input: &Tensor<4>, layer: &Conv, fusion: Fusion) -> Tensor<4> {
        let rows = input.dims()[0] * fusion.repeat;
        let input = match layer.shape.window {
            Window::Direct { padding: 0, .. } => self.frame(input, [input.dims()[1] + 1, input.dims()[2] + 1]),
            _ => input.clone(),
        };
        let mut output = stretch(convolve(input, layer), rows);
        if let Some(modulation) = fusion.modulation {
            output = modulate(output, modulation);
        }
        output = output + layer.bias.clone();
        if fusion.activate {
            output = silu(output);
        }
        match fusion.residual {
            Some(residual) => output + stretch(residual.clone(), rows),
            None => output,
        }
    }

    fn attend(&self, queries: &Tensor<4>, context: &Tensor<4>, shape: AttentionShape) -> Tensor<4> {
        let ([rows, height, width, _], channels) = (queries.dims(), context.dims()[3]);
        let heads = |tensor: &Tensor<4>, first: usize| {
            let cells = tensor.dims()[1] * tensor.dims()[2];
            let part = cycle(&tensor.clone().narrow(3, first, shape.width), rows);
            part.reshape([rows, cells, shape.width / shape.head_width, shape.head_width]).swap_dims(1, 2)
        };
        let direction = |vectors: Tensor<4>| match shape.cosine {
            true => vectors.clone() / ((vectors.clone() * vectors).sum_dim(3) + LENGTH_FLOOR).sqrt(),
            false => vectors,
        };
        let [query, key] = [heads(queries, 0), heads(context, channels - 2 * shape.width)].map(direction);
        let weights = softmax(query.matmul(key.swap_dims(2, 3)) * shape.sharpness(), 3);
        let blended = weights.matmul(heads(context, channels - shape.width));
        blended.swap_dims(1, 2).reshape([rows, height, width, shape.width])
    }

    fn recall(&self, pictures: &Tensor<4>, keys: &Tensor<4>, memory: Memory) -> Tensor<4> {
        memory::stock(pictures, keys, memory)
    }

    fn normalise(&self, input: &Tensor<4>, layer: &Norm, steering: Option<Steering>, activate: bool) -> Tensor<4> {
        let dims @ [rows, height, width, channels] = input.dims();
        let vector = |steering: Steering, index: usize| {
            cycle(steering.table, rows).narrow(3, steering.column + index * channels, channels)
        };
        let shifted = match steering {
            Some(steering) if !steering.scale_shift => input.clone() + vector(steering, 0),
            _ => input.clone(),
        };
        let mean = |groups: Tensor<4>| groups.mean_dim(3).mean_dim(1);
        let groups = shifted.reshape([rows, height * width, layer.groups, channels / layer.groups]);
        let centred = groups.clone() - mean(groups);
        let standard = centred.clone() / (mean(centred.clone() * centred) + layer.epsilon).sqrt();
        let [gain, bias] = [0, 1].map(|index| layer.affine.clone().narrow(2, index, 1));
        let mut output = standard.reshape(dims) * gain + bias;
        if let Some(steering) = steering.filter(|steering| steering.scale_shift) {
            output = output * (vector(steering, 0) + 1.0) + vector(steering, 1);
        }
        if activate { silu(output) } else { output }
    }

    fn resample(&self, pictures: &Tensor<4>, resampling: Resampling) -> Tensor<4> {
        let dims @ [rows, height, width, channels] = pictures.dims();
        let patches = match resampling {
            Resampling::Double => {
                pictures.clone().reshape([rows * height, 1, width, 1, channels]).repeat_dim(1, 2).repeat_dim(3, 2)
            }
            Resampling::Halve => {
                let even = self.frame(pictures, [height / 2 * 2, width / 2 * 2]);
                even.reshape([rows * (height / 2), 2, width / 2, 2, channels]).mean_dim(1).mean_dim(3)
            }
        };
        patches.reshape(resampling.output(dims))
    }

    fn concatenate(&self, first: &Tensor<4>, second: &Tensor<4>, axis: usize) -> Tensor<4> {
        Tensor::cat(vec![first.clone(), second.clone()], axis)
    }

    fn interleave(&self, first: &Tensor<4>, second: &Tensor<4>, samples: usize) -> Tensor<4> {
        let [rows, height, width, channels] = first.dims();
        let by_sample =
            |all: &Tensor<4>| all.clone().reshape([samples, all.dims()[0] / samples * height, width, channels]);
        Tensor::cat(vec![by_sample(first), by_sample(second)], 1).reshape([
            rows + second.dims()[0],
            height,
            width,
            channels,
        ])
    }

    fn rows(&self, tensor: &Tensor<4>, rows: Range<usize>) -> Tensor<4> {
        tensor.clone().narrow(0, rows.start, rows.len())
    }

    fn mix(&self, first: &Tensor<4>, second: &Tensor<4>, [a, b, c]: [f32; 3]) -> Tensor<4> {
        first.clone() * a + stretch(second.clone(), first.dims()[0]) * b + c
    }

    fn panes(&self, input: &Tensor<4>, panes: Panes, operation: PaneOperation) -> Tensor<4> {
        panes::stock(input, panes, operation)
    }

    fn frame(&self, pictures: &Tensor<4>, [height, width]: [usize; 2]) -> Tensor<4> {
        [(1, height), (2, width)].into_iter().fold(pictures.clone(), |pictures, (axis, length)| {
            match length.checked_sub(pictures.dims()[axis]) {
                Some(margin @ 1..) => {
                    let zeros = (pictures.clone().narrow(axis, 0, 1) * 0.0).repeat_dim(axis, margin);
                    Tensor::cat(vec![pictures, zeros], axis)
                }
                _ => pictures.narrow(axis, 0, length),
            }
        })
    }

    fn update(&self, guide: &Guide, update: Update) -> (Tensor<4>, Tensor<4>) {
        guidance::update(guide, update)
    }

    fn track(&self, guide: &Guide, tracked: &Tensor<4>, step: Move) -> Tensor<4> {
        guidance::track(guide, tracked, step)
    }

    fn gate(&self, guide: &Guide, tracked: &Tensor<4>, logits: Option<&Tensor<4>>) -> Tensor<4> {
        guidance::gate(guide, tracked, logits)
    }
}

fn convolve(input: Tensor<4>, layer: &Conv) -> Tensor<4> {
    let (shape, [rows, height, width, _]) = (layer.shape, input.dims());
    let [side, stride, padding] = shape.window.reach();
    let weight = layer.weight.clone().reshape([side, side, shape.inputs, shape.columns()]).permute([3, 2, 0, 1]);
    let options = ConvOptions::new([stride; 2], [padding; 2], [1; 2], 1);
    let output = conv2d(input.permute([0, 3, 1, 2]), weight, None, options).permute([0, 2, 3, 1]);
    match shape.window {
        Window::Up(side) => output
            .reshape([rows * height, width, side, side * shape.outputs])
            .swap_dims(1, 2)
            .reshape([rows, height * side, width * side, shape.outputs]),
        _ => output,
    }
}

fn modulate(hidden: Tensor<4>, Modulation { table, column, fields }: Modulation) -> Tensor<4> {
    let [rows, _, _, channels] = hidden.dims();
    let (table, fields) = (cycle(table, rows), cycle(fields, rows));
    let vector = |term: usize| table.clone().narrow(3, column + term * channels, channels);
    (0..FIELDS)
        .fold(hidden * (vector(0) + 1.0), |sum, field| sum + fields.clone().narrow(3, field, 1) * vector(1 + field))
}

/// Repeats each row in place until there are `rows`.
fn stretch(tensor: Tensor<4>, rows: usize) -> Tensor<4> {
    let [own_rows, height, width, channels] = tensor.dims();
    if own_rows == rows {
        return tensor;
    }
    tensor.repeat_dim(1, rows / own_rows).reshape([rows, height, width, channels])
}

/// Repeats all the rows in turn until there are `rows`.
fn cycle(tensor: &Tensor<4>, rows: usize) -> Tensor<4> {
    match rows / tensor.dims()[0] {
        1 => tensor.clone(),
        times => tensor.clone().repeat_dim(0, times),
    }
}
