//! What training asks of a source of pictures.

use super::curriculum::Curriculum;
use super::presets::Preset;
use crate::networks::{Card, Condition};
use crate::random::Random;

#[derive(Default)]
pub struct Example {
    /// RGB, from 0 to 1.
    pub pixels: Vec<f32>,
    /// True of the picture. One time in ten it says nothing, which trains the unconditional prediction.
    pub condition: Condition,
    pub probe: Probe,
    pub marks: Vec<Mark>,
    /// For a network with a memory, row by row: the subject, part and palette of each of the finest cells that has any.
    pub addresses: Vec<Option<[usize; 3]>>,
    /// What the network is shown under the noise, where that is not `pixels`.
    pub flawed: Option<Vec<f32>>,
}

impl Example {
    pub fn shown(&self) -> &[f32] {
        self.flawed.as_ref().unwrap_or(&self.pixels)
    }
}

/// A question about the picture, for the probability head.
#[derive(Default)]
pub struct Probe {
    pub condition: Condition,
    pub holds: bool,
    /// Half of the probes are drawn with no regard to the picture, and teach the head how likely a concept is. The
    /// planted ones are true of it or nearly so, and teach it to look closely.
    pub planted: bool,
}

/// Where something is, for the side task.
pub struct Mark {
    /// In fractions of the picture's width and height.
    pub centre: [f32; 2],
    /// What is there: a kind of thing, a colour, or a part that it plays in the condition.
    pub channel: usize,
    /// Whether it depends on the condition.
    pub named: bool,
}

pub trait Examples: Sync {
    /// The card of a new model of these pictures.
    fn card(&self, preset: Preset) -> Card;

    /// A condition first, and then a picture given that it holds, so that the condition says nothing else.
    fn draw(&self, random: &mut Random) -> Example;

    /// A harder example to take the place of one at this noise level: what sampling meets, and the prior seldom gives.
    fn drill(&self, _sigma: f32, _: &mut Random) -> Option<Example> {
        None
    }

    /// The number of channels that marks have.
    fn marks(&self) -> usize {
        0
    }

    /// One picture in this many has its probe answered. A probe costs a second pass through the network's middle.
    fn probe_spacing(&self) -> usize {
        1
    }

    fn curriculum(&self, card: &Card) -> Curriculum {
        Curriculum::spanning(card.sampling.sigmas)
    }
}
