//! One lit, anti-aliased object and its shadow, ray-traced apart from its colour and from the rest of the scene.

use std::ops::Range;

use super::camera::{self, EYE, Vector};
use super::scene::SIZE;
use super::solid::{Hit, Solid};
use crate::concept::Point;

/// Unit vectors towards the key light, high on the left, and the fill light, low on the right.
const KEY: Vector = Vector::new(-0.58, 0.77, 0.266);
const FILL: Vector = Vector::new(0.87, 0.2, 0.45);
/// The normal that mirrors the key light into the eye.
const MIRROR: Vector = Vector::new(-0.321, 0.719, 0.616);
/// How far an object can extend from its centre, in units across and down.
const REACH: [f32; 2] = [8.4, 9.6];
/// Samples along each side of a pixel that has an edge in it.
const EDGE_SAMPLES: usize = 4;

/// What an object puts in one pixel: `tone · paint + gloss + (1 − coverage) · what is behind`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fragment {
    pub coverage: f32,
    pub tone: f32,
    pub gloss: f32,
}

pub struct Sprite {
    solid: Solid,
    /// The picture's side, in pixels.
    size: usize,
    /// In units.
    centre: [f32; 2],
    /// In the world.
    position: Vector,
}

impl Sprite {
    pub fn new(shape: usize, centre: Point, size: usize) -> Self {
        let (solid, centre) = (Solid::ALL[shape], centre.map(|fraction| fraction * SIZE as f32));
        Self { solid, size, centre, position: camera::unproject(centre[0], centre[1], solid.half_height()) }
    }

    /// Visits the column, row and fragment of every pixel that the object covers.
    pub fn fragments(&self, mut visit: impl FnMut(usize, usize, Fragment)) {
        let [columns, rows] =
            [0, 1].map(|axis| self.span(self.centre[axis] - REACH[axis], self.centre[axis] + REACH[axis]));
        let faces_along = |row: usize| {
            let face = |column: usize| self.hit(column as f32, row as f32).map(|hit| hit.face);
            (columns.start..=columns.end).map(face).collect::<Vec<_>>()
        };
        let mut above = faces_along(rows.start);
        for row in rows {
            let below = faces_along(row + 1);
            for (at, column) in columns.clone().enumerate() {
                let smooth = [above[at + 1], below[at], below[at + 1]] == [above[at]; 3];
                if !smooth {
                    visit(column, row, self.sample(column, row, EDGE_SAMPLES));
                } else if above[at].is_some() {
                    visit(column, row, self.sample(column, row, 1));
                }
            }
            above = below;
        }
    }

    /// Visits the column and row of every pixel of ground near the object, with the share of brightness it keeps.
    pub fn shadow(&self, mut visit: impl FnMut(usize, usize, f32)) {
        let [x, y] = self.centre;
        for row in self.span(y - 4.0, y + 12.0) {
            for column in self.span(x - 12.0, x + 20.0) {
                let [across, down] = [column, row].map(|pixel| (pixel as f32 + 0.5) * self.pixel());
                let point = camera::unproject(across, down, 0.0) - self.position;
                let (miss, travelled) = self.solid.clearance(point, KEY);
                let penumbra = 1.0 + 0.13 * travelled;
                let cast = fade(miss, -penumbra, penumbra) / (1.0 + 0.025 * travelled);
                let contact = fade(self.solid.footprint_distance(point), -2.0, 3.6);
                visit(column, row, (1.0 - 0.42 * cast) * (1.0 - 0.36 * contact));
            }
        }
    }

    /// The side of a pixel, in units.
    fn pixel(&self) -> f32 {
        SIZE as f32 / self.size as f32
    }

    /// The pixels of a row or a column that touch an interval of units.
    fn span(&self, from: f32, to: f32) -> Range<usize> {
        ((from / self.pixel()) as usize).min(self.size)..((to / self.pixel()).ceil() as usize).min(self.size)
    }

    /// `x` and `y` are in pixels.
    fn hit(&self, x: f32, y: f32) -> Option<Hit> {
        self.solid.hit(EYE - self.position, camera::ray(x * self.pixel(), y * self.pixel()))
    }

    /// The mean over a grid of `side` by `side` rays. The grid is sheared so that no two share a row or a column,
    /// which gives upright edges `side²` levels.
    fn sample(&self, column: usize, row: usize, side: usize) -> Fragment {
        let share = ((side * side) as f32).recip();
        let mut sum = Fragment::default();
        for i in 0..side {
            for j in 0..side {
                let [x, y] = [i * side + j, j * side + side - 1 - i].map(|step| (step as f32 + 0.5) * share);
                if let Some(hit) = self.hit(column as f32 + x, row as f32 + y) {
                    let (tone, gloss) = self.shade(hit);
                    sum.coverage += share;
                    sum.tone += share * tone;
                    sum.gloss += share * gloss;
                }
            }
        }
        sum
    }

    fn shade(&self, Hit { normal, level, .. }: Hit) -> (f32, f32) {
        let sky = 0.13 + 0.05 * normal.y;
        let light = sky + 0.98 * normal.dot(KEY).max(0.0) + 0.09 * normal.dot(FILL).max(0.0);
        // The square root stands in for the sRGB curve. The ground hides more of the sky from the lower parts.
        let tone = light.sqrt().min(1.0) * (0.93 + 0.07 * level);
        let facing = normal.dot(MIRROR).max(0.0);
        let gloss = match self.solid {
            Solid::Sphere => 0.8 * facing.powi(32) + 0.08 * facing.powi(4),
            Solid::Cylinder if normal.y == 0.0 => 0.16 * (facing / Vector { y: 0.0, ..MIRROR }.length()).powi(16),
            Solid::Cylinder => 0.3,
            Solid::Cube => 0.15 * normal.y,
        };
        (tone * (1.0 - gloss), gloss)
    }
}

/// A smooth step from 1 at `from` down to 0 at `to`.
fn fade(value: f32, from: f32, to: f32) -> f32 {
    let part = ((to - value) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::worlds::scenes::scene::{RANGE, SHAPES};

    /// Every shape in the corners, along the sides and in the middle of the range.
    fn sprites() -> impl Iterator<Item = Sprite> {
        let stops = [RANGE[0], 0.5, RANGE[1]];
        (0..SHAPES.len() * 9).map(move |case| Sprite::new(case / 9, [stops[case % 3], stops[case / 3 % 3]], SIZE))
    }

    #[test]
    fn the_whole_object_is_drawn_about_its_centre() {
        for sprite in sprites() {
            let (mut area, mut moment) = (0.0, [0.0; 2]);
            sprite.fragments(|column, row, Fragment { coverage, .. }| {
                area += coverage;
                moment = [moment[0] + coverage * (column as f32 + 0.5), moment[1] + coverage * (row as f32 + 0.5)];
            });
            assert!((0..2).all(|axis| (moment[axis] / area - sprite.centre[axis]).abs() < 0.1));

            for step in 0..=200 {
                let (along, [x, y]) = (step as f32 / 100.0 - 1.0, sprite.centre);
                let border = [[along, -1.0], [along, 1.0], [-1.0, along], [1.0, along]];
                assert!(border.iter().all(|[u, v]| sprite.hit(x + u * REACH[0], y + v * REACH[1]).is_none()));
            }
        }
    }

    #[test]
    fn a_shadow_fades_out_before_its_box_ends() {
        for sprite in sprites() {
            let mut kept = [[None; SIZE]; SIZE];
            sprite.shadow(|column, row, share| kept[row][column] = Some(share));
            for (row, column) in (1..SIZE - 1).flat_map(|row| (1..SIZE - 1).map(move |column| (row, column))) {
                let around =
                    [kept[row - 1][column], kept[row + 1][column], kept[row][column - 1], kept[row][column + 1]];
                if let Some(share) = kept[row][column].filter(|_| around.contains(&None)) {
                    assert!(share > 0.99, "{:?} at {:?} keeps {share} at {column}, {row}", sprite.solid, sprite.centre);
                }
            }
        }
    }
}
