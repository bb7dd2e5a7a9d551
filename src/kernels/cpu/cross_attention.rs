//! Cross-attention, which is much less work where a row has few tokens: most conditions are a word or two.
//!
//! What each head makes of each token is then merged once, and each cell takes its shares of those.

use burn::tensor::Tensor;

use super::arrays::{array, tensor};
use super::attention::{Context, Heads, copies_of_last};
use super::conv::convolve;
use super::matmul::Product;
use crate::kernels::{AttentionShape, Conv, CrossLayers, Fusion, HEAD_WIDTH, Kernels};

pub fn cross_attend(kernels: &dyn Kernels, input: &Tensor<4>, context: &Tensor<4>, layers: CrossLayers) -> Tensor<4> {
    let (dims @ [rows, height, across, width], sources) = (input.dims(), array(context));
    let (count, heads, shape) = (height * across, width / HEAD_WIDTH, AttentionShape::cosine(width));
    let mut output = array(input).values().to_vec();
    for (source, tokens) in sources.values().chunks_exact(sources.row(0).len()).enumerate() {
        let copies = copies_of_last(tokens, 2 * width);
        let distinct = tokens.len() / (2 * width) - copies;
        let few = (2 * heads * distinct <= count).then(|| {
            (Context::new(tokens, 2 * width, copies, shape), merged(&tokens[..distinct * 2 * width], layers.merge))
        });
        for row in (source..rows).step_by(sources.dims[0]) {
            let (cells, output) =
                (kernels.rows(input, row..row + 1), &mut output[row * count * width..][..count * width]);
            let Some((keys, merged)) = &few else {
                let read = layers.apply(kernels, &cells, &kernels.rows(context, source..source + 1));
                output.copy_from_slice(array(&read).values());
                continue;
            };
            // The unconditional row has blanks alone, which get all of the attention whatever the queries are.
            let shares = if distinct == 1 {
                vec![1.0; heads * count]
            } else {
                let queries = array(&kernels.conv(&cells, layers.query, Fusion::NONE));
                let queries = Heads::directions(queries.values(), width, 0, shape);
                (0..heads).map(|head| keys.weights(&queries, head)).collect::<Vec<_>>().concat()
            };
            Product::summing_outer(count, heads * distinct, width).run(&shares, merged, output);
        }
    }
    tensor(output, dims)
}

/// For each head and token, what a cell gains if that head attends to that token alone.
fn merged(tokens: &[f32], merge: &Conv) -> Vec<f32> {
    let width = merge.shape.inputs;
    let count = tokens.len() / (2 * width);
    let mut values = vec![0.0; width / HEAD_WIDTH * count * width];
    for (line, value) in values.chunks_exact_mut(width).enumerate() {
        let (first, token) = (line / count * HEAD_WIDTH, &tokens[line % count * 2 * width..]);
        value[first..][..HEAD_WIDTH].copy_from_slice(&token[width + first..][..HEAD_WIDTH]);
    }
    let mut merged = convolve(&values, [1, 1, values.len() / width, width], array(&merge.weight).values(), merge.shape);
    // One head's shares add up to 1, so the first can carry the bias.
    for line in merged.chunks_exact_mut(width).take(count) {
        line.iter_mut().zip(array(&merge.bias).values()).for_each(|(value, bias)| *value += bias);
    }
    merged
}
