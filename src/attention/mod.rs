//! Where in a picture the network attends to each word.

#[cfg(feature = "cli")]
pub mod excite;
#[cfg(all(test, feature = "cli"))]
mod tests;

use burn::tensor::Tensor;
use serde::Serialize;

use crate::concept::Concept;
use crate::kernels::{
    AttentionShape, Conv, ConvShape, DeviceError, Fusion, HEAD_WIDTH, Kernels, PaneOperation, Window,
};
use crate::model::{Kind, Model};
use crate::networks::conditioning::Inputs;
use crate::networks::{Condition, Network};
use crate::random::Random;
use crate::sampling::tiles::Canvas;

/// The most words of one concept that have a map: a head's values have this many channels.
pub const MAX_MAPS: usize = HEAD_WIDTH;
/// A finished picture is shown to the network under this much noise, where it still needs the words. With
/// twice as much, it no longer finds one thing in eight.
const SIGMA: f32 = 3.0;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct WordMap {
    pub concept: String,
    pub word: String,
    /// In cells, which cover the picture.
    pub width: usize,
    pub height: usize,
    /// Row by row, as shares of the greatest.
    pub values: Vec<f32>,
}

/// A network, some conditions, and the tokens of each that are of interest.
pub struct Gaze<'a> {
    pub network: &'a Network,
    pub conditions: &'a [Condition],
    pub tokens: &'a [Vec<usize>],
}

impl Gaze<'_> {
    /// `[pictures · conditions, height, width, MAX_MAPS]`: the share of each cell's attention that each token gets,
    /// as a mean over heads and layers. Attending to values that only say which token they belong to gives just that.
    pub async fn maps(&self, noisy: &Tensor<4>, sigma: f32) -> Result<Tensor<4>, DeviceError> {
        let (kernels, Network { unet, card, .. }) = (&*self.network.kernels, self.network);
        let prompt = unet.prompt(kernels, self.conditions);
        let inputs = &Inputs::new(kernels, card, &[sigma], &prompt);
        let glances = unet.middle(kernels, unet.trunk(kernels, noisy, inputs), inputs).glances;
        let mut layers = Vec::new();
        for glance in &glances {
            let dims @ [_, _, length, channels] = glance.context.dims();
            let mut context = kernels.download(&glance.context).await?;
            for (index, token) in context.chunks_exact_mut(channels).enumerate() {
                for (channel, value) in token[channels / 2..].iter_mut().enumerate() {
                    *value = f32::from(self.tokens[index / length].get(channel % MAX_MAPS) == Some(&(index % length)));
                }
            }
            let shares = kernels.attend(
                &glance.queries(kernels),
                &kernels.upload(context, dims),
                AttentionShape::cosine(channels / 2),
            );
            layers.push(mean_of_heads(kernels, &shares));
        }
        let share = (layers.len() as f32).recip();
        let zero = kernels.mix(&layers[0], &layers[0], [0.0; 3]);
        Ok(layers.iter().fold(zero, |sum, layer| kernels.mix(&sum, layer, [1.0, share, 0.0])))
    }
}

fn mean_of_heads(kernels: &dyn Kernels, heads: &Tensor<4>) -> Tensor<4> {
    let shape = ConvShape { window: Window::Point, inputs: heads.dims()[3], outputs: MAX_MAPS };
    let share = MAX_MAPS as f32 / shape.inputs as f32;
    let weight = (0..shape.inputs * MAX_MAPS).map(|at| share * f32::from(at / MAX_MAPS % MAX_MAPS == at % MAX_MAPS));
    let weight = kernels.lay_out(&weight.collect::<Vec<_>>(), shape);
    kernels.conv(
        heads,
        &Conv { shape, weight, bias: kernels.upload(vec![0.0; MAX_MAPS], [1, 1, 1, MAX_MAPS]) },
        Fusion::NONE,
    )
}

/// A map for each key word of each concept, over a finished sample. A model that reads no words has none, and
/// nor has a term that another network computes.
pub async fn word_maps(model: &Model, concepts: &[Concept], sample: &[f32]) -> Result<Vec<WordMap>, DeviceError> {
    let concepts = &concepts.iter().filter(|concept| concept.is_plain()).cloned().collect::<Vec<_>>();
    let words: Vec<_> = concepts.iter().map(|concept| model.vocabulary.key_words(concept)).collect();
    let (Kind::Network(network), true) = (&model.kind, words.iter().any(|words| !words.is_empty())) else {
        return Ok(Vec::new());
    };
    let (kernels, card) = (&*network.kernels, &network.card);
    let canvas = model.canvas.unwrap_or(Canvas::single(card.shape()));
    let mut noisy = vec![0.0; canvas.shape().iter().product()];
    Random::new(&[]).fill_normal(&mut noisy);
    noisy.iter_mut().zip(sample).for_each(|(value, clean)| *value = clean + SIGMA * *value);
    let [height, width, channels] = canvas.shape();
    let noisy = kernels.upload(noisy, [1, height, width, channels]);

    let tokens: &Vec<_> = &words.iter().map(|words| words.iter().map(|word| word.token).collect()).collect();
    let (mut rows, mut positions) = (Vec::new(), canvas.positions());
    for windows in canvas.cut(kernels, &noisy) {
        let mut row = Vec::new();
        for (column, position) in (0..windows.dims()[0]).zip(&mut positions) {
            let conditions = &model.conditions(concepts, &model.vocabulary.window(position))[1..];
            let gaze = Gaze { network, conditions, tokens };
            row.push(gaze.maps(&kernels.rows(&windows, column..column + 1), SIGMA).await?);
        }
        rows.push(row);
    }
    let [_, grid @ ..] = rows[0][0].dims();
    let canvas = canvas.scaled_to(grid);
    let all = kernels.download(&canvas.join(kernels, &rows, PaneOperation::Blend)).await?;

    let (mut maps, [height, width, _]) = (Vec::new(), canvas.visible);
    for ((concept, words), cells) in concepts.iter().zip(words).zip(all.chunks_exact(all.len() / concepts.len())) {
        for (channel, word) in words.into_iter().take(MAX_MAPS).enumerate() {
            let shares: Vec<_> = canvas.crop(cells).into_iter().skip(channel).step_by(MAX_MAPS).collect();
            let peak = shares.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
            let values = shares.iter().map(|share| share / peak).collect();
            maps.push(WordMap { concept: concept.name().into(), word: word.text, width, height, values });
        }
    }
    Ok(maps)
}
