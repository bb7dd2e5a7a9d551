//! What the parser asks of a vocabulary.

use super::error::ParseError;
use super::hints;
use super::tokens::{Cursor, Token, tokenize};
use super::tree::Expression;

/// Reads the concepts of one vocabulary. The operators between them are the parser's.
pub trait Reader {
    /// The tokens of a whole text. A token is an operator only if its kind says so.
    fn tokens(&self, text: &str) -> Result<Vec<Token>, ParseError> {
        tokenize(text, 0..text.len())
    }

    /// Takes the words at the cursor. They are usually one concept, but a phrase such as `no cubes` may say more.
    fn read(&self, cursor: &mut Cursor) -> Result<Expression, ParseError>;

    /// Whether a concept starts at the cursor although its first token is an operator, as a label `not smiling` does.
    fn starts_concept(&self, _: &Cursor) -> bool {
        false
    }

    /// Whether a word with an `@` in it is the vocabulary's own, and names no adapter or model.
    fn has_word(&self, _: &Token) -> bool {
        false
    }

    /// Whether the word at the cursor is an operator of the vocabulary's own, which takes the term after it.
    fn starts_group(&self, _: &Cursor) -> bool {
        false
    }

    /// What such an operator makes of its term, or a complaint about the two.
    fn group(&self, _operator: &Token, term: Expression) -> Result<Expression, String> {
        Ok(term)
    }

    /// The error for a word or a parenthesis where an operator should be.
    fn stray(&self, cursor: &Cursor) -> ParseError {
        hints::missing_operator(cursor)
    }

    /// A better error than the parser's own, if there is one, for an operator or a sign where a concept should be.
    fn missing(&self, _: &Cursor) -> Option<ParseError> {
        None
    }
}
