//! The one camera. In the world, x points right, y up and z towards the viewer; the ground is y = 0.
//! At the middle of the picture, `SIZE` units span it.

use std::ops::{Add, Mul, Sub};

use super::scene::SIZE;

#[derive(Clone, Copy, Debug)]
pub struct Vector {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl Vector {
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

/// The sine and cosine of the 32° by which the camera looks down.
const SINE: f32 = 0.529_919;
const COSINE: f32 = 0.848_048;
/// From the eye to the origin. It makes an object a quarter larger at the front of the range than at the back.
const DISTANCE: f32 = 320.0;

pub const EYE: Vector = Vector::new(0.0, DISTANCE * SINE, DISTANCE * COSINE);

/// The direction from the eye through a point of the picture, given in units. Its length is close to 1.
pub fn ray(x: f32, y: f32) -> Vector {
    let middle = SIZE as f32 / 2.0;
    let (right, up) = ((x - middle) / DISTANCE, (middle - y) / DISTANCE);
    Vector::new(right, up * COSINE - SINE, -up * SINE - COSINE)
}

/// The point at `height` above the ground that is drawn at (`x`, `y`).
pub fn unproject(x: f32, y: f32, height: f32) -> Vector {
    let direction = ray(x, y);
    EYE + direction * ((height - EYE.y) / direction.y)
}
