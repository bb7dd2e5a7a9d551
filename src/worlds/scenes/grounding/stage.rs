//! What the parts of grounding share: the setting, the streams of chance, the budget and the errors.

use crate::expression::MAX_CONCEPTS;
use crate::random::Random;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GroundingError {
    /// The canonical text of clauses that no layout satisfies together, though one does without any one of them.
    #[error("no layout satisfies `{}`{cause}", clauses.join("` together with `"))]
    Impossible { clauses: Vec<String>, cause: String },
    #[error("with its objects placed, the expression has {count} distinct concepts: the limit is {MAX_CONCEPTS}")]
    TooManyConcepts { count: usize },
    #[error("the expression has too many alternatives to search for a layout: simplify it, or use the `sum` method")]
    TooManyAlternatives,
}

/// What every step of one grounding shares.
#[derive(Clone, Copy)]
pub struct Stage {
    pub colours: usize,
    pub shapes: usize,
    pub range: [f32; 2],
    pub seed: u64,
    pub crowds: Crowds,
}

/// What becomes of placed objects that are too close.
#[derive(Clone, Copy, PartialEq)]
pub enum Crowds {
    Refused,
    Allowed,
    Separated,
}

/// Each use of chance has its own stream, so that a change to one part of an expression leaves the rest alone.
#[derive(Clone, Copy)]
pub enum Draw {
    Branch,
    Alternative,
    Kind,
    Order,
    Position,
    Prior,
    Retry,
}

impl Stage {
    pub fn random(&self, draw: Draw, name: [usize; 2]) -> Random {
        let layout = u64::from_le_bytes(*b"a layout");
        Random::new(&[self.seed, layout, draw as u64, name[0] as u64, name[1] as u64])
    }

    /// Every pair of a colour and a shape.
    pub fn kinds(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.colours).flat_map(|colour| (0..self.shapes).map(move |shape| (colour, shape)))
    }
}

/// Work left, in steps of about one arithmetic operation. ORs and NOTs can encode any problem of satisfiability, so
/// only a cap can bound the time.
pub struct Budget(pub usize);

impl Budget {
    pub fn full() -> Self {
        Self(4_000_000)
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), GroundingError> {
        self.0 = self.0.saturating_sub(steps);
        if self.0 == 0 { Err(GroundingError::TooManyAlternatives) } else { Ok(()) }
    }
}
