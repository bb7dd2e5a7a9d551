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

use super::{Expression, MAX_CONCEPTS};
use crate::concept::{Concept, Description, Point, Vocabulary};
use crate::random::Random;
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
pub fn ground(expression: &Expression, vocabulary: &Vocabulary, seed: u64) -> Result<Expression, GroundingError> {
    let Vocabulary::Scenes { colours, shapes, range } = vocabulary else { return Ok(expression.clone()) };
    let sorted = sorted(expression, vocabulary);
    let goal = Goal::new(&sorted);
    let demands = goal.demands();
    if !demands.iter().any(Demand::needs_layout) {
        return Ok(expression.clone());
    }

    let stage = Stage { colours: colours.len(), shapes: shapes.len(), range: *range, seed };
    let Some(plan) = branches::choose(&[&goal], &stage, &mut Budget::full())? else {
        return Err(GroundingError::Impossible { clauses: conflict::clauses(&goal, &stage, vocabulary) });
    };
    // Room to spare can rule out an alternative that the bare rules allow, so it is asked for first.
    let roomy = solver::solve(&plan.demands, &stage, true, &mut Budget::full());
    let solution = roomy.ok().flatten().unwrap_or(plan.solution);

    let remainder = Remainder { demands: &demands, chosen: &plan.chosen, solution: &solution }.of(&goal);
    let taken: Vec<Point> =
        remainder.iter().flat_map(|rest| Goal::new(rest).demands()).filter_map(|demand| demand.position()).collect();

    let mut terms = layout::draw(&solution, &taken, &stage);
    if terms.is_empty() && remainder.as_ref() == Some(&sorted) {
        return Ok(expression.clone());
    }
    terms.extend(remainder);
    let grounded = Expression::all(terms);
    match grounded.concepts().len() {
        count if count > MAX_CONCEPTS => Err(GroundingError::TooManyConcepts { count }),
        _ => Ok(grounded),
    }
}

/// The same expression in an order that owes nothing to the typed one.
fn sorted(expression: &Expression, vocabulary: &Vocabulary) -> Expression {
    let mut terms: Vec<_> = expression.children().iter().map(|term| sorted(term, vocabulary)).collect();
    // Words come before numbers, so that dragging an object or a weight does not reorder the terms.
    terms.sort_by_cached_key(|term| {
        let text = term.canonical(vocabulary);
        (text.replace(|c: char| !c.is_alphabetic(), ""), text)
    });
    with_children(expression, terms)
}

/// A node like `expression` over other children, of which a node that takes one must be given one.
fn with_children(expression: &Expression, mut children: Vec<Expression>) -> Expression {
    match *expression {
        Expression::Concept(concept) => Expression::Concept(concept),
        Expression::Weighted(_, weight) => children.remove(0).weighted(weight),
        Expression::Within(_, region) => Expression::Within(Box::new(children.remove(0)), region),
        Expression::Not(_) => Expression::Not(Box::new(children.remove(0))),
        Expression::And(_) => Expression::all(children),
        Expression::Or(_) => Expression::any(children),
        Expression::Mean(_) => Expression::Mean(children),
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
    fn of(&self, goal: &Goal) -> Option<Expression> {
        match goal.role {
            Role::Demand(demand) if self.solution.meets(&demand) => None,
            Role::Any(id) if goal.demands().iter().any(|own| own.depends_on_layout(self.demands)) => {
                self.of(&goal.parts[self.chosen[&id]])
            }
            Role::Demand(_) | Role::Any(_) | Role::Nothing => Some(goal.expression.clone()),
            Role::All => {
                let left: Vec<_> = goal.parts.iter().filter_map(|part| self.of(part)).collect();
                // The terms that stay in a MEAN keep the share that they had.
                let is_mean = matches!(goal.expression, Expression::Mean(_));
                let share = if is_mean { left.len() as f32 / goal.parts.len() as f32 } else { 1.0 };
                (!left.is_empty()).then(|| with_children(goal.expression, left).weighted(share))
            }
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
fn descriptions(concept: Concept) -> impl Iterator<Item = Description> {
    let found = match concept {
        Concept::Label(_) => [None, None],
        Concept::Object(object) | Concept::Placed(object, _) => [Some(object), None],
        Concept::Related(subject, _, object) => [Some(subject), Some(object)],
    };
    found.into_iter().flatten()
}
