//! Finds the clauses to blame when there is no layout.

use super::goals::{Goal, Role};
use super::{Budget, Stage, branches};

/// The names of clauses of an impossible goal that conflict. Each is needed, unless the budget ran out first.
pub fn clauses(goal: &Goal, stage: &Stage) -> Vec<String> {
    let goals = split(goal);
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
            return blamed.into_iter().map(|clause| goals[clause].form.expression().canonical()).collect();
        }
        run = run.div_ceil(2);
    }
}

/// The smallest parts that must all hold.
fn split<'a>(goal: &'a Goal) -> Vec<&'a Goal<'a>> {
    match goal.role {
        Role::All if !goal.form.parts().is_empty() && !goal.form.is_choice() => {
            goal.parts.iter().flat_map(split).collect()
        }
        _ => vec![goal],
    }
}
