//! The vocabulary of labels, which may hold any characters at all.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::concept::Concept;
use crate::expression::hints::{self, OPERATORS};
use crate::expression::tokens::{Cursor, Kind, Token, fold, tokenize};
use crate::expression::{Expression, FIRM_WEIGHT, Form, ParseError, Reader, excerpt};
use crate::networks::{Alphabet, Condition};
use crate::sampling::{Defaults, Method};
use crate::vocabulary::{Plan, Refusal, Request, Vocabulary};

pub const MAX_LABELS: usize = 1024;

/// Plain labels, each true or false of the whole picture. A concept's meaning is the `usize` index of its label.
/// With none, the model is unconditional.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Labels {
    pub labels: Vec<String>,
    /// For each label, a digit for each one before it: `1` if some training picture had both, and `0` if none did.
    /// It is empty where that is not known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(skip))]
    together: Vec<String>,
}

/// What a page is told of a concept.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct LabelParts {
    label: Option<String>,
}

impl Labels {
    pub fn new(labels: Vec<String>) -> Self {
        Self { labels, together: Vec::new() }
    }

    /// `pairs` are those that no training picture had, each in order.
    pub fn with_unseen(self, pairs: &[[usize; 2]]) -> Self {
        let mut digits: Vec<_> = (0..self.labels.len()).map(|label| vec!['1'; label]).collect();
        pairs.iter().for_each(|&[first, second]| digits[second][first] = '0');
        Self { together: digits.into_iter().map(String::from_iter).collect(), ..self }
    }

    /// The first two labels that must both hold of the whole picture, and that no training picture had together.
    fn unseen_in<'a>(&self, form: &'a Form) -> Option<[&'a Concept; 2]> {
        let whole = |part: &'a Form| match part {
            // MEAN asks for a blend, and not for both.
            Form::Literal(it) if it.is_wanted() && it.boxes.is_empty() && it.weight.abs() > FIRM_WEIGHT => {
                Some(&it.concept)
            }
            _ => None,
        };
        let wanted: Vec<_> = form.parts().iter().filter(|_| !form.is_choice()).filter_map(whole).collect();
        let mut pairs = (0..wanted.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        let own = pairs.find(|&[first, second]| self.excludes(wanted[first], wanted[second]));
        own.map(|pair| pair.map(|index| wanted[index]))
            .or_else(|| form.parts().iter().find_map(|part| self.unseen_in(part)))
    }

    /// One for each label. Naming a label looks at every other, so keep the list where it is needed often.
    pub fn concepts(&self) -> Vec<Concept> {
        let spelling = Spelling::new(&self.labels);
        (0..self.labels.len()).map(|label| spelling.concept(label)).collect()
    }

    pub fn condition_of(label: usize) -> Condition {
        Condition { summary: vec![(label, 1.0)], ..Condition::default() }
    }
}

impl Vocabulary for Labels {
    fn reader(&self) -> Box<dyn Reader + '_> {
        Box::new(Spelling::new(&self.labels))
    }

    fn alphabet(&self) -> Alphabet {
        Alphabet { summary: self.labels.len(), token: 0, tokens: 0 }
    }

    fn condition(&self, concept: &Concept) -> Condition {
        Self::condition_of(*concept.meaning())
    }

    fn examples(&self) -> Vec<Concept> {
        let spelling = Spelling::new(&self.labels);
        (0..self.labels.len().min(8)).map(|label| spelling.concept(label)).collect()
    }

    fn fault(&self, _: &Defaults) -> Option<&'static str> {
        let is_sound = self.labels.len() <= MAX_LABELS && self.labels.iter().all(|label| !label.trim().is_empty());
        (!is_sound).then_some("the vocabulary has a blank label, or more than 1024")
    }

    fn parts(&self, concept: &Concept) -> serde_json::Value {
        json!(LabelParts { label: self.labels.get(*concept.meaning::<usize>()).cloned() })
    }

    fn excludes(&self, first: &Concept, second: &Concept) -> bool {
        let [first, second] = [first, second].map(|concept| *concept.meaning::<usize>());
        let digits = self.together.get(first.max(second));
        digits.and_then(|digits| digits.as_bytes().get(first.min(second))) == Some(&b'0')
    }

    fn plan(&self, expression: &Expression, request: Request) -> Result<Plan, Refusal> {
        if request.method == Method::Joint {
            return Err(Refusal::no_joint());
        }
        let note = |pair: [&Concept; 2]| {
            let [first, second] = pair.map(Concept::name);
            format!(
                "no training picture had both {first} and {second}, so the model can only guess; for either one, write {first} OR {second}"
            )
        };
        Ok(Plan {
            expression: expression.clone(),
            notes: self.unseen_in(&expression.lower()).map(note).into_iter().collect(),
        })
    }
}

/// Reads and writes labels.
struct Spelling<'a> {
    names: &'a [String],
    /// The tokens of each label as typed without quotes; none for a label that cannot be, such as `mean`.
    bare: Vec<Vec<Token>>,
}

fn starts_with(tokens: &[Token], prefix: &[Token]) -> bool {
    let same = |(a, b): (&Token, &Token)| a.kind == b.kind && a.text == b.text;
    !prefix.is_empty() && prefix.len() <= tokens.len() && tokens.iter().zip(prefix).all(same)
}

fn has_syntax(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.kind != Kind::Word)
}

pub fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""))
}

impl<'a> Spelling<'a> {
    fn new(names: &'a [String]) -> Self {
        let bare = |name: &String| {
            let tokens = tokenize(name, 0..name.len()).ok()?;
            let has = |kind| tokens.iter().any(|token| token.kind == kind);
            (has(Kind::Word) && !has(Kind::Quoted)).then_some(tokens)
        };
        Self { names, bare: names.iter().map(|name| bare(name).unwrap_or_default()).collect() }
    }

    /// The label as it must be typed to be read back in any expression.
    fn name(&self, index: usize) -> String {
        let (name, tokens) = (&self.names[index], &self.bare[index]);
        let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_');
        // Beside `black and white`, a bare `black` could run on into the operator after it.
        let clashes = |(other, theirs): (usize, &Vec<Token>)| {
            let is_twin = other != index && theirs.len() == tokens.len() && starts_with(theirs, tokens);
            is_twin || (has_syntax(theirs) && theirs.iter().any(|token| token.text == tokens[0].text))
        };
        let is_plain = name.split(' ').all(is_word) && !tokens.is_empty() && !has_syntax(tokens);
        if is_plain && !self.bare.iter().enumerate().any(clashes) { name.clone() } else { quote(name) }
    }

    fn concept(&self, index: usize) -> Concept {
        Concept::new(self.name(index), index)
    }

    /// The number of tokens in the longest label that `tokens` begin with.
    fn longest(&self, tokens: &[Token]) -> Option<usize> {
        self.bare.iter().filter(|label| starts_with(tokens, label)).map(Vec::len).max()
    }

    /// The quoted form of the label that an operator or a sign spells, if it spells one.
    fn spelt_by(&self, token: &Token) -> Option<String> {
        let is_syntax = !matches!(token.kind, Kind::Word | Kind::Quoted | Kind::End);
        self.names.iter().find(|name| is_syntax && fold(name) == token.text).map(|name| quote(name))
    }

    /// Reads a label, and returns its index.
    fn index(&self, cursor: &mut Cursor) -> Result<usize, ParseError> {
        // A label wins over an article.
        while cursor.is_at_article() && self.longest(cursor.rest()).is_none() {
            if !matches!(cursor.ahead(1).kind, Kind::Word | Kind::Quoted) {
                // With nothing after it, it was meant as a label.
                return Err(self.unknown(cursor, 1));
            }
            cursor.take(1);
        }
        if cursor.peek().kind == Kind::Quoted {
            let typed = cursor.peek().text.clone();
            let folded = fold(&typed);
            return self.choose(cursor, 1, &typed, |index| fold(&self.names[index]) == folded);
        }
        let words = cursor.rest().iter().take_while(|token| token.kind == Kind::Word).count();
        let length = self.longest(cursor.rest()).ok_or_else(|| self.unknown(cursor, words.max(1)))?;
        // `hair brwn` is a slip for `hair brown`, and not `hair` followed by a slip.
        if words > length && self.longest(&cursor.rest()[length..]).is_none() {
            let error = self.unknown(cursor, words);
            if error.suggestion.as_ref().is_some_and(|meant| meant.split([' ', '_', '-']).count() > length) {
                return Err(error);
            }
        }
        let span = cursor.span_of(length);
        let tokens = cursor.rest()[..length].to_vec();
        let holds =
            |other: &Vec<Token>| other.len() < length && (0..length).any(|at| starts_with(&tokens[at..], other));
        if has_syntax(&tokens) && self.bare.iter().any(holds) {
            let complaint = "is one label but holds another: put the one that you mean in double quotes";
            return Err(cursor.error(span.clone(), complaint).suggesting(quote(&cursor.text[span])));
        }
        let typed = &cursor.text[span];
        self.choose(cursor, length, typed, |index| {
            self.bare[index].len() == length && starts_with(&tokens, &self.bare[index])
        })
    }

    /// Takes `length` tokens as the label spelt exactly as `typed`, or else as the only one that `matches`.
    fn choose(
        &self,
        cursor: &mut Cursor,
        length: usize,
        typed: &str,
        matches: impl Fn(usize) -> bool,
    ) -> Result<usize, ParseError> {
        let found: Vec<usize> = match self.names.iter().position(|name| name == typed) {
            Some(exact) => vec![exact],
            None => (0..self.names.len()).filter(|&index| matches(index)).collect(),
        };
        match found[..] {
            [] => Err(self.unknown(cursor, length)),
            [index] => {
                cursor.take(length);
                Ok(index)
            }
            [first, second, ..] => {
                let [first, second] = [first, second].map(|index| excerpt(&self.name(index)));
                Err(cursor.error(cursor.span_of(length), &format!("could be {first} or {second}: type one exactly")))
            }
        }
    }

    /// The error for the next `length` tokens, which are no label.
    fn unknown(&self, cursor: &Cursor, length: usize) -> ParseError {
        const LISTED: usize = 12;
        let known: Vec<&str> = self.names.iter().map(String::as_str).chain(OPERATORS).collect();
        let spell =
            |word: &str| self.names.iter().position(|name| name == word).map_or(word.into(), |index| self.name(index));
        let names: Vec<String> = (0..self.names.len().min(LISTED)).map(|index| excerpt(&self.name(index))).collect();
        let listing = match self.names.len() {
            0 => "it has no labels, so it takes only an empty expression".into(),
            1..=LISTED => format!("its labels are {}", names.join(", ")),
            _ => format!("its labels include {}", names.join(", ")),
        };
        let attempt = |length| hints::unknown(cursor, cursor.span_of(length), &known, spell, &listing);
        // A few words are as long as any label gets; trying more would only cost time.
        (1..=length.min(6))
            .rev()
            .map(attempt)
            .find(|error| error.suggestion.is_some())
            .unwrap_or_else(|| attempt(length))
    }
}

impl Reader for Spelling<'_> {
    fn read(&self, cursor: &mut Cursor) -> Result<Expression, ParseError> {
        Ok(self.concept(self.index(cursor)?).into())
    }

    fn starts_concept(&self, cursor: &Cursor) -> bool {
        self.longest(cursor.rest()).is_some()
    }

    fn has_word(&self, token: &Token) -> bool {
        self.bare.iter().flatten().any(|own| own.text == token.text)
    }

    fn missing(&self, cursor: &Cursor) -> Option<ParseError> {
        [Some(cursor.peek()), cursor.previous()].into_iter().flatten().find_map(|token| {
            let quoted = self.spelt_by(token)?;
            Some(cursor.error(token.span.clone(), "is a label only in double quotes").suggesting(quoted))
        })
    }

    fn stray(&self, cursor: &Cursor) -> ParseError {
        if cursor.peek().kind != Kind::Word || cursor.is_at_article() || self.starts_concept(cursor) {
            hints::missing_operator(cursor)
        } else if matches!(&*cursor.peek().text, "at" | "left" | "right" | "behind") {
            cursor.error_here("needs a model with positions, and this one has only labels: IN confines one to a box")
        } else {
            self.unknown(cursor, 1)
        }
    }
}
