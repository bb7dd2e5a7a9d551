//! Which objects a set of demands is about.

use super::goals::Demand;
use super::grid::{Area, steps};
use super::{Stage, descriptions};
use crate::concept::Point;
use crate::worlds::scenes::claim::Claim;
use crate::worlds::scenes::description::Description;

pub struct Object {
    pub description: Description,
    /// Where the user placed it, if they did.
    pub position: Option<Point>,
    /// The boxes that it is in, met together; for a placed object, its one spot.
    pub area: Area,
    /// The largest of the demands that name it.
    pub weight: f32,
    /// Names its random streams. It depends neither on positions nor on objects of other descriptions.
    pub name: usize,
}

impl Object {
    /// Where its centre may be.
    pub fn room(&self, stage: &Stage) -> Area {
        if self.position.is_some() { self.area } else { self.area.meet(Area::square(stage.range)) }
    }

    fn can_enter(&self, area: Area, stage: &Stage) -> bool {
        if self.position.is_some() { area.contains(self.area) } else { self.room(stage).meet(area).has_inside() }
    }
}

/// One object for each description, and another only where one cannot serve: at both ends of a relation, at two
/// positions, or in two boxes that do not meet. `None` if an object has nowhere to stand.
pub fn cast(demands: &[Demand], stage: &Stage) -> Option<Vec<Object>> {
    let mut objects: Vec<Object> = Vec::new();
    let wanted = || demands.iter().filter(|demand| demand.is_wanted());
    for demand in wanted() {
        if let Claim::Placed(description, point) = demand.claim {
            let spot = Area::around(point.map(steps), 0);
            if !demand.area.contains(spot) {
                return None;
            }
            if !objects.iter().any(|object| object.description == description && object.position == Some(point)) {
                add(&mut objects, description, Some(point), spot, stage);
            }
        }
    }
    for demand in wanted().filter(|demand| demand.needs_layout()) {
        let mut other_end = None;
        for description in descriptions(demand.claim) {
            let serves = |&index: &usize| {
                let object = &objects[index];
                object.description == description && Some(index) != other_end && object.can_enter(demand.area, stage)
            };
            let found = (0..objects.len()).find(serves);
            let index = found.unwrap_or_else(|| add(&mut objects, description, None, Area::PICTURE, stage));
            let object = &mut objects[index];
            if !object.can_enter(demand.area, stage) {
                return None;
            }
            object.area = object.area.meet(demand.area);
            object.weight = object.weight.max(demand.weight);
            other_end = Some(index);
        }
    }
    Some(objects)
}

fn add(
    objects: &mut Vec<Object>,
    description: Description,
    position: Option<Point>,
    area: Area,
    stage: &Stage,
) -> usize {
    let twins = objects.iter().filter(|object| object.description == description).count();
    let [colour, shape] = [description.colour, description.shape].map(|part| part.map_or(0, |index| index + 1));
    let name = (twins * (stage.colours + 1) + colour) * (stage.shapes + 1) + shape;
    objects.push(Object { description, position, area, weight: 0.0, name });
    objects.len() - 1
}
