//! Turns demands into rules on the objects of a cast.

use super::cast::{Cast, Object};
use super::goals::Demand;
use super::grid::{Area, Gap, steps};
use super::stage::{Budget, Draw, GroundingError, Stage};
use crate::sorting::sort_by_key;
use crate::worlds::scenes::description::{Description, NEXT_TO, Relation};
use crate::worlds::scenes::statement::Tie;

const MARGIN: i32 = steps(Relation::MARGIN);
/// Covers the rounding of placed objects to the grid.
const ROUNDING: i32 = 2;
/// The sampler puts an object a pixel or two off, so a relation should hold, or fail, by well over its margin.
const ROOMY_LEAD: i32 = steps(0.15);
const ROOMY_LAG: i32 = steps(0.1);
/// How far a centre should keep from the edge of a box, inside or out, for most of the object to be on that side.
const ROOMY_EDGE: i32 = steps(0.07);

/// Neighbours stand along one axis, this far apart and this far out of line at most: each as the bare limit, and with
/// room to spare. The corner of the two is just within `NEXT_TO`.
const NEIGHBOUR_FROM: [i32; 2] = [steps(0.23), steps(0.24)];
const NEIGHBOUR_TO: [i32; 2] = [steps(0.305), steps(0.275)];
const NEIGHBOUR_ASIDE: [i32; 2] = [steps(0.12), steps(0.09)];
const STRANGERS: [i32; 2] = [steps(NEXT_TO) + ROUNDING, steps(NEXT_TO + 0.06)];

#[derive(Clone, Copy)]
pub enum Condition {
    Gap(Gap),
    /// The object's colour and shape do not fit the description.
    Unlike(usize, Description),
}

/// Conditions of which one must hold, the best first.
pub type Rule = Vec<Condition>;

pub fn rules(demands: &[Demand], cast: &Cast, stage: &Stage, budget: &mut Budget) -> Result<Vec<Rule>, GroundingError> {
    let mut writer = Writer { objects: &cast.objects, stage, rules: Vec::new(), number: 0 };
    (0..cast.objects.len()).for_each(|object| writer.keep_inside(object));
    for (number, (demand, roles)) in demands.iter().zip(&cast.roles).enumerate() {
        let written = writer.rules.len();
        writer.number = number;
        if demand.is_wanted() {
            writer.affirm(demand, roles)
        } else {
            writer.deny(demand)
        }
        budget.spend(10 * cast.objects.len() + 150 * (writer.rules.len() - written))?;
    }
    // Rules that leave no choice go first, as they narrow the choices of the rest.
    sort_by_key(&mut writer.rules, |rule| rule.len() > 1);
    Ok(writer.rules)
}

struct Writer<'a> {
    objects: &'a [Object],
    stage: &'a Stage,
    rules: Vec<Rule>,
    /// That of the demand being written.
    number: usize,
}

/// That the second object lie beyond the first along an axis.
fn gap(axis: usize, [low, high]: [usize; 2], [least, roomy]: [i32; 2]) -> Gap {
    Gap { axis, low, high, least, roomy }
}

/// The four ways for two objects to be that far apart.
fn apart([first, second]: [usize; 2], widths: [i32; 2]) -> Vec<Gap> {
    (0..2).flat_map(|axis| [[first, second], [second, first]].map(|pair| gap(axis, pair, widths))).collect()
}

impl Writer<'_> {
    fn keep_inside(&mut self, object: usize) {
        let Object { position: None, area, .. } = self.objects[object] else { return };
        for outward in self.ways_out(object, area) {
            // The reverse of being at least 1 beyond an edge is being at least 1 short of it.
            let least = 2 - outward.least;
            let roomy = least + ROOMY_EDGE.min(area.extent(outward.axis) / 10);
            self.rules.push(vec![Condition::Gap(gap(outward.axis, [outward.high, outward.low], [least, roomy]))]);
        }
    }

    fn affirm(&mut self, demand: &Demand, roles: &[usize]) {
        for &(subject, tie, object) in &demand.statement.ties {
            let pair = [roles[subject], roles[object]];
            match (self.holds_as_placed(pair, tie), tie) {
                (Some(true), _) => {}
                (Some(false), _) => self.rules.push(Vec::new()),
                (None, Tie::NextTo) => self.make_neighbours(pair),
                (None, _) => {
                    let lead = gap(usize::from(tie == Tie::Behind), pair, [MARGIN + ROUNDING, ROOMY_LEAD]);
                    self.rules.push(vec![Condition::Gap(lead)]);
                }
            }
        }
        for &(description, area) in &demand.limits {
            self.exclude(description, area, |object| !roles.contains(&object));
        }
    }

    fn make_neighbours(&mut self, pair: [usize; 2]) {
        let within = |widths: [i32; 2]| apart(pair, widths.map(|width| -width)).into_iter().map(Condition::Gap);
        self.rules.extend(within(NEIGHBOUR_TO).map(|condition| vec![condition]));
        let mut sides: Rule = apart(pair, NEIGHBOUR_FROM).into_iter().map(Condition::Gap).collect();
        self.stage.random(Draw::Alternative, [self.number, self.objects[pair[0]].name]).shuffle(&mut sides);
        self.rules.push(sides);
        // They are in line on one axis or on the other.
        let aside: Rule = within(NEIGHBOUR_ASIDE).collect();
        self.rules.extend([[0, 2], [0, 3], [1, 2], [1, 3]].map(|either| either.map(|index| aside[index]).to_vec()));
    }

    fn deny(&mut self, demand: &Demand) {
        let named = &demand.statement.objects;
        let kind @ (description, area) = (named[0].description, demand.area_of(&named[0]));
        let (objects, stage) = (self.objects, self.stage);
        let is_sure = |object: usize| objects[object].is_surely(kind, stage);
        match demand.statement.ties[..] {
            [(subject, tie, object)] => {
                self.untie([subject, object].map(|end| named[end].description), tie, demand.area)
            }
            _ if demand.limits.is_empty() => self.exclude(description, area, |_| true),
            _ => match (0..objects.len()).filter(|&object| is_sure(object)).count().cmp(&named.len()) {
                std::cmp::Ordering::Less => self.exclude(description, area, |object| !is_sure(object)),
                std::cmp::Ordering::Equal => self.rules.push(Vec::new()),
                std::cmp::Ordering::Greater => {}
            },
        }
    }

    /// No pair stands in the tie.
    fn untie(&mut self, ends: [Description; 2], tie: Tie, area: Area) {
        let objects = self.objects;
        let could_be =
            |end: Description| (0..objects.len()).filter(move |&it| objects[it].description.meet(end).is_some());
        let pairs = could_be(ends[0]).flat_map(|subject| could_be(ends[1]).map(move |object| [subject, object]));
        for pair @ [subject, object] in pairs.filter(|[subject, object]| subject != object) {
            let lags = match (self.holds_as_placed(pair, tie), tie) {
                (Some(false), _) => continue,
                (Some(true), _) => Vec::new(),
                (None, Tie::NextTo) => apart(pair, STRANGERS),
                (None, _) => {
                    vec![gap(usize::from(tie == Tie::Behind), [object, subject], [ROUNDING - MARGIN, ROOMY_LAG])]
                }
            };
            self.avoid(&[(subject, ends[0]), (object, ends[1])], lags, area);
        }
    }

    /// None of some objects fits the description in the area.
    fn exclude(&mut self, description: Description, area: Area, is_meant: impl Fn(usize) -> bool) {
        for (index, object) in self.objects.iter().enumerate() {
            if is_meant(index) && object.description.meet(description).is_some() {
                self.avoid(&[(index, description)], Vec::new(), area);
            }
        }
    }

    /// One of the objects does not fit the description beside it or is outside the area, or else there is a lag.
    fn avoid(&mut self, suspects: &[(usize, Description)], mut lags: Vec<Gap>, area: Area) {
        let mut ways_out: Vec<Gap> = suspects.iter().flat_map(|&(object, _)| self.ways_out(object, area)).collect();
        let random = &mut self.stage.random(Draw::Alternative, [self.number, self.objects[suspects[0].0].name]);
        random.shuffle(&mut ways_out);
        random.shuffle(&mut lags);
        let may_differ =
            suspects.iter().filter(|&&(it, description)| !self.objects[it].description.implies(description));
        let unlike = may_differ.map(|&(object, description)| Condition::Unlike(object, description));
        self.rules.push(unlike.chain(lags.into_iter().chain(ways_out).map(Condition::Gap)).collect());
    }

    /// The gaps that put an object beyond an edge of the area, other than the picture's own edges.
    fn ways_out(&self, object: usize, area: Area) -> Vec<Gap> {
        let corner = self.objects.len();
        let spare = if self.objects[object].position.is_some() { 0 } else { ROOMY_EDGE };
        let mut gaps = Vec::new();
        for axis in 0..2 {
            let mut push = |pair, least| gaps.push(gap(axis, pair, [least, least + spare]));
            if area.from[axis] > Area::PICTURE.from[axis] {
                push([object, corner], 1 - area.from[axis]);
            }
            if area.to[axis] < Area::PICTURE.to[axis] {
                push([corner, object], 1 + area.to[axis]);
            }
        }
        gaps
    }

    fn holds_as_placed(&self, [subject, object]: [usize; 2], tie: Tie) -> Option<bool> {
        Some(tie.holds(self.objects[subject].position?, self.objects[object].position?))
    }
}
