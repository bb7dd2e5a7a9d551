//! Chooses a branch of each OR so that a layout exists. Trying branches in a seeded order makes each that works
//! as likely as the next.

use std::collections::BTreeMap;

use super::goals::{Demand, Goal, Role};
use super::grid::Area;
use super::solver::{Solution, solve};
use super::stage::{Budget, Crowds, Draw, GroundingError, Stage};
use crate::worlds::scenes::description::Description;
use crate::worlds::scenes::statement::Place;

/// The branch taken, by the number of its `Role::Any`.
pub type Chosen = BTreeMap<usize, usize>;

pub struct Casting {
    pub chosen: Chosen,
    pub demands: Vec<Demand>,
    pub solution: Solution,
}

/// A casting that meets all the goals, if there is one.
pub fn choose(goals: &[&Goal], stage: &Stage, budget: &mut Budget) -> Result<Option<Casting>, GroundingError> {
    let mut progress = Progress::default();
    goals.iter().for_each(|goal| progress.adopt(goal));
    Search { stage, budget, dead_ends: Vec::new() }.extend(progress, true)
}

#[derive(Clone, Default)]
struct Progress<'a> {
    demands: Vec<Demand>,
    undecided: Vec<(usize, &'a Goal<'a>)>,
}

impl<'a> Progress<'a> {
    fn adopt(&mut self, goal: &'a Goal) {
        match &goal.role {
            Role::Demand(demand) if !self.demands.contains(demand) => self.demands.push(demand.clone()),
            Role::Any(id) => self.undecided.push((*id, goal)),
            _ => goal.parts.iter().for_each(|part| self.adopt(part)),
        }
    }

    /// The demands that no later choice can make easier, as a second object of one description can a relation.
    fn firm_demands(&self) -> Vec<Demand> {
        let may_add_a_twin = |demand: &&Demand| {
            let named = &demand.statement.objects;
            let is_plain = named.len() == 1 || (named.len() == 2 && named[0] != named[1]);
            !is_plain || demand.area != Area::PICTURE || named.iter().any(|named| named.place != Place::Anywhere)
        };
        let later = self.undecided.iter().flat_map(|(_, goal)| goal.demands()).filter(|demand| demand.is_wanted());
        let twins = later.filter(may_add_a_twin).flat_map(|demand| &demand.statement.objects);
        let twins: Vec<_> = twins.map(|named| named.description).collect();
        let may_ease = |Demand { statement, limits, .. }: &Demand, is_wanted| match is_wanted {
            true => !statement.ties.is_empty() && statement.objects.iter().any(|it| twins.contains(&it.description)),
            false => !limits.is_empty(),
        };
        self.demands.iter().filter(|demand| !may_ease(demand, demand.is_wanted())).cloned().collect()
    }
}

struct Search<'a> {
    stage: &'a Stage,
    budget: &'a mut Budget,
    /// The ORs that have run out of branches. Deciding them first spares the search from trying
    /// every combination of ORs that have nothing to do with the failure.
    dead_ends: Vec<usize>,
}

impl Search<'_> {
    fn extend(&mut self, mut progress: Progress, has_new_demands: bool) -> Result<Option<Casting>, GroundingError> {
        self.budget.spend(500 + 10 * (progress.demands.len() + progress.undecided.len()))?;
        if progress.undecided.is_empty() {
            let solution = solve(&progress.demands, self.stage, false, self.budget)?;
            if self.stage.crowds == Crowds::Refused && solution.as_ref().is_some_and(|it| it.objects.is_empty()) {
                // The search that is fussy about crowds also passes over branches that allow no object at all.
                let with_one = [&progress.demands[..], &[Demand::present(Description::default())]].concat();
                if solve(&with_one, self.stage, false, self.budget)?.is_none() {
                    return Ok(None);
                }
            }
            return Ok(solution.map(|solution| Casting { chosen: Chosen::new(), demands: progress.demands, solution }));
        }
        if has_new_demands {
            self.budget.spend(100 * progress.undecided.len())?;
            if solve(&progress.firm_demands(), self.stage, false, self.budget)?.is_none() {
                return Ok(None);
            }
        }
        let place = |id: &usize| progress.undecided.iter().position(|(other, _)| other == id);
        let (id, goal) = progress.undecided.remove(self.dead_ends.iter().find_map(place).unwrap_or(0));
        let mut branches: Vec<usize> = (0..goal.parts.len()).collect();
        self.stage.random(Draw::Branch, [id, 0]).shuffle(&mut branches);
        for branch in branches {
            let mut next = progress.clone();
            next.adopt(&goal.parts[branch]);
            let has_new_demands = next.demands.len() > progress.demands.len();
            if let Some(mut casting) = self.extend(next, has_new_demands)? {
                casting.chosen.insert(id, branch);
                return Ok(Some(casting));
            }
        }
        if !self.dead_ends.contains(&id) {
            self.dead_ends.push(id);
        }
        Ok(None)
    }
}
