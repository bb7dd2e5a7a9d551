//! What a network needs of a vocabulary.

use crate::concept::{Concept, Relation, Vocabulary};
use crate::networks::Condition;
use crate::networks::file::MAX_LABELS;
use crate::worlds::scenes::encoding::VERSION_1_SUMMARY;
use crate::worlds::scenes::statement::{Named, Place, Statement, Tie};

impl Vocabulary {
    pub fn fault(&self) -> Option<&'static str> {
        let is_list = |words: &[String]| {
            (1..=MAX_LABELS).contains(&words.len()) && words.iter().all(|word| !word.trim().is_empty())
        };
        let is_sound = match self {
            Self::Labels { labels } => is_list(labels),
            Self::Scenes { colours, shapes, range: [low, high] } => {
                is_list(colours) && is_list(shapes) && 0.0 <= *low && low < high && *high <= 1.0
            }
        };
        (!is_sound).then_some("the vocabulary has a blank word, no words or more than 1024, or a range outside 0 to 1")
    }

    pub fn version_1_summary(&self) -> usize {
        if let Self::Labels { labels } = self { labels.len() } else { VERSION_1_SUMMARY }
    }
}

impl Concept {
    pub fn condition(self) -> Condition {
        let statement = match self {
            Self::Label(label) => return Condition { summary: vec![(label, 1.0)], ..Condition::default() },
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
        };
        statement.condition()
    }
}
