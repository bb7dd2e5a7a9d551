//! Scenes as training pictures, rendered as they are needed, and the networks that learn them.

use super::encoding::ALPHABET;
use super::prompts::{self, Prompted};
use super::render::{GROUND, render};
use super::scene::{self, COLOURS, SHAPES, SIZE};
use crate::networks::{Alphabet, Card, Pixels};
use crate::random::Random;
use crate::sampling::{Defaults, Method};
use crate::training::curriculum::{Band, Curriculum};
use crate::training::examples::{Example, Examples, Mark, Probe};
use crate::training::presets::Preset;

/// The first of two channels for named objects: those that are not at the far end of a tie, and those that are not at
/// the near end.
const NAMED: usize = COLOURS.len() + SHAPES.len();

pub struct Scenes {
    /// The side of a picture, in pixels.
    pub size: usize,
    /// Only what this alphabet spells is said.
    pub alphabet: Alphabet,
}

impl Scenes {
    /// The paper's size.
    pub const USUAL: Self = Self { size: 2 * SIZE, alphabet: ALPHABET };

    /// What noise levels are multiplied by: a picture with more pixels takes more noise to hide.
    fn scale(&self) -> f32 {
        self.size as f32 / SIZE as f32
    }
}

fn marks(Prompted { statement, scene }: &Prompted) -> Vec<Mark> {
    let mark = |object: usize, channel, named| Mark { centre: scene.objects[object].centre, channel, named };
    let mut marks = Vec::new();
    for (index, object) in scene.objects.iter().enumerate() {
        marks.extend([object.colour, COLOURS.len() + object.shape].map(|channel| mark(index, channel, false)));
    }
    for (named, object) in statement.witnesses(&scene.objects).into_iter().flatten().enumerate() {
        let is_at = |end: usize| statement.ties.iter().any(|&(subject, _, other)| [subject, other][end] == named);
        marks.extend((0..2).filter(|&end| is_at(end) || !is_at(1 - end)).map(|end| mark(object, NAMED + end, true)));
    }
    marks
}

impl Examples for Scenes {
    fn card(&self, preset: Preset) -> Card {
        let mut architecture = preset.architecture([self.size.min(SIZE); 2], ALPHABET);
        // A conjunction takes one more round of attention than a single concept does.
        architecture.blocks[1] += 1;
        architecture.attention += 1;
        if self.size > SIZE {
            // A finer level, with one block on the way up, draws the edges.
            (architecture.width, architecture.height) = (self.size, self.size);
            architecture.widths.insert(0, if preset == Preset::Small { 32 } else { 48 });
            architecture.blocks = [&[0], &architecture.blocks[..], &[1]].concat();
        }
        Card {
            architecture,
            vocabulary: scene::vocabulary().into(),
            pixels: Pixels { ground: GROUND[0], spread: 0.2 },
            sampling: Defaults {
                steps: 20,
                guidance: 1.5,
                method: Method::Grounded,
                sigmas: [20.0, 0.08].map(|sigma| sigma * self.scale()),
                tuned: Default::default(),
                lift_sigmas: vec![0.3 * self.scale()],
            },
            pictures_seen: 0,
            origins: Vec::new(),
        }
    }

    fn draw(&self, random: &mut Random) -> Example {
        let is_spelt = |prompted: &Prompted| self.alphabet.spells(&prompted.statement.condition());
        let prompted = std::iter::repeat_with(|| prompts::draw(random)).find(is_spelt).expect("it never ends");
        let planted = random.chance(0.5);
        let mut probes = std::iter::repeat_with(|| prompts::probe(&prompted, planted, random));
        let probe = probes.find(|probe| self.alphabet.spells(&probe.condition())).expect("it never ends");
        Example {
            pixels: render(&prompted.scene, self.size),
            condition: prompted.statement.condition(),
            probe: Probe { condition: probe.condition(), holds: probe.holds(&prompted.scene.objects), planted },
            marks: marks(&prompted),
            ..Example::default()
        }
    }

    fn marks(&self) -> usize {
        NAMED + 2
    }

    /// Mostly the levels that decide layout and shape; the rest keep edges clean.
    fn curriculum(&self, _: &Card) -> Curriculum {
        let band = |share, centre: f32, spread| Band { share, centre: centre + self.scale().ln(), spread };
        Curriculum {
            bands: vec![band(0.68, 1.05, 0.8), band(0.04, 2.6, 0.4), band(0.28, -1.0, 0.9)],
            detail: 10.0 * self.scale().powi(2),
            floor: 0.15 * self.scale(),
        }
    }
}
