//! Reading the concepts of a scenes vocabulary: objects, placed or related.

use super::claim::Claim;
use super::description::{Description, Relation};
use super::vocabulary::Scenes;
use crate::expression::hints::{self, OPERATORS};
use crate::expression::tokens::{Cursor, Kind, Token, fold, tokenize};
use crate::expression::{Expression, ParseError, Reader, numbers};

/// The noun that fits any shape.
pub const ANY_SHAPE: &str = "object";

pub struct Objects<'a>(pub &'a Scenes);

impl Reader for Objects<'_> {
    fn tokens(&self, text: &str) -> Result<Vec<Token>, ParseError> {
        let mut tokens = without_quotes(text, tokenize(text, 0..text.len())?)?;
        for index in 0..tokens.len() {
            if tokens[index].kind == Kind::In && relation(&Cursor::new(text, tokens[index..].into())).is_some() {
                tokens[index].kind = Kind::Word;
            }
        }
        Ok(tokens)
    }

    fn read(&self, cursor: &mut Cursor) -> Result<Expression, ParseError> {
        Ok(self.0.concept(self.claim(cursor)?).into())
    }

    fn stray(&self, cursor: &Cursor) -> ParseError {
        match cursor.peek().kind {
            Kind::Word => self.unexpected(cursor),
            _ if numbers::is_number(cursor.ahead(1)) => {
                cursor.error_here("starts numbers, which need `at` before them for a position or `IN` for a box")
            }
            _ => hints::missing_operator(cursor),
        }
    }
}

/// Replaces each quoted token by the words inside it. No word of a scene needs quotes, but they do no harm.
pub fn without_quotes(text: &str, tokens: Vec<Token>) -> Result<Vec<Token>, ParseError> {
    let mut unquoted = Vec::new();
    for token in tokens {
        if token.kind != Kind::Quoted {
            unquoted.push(token);
            continue;
        }
        let mut inside = text[token.span.clone()].chars();
        let [opening, closing] = [inside.next(), inside.next_back()].map(|quote| quote.map_or(0, char::len_utf8));
        let words = tokenize(text, token.span.start + opening..token.span.end - closing)?;
        if words.is_empty() || words.iter().any(|word| word.kind != Kind::Word) {
            let complaint = "is in quotes, which hold only the words of one concept: remove them";
            return Err(Cursor::new(text, Vec::new()).error(token.span, complaint));
        }
        unquoted.extend(words);
    }
    Ok(unquoted)
}

/// The relation at the cursor, and its length in tokens.
pub fn relation(cursor: &Cursor) -> Option<(Relation, usize)> {
    Relation::ALL.into_iter().find_map(|relation| {
        let is_sideways = matches!(relation, Relation::LeftOf | Relation::RightOf);
        let mut length = usize::from(is_sideways && matches!(&*cursor.peek().text, "to" | "on"));
        for word in relation.words().split(' ') {
            length += usize::from(cursor.ahead(length).text == "the");
            if cursor.ahead(length).text != word {
                return None;
            }
            length += 1;
        }
        Some((relation, length))
    })
}

fn index_of(words: &[String], token: &Token) -> Option<usize> {
    words.iter().position(|word| token.kind == Kind::Word && fold(word) == token.text)
}

impl Objects<'_> {
    fn claim(&self, cursor: &mut Cursor) -> Result<Claim, ParseError> {
        let subject = self.description(cursor)?;
        if cursor.peek().text == "at" {
            let start = cursor.take(1).start;
            Ok(Claim::Placed(subject, numbers::point(cursor, start, self.0.range)?))
        } else if let Some((relation, length)) = relation(cursor) {
            let span = cursor.take(length);
            if cursor.peek().kind != Kind::Word {
                return Err(cursor.error(span, "needs one object after it, such as `blue sphere`"));
            }
            Ok(Claim::Related(subject, relation, self.description(cursor)?))
        } else {
            Ok(Claim::Object(subject))
        }
    }

    fn description(&self, cursor: &mut Cursor) -> Result<Description, ParseError> {
        while cursor.is_at_article() && !self.is_object_word(cursor.peek()) {
            if cursor.ahead(1).kind != Kind::Word {
                return Err(cursor.error_here("needs an object after it"));
            }
            cursor.take(1);
        }
        let start = cursor.peek().span.start;
        let colour = index_of(&self.0.colours, cursor.peek());
        if colour.is_some() {
            cursor.take(1);
            if index_of(&self.0.colours, cursor.peek()).is_some() {
                let span = start..cursor.peek().span.end;
                return Err(
                    cursor.error(span, "is two colours, but an object has one: join two objects with AND or OR")
                );
            }
        }
        let shape = index_of(&self.0.shapes, cursor.peek());
        if shape.is_some() || cursor.peek().text == ANY_SHAPE {
            let noun = cursor.peek().text.clone();
            cursor.take(1);
            let ends_in_colour =
                index_of(&self.0.colours, cursor.peek()).is_some() && !self.is_object_word(cursor.ahead(1));
            if colour.is_none() && ends_in_colour {
                let error =
                    cursor.error(start..cursor.peek().span.end, "has its colour last, but the colour comes first");
                return Err(error.suggesting(format!("{} {noun}", cursor.peek().text)));
            }
        } else if colour.is_none() {
            return Err(self.unexpected(cursor));
        }
        Ok(Description { colour, shape })
    }

    fn is_object_word(&self, token: &Token) -> bool {
        token.text == ANY_SHAPE || index_of(&self.0.colours, token).or(index_of(&self.0.shapes, token)).is_some()
    }

    /// The error for a word that cannot come next.
    fn unexpected(&self, cursor: &Cursor) -> ParseError {
        const ONE_EACH: &str = "must come straight after one object, which takes one position or one relation: \
            name the object again after AND, and put any NOT before it";
        if let Some((_, length)) = relation(cursor) {
            return cursor.error(cursor.span_of(length), ONE_EACH);
        }
        let relations = Relation::ALL.map(Relation::words);
        match &*cursor.peek().text {
            "at" => cursor.error_here(ONE_EACH),
            "to" | "on" | "of" | "next" | "near" | "beside" | "between" => {
                cursor.error_here(&format!("starts no relation: the relations are {}", relations.join(", ")))
            }
            _ if cursor.is_at_article() || self.is_object_word(cursor.peek()) => hints::missing_operator(cursor),
            _ => {
                let words = self.0.colours.iter().chain(&self.0.shapes).map(String::as_str);
                let known: Vec<&str> =
                    words.chain([ANY_SHAPE]).chain(OPERATORS).chain(relations).chain(["at"]).collect();
                let listing = format!(
                    "its colours are {}; its shapes are {}",
                    self.0.colours.join(", "),
                    self.0.shapes.join(", ")
                );
                hints::unknown(cursor, cursor.span_of(1), &known, str::to_owned, &listing)
            }
        }
    }
}
