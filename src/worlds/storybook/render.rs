//! Paints a scene, from the back to the front. Smooth shapes lie anywhere, and sharp ones are sprites on the grid.

use std::array;
use std::f32::consts::TAU;
use std::ops::RangeInclusive;

use super::art::{Prop, Sprite};
use super::encoding::Window;
use super::kinds::{Place, Time, pick};
use super::light::{Light, Rgb, Tint, ease, mix, rgb};
use super::scene::{CELL, CELLS, SIZE, Scene, THING_CELLS};
use crate::random::Random;

/// Half the width over which one place or time fades into another, in pixels.
const FADE: f32 = 36.0;

/// How much of the right side's place and time a column has.
fn rightness(scene: &Scene, x: f32) -> f32 {
    ease(-FADE, FADE, x - (scene.seam * CELL) as f32)
}

/// RGB, from 0 to 1.
pub fn render(scene: &Scene) -> Vec<f32> {
    let backdrop = |side: usize| Canvas::backdrop(scene.places[side], scene.times[side], scene.window, scene.scenery);
    let mut canvas = backdrop(0);
    if scene.places[0] != scene.places[1] || scene.times[0] != scene.times[1] {
        let shares: [f32; SIZE] = array::from_fn(|x| rightness(scene, x as f32));
        for (index, (left, right)) in canvas.pixels.iter_mut().zip(backdrop(1).pixels).enumerate() {
            *left = mix(*left, right, shares[index % SIZE]);
        }
    }
    with_things(canvas, scene, None)
}

/// Paints the scene's things on a backdrop. `stand_in` takes the place of the first.
pub(super) fn with_things(mut canvas: Canvas, scene: &Scene, stand_in: Option<&Sprite>) -> Vec<f32> {
    let [left, right] = scene.times.map(|time| Light::of(time).things);
    for thing in scene.back_to_front() {
        let corner = [thing.corner[0], thing.corner[1] + canvas.top];
        if !thing.kind.facts().flies {
            canvas.stamp(Sprite::shadow_of(thing.kind), corner, &Tint::NONE);
        }
        let tint = left.towards(&right, rightness(scene, ((corner[0] + THING_CELLS / 2) * CELL) as f32));
        let stand_in = stand_in.filter(|_| scene.things.first() == Some(thing));
        canvas.stamp(stand_in.unwrap_or(Sprite::of_thing(thing.kind, thing.colour)), corner, &tint);
    }
    canvas.pixels.into_flattened()
}

/// A band of land. Its colour runs from `far` at its crest to `near`, `depth` pixels lower.
struct Layer {
    crest: f32,
    swell: f32,
    far: u32,
    near: u32,
    depth: f32,
    haze: f32,
}

/// The distant hills, the nearer ones, the ground, and a rise in the foreground.
fn layers(place: Place) -> [Layer; 4] {
    let colours = match place {
        Place::Meadow => [0x6fb890, 0x86c894, 0x7cc470, 0x74bd6c, 0xb4de78, 0x8ccb62, 0x9fd66c, 0x74bb58],
        Place::Desert => [0xeab583, 0xefc08c, 0xefb672, 0xe6a765, 0xfbd590, 0xefb970, 0xf7c880, 0xe6a762],
        Place::Snow => [0xc9dcf4, 0xb9cfee, 0xe6effc, 0xc6d8f3, 0xffffff, 0xdce8f9, 0xf6faff, 0xd2e0f6],
        Place::Beach => [0x2b8fd6, 0x3fc0dc, 0x4fd0dc, 0xa8f0e4, 0xecd9a8, 0xfcefc8, 0xfff3d0, 0xf5e0b0],
        Place::Forest => [0x4c9a78, 0x3f8a68, 0x3d8a5c, 0x357c54, 0x74b862, 0x529e56, 0x60ab5a, 0x42894e],
        Place::Mountains => [0x9db5d2, 0x9db5d2, 0x6fa898, 0x6aa588, 0xaccb8c, 0x88b47c, 0x99c084, 0x74a272],
    };
    let shapes = match place {
        Place::Beach => [(56.0, 0.0, 0.1), (66.0, 1.0, 0.0), (77.0, 2.0, 0.0), (104.0, 4.0, 0.0)],
        Place::Mountains | Place::Desert => [(62.0, 1.5, 0.25), (68.0, 3.5, 0.15), (77.0, 2.5, 0.0), (103.0, 5.0, 0.0)],
        _ => [(57.0, 6.0, 0.5), (67.0, 4.5, 0.2), (77.0, 2.5, 0.0), (103.0, 5.0, 0.0)],
    };
    array::from_fn(|index| {
        let (crest, swell, haze) = shapes[index];
        let depth = [14.0, 12.0, 30.0, 25.0][index];
        Layer { crest, swell, far: colours[2 * index], near: colours[2 * index + 1], depth, haze }
    })
}

/// A line of hills from -1 to 1, as two waves.
fn ridge(random: &mut Random) -> [f32; SIZE] {
    let mut wave = |shortest: f32| (TAU / random.between(shortest, 1.5 * shortest), random.between(0.0, TAU));
    let waves = [(0.7, wave(120.0)), (0.3, wave(56.0))];
    array::from_fn(|x| waves.iter().map(|(height, (pace, phase))| height * (pace * x as f32 + phase).sin()).sum())
}

/// Rows and cells are those of the usual view, and `top` is the row of cells at which the canvas starts.
pub(super) struct Canvas {
    pixels: Vec<Rgb>,
    top: i32,
}

impl Canvas {
    pub fn backdrop(place: Place, time: Time, window: Window, seed: u64) -> Self {
        let light = Light::of(time);
        let top = window.band * CELLS / 2;
        let mut pixels = Vec::with_capacity(SIZE * SIZE);
        for y in top * CELL..(top + CELLS) * CELL {
            pixels.extend([light.sky(y as f32); SIZE]);
        }
        let mut canvas = Self { pixels, top };
        canvas.heavens(time, window, &light, &mut Random::new(&[seed, 0]));
        canvas.land(place, &light, &mut Random::new(&[seed, 1]));
        canvas
    }

    /// The sea floor, which is no place of the model's: an adapter learns it.
    pub fn reef(seed: u64) -> Self {
        let water = |y: usize| [mix(rgb(0x5fe0e6), rgb(0x0b4f9e), ease(-10.0, 80.0, y as f32)); SIZE];
        let mut canvas = Self { pixels: (0..SIZE).flat_map(water).collect(), top: 0 };
        let (random, deep) = (&mut Random::new(&[seed]), Light::of(Time::Night).things);
        canvas.scatter(&[Prop::Bubbles, Prop::Fish], i32::MIN..=3, 4, 6..=11, &Tint::NONE, random);
        canvas.scatter(&[Prop::Coral], 5..=5, 1, 4..=7, &deep, random);
        let floor = Layer { crest: 82.0, swell: 2.5, far: 0x3f8fb0, near: 0x9fd6c4, depth: 40.0, haze: 0.0 };
        canvas.fill(&floor, &ridge(random), &Tint::NONE, i32::MAX);
        canvas
    }

    fn heavens(&mut self, time: Time, window: Window, light: &Light, random: &mut Random) {
        let (orb, row) = match time {
            Time::Day => (Prop::Sun, 0),
            Time::Dawn => (Prop::Sun, 3),
            Time::Sunset => (Prop::LowSun, 3),
            Time::Night => (Prop::Moon, 0),
        };
        // A canvas has one sun or moon, in the part at its left edge that no other column of windows sees.
        let corner = [random.below(if window.open[1] { 3 } else { 11 }) as i32, row];
        if time == Time::Night {
            self.scatter(&[Prop::Stars, Prop::OtherStars], i32::MIN..=2, 4, 5..=7, &Tint::NONE, random);
        }
        if !window.open[0] {
            self.stamp(Sprite::of_prop(orb), corner, &Tint::NONE);
        }
        if time != Time::Night {
            self.scatter(&[Prop::Cloud, Prop::SmallCloud], i32::MIN..=3, 4, 7..=14, &light.clouds, random);
        }
    }

    fn land(&mut self, place: Place, light: &Light, random: &mut Random) {
        let ridges: [_; 4] = array::from_fn(|_| ridge(random));
        let firs = [Prop::Firs, Prop::OtherFirs];
        for (index, (layer, ridge)) in layers(place).iter().zip(&ridges).enumerate() {
            let tint = light.land(layer.haze);
            // What stands behind a layer has its foot hidden by it.
            match (place, index) {
                (Place::Mountains, 0) => self.scatter(&[Prop::Peak, Prop::LowPeak], 2..=2, 1, 4..=7, &tint, random),
                (Place::Desert, 0) => self.scatter(&[Prop::Mesa], 2..=2, 1, 9..=17, &tint, random),
                (Place::Forest, 1) => self.scatter(&firs, 3..=3, 1, 4..=5, &light.land(0.42), random),
                (Place::Forest, 2) => self.scatter(&firs, 4..=4, 1, 6..=10, &light.land(0.14), random),
                (Place::Snow, 2) => self.scatter(&[Prop::SnowyFirs], 4..=4, 1, 5..=11, &tint, random),
                (Place::Beach, 2) => {
                    self.scatter(&[Prop::Wave], 8..=8, 1, 4..=8, &tint, random);
                    let foam = Layer { crest: layer.crest - 2.5, far: 0xf6fffd, near: 0xf6fffd, ..*layer };
                    self.fill(&foam, ridge, &tint, 82);
                }
                _ => {}
            }
            self.fill(layer, ridge, &tint, [82, 82, 110, i32::MAX][index]);
        }
        let litter = match place {
            Place::Meadow | Place::Forest | Place::Mountains => Prop::Tuft,
            Place::Desert | Place::Beach => Prop::Pebbles,
            Place::Snow => return,
        };
        self.scatter(&[litter], 11..=i32::MAX, 4, 5..=11, &light.land(0.0), random);
    }

    /// Paints a layer from its crest down to row `end`, below which the next ones cover it.
    fn fill(&mut self, layer: &Layer, ridge: &[f32; SIZE], tint: &Tint, end: i32) {
        let crests = ridge.map(|height| layer.crest + layer.swell * height);
        let [far, near] = [layer.far, layer.near].map(|colour| tint.apply(rgb(colour)));
        let (top, start) = (self.top * CELL, (layer.crest - layer.swell - 1.0) as i32);
        for y in start.max(top)..end.min(top + SIZE as i32) {
            let row = &mut self.pixels[(y - top) as usize * SIZE..][..SIZE];
            let colour = mix(far, near, ((y as f32 - layer.crest) / layer.depth).clamp(0.0, 1.0));
            if y as f32 > layer.crest + layer.swell + 1.0 {
                row.fill(colour);
                continue;
            }
            for (pixel, crest) in row.iter_mut().zip(crests) {
                *pixel = mix(*pixel, colour, ((y as f32 - crest) / 1.5 + 0.8).clamp(0.0, 1.0));
            }
        }
    }

    /// Stamps props from left to right, `gaps` cells apart, once for each strip of `height` rows within `rows`.
    fn scatter(
        &mut self,
        props: &[Prop],
        rows: RangeInclusive<i32>,
        height: i32,
        gaps: RangeInclusive<usize>,
        tint: &Tint,
        random: &mut Random,
    ) {
        // Strips are counted from the end that has a limit, so that every band agrees on them.
        let anchor = if *rows.start() == i32::MIN { rows.end() + 1 } else { *rows.start() };
        let visible = self.top - THING_CELLS..self.top + CELLS;
        for strip in visible.filter(|row| rows.contains(row) && (row - anchor) % height == 0) {
            let mut column = -12 - random.below(*gaps.end()) as i32;
            while column < CELLS {
                let row = strip + random.below(height as usize) as i32;
                self.stamp(Sprite::of_prop(pick(props, random)), [column, row], tint);
                column += (gaps.start() + random.below(gaps.end() - gaps.start() + 1)) as i32;
            }
        }
    }

    fn stamp(&mut self, sprite: &Sprite, [column, row]: [i32; 2], tint: &Tint) {
        for (y, run) in ((row - self.top) * CELL..).zip(&sprite.0).filter(|(y, _)| (0..SIZE as i32).contains(y)) {
            let start = column * CELL + run.start as i32;
            let line = &mut self.pixels[y as usize * SIZE..][start.clamp(0, SIZE as i32) as usize..SIZE];
            for (pixel, &[r, g, b, alpha]) in line.iter_mut().zip(run.pixels.iter().skip((-start).max(0) as usize)) {
                *pixel = mix(*pixel, tint.apply([r, g, b]), alpha);
            }
        }
    }
}
