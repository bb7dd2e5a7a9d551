//! The networks that `conjoin train` starts from.

use crate::data::{render, scene};
use crate::model::{Architecture, Card, Pixels};
use crate::sampling::{Defaults, Method};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Preset {
    /// Under 1.5 MB, with an encoder that all concepts share: the size that is shipped
    Small,
    /// Wider and deeper: for `conjoin distill` to learn from
    Teacher,
}

impl Preset {
    pub fn architecture(self, size: usize, patch: usize) -> Architecture {
        match self {
            Self::Small => Architecture {
                size,
                patch,
                widths: [64, 64],
                embedding: 96,
                blocks: [2, 3, 2],
                attention: 2,
                shared: 3,
            },
            Self::Teacher => Architecture {
                size,
                patch,
                widths: [80, 128],
                embedding: 128,
                blocks: [2, 5, 3],
                attention: 4,
                shared: 3,
            },
        }
    }

    pub fn scenes(self) -> Card {
        Card {
            architecture: self.architecture(scene::SIZE, 4),
            vocabulary: scene::vocabulary(),
            pixels: Pixels { ground: render::GROUND[0], spread: 0.2 },
            sampling: Defaults {
                steps: 20,
                guidance: 2.5,
                method: Method::Grounded,
                sigmas: [20.0, 0.08],
                lift_sigmas: vec![1.0, 2.0, 4.0],
            },
            pictures_seen: 0,
        }
    }
}
