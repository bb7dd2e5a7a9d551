//! What a concept about a scene means.

use super::description::{Description, Relation};
use super::statement::{Named, Place, Statement, Tie};
use crate::concept::Point;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Claim {
    /// Some object fits the description.
    Object(Description),
    /// An object that fits the description is centred at the point.
    Placed(Description, Point),
    /// Two different objects fit the descriptions and stand in the relation.
    Related(Description, Relation, Description),
}

impl Claim {
    pub fn statement(&self) -> Statement {
        match *self {
            Self::Object(description) => Statement::of(vec![Named::new(description)]),
            Self::Placed(description, at) => {
                Statement::of(vec![Named { place: Place::At(at), ..Named::new(description) }])
            }
            Self::Related(subject, relation, object) => {
                let tie = match relation {
                    Relation::LeftOf => (0, Tie::LeftOf, 1),
                    Relation::RightOf => (1, Tie::LeftOf, 0),
                    Relation::Behind => (0, Tie::Behind, 1),
                    Relation::InFrontOf => (1, Tie::Behind, 0),
                };
                Statement { ties: vec![tie], ..Statement::of(vec![Named::new(subject), Named::new(object)]) }
            }
        }
    }
}
