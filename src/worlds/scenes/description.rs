//! How an object is described, and how two can stand to each other.

use crate::concept::Point;

/// Centres at most this far apart are next to each other: no third object could stand between them.
pub const NEXT_TO: f32 = 0.33;

/// Indices into the vocabulary's colours and shapes; `None` accepts any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Description {
    pub colour: Option<usize>,
    pub shape: Option<usize>,
}

impl Description {
    pub fn fits(self, colour: usize, shape: usize) -> bool {
        self.colour.is_none_or(|wanted| wanted == colour) && self.shape.is_none_or(|wanted| wanted == shape)
    }

    /// How many of the colour and the shape it gives.
    pub fn parts(self) -> usize {
        self.colour.iter().chain(&self.shape).count()
    }

    /// Whether everything that fits it fits `wide`.
    pub fn implies(self, wide: Self) -> bool {
        self.meet(wide) == Some(self)
    }

    /// That of what fits both, if anything can.
    pub fn meet(self, other: Self) -> Option<Self> {
        let agree = |a: Option<usize>, b: Option<usize>| a.zip(b).is_none_or(|(a, b)| a == b).then_some(a.or(b));
        Some(Self { colour: agree(self.colour, other.colour)?, shape: agree(self.shape, other.shape)? })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Relation {
    #[serde(rename = "left of")]
    LeftOf,
    #[serde(rename = "right of")]
    RightOf,
    #[serde(rename = "in front of")]
    InFrontOf,
    #[serde(rename = "behind")]
    Behind,
    #[serde(rename = "next to")]
    NextTo,
}

impl Relation {
    pub const ALL: [Self; 5] = [Self::LeftOf, Self::RightOf, Self::InFrontOf, Self::Behind, Self::NextTo];

    /// Two centres closer than this along an axis are level on it: neither is left of, or behind, the other.
    pub const MARGIN: f32 = 0.05;

    pub fn words(self) -> &'static str {
        match self {
            Self::LeftOf => "left of",
            Self::RightOf => "right of",
            Self::InFrontOf => "in front of",
            Self::Behind => "behind",
            Self::NextTo => "next to",
        }
    }

    pub fn holds(self, subject: Point, object: Point) -> bool {
        match self {
            Self::LeftOf => object[0] - subject[0] > Self::MARGIN,
            Self::Behind => object[1] - subject[1] > Self::MARGIN,
            Self::RightOf => Self::LeftOf.holds(object, subject),
            Self::InFrontOf => Self::Behind.holds(object, subject),
            Self::NextTo => ((subject[0] - object[0]).powi(2) + (subject[1] - object[1]).powi(2)).sqrt() <= NEXT_TO,
        }
    }
}
