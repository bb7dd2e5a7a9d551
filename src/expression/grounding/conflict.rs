//! Finds the clauses to blame when there is no layout.

use super::goals::{Goal, Role};
use super::{Budget, Stage, branches, with_children};
use crate::concept::Vocabulary;
use crate::expression::Expression;

/// The names of clauses of an impossible goal that conflict. Each is needed, unless the budget ran out first.
pub fn clauses(goal: &Goal, stage: &Stage, vocabulary: &Vocabulary) -> Vec<String> {
    let (names, goals): (Vec<_>, Vec<_>) = split(goal).into_iter().unzip();
    let mut budget = Budget::full();
    let mut blamed: Vec<usize> = (0..goals.len()).collect();
    // Leaving out long runs first clears the many innocent clauses in few searches.
    let mut run = blamed.len().div_ceil(2);
    loop {
        let before = blamed.len();
        let mut start = 0;
        while start < blamed.len() {
            let rest = [&blamed[..start], &blamed[blamed.len().min(start + run)..]].concat();
            let kept: Vec<&Goal> = rest.iter().map(|&clause| goals[clause]).collect();
            match branches::choose(&kept, stage, &mut budget) {
                Ok(None) => blamed = rest,
                _ => start += run,
            }
        }
        if budget.0 == 0 || (run == 1 && blamed.len() == before) {
            return blamed.into_iter().map(|clause| names[clause].canonical(vocabulary)).collect();
        }
        run = run.div_ceil(2);
    }
}

/// The smallest parts that must all hold, each with an expression that has the NOTs, weights and boxes above it.
fn split<'a>(goal: &'a Goal) -> Vec<(Expression, &'a Goal<'a>)> {
    let Role::All = goal.role else { return vec![(goal.expression.clone(), goal)] };
    let wrap = |(name, part)| match goal.expression {
        Expression::Mean(_) => (name, part),
        outer => (with_children(outer, vec![name]), part),
    };
    goal.parts.iter().flat_map(split).map(wrap).collect()
}
