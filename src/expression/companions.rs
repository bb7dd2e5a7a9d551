//! `@name`, which has a term computed with an adapter or with another model.

use std::collections::BTreeSet;

use super::error::{ParseError, excerpt};
use super::hints::nearest;
use super::reader::Reader;
use super::tokens::{Cursor, Kind, Token, fold};
use super::tree::Expression;

/// Different sets of companions in one expression. Each is a network in memory.
pub const MAX_NETWORKS: usize = 8;

/// What the parser knows of an adapter or of another model.
pub struct Companion<'a> {
    pub name: &'a str,
    /// Another model reads its own concepts. An adapter has the model's.
    pub reader: Option<Box<dyn Reader + 'a>>,
}

/// Makes a token of each `@name`, even where no space comes before it.
pub(super) fn mark(
    text: &str,
    tokens: Vec<Token>,
    reader: &dyn Reader,
    companions: &[Companion],
) -> Result<Vec<Token>, ParseError> {
    let known: Vec<_> = companions.iter().map(|companion| companion.name).collect();
    let mut marked = Vec::new();
    for token in tokens {
        let typed = &text[token.span.clone()];
        let is_given = token.text.strip_prefix('@').is_some_and(|name| known.contains(&name));
        if token.kind != Kind::Word || !typed.contains('@') || (!is_given && reader.has_word(&token)) {
            marked.push(token);
            continue;
        }
        let starts: Vec<_> = typed.match_indices('@').map(|(at, _)| token.span.start + at).collect();
        let before = token.span.start..starts[0];
        if !before.is_empty() {
            marked.push(Token { kind: Kind::Word, text: fold(&text[before.clone()]), span: before });
        }
        for (index, &start) in starts.iter().enumerate() {
            let span = start..starts.get(index + 1).copied().unwrap_or(token.span.end);
            let name = fold(text[start + 1..span.end].trim_end_matches(['.', '?']));
            if !known.contains(&&*name) {
                return Err(unknown(text, span, &name, &known));
            }
            marked.push(Token { kind: Kind::At, text: name, span });
        }
    }
    Ok(marked)
}

fn unknown(text: &str, span: std::ops::Range<usize>, name: &str, known: &[&str]) -> ParseError {
    let listing = match known {
        [] => "none was given with this model (`--with`, or `with` in a page)".into(),
        _ => format!("there are @{}", known.join(", @")),
    };
    let message = format!("{} names no adapter or model: {listing}", excerpt(&text[span.clone()]));
    let error = ParseError::new(text, span, message);
    nearest(name, known).into_iter().fold(error, |error, near| error.suggesting(format!("@{near}")))
}

/// The reader of the other model that the concept at the cursor is for, if it is for one.
pub(super) fn reader_ahead<'a>(cursor: &Cursor, companions: &'a [Companion]) -> Option<&'a dyn Reader> {
    let mut depth = 0;
    for token in cursor.rest() {
        match (token.kind, depth) {
            (Kind::And | Kind::Or | Kind::Not | Kind::Comma | Kind::Close, 0) => break,
            (Kind::At, 0) => return companions.iter().find(|it| it.name == token.text)?.reader.as_deref(),
            (Kind::Open, _) => depth += 1,
            (Kind::Close, _) => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Gives companions to the one concept that a phrase asks for. An error is a complaint about the names.
pub(super) fn attach(phrase: &Expression, names: &[String], companions: &[Companion]) -> Result<Expression, String> {
    fn wanted(node: &Expression) -> usize {
        match node {
            Expression::Concept(_) => 1,
            Expression::Not(_) => 0,
            _ => node.children().iter().map(wanted).sum(),
        }
    }
    fn given(node: &Expression, names: &[String]) -> Expression {
        match node {
            Expression::Concept(concept) => concept.with(names).into(),
            Expression::Not(_) => node.clone(),
            _ => node.map(|child| given(child, names)),
        }
    }
    let model = companions.iter().find(|it| it.reader.is_some() && names.iter().any(|name| name == it.name));
    match model {
        Some(model) if names.iter().any(|name| name != model.name) => {
            Err(format!("cannot be merged, as @{} is a whole model: join them with AND or OR", model.name))
        }
        // The other concepts of the phrase were read by that model, and would be told to this one.
        Some(_) if phrase.concepts().len() > 1 => Err(one_concept(names)),
        _ if wanted(phrase) != 1 => Err(one_concept(names)),
        _ => Ok(given(phrase, names)),
    }
}

pub(super) fn one_concept(names: &[String]) -> String {
    format!("follows one concept, or stands alone: put it after one, or add `AND @{}`", names.join(" @"))
}

impl Expression {
    /// Whether the model computes every term by itself.
    pub fn is_plain(&self) -> bool {
        self.concepts().iter().all(|concept| concept.is_plain())
    }

    /// Each different set of companions in it.
    pub fn networks(&self) -> BTreeSet<Vec<String>> {
        self.concepts().iter().filter(|it| !it.is_plain()).map(|it| it.companions().to_vec()).collect()
    }
}
