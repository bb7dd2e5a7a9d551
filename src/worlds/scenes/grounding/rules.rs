//! Turns demands into rules on the objects of a cast.

use super::cast::Object;
use super::goals::Demand;
use super::grid::{Area, Gap, steps};
use super::{Budget, Draw, GroundingError, Stage, implies, overlaps};
use crate::worlds::scenes::claim::Claim;
use crate::worlds::scenes::description::{Description, Relation};

const MARGIN: i32 = steps(Relation::MARGIN);
/// Covers the rounding of placed objects to the grid.
const ROUNDING: i32 = 2;
/// The sampler puts an object a pixel or two off, so a relation should hold, or fail, by well over its margin.
const ROOMY_LEAD: i32 = steps(0.15);
const ROOMY_LAG: i32 = steps(0.1);
/// How far a centre should keep from the edge of a box, inside or out, for most of the object to be on that side.
const ROOMY_EDGE: i32 = steps(0.07);

#[derive(Clone, Copy)]
pub enum Condition {
    Gap(Gap),
    /// The object's colour and shape do not fit the description.
    Unlike(usize, Description),
}

/// Conditions of which one must hold, the best first.
pub type Rule = Vec<Condition>;

pub fn rules(
    demands: &[Demand],
    objects: &[Object],
    stage: &Stage,
    budget: &mut Budget,
) -> Result<Vec<Rule>, GroundingError> {
    let mut writer = Writer { objects, stage, rules: Vec::new() };
    (0..objects.len()).for_each(|object| writer.keep_inside(object));
    for (number, demand) in demands.iter().enumerate() {
        let written = writer.rules.len();
        match (demand.claim, demand.is_wanted()) {
            (Claim::Related(subject, relation, object), true) => {
                writer.relate([subject, object], relation, demand.area, number)
            }
            (Claim::Related(subject, relation, object), false) => {
                writer.unrelate([subject, object], relation, demand.area, number)
            }
            (Claim::Object(description), false) => writer.exclude(description, demand.area, number),
            (Claim::Placed(description, point), false) => {
                writer.exclude(description, demand.area.meet(Area::around(point.map(steps), MARGIN)), number);
            }
            _ => {}
        }
        budget.spend(10 * objects.len() + 150 * (writer.rules.len() - written))?;
    }
    // Rules that leave no choice go first, as they narrow the choices of the rest.
    writer.rules.sort_by_key(|rule| rule.len() > 1);
    Ok(writer.rules)
}

struct Writer<'a> {
    objects: &'a [Object],
    stage: &'a Stage,
    rules: Vec<Rule>,
}

impl Writer<'_> {
    fn keep_inside(&mut self, object: usize) {
        let Object { position: None, area, .. } = self.objects[object] else { return };
        for outward in self.ways_out(object, area) {
            // The reverse of being at least 1 beyond an edge is being at least 1 short of it.
            let least = 2 - outward.least;
            let inward = Gap { low: outward.high, high: outward.low, least, roomy: least + ROOMY_EDGE, ..outward };
            self.rules.push(vec![Condition::Gap(inward)]);
        }
    }

    /// Some pair stands in the relation.
    fn relate(&mut self, ends: [Description; 2], relation: Relation, area: Area, number: usize) {
        let pairs = self.pairs(ends, |object, end| object.description == end && area.contains(object.area));
        if pairs.iter().any(|&pair| self.holds_as_placed(pair, relation) == Some(true)) {
            return;
        }
        let movable = pairs.into_iter().filter(|&pair| self.holds_as_placed(pair, relation).is_none());
        let mut rule: Rule =
            movable.map(|pair| Condition::Gap(lead(pair, relation, MARGIN + ROUNDING, ROOMY_LEAD))).collect();
        self.stage.random(Draw::Alternative, [number, 0]).shuffle(&mut rule);
        self.rules.push(rule);
    }

    /// No pair stands in the relation.
    fn unrelate(&mut self, ends: [Description; 2], relation: Relation, area: Area, number: usize) {
        for pair @ [subject, object] in self.pairs(ends, |object, end| overlaps(object.description, end)) {
            let lag = match self.holds_as_placed(pair, relation) {
                Some(false) => continue,
                Some(true) => None,
                None => Some(lead([object, subject], relation, ROUNDING - MARGIN, ROOMY_LAG)),
            };
            self.avoid(&[(subject, ends[0]), (object, ends[1])], lag, area, number);
        }
    }

    /// No object in the area fits the description.
    fn exclude(&mut self, description: Description, area: Area, number: usize) {
        for (index, object) in self.objects.iter().enumerate() {
            if overlaps(object.description, description) {
                self.avoid(&[(index, description)], None, area, number);
            }
        }
    }

    /// One of the objects does not fit the description beside it or is outside the area, or else there is the `lag`.
    fn avoid(&mut self, suspects: &[(usize, Description)], lag: Option<Gap>, area: Area, number: usize) {
        let mut ways_out: Vec<Gap> = suspects.iter().flat_map(|&(object, _)| self.ways_out(object, area)).collect();
        self.stage.random(Draw::Alternative, [number, self.objects[suspects[0].0].name]).shuffle(&mut ways_out);
        // The colour and shape of a placed object are left to the sampler, so they are the last thing to rely on.
        let objects = self.objects;
        let unlike = |is_placed: bool| {
            let may_differ = move |&&(index, description): &&(usize, Description)| {
                let object = &objects[index];
                object.position.is_some() == is_placed && !implies(object.description, description)
            };
            suspects.iter().filter(may_differ).map(|&(object, description)| Condition::Unlike(object, description))
        };
        let rule =
            unlike(false).chain(lag.into_iter().chain(ways_out).map(Condition::Gap)).chain(unlike(true)).collect();
        self.rules.push(rule);
    }

    /// The gaps that put an object beyond an edge of the area, other than the picture's own edges.
    fn ways_out(&self, object: usize, area: Area) -> Vec<Gap> {
        let corner = self.objects.len();
        let spare = if self.objects[object].position.is_some() { 0 } else { ROOMY_EDGE };
        let mut gaps = Vec::new();
        for axis in 0..2 {
            let mut push = |low, high, least| gaps.push(Gap { axis, low, high, least, roomy: least + spare });
            if area.from[axis] > Area::PICTURE.from[axis] {
                push(object, corner, 1 - area.from[axis]);
            }
            if area.to[axis] < Area::PICTURE.to[axis] {
                push(corner, object, 1 + area.to[axis]);
            }
        }
        gaps
    }

    /// The pairs of different objects that `suit` the two ends of a relation.
    fn pairs(&self, ends: [Description; 2], suit: impl Fn(&Object, Description) -> bool) -> Vec<[usize; 2]> {
        let [subjects, objects] = ends
            .map(|end| (0..self.objects.len()).filter(|&index| suit(&self.objects[index], end)).collect::<Vec<_>>());
        let pairs = subjects.iter().flat_map(|&subject| objects.iter().map(move |&object| [subject, object]));
        pairs.filter(|[subject, object]| subject != object).collect()
    }

    fn holds_as_placed(&self, [subject, object]: [usize; 2], relation: Relation) -> Option<bool> {
        Some(relation.holds(self.objects[subject].position?, self.objects[object].position?))
    }
}

/// The gap by which the subject lies beyond the object in the relation's direction.
fn lead([subject, object]: [usize; 2], relation: Relation, least: i32, roomy: i32) -> Gap {
    let (axis, low, high) = match relation {
        Relation::LeftOf => (0, subject, object),
        Relation::RightOf => (0, object, subject),
        Relation::Behind => (1, subject, object),
        Relation::InFrontOf => (1, object, subject),
    };
    Gap { axis, low, high, least, roomy }
}
