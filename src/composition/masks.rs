//! Boxes as masks over a sample.

use crate::expression::{Boxed, Literal, Region};

/// How much of a literal's term applies to each value of a sample of this height, width and channels.
///
/// Bar-Tal et al. 2023: the boxed terms of one AND give `Σ mᵢΔᵢ / max(1, Σ mᵢ)`.
pub fn mask(literal: &Literal, [height, width, channels]: [usize; 3]) -> Vec<f32> {
    let at = |pixel: [usize; 2]| {
        let inside = |boxes: &[Region]| boxes.iter().map(|&it| coverage(it, pixel, [width, height])).product::<f32>();
        let overlap = |terms: &[Boxed]| terms.iter().map(|term| term.presence * inside(&term.boxes)).sum::<f32>();
        literal.overlaps.iter().fold(inside(&literal.boxes), |share, terms| share / overlap(terms).max(1.0))
    };
    (0..height * width).flat_map(|pixel| std::iter::repeat_n(at([pixel % width, pixel / width]), channels)).collect()
}

/// The share of a pixel that lies in the box.
fn coverage(Region { from, to }: Region, pixel: [usize; 2], size: [usize; 2]) -> f32 {
    let along = |axis: usize| {
        let clip = |edge: f32| (edge * size[axis] as f32 - pixel[axis] as f32).clamp(0.0, 1.0);
        clip(to[axis]) - clip(from[axis])
    };
    along(0) * along(1)
}

/// Whether the part of the picture that a literal's boxes share is narrower or lower than a pixel.
pub fn is_under_a_pixel(literal: &Literal, [height, width, _]: [usize; 3]) -> bool {
    [width, height].into_iter().enumerate().any(|(axis, pixels)| {
        let from = literal.boxes.iter().map(|region| region.from[axis]).fold(0.0, f32::max);
        let to = literal.boxes.iter().map(|region| region.to[axis]).fold(1.0, f32::min);
        (to - from) * (pixels as f32) < 0.999
    })
}
