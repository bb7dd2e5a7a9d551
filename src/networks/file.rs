//! The model file: f16 weights, and a card that says how to use them. `docs/formats.md` describes it.

use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::archive::{FileError, Format, Matrices};
use super::conditioning::feature_count;
use super::unet::Architecture;
use crate::concept::Vocabulary;
use crate::kernels::ConvShape;
use crate::sampling::Defaults;

const FORMAT: Format = Format { kind: "model", version: 1, precision: Dtype::F16 };
pub const MAX_LABELS: usize = 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub architecture: Architecture,
    pub vocabulary: Vocabulary,
    pub pixels: Pixels,
    pub sampling: Defaults,
    /// Pictures seen in training, over all the runs that led to these weights.
    pub pictures_seen: u64,
}

/// The network works on `2·(pixel − ground)`, with pixels from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pixels {
    pub ground: f32,
    /// The standard deviation of what the network works on.
    pub spread: f32,
}

impl Pixels {
    pub fn encode(self, pixel: f32) -> f32 {
        2.0 * (pixel - self.ground)
    }

    /// Black and white.
    pub fn range(self) -> [f32; 2] {
        [self.encode(0.0), self.encode(1.0)]
    }

    pub fn decode(self, value: f32) -> f32 {
        (value / 2.0 + self.ground).clamp(0.0, 1.0)
    }
}

impl Card {
    pub fn layers(&self) -> Vec<(String, ConvShape)> {
        self.architecture.layers(feature_count(&self.vocabulary))
    }

    pub fn fault(&self) -> Option<&'static str> {
        let is_list = |words: &[String]| {
            (1..=MAX_LABELS).contains(&words.len()) && words.iter().all(|word| !word.trim().is_empty())
        };
        let sound_vocabulary = match &self.vocabulary {
            Vocabulary::Labels { labels } => is_list(labels),
            Vocabulary::Scenes { colours, shapes, range: [low, high] } => {
                is_list(colours) && is_list(shapes) && 0.0 <= *low && low < high && *high <= 1.0
            }
        };
        if !sound_vocabulary {
            Some("the vocabulary has a blank word, no words or more than 1024, or a range outside 0 to 1")
        } else if !(0.0..=1.0).contains(&self.pixels.ground) || !(0.0..=2.0).contains(&self.pixels.spread) {
            Some("the pixels' ground must be from 0 to 1, and their spread from 0 to 2")
        } else {
            self.architecture.fault().or_else(|| self.sampling.fault())
        }
    }
}

/// The names and shapes of a layer's weight and bias.
pub fn parameters_of(layer: &str, shape: ConvShape) -> [(String, [usize; 2]); 2] {
    [(format!("{layer}.weight"), [shape.depth(), shape.columns()]), (format!("{layer}.bias"), [1, shape.outputs])]
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFile {
    #[serde(flatten)]
    pub card: Card,
    /// What these weights give on a right device. [`seal`](super::fingerprint::seal) fills it in.
    pub fingerprint: Vec<f32>,
    #[serde(skip)]
    pub weights: Matrices,
}

impl ModelFile {
    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.write(self, &self.weights)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let (Self { card, fingerprint, .. }, weights) = FORMAT.read(bytes)?;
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
        Ok(Self { card, fingerprint, weights })
    }
}
