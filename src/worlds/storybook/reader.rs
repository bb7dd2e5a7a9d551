//! Reads sentences in an expression. Only upper-case operators and `|` are operators; the rest is English.

use super::encoding::MAX_WORDS;
use super::lexicon::{Lexicon, Role};
use super::sentence::{Piece, Sentence, phrase_length, pieces};
use crate::concept::Concept;
use crate::expression::hints;
use crate::expression::numbers::is_number;
use crate::expression::tokens::{Cursor, Kind, Token, tokenize};
use crate::expression::{Expression, ParseError, Reader};

const MAX_TYPED_WORDS: usize = 100;
const NEGATIONS: [&str; 7] = ["no", "not", "without", "except", "nor", "neither", "isn't"];
/// They join a negation to the rest, and mean nothing once it is a term of its own. The first four end it.
const LINKS: [&str; 9] = ["and", "but", "with", "or", "that", "which", "is", "are", "there"];

pub struct Sentences<'a> {
    pub trained: &'a [String],
    pub lexicon: &'a Lexicon,
}

pub fn concept(sentence: Sentence) -> Concept {
    Concept::new(sentence.text(), sentence)
}

/// Runs of letters and digits, and single emoji. An apostrophe inside a word stays.
fn words(text: &str) -> Vec<String> {
    let is_emoji = |c: char| matches!(u32::from(c), 0x2600..=0x27BF | 0x2B50 | 0x1F300..=0x1FAFF);
    let is_inner = |c: char| c.is_alphanumeric() || matches!(c, '\'' | '\u{300}'..='\u{36F}');
    let spaced = |c: char| match c {
        '&' | '+' => " and ".into(),
        c if is_emoji(c) => format!(" {c} "),
        c if is_inner(c) => c.to_string(),
        _ => " ".into(),
    };
    let spaced: String = text.chars().map(spaced).collect();
    spaced.split(' ').map(|word| word.trim_matches('\'')).filter(|word| !word.is_empty()).map(String::from).collect()
}

impl Sentences<'_> {
    /// How many of the pieces after a negation it denies: up to the first thing, place or time, or a lone colour.
    fn denied(&self, after: &[Piece]) -> Option<usize> {
        let is_break = |piece: &Piece| LINKS[..4].iter().chain(&NEGATIONS).any(|word| *word == piece.typed);
        let after = after.split(is_break).next()?;
        let first = after.iter().position(|piece| piece.names_something(self.lexicon))?;
        let noun = first + 1 + phrase_length(&after[first + 1..], self.lexicon);
        let has_noun = after.get(noun).is_some_and(|piece| piece.role(self.lexicon) == Role::Thing);
        // In `no clouds over the house`, the house is not denied.
        let is_near =
            after[..first].windows(2).all(|pair| pair[0].is_read() || !pair[1].is_read() || pair[0].typed == "any");
        is_near.then_some(1 + if after[first].role(self.lexicon) == Role::Colour && has_noun { noun } else { first })
    }

    /// Takes the first negation out of some words, and returns what it denies.
    fn take_denial(&self, typed: &mut Vec<String>) -> Option<Vec<String>> {
        let all = pieces(typed, self.trained, self.lexicon);
        let mut negations = (0..all.len()).filter(|&at| NEGATIONS.contains(&&*all[at].typed));
        let (at, length) = negations.find_map(|at| Some((at, self.denied(&all[at + 1..])?)))?;
        let spelt = |pieces: &[Piece]| pieces.iter().flat_map(|piece| words(&piece.typed)).collect::<Vec<_>>();
        let (denied, after) = all[at + 1..].split_at(length);
        *typed = spelt(&all[..at]);
        while typed.pop_if(|last| LINKS.contains(&&**last)).is_some() {}
        // `no cows or pigs` denies both.
        let goes_on = after.first().is_some_and(|next| next.typed == "or");
        typed.extend(goes_on.then(|| "nor".into()).into_iter().chain(spelt(&after[usize::from(goes_on)..])));
        Some(spelt(denied))
    }

    fn nothing_to_draw(&self, typed: &[String]) -> String {
        let Lexicon { things, places, times, .. } = self.lexicon;
        let known: Vec<_> = things.iter().chain(places).chain(times).map(String::as_str).collect();
        let mut near = typed.iter().filter(|word| word.len() > 5).filter_map(|word| hints::nearest(word, &known));
        let usual = things.iter().step_by(7).chain(places.iter().step_by(2)).chain(times.last()).map(String::as_str);
        let near = near.next();
        let examples: Vec<_> = near.into_iter().chain(usual.filter(|&word| Some(word) != near)).collect();
        format!("names nothing that this model can draw: try {}", examples.join(", "))
    }
}

impl Reader for Sentences<'_> {
    fn tokens(&self, text: &str) -> Result<Vec<Token>, ParseError> {
        // Quotes are mere punctuation. Spaces of the same length keep the spans right.
        let unquoted: String =
            text.chars().map(|c| if "\"“”„«»＂".contains(c) { " ".repeat(c.len_utf8()) } else { c.into() }).collect();
        let all = tokenize(&unquoted, 0..text.len())?;
        // For each open parenthesis, whether commas separate anything in it.
        let (mut tokens, mut lists) = (Vec::<Token>::new(), Vec::new());
        for (index, token) in all.iter().enumerate() {
            let (typed, next) = (&text[token.span.clone()], all.get(index + 1));
            let is_upper = !typed.chars().any(char::is_lowercase) && !matches!(&*token.text, "!" | "&" | "&&");
            let opens = next.is_some_and(|next| next.kind == Kind::Open);
            let is_syntax = match token.kind {
                Kind::And | Kind::Or | Kind::Not => is_upper,
                Kind::In | Kind::Mean => is_upper && opens,
                // A weight ends a term, so `rule: 2 dogs` has none.
                Kind::Colon => {
                    let is_prose = |it: &Token| !it.text.starts_with('@') && !words(&it.text).is_empty();
                    let ends = all.get(index + 2).is_none_or(|it| it.kind != Kind::Word || !is_prose(it));
                    next.is_none_or(|next| is_number(next) || ends && next.text.contains(|c: char| c.is_ascii_digit()))
                        && (ends || next.is_some_and(|next| next.span.start == token.span.end))
                }
                Kind::Comma => lists.last() == Some(&true),
                Kind::Open => {
                    lists.push(tokens.last().is_some_and(|last| matches!(last.kind, Kind::In | Kind::Mean)));
                    true
                }
                Kind::Close => {
                    lists.pop();
                    true
                }
                _ => false,
            };
            if is_syntax || !words(&token.text).is_empty() {
                tokens.push(Token { kind: if is_syntax { token.kind } else { Kind::Word }, ..token.clone() });
            }
        }
        if tokens.is_empty() && !text.trim().is_empty() {
            return Err(ParseError::new(text, 0..text.len(), format!("the text {}", self.nothing_to_draw(&[]))));
        }
        Ok(tokens)
    }

    fn read(&self, cursor: &mut Cursor) -> Result<Expression, ParseError> {
        let tokens = cursor.rest().iter().take_while(|token| token.kind == Kind::Word);
        let (length, mut typed): (_, Vec<_>) =
            (tokens.clone().count(), tokens.flat_map(|it| words(&it.text)).collect());
        let span = cursor.take(length);
        if typed.len() > MAX_TYPED_WORDS {
            return Err(
                cursor.error(span, &format!("has more than {MAX_TYPED_WORDS} words: shorten it, or split it with AND"))
            );
        }
        let denials: Vec<_> = std::iter::from_fn(|| self.take_denial(&mut typed)).collect();
        let mut terms = Vec::new();
        for (index, words) in [&typed].into_iter().chain(&denials).enumerate() {
            let sentence = Sentence::new(pieces(words, self.trained, self.lexicon), self.lexicon);
            if sentence.told(self.lexicon).len() > MAX_WORDS {
                let complaint = format!("has more than {MAX_WORDS} words that matter: split it with AND");
                return Err(cursor.error(span, &complaint));
            } else if sentence.0.iter().any(|piece| piece.names_something(self.lexicon)) {
                let term = Expression::from(concept(sentence));
                terms.push(if index == 0 { term } else { Expression::Not(Box::new(term)) });
            }
        }
        if terms.is_empty() {
            return Err(cursor.error(span, &self.nothing_to_draw(&typed)));
        }
        Ok(Expression::all(terms))
    }

    fn stray(&self, cursor: &Cursor) -> ParseError {
        match cursor.previous() {
            Some(last) if cursor.peek().kind == Kind::Open && matches!(&*last.text, "in" | "mean") => {
                let complaint = "is an operator only in upper case";
                cursor.error(last.span.clone(), complaint).suggesting(last.text.to_uppercase())
            }
            _ if cursor.peek().kind == Kind::Open => {
                cursor.error_here("groups whole sentences: put AND or OR before it, or leave the parentheses out")
            }
            _ => hints::missing_operator(cursor),
        }
    }
}
