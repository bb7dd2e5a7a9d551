//! Tree -> the one text that stands for it.

use super::tree::{Expression, Region};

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

impl Expression {
    /// The text that parses to this tree, with its terms in the order typed.
    pub fn canonical(&self) -> String {
        self.write(Binding::Or)
    }

    /// In parentheses if it binds less tightly than `needed`.
    fn write(&self, needed: Binding) -> String {
        let list = |needed, separator| {
            self.children().iter().map(|term| term.write(needed)).collect::<Vec<_>>().join(separator)
        };
        let (binding, text) = match self {
            Self::Concept(concept) => (Binding::Primary, concept.name().into()),
            Self::Mean(_) => (Binding::Primary, format!("MEAN({})", list(Binding::Or, ", "))),
            Self::Weighted(term, weight) => (Binding::Weighted, format!("{} :{weight}", term.write(Binding::Primary))),
            Self::Within(term, Region { from: [x0, y0], to: [x1, y1] }) => {
                (Binding::Within, format!("{} IN ({x0}, {y0}, {x1}, {y1})", term.write(Binding::Weighted)))
            }
            Self::Not(term) => (Binding::Not, format!("NOT {}", term.write(Binding::Not))),
            Self::And(_) => (Binding::And, list(Binding::Not, " AND ")),
            Self::Or(_) => (Binding::Or, list(Binding::And, " OR ")),
        };
        if binding < needed { format!("({text})") } else { text }
    }
}
