//! The objective of an adapter: denoising, by a network that is fixed but for a change of low rank to each layer.

use anyhow::Result;
use burn::tensor::Tensor;

use super::batch::pictures;
use super::denoising::{attempt, weighted_error};
use super::examples::Examples;
use super::optimiser::{averaged_weights, is_table};
use super::{Batch, Leaves, Objective};
use crate::kernels::cpu::Simd;
use crate::kernels::{Conv, ConvShape, Kernels, Window};
use crate::model::Model;
use crate::networks::adapter::{self, FACTORS, Header};
use crate::networks::archive::Matrices;
use crate::networks::file::{FULL_BITS, parameters_of};
use crate::networks::{Card, Decoded, ModelFile, UNet};
use crate::random::Random;

const RANK: usize = 4;
/// That of the last layers, which turn a cell into its pixels: a new character has more than four new patches.
const DRAWING_RANK: usize = 32;
/// The weight of the head's error where a memory paints over it.
const HIDDEN_WEIGHT: f32 = 4.0;
/// The weight of the changes' squares. Adam would otherwise change every layer alike, whether or not that helps, and
/// adapters would then spoil each other and what the model knew.
const RESTRAINT: f32 = 1.5e-3;

pub struct Adaptation<'a> {
    pub data: &'a dyn Examples,
    /// The model's file, and what it holds.
    pub bytes: &'a [u8],
    pub base: &'a ModelFile,
}

/// The two layers whose product is a layer's change. The second starts at zero, and its bias changes the layer's.
fn factors(layer: &str, shape: ConvShape) -> [(String, ConvShape); 2] {
    let rank = if matches!(layer, "expand" | "head") { DRAWING_RANK } else { RANK };
    let window = if let Window::Up(_) = shape.window { shape.window } else { Window::Point };
    [
        (format!("adapter.{layer}.first"), ConvShape { window: Window::Point, inputs: shape.depth(), outputs: rank }),
        (format!("adapter.{layer}.second"), ConvShape { window, inputs: rank, ..shape }),
    ]
}

/// The probability head is left alone: nothing asks it about an adapted term. Nor has a table a change of low rank.
fn is_adapted(layer: &str) -> bool {
    !layer.starts_with("verdict") && !is_table(layer)
}

/// A prediction's errors, beneath its memory's paint and with it. `None` if it has no memory.
fn errors(Decoded { pictures, recalled }: Decoded, clean: &Tensor<4>) -> Option<[Tensor<4>; 2]> {
    Some([recalled?.beneath, pictures].map(|pictures| pictures - clean.clone()))
}

/// Where the memory mends the picture, with the adapter and without: how far the adapted head is from drawing what the
/// plain head does, plus what the plain picture still lacks. Elsewhere it is zero.
///
/// Nothing else says what the head should draw under a memory's paint. It would drift there, and so spoil another
/// adapter's new character, which the head alone draws.
fn hidden_error(adapted: [Tensor<4>; 2], plain: [Tensor<4>; 2]) -> Tensor<4> {
    let mends = |errors: &[Tensor<4>; 2]| {
        let [beneath, painted] = errors.clone().map(|error| error.detach().square().sum_dim(3));
        (beneath - painted * 2.0).greater_elem(1e-4).float()
    };
    let is_hidden = mends(&adapted) * mends(&plain);
    let ([beneath, _], [plain_beneath, plain_painted]) = (adapted, plain);
    (beneath - plain_beneath + plain_painted) * is_hidden
}

impl Objective for Adaptation<'_> {
    fn helpers(&self, _: &Card) -> Vec<(String, ConvShape)> {
        Vec::new()
    }

    fn layers(&self, card: &Card) -> Vec<(String, ConvShape)> {
        card.layers()
            .iter()
            .filter(|(it, _)| is_adapted(it))
            .flat_map(|(layer, shape)| factors(layer, *shape))
            .collect()
    }

    fn file(&self, card: &Card, state: &Matrices) -> Result<Vec<u8>> {
        let (trained, mut matrices) = (averaged_weights(state, &self.layers(card)), Matrices::new());
        for (layer, shape) in card.layers().into_iter().filter(|(layer, _)| is_adapted(layer)) {
            let [[first, _], [second, shift]] = factors(&layer, shape).map(|(name, shape)| parameters_of(&name, shape));
            let [(weight, _), (bias, _)] = parameters_of(&layer, shape);
            let names = FACTORS.map(|ending| format!("{weight}{ending}")).into_iter().chain([bias]);
            matrices.extend(names.zip([first, second, shift].map(|(name, _)| trained[&name].clone())));
        }
        let origins = card.origins[self.base.card.origins.len()..].to_vec();
        Ok(adapter::write(&Header { base: self.base.known_answer.clone(), origins }, &matrices, FULL_BITS))
    }

    fn model(&self, file: &[u8]) -> Model {
        let base = Model::network(self.bytes, Box::new(Simd)).expect("it has been read once");
        base.with(self.bytes, &[("adapter".into(), file.to_vec())], || Box::new(Simd)).expect("the adapter is its own")
    }

    fn batch(&self, card: &Card, size: usize, random: &mut Random) -> Batch {
        Batch::draw(self.data, card, size, random)
    }

    fn loss(&self, kernels: &dyn Kernels, card: &Card, leaves: &Leaves, batch: &Batch) -> Tensor<1> {
        let plain_layer = |layer: &str, shape| {
            let [weight, bias] = parameters_of(layer, shape).map(|(name, [rows, columns])| {
                kernels.upload(self.base.weights[&name].values.clone(), [1, 1, rows, columns])
            });
            Conv { shape, weight, bias }
        };
        let mut squares = Vec::new();
        let unet = UNet::new(&card.architecture, |layer, shape| {
            let plain = plain_layer(layer, shape);
            if !is_adapted(layer) {
                return plain;
            }
            let [first, second] = factors(layer, shape).map(|(name, shape)| leaves.layer(&name, shape));
            let [inner, outer] =
                [first.weight.clone().transpose(), second.weight.clone()].map(|it| it.clone().matmul(it.transpose()));
            squares.push((inner * outer).sum() + second.bias.clone().square().sum());
            Conv { shape, weight: first.weight.matmul(second.weight) + plain.weight, bias: second.bias + plain.bias }
        });
        let (adapted, clean) = (attempt(kernels, card, &unet, batch).decoded, pictures(kernels, card, &batch.clean));
        let error = |differences| weighted_error(kernels, batch, differences);
        let loss = error(adapted.pictures.clone() - clean.clone()) + Tensor::cat(squares, 0).sum() * RESTRAINT;
        let hidden = errors(adapted, &clean).and_then(|adapted| {
            let plain = attempt(kernels, card, &UNet::new(&card.architecture, plain_layer), batch).decoded;
            Some(error(hidden_error(adapted, errors(plain, &clean)?)) * HIDDEN_WEIGHT)
        });
        hidden.into_iter().fold(loss, Tensor::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three grey pixels. The memory mends the first with the adapter and without, and each other in one case alone.
    #[test]
    fn the_head_is_held_only_where_the_memory_mends_the_picture() {
        let greys = |levels: [f32; 3]| Simd.upload(levels.map(|level| [level; 3]).concat(), [1, 1, 3, 3]);
        let (adapted, plain) = ([[0.5; 3], [0.0, 0.5, 0.0]], [[0.8; 3], [0.1, 0.1, 0.9]]);
        let error = hidden_error(adapted.map(greys), plain.map(greys));
        let wrong = crate::wait(Simd.download(&(error - greys([-0.2, 0.0, 0.0])))).unwrap();
        assert!(wrong.iter().all(|value| value.abs() < 1e-6), "{wrong:?}");
    }
}
