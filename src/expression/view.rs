//! The tree with names in place of indices, for the page, which never parses.

use serde::Serialize;

use super::{Expression, Region};
use crate::concept::{Concept, Description, Vocabulary};

/// A node of an expression. Every `text` is the canonical form of the node that it is on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum View {
    /// Has a `label`; or a `subject`, alone, with a `point`, or with a `relation` and its `object`.
    Concept {
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        label: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        subject: Option<ObjectView>,
        #[serde(skip_serializing_if = "Option::is_none")]
        point: Option<[f64; 2]>,
        #[serde(skip_serializing_if = "Option::is_none")]
        relation: Option<&'static str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        object: Option<ObjectView>,
    },
    And {
        text: String,
        terms: Vec<Self>,
    },
    Or {
        text: String,
        terms: Vec<Self>,
    },
    Mean {
        text: String,
        terms: Vec<Self>,
    },
    Not {
        text: String,
        term: Box<Self>,
    },
    Weight {
        text: String,
        term: Box<Self>,
        weight: f64,
    },
    Box {
        text: String,
        term: Box<Self>,
        from: [f64; 2],
        to: [f64; 2],
    },
}

/// A description of an object; a part that is absent accepts any.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ObjectView {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub colour: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shape: Option<String>,
}

impl Expression {
    pub fn view(&self, vocabulary: &Vocabulary) -> View {
        let text = self.canonical(vocabulary);
        let one = |term: &Self| Box::new(term.view(vocabulary));
        let each = |terms: &[Self]| terms.iter().map(|term| term.view(vocabulary)).collect();
        match self {
            Self::Concept(concept) => concept_view(*concept, text, vocabulary),
            Self::And(terms) => View::And { text, terms: each(terms) },
            Self::Or(terms) => View::Or { text, terms: each(terms) },
            Self::Mean(terms) => View::Mean { text, terms: each(terms) },
            Self::Not(term) => View::Not { text, term: one(term) },
            Self::Weighted(term, weight) => View::Weight { text, term: one(term), weight: widen(*weight) },
            Self::Within(term, Region { from, to }) => {
                View::Box { text, term: one(term), from: from.map(widen), to: to.map(widen) }
            }
        }
    }
}

fn concept_view(concept: Concept, text: String, vocabulary: &Vocabulary) -> View {
    let describe = |object: Description| {
        let (colour, shape) = object.words(vocabulary);
        Some(ObjectView { text: object.name(vocabulary), colour: colour.map(Into::into), shape: shape.map(Into::into) })
    };
    let (mut label, mut subject, mut point, mut relation, mut object) = (None, None, None, None, None);
    match (concept, vocabulary) {
        (Concept::Label(index), Vocabulary::Labels { labels }) => label = Some(labels[index].clone()),
        (Concept::Label(_), Vocabulary::Scenes { .. }) => {}
        (Concept::Object(first), _) => subject = describe(first),
        (Concept::Placed(first, centre), _) => (subject, point) = (describe(first), Some(centre.map(widen))),
        (Concept::Related(first, between, second), _) => {
            (subject, relation, object) = (describe(first), Some(between.words()), describe(second));
        }
    }
    View::Concept { text, label, subject, point, relation, object }
}

/// Goes through the decimal digits, so that JavaScript gets 0.2 and not 0.20000000298023224.
fn widen(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}
