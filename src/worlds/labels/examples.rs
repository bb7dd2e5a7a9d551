//! A folder as training examples, with the network, noise levels and variations that suit its pictures.

use super::folder::Folder;
use super::variation::{self, Variety};
use crate::networks::{Alphabet, Architecture, Card, Condition};
use crate::random::Random;
use crate::sampling::{Defaults, Method};
use crate::training::curriculum::{Band, Curriculum};
use crate::training::examples::{Example, Examples, Probe};
use crate::training::presets::Preset;

/// Labels with this many pictures are drawn equally often. Rarer ones are drawn less, lest they be learned by heart.
const ENOUGH: usize = 50;

pub struct Labelled<'a> {
    folder: &'a Folder,
    are_photographs: bool,
    variety: Variety,
    /// Each label, as many times as it is to be drawn.
    urn: Vec<usize>,
}

impl<'a> Labelled<'a> {
    /// `alphabet` is that of a network that exists already. One with no room for variations is shown none.
    pub fn new(folder: &'a Folder, alphabet: Option<Alphabet>) -> Self {
        let (labels, are_photographs) = (folder.catalogue.labels.len(), folder.has_photographs());
        let has_room = alphabet.is_none_or(|alphabet| alphabet.summary >= labels + variation::FEATURES);
        let variety = if has_room { Variety::suiting(folder) } else { Variety::default() };
        let urn = (0..labels).flat_map(|label| vec![label; folder.catalogue.taught(label).len().min(ENOUGH)]).collect();
        Self { folder, are_photographs, variety, urn }
    }

    /// What was chosen, in words.
    pub fn describe(&self) -> String {
        let kind = if self.are_photographs { "photographs" } else { "drawings" };
        let varied = match (self.variety.mirrors, self.variety.warps > 0.0) {
            (true, true) => ", and on mirrored, moved and zoomed copies",
            (true, false) => ", and on mirrored copies",
            (false, true) => ", and on moved and zoomed copies",
            (false, false) => "",
        };
        format!("training on them as {kind}{varied}")
    }

    /// A label, and whether it holds. With no labels there is no head to ask.
    fn probe(&self, picture: usize, random: &mut Random) -> (Option<usize>, bool, bool) {
        let (truths, planted, wanted) = (self.folder.catalogue.truths(picture), random.chance(0.5), random.chance(0.5));
        let mut labels: Vec<_> = (0..truths.len()).collect();
        random.shuffle(&mut labels);
        let label = labels.iter().find(|&&label| !planted || truths[label] == wanted).or(labels.first()).copied();
        (label, label.is_some_and(|label| truths[label]), planted)
    }
}

impl Examples for Labelled<'_> {
    fn card(&self, preset: Preset) -> Card {
        let Folder { catalogue, size, .. } = self.folder;
        let (pixels, labels) = (self.folder.pixels(), catalogue.labels.len());
        // The first noise level must drown the brightness of a whole picture.
        let first = 1.6 * pixels.spread * ((size[0] * size[1]) as f32).sqrt();
        let alphabet = Alphabet { summary: labels + variation::FEATURES, token: 0, tokens: 0 };
        let mut architecture = Architecture { verdict: labels > 0, ..preset.architecture(*size, alphabet) };
        if self.are_photographs {
            // What a label says of a photograph is its whole shape, so the label comes in early, and the weights go to
            // the coarse level, which sees the most of it for the least work.
            architecture.shared = 1;
            if preset == Preset::Small {
                (architecture.widths, architecture.blocks) = (vec![64, 96], vec![1, 3, 2]);
            }
        }
        Card {
            architecture,
            vocabulary: catalogue.vocabulary().into(),
            pixels,
            sampling: Defaults {
                steps: 30,
                guidance: 2.5,
                method: Method::Logic,
                sigmas: [first, 0.04],
                tuned: Default::default(),
                lift_sigmas: vec![(first / 50.0).max(0.3)],
            },
            pictures_seen: 0,
            origins: Vec::new(),
        }
    }

    fn draw(&self, random: &mut Random) -> Example {
        let catalogue = &self.folder.catalogue;
        let label = (!self.urn.is_empty() && !random.chance(0.1)).then(|| self.urn[random.below(self.urn.len())]);
        let picture = match label.map(|label| catalogue.taught(label)) {
            Some(pictures) => pictures[random.below(pictures.len())] as usize,
            None => random.below(catalogue.training),
        };
        let (pixels, variation) = self.variety.draw(self.folder, picture, random);
        let condition = |label: Option<usize>| {
            let variation = (catalogue.labels.len()..).zip(variation).filter(|(_, amount)| *amount != 0.0);
            Condition {
                summary: label.map(|label| (label, 1.0)).into_iter().chain(variation).collect(),
                ..Condition::default()
            }
        };
        let (asked, holds, planted) = self.probe(picture, random);
        let probe = Probe { condition: condition(asked), holds, planted };
        Example { pixels, condition: condition(label), probe, ..Example::default() }
    }

    fn curriculum(&self, card: &Card) -> Curriculum {
        let usual = Curriculum::spanning(card.sampling.sigmas);
        if !self.are_photographs {
            return usual;
        }
        // Fine texture is beyond so small a network, so its time goes to the noise levels that decide shape.
        let centre = card.sampling.sigmas[0].ln() - 3.2;
        Curriculum { bands: vec![Band { share: 1.0, centre, spread: 1.35 }], floor: 0.25, ..usual }
    }
}
