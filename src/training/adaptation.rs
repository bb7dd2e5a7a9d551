//! The objective of an adapter: denoising, by a network that is fixed but for a change of low rank to each layer.

use anyhow::Result;
use burn::tensor::Tensor;

use super::examples::Examples;
use super::optimiser::{averaged_weights, is_table};
use super::{Batch, Leaves, Objective, denoising};
use crate::kernels::cpu::Simd;
use crate::kernels::{Conv, ConvShape, Kernels, Window};
use crate::model::Model;
use crate::networks::adapter::{self, FACTORS, Header};
use crate::networks::archive::Matrices;
use crate::networks::file::{FULL_BITS, parameters_of};
use crate::networks::{Card, ModelFile, UNet};
use crate::random::Random;

const RANK: usize = 4;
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
    let window = if let Window::Up(_) = shape.window { shape.window } else { Window::Point };
    [
        (format!("adapter.{layer}.first"), ConvShape { window: Window::Point, inputs: shape.depth(), outputs: RANK }),
        (format!("adapter.{layer}.second"), ConvShape { window, inputs: RANK, ..shape }),
    ]
}

/// The probability head is left alone: nothing asks it about an adapted term. Nor has a table a change of low rank.
fn is_adapted(layer: &str) -> bool {
    !layer.starts_with("verdict") && !is_table(layer)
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
        let mut squares = Vec::new();
        let unet = UNet::new(&card.architecture, |layer, shape| {
            let [weight, bias] = parameters_of(layer, shape).map(|(name, [rows, columns])| {
                kernels.upload(self.base.weights[&name].values.clone(), [1, 1, rows, columns])
            });
            if !is_adapted(layer) {
                return Conv { shape, weight, bias };
            }
            let [first, second] = factors(layer, shape).map(|(name, shape)| leaves.layer(&name, shape));
            let [inner, outer] =
                [first.weight.clone().transpose(), second.weight.clone()].map(|it| it.clone().matmul(it.transpose()));
            squares.push((inner * outer).sum() + second.bias.clone().square().sum());
            Conv { shape, weight: first.weight.matmul(second.weight) + weight, bias: second.bias + bias }
        });
        denoising::attempt(kernels, card, &unet, batch).error + Tensor::cat(squares, 0).sum() * RESTRAINT
    }
}
