//! How an object is described, and how two can stand to each other.

use crate::concept::Point;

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
}

impl Relation {
    pub const ALL: [Self; 4] = [Self::LeftOf, Self::RightOf, Self::InFrontOf, Self::Behind];

    /// Two centres closer than this along an axis are level on it: neither is left of, or behind, the other.
    pub const MARGIN: f32 = 0.05;

    pub fn words(self) -> &'static str {
        match self {
            Self::LeftOf => "left of",
            Self::RightOf => "right of",
            Self::InFrontOf => "in front of",
            Self::Behind => "behind",
        }
    }

    /// How far `subject` lies beyond `object` in this relation's direction.
    pub fn lead(self, subject: Point, object: Point) -> f32 {
        match self {
            Self::LeftOf => object[0] - subject[0],
            Self::RightOf => subject[0] - object[0],
            Self::InFrontOf => subject[1] - object[1],
            Self::Behind => object[1] - subject[1],
        }
    }

    pub fn holds(self, subject: Point, object: Point) -> bool {
        self.lead(subject, object) > Self::MARGIN
    }
}
