//! The `grounded` method. Concepts about the same objects depend on each other given the picture, but not given the
//! layout; so draw a layout that satisfies them, and ask for its objects by position.
//!
//! `goals` reads what an expression asks for, `branches` chooses among its ORs, `cast` decides which objects there
//! are, `rules` turns the demands into alternatives, `solver` picks a consistent set, and `layout` draws positions.

mod branches;
mod cast;
mod conflict;
mod goals;
mod grid;
mod layout;
mod rules;
mod solver;
#[cfg(test)]
mod tests;

use crate::concept::Point;
use crate::expression::{Expression, Form, MAX_CONCEPTS};
use crate::random::Random;
use crate::worlds::scenes::claim::Claim;
use crate::worlds::scenes::description::Description;
use crate::worlds::scenes::vocabulary::Scenes;
use goals::{Demand, Goal, Role};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GroundingError {
    /// The canonical text of clauses that no layout satisfies together, though one does without any one of them.
    #[error("no layout satisfies `{}`", clauses.join("` together with `"))]
    Impossible { clauses: Vec<String> },
    #[error("with its objects placed, the expression has {count} distinct concepts: the limit is {MAX_CONCEPTS}")]
    TooManyConcepts { count: usize },
    #[error("the expression has too many alternatives to search for a layout: simplify it, or use the `sum` method")]
    TooManyAlternatives,
}

/// Replaces the unplaced objects and the relations by placed objects that satisfy them.
pub fn ground(expression: &Expression, scenes: &Scenes, seed: u64) -> Result<Expression, GroundingError> {
    let Scenes { colours, shapes, range } = scenes;
    let sorted = sorted(&expression.lower());
    let goal = Goal::new(&sorted);
    let demands = goal.demands();
    if !demands.iter().any(Demand::needs_layout) {
        return Ok(expression.clone());
    }

    let stage = Stage { colours: colours.len(), shapes: shapes.len(), range: *range, seed };
    let Some(plan) = branches::choose(&[&goal], &stage, &mut Budget::full())? else {
        return Err(GroundingError::Impossible { clauses: conflict::clauses(&goal, &stage) });
    };
    // Room to spare can rule out an alternative that the bare rules allow, so it is asked for first.
    let roomy = solver::solve(&plan.demands, &stage, true, &mut Budget::full());
    let solution = roomy.ok().flatten().unwrap_or(plan.solution);

    let remainder = Remainder { demands: &demands, chosen: &plan.chosen, solution: &solution }.of(&goal);
    let taken: Vec<Point> = Goal::new(&remainder).demands().iter().filter_map(|demand| demand.position()).collect();

    let mut terms = layout::draw(&solution, &taken, &stage, scenes);
    if terms.is_empty() && remainder == sorted {
        return Ok(expression.clone());
    }
    terms.push(remainder.expression());
    let grounded = Expression::all(terms);
    match grounded.concepts().len() {
        count if count > MAX_CONCEPTS => Err(GroundingError::TooManyConcepts { count }),
        _ => Ok(grounded),
    }
}

/// The same form in an order that owes nothing to the typed one.
fn sorted(form: &Form) -> Form {
    let mut parts: Vec<_> = form.parts().iter().map(sorted).collect();
    // Words come before numbers, so that dragging an object or a weight does not reorder the terms.
    parts.sort_by_cached_key(|part| {
        let text = part.expression().canonical();
        (text.replace(|c: char| !c.is_alphabetic(), ""), text)
    });
    match form {
        Form::Literal(_) => form.clone(),
        Form::All(_) => Form::All(parts),
        Form::Any(_, weight) => Form::Any(parts, *weight),
    }
}

/// Finds what is left of an expression for the sampler, once the layout has taken its part.
struct Remainder<'a> {
    /// Those of every branch of the whole expression.
    demands: &'a [Demand],
    chosen: &'a branches::Chosen,
    solution: &'a solver::Solution,
}

impl Remainder<'_> {
    fn of(&self, goal: &Goal) -> Form {
        match goal.role {
            Role::Demand(demand) if self.solution.meets(&demand) => Form::NOTHING,
            Role::Any(id) if goal.demands().iter().any(|own| own.depends_on_layout(self.demands)) => {
                self.of(&goal.parts[self.chosen[&id]])
            }
            Role::Demand(_) | Role::Any(_) => goal.form.clone(),
            Role::All => Form::all(goal.parts.iter().map(|part| self.of(part))),
        }
    }
}

/// What every step of one grounding shares.
struct Stage {
    colours: usize,
    shapes: usize,
    range: [f32; 2],
    seed: u64,
}

/// Each use of chance has its own stream, so that a change to one part of an expression leaves the rest alone.
#[derive(Clone, Copy)]
enum Draw {
    Branch,
    Alternative,
    Kind,
    Order,
    Position,
}

impl Stage {
    fn random(&self, draw: Draw, name: [usize; 2]) -> Random {
        let layout = u64::from_le_bytes(*b"a layout");
        Random::new(&[self.seed, layout, draw as u64, name[0] as u64, name[1] as u64])
    }

    /// Every pair of a colour and a shape.
    fn kinds(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.colours).flat_map(|colour| (0..self.shapes).map(move |shape| (colour, shape)))
    }
}

/// Work left, in steps of about one arithmetic operation. ORs and NOTs can encode any problem of satisfiability, so
/// only a cap can bound the time.
struct Budget(usize);

impl Budget {
    fn full() -> Self {
        Self(4_000_000)
    }

    fn spend(&mut self, steps: usize) -> Result<(), GroundingError> {
        self.0 = self.0.saturating_sub(steps);
        if self.0 == 0 { Err(GroundingError::TooManyAlternatives) } else { Ok(()) }
    }
}

/// Whether everything that fits `narrow` fits `wide`.
fn implies(narrow: Description, wide: Description) -> bool {
    (wide.colour.is_none() || wide.colour == narrow.colour) && (wide.shape.is_none() || wide.shape == narrow.shape)
}

/// Whether something could fit both.
fn overlaps(first: Description, second: Description) -> bool {
    let agree = |a: Option<usize>, b: Option<usize>| a.zip(b).is_none_or(|(a, b)| a == b);
    agree(first.colour, second.colour) && agree(first.shape, second.shape)
}

/// The descriptions in a concept.
fn descriptions(concept: Claim) -> impl Iterator<Item = Description> {
    let found = match concept {
        Claim::Object(object) | Claim::Placed(object, _) => [Some(object), None],
        Claim::Related(subject, _, object) => [Some(subject), Some(object)],
    };
    found.into_iter().flatten()
}
