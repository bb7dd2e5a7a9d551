//! The plain English that a scene's concepts may be written in. The first phrase of each list is the canonical one.

use super::description::Relation;
use super::statement::Zone;
use crate::expression::hints::Synonyms;
use crate::expression::tokens::{Cursor, Kind};

/// The noun that fits any shape.
pub const ANY_SHAPE: &str = "object";
pub const ONLY: &str = "ONLY";
pub const JOINT: &str = "JOINT";

pub const NUMBERS: [&str; 21] = [
    "no",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
];
/// As many objects as there is room for.
pub const MAX_COUNT: usize = 10;

/// Nouns that are read as ours.
pub const NOUNS: &Synonyms = &[
    (&["box", "block"], "cube"),
    (&["ball", "orb"], "sphere"),
    (&["thing", "shape", "item", "something", "anything"], ANY_SHAPE),
];

/// Words that are not quite ours, so they are only suggested.
pub const NEAR_WORDS: &Synonyms = &[
    (&["@"], "at"),
    (&["above", "over"], "behind"),
    (&["below", "under", "beneath", "underneath", "before", "infront"], "in front of"),
    (&["square", "dice", "brick"], "cube"),
    (&["circle", "globe", "marble"], "sphere"),
    (&["can", "tube", "pillar", "column", "barrel"], "cylinder"),
    (&["violet", "magenta"], "purple"),
    (&["teal", "turquoise", "aqua"], "cyan"),
];

/// In a pattern, `a|b` is either word, and a word with `?` may be left out.
const RELATIONS: [(Relation, &[&str]); 5] = [
    (Relation::LeftOf, &["to|on|at? the? left hand? side? of", "to|on|at? the? left-hand side of"]),
    (Relation::RightOf, &["to|on|at? the? right hand? side? of", "to|on|at? the? right-hand side of"]),
    (Relation::InFrontOf, &["in the? front of"]),
    (Relation::Behind, &["behind", "in|at the? back of"]),
    (Relation::NextTo, &["right? next|close|near|adjacent to", "right? beside|near|by|alongside"]),
];

const ZONES: [(Zone, &str); 5] = [
    (Zone::Left, "left|left-hand hand?"),
    (Zone::Right, "right|right-hand hand?"),
    (Zone::Top, "top|upper|back|background"),
    (Zone::Bottom, "bottom|lower|front|foreground"),
    (Zone::Middle, "middle|centre|center"),
];
const PICTURE: &str = "of the? picture|image|scene|frame";

pub fn zone_words(zone: Zone) -> &'static str {
    match zone {
        Zone::Left => "on the left",
        Zone::Right => "on the right",
        Zone::Top => "at the top",
        Zone::Bottom => "at the bottom",
        Zone::Middle => "in the middle",
    }
}

/// Where a pattern ends that starts `start` tokens ahead of the cursor, if it is there.
pub fn phrase(cursor: &Cursor, start: usize, pattern: &str) -> Option<usize> {
    pattern.split(' ').try_fold(start, |at, words| {
        let token = cursor.ahead(at);
        let is_there = token.kind != Kind::Quoted && words.trim_end_matches('?').split('|').any(|it| it == token.text);
        (is_there || words.ends_with('?')).then_some(at + usize::from(is_there))
    })
}

/// The relation at the cursor, and its length in tokens.
pub fn relation(cursor: &Cursor) -> Option<(Relation, usize)> {
    let find = |patterns: &[&str]| patterns.iter().find_map(|pattern| phrase(cursor, 0, pattern));
    let (relation, length) = RELATIONS.iter().find_map(|(relation, patterns)| Some((*relation, find(patterns)?)))?;
    phrase(cursor, length - 1, PICTURE).is_none().then_some((relation, length))
}

/// The part of the picture named at the cursor, which is two zones for a corner, and its length in tokens.
pub fn zones(cursor: &Cursor) -> Option<(Vec<Zone>, usize)> {
    let zone = |start| ZONES.iter().find_map(|(zone, pattern)| Some((*zone, phrase(cursor, start, pattern)?)));
    let start = phrase(cursor, 0, "on|at|in|to|towards the? far|very?")?;
    let hyphenated = || {
        let (first, second) = cursor.ahead(start).text.split_once('-')?;
        let named = |word| ZONES.iter().find(|(_, words)| words.split(['|', ' ']).any(|it| it == word)).map(|it| it.0);
        Some((vec![named(first)?, named(second)?], start + 1))
    };
    let (zones, end) = match zone(start) {
        Some((first, end)) => zone(end).map_or((vec![first], end), |(second, end)| (vec![first, second], end)),
        None => hyphenated()?,
    };
    let is_corner = |zones: &[Zone]| matches!(zones, [Zone::Top | Zone::Bottom, Zone::Left | Zone::Right]);
    let end = phrase(cursor, end, "side|corner|half|part?")?;
    let end = phrase(cursor, end, PICTURE).unwrap_or(end);
    ((zones.len() == 1 || is_corner(&zones)) && cursor.ahead(end).text != "of").then_some((zones, end))
}
