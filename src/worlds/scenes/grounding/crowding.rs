//! Objects that were placed too close for both to be drawn.

use super::cast::Object;
use super::grid::{Area, Spot, distance, point, steps};
use crate::concept::Point;

/// Training never had centres closer than this.
pub const APART: i32 = steps(0.23);
/// A little closer is still drawn well, and is not worth overruling the user for.
pub const CROWDED: i32 = steps(0.21);

/// The least distance between two of the spots.
pub fn closest(spots: &[Spot]) -> i32 {
    let each = (0..spots.len()).flat_map(|first| (0..first).map(move |second| distance(spots[first], spots[second])));
    each.min().unwrap_or(i32::MAX)
}

pub fn is_crowded(spots: &[Spot]) -> bool {
    closest(spots) < CROWDED
}

pub fn placed_spots(objects: &[Object]) -> Vec<Spot> {
    objects.iter().filter_map(Object::spot).collect()
}

/// Pushes each close pair of placed objects apart, along the line between them. Returns the index of each that moved,
/// and where it was.
pub fn separate(objects: &mut [Object], range: Area) -> Vec<(usize, Point)> {
    const ROUNDS: usize = 100;
    let mut spots = placed_spots(objects);
    let pairs: Vec<_> = (0..spots.len()).flat_map(|second| (0..second).map(move |first| [first, second])).collect();
    for round in 0..ROUNDS {
        if !is_crowded(&spots) {
            break;
        }
        for &[first, second] in &pairs {
            let mut line = [0, 1].map(|axis| spots[second][axis] - spots[first][axis]);
            let shortfall = APART - distance(spots[first], spots[second]);
            if shortfall > APART - CROWDED {
                // Objects at one point have no line between them, and too many in a row must leave it.
                line[0] += i32::from(line == [0, 0]);
                line[1] += if round < ROUNDS / 10 { 0 } else { [-10, 10][second % 2] };
                let length = distance(line, [0, 0]).max(1);
                for (end, sign) in [(first, -1), (second, 1)] {
                    let step = line.map(|along| sign * along * (shortfall + 2) / (2 * length));
                    spots[end] = range.clamp([0, 1].map(|axis| spots[end][axis] + step[axis]));
                }
            }
        }
    }
    let placed = objects.iter_mut().enumerate().filter(|(_, object)| object.position.is_some());
    let moved = placed.zip(spots).filter(|((_, object), spot)| object.spot() != Some(*spot));
    moved.filter_map(|((index, object), spot)| Some((index, object.position.replace(point(spot))?))).collect()
}
