//! What an expression asks of a picture, with each NOT, weight and box pushed down to the concepts.

use super::grid::Area;
use super::{descriptions, overlaps};
use crate::concept::{Concept, Point};
use crate::expression::Expression;

/// That a concept hold, or not hold, of the objects centred in an area.
#[derive(Clone, Copy, PartialEq)]
pub struct Demand {
    pub concept: Concept,
    /// Negative if the concept must not hold; never zero.
    pub weight: f32,
    pub area: Area,
}

impl Demand {
    pub fn is_wanted(&self) -> bool {
        self.weight > 0.0
    }

    pub fn is_relation(&self) -> bool {
        matches!(self.concept, Concept::Related(..))
    }

    pub fn needs_layout(&self) -> bool {
        self.is_relation() || (self.is_wanted() && matches!(self.concept, Concept::Object(_)))
    }

    /// Where it puts an object, if it does.
    pub fn position(&self) -> Option<Point> {
        match self.concept {
            Concept::Placed(_, point) if self.is_wanted() => Some(point),
            _ => None,
        }
    }

    /// Whether the layout must know if this demand is made: it needs one, or it places an object that others speak of.
    pub fn depends_on_layout(&self, all: &[Self]) -> bool {
        let Concept::Placed(object, _) = self.concept else { return self.needs_layout() };
        let speaks_of_it = |other: &Self| {
            descriptions(other.concept)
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
    /// Its weight is zero.
    Nothing,
}

/// A node of an expression with its role; `parts` are its children.
pub struct Goal<'a> {
    pub expression: &'a Expression,
    pub role: Role,
    pub parts: Vec<Self>,
}

#[derive(Clone, Copy)]
struct Context {
    is_negated: bool,
    weight: f32,
    area: Area,
}

impl<'a> Goal<'a> {
    pub fn new(expression: &'a Expression) -> Self {
        Self::within(expression, Context { is_negated: false, weight: 1.0, area: Area::PICTURE }, &mut 0)
    }

    fn within(expression: &'a Expression, mut context: Context, choices: &mut usize) -> Self {
        let mut role = Role::All;
        match expression {
            _ if context.weight == 0.0 => return Self { expression, role: Role::Nothing, parts: Vec::new() },
            Expression::Concept(concept) => {
                let weight = if context.is_negated { -context.weight } else { context.weight };
                role = Role::Demand(Demand { concept: *concept, weight, area: context.area });
            }
            Expression::Weighted(_, weight) => context.weight *= weight,
            Expression::Within(_, region) => context.area = context.area.meet(Area::from(*region)),
            Expression::Not(_) => context.is_negated ^= true,
            Expression::Mean(terms) => context.weight /= terms.len() as f32,
            // De Morgan's laws. A negative weight is no NOT: it pushes away from every term of its group.
            Expression::And(_) | Expression::Or(_) => {
                if matches!(expression, Expression::Or(_)) != context.is_negated && context.weight > 0.0 {
                    role = Role::Any(*choices);
                    *choices += 1;
                }
            }
        }
        let parts = expression.children().iter().map(|child| Self::within(child, context, choices)).collect();
        Self { expression, role, parts }
    }

    /// The demands of every branch.
    pub fn demands(&self) -> Vec<Demand> {
        match self.role {
            Role::Demand(demand) => vec![demand],
            _ => self.parts.iter().flat_map(Self::demands).collect(),
        }
    }
}
