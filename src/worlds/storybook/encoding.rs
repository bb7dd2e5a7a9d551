//! What the network is told: a sentence's words in their order, and which part of a canvas it is looking at.

use std::f32::consts::PI;

use crate::networks::{Alphabet, Condition, Features};
use crate::sampling::tiles::Position;

pub const MAX_WORDS: usize = 24;

/// A token is a convolution over the words: for its own word and each one before it, a block and a weight.
const TAPS: [(usize, f32); 7] = [(0, 1.0), (1, 1.0), (2, 1.0), (3, 1.0), (3, 0.7), (3, 0.5), (3, 0.35)];
const BLOCKS: usize = 4;
const POSITION_FEATURES: usize = 4;
/// Four open edges, and four bands besides the middle one.
const WINDOW_FEATURES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Word {
    /// Its place among the trained words.
    pub index: usize,
    pub plural: bool,
}

/// A picture-sized part of a larger canvas. The default is a picture on its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Window {
    /// Whether the canvas goes on past the left, right, top and bottom edges. Only such an edge cuts things.
    pub open: [bool; 4],
    /// How many half pictures it lies below the usual view. From -2 on there is only sky, and from 2 on only ground.
    pub band: i32,
}

impl From<Position> for Window {
    /// The usual view is in the middle row of windows, or just above the middle.
    fn from(Position { index: [row, column], counts: [rows, columns] }: Position) -> Self {
        let open = [column > 0, column + 1 < columns, row > 0, row + 1 < rows];
        Self { open, band: row as i32 - (rows as i32 - 1) / 2 }
    }
}

impl Window {
    pub fn features(self) -> Features {
        let edges = (0..4).filter(|&edge| self.open[edge]);
        let band = [-2, -1, 1, 2].iter().position(|&band| band == self.band.clamp(-2, 2));
        edges.chain(band.map(|band| 4 + band)).map(|index| (index, 1.0)).collect()
    }
}

/// For a vocabulary of `known` trained words. Each block of features has one more slot, which says "plural".
pub fn alphabet(known: usize) -> Alphabet {
    let block = known + 1;
    Alphabet { summary: WINDOW_FEATURES + block, token: POSITION_FEATURES + BLOCKS * block, tokens: MAX_WORDS }
}

pub fn condition(words: &[Word], known: usize) -> Condition {
    let spell = |word: Word, start: usize, weight: f32| {
        [Some(word.index), word.plural.then_some(known)].into_iter().flatten().map(move |slot| (start + slot, weight))
    };
    let token = |position: usize| {
        let (before, after) = (position as f32, (words.len() - 1 - position) as f32);
        let place = [before / 8.0, after / 8.0, (before * PI / 6.0).cos(), (before * PI / 6.0).sin()];
        let taps = words[..=position].iter().rev().zip(TAPS);
        let seen = taps.flat_map(|(&word, (block, tap))| spell(word, POSITION_FEATURES + block * (known + 1), tap));
        place.into_iter().enumerate().chain(seen).collect()
    };
    Condition {
        summary: words.iter().flat_map(|&word| spell(word, WINDOW_FEATURES, 1.0)).collect(),
        tokens: (0..words.len()).map(token).collect(),
        spots: Vec::new(),
    }
}
