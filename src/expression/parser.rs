//! Tokens -> tree, by recursive descent, within the language's limits.
//!
//! ```text
//! or       = and {OR and}
//! and      = negation {AND negation | NOT negation}
//! negation = NOT negation | primary {"@" name} [":" weight] [IN box]     (the suffixes in any order)
//! primary  = concept | "@" name | "(" or ")" | MEAN "(" or {"," or} ")" | a vocabulary's operator (primary | and)
//! ```

use std::ops::Range;

use super::companions::{self, Companion, MAX_NETWORKS};
use super::error::ParseError;
use super::reader::Reader;
use super::tokens::{Cursor, Kind};
use super::{Expression, MAX_CHARACTERS, MAX_CONCEPTS, MAX_DEPTH, MAX_WEIGHT, hints, numbers};
use crate::concept::Concept;

type Parsed = Result<Expression, ParseError>;

/// Reads an expression. A weight of 1 and parentheses that change nothing leave no node, and a term with both
/// suffixes is `Within(Weighted(..))` in whichever order they were typed.
pub fn parse(text: &str, reader: &dyn Reader) -> Parsed {
    parse_with(text, reader, &[])
}

/// The same, where `@name` may be any of these.
pub fn parse_with(text: &str, reader: &dyn Reader, companions: &[Companion]) -> Parsed {
    let read = |text: &str| read(text, reader, companions);
    read(text).map_err(|error| if suggestion_helps(text, &error, read) { error } else { error.without_suggestion() })
}

/// Whether the text reads with the suggested fix, or at least is not wrong again in the same place.
fn suggestion_helps(text: &str, error: &ParseError, read: impl Fn(&str) -> Parsed) -> bool {
    let Some(suggestion) = &error.suggestion else { return true };
    let fixed = [&text[..error.span.start], suggestion, &text[error.span.end..]].concat();
    let (start, end) = (error.span.start, error.span.start + suggestion.len());
    read(&fixed).err().is_none_or(|next| next.span.start >= end || next.span.end <= start)
}

fn read(text: &str, reader: &dyn Reader, companions: &[Companion]) -> Parsed {
    if let Some((at, _)) = text.char_indices().nth(MAX_CHARACTERS) {
        let message = format!("the expression has {} characters: the limit is {MAX_CHARACTERS}", text.chars().count());
        return Err(ParseError::new(text, at..text.len(), message));
    }
    let tokens = companions::mark(text, reader.tokens(text)?, reader, companions)?;
    if tokens.is_empty() {
        return Ok(Expression::And(Vec::new()));
    }
    let mut parser = Parser { cursor: Cursor::new(text, tokens), reader, companions, concepts: Vec::new(), depth: 0 };
    let expression = parser.or()?;
    if parser.cursor.peek().kind != Kind::End {
        return Err(parser.missing_operator());
    }
    let networks = expression.networks().len();
    if networks > MAX_NETWORKS {
        let message = format!("the expression needs {networks} more networks: the limit is {MAX_NETWORKS}");
        return Err(ParseError::new(text, 0..text.len(), message));
    }
    // The canonical form is what gets saved, so it must be readable too; `a|b` grows into `a AND b`.
    let length = expression.canonical().chars().count();
    if length > MAX_CHARACTERS {
        let message =
            format!("written out in full, the expression has {length} characters: the limit is {MAX_CHARACTERS}");
        return Err(ParseError::new(text, 0..text.len(), message));
    }
    Ok(expression)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    reader: &'a dyn Reader,
    companions: &'a [Companion<'a>],
    concepts: Vec<Concept>,
    depth: usize,
}

impl Parser<'_> {
    fn or(&mut self) -> Parsed {
        let mut branches = vec![self.and()?];
        while self.cursor.eat(Kind::Or).is_some() {
            branches.push(self.and()?);
        }
        Ok(Expression::any(branches))
    }

    fn and(&mut self) -> Parsed {
        let mut terms = vec![self.negation()?];
        while self.cursor.eat(Kind::And).is_some() || self.cursor.peek().kind == Kind::Not {
            terms.push(self.negation()?);
        }
        Ok(Expression::all(terms))
    }

    fn negation(&mut self) -> Parsed {
        if self.operator() != Kind::Not {
            return self.suffixed();
        }
        self.cursor.take(1);
        let term = match self.operator() {
            Kind::Not => self.nested(self.cursor.span_of(1), Self::negation)?,
            _ => self.suffixed()?,
        };
        Ok(Expression::Not(Box::new(term)))
    }

    fn suffixed(&mut self) -> Parsed {
        let (first, counted) = (self.cursor.peek().span.start, self.concepts.len());
        let is_group = matches!(self.operator(), Kind::Open | Kind::Mean) || self.reader.starts_group(&self.cursor);
        let mut term = self.primary()?;
        let (mut has_weight, mut region, mut names) = (false, None, Vec::new());
        loop {
            let start = self.cursor.peek().span.start;
            if self.cursor.peek().kind == Kind::At {
                names.push(self.cursor.peek().text.clone());
                if is_group {
                    return Err(self.cursor.error_here(&companions::one_concept(&names)));
                }
                self.cursor.take(1);
            } else if self.cursor.eat(Kind::Colon).is_some() {
                term = term.weighted(numbers::weight(&mut self.cursor, start)?);
                if std::mem::replace(&mut has_weight, true) {
                    return Err(self.cursor.error(self.cursor.since(start), "is a second weight: a term takes one"));
                }
                let peak = term.peak_weight();
                if peak > MAX_WEIGHT {
                    let complaint = format!("multiplies a weight inside it to {peak}: the limit is ±{MAX_WEIGHT}");
                    return Err(self.cursor.error(self.cursor.since(start), &complaint));
                }
            } else if self.cursor.peek().kind == Kind::In {
                self.cursor.take(1);
                if region.replace(numbers::region(&mut self.cursor, start)?).is_some() {
                    return Err(self.cursor.error(self.cursor.since(start), "is a second box: a term takes one"));
                }
            } else {
                break;
            }
        }
        if !names.is_empty() {
            let attached = companions::attach(&term, &names, self.companions);
            let attached = attached.map_err(|complaint| {
                ParseError::new(
                    self.cursor.text,
                    self.cursor.since(first),
                    format!("`@{}` {complaint}", names.join(" @")),
                )
            })?;
            self.concepts.truncate(counted);
            term = self.count(attached, first)?;
        }
        Ok(region.into_iter().fold(term, |term, region| Expression::Within(Box::new(term), region)))
    }

    fn primary(&mut self) -> Parsed {
        match self.operator() {
            Kind::Word if self.reader.starts_group(&self.cursor) => self.group(),
            Kind::Word | Kind::Quoted => self.concept(),
            Kind::At => Ok(Concept::blank(&[]).into()),
            Kind::Open => self.parenthesised(Self::or),
            Kind::Mean if self.cursor.ahead(1).kind == Kind::Open => {
                self.cursor.take(1);
                self.parenthesised(Self::mean)
            }
            _ => Err(self.missing_term()),
        }
    }

    fn mean(&mut self) -> Parsed {
        let mut terms = vec![self.or()?];
        while self.cursor.eat(Kind::Comma).is_some() {
            terms.push(self.or()?);
        }
        Ok(Expression::Mean(terms))
    }

    fn parenthesised(&mut self, inside: fn(&mut Self) -> Parsed) -> Parsed {
        let open = self.cursor.take(1);
        let term = self.nested(open.clone(), inside)?;
        match self.cursor.eat(Kind::Close) {
            Some(_) => Ok(term),
            None if self.cursor.peek().kind == Kind::End => Err(self.cursor.error(open, "is never closed: add `)`")),
            None => Err(self.missing_operator()),
        }
    }

    fn nested(&mut self, opening: Range<usize>, inside: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_DEPTH {
            return Err(self.cursor.error(opening, &format!("nests too deeply: the limit is {MAX_DEPTH} levels")));
        }
        self.depth += 1;
        let term = inside(self);
        self.depth -= 1;
        term
    }

    fn concept(&mut self) -> Parsed {
        let start = self.cursor.peek().span.start;
        let reader = companions::reader_ahead(&self.cursor, self.companions).unwrap_or(self.reader);
        let term = reader.read(&mut self.cursor)?;
        self.count(term, start)
    }

    fn group(&mut self) -> Parsed {
        let operator = self.cursor.peek().clone();
        self.cursor.take(1);
        let counted = std::mem::take(&mut self.concepts);
        // With no parentheses, `only a and b` speaks of both.
        let inside = if self.cursor.peek().kind == Kind::Open { Self::primary } else { Self::and };
        let term = self.nested(operator.span.clone(), inside)?;
        self.concepts = counted;
        let span = self.cursor.since(operator.span.start);
        if !term.is_plain() {
            return Err(self.cursor.error(span, "is one condition, so no `@` can stand inside it"));
        }
        let term = self.reader.group(&operator, term).map_err(|complaint| self.cursor.error(span, &complaint))?;
        self.count(term, operator.span.start)
    }

    /// Holds the concepts of a term, which starts at the byte `start`, against the limit.
    fn count(&mut self, term: Expression, start: usize) -> Parsed {
        for concept in term.concepts() {
            if !self.concepts.contains(&concept) {
                self.concepts.push(concept);
            }
        }
        if self.concepts.len() > MAX_CONCEPTS {
            let complaint = format!("is one concept too many: the limit is {MAX_CONCEPTS} distinct concepts");
            return Err(self.cursor.error(self.cursor.since(start), &complaint));
        }
        Ok(term)
    }

    /// The kind of the next token where a term may start.
    fn operator(&self) -> Kind {
        if self.reader.starts_concept(&self.cursor) { Kind::Word } else { self.cursor.peek().kind }
    }

    /// The error for whatever stands where a term should.
    fn missing_term(&self) -> ParseError {
        let cursor = &self.cursor;
        if let Some(error) = self.reader.missing(cursor) {
            return error;
        }
        match (cursor.peek().kind, cursor.previous()) {
            (Kind::Foreign, _) => hints::foreign(cursor),
            (Kind::Mean, _) => cursor.error_here("needs its terms in parentheses, as in `MEAN(a, b)`"),
            (Kind::End | Kind::Close, Some(previous)) => {
                cursor.error(previous.span.clone(), "needs a concept after it")
            }
            _ => cursor.error_here("needs a concept before it"),
        }
    }

    /// The error for whatever follows a complete term, being no operator.
    fn missing_operator(&self) -> ParseError {
        let cursor = &self.cursor;
        match cursor.peek().kind {
            Kind::Close => cursor.error_here("closes nothing: remove it, or add `(` earlier"),
            Kind::Comma => cursor.error_here("separates concepts only inside MEAN").suggesting(" AND "),
            Kind::Foreign => hints::foreign(cursor),
            Kind::Word | Kind::Open => self.reader.stray(cursor),
            _ => hints::missing_operator(cursor),
        }
    }
}
