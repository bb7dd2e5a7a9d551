//! Reads the objects in a picture from its pixels alone.
//!
//! Each patch of colour is fitted with the renderer's three shapes, free in place, size, softness and contrast. It is
//! an object if one shape and one colour explain it well, and clearly better than any other.

mod candidate;
mod chroma;
#[cfg(test)]
mod distortions;
mod ground;
mod patch;
mod template;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use crate::concept::Point;
use crate::worlds::scenes::scene::{Object, SIZE};
use candidate::Measures;

// The limits were set on rendered and distorted scenes, never on a model's samples. Do not ease them to pass a model.

/// Objects at the least separation hide up to about a quarter of each other.
const MAX_HIDDEN: f32 = 0.3;
/// Clipping moves a hue by up to 6°. A mix of the two nearest colours is 22° from each.
const MAX_HUE_ERROR: f32 = 15.0;
/// A mix of two distant colours can have the hue of a third, but only about 0.6 of its strength.
const MIN_STRENGTH: f32 = 0.7;
/// A blur of 1.2 pixels, beyond which a cube's corners melt.
const MAX_SOFTNESS: f32 = 1.4;
/// About half way from flat paint to a rendered object.
const MIN_SHADING: f32 = 0.55;
/// Outlines bent by half a pixel reach 0.2. Bent by 1.5 pixels they are typically at 0.36.
const MAX_MISFIT: f32 = 0.23;
/// Distorted shapes reach 0.2. Half-and-half mixes start at 0.39.
const MAX_AMBIGUITY: f32 = 0.3;
/// 15% either way, and the error of the measurement.
const SIZES: RangeInclusive<f32> = 0.78..=1.22;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// The well-formed objects.
    pub objects: Vec<Object>,
    /// Everything else that is not ground or shadow.
    pub malformed: Vec<Malformed>,
}

impl Reading {
    /// Whether the picture shows at least one object, and nothing but well-formed objects.
    pub fn well_formed(&self) -> bool {
        !self.objects.is_empty() && self.malformed.is_empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Malformed {
    pub centre: Point,
    pub flaw: Flaw,
}

/// The first test that something failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Flaw {
    /// It shares too much of its outline with another object, or lies partly outside the picture.
    Fused,
    /// Its hue lies between two colours.
    MixedColour,
    /// Its colour is too weak: a ghost, or a mix of distant colours.
    Faint,
    Blurred,
    /// No shape explains its outline and its shading.
    Shapeless,
    /// It lies between two shapes.
    MixedShape,
    WrongSize,
    /// A mark on the ground with no colour, or a pixel that is not a number.
    Mark,
}

/// Whether pictures of this width and height can be read.
pub fn can_read([width, height]: [usize; 2]) -> bool {
    width == height && width.is_multiple_of(SIZE)
}

/// A larger picture, averaged down to the size at which the limits were set.
pub fn shrunk(pixels: &[f32]) -> Vec<f32> {
    let side = (pixels.len() / 3).isqrt();
    assert!(3 * side * side == pixels.len() && can_read([side; 2]), "the judge reads squares of a multiple of {SIZE}");
    let (scale, mut small) = (side / SIZE, vec![0.0; 3 * SIZE * SIZE]);
    for (index, value) in pixels.iter().enumerate() {
        let [x, y] = [index / 3 % side, index / 3 / side].map(|along| along / scale);
        small[3 * (y * SIZE + x) + index % 3] += value / scale.pow(2) as f32;
    }
    small
}

/// Reads the sRGB values of a square, line by line. They are clipped to 0 to 1, as a screen would show them.
///
/// # Panics
/// If the picture has a size that it [cannot read](can_read).
pub fn read(pixels: &[f32]) -> Reading {
    let pixels = shrunk(pixels);
    let mut reading = Reading::default();
    if let Some(index) = pixels.iter().position(|value| !value.is_finite()) {
        let centre = [index / 3 % SIZE, index / 3 / SIZE].map(|at| at as f32 / SIZE as f32);
        reading.malformed.push(Malformed { centre, flaw: Flaw::Mark });
        return reading;
    }
    let pixels: Vec<_> = pixels.as_chunks::<3>().0.iter().map(|rgb| rgb.map(|value| value.clamp(0.0, 1.0))).collect();
    let tints = chroma::tints(&pixels);
    let candidates = candidate::find(&tints);
    for candidate in &candidates {
        let object = candidate.object();
        match flaw(candidate.measure(&tints)) {
            None => reading.objects.push(object),
            Some(flaw) => reading.malformed.push(Malformed { centre: object.centre, flaw }),
        }
    }
    let marks = ground::marks(&pixels, &candidates);
    reading.malformed.extend(marks.into_iter().map(|centre| Malformed { centre, flaw: Flaw::Mark }));
    reading
}

fn flaw(measures: Measures) -> Option<Flaw> {
    let tests = [
        (measures.hidden <= MAX_HIDDEN, Flaw::Fused),
        (measures.hue_error <= MAX_HUE_ERROR, Flaw::MixedColour),
        (measures.strength >= MIN_STRENGTH, Flaw::Faint),
        (measures.softness <= MAX_SOFTNESS, Flaw::Blurred),
        (measures.shading >= MIN_SHADING, Flaw::Shapeless),
        (measures.misfit <= MAX_MISFIT, Flaw::Shapeless),
        (measures.ambiguity <= MAX_AMBIGUITY, Flaw::MixedShape),
        (SIZES.contains(&measures.size), Flaw::WrongSize),
    ];
    tests.into_iter().find(|(passed, _)| !passed).map(|(_, flaw)| flaw)
}
