//! The networks that `conjoin train` starts from.

use crate::networks::{Architecture, Card, Pixels};
use crate::sampling::{Defaults, Method};
use crate::worlds::labels::folder::Folder;
use crate::worlds::scenes::{render, scene};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Preset {
    /// Under 1.5 MB, with an encoder that all concepts share: the size that is shipped
    Small,
    /// Wider and deeper: for `conjoin distill` to learn from
    Teacher,
}

impl Preset {
    pub fn architecture(self, size: usize) -> Architecture {
        let patch = Architecture::patch_for(size);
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

    pub fn folder(self, folder: &Folder) -> Card {
        let pixels = folder.pixels();
        // The first noise level must drown the brightness of a whole picture.
        let first = 1.6 * pixels.spread * folder.size as f32;
        Card {
            architecture: self.architecture(folder.size),
            vocabulary: folder.catalogue.vocabulary(),
            pixels,
            sampling: Defaults {
                steps: 30,
                guidance: 2.5,
                unplaced_guidance: None,
                method: Method::Sum,
                sigmas: [first, 0.04],
                placed_sigma: None,
                lift_sigmas: [0.02, 0.05, 0.12].map(|share| share * first).into(),
            },
            pictures_seen: 0,
        }
    }

    pub fn scenes(self) -> Card {
        Card {
            architecture: self.architecture(scene::SIZE),
            vocabulary: scene::vocabulary(),
            pixels: Pixels { ground: render::GROUND[0], spread: 0.2 },
            sampling: Defaults {
                steps: 20,
                guidance: 2.5,
                unplaced_guidance: None,
                method: Method::Grounded,
                sigmas: [20.0, 0.08],
                placed_sigma: None,
                lift_sigmas: vec![3.0, 4.0, 5.0],
            },
            pictures_seen: 0,
        }
    }
}
