//! What a network is told about the picture to draw. A vocabulary writes each of its concepts in this form.

use serde::{Deserialize, Serialize};

/// A sparse vector, as indices and values. Values at the same index add up.
pub type Features = Vec<(usize, f32)>;

/// The default says nothing, and gives the unconditional prediction.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition {
    /// The condition as a whole. It scales and shifts the channels of every block.
    pub summary: Features,
    /// Its words or its objects, which each part of the picture reads by cross-attention.
    pub tokens: Vec<Features>,
    /// Points that it names, in fractions of the picture's width and height.
    pub spots: Vec<[f32; 2]>,
}

/// How much of a vocabulary's conditions a network can take in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Alphabet {
    /// The length of a summary.
    pub summary: usize,
    /// The length of a token.
    pub token: usize,
    /// The most tokens in a condition; shorter ones are filled up with blanks. With 0, the summary is read alone.
    pub tokens: usize,
}

impl Alphabet {
    /// Whether a network with this alphabet can be told the condition.
    pub fn spells(&self, condition: &Condition) -> bool {
        let fits = |features: &Features, length: usize| features.iter().all(|&(index, _)| index < length);
        let tokens_fit =
            condition.tokens.len() <= self.tokens && condition.tokens.iter().all(|token| fits(token, self.token));
        fits(&condition.summary, self.summary) && (self.tokens == 0 || tokens_fit)
    }
}
