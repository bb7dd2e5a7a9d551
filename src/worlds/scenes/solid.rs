//! The geometry of the three shapes, each about its own centre.

use std::f32::consts::FRAC_1_SQRT_2;

use super::camera::Vector;

const CUBE_HALF_SIDE: f32 = 4.9;
const SPHERE_RADIUS: f32 = 6.4;
const CYLINDER_RADIUS: f32 = 4.5;
const CYLINDER_HALF_HEIGHT: f32 = 6.5;
const UP: Vector = Vector::new(0.0, 1.0, 0.0);
/// The normals of the cube's two visible sides. It stands corner-on, so that it shows three faces.
const CUBE_SIDES: [Vector; 2] =
    [Vector::new(-FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2), Vector::new(FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Solid {
    Cube,
    Sphere,
    Cylinder,
}

#[derive(Clone, Copy)]
pub struct Hit {
    /// Which smooth face was hit. A pixel that spans two has an edge in it.
    pub face: u8,
    pub normal: Vector,
    /// From -1 at the ground to 1 at the top.
    pub level: f32,
}

impl Solid {
    /// In the order of the vocabulary's shapes.
    pub const ALL: [Self; 3] = [Self::Cube, Self::Sphere, Self::Cylinder];

    pub fn half_height(self) -> f32 {
        match self {
            Self::Cube => CUBE_HALF_SIDE,
            Self::Sphere => SPHERE_RADIUS,
            Self::Cylinder => CYLINDER_HALF_HEIGHT,
        }
    }

    /// Where a ray from the camera, which is above and in front of the solid, first meets it.
    pub fn hit(self, origin: Vector, direction: Vector) -> Option<Hit> {
        let slab = |normal: Vector, half_width: f32| {
            let (start, slope) = (origin.dot(normal), direction.dot(normal).recip());
            [(half_width - start) * slope, (-half_width - start) * slope]
        };
        let level = |along: f32| (origin.y + direction.y * along) / self.half_height();
        let [top, bottom] = slab(UP, self.half_height());
        let cap = Hit { face: 0, normal: UP, level: 1.0 };
        match self {
            Self::Cube => {
                let [left, right] = CUBE_SIDES.map(|normal| slab(normal, CUBE_HALF_SIDE));
                let (side, enter) = if left[0] > right[0] { (0, left[0]) } else { (1, right[0]) };
                let wall = Hit { face: 1 + side, normal: CUBE_SIDES[usize::from(side)], level: level(enter) };
                (enter.max(top) < bottom.min(left[1]).min(right[1])).then_some(if top > enter { cap } else { wall })
            }
            Self::Sphere => {
                let ([enter, _], normal) = pierce_ball(origin, direction, SPHERE_RADIUS)?;
                Some(Hit { face: 0, normal, level: level(enter) })
            }
            Self::Cylinder => {
                let ([enter, leave], normal) = pierce_ball(flat(origin), flat(direction), CYLINDER_RADIUS)?;
                let wall = Hit { face: 1, normal, level: level(enter) };
                (enter.max(top) < bottom.min(leave)).then_some(if top > enter { cap } else { wall })
            }
        }
    }

    /// How far a point on the ground lies outside the patch that the solid darkens by standing there.
    pub fn footprint_distance(self, point: Vector) -> f32 {
        match self {
            Self::Cube => {
                let [left, right] = CUBE_SIDES.map(|normal| point.dot(normal).abs() - CUBE_HALF_SIDE);
                Vector::new(left.max(0.0), 0.0, right.max(0.0)).length() + left.max(right).min(0.0)
            }
            Self::Sphere => flat(point).length() - 0.55 * SPHERE_RADIUS,
            Self::Cylinder => flat(point).length() - CYLINDER_RADIUS,
        }
    }

    /// For the ray from a point on the ground towards a light: by about how much it misses the solid, negative if it
    /// is blocked, and how far it has gone by then.
    pub fn clearance(self, point: Vector, light: Vector) -> (f32, f32) {
        if self == Self::Sphere {
            let along = (-point.dot(light)).max(0.0);
            return ((point + light * along).length() - SPHERE_RADIUS, along);
        }
        let nearest_to_axis = -flat(point).dot(light) / flat(light).dot(light);
        let along = nearest_to_axis.clamp(0.0, 2.0 * self.half_height() / light.y);
        (self.footprint_distance(point + light * along), along)
    }
}

fn flat(vector: Vector) -> Vector {
    Vector { y: 0.0, ..vector }
}

/// Where a ray enters and leaves a ball about the origin, and the normal where it enters.
fn pierce_ball(origin: Vector, direction: Vector, radius: f32) -> Option<([f32; 2], Vector)> {
    // Working from the nearest point keeps precision with a distant eye, which the textbook discriminant loses.
    let inverse_square = direction.dot(direction).recip();
    let middle = -origin.dot(direction) * inverse_square;
    let nearest = origin + direction * middle;
    let depth_squared = radius * radius - nearest.dot(nearest);
    (depth_squared > 0.0).then(|| {
        let half_chord = (depth_squared * inverse_square).sqrt();
        ([middle - half_chord, middle + half_chord], (nearest - direction * half_chord) * radius.recip())
    })
}
