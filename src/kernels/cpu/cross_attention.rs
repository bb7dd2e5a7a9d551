//! Cross-attention, which is much less work where a row has few tokens: most conditions are a word or two.
//!
//! What each head makes of each token is then merged once a job, and each cell takes its shares of those.

use burn::tensor::Tensor;

use super::arrays::{array, tensor};
use super::attention::{Context, Heads, copies_of_last};
use super::conv::convolve;
use super::matmul::Product;
use crate::kernels::{AttentionShape, Conv, CrossLayers, Fusion, HEAD_WIDTH, Kernels, Tokens};

/// With as many distinct tokens as a head has channels, taking shares would cost as much as the merge itself.
const FEW: usize = HEAD_WIDTH * 3 / 4;

pub fn tokens(context: Tensor<4>, merge: &Conv) -> Tokens {
    let (sources, [rows, _, count, stride]) = (array(&context), context.dims());
    let merged_if_few = |tokens: &[f32]| {
        let distinct = count - copies_of_last(tokens, stride);
        (distinct <= FEW).then(|| merged(&tokens[..distinct * stride], merge))
    };
    Tokens { merged: (0..rows).map(|row| merged_if_few(sources.row(row))).collect(), context }
}

pub fn cross_attend(kernels: &dyn Kernels, input: &Tensor<4>, tokens: &Tokens, layers: CrossLayers) -> Tensor<4> {
    let (dims @ [rows, height, across, width], context) = (input.dims(), &tokens.context);
    let (count, heads, shape) = (height * across, width / HEAD_WIDTH, AttentionShape::cosine(width));
    let (sources, mut output) = (array(context), array(input).values().to_vec());
    for (source, merged) in tokens.merged.iter().enumerate() {
        let few = merged.as_ref().map(array).map(|merged| {
            let copies = sources.dims[2] - merged.dims[2];
            (Context::new(sources.row(source), 2 * width, copies, shape), merged)
        });
        for row in (source..rows).step_by(sources.dims[0]) {
            let (cells, output) =
                (kernels.rows(input, row..row + 1), &mut output[row * count * width..][..count * width]);
            let Some((keys, merged)) = &few else {
                let read = layers.apply(kernels, &cells, &kernels.rows(context, source..source + 1));
                output.copy_from_slice(array(&read).values());
                continue;
            };
            let distinct = merged.dims[2];
            // The unconditional row has blanks alone, which get all of the attention whatever the queries are.
            let shares = if distinct == 1 {
                vec![1.0; heads * count]
            } else {
                let queries = array(&kernels.conv(&cells, layers.query, Fusion::NONE));
                let queries = Heads::directions(queries.values(), width, 0, shape);
                (0..heads).map(|head| keys.weights(&queries, head)).collect::<Vec<_>>().concat()
            };
            Product::summing_outer(count, heads * distinct, width).run(&shares, merged.values(), output);
        }
    }
    tensor(output, dims)
}

/// `[1, heads, tokens, width]`: what a cell gains if that head attends to that token alone.
fn merged(tokens: &[f32], merge: &Conv) -> Tensor<4> {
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
    tensor(merged, [1, width / HEAD_WIDTH, count, width])
}
