//! The sprites, cut from the atlases that `scripts/storybook/art.ts` writes.

use std::sync::LazyLock;

use super::kinds::{Colour, Kind};

pub const SIDE: usize = 48;

/// The rows of `art/scenery.png`.
#[derive(Clone, Copy)]
pub enum Prop {
    Sun,
    LowSun,
    Moon,
    Stars,
    OtherStars,
    Cloud,
    SmallCloud,
    Peak,
    LowPeak,
    Mesa,
    Firs,
    OtherFirs,
    SnowyFirs,
    Tuft,
    Pebbles,
    Wave,
    Octopus,
    Coral,
    Bubbles,
    Fish,
}

/// A row's pixels from its first visible one to its last, as RGBA from 0 to 1, not premultiplied.
pub struct Run {
    pub start: usize,
    pub pixels: Vec<[f32; 4]>,
}

pub struct Sprite(pub Vec<Run>);

static THINGS: LazyLock<Vec<Sprite>> = LazyLock::new(|| cut(include_bytes!("art/things.png"), SIDE));
static SCENERY: LazyLock<Vec<Sprite>> = LazyLock::new(|| cut(include_bytes!("art/scenery.png"), 2 * SIDE));
static SHADOWS: LazyLock<Vec<Sprite>> =
    LazyLock::new(|| Kind::all().map(|kind| Sprite::of_thing(kind, None).shadow()).collect());

impl Kind {
    /// Its column in the atlas: 0 for its own colours, and then each paint.
    pub fn paint(self, colour: Option<Colour>) -> usize {
        colour.filter(|_| colour != self.facts().own).map_or(0, |colour| 1 + colour as usize)
    }
}

impl Sprite {
    pub fn of_thing(kind: Kind, colour: Option<Colour>) -> &'static Self {
        &THINGS[kind.0 * (1 + Colour::ALL.len()) + kind.paint(colour)]
    }

    pub fn of_prop(prop: Prop) -> &'static Self {
        &SCENERY[prop as usize]
    }

    pub fn shadow_of(kind: Kind) -> &'static Self {
        &SHADOWS[kind.0]
    }

    fn from_fn(width: usize, pixel: impl Fn(usize, usize) -> [f32; 4]) -> Self {
        let run = |y| {
            let visible = || (0..width).filter(|&x| pixel(x, y)[3] > 0.0);
            let (start, end) = (visible().next().unwrap_or(0), visible().next_back().map_or(0, |last| last + 1));
            Run { start, pixels: (start..end).map(|x| pixel(x, y)).collect() }
        };
        Self((0..SIDE).map(run).collect())
    }

    /// A soft ellipse under the lower part of the sprite.
    fn shadow(&self) -> Self {
        let feet = self.0[34..].iter().filter(|run| !run.pixels.is_empty());
        let left = feet.clone().map(|run| run.start).min().unwrap_or(0) as f32;
        let right = feet.map(|run| run.start + run.pixels.len()).max().unwrap_or(SIDE) as f32;
        let centre = (left + right) / 2.0;
        let radius = ((right - left) / 2.0 + 6.0).clamp(13.0, centre.min(SIDE as f32 - centre).max(13.0));
        Self::from_fn(SIDE, |x, y| {
            let distance = ((x as f32 + 0.5 - centre) / radius).hypot((y as f32 - 43.7) / 4.2);
            [0.05, 0.07, 0.2, 0.3 * (1.0 - distance * distance).max(0.0)]
        })
    }
}

fn cut(png: &[u8], width: usize) -> Vec<Sprite> {
    let atlas = image::load_from_memory(png).expect("the atlas is a PNG").into_rgba32f();
    let columns = atlas.width() as usize / width;
    let sprite = |index: usize| {
        let (left, top) = (index % columns * width, index / columns * SIDE);
        Sprite::from_fn(width, |x, y| atlas.get_pixel((left + x) as u32, (top + y) as u32).0)
    };
    (0..columns * atlas.height() as usize / SIDE).map(sprite).collect()
}
