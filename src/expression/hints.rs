//! Errors for words and signs that the language does not have, with a guess at what was meant.

use std::ops::Range;

use super::error::ParseError;
use super::numbers::is_number;
use super::tokens::{Cursor, fold};

pub const OPERATORS: [&str; 5] = ["AND", "OR", "NOT", "IN", "MEAN"];

/// Words that people reach for, and ours for the same.
pub type Synonyms<'a> = [(&'a [&'a str], &'a str)];

const OPERATOR_SYNONYMS: &Synonyms = &[
    (&["+", "plus", "with", "but", "also"], "AND"),
    (&["/", "xor"], "OR"),
    (&["-", "~", "no", "without", "except", "minus"], "NOT"),
    (&["inside", "within"], "IN"),
    (&["average", "avg", "mix", "blend"], "MEAN"),
];

/// The known word that the folded `typed` most likely stands for, if any is close.
pub fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    let length = typed.chars().count();
    let synonym = OPERATOR_SYNONYMS.iter().find(|(theirs, ours)| theirs.contains(&typed) && known.contains(ours));
    // `tshirt` is nearer to `t-shirt` than to `shirt`.
    let joined = |text: &str| text.replace([' ', '_', '-'], "");
    let misspelt = || {
        // Operators are so short that many real words are one letter from them: `hot` is no slip for NOT.
        let is_slip_for = |word: &str| {
            let letters = |word: &str| fold(word).chars().collect::<std::collections::BTreeSet<_>>();
            !OPERATORS.contains(&word) || letters(word) == letters(typed)
        };
        let distances = known
            .iter()
            .filter(|word| is_slip_for(word))
            .map(|&word| (strsim::osa_distance(&joined(typed), &joined(&fold(word))), word));
        distances.min_by_key(|pair| pair.0).filter(|pair| pair.0 <= (length + 1) / 3).map(|pair| pair.1)
    };
    // `hair` for `long hair`, and `brown hair` for `hair brown`.
    let holds_every_word =
        |name: &&str| typed.split(' ').all(|word| fold(name).split([' ', '_', '-']).any(|part| part == word));
    synonym.map(|pair| pair.1).or_else(misspelt).or_else(|| known.iter().copied().find(holds_every_word))
}

/// The error for text that names nothing. `known` are the words it could have been, `spell` gives the way to type
/// one, and `listing` says what the model has.
pub fn unknown(
    cursor: &Cursor,
    span: Range<usize>,
    known: &[&str],
    spell: impl Fn(&str) -> String,
    listing: &str,
) -> ParseError {
    let typed = fold(cursor.text[span.clone()].trim_matches(['"', '“', '”']));
    let error = |complaint: &str| cursor.error(span.clone(), complaint);
    let find = |wanted: &str| known.iter().find(|word| fold(word) == wanted).map(|word| spell(word));
    if let Some(singular) = ["s", "es"].iter().find_map(|ending| find(typed.strip_suffix(ending)?)) {
        error("is a plural, but a concept is singular").suggesting(singular)
    } else if let Some(negated) = typed.strip_prefix(['-', '~']).and_then(find) {
        error("has a sign, but a concept is negated with NOT").suggesting(format!("NOT {negated}"))
    } else if typed.starts_with(['\'', '`']) {
        error("starts with the wrong kind of quote: use double quotes, or none")
    } else if let Some(word) = nearest(&typed, known) {
        not_known(cursor, span, listing, Some(spell(word)))
    } else if is_number(cursor.peek()) {
        error("is a number by itself: a weight follows its concept and a colon, as in `:1.5`")
    } else {
        not_known(cursor, span, listing, None)
    }
}

/// The error for a word that is not known, with a suggestion or else the `listing` of those that are.
pub fn not_known(cursor: &Cursor, span: Range<usize>, listing: &str, suggestion: Option<String>) -> ParseError {
    const COMPLAINT: &str = "is not a word that this model knows";
    let listed = cursor.error(span.clone(), &format!("{COMPLAINT}: {listing}"));
    let Some(suggestion) = suggestion else { return listed };
    ParseError { plain: listed.plain, ..cursor.error(span, COMPLAINT).suggesting(suggestion) }
}

/// The error for a bracket or a semicolon at the cursor.
pub fn foreign(cursor: &Cursor) -> ParseError {
    match &*cursor.peek().text {
        ";" => cursor.error_here("does not separate anything: concepts take AND or OR, and numbers take commas"),
        "[" | "{" => cursor.error_here("is the wrong kind of bracket: only parentheses group").suggesting("("),
        _ => cursor.error_here("is the wrong kind of bracket: only parentheses group").suggesting(")"),
    }
}

/// The error for a concept that follows another with nothing between them.
pub fn missing_operator(cursor: &Cursor) -> ParseError {
    cursor.error_here("starts another concept: put AND or OR before it")
}
