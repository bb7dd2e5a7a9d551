//! Finds the patches of colour in a picture, and measures each against the shapes.

use std::array;

use super::chroma::{Tint, chroma, hue_difference};
use super::patch::{Patch, SIDE};
use super::template::{Fit, Template};
use crate::worlds::scenes::render::PAINTS;
use crate::worlds::scenes::scene::{Object, SHAPES, SIZE};

/// The tone from which a pixel is plainly coloured: half that of an object's darkest face.
const PLAIN_TONE: f32 = 0.2;
/// Fewer coloured pixels than this, a tenth of the smallest object, are a speck and are passed over.
pub const SPECK_AREA: usize = 12;
/// More than fit in a picture; it bounds the work on one that is all colour.
const MAX_CANDIDATES: usize = 24;
/// The tone of a template at its outline, and of the blurred template a pixel or two outside.
const OUTLINE_TONE: f32 = 0.05;
const FRINGE_TONE: f32 = 0.02;

/// A patch of one colour, with every shape fitted to it.
pub struct Candidate {
    colour: usize,
    window: Window,
    /// Best first.
    fits: [Fit; SHAPES.len()],
    seen: Patch,
    visible: Patch,
}

/// What the judge's limits apply to.
#[derive(Clone, Copy, Debug)]
pub struct Measures {
    /// The share of the object that lies within another's outline, or outside the picture.
    pub hidden: f32,
    /// Degrees from the paint's hue.
    pub hue_error: f32,
    /// Chroma, relative to a rendered object's.
    pub strength: f32,
    /// Relative to a rendered object at that depth.
    pub size: f32,
    /// The variance of the blur, in square pixels.
    pub softness: f32,
    /// How much of the shape's shading is there, well inside its outline: 1 as rendered, 0 for flat paint.
    pub shading: f32,
    /// The norm of what the best shape leaves unexplained, relative to the norm of that shape.
    pub misfit: f32,
    /// How far the object lies along the line from the best shape to another: 0.5 is half of each.
    pub ambiguity: f32,
}

/// Takes the densest patch of colour that nothing explains yet, until only specks are left.
pub fn find(tints: &[Tint]) -> Vec<Candidate> {
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut unexplained: Vec<_> = tints.iter().map(|tint| (tint.tone > PLAIN_TONE).then_some(tint.colour)).collect();
    while candidates.len() < MAX_CANDIDATES
        && let Some(seed) = densest(&unexplained)
    {
        let (colour, window) = (tints[seed].colour, Window([seed % SIZE, seed / SIZE]));
        let candidate = Candidate::new(tints, colour, window, &candidates, &[1.0, 0.5]);
        let own_fringe = candidate.fringed_pixels().filter(|&pixel| tints[pixel].colour == colour);
        candidate.pixels().chain(own_fringe).chain([seed]).for_each(|pixel| unexplained[pixel] = None);
        candidates.push(candidate);
    }
    // Each was fitted roughly, and blind to those found later. Fit it again, centred, knowing all its neighbours.
    for _ in 0..candidates.len() {
        let rough = candidates.remove(0);
        let window = Window(rough.centre().map(|pixel| pixel.round() as usize));
        candidates.push(Candidate::new(tints, rough.colour, window, &candidates, &[0.5, 0.25, 0.25, 0.125, 0.06]));
    }
    candidates
}

/// The pixel with the most of its own colour within an object's radius.
fn densest(colours: &[Option<usize>]) -> Option<usize> {
    let around = |at: usize, reach: usize| at.saturating_sub(reach)..(at + reach + 1).min(SIZE);
    let company = |pixel: usize| -> usize {
        let alike = |row: usize| {
            let line = &colours[row * SIZE..][around(pixel % SIZE, 5)];
            line.iter().filter(|&&colour| colour == colours[pixel]).count()
        };
        around(pixel / SIZE, 6).map(alike).sum()
    };
    // Half of the pixels, as on a chessboard, are enough to start a fit from.
    let on_board = (0..colours.len()).filter(|pixel| (pixel + pixel / SIZE).is_multiple_of(2));
    let coloured = on_board.filter(|&pixel| colours[pixel].is_some());
    let (count, pixel) = coloured.map(|pixel| (company(pixel), pixel)).max()?;
    (count >= SPECK_AREA).then_some(pixel)
}

impl Candidate {
    fn new(tints: &[Tint], colour: usize, window: Window, others: &[Self], step_sizes: &[f32]) -> Self {
        let mut taken = [false; SIZE * SIZE];
        for other in others {
            other.pixels().for_each(|pixel| taken[pixel] = true);
        }
        let visible = window.cut(|pixel| f32::from(!taken[pixel]));
        let seen =
            window.cut(|pixel| if tints[pixel].colour == colour && !taken[pixel] { tints[pixel].tone } else { 0.0 });
        let mut fits = array::from_fn(|shape| Template::new(colour, shape, window.0).fit(&seen, &visible, step_sizes));
        fits.sort_by(|a, b| b.explained.total_cmp(&a.explained));
        Self { colour, window, fits, seen, visible }
    }

    /// In pixels.
    fn centre(&self) -> [f32; 2] {
        [0, 1].map(|axis| (self.window.0[axis] as f32 + self.fits[0].pose.shift[axis]).clamp(0.0, SIZE as f32))
    }

    pub fn object(&self) -> Object {
        Object { colour: self.colour, shape: self.fits[0].shape, centre: self.centre().map(|at| at / SIZE as f32) }
    }

    fn pixels(&self) -> impl Iterator<Item = usize> + use<> {
        self.window.pixels_above(&self.fits[0].tones, OUTLINE_TONE)
    }

    /// The pixels of the object, and those just outside it that softness can reach.
    pub fn fringed_pixels(&self) -> impl Iterator<Item = usize> + use<> {
        self.window.pixels_above(&self.fits[0].tones.blurred(), FRINGE_TONE)
    }

    pub fn measure(&self, tints: &[Tint]) -> Measures {
        let [best, others @ ..] = &self.fits;
        let shown = best.tones.zip(&self.visible, |tone, visible| tone * visible);
        let mean_chroma = [0, 1].map(|axis| self.window.cut(|pixel| tints[pixel].chroma[axis]).dot(&shown));
        let nearby = best.tones.blurred().zip(&self.visible, |tone, visible| f32::from(tone > FRINGE_TONE) * visible);
        let residual = self.seen.zip(&best.tones, |seen, tone| seen - best.strength * tone);
        // For a point a share t of the way from a to b, |x − b|² − |x − a|² = (1 − 2t)·|a − b|², whatever the noise.
        let share_of = |other: &Fit| {
            let difference =
                best.tones.zip(&other.tones, |ours, theirs| best.strength * ours - other.strength * theirs);
            0.5 - 0.5 * (best.explained - other.explained) / difference.energy(&self.visible)
        };
        Measures {
            hidden: 1.0 - shown.dot(&best.tones) / best.tones.dot(&best.tones),
            hue_error: hue_difference(mean_chroma, chroma(PAINTS[self.colour])),
            strength: best.strength,
            size: best.pose.size,
            softness: best.pose.softness,
            shading: self.shading(),
            misfit: (residual.energy(&nearby) / best.explained).sqrt(),
            ambiguity: others.iter().map(share_of).fold(0.0, f32::max),
        }
    }

    /// The slope of what was seen against the fit, over the pixels that the outline does not affect.
    fn shading(&self) -> f32 {
        let best = &self.fits[0];
        let inside = best.coverage.blurred().zip(&self.visible, |cover, visible| f32::from(cover > 0.95) * visible);
        let mean = best.tones.dot(&inside) / inside.dot(&inside);
        let relief = best.tones.zip(&inside, |tone, inside| (tone - mean) * inside);
        self.seen.dot(&relief) / (best.strength * relief.dot(&relief))
    }
}

/// The part of the picture, the size of a patch, whose middle is the top left corner of this pixel.
#[derive(Clone, Copy)]
struct Window([usize; 2]);

impl Window {
    fn pixel(self, column: usize, row: usize) -> Option<usize> {
        let [x, y] = [self.0[0] + column, self.0[1] + row].map(|at| at.wrapping_sub(SIDE / 2));
        (x < SIZE && y < SIZE).then(|| y * SIZE + x)
    }

    /// A patch of a function of the pixel's index, with 0 outside the picture.
    fn cut(self, value: impl Fn(usize) -> f32) -> Patch {
        Patch::from_fn(|column, row| self.pixel(column, row).map_or(0.0, &value))
    }

    fn pixels_above(self, patch: &Patch, level: f32) -> impl Iterator<Item = usize> + use<> {
        let values = patch.0.into_iter().flatten().enumerate();
        values.filter(move |&(_, value)| value > level).filter_map(move |(at, _)| self.pixel(at % SIDE, at / SIDE))
    }
}
