//! The vocabulary of sentences.

use serde::{Deserialize, Serialize};

use super::encoding::{self, MAX_WORDS, Word};
use crate::concept::Concept;
use crate::expression::tokens::{Cursor, Kind};
use crate::expression::{Expression, ParseError, Reader};
use crate::networks::{Alphabet, Condition};
use crate::sampling::Defaults;
use crate::vocabulary::Vocabulary;

/// A concept's meaning is its `Vec<Word>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Storybook {
    /// The trained words, in the order of the network's inputs.
    pub words: Vec<String>,
}

impl Storybook {
    fn concept(&self, words: Vec<Word>) -> Concept {
        let name: Vec<_> = words.iter().map(|word| &*self.words[word.index]).collect();
        Concept::new(name.join(" "), words)
    }
}

impl Vocabulary for Storybook {
    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(self)
    }

    fn alphabet(&self) -> Alphabet {
        encoding::alphabet(self.words.len())
    }

    fn condition(&self, concept: &Concept) -> Condition {
        encoding::condition(concept.meaning::<Vec<Word>>(), self.words.len())
    }

    fn examples(&self) -> Vec<Concept> {
        (0..self.words.len().min(8)).map(|index| self.concept(vec![Word { index, plural: false }])).collect()
    }

    fn fault(&self, _: &Defaults) -> Option<&'static str> {
        self.words.is_empty().then_some("the vocabulary has no words")
    }
}

impl Reader for &Storybook {
    fn read(&self, cursor: &mut Cursor) -> Result<Expression, ParseError> {
        let mut words = Vec::new();
        while words.is_empty() || (cursor.peek().kind == Kind::Word && words.len() < MAX_WORDS) {
            let index = self.words.iter().position(|word| *word == cursor.peek().text);
            words.push(Word { index: index.ok_or_else(|| cursor.error_here("is not a known word"))?, plural: false });
            cursor.take(1);
        }
        Ok(self.concept(words).into())
    }
}
