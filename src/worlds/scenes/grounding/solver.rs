//! Picks a condition of every rule so that all can hold at once.

use super::cast::{self, Cast, Object};
use super::crowding;
use super::goals::Demand;
use super::grid::{Area, Bounds, Gap};
use super::rules::{Condition, Rule, rules};
use super::stage::{Budget, Crowds, GroundingError, Stage};
use crate::concept::Point;
use crate::worlds::scenes::description::Description;

/// Objects, and limits within which any layout of them meets the demands.
pub struct Solution {
    pub objects: Vec<Object>,
    pub limits: Limits,
    /// The gaps that were picked.
    pub gaps: Vec<Gap>,
    /// The placed objects that were moved apart, and where each was.
    pub moved: Vec<(usize, Point)>,
}

#[derive(Clone)]
pub struct Limits {
    pub bounds: Bounds,
    /// Every colour with every shape.
    kinds: Vec<(usize, usize)>,
    /// For each object and kind, whether the object may be of that kind.
    allowed: Vec<bool>,
}

impl Limits {
    /// The colours and shapes that fit a description, each with whether the object may have them.
    pub fn kinds(&self, object: usize, description: Description) -> impl Iterator<Item = ((usize, usize), bool)> {
        let kinds = self.kinds.iter().copied().zip(self.allowed[object * self.kinds.len()..].iter().copied());
        kinds.filter(move |&((colour, shape), _)| description.fits(colour, shape))
    }

    fn count(&self, object: usize, description: Description) -> usize {
        self.kinds(object, description).filter(|&(_, is_allowed)| is_allowed).count()
    }
}

/// A solution, if there is one; with `is_roomy`, one in which every gap has its roomy width.
pub fn solve(
    demands: &[Demand],
    stage: &Stage,
    is_roomy: bool,
    budget: &mut Budget,
) -> Result<Option<Solution>, GroundingError> {
    cast::search(demands, stage, budget, &mut |cast, budget| solve_cast(demands, cast, stage, is_roomy, budget))
}

fn solve_cast(
    demands: &[Demand],
    mut cast: Cast,
    stage: &Stage,
    is_roomy: bool,
    budget: &mut Budget,
) -> Result<Option<Solution>, GroundingError> {
    let moved = match stage.crowds {
        Crowds::Refused if crowding::is_crowded(&crowding::placed_spots(&cast.objects)) => return Ok(None),
        Crowds::Refused | Crowds::Allowed => Vec::new(),
        Crowds::Separated => crowding::separate(&mut cast.objects, Area::square(stage.range)),
    };
    let objects = &cast.objects;
    let kinds: Vec<_> = stage.kinds().collect();
    let fit = |object: &Object| {
        kinds.iter().map(|&(colour, shape)| object.description.fits(colour, shape)).collect::<Vec<_>>()
    };
    let allowed = objects.iter().flat_map(fit).collect();
    let limits = Limits { bounds: Bounds::new(objects.iter().map(|object| object.room(stage))), kinds, allowed };
    budget.spend(500 + limits.bounds.size() + 100 * objects.len())?;

    let rules = rules(demands, &cast, stage, budget)?;
    let mut search = Search { is_roomy, budget, gaps: Vec::new(), dead_end: None };
    let mut rules: Vec<&Rule> = rules.iter().collect();
    Ok(search.satisfy(&mut rules, limits)?.map(|limits| Solution {
        objects: cast.objects,
        limits,
        gaps: search.gaps,
        moved,
    }))
}

struct Search<'a> {
    is_roomy: bool,
    budget: &'a mut Budget,
    gaps: Vec<Gap>,
    /// The rule that last had no condition left. Trying it first after each step back finds the choice that is to
    /// blame without trying every combination of those that are not.
    dead_end: Option<&'a Rule>,
}

impl<'a> Search<'a> {
    fn satisfy(&mut self, mut rules: &mut [&'a Rule], mut limits: Limits) -> Result<Option<Limits>, GroundingError> {
        if let Some(failed) = self.dead_end {
            self.budget.spend(rules.len())?;
            if let Some(place) = rules.iter().position(|&rule| std::ptr::eq(rule, failed)) {
                rules[..=place].rotate_right(1);
            }
        }
        while let Some((&mut rule, rest)) = rules.split_first_mut() {
            rules = rest;
            self.budget.spend(50 * rule.len())?;
            if let Some(&met) = rule.iter().find(|&&condition| self.is_ensured(condition, &limits)) {
                self.note(met);
                continue;
            }
            let possible: Rule =
                rule.iter().copied().filter(|&condition| self.is_possible(condition, &limits)).collect();
            let Some((&last, others)) = possible.split_last() else {
                self.dead_end = Some(rule);
                return Ok(None);
            };
            for &condition in others {
                self.budget.spend(500 + limits.bounds.size())?;
                let (mut trial, picked) = (limits.clone(), self.gaps.len());
                self.require(condition, &mut trial)?;
                if let Some(found) = self.satisfy(rules, trial)? {
                    return Ok(Some(found));
                }
                self.gaps.truncate(picked);
            }
            self.require(last, &mut limits)?;
            if !others.is_empty() {
                return self.satisfy(rules, limits);
            }
        }
        Ok(Some(limits))
    }

    fn width(&self, gap: Gap) -> i32 {
        if self.is_roomy { gap.roomy } else { gap.least }
    }

    fn is_ensured(&self, condition: Condition, limits: &Limits) -> bool {
        match condition {
            Condition::Gap(gap) => limits.bounds.ensures(gap, self.width(gap)),
            Condition::Unlike(object, description) => limits.count(object, description) == 0,
        }
    }

    fn is_possible(&self, condition: Condition, limits: &Limits) -> bool {
        match condition {
            Condition::Gap(gap) => limits.bounds.allows(gap, self.width(gap)),
            Condition::Unlike(object, description) => {
                limits.count(object, description) < limits.count(object, Description::default())
            }
        }
    }

    fn require(&mut self, condition: Condition, limits: &mut Limits) -> Result<(), GroundingError> {
        self.note(condition);
        match condition {
            Condition::Gap(gap) => limits.bounds.require(gap, self.width(gap)),
            Condition::Unlike(object, description) => {
                for (is_allowed, &(colour, shape)) in
                    limits.allowed[object * limits.kinds.len()..].iter_mut().zip(&limits.kinds)
                {
                    *is_allowed &= !description.fits(colour, shape);
                }
            }
        }
        self.budget.spend(limits.bounds.size() / 4)
    }

    fn note(&mut self, condition: Condition) {
        if let Condition::Gap(gap) = condition {
            self.gaps.push(gap);
        }
    }
}
