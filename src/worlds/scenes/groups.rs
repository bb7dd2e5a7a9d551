//! Several claims as one concept: `JOINT`, `ONLY`, and the methods that join a conjunction or take one apart.

use super::claim::{Assertion, Claim};
use super::naming::Scenes;
use crate::expression::Expression;
use crate::expression::{Form, Literal, MAX_CONCEPTS};
use crate::sorting::sort_by;

pub fn assertion(literal: &Literal) -> &Assertion {
    literal.concept.meaning()
}

/// The literal, about something else.
pub fn restated(scenes: &Scenes, literal: &Literal, assertion: impl Into<Assertion>) -> Form {
    Form::Literal(Literal { concept: scenes.concept(assertion), ..literal.clone() })
}

/// `JOINT (form)` or, with `only`, `ONLY (form)`. ORs and NOTs move outside it.
pub fn gather(scenes: &Scenes, form: &Form, only: bool) -> Result<Expression, String> {
    if form.literals().iter().any(|literal| literal.weight != 1.0 || !literal.boxes.is_empty()) {
        return Err("holds a weight, a MEAN, a box or a corner, but is one concept: put those outside it".into());
    } else if form.literals().iter().any(|literal| assertion(literal).only) {
        return Err("holds an ONLY, which already speaks of the whole picture".into());
    }
    let branch = |literals: Vec<&Literal>| {
        let (wanted, barred): (Vec<_>, Vec<_>) = literals.into_iter().partition(|literal| literal.is_wanted());
        let claims = claims_of(&wanted);
        if claims.is_empty() {
            return Err(String::from("names no object that is there"));
        }
        let barred = barred.into_iter().map(|literal| Form::Literal(literal.clone()).expression());
        Ok(Expression::all([scenes.concept(Assertion { claims, only }).into()].into_iter().chain(barred).collect()))
    };
    let ways = ways(form).ok_or(format!("can hold in too many ways: the limit is {MAX_CONCEPTS}"))?;
    Ok(Expression::any(ways.into_iter().map(branch).collect::<Result<_, _>>()?))
}

fn claims_of(literals: &[&Literal]) -> Vec<Claim> {
    let mut claims = Vec::new();
    for claim in literals.iter().flat_map(|literal| &assertion(literal).claims) {
        claims.extend((!claims.contains(claim)).then_some(*claim));
    }
    claims
}

/// The conjunctions of which one must hold, unless they are too many.
fn ways(form: &Form) -> Option<Vec<Vec<&Literal>>> {
    let mut found = if form.is_choice() { Vec::new() } else { vec![Vec::new()] };
    for part in form.parts() {
        let own = ways(part)?;
        found = match form.is_choice() {
            true => [found, own].concat(),
            false => found.iter().flat_map(|way| own.iter().map(move |more| [&way[..], more].concat())).collect(),
        };
        (found.len() <= MAX_CONCEPTS).then_some(())?;
    }
    Some(if let Form::Literal(literal) = form { vec![vec![literal]] } else { found })
}

/// The `joint` method: the plain terms of each AND become one concept, at the least of their weights. What a term
/// weighs beyond that is added to it.
pub fn join(scenes: &Scenes, form: &Form) -> Form {
    let parts = form.parts().iter().map(|part| join(scenes, part));
    let parts: Vec<_> = match form {
        Form::Literal(_) => return form.clone(),
        Form::Any(_, weight) => return Form::any(parts, *weight),
        Form::All(_) => parts.collect(),
    };
    let is_plain = |it: &Literal| it.weight > 0.0 && it.is_firm() && !it.is_negated && it.boxes.is_empty();
    let (plain, rest): (Vec<_>, Vec<_>) = (parts.iter().cloned())
        .partition(|part| matches!(part, Form::Literal(it) if is_plain(it) && !assertion(it).only));
    let plain: Vec<_> = plain.iter().flat_map(Form::literals).collect();
    if plain.len() < 2 {
        return Form::all(parts);
    }
    let mut claims = claims_of(&plain);
    sort_by(&mut claims, |a, b| a.partial_cmp(b).expect("coordinates are finite"));
    Form::all([as_one(scenes, &plain, Assertion { claims, only: false })].into_iter().chain(rest))
}

/// An assertion in the place of some wanted literals, at the least of their weights, and then what each weighs beyond.
pub fn as_one(scenes: &Scenes, literals: &[&Literal], assertion: Assertion) -> Form {
    let least = literals.iter().map(|literal| literal.weight).fold(f32::MAX, f32::min);
    let heavier = literals.iter().filter(|literal| literal.weight > least);
    let beyond = heavier.map(|&literal| Form::Literal(Literal { weight: literal.weight - least, ..literal.clone() }));
    let whole = restated(scenes, &Literal { weight: least, ..literals[0].clone() }, assertion);
    Form::all([whole].into_iter().chain(beyond))
}

/// For the methods that sum: the relations inside an `ONLY` become terms of their own, and it keeps the objects.
pub fn split(scenes: &Scenes, form: &Form) -> Form {
    form.replace(&|literal| {
        let whole = assertion(literal);
        let (relations, mut claims): (Vec<Claim>, Vec<Claim>) =
            whole.claims.iter().partition(|claim| matches!(claim, Claim::Related(..)));
        for claim in relations.iter().flat_map(|relation| relation.nouns()).map(|noun| Claim::Present(noun, None)) {
            claims.extend((!claims.contains(&claim)).then_some(claim));
        }
        let objects = Assertion { claims, only: true };
        let is_same_cast = objects.statement().objects.len() == whole.statement().objects.len();
        if !(whole.only && is_same_cast && !literal.is_negated && literal.weight > 0.0) {
            return Form::Literal(literal.clone());
        }
        let parts = relations.into_iter().map(Assertion::from).chain([objects]);
        Form::all(parts.map(|part| restated(scenes, literal, part)))
    })
}
