//! The one reading of NOT, weights, MEAN and boxes: an expression with all of them pushed down to its concepts.
//!
//! The sampler, grounding, the judges and the verdicts read this form, so they agree on what was asked.

use std::sync::Arc;

use super::tree::{Expression, Region};
use crate::concept::Concept;
use crate::sorting::sort_by;

/// A term of this weight or more is firm: it is laid out by grounding, and has a say in the defaults.
pub const FIRM_WEIGHT: f32 = 0.5;
/// Below this weight a term fades out of whatever counts terms, so that a picture is continuous through a weight of 0.
const FAINT_WEIGHT: f32 = 0.1;

/// How far a term of this weight counts as a term, from 0 to 1.
pub fn presence(weight: f32) -> f32 {
    (weight / FAINT_WEIGHT).powi(2).min(1.0)
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Literal(Literal),
    /// It holds no other `All`, and never just one part. With none, it asks for nothing.
    All(Vec<Self>),
    /// Two or more branches, under the product of the weights above them.
    Any(Vec<Self>, f32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    pub concept: Concept,
    /// Whether it is under an odd number of NOTs.
    pub is_negated: bool,
    /// The product of all the weights above it; never 0.
    pub weight: f32,
    /// It speaks of what is inside all of these.
    pub boxes: Vec<Region>,
    /// For each AND above it whose boxed terms average where they overlap, those terms.
    pub overlaps: Vec<Arc<[Boxed]>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Boxed {
    pub boxes: Vec<Region>,
    pub presence: f32,
}

impl Literal {
    /// Whether the concept should hold. A negative weight reverses each concept under it, and is no NOT of the group.
    pub fn is_wanted(&self) -> bool {
        self.is_negated == (self.weight < 0.0)
    }

    pub fn is_firm(&self) -> bool {
        // A faint third term must not tip the two halves of a MEAN under the line.
        self.weight.abs() >= FIRM_WEIGHT - 1e-4
    }

    pub fn is_faint(&self) -> bool {
        self.weight.abs() < FAINT_WEIGHT
    }
}

/// What the nodes above a node do to it.
#[derive(Clone)]
pub(super) struct Stance {
    is_negated: bool,
    weight: f32,
    boxes: Vec<Region>,
    overlaps: Vec<Arc<[Boxed]>>,
}

impl Stance {
    pub const ROOT: Self = Self { is_negated: false, weight: 1.0, boxes: Vec::new(), overlaps: Vec::new() };

    /// The stance of a node's children.
    pub fn under(&self, node: &Expression) -> Self {
        let mut stance = self.clone();
        match node {
            Expression::Not(_) => stance.is_negated ^= true,
            Expression::Weighted(_, weight) => stance.weight *= weight,
            Expression::Within(_, region) => stance.boxes.push(*region),
            Expression::Mean(terms) => {
                stance.weight /= terms.iter().map(|term| presence(term.peak_weight())).sum::<f32>().max(1.0);
            }
            Expression::Concept(_) | Expression::And(_) | Expression::Or(_) => {}
        }
        stance
    }

    pub fn repels(&self) -> bool {
        self.is_negated != (self.weight < 0.0)
    }
}

impl Expression {
    /// Terms of weight 0 leave nothing behind.
    pub fn lower(&self) -> Form {
        lower(self, &Stance::ROOT)
    }
}

fn lower(node: &Expression, above: &Stance) -> Form {
    let stance = above.under(node);
    let each = || node.children().iter().map(|child| lower(child, &stance));
    match (node, stance.is_negated) {
        _ if stance.weight == 0.0 => Form::NOTHING,
        (Expression::Concept(concept), _) => {
            let Stance { is_negated, weight, boxes, overlaps } = stance;
            Form::Literal(Literal { concept: concept.clone(), is_negated, weight, boxes, overlaps })
        }
        // De Morgan's laws: under NOT, each of AND and OR is the other.
        (Expression::And(terms), false) | (Expression::Or(terms), true) => lower_conjunction(terms, &stance),
        (Expression::Or(_), false) | (Expression::And(_), true) => Form::any(each(), stance.weight),
        _ => Form::all(each()),
    }
}

fn lower_conjunction(terms: &[Expression], stance: &Stance) -> Form {
    let boxed = terms.iter().map(|term| Boxed { boxes: boxes_around(term), presence: presence(term.peak_weight()) });
    let boxed: Arc<[_]> = boxed.filter(|term| !term.boxes.is_empty() && term.presence > 0.0).collect();
    let mut sharing = stance.clone();
    sharing.overlaps.extend((boxed.len() > 1).then_some(boxed));
    Form::all(terms.iter().map(|term| lower(term, if boxes_around(term).is_empty() { stance } else { &sharing })))
}

/// The boxes that confine the whole of a term.
fn boxes_around(term: &Expression) -> Vec<Region> {
    match term {
        Expression::Within(inner, region) => [vec![*region], boxes_around(inner)].concat(),
        Expression::Not(inner) | Expression::Weighted(inner, _) => boxes_around(inner),
        _ => Vec::new(),
    }
}

impl Form {
    pub const NOTHING: Self = Self::All(Vec::new());

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<_> = parts.into_iter().flat_map(Self::into_clauses).collect();
        if parts.len() == 1 { parts.remove(0) } else { Self::All(parts) }
    }

    pub fn any(branches: impl IntoIterator<Item = Self>, weight: f32) -> Self {
        let branches: Vec<_> = branches.into_iter().filter(|branch| *branch != Self::NOTHING).collect();
        if branches.len() > 1 { Self::Any(branches, weight) } else { Self::all(branches) }
    }

    /// The parts that must all hold.
    pub fn into_clauses(self) -> Vec<Self> {
        if let Self::All(parts) = self { parts } else { vec![self] }
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Literal(_) => &[],
            Self::All(parts) | Self::Any(parts, _) => parts,
        }
    }

    /// Whether one of its parts is enough. An OR under a negative weight repels every branch, so it is no choice.
    pub fn is_choice(&self) -> bool {
        matches!(self, Self::Any(_, weight) if *weight > 0.0)
    }

    pub fn literals(&self) -> Vec<&Literal> {
        match self {
            Self::Literal(literal) => vec![literal],
            _ => self.parts().iter().flat_map(Self::literals).collect(),
        }
    }

    /// The distinct concepts, in an order that does not depend on how they were typed.
    pub fn concepts(&self) -> Vec<Concept> {
        let mut concepts: Vec<_> = self.literals().into_iter().map(|literal| literal.concept.clone()).collect();
        sort_by(&mut concepts, Concept::order);
        concepts.dedup();
        concepts
    }

    /// With something else in the place of each literal.
    pub fn replace(&self, by: &impl Fn(&Literal) -> Self) -> Self {
        let parts = self.parts().iter().map(|part| part.replace(by));
        match self {
            Self::Literal(literal) => by(literal),
            Self::All(_) => Self::all(parts),
            Self::Any(_, weight) => Self::any(parts, *weight),
        }
    }

    /// As if the other literals had a weight of 0.
    pub fn keeping(&self, is_kept: impl Fn(&Literal) -> bool) -> Self {
        self.replace(&|literal| if is_kept(literal) { Self::Literal(literal.clone()) } else { Self::NOTHING })
    }

    /// How well it is met, from how well each literal is: the least of an AND, and the greatest of an OR.
    pub fn grade(&self, of_literal: &impl Fn(&Literal) -> f32) -> f32 {
        let parts = self.parts().iter().map(|part| part.grade(of_literal));
        match self {
            Self::Literal(literal) if literal.is_wanted() => of_literal(literal),
            Self::Literal(literal) => -of_literal(literal),
            _ if self.is_choice() => parts.fold(f32::MIN, f32::max),
            _ => parts.fold(f32::MAX, f32::min),
        }
    }

    /// Whether it is true, given whether each literal's concept holds inside its boxes.
    pub fn holds(&self, concept_holds: &impl Fn(&Literal) -> bool) -> bool {
        self.grade(&|literal| if concept_holds(literal) { 1.0 } else { -1.0 }) > 0.0
    }

    /// An expression that asks for the same.
    pub fn expression(&self) -> Expression {
        self.raise(1.0)
    }

    fn raise(&self, weight_above: f32) -> Expression {
        let parts = |weight| self.parts().iter().map(|part| part.raise(weight)).collect();
        match self {
            Self::All(_) => Expression::all(parts(weight_above)),
            Self::Any(_, weight) => Expression::any(parts(*weight)).weighted(weight / weight_above),
            Self::Literal(Literal { concept, is_negated, weight, boxes, .. }) => {
                let term = Expression::Concept(concept.clone()).weighted(weight / weight_above);
                let term = boxes.iter().rev().fold(term, |term, &region| Expression::Within(term.into(), region));
                if *is_negated { Expression::Not(term.into()) } else { term }
            }
        }
    }
}
