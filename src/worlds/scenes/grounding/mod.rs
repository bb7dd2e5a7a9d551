//! The `grounded` method. Concepts about the same objects depend on each other given the picture, but not given the
//! layout; so draw a layout that satisfies them, and ask for its objects by position.
//!
//! `goals` reads what an expression asks for, `branches` chooses among its ORs, `cast` decides which objects there
//! are, `rules` turns the demands into alternatives, `solver` picks a consistent set, and `layout` draws positions.

mod branches;
mod cast;
mod conflict;
mod crowding;
mod goals;
mod grid;
mod layout;
mod rules;
mod solver;
mod stage;
#[cfg(test)]
mod tests;

use super::claim::{Assertion, Claim};
use super::description::Description;
use super::groups::{self, assertion};
use super::naming::Scenes;
use super::statement::{PLACE_TOLERANCE, Tie, distance};
use super::words::MAX_COUNT;
use crate::expression::{Expression, Form, Literal, MAX_CONCEPTS};
use crate::networks::Alphabet;
use crate::sorting::sort_by_key;
use crate::vocabulary::Plan;
use branches::{Casting, Chosen};
use goals::{Demand, Goal, Role};
use layout::Placement;
use solver::Solution;
pub use stage::GroundingError;
use stage::{Budget, Crowds, Draw, Stage};

/// Replaces the firm terms by placed objects that satisfy them, for a network of this alphabet.
pub fn ground(expression: &Expression, scenes: &Scenes, seed: u64, alphabet: Alphabet) -> Result<Plan, GroundingError> {
    let form = sorted(&expression.lower());
    if is_a_layout(&form) {
        return Ok(expression.clone().into());
    }
    let goal = Goal::new(&form);
    let Scenes { colours, shapes, range } = scenes;
    let stage = Stage { colours: colours.len(), shapes: shapes.len(), range: *range, seed, crowds: Crowds::Allowed };
    let Casting { chosen, demands, solution } = cast(&goal, stage)?;
    let Some(solution) = settle(demands.clone(), solution, stage) else { return Ok(expression.clone().into()) };

    let (solution, layout) = lay_out(&demands, solution, stage);
    let mut notes = notes(scenes, &solution, &layout);
    let claims: Vec<_> = layout.iter().map(|object| Claim::Placed(object.description, object.centre)).collect();
    let term = |(&claim, object): (&Claim, &Placement)| Expression::from(scenes.concept(claim)).weighted(object.weight);
    let mut objects = Expression::all(claims.iter().zip(&layout).map(term).collect()).lower();

    // What must be absent is absent if the network adds nothing to the layout.
    let only = Assertion { claims, only: true };
    let can_close = alphabet.tokens > 0 && alphabet.spells(&only.statement().condition());
    let has_limits = demands.iter().any(|demand| demand.is_wanted() && !demand.limits.is_empty());
    if can_close && (has_limits || demands.iter().any(|demand| !demand.is_wanted())) {
        objects = groups::as_one(scenes, &objects.literals(), only);
    } else if has_limits {
        notes.push(
            "this model cannot be told that there is nothing else, so it may add objects to those counted".into(),
        );
    }
    let is_left = |literal: &Literal| {
        let is_spelt = alphabet.spells(&assertion(literal).statement().condition());
        !can_close && !literal.is_wanted() && is_spelt && !is_about(&layout, literal)
    };
    let grounded = Form::all([objects, remainder(&goal, &chosen, &is_left)]).expression();
    match grounded.concepts().len().max(layout.len()) {
        count if count > MAX_CONCEPTS => Err(GroundingError::TooManyConcepts { count }),
        _ => Ok(Plan { expression: grounded, notes }),
    }
}

/// Whether the firm terms are nothing but placed objects that have room.
fn is_a_layout(form: &Form) -> bool {
    let spot = |clause: Form| match clause {
        Form::Literal(literal) if literal.is_wanted() && literal.boxes.is_empty() => match assertion(&literal).single()
        {
            Some(Claim::Placed(description, point)) => Some((description, point.map(grid::steps))),
            _ => None,
        },
        _ => None,
    };
    let firm = form.keeping(Literal::is_firm).into_clauses();
    firm.into_iter().map(spot).collect::<Option<Vec<_>>>().is_some_and(|mut objects| {
        objects.dedup();
        let has_firm_choice = |part: &Form| part.is_choice() && part.literals().into_iter().any(Literal::is_firm);
        let spots: Vec<_> = objects.into_iter().map(|object| object.1).collect();
        !crowding::is_crowded(&spots) && !has_firm_choice(form) && !form.parts().iter().any(has_firm_choice)
    })
}

/// Chooses the branches: if it can, those in which placed objects are clear of each other.
fn cast(goal: &Goal, stage: Stage) -> Result<Casting, GroundingError> {
    let clear = branches::choose(&[goal], &Stage { crowds: Crowds::Refused, ..stage }, &mut Budget::full());
    match clear.ok().flatten() {
        Some(casting) => Ok(casting),
        None => branches::choose(&[goal], &stage, &mut Budget::full())?.ok_or_else(|| conflict::explain(goal, &stage)),
    }
}

/// The best solution of demands that have the `bare` one; `None` if they allow no object at all.
fn settle(mut demands: Vec<Demand>, bare: Solution, stage: Stage) -> Option<Solution> {
    // Room to spare can rule out an alternative that the bare rules allow, so it is asked for first.
    let best = |demands: &[Demand], budget: &mut Budget| {
        let ways =
            [(Crowds::Refused, true), (Crowds::Separated, true), (Crowds::Refused, false), (Crowds::Separated, false)];
        ways.into_iter().find_map(|(crowds, is_roomy)| {
            solver::solve(demands, &Stage { crowds, ..stage }, is_roomy, budget).ok().flatten()
        })
    };
    if !bare.objects.is_empty() {
        return best(&demands, &mut Budget::full()).or(Some(bare));
    }
    // Where nothing is asked for, objects are drawn from the prior until some are allowed.
    const TRIES: usize = 200;
    let (asked, budget) = (demands.len(), &mut Budget::full());
    (0..=TRIES).find_map(|attempt| {
        let random = &mut stage.random(Draw::Prior, [attempt, 0]);
        let count = [1, 1, 2, 2, 2, 3, 3, 4][random.below(8)];
        let look =
            |_| Description { colour: Some(random.below(stage.colours)), shape: Some(random.below(stage.shapes)) };
        let looks: Vec<_> = if attempt < TRIES { (0..count).map(look).collect() } else { vec![Description::default()] };
        demands.truncate(asked);
        demands.extend(looks.into_iter().map(Demand::present));
        if attempt < TRIES { best(&demands, budget) } else { best(&demands, &mut Budget::full()) }
    })
}

/// A layout of the solution or, if that is crowded, of one that chose other sides for its neighbours and has more room.
fn lay_out(demands: &[Demand], solution: Solution, stage: Stage) -> (Solution, Vec<Placement>) {
    const TRIES: usize = 40;
    let has_neighbours = demands.iter().any(|demand| demand.statement.ties.iter().any(|tie| tie.1 == Tie::NextTo));
    let (mut layout, mut solution, budget) = (layout::draw(&solution, &stage), solution, &mut Budget::full());
    for attempt in 0..TRIES {
        if !has_neighbours
            || closest(&layout) >= crowding::APART
            || !solution.moved.is_empty()
            || layout.len() > MAX_COUNT
        {
            break;
        }
        let stage = Stage { seed: stage.random(Draw::Retry, [attempt, 0]).bits(), ..stage };
        let other = solver::solve(demands, &stage, attempt % 2 == 0, budget).ok().flatten();
        let Some(other) = other.filter(|other| !other.objects.is_empty()) else { continue };
        let other_layout = layout::draw(&other, &stage);
        if closest(&other_layout) > closest(&layout) {
            (solution, layout) = (other, other_layout);
        }
    }
    (solution, layout)
}

fn closest(layout: &[Placement]) -> i32 {
    crowding::closest(&layout.iter().map(|object| object.centre.map(grid::steps)).collect::<Vec<_>>())
}

fn notes(scenes: &Scenes, solution: &Solution, layout: &[Placement]) -> Vec<String> {
    let moved = solution.moved.iter().filter_map(|&(index, from)| {
        let (object, [x, y]) = (&solution.objects[index], solution.objects[index].position?);
        let typed = scenes.concept(Claim::Placed(object.description, from));
        Some(format!("`{}` was too close to another object, and was moved to ({x}, {y})", typed.name()))
    });
    let crowded =
        (closest(layout) < crowding::CROWDED).then(|| "there is no room to keep every object clear of the rest".into());
    moved.chain(crowded).collect()
}

/// Whether a literal is a relation between objects of the layout, or is about where one stands. The layout has settled
/// it, and to push against it would push against them.
fn is_about(layout: &[Placement], literal: &Literal) -> bool {
    let (subject, object) = match assertion(literal).single() {
        Some(Claim::Related(subject, _, object)) => (subject, object),
        Some(Claim::Placed(_, at)) => return layout.iter().any(|it| distance(it.centre, at) <= 2.0 * PLACE_TOLERANCE),
        _ => return false,
    };
    let fitting = |end: Description| (0..layout.len()).filter(move |&index| layout[index].description.implies(end));
    fitting(subject.description).any(|first| fitting(object.description).any(|second| first != second))
}

/// What the sampler still has to do in the chosen branches: the weak terms, and the firm ones that are left to it.
fn remainder(goal: &Goal, chosen: &Chosen, is_left: &dyn Fn(&Literal) -> bool) -> Form {
    match (&goal.role, goal.form) {
        (Role::Weak, form) => form.clone(),
        (_, form @ Form::Literal(_)) => form.keeping(is_left),
        (Role::Any(id), _) => remainder(&goal.parts[chosen[id]], chosen, is_left),
        _ => Form::all(goal.parts.iter().map(|part| remainder(part, chosen, is_left))),
    }
}

/// The same form in an order that owes nothing to the typed one.
fn sorted(form: &Form) -> Form {
    let mut parts: Vec<_> = form.parts().iter().map(sorted).collect();
    // Words come before numbers, so that dragging an object or a weight does not reorder the terms.
    sort_by_key(&mut parts, |part| {
        let text = part.keeping(Literal::is_firm).expression().canonical();
        (text.replace(|c: char| !c.is_alphabetic(), ""), text)
    });
    match form {
        Form::Literal(_) => form.clone(),
        Form::All(_) => Form::All(parts),
        Form::Any(_, weight) => Form::Any(parts, *weight),
    }
}
