//! Tree -> the one text that stands for it.

use super::labels::Labels;
use super::objects::ANY_SHAPE;
use super::{Expression, Region};
use crate::concept::{Concept, Description, Vocabulary};

/// How tightly a form holds together, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Or,
    And,
    Not,
    Within,
    Weighted,
    Primary,
}

impl Concept {
    /// The concept's canonical text.
    pub fn name(&self, vocabulary: &Vocabulary) -> String {
        match (*self, vocabulary) {
            (Self::Label(index), Vocabulary::Labels { labels }) => Labels::new(labels).name(index),
            (Self::Label(_), Vocabulary::Scenes { .. }) => unreachable!("a label from another vocabulary"),
            (Self::Object(object), _) => object.name(vocabulary),
            (Self::Placed(object, [x, y]), _) => format!("{} at ({x}, {y})", object.name(vocabulary)),
            (Self::Related(subject, relation, object), _) => {
                format!("{} {} {}", subject.name(vocabulary), relation.words(), object.name(vocabulary))
            }
        }
    }
}

impl Description {
    /// The words for its colour and its shape.
    pub(super) fn words(self, vocabulary: &Vocabulary) -> (Option<&str>, Option<&str>) {
        let Vocabulary::Scenes { colours, shapes, .. } = vocabulary else {
            unreachable!("an object from another vocabulary")
        };
        (self.colour.map(|index| &*colours[index]), self.shape.map(|index| &*shapes[index]))
    }

    pub(super) fn name(self, vocabulary: &Vocabulary) -> String {
        match self.words(vocabulary) {
            (Some(colour), Some(shape)) => format!("{colour} {shape}"),
            (colour, shape) => colour.or(shape).unwrap_or(ANY_SHAPE).into(),
        }
    }
}

impl Expression {
    /// The text that parses to this tree, with its terms in the order typed.
    pub fn canonical(&self, vocabulary: &Vocabulary) -> String {
        // Naming a label looks at every other, so each is named once.
        let names: Vec<_> = self.concepts().into_iter().map(|concept| (concept, concept.name(vocabulary))).collect();
        self.write(Binding::Or, &names)
    }

    /// In parentheses if it binds less tightly than `needed`.
    fn write(&self, needed: Binding, names: &[(Concept, String)]) -> String {
        let list = |needed, separator| {
            self.children().iter().map(|term| term.write(needed, names)).collect::<Vec<_>>().join(separator)
        };
        let (binding, text) = match self {
            Self::Concept(concept) => {
                (Binding::Primary, names.iter().filter(|pair| pair.0 == *concept).map(|pair| &*pair.1).collect())
            }
            Self::Mean(_) => (Binding::Primary, format!("MEAN({})", list(Binding::Or, ", "))),
            Self::Weighted(term, weight) => {
                (Binding::Weighted, format!("{} :{weight}", term.write(Binding::Primary, names)))
            }
            Self::Within(term, Region { from: [x0, y0], to: [x1, y1] }) => {
                (Binding::Within, format!("{} IN ({x0}, {y0}, {x1}, {y1})", term.write(Binding::Weighted, names)))
            }
            Self::Not(term) => (Binding::Not, format!("NOT {}", term.write(Binding::Not, names))),
            Self::And(_) => (Binding::And, list(Binding::Not, " AND ")),
            Self::Or(_) => (Binding::Or, list(Binding::And, " OR ")),
        };
        if binding < needed { format!("({text})") } else { text }
    }
}
