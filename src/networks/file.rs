//! The model file: weights, and a card that says how to use them. `docs/formats.md` describes it.

use serde::{Deserialize, Serialize};

use super::archive::{FileError, Format, Matrices};
use super::{Architecture, Card};
use crate::kernels::ConvShape;

const FORMAT: Format = Format { kind: "model", version: 2, upgrade: |_, header| Card::upgrade_version_1(header) };
/// The precision at which a model is kept while it may yet be trained on.
pub const FULL_BITS: u8 = 16;

/// The names and shapes of a layer's weight and bias.
pub fn parameters_of(layer: &str, shape: ConvShape) -> [(String, [usize; 2]); 2] {
    [(format!("{layer}.weight"), [shape.depth(), shape.columns()]), (format!("{layer}.bias"), [1, shape.outputs])]
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFile {
    #[serde(flatten)]
    pub card: Card,
    /// What these weights give on a right device. Version 1 has a `fingerprint` instead, which is of no use now.
    #[serde(default)]
    pub known_answer: Vec<f32>,
    #[serde(skip)]
    pub weights: Matrices,
}

impl ModelFile {
    /// Biases and the layers that touch the pixels are small, and their errors would show, so they keep 16 bits. The
    /// last level on the way up keeps 8: with fewer, it draws a fine grid on whatever is flat. So does a memory.
    pub fn to_bytes(&self, bits: u8) -> Vec<u8> {
        let architecture = &self.card.architecture;
        let blocks = (0..architecture.levels().len()).rev().take(*architecture.blocks.last().unwrap_or(&0));
        let up = Architecture::way_name("up", architecture.coarsest().saturating_sub(1));
        let last: Vec<_> = blocks.map(|block| format!("block{block}")).chain([up, "expand".into()]).collect();
        FORMAT.write(self, &self.weights, |name| match name.split('.').next().unwrap_or(name) {
            layer if name.ends_with(".bias") || ["stem", "head"].contains(&layer) => FULL_BITS,
            layer if last.iter().any(|own| own == layer) => bits.max(8),
            "memory" if !name.contains("hidden") => bits.max(8),
            _ => bits,
        })
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let (Self { card, known_answer, .. }, weights) = FORMAT.read(bytes)?;
        if let Some(fault) = card.fault() {
            return Err(FORMAT.damaged(fault));
        }
        let layers = card.layers();
        for (name, expected) in layers.iter().flat_map(|(layer, shape)| parameters_of(layer, *shape)) {
            match weights.get(&name).map(|matrix| matrix.shape) {
                None => return Err(FORMAT.damaged(format!("\"{name}\" is missing"))),
                Some(found) if found != expected => {
                    return Err(FORMAT.damaged(format!("\"{name}\" has shape {found:?}, and should have {expected:?}")));
                }
                Some(_) => {}
            }
        }
        if weights.len() != 2 * layers.len() {
            return Err(FORMAT.damaged("it holds weights that its architecture does not use"));
        }
        Ok(Self { card, known_answer, weights })
    }
}
