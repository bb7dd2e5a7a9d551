//! Draws a position for each object, and a colour or a shape where some are ruled out.

use super::grid::{Area, Bounds, Spot, point, steps};
use super::solver::Solution;
use super::stage::{Draw, Stage};
use crate::concept::Point;
use crate::random::Random;
use crate::sorting::sort_by_key;
use crate::worlds::scenes::description::Description;

/// Objects whose centres are this far apart do not hide each other.
const SPACING: i32 = steps(0.24) + 1;
/// About as many objects as can keep that spacing; for more, a fresh start gains nothing.
const CAPACITY: usize = 12;

/// An object of a layout.
pub struct Placement {
    pub description: Description,
    pub centre: Point,
    pub weight: f32,
}

/// Every object of the solution, in an order that does not depend on where they are.
pub fn draw(solution: &Solution, stage: &Stage) -> Vec<Placement> {
    let objects = &solution.objects;
    let mut free: Vec<usize> = (0..objects.len()).filter(|&index| objects[index].position.is_none()).collect();
    sort_by_key(&mut free, |&index| stage.random(Draw::Order, [objects[index].name, 0]).bits());
    let taken = super::crowding::placed_spots(objects);

    let floor = Floor { bounds: widened(solution), taken, free, range: Area::square(stage.range) };
    let attempt = |number| {
        floor.arrange(objects.iter().map(|object| stage.random(Draw::Position, [object.name, number])).collect())
    };
    let mut spots = attempt(0);
    for number in 1..if floor.free.len() <= CAPACITY { 8 } else { 1 } {
        let spacing = floor.spacing(&spots);
        if spacing == SPACING {
            break;
        }
        // A slight gain is not worth moving everything while an object is being dragged.
        let other = attempt(number);
        if floor.spacing(&other) >= SPACING.min(spacing + 10) {
            spots = other;
        }
    }

    let mut order: Vec<usize> = (0..objects.len()).collect();
    sort_by_key(&mut order, |&index| (objects[index].position.is_some(), objects[index].name));
    let placement = |index: usize| {
        let centre = objects[index].position.or(spots[index].map(point)).expect("an object is placed or free");
        let centre = centre.map(|at| at.clamp(stage.range[0], stage.range[1]));
        // Half a push draws half an object, so a weight under 1 is taken half way back to it.
        let weight = objects[index].weight.max(objects[index].weight.midpoint(1.0));
        Placement { description: describe(solution, index, stage), centre, weight }
    };
    order.into_iter().map(placement).collect()
}

/// Widens all the gaps together, a little at a time, so that those in a chain share what room there is.
fn widened(solution: &Solution) -> Bounds {
    const ROUNDS: i32 = 16;
    let mut bounds = solution.limits.bounds.clone();
    for round in 1..=ROUNDS {
        for &gap in &solution.gaps {
            let width = gap.least + (gap.roomy - gap.least) * round / ROUNDS;
            if !bounds.ensures(gap, width) && bounds.allows(gap, width) {
                bounds.require(gap, width);
            }
        }
    }
    bounds
}

/// The object's description, narrowed just enough that nothing which fits it is ruled out.
fn describe(solution: &Solution, object: usize, stage: &Stage) -> Description {
    let typed = solution.objects[object].description;
    let kinds = |description| solution.limits.kinds(object, description);
    let allowed: Vec<_> = kinds(typed).filter(|&(_, is_allowed)| is_allowed).map(|(kind, _)| kind).collect();
    let drawn = stage.random(Draw::Kind, [solution.objects[object].name, 0]).below(allowed.len());
    let (colour, shape) = allowed.get(drawn).copied().unzip();
    [typed, Description { colour, ..typed }, Description { shape, ..typed }]
        .into_iter()
        .find(|&description| kinds(description).all(|(_, is_allowed)| is_allowed))
        .unwrap_or(Description { colour, shape })
}

struct Floor {
    bounds: Bounds,
    taken: Vec<Spot>,
    /// The objects to place, in the order to place them.
    free: Vec<usize>,
    range: Area,
}

impl Floor {
    /// A spot for each free object, from a stream of its own.
    fn arrange(&self, mut streams: Vec<Random>) -> Vec<Option<Spot>> {
        const CANDIDATES: usize = 48;
        let mut spots = vec![None; streams.len()];
        for &object in &self.free {
            let room = self.bounds.room(object, &spots);
            // An object takes the first of a fixed list of spots that will do, so it holds still while others move.
            let mut candidates: Vec<Spot> =
                (0..CANDIDATES).map(|_| anywhere(self.range, &mut streams[object])).collect();
            candidates.retain(|&spot| room.clamp(spot) == spot);
            candidates.extend((0..CANDIDATES).map(|_| anywhere(room, &mut streams[object])));
            let shortfall = |&spot: &Spot| SPACING.pow(2) - self.clearance(object, spot, &spots).min(SPACING.pow(2));
            spots[object] = candidates.into_iter().min_by_key(shortfall);
        }
        self.spread(&mut spots, &mut streams);
        spots
    }

    /// While any objects are too close, those with near neighbours step away from them, by less each round.
    fn spread(&self, spots: &mut [Option<Spot>], streams: &mut [Random]) {
        const ROUNDS: i32 = 40;
        const NEAR: i32 = SPACING + steps(0.04);
        for round in 0..ROUNDS {
            if self.spacing(spots) == SPACING {
                return;
            }
            let stride = steps(0.12) * (ROUNDS - round) / ROUNDS;
            for &object in &self.free {
                let Some(spot) = spots[object] else { continue };
                let room = self.bounds.room(object, spots);
                let steps = [(); 5].map(|()| room.clamp(anywhere(Area::around(spot, stride), &mut streams[object])));
                let shortfall = |&spot: &Spot| NEAR.pow(2) - self.clearance(object, spot, spots).min(NEAR.pow(2));
                spots[object] = [spot].into_iter().chain(steps).min_by_key(shortfall);
            }
        }
    }

    /// The squared distance from a spot for the object to the nearest other object.
    fn clearance(&self, object: usize, [x, y]: Spot, spots: &[Option<Spot>]) -> i32 {
        let others = spots[..object].iter().chain(&spots[object + 1..]).flatten().chain(&self.taken);
        others.map(|other| (other[0] - x).pow(2) + (other[1] - y).pow(2)).min().unwrap_or(i32::MAX)
    }

    /// The least distance from a free object to another object, up to `SPACING`.
    fn spacing(&self, spots: &[Option<Spot>]) -> i32 {
        let clearances = self.free.iter().filter_map(|&object| Some(self.clearance(object, spots[object]?, spots)));
        clearances.fold(SPACING.pow(2), i32::min).isqrt()
    }
}

fn anywhere(area: Area, random: &mut Random) -> Spot {
    [0, 1].map(|axis| area.from[axis] + random.below((area.to[axis] - area.from[axis]) as usize + 1) as i32)
}
