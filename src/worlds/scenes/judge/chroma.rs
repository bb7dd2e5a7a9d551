//! Colour apart from brightness. Ground, shadows and highlights are all neutral, so only paint is left.

use std::array;

use crate::worlds::scenes::render::PAINTS;

/// A colour's place in the plane across the grey axis. Its angle is the hue.
pub fn chroma([red, green, blue]: [f32; 3]) -> [f32; 2] {
    [red - (green + blue) / 2.0, (green - blue) * 0.75f32.sqrt()]
}

/// In degrees.
pub fn hue_difference(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[0] * b[1] - a[1] * b[0]).atan2(dot(a, b)).abs().to_degrees()
}

/// How much of a colour's paint is in a pixel: in a rendered scene, the tone of the sprite's fragment.
pub fn tone(pixel: [f32; 3], colour: usize) -> f32 {
    let paint = chroma(PAINTS[colour]);
    dot(chroma(pixel), paint) / dot(paint, paint)
}

fn dot(a: [f32; 2], b: [f32; 2]) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

#[derive(Clone, Copy)]
pub struct Tint {
    pub chroma: [f32; 2],
    /// The colour of the vocabulary that is nearest in hue.
    pub colour: usize,
    /// The [`tone`] of that colour.
    pub tone: f32,
}

pub fn tints(pixels: &[[f32; 3]]) -> Vec<Tint> {
    let paints = PAINTS.map(chroma);
    let inverse_lengths = paints.map(|paint| dot(paint, paint).sqrt().recip());
    let tint = |&pixel| {
        let chroma = chroma(pixel);
        let along: [f32; PAINTS.len()] = array::from_fn(|colour| dot(chroma, paints[colour]) * inverse_lengths[colour]);
        let colour = (1..along.len()).fold(0, |best, colour| if along[colour] > along[best] { colour } else { best });
        Tint { chroma, colour, tone: along[colour] * inverse_lengths[colour] }
    };
    pixels.iter().map(tint).collect()
}
