//! Geometry in whole thousandths of the picture, so that a layout is exact and the same on every platform.

use crate::concept::Point;
use crate::expression::Region;

pub type Spot = [i32; 2];

const STEPS: i32 = 1000;

pub const fn steps(fraction: f32) -> i32 {
    (fraction * STEPS as f32).round() as i32
}

pub fn point(spot: Spot) -> Point {
    spot.map(|steps| steps as f32 / STEPS as f32)
}

pub fn distance(from: Spot, to: Spot) -> i32 {
    ((from[0] - to[0]).pow(2) + (from[1] - to[1]).pow(2)).isqrt()
}

/// A box with its edges; empty if they cross.
#[derive(Clone, Copy, PartialEq)]
pub struct Area {
    pub from: Spot,
    pub to: Spot,
}

impl From<Region> for Area {
    fn from(region: Region) -> Self {
        Self { from: region.from.map(steps), to: region.to.map(steps) }
    }
}

impl Area {
    pub const PICTURE: Self = Self { from: [0; 2], to: [STEPS; 2] };

    pub fn square([low, high]: [f32; 2]) -> Self {
        Self { from: [steps(low); 2], to: [steps(high); 2] }
    }

    pub fn around(centre: Spot, reach: i32) -> Self {
        Self { from: centre.map(|at| at - reach), to: centre.map(|at| at + reach) }
    }

    pub fn meet(self, other: Self) -> Self {
        Self {
            from: [0, 1].map(|axis| self.from[axis].max(other.from[axis])),
            to: [0, 1].map(|axis| self.to[axis].min(other.to[axis])),
        }
    }

    pub fn contains(self, other: Self) -> bool {
        self.meet(other) == other
    }

    pub fn extent(self, axis: usize) -> i32 {
        self.to[axis] - self.from[axis]
    }

    pub fn has_inside(self) -> bool {
        (0..2).all(|axis| self.extent(axis) >= 2)
    }

    pub fn clamp(self, spot: Spot) -> Spot {
        [0, 1].map(|axis| spot[axis].clamp(self.from[axis], self.to[axis]))
    }
}

/// That one node lie beyond another along an axis.
#[derive(Clone, Copy)]
pub struct Gap {
    pub axis: usize,
    pub low: usize,
    pub high: usize,
    /// By at least this much, which may be negative.
    pub least: i32,
    /// And by this much, where there is room.
    pub roomy: i32,
}

/// All that a set of gaps implies about each pair of nodes (a simple temporal network, Dechter et al. 1991).
/// The last node is the picture's corner. Nodes placed in any order, each within its `room`, never meet a dead end.
#[derive(Clone)]
pub struct Bounds {
    nodes: usize,
    /// For each axis, low node and high node, the least that the high one lies beyond the low one.
    least: Vec<i32>,
}

impl Bounds {
    /// A node inside each area, and the corner.
    pub fn new(areas: impl Iterator<Item = Area>) -> Self {
        let areas: Vec<Area> = areas.chain([Area::around([0, 0], 0)]).collect();
        let mut least = Vec::new();
        for axis in 0..2 {
            for (low, below) in areas.iter().enumerate() {
                let beyond =
                    |(high, above): (usize, &Area)| if high == low { 0 } else { above.from[axis] - below.to[axis] };
                least.extend(areas.iter().enumerate().map(beyond));
            }
        }
        Self { nodes: areas.len(), least }
    }

    /// The work of copying it, or of adding a gap.
    pub fn size(&self) -> usize {
        self.least.len()
    }

    fn index(&self, axis: usize, low: usize, high: usize) -> usize {
        (axis * self.nodes + low) * self.nodes + high
    }

    fn least(&self, axis: usize, low: usize, high: usize) -> i32 {
        self.least[self.index(axis, low, high)]
    }

    pub fn ensures(&self, gap: Gap, width: i32) -> bool {
        self.least(gap.axis, gap.low, gap.high) >= width
    }

    pub fn allows(&self, gap: Gap, width: i32) -> bool {
        self.least(gap.axis, gap.high, gap.low) + width <= 0
    }

    /// Requires the gap at a width that it `allows`.
    pub fn require(&mut self, Gap { axis, low, high, .. }: Gap, width: i32) {
        for before in 0..self.nodes {
            let to_high = self.least(axis, before, low) + width;
            if to_high > self.least(axis, before, high) {
                for after in 0..self.nodes {
                    let index = self.index(axis, before, after);
                    self.least[index] = self.least[index].max(to_high + self.least(axis, high, after));
                }
            }
        }
    }

    /// Where a node may stand, given where the others that have a spot do.
    pub fn room(&self, node: usize, spots: &[Option<Spot>]) -> Area {
        let others = spots.iter().chain(&[Some([0, 0])]).enumerate().filter(|&(other, _)| other != node);
        others.filter_map(|(other, spot)| Some((other, (*spot)?))).fold(Area::PICTURE, |room, (other, spot)| {
            room.meet(Area {
                from: [0, 1].map(|axis| spot[axis] + self.least(axis, other, node)),
                to: [0, 1].map(|axis| spot[axis] - self.least(axis, node, other)),
            })
        })
    }
}
