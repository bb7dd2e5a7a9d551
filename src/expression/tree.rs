//! The tree of an expression.

use crate::concept::{Concept, Point};

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Concept(Concept),
    /// `e :w`
    Weighted(Box<Self>, f32),
    /// `e IN (x0, y0, x1, y1)`
    Within(Box<Self>, Region),
    Not(Box<Self>),
    /// With no terms, the empty expression, which samples unconditionally.
    And(Vec<Self>),
    Or(Vec<Self>),
    Mean(Vec<Self>),
}

/// A box, in fractions of the picture.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Region {
    pub from: Point,
    pub to: Point,
}

impl From<Concept> for Expression {
    fn from(concept: Concept) -> Self {
        Self::Concept(concept)
    }
}

impl Expression {
    /// The distinct concepts, in order of first appearance.
    pub fn concepts(&self) -> Vec<Concept> {
        let mut found = Vec::new();
        self.collect_concepts(&mut found);
        found
    }

    fn collect_concepts(&self, found: &mut Vec<Concept>) {
        match self {
            Self::Concept(concept) if !found.contains(concept) => found.push(concept.clone()),
            _ => self.children().iter().for_each(|child| child.collect_concepts(found)),
        }
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Concept(_) => &[],
            Self::Weighted(term, _) | Self::Within(term, _) | Self::Not(term) => std::slice::from_ref(term),
            Self::And(terms) | Self::Or(terms) | Self::Mean(terms) => terms,
        }
    }

    /// The same node, over what `change` makes of each child.
    pub fn map(&self, change: impl Fn(&Self) -> Self) -> Self {
        let each = |terms: &[Self]| terms.iter().map(&change).collect();
        match self {
            Self::Concept(_) => self.clone(),
            Self::Weighted(term, weight) => Self::Weighted(Box::new(change(term)), *weight),
            Self::Within(term, region) => Self::Within(Box::new(change(term)), *region),
            Self::Not(term) => Self::Not(Box::new(change(term))),
            Self::And(terms) => Self::And(each(terms)),
            Self::Or(terms) => Self::Or(each(terms)),
            Self::Mean(terms) => Self::Mean(each(terms)),
        }
    }

    /// `self :weight`; a weight of 1 leaves no node.
    pub fn weighted(self, weight: f32) -> Self {
        if weight == 1.0 { self } else { Self::Weighted(Box::new(self), weight) }
    }

    /// The AND of the terms, with no more nesting than its meaning needs.
    pub fn all(terms: Vec<Self>) -> Self {
        Self::joined(terms, Self::And, |term| matches!(term, Self::And(_)))
    }

    /// The OR of the terms, with no more nesting than its meaning needs.
    pub fn any(terms: Vec<Self>) -> Self {
        Self::joined(terms, Self::Or, |term| matches!(term, Self::Or(_)))
    }

    fn joined(terms: Vec<Self>, join: fn(Vec<Self>) -> Self, is_same_join: fn(&Self) -> bool) -> Self {
        // Boxed terms average within one AND, so a group that holds some must not merge with others.
        // An OR is treated alike because NOT turns it into an AND.
        let boxes_meet = terms.iter().filter(|term| term.has_box()).count() > 1;
        let mut flat = Vec::new();
        for term in terms {
            let merges = is_same_join(&term) && !(boxes_meet && term.has_box());
            match term {
                Self::And(inner) | Self::Or(inner) if merges => flat.extend(inner),
                term => flat.push(term),
            }
        }
        if flat.len() == 1 { flat.remove(0) } else { join(flat) }
    }

    /// Whether there is an `IN` anywhere in it.
    pub fn has_box(&self) -> bool {
        matches!(self, Self::Within(..)) || self.children().iter().any(Self::has_box)
    }

    /// The largest magnitude that the weights above any one concept multiply to.
    pub(super) fn peak_weight(&self) -> f32 {
        match self {
            Self::Concept(_) => 1.0,
            Self::Weighted(term, weight) => weight.abs() * term.peak_weight(),
            _ => self.children().iter().map(Self::peak_weight).fold(0.0, f32::max),
        }
    }
}
