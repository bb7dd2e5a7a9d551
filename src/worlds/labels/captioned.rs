//! A folder as examples for a model that exists already, which reads each picture's caption or labels in its own way.

use std::collections::BTreeSet;

use super::catalogue::abridged;
use super::folder::Folder;
use crate::concept::Concept;
use crate::model::Model;
use crate::networks::{Card, Condition};
use crate::random::Random;
use crate::training::curriculum::Curriculum;
use crate::training::examples::{Example, Examples, Probe};
use crate::training::presets::Preset;

/// The share of pictures that are shown with nothing said of them, which trains what `@name` draws alone.
const UNCAPTIONED: f32 = 0.2;

pub struct Captioned<'a> {
    folder: &'a Folder,
    card: Card,
    /// What can be said of each picture.
    conditions: Vec<Vec<Condition>>,
    /// For the user to see.
    pub notes: Vec<String>,
}

impl<'a> Captioned<'a> {
    /// `texts` are each picture's caption, or its labels as they are typed. The model is one of our UNets.
    pub fn new(folder: &'a Folder, model: &Model, card: Card, texts: &[Vec<String>]) -> Self {
        let (mut unread, mut remarks) = (BTreeSet::new(), BTreeSet::new());
        let mut read = |text: &String| -> Vec<Concept> {
            let form = model.parse(text).map(|expression| expression.lower());
            let literals = form.iter().flat_map(|form| form.literals()).filter(|literal| literal.is_wanted());
            let concepts: Vec<_> = literals.map(|it| it.concept.clone()).filter(|it| model.knows(it)).collect();
            unread.extend(
                (concepts.is_empty() && !text.trim().is_empty()).then(|| format!("{:?}", text.trim_matches('"'))),
            );
            remarks.extend(concepts.iter().flat_map(|concept| model.notes(concept)));
            concepts
        };
        let of_picture =
            |texts: &Vec<String>| texts.iter().flat_map(&mut read).map(|it| model.vocabulary.condition(&it)).collect();
        let conditions: Vec<Vec<_>> = texts.iter().map(of_picture).collect();
        let captioned = conditions.iter().filter(|conditions| !conditions.is_empty()).count();
        let notes = [
            Some(format!("the model can read something of {captioned} of the {} pictures", conditions.len())),
            (!unread.is_empty()).then(|| format!("it has no concept for {}", abridged(unread.into_iter()))),
            (!remarks.is_empty()).then(|| abridged(remarks.into_iter())),
        ];
        Self { folder, card, conditions, notes: notes.into_iter().flatten().collect() }
    }
}

impl Examples for Captioned<'_> {
    fn card(&self, _: Preset) -> Card {
        self.card.clone()
    }

    fn draw(&self, random: &mut Random) -> Example {
        let picture = random.below(self.conditions.len());
        let said = &self.conditions[picture];
        let condition = said.get(random.below(said.len())).filter(|_| !random.chance(UNCAPTIONED));
        Example {
            pixels: self.folder.picture(picture),
            condition: condition.cloned().unwrap_or_default(),
            probe: Probe { condition: Condition::default(), holds: true, planted: false },
            ..Example::default()
        }
    }

    fn curriculum(&self, card: &Card) -> Curriculum {
        Curriculum { floor: 2.0 * card.sampling.sigmas[1].max(0.05), ..Curriculum::spanning(card.sampling.sigmas) }
    }
}
