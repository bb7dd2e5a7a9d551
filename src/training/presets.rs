//! The sizes of network that `conjoin train` starts from.

use crate::networks::{Alphabet, Architecture};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Preset {
    /// About a million weights, with an encoder that all concepts share: the size that is shipped
    Small,
    /// Wider and deeper: for `conjoin distill` to learn from
    Teacher,
}

impl Preset {
    /// Two levels, for pictures of this width and height.
    pub fn architecture(self, [width, height]: [usize; 2], alphabet: Alphabet) -> Architecture {
        let (widths, blocks, attention, embedding) = match self {
            Self::Small => (vec![64, 64], vec![2, 3, 2], 2, 96),
            Self::Teacher => (vec![80, 128], vec![2, 5, 3], 4, 128),
        };
        let patch = Architecture::patch_for(width.max(height));
        Architecture {
            reader: if alphabet.tokens > 0 { [widths[1], 2] } else { [0, 0] },
            expansion: if 3 * patch * patch > widths[0] { 4 * widths[0] } else { 0 },
            width,
            height,
            patch,
            widths,
            blocks,
            attention,
            shared: 3,
            alphabet,
            embedding,
            verdict: true,
            memory: None,
        }
    }
}
