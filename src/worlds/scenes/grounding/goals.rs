//! What an expression asks of a picture, with each NOT, weight and box pushed down to the concepts.

use super::grid::Area;
use super::{descriptions, overlaps};
use crate::concept::Point;
use crate::expression::Form;
use crate::worlds::scenes::claim::Claim;

/// That a concept hold, or not hold, of the objects centred in an area.
#[derive(Clone, Copy, PartialEq)]
pub struct Demand {
    pub claim: Claim,
    /// Negative if the concept must not hold; never zero.
    pub weight: f32,
    pub area: Area,
}

impl Demand {
    pub fn is_wanted(&self) -> bool {
        self.weight > 0.0
    }

    pub fn is_relation(&self) -> bool {
        matches!(self.claim, Claim::Related(..))
    }

    pub fn needs_layout(&self) -> bool {
        self.is_relation() || (self.is_wanted() && matches!(self.claim, Claim::Object(_)))
    }

    /// Where it puts an object, if it does.
    pub fn position(&self) -> Option<Point> {
        match self.claim {
            Claim::Placed(_, point) if self.is_wanted() => Some(point),
            _ => None,
        }
    }

    /// Whether the layout must know if this demand is made: it needs one, or it places an object that others speak of.
    pub fn depends_on_layout(&self, all: &[Self]) -> bool {
        let Claim::Placed(object, _) = self.claim else { return self.needs_layout() };
        let speaks_of_it = |other: &Self| {
            descriptions(other.claim)
                .any(|named| if other.is_wanted() { named == object } else { overlaps(named, object) })
        };
        self.is_wanted() && all.iter().any(|other| other.needs_layout() && speaks_of_it(other))
    }
}

#[derive(Clone, Copy)]
pub enum Role {
    Demand(Demand),
    All,
    /// One part must hold. The number tells this goal from the others of its kind.
    Any(usize),
}

/// A node of an expression with its role; `parts` are its children.
pub struct Goal<'a> {
    pub form: &'a Form,
    pub role: Role,
    pub parts: Vec<Self>,
}

impl<'a> Goal<'a> {
    pub fn new(form: &'a Form) -> Self {
        Self::numbered(form, &mut 0)
    }

    fn numbered(form: &'a Form, choices: &mut usize) -> Self {
        let role = match form {
            Form::Literal(literal) => Role::Demand(Demand {
                claim: *literal.concept.meaning(),
                weight: if literal.is_negated { -literal.weight } else { literal.weight },
                area: literal.boxes.iter().fold(Area::PICTURE, |area, &region| area.meet(region.into())),
            }),
            _ if form.is_choice() => Role::Any(std::mem::replace(choices, *choices + 1)),
            _ => Role::All,
        };
        Self { form, role, parts: form.parts().iter().map(|part| Self::numbered(part, choices)).collect() }
    }

    /// The demands of every branch.
    pub fn demands(&self) -> Vec<Demand> {
        match self.role {
            Role::Demand(demand) => vec![demand],
            _ => self.parts.iter().flat_map(Self::demands).collect(),
        }
    }
}
