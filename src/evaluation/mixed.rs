//! Random expressions that mix the operators, for any world.

use crate::concept::Concept;
use crate::expression::{Expression, Region};
use crate::random::Random;

/// The numbers of operators that are measured.
pub const OPERATORS: [usize; 4] = [2, 3, 4, 5];

pub struct Mixer<'a> {
    pub concept: &'a dyn Fn(&mut Random) -> Concept,
    /// Whether an expression is true of the witness: a picture that the data could hold.
    pub holds: &'a dyn Fn(&Expression) -> bool,
    pub has_boxes: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    And,
    Or,
    Not,
    Weight,
    Box,
}

impl Mixer<'_> {
    /// An expression that is true of the witness, with that many operators of at least two kinds. A concept is used
    /// twice only where there are too few.
    pub fn expression(&self, operators: usize, random: &mut Random) -> Expression {
        const FUSSY_TRIES: usize = 200;
        let attempt = |number: usize| {
            let mut used = Vec::new();
            let tree = self.tree(operators, None, &mut used, random);
            let is_mixed = operators < 2 || used.iter().any(|&operator| operator != used[0]);
            let is_varied = number > FUSSY_TRIES || tree.concepts().len() == tree.lower().literals().len();
            (is_mixed && is_varied && (self.holds)(&tree)).then_some(tree)
        };
        (0..).find_map(attempt).expect("half of all expressions hold")
    }

    fn tree(
        &self,
        operators: usize,
        above: Option<Operator>,
        used: &mut Vec<Operator>,
        random: &mut Random,
    ) -> Expression {
        use Operator::{And, Box, Not, Or, Weight};
        if operators == 0 {
            return (self.concept)(random).into();
        }
        // A weight or a box goes on one concept, so that it is never multiplied or cut down to nothing.
        let mut choices = vec![And, And, And, Or, Or];
        choices.extend([Not; 3].iter().filter(|_| above != Some(Not)));
        choices.extend([Weight].iter().chain(self.has_boxes.then_some(&Box)).filter(|_| operators == 1));
        let operator = choices[random.below(choices.len())];
        used.push(operator);
        let second = if matches!(operator, And | Or) { random.below(operators) } else { 0 };
        let first = self.tree(operators - 1 - second, Some(operator), used, random);
        match operator {
            And => Expression::all(vec![first, self.tree(second, Some(operator), used, random)]),
            Or => Expression::any(vec![first, self.tree(second, Some(operator), used, random)]),
            Not => Expression::Not(first.into()),
            Weight => first.weighted([0.75, 1.5, 2.0][random.below(3)]),
            Box => {
                let (axis, mut half) = (random.below(2), Region { from: [0.0; 2], to: [1.0; 2] });
                *if random.chance(0.5) { &mut half.from[axis] } else { &mut half.to[axis] } = 0.5;
                Expression::Within(first.into(), half)
            }
        }
    }
}
