//! Reading the concepts of a scenes vocabulary.
//!
//! ```text
//! concept   = ["there is"] noun {["is" ["not"]] predicate}
//! predicate = place | relation noun [place] | after "is": a colour or a shape
//! noun      = [article] [count] [colour] [shape]
//! place     = "at" point | zone
//! ```

use super::claim::{Claim, Noun};
use super::description::{Description, Relation};
use super::groups;
use super::naming::Scenes;
use super::statement::Zone;
use super::words::{self, ANY_SHAPE, JOINT, MAX_COUNT, NEAR_WORDS, NOUNS, NUMBERS, ONLY, phrase};
use crate::concept::Point;
use crate::expression::hints::{self, OPERATORS};
use crate::expression::tokens::{Cursor, Kind, Token, fold, tokenize};
use crate::expression::{Expression, ParseError, Reader, Region, numbers};

pub struct Objects<'a>(pub &'a Scenes);

type Read<T> = Result<T, ParseError>;

/// Something said of a noun.
enum Predicate {
    At(Point),
    /// One zone, or the two that meet in a corner.
    In(Vec<Zone>),
    /// With where the other noun is, if that is said.
    Related(Relation, Noun, Option<Box<Self>>),
}

/// Replaces each quoted token by the words inside it. No word of a scene needs quotes, but they do no harm.
fn without_quotes(text: &str, tokens: Vec<Token>) -> Read<Vec<Token>> {
    let mut unquoted = Vec::new();
    for token in tokens {
        if token.kind != Kind::Quoted {
            unquoted.push(token);
            continue;
        }
        let mut inside = text[token.span.clone()].chars();
        let [opening, closing] = [inside.next(), inside.next_back()].map(|quote| quote.map_or(0, char::len_utf8));
        let words = tokenize(text, token.span.start + opening..token.span.end - closing)?;
        if words.is_empty() || words.iter().any(|word| !matches!(word.kind, Kind::Word | Kind::In)) {
            let complaint = "is in quotes, which hold only the words of one concept: remove them";
            return Err(Cursor::new(text, Vec::new()).error(token.span, complaint));
        }
        unquoted.extend(words);
    }
    Ok(unquoted)
}

fn is_group_word(token: &Token) -> bool {
    token.kind == Kind::Word && [ONLY, JOINT, "just"].iter().any(|word| word.eq_ignore_ascii_case(&token.text))
}

/// Takes the tokens of a pattern, if they are next.
fn skip(cursor: &mut Cursor, pattern: &str) -> bool {
    phrase(cursor, 0, pattern).map(|length| cursor.take(length)).is_some()
}

impl Reader for Objects<'_> {
    fn tokens(&self, text: &str) -> Read<Vec<Token>> {
        let mut tokens = without_quotes(text, tokenize(text, 0..text.len())?)?;
        // A sentence may end in a full stop.
        if let Some(last) = tokens.last_mut().filter(|last| last.text.starts_with(char::is_alphabetic)) {
            last.text.truncate(last.text.trim_end_matches('.').len());
        }
        let mut cursor = Cursor::new(text, tokens);
        // For each open parenthesis, whether it is that of ONLY or JOINT, where commas list objects.
        let (mut read, mut lists) = (Vec::new(), Vec::new());
        while cursor.peek().kind != Kind::End {
            let (mut token, next) = (cursor.peek().clone(), cursor.ahead(1));
            let is_between_numbers = cursor.previous().is_some_and(numbers::is_number) && numbers::is_number(next);
            match token.kind {
                Kind::Open => lists.push(cursor.previous().is_some_and(is_group_word)),
                Kind::Close => _ = lists.pop(),
                Kind::Comma if lists.last() == Some(&true) && !is_between_numbers => token.kind = Kind::And,
                Kind::In if next.kind == Kind::Word && !numbers::is_number(next) => token.kind = Kind::Word,
                _ => {}
            }
            let is_spare = token.kind == Kind::And && token.text == "," && next.kind == Kind::And;
            read.extend((!is_spare).then_some(token));
            cursor.take(1);
        }
        Ok(read)
    }

    fn read(&self, cursor: &mut Cursor) -> Read<Expression> {
        let start = cursor.peek().span.start;
        _ = skip(cursor, "there is|are") || skip(cursor, "there's");
        let mut subject = self.noun(cursor)?;
        let is_absent = subject.count == Some(0);
        subject.count = subject.count.filter(|_| !is_absent);
        let (mut said, mut besides, mut denied) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            let has_verb = skip(cursor, "that|which? is|are");
            let is_denied = has_verb && skip(cursor, "not") || !has_verb && skip(cursor, "that|which? isn't|aren't");
            let is_related = said.iter().any(|predicate| matches!(predicate, Predicate::Related(..)));
            if subject.count == Some(2) && !is_denied && skip(cursor, "next|close to each|one other|another") {
                let one = Noun { count: None, ..subject };
                besides
                    .extend([self.present(subject), self.0.concept(Claim::Related(one, Relation::NextTo, one)).into()]);
                continue;
            }
            match self.predicate(cursor, !is_related)? {
                Some(predicate) if is_denied => denied.push(self.say(subject, &predicate)),
                Some(predicate) => said.push(predicate),
                None if !(has_verb || is_denied) => break,
                None if is_denied => denied.push(self.present(self.narrowed(cursor, subject.description)?.into())),
                None => subject.description = self.narrowed(cursor, subject.description)?,
            }
        }
        if subject.count > Some(1) && said.iter().any(|predicate| matches!(predicate, Predicate::At(_))) {
            return Err(cursor.error(cursor.since(start), "puts several objects at one point: give each its own"));
        }
        let mut terms: Vec<_> = said.iter().map(|predicate| self.say(subject, predicate)).chain(besides).collect();
        terms.extend(terms.is_empty().then(|| self.present(subject)));
        terms.extend(denied.into_iter().map(|term| Expression::Not(term.into())));
        Ok(if is_absent { Expression::Not(Expression::all(terms).into()) } else { Expression::all(terms) })
    }

    fn starts_group(&self, cursor: &Cursor) -> bool {
        is_group_word(cursor.peek())
    }

    fn group(&self, operator: &Token, term: Expression) -> Result<Expression, String> {
        groups::gather(self.0, &term.lower(), !JOINT.eq_ignore_ascii_case(&operator.text))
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

impl Objects<'_> {
    fn present(&self, noun: Noun) -> Expression {
        self.0.concept(Claim::Present(noun, None)).into()
    }

    fn say(&self, noun: Noun, predicate: &Predicate) -> Expression {
        let claim = |claim| Expression::from(self.0.concept(claim));
        match predicate {
            Predicate::At(point) => {
                let count = noun.count.map(|_| self.present(noun));
                Expression::all([claim(Claim::Placed(noun.description, *point))].into_iter().chain(count).collect())
            }
            Predicate::In(zones) if zones.len() == 1 => claim(Claim::Present(noun, Some(zones[0]))),
            Predicate::In(zones) => {
                let ([upper, lower], [left, right]) = (zones[0].corners(), zones[1].corners());
                let corner = Region { from: [left[0], upper[1]], to: [right[0], lower[1]] };
                Expression::Within(self.present(noun).into(), corner)
            }
            Predicate::Related(relation, object, place) => {
                let place = place.iter().map(|place| self.say(*object, place));
                Expression::all([claim(Claim::Related(noun, *relation, *object))].into_iter().chain(place).collect())
            }
        }
    }

    fn predicate(&self, cursor: &mut Cursor, may_relate: bool) -> Read<Option<Predicate>> {
        if let Some((relation, length)) = words::relation(cursor) {
            if !may_relate {
                return Ok(None);
            }
            let span = cursor.take(length);
            if cursor.peek().kind != Kind::Word {
                return Err(cursor.error(span, "needs an object after it, such as `blue sphere`"));
            }
            let (start, object) = (cursor.peek().span.start, self.noun(cursor)?);
            let place = self.predicate(cursor, false)?;
            if object.count == Some(0) || (object.count > Some(1) && matches!(place, Some(Predicate::At(_)))) {
                return Err(cursor.error(cursor.since(start), "cannot end a relation: say it in a concept of its own"));
            }
            Ok(Some(Predicate::Related(relation, object, place.map(Box::new))))
        } else if let Some((zones, length)) = words::zones(cursor) {
            cursor.take(length);
            Ok(Some(Predicate::In(zones)))
        } else if cursor.peek().text == "at" && cursor.ahead(1).text != "the" {
            let start = cursor.take(1).start;
            Ok(Some(Predicate::At(numbers::point(cursor, start, self.0.range)?)))
        } else {
            Ok(None)
        }
    }

    /// A description with what follows `is`.
    fn narrowed(&self, cursor: &mut Cursor, description: Description) -> Read<Description> {
        let start = cursor.peek().span.start;
        let more = self.noun(cursor)?;
        let narrowed = description.meet(more.description).filter(|_| more.count.is_none());
        let complaint = format!("cannot be said of `{}`", self.0.describe(description));
        narrowed.ok_or_else(|| cursor.error(cursor.since(start), &complaint))
    }

    fn noun(&self, cursor: &mut Cursor) -> Read<Noun> {
        while !self.is_object_word(cursor.peek()) && skip(cursor, "a|an|the|some|any|another|other|exactly") {}
        let count = self.count(cursor)?;
        if cursor.peek().kind != Kind::Word {
            let span = cursor.previous().map_or(cursor.span_of(1), |previous| previous.span.clone());
            return Err(cursor.error(span, "needs an object after it"));
        }
        Ok(Noun { description: self.description(cursor)?, count })
    }

    fn count(&self, cursor: &mut Cursor) -> Read<Option<usize>> {
        if skip(cursor, "at least one|1") {
            return Ok(None);
        } else if let Some(length) = phrase(cursor, 0, "at least|most").or(phrase(cursor, 0, "more|fewer|less than")) {
            let complaint =
                "makes a range, but a count is exact: join counts with OR, as in `two cubes OR three cubes`";
            return Err(cursor.error(cursor.span_of(length), complaint));
        } else if skip(cursor, "pair|couple of?") {
            return Ok(Some(2));
        }
        let word = &*cursor.peek().text;
        let named = [("zero", 0), ("single", 1), ("both", 2)].into_iter().find(|pair| pair.0 == word).map(|it| it.1);
        match NUMBERS.iter().position(|number| *number == word).or(named).or(word.parse().ok()) {
            Some(count) if count > MAX_COUNT => {
                Err(cursor.error_here(&format!("is more objects than there is room for: the limit is {MAX_COUNT}")))
            }
            count => Ok(count.inspect(|_| _ = cursor.take(1))),
        }
    }

    fn description(&self, cursor: &mut Cursor) -> Read<Description> {
        let start = cursor.peek().span.start;
        let mut colour = self.colour(cursor.peek());
        if colour.is_some() {
            cursor.take(1);
            if self.colour(cursor.peek()).is_some() {
                let complaint = "is two colours, but an object has one: join two objects with AND or OR";
                return Err(cursor.error(start..cursor.peek().span.end, complaint));
            }
        }
        let Some(shape) = self.shape(cursor.peek()) else {
            return if colour.is_some() {
                Ok(Description { colour, shape: None })
            } else {
                Err(self.unexpected(cursor))
            };
        };
        let noun = cursor.peek().text.clone();
        cursor.take(1);
        if colour.is_none() && self.colour(cursor.peek()).is_some() && !self.is_object_word(cursor.ahead(1)) {
            if !matches!(&*noun, "something" | "anything") {
                let complaint = "has its colour last, but the colour comes first";
                let error = cursor.error(start..cursor.peek().span.end, complaint);
                return Err(error.suggesting(format!("{} {noun}", cursor.peek().text)));
            }
            colour = self.colour(cursor.peek());
            cursor.take(1);
        }
        Ok(Description { colour, shape })
    }

    fn colour(&self, token: &Token) -> Option<usize> {
        self.0.colours.iter().position(|colour| token.kind == Kind::Word && fold(colour) == token.text)
    }

    /// For a noun, singular or plural, the shape that it names if it names one.
    fn shape(&self, token: &Token) -> Option<Option<usize>> {
        let mut singulars = ["", "s", "es"].into_iter().filter_map(|ending| token.text.strip_suffix(ending));
        let ours = |word: &str| match self.0.shapes.iter().position(|shape| fold(shape) == word) {
            None => (word == ANY_SHAPE).then_some(None),
            shape => Some(shape),
        };
        singulars.find_map(|word| ours(word).or_else(|| ours(NOUNS.iter().find(|it| it.0.contains(&word))?.1)))
    }

    fn is_object_word(&self, token: &Token) -> bool {
        self.colour(token).is_some() || self.shape(token).is_some()
    }

    /// The error for a word that cannot come next.
    fn unexpected(&self, cursor: &Cursor) -> ParseError {
        const MISPLACED: &str = "must come straight after an object, which takes one relation: \
            name the object again after AND, and put any NOT before it";
        let Scenes { colours, shapes, .. } = self.0;
        let word = &*cursor.peek().text;
        let relations = Relation::ALL.map(Relation::words);
        let follows_a_term = cursor.previous().is_some_and(|it| matches!(it.kind, Kind::Word | Kind::Close));
        let starts_a_noun = cursor.is_at_article()
            || self.is_object_word(cursor.peek())
            || ((NUMBERS.contains(&word) || word.parse::<usize>().is_ok()) && self.is_object_word(cursor.ahead(1)));
        if let Some(length) = words::relation(cursor).map(|it| it.1).or(words::zones(cursor).map(|it| it.1)) {
            return cursor.error(cursor.span_of(length), MISPLACED);
        } else if follows_a_term && starts_a_noun {
            return hints::missing_operator(cursor);
        }
        match word {
            "at" if cursor.ahead(1).text != "the" => cursor.error_here(MISPLACED),
            "to" | "on" | "of" | "in" | "at" | "between" => cursor.error_here(&format!(
                "starts no relation or place: the relations are {}; the places are {}",
                relations.join(", "),
                Zone::ALL.map(words::zone_words).join(", ")
            )),
            "left" | "right" | "top" | "bottom" | "middle" if cursor.ahead(1).kind != Kind::Word => {
                let place = Zone::ALL.map(words::zone_words).into_iter().find(|place| place.ends_with(word));
                cursor.error_here("is only part of a place").suggesting(place.unwrap_or_default())
            }
            "nothing" | "alone" | "only" => cursor.error_here("is said with ONLY, as in `ONLY (red cube AND sphere)`"),
            "many" | "several" | "few" | "lots" => cursor.error_here("is no exact count: say how many, as in `four`"),
            _ => {
                let nouns = colours.iter().chain(shapes).map(String::as_str).chain([ANY_SHAPE]);
                let known: Vec<&str> = nouns.chain(OPERATORS).chain(relations).collect();
                let listing = format!("its colours are {}; its shapes are {}", colours.join(", "), shapes.join(", "));
                let singular = word.strip_suffix('s').unwrap_or(word);
                let near = NEAR_WORDS.iter().find(|(theirs, _)| theirs.contains(&word) || theirs.contains(&singular));
                match near {
                    Some((_, ours)) => hints::not_known(cursor, cursor.span_of(1), &listing, Some((*ours).into())),
                    None => hints::unknown(cursor, cursor.span_of(1), &known, str::to_owned, &listing),
                }
            }
        }
    }
}
