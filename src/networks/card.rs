//! What a model file says about its weights.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Architecture;
use crate::kernels::ConvShape;
use crate::sampling::Defaults;
use crate::worlds::AnyVocabulary;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub architecture: Architecture,
    pub vocabulary: AnyVocabulary,
    pub pixels: Pixels,
    pub sampling: Defaults,
    /// Pictures seen in training, over all the runs that led to these weights.
    pub pictures_seen: u64,
    /// The commands that led to this file, the last one last.
    pub origins: Vec<Origin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// Of Conjoin's source; or its version, where it was built outside a git checkout.
    pub commit: String,
    pub command: String,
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

    #[inline(always)]
    pub fn decode(self, value: f32) -> f32 {
        crate::kernels::clamped(value / 2.0 + self.ground, 0.0, 1.0)
    }
}

impl Card {
    /// Height, width and channels of a picture.
    pub fn shape(&self) -> [usize; 3] {
        [self.architecture.height, self.architecture.width, 3]
    }

    pub fn layers(&self) -> Vec<(String, ConvShape)> {
        self.architecture.layers()
    }

    pub fn fault(&self) -> Option<&'static str> {
        if !(0.0..=1.0).contains(&self.pixels.ground) || !(0.0..=2.0).contains(&self.pixels.spread) {
            return Some("the pixels' ground must be from 0 to 1, and their spread from 0 to 2");
        }
        self.vocabulary.fault(&self.sampling).or_else(|| self.architecture.fault()).or_else(|| self.sampling.fault())
    }

    /// A version 1 network is square and has two levels, with no tokens and no probability head.
    pub fn upgrade_version_1(card: &mut Value) -> Result<(), serde_json::Error> {
        let summary = AnyVocabulary::deserialize(&card["vocabulary"])?.version_1_summary();
        let mut architecture = serde_json::Map::deserialize(&card["architecture"])?;
        let size = architecture.remove("size").unwrap_or_default();
        let added = json!({
            "width": size, "height": size, "alphabet": { "summary": summary, "token": 0, "tokens": 0 },
            "reader": [0, 0], "expansion": 0, "verdict": false,
        });
        architecture.extend(serde_json::Map::deserialize(added)?);
        (card["architecture"], card["origins"]) = (architecture.into(), json!([]));
        Ok(())
    }
}
