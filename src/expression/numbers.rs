//! Weights, points and boxes.

use std::ops::Range;

use super::error::ParseError;
use super::tokens::{Cursor, Kind, Token};
use super::{MAX_WEIGHT, Region};
use crate::concept::Point;

type Number = (f32, Range<usize>);

/// The weight after the colon that starts at the byte `start`.
pub fn weight(cursor: &mut Cursor, start: usize) -> Result<f32, ParseError> {
    if let Some(error) = decimal_comma(cursor, cursor.rest()) {
        return Err(error);
    }
    let (weight, span) = number(cursor, start, "a weight, as in `:1.5`")?;
    if weight.abs() > MAX_WEIGHT {
        return Err(cursor.error(span, &format!("is too large a weight: the limit is ±{MAX_WEIGHT}")));
    }
    Ok(weight)
}

/// The point after the `at` that starts at the byte `start`.
pub fn point(cursor: &mut Cursor, start: usize, range: [f32; 2]) -> Result<Point, ParseError> {
    let form = "two numbers, as in `at (0.25, 0.7)`";
    Ok(coordinates(cursor, start, form, range, "this model's range")?.map(|(value, _)| value))
}

/// The box after the `IN` that starts at the byte `start`.
pub fn region(cursor: &mut Cursor, start: usize) -> Result<Region, ParseError> {
    let form = "four numbers (left, top, right, bottom), as in `IN (0, 0, 0.5, 1)`";
    let [left, top, right, bottom] = coordinates(cursor, start, form, [0.0, 1.0], "the picture")?;
    for (low, high, [near, far]) in [(&left, &right, ["left", "right"]), (&top, &bottom, ["top", "bottom"])] {
        if low.0 >= high.0 {
            let complaint =
                format!("is empty: its {near} edge, {}, must be less than its {far} edge, {}", low.0, high.0);
            return Err(cursor.error(cursor.since(start), &complaint));
        }
    }
    Ok(Region { from: [left.0, top.0], to: [right.0, bottom.0] })
}

pub fn is_number(token: &Token) -> bool {
    token.kind == Kind::Word && value(&token.text).is_some_and(f32::is_finite)
}

/// `N` numbers between `low` and `high` with commas between them, in parentheses or bare.
fn coordinates<const N: usize>(
    cursor: &mut Cursor,
    start: usize,
    form: &str,
    [low, high]: [f32; 2],
    bounds: &str,
) -> Result<[Number; N], ParseError> {
    let open = cursor.eat(Kind::Open);
    // `(0,1)` is two numbers, so a comma is blamed only once the list has proved wrong.
    let listed = cursor.rest().iter().take_while(|token| token.kind == Kind::Comma || is_number(token)).count();
    let suspect = cursor.rest()[..listed].windows(3).filter_map(|three| decimal_comma(cursor, three)).find(|error| {
        error.suggestion.as_deref().and_then(value).is_some_and(|meant| meant > 0.0 && meant < 1.0 && meant >= low)
    });

    let mut numbers = vec![number(cursor, start, form)?];
    while cursor.peek().kind == Kind::Comma && (open.is_some() || is_number(cursor.ahead(1))) {
        cursor.take(1);
        numbers.push(number(cursor, start, form)?);
    }
    let is_closed = open.is_none() || cursor.eat(Kind::Close).is_some();
    let error = match (<[Number; N]>::try_from(numbers), open) {
        (Ok(_), Some(open)) if !is_closed => cursor.error(open, "is never closed: add `)` after the numbers"),
        (Ok(numbers), _) => match numbers.iter().find(|(value, _)| !(low..=high).contains(value)) {
            None => return Ok(numbers),
            Some((_, span)) => {
                let complaint =
                    format!("is outside {bounds}, {low} to {high}: coordinates are fractions of the picture");
                cursor.error(span.clone(), &complaint)
            }
        },
        (Err(_), _) => cursor.error(cursor.since(start), &format!("needs {form}, with commas between them")),
    };
    Err(suspect.unwrap_or(error))
}

fn number(cursor: &mut Cursor, start: usize, form: &str) -> Result<Number, ParseError> {
    let Token { kind, text, .. } = cursor.peek();
    match kind {
        Kind::Word | Kind::Quoted => {}
        Kind::Foreign => return Err(super::hints::foreign(cursor)),
        _ => return Err(cursor.error(cursor.since(start), &format!("needs {form}"))),
    }
    let has_magnitude = text.chars().take_while(|&c| c != 'e').any(|c| matches!(c, '1'..='9'));
    match value(text).filter(|_| *kind == Kind::Word) {
        None => Err(cursor.error_here(&format!("is not a number: expected {form}"))),
        Some(value) if !value.is_finite() => Err(cursor.error_here("is not a finite number")),
        Some(0.0) if has_magnitude => Err(cursor.error_here("is too small to tell from zero").suggesting("0")),
        // Adding zero turns -0 into 0.
        Some(value) => Ok((value + 0.0, cursor.take(1))),
    }
}

fn value(text: &str) -> Option<f32> {
    // An exponent rounds once, where dividing by 100 would round twice.
    text.strip_suffix('%').map_or_else(|| text.parse(), |percent| format!("{percent}e-2").parse()).ok()
}

/// The error for tokens that begin with something like `1,5`.
fn decimal_comma(cursor: &Cursor, tokens: &[Token]) -> Option<ParseError> {
    let [whole, comma, fraction, ..] = tokens else { return None };
    let is_tight =
        comma.kind == Kind::Comma && whole.span.end == comma.span.start && comma.span.end == fraction.span.start;
    let meant = format!("{}.{}", whole.text, fraction.text);
    (is_tight && is_number(whole) && is_number(fraction) && value(&meant).is_some()).then(|| {
        cursor
            .error(whole.span.start..fraction.span.end, "has a decimal comma, but numbers take a point")
            .suggesting(meant)
    })
}
