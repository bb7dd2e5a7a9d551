//! Finds what has no colour and so escapes the search for objects: grey things, smudges and glare.

use super::candidate::{Candidate, SPECK_AREA};
use crate::concept::Point;
use crate::worlds::scenes::render::render;
use crate::worlds::scenes::scene::{SIZE, Scene};
use crate::worlds::scenes::sprite::Sprite;

/// The difference in brightness from which a pixel is plainly not ground: as dark as the core of a cast shadow.
const PLAIN_CONTRAST: f32 = 0.18;
/// Guidance deepens shadows, so one may be anything from absent to this many times as deep.
const SHADOW_DEPTH: f32 = 3.0;
/// A mark is at least twice the area of a speck, as it needs no edge and no hue to be counted.
const MARK_AREA: usize = 2 * SPECK_AREA;

/// The middle of every connected mark on the ground that is neither a candidate nor its shadow.
pub fn marks(pixels: &[[f32; 3]], candidates: &[Candidate]) -> Vec<Point> {
    let bare = render(&Scene::default(), SIZE);
    let brightness = |pixel: &[f32]| pixel.iter().sum::<f32>() / 3.0;
    let excess: Vec<_> = pixels.iter().zip(bare.chunks(3)).map(|(a, b)| brightness(a) - brightness(b)).collect();
    let exposure = *excess.clone().select_nth_unstable_by(excess.len() / 2, f32::total_cmp).1;

    let mut allowed_darkening = vec![PLAIN_CONTRAST; pixels.len()];
    for object in candidates.iter().map(Candidate::object) {
        Sprite::new(object.shape, object.centre, SIZE).shadow(|column, row, kept| {
            let pixel = row * SIZE + column;
            allowed_darkening[pixel] += SHADOW_DEPTH * (1.0 - kept) * bare[3 * pixel];
        });
    }
    let is_marked = |(excess, darkening): (&f32, f32)| !(-darkening..PLAIN_CONTRAST).contains(&(excess - exposure));
    let mut marked: Vec<_> = excess.iter().zip(allowed_darkening).map(is_marked).collect();
    candidates.iter().flat_map(Candidate::fringed_pixels).for_each(|pixel| marked[pixel] = false);

    let regions = (0..marked.len()).map(|pixel| take_region(&mut marked, pixel));
    regions.filter(|region| region.len() >= MARK_AREA).map(|region| middle(&region)).collect()
}

/// Unmarks and returns the marked pixels that are connected to `start`.
fn take_region(marked: &mut [bool], start: usize) -> Vec<[usize; 2]> {
    let mut region = Vec::new();
    let mut take = |[x, y]: [usize; 2]| x < SIZE && y < SIZE && std::mem::take(&mut marked[y * SIZE + x]);
    region.extend(Some([start % SIZE, start / SIZE]).filter(|&pixel| take(pixel)));
    let mut next = 0;
    while let Some(&[x, y]) = region.get(next) {
        let neighbours = [[x.wrapping_sub(1), y], [x + 1, y], [x, y.wrapping_sub(1)], [x, y + 1]];
        region.extend(neighbours.into_iter().filter(|&pixel| take(pixel)));
        next += 1;
    }
    region
}

fn middle(region: &[[usize; 2]]) -> Point {
    [0, 1].map(|axis| region.iter().map(|pixel| pixel[axis] as f32 + 0.5).sum::<f32>() / (region.len() * SIZE) as f32)
}
