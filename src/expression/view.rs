//! The tree as JSON, for the page, which never parses.

use serde::Serialize;

use super::form::Stance;
use super::tree::{Expression, Region};
use crate::concept::Concept;

/// A node of an expression.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ExpressionNode"))]
pub struct View {
    /// Its canonical form.
    pub text: String,
    /// Whether the NOTs and weights above it, and its own, push the picture away from what it holds.
    pub repelled: bool,
    #[serde(flatten)]
    pub node: Node,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Node {
    /// With the parts that its vocabulary gives.
    Concept(#[cfg_attr(test, ts(type = "Parts"))] serde_json::Value),
    And {
        terms: Vec<View>,
    },
    Or {
        terms: Vec<View>,
    },
    Mean {
        terms: Vec<View>,
    },
    Not {
        term: Box<View>,
    },
    Weight {
        term: Box<View>,
        weight: f64,
    },
    Box {
        term: Box<View>,
        from: [f64; 2],
        to: [f64; 2],
    },
}

impl Expression {
    /// `parts` gives a JSON object for each concept.
    pub fn view(&self, parts: &dyn Fn(&Concept) -> serde_json::Value) -> View {
        view(self, &Stance::ROOT, parts)
    }
}

fn view(expression: &Expression, above: &Stance, parts: &dyn Fn(&Concept) -> serde_json::Value) -> View {
    let stance = above.under(expression);
    let one = |term: &Expression| Box::new(view(term, &stance, parts));
    let each = |terms: &[Expression]| terms.iter().map(|term| view(term, &stance, parts)).collect();
    let node = match expression {
        Expression::Concept(concept) => Node::Concept(parts(concept)),
        Expression::And(terms) => Node::And { terms: each(terms) },
        Expression::Or(terms) => Node::Or { terms: each(terms) },
        Expression::Mean(terms) => Node::Mean { terms: each(terms) },
        Expression::Not(term) => Node::Not { term: one(term) },
        Expression::Weighted(term, weight) => Node::Weight { term: one(term), weight: widen(*weight) },
        Expression::Within(term, Region { from, to }) => {
            Node::Box { term: one(term), from: from.map(widen), to: to.map(widen) }
        }
    };
    View { text: expression.canonical(), repelled: stance.repels(), node }
}

/// Goes through the decimal digits, so that JavaScript gets 0.2 and not 0.20000000298023224.
pub fn widen(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}
