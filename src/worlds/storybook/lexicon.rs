//! Which trained words a typed word stands for. It is no part of training, so a model can be given a better one.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Shorter words are too near each other to guess at a slip.
const SHORTEST_SLIP: usize = 5;

/// `scripts/storybook/lexicon.py` writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Lexicon {
    pub things: Vec<String>,
    pub colours: Vec<String>,
    pub places: Vec<String>,
    pub times: Vec<String>,
    /// Words for any of several things, such as `animal`.
    #[cfg_attr(test, ts(skip))]
    families: Vec<String>,
    /// Trained words that say how many, or that describe a thing and change nothing.
    #[cfg_attr(test, ts(skip))]
    modifiers: Vec<String>,
    /// The other trained words for each place and time, as `sea` is for `beach`.
    #[cfg_attr(test, ts(skip))]
    settings: BTreeMap<String, String>,
    /// What a word or a pair of words is read as. A plural ends in `+`; nothing means that the word is not known, though
    /// it is a letter away from one that is.
    #[cfg_attr(test, ts(skip))]
    near: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role<'a> {
    Thing,
    Colour,
    Modifier,
    /// With the name of the place or the time.
    Place(&'a str),
    Time(&'a str),
    Other,
}

/// Trained words with spaces between them.
pub struct Found<'a> {
    pub words: &'a str,
    pub is_plural: bool,
    /// Whether it is another word than the typed one, and not just another form of it.
    pub is_guess: bool,
}

impl Lexicon {
    pub fn role<'a>(&'a self, word: &'a str) -> Role<'a> {
        let setting = self.settings.get(word).map_or(word, String::as_str);
        let has = |list: &[String]| list.iter().any(|known| known == setting);
        match () {
            () if has(&self.things) || has(&self.families) => Role::Thing,
            () if has(&self.colours) => Role::Colour,
            () if has(&self.modifiers) => Role::Modifier,
            () if has(&self.places) => Role::Place(setting),
            () if has(&self.times) => Role::Time(setting),
            () => Role::Other,
        }
    }

    pub fn is_family(&self, word: &str) -> bool {
        self.families.iter().any(|family| family == word)
    }

    /// Every trained word that it refers to.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        let lists = [&self.things, &self.colours, &self.places, &self.times, &self.families, &self.modifiers];
        let near = self.near.values().flat_map(|words| words.trim_end_matches('+').split_whitespace());
        lists.into_iter().flatten().map(String::as_str).chain(near)
    }

    pub fn exactly<'a>(&'a self, typed: &str, trained: &'a [String]) -> Option<Found<'a>> {
        let entry = trained.iter().find(|word| *word == typed).or(self.near.get(typed))?;
        let (words, is_plural) = (entry.trim_end_matches('+'), entry.ends_with('+'));
        Some(Found { words, is_plural, is_guess: words != typed })
    }

    /// The word itself, or else its singular, or else a word one slip away.
    pub fn find<'a>(&'a self, typed: &str, trained: &'a [String]) -> Option<Found<'a>> {
        let singular = |(ending, stem): (&str, &str)| {
            let found = self.exactly(&format!("{}{stem}", typed.strip_suffix(ending)?), trained)?;
            self.names_something(found.words).then_some(Found { is_plural: true, ..found })
        };
        let slip = || {
            let known = trained.iter().chain(self.near.keys()).filter(|_| typed.len() >= SHORTEST_SLIP);
            let close = known.filter(|word| word.len().abs_diff(typed.len()) <= 1 && is_slip(typed, word));
            let found = close.filter_map(|word| self.exactly(word, trained)).find(|it| self.names_something(it.words));
            found.map(|found| Found { is_guess: true, ..found })
        };
        let found = self
            .exactly(typed, trained)
            .or_else(|| [("s", ""), ("es", ""), ("ies", "y")].into_iter().find_map(singular));
        found.or_else(slip).filter(|found| !found.words.is_empty())
    }

    fn names_something(&self, words: &str) -> bool {
        words.split(' ').any(|word| !matches!(self.role(word), Role::Modifier | Role::Other))
    }
}

/// People seldom get a word's first letter wrong.
fn is_slip(typed: &str, word: &str) -> bool {
    word.len() >= SHORTEST_SLIP && typed.chars().next() == word.chars().next() && strsim::osa_distance(typed, word) == 1
}
