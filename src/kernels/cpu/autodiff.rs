//! The SIMD kernels with their gradients, as operations in burn's autodiff graph.

use std::ops::Range;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops};
use burn::backend::{Autodiff, TensorMetadata};
use burn::tensor::{Device, Tensor, TensorData};
use burn_flex::{Flex, FlexTensor};

use super::arrays::{Array, add_chunks, array, tensor};
use super::epilogue::Epilogue;
use super::{Simd, attention, conv, layout, memory};
use crate::kernels::{
    AttentionShape, Conv, Fusion, Guide, Kernels, Memory, Move, Norm, PaneOperation, Panes, Resampling, Steering,
    Stock, Update, Window,
};

/// Weights change at every step, so they stay plain matrices and are laid out at each use.
/// The operations that only imported networks use are left to plain burn.
pub struct DifferentiableSimd;

impl Kernels for DifferentiableSimd {
    fn device(&self) -> Device {
        Device::flex()
    }

    fn conv(&self, input: &Tensor<4>, layer: &Conv, fusion: Fusion) -> Tensor<4> {
        if let Window::Direct { .. } = layer.shape.window {
            return Stock(self.device()).conv(input, layer, fusion);
        }
        // An absent operand is stood in for by the bias, and given no gradient.
        let table = fusion.modulation.map(|modulation| modulation.table);
        let operands =
            [input, &layer.weight, &layer.bias, table.unwrap_or(&layer.bias), fusion.residual.unwrap_or(&layer.bias)];
        let (table_dims, residual_dims) = (table.map(Tensor::dims), fusion.residual.map(Tensor::dims));

        let (input, weight, shape) = (array(input), array(&layer.weight), layer.shape);
        let epilogue = Epilogue::new(input.dims, layer, fusion);
        let linear = conv::convolve(input.values(), input.dims, &conv::lay_out(weight.values(), shape), shape);
        let kept = if epilogue.rereads() { linear.clone() } else { Vec::new() };
        let output = tensor(epilogue.apply(linear), epilogue.dims);

        record(operands, &output, move |gradient, [of_input, ..]| {
            let inner = epilogue.gradients(&kept, gradient.values());
            let of_linear = inner.linear.as_deref().unwrap_or(gradient.values());
            let (of_weight, of_input) =
                conv::gradients(input.values(), input.dims, weight.values(), shape, of_linear, of_input);
            [
                of_input.map(|values| storage(values, input.dims)),
                Some(storage(of_weight, weight.dims)),
                Some(storage(inner.bias, [1, 1, 1, shape.outputs])),
                table_dims.map(|dims| storage(inner.table, dims)),
                residual_dims.map(|dims| fold_rows(gradient, dims)),
            ]
        })
    }

    fn attend(&self, queries: &Tensor<4>, context: &Tensor<4>, shape: AttentionShape) -> Tensor<4> {
        let output = Simd.attend(queries, context, shape);
        let (operands, [queries, context]) = ([queries, context], [queries, context].map(array));
        record(operands, &output, move |gradient, _| {
            let [of_queries, of_context] = attention::gradients(&queries, &context, shape, &gradient);
            [Some(storage(of_queries, queries.dims)), Some(storage(of_context, context.dims))]
        })
    }

    fn recall(&self, pictures: &Tensor<4>, keys: &Tensor<4>, memory: Memory) -> Tensor<4> {
        let operands = [pictures, keys, memory.patches, memory.palettes];
        let arrays = memory::Operands(operands.map(array), memory.shape);
        record(operands, &tensor(arrays.recall(), pictures.dims()), move |gradient, _| {
            let mut gradients = arrays.gradients(gradient.values()).into_iter();
            arrays.0.map(|operand| gradients.next().map(|values| storage(values, operand.dims)))
        })
    }

    fn normalise(&self, input: &Tensor<4>, layer: &Norm, steering: Option<Steering>, activate: bool) -> Tensor<4> {
        Stock(self.device()).normalise(input, layer, steering, activate)
    }

    fn resample(&self, pictures: &Tensor<4>, resampling: Resampling) -> Tensor<4> {
        Stock(self.device()).resample(pictures, resampling)
    }

    fn concatenate(&self, first: &Tensor<4>, second: &Tensor<4>, axis: usize) -> Tensor<4> {
        Stock(self.device()).concatenate(first, second, axis)
    }

    fn interleave(&self, first: &Tensor<4>, second: &Tensor<4>, samples: usize) -> Tensor<4> {
        Stock(self.device()).interleave(first, second, samples)
    }

    fn rows(&self, tensor: &Tensor<4>, rows: Range<usize>) -> Tensor<4> {
        Stock(self.device()).rows(tensor, rows)
    }

    fn mix(&self, first: &Tensor<4>, second: &Tensor<4>, factors: [f32; 3]) -> Tensor<4> {
        Stock(self.device()).mix(first, second, factors)
    }

    fn panes(&self, input: &Tensor<4>, panes: Panes, operation: PaneOperation) -> Tensor<4> {
        Stock(self.device()).panes(input, panes, operation)
    }

    fn frame(&self, pictures: &Tensor<4>, size: [usize; 2]) -> Tensor<4> {
        let dims = pictures.dims();
        record([pictures], &Simd.frame(pictures, size), move |gradient, _| {
            [Some(storage(layout::frame(&gradient, [dims[1], dims[2]]), dims))]
        })
    }

    fn update(&self, guide: &Guide, update: Update) -> (Tensor<4>, Tensor<4>) {
        Simd.update(guide, update)
    }

    fn track(&self, guide: &Guide, tracked: &Tensor<4>, step: Move) -> Tensor<4> {
        Simd.track(guide, tracked, step)
    }

    fn gate(&self, guide: &Guide, tracked: &Tensor<4>, logits: Option<&Tensor<4>>) -> Tensor<4> {
        Simd.gate(guide, tracked, logits)
    }
}

fn storage(values: Vec<f32>, dims: [usize; 4]) -> FlexTensor {
    FlexTensor::from_data(TensorData::new(values, dims))
}

/// Sums the consecutive rows that one row of a tensor of shape `dims` served.
fn fold_rows(gradient: Array, dims: [usize; 4]) -> FlexTensor {
    if gradient.dims == dims {
        return gradient.storage;
    }
    let mut folded = vec![0.0; dims.iter().product()];
    let (length, served) = (folded.len() / dims[0], gradient.values().len() / dims[0]);
    for (sum, rows) in folded.chunks_exact_mut(length).zip(gradient.values().chunks_exact(served)) {
        add_chunks(sum, rows);
    }
    storage(folded, dims)
}

/// Given the output's gradient and which operands want theirs, returns the operands' gradients.
type Rule<const N: usize> = Box<dyn FnOnce(Array, [bool; N]) -> [Option<FlexTensor>; N] + Send>;

struct Operation<const N: usize>(Rule<N>);

impl<const N: usize> std::fmt::Debug for Operation<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("SIMD kernel")
    }
}

impl<const N: usize> Backward<Flex, N> for Operation<N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let storage = gradients.consume::<Flex>(&ops.node).to_contiguous();
        let gradient = Array { dims: storage.shape().dims(), storage };
        let of_operands = self.0(gradient, ops.parents.each_ref().map(Option::is_some));
        for (parent, gradient) in ops.parents.into_iter().zip(of_operands) {
            if let (Some(parent), Some(gradient)) = (parent, gradient) {
                gradients.register::<Flex>(parent.id, gradient);
            }
        }
    }
}

fn record<const N: usize>(
    operands: [&Tensor<4>; N],
    output: &Tensor<4>,
    rule: impl FnOnce(Array, [bool; N]) -> [Option<FlexTensor>; N] + Send + 'static,
) -> Tensor<4> {
    let nodes = operands.map(|operand| {
        operand.clone().autodiff().try_into_primitive::<Autodiff<Flex>>().expect("a tensor on the CPU").node()
    });
    let prepared = Operation(Box::new(rule)).prepare::<NoCheckpointing>(nodes).compute_bound();
    Tensor::from_primitive::<Autodiff<Flex>>(prepared.stateless(array(output).storage))
}
