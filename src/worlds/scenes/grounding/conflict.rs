//! Finds the clauses to blame when there is no layout.

use super::branches;
use super::goals::{Demand, Goal, Role};
use super::grid::Area;
use super::stage::{Budget, GroundingError, Stage};

/// The error for an impossible goal.
pub fn explain(goal: &Goal, stage: &Stage) -> GroundingError {
    let (blamed, [low, high]) = (clauses(goal, stage), stage.range);
    let is_out_of_range =
        |demand: &Demand| demand.is_wanted() && !demand.area.meet(Area::square(stage.range)).has_inside();
    let misses_range = blamed.iter().flat_map(|clause| clause.demands()).any(is_out_of_range);
    GroundingError::Impossible {
        clauses: blamed.iter().map(|clause| clause.form.expression().canonical()).collect(),
        cause: if misses_range { format!(": an object's centre lies from {low} to {high}") } else { String::new() },
    }
}

/// The clauses of an impossible goal that conflict. Each is needed, unless the budget ran out first.
fn clauses<'a>(goal: &'a Goal, stage: &Stage) -> Vec<&'a Goal<'a>> {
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
            return blamed.into_iter().map(|clause| goals[clause]).collect();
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
