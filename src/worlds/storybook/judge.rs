//! Reads a picture from its pixels alone, by setting every sprite against every place on the grid.

use std::sync::LazyLock;

use super::art::{SIDE, Sprite};
use super::caption::{Caption, Thing};
use super::kinds::{Colour, Kind, Place, Time};
use super::light::{Light, Rgb, Tint};
use super::render::render;
use super::scene::{CELL, CELLS, SIZE, Scene, THING_CELLS};
use crate::evaluation::suite::mean;
use crate::picture::Picture;

/// A thing's colours may be this far from its sprite's, as a root mean square on a scale of 0 to 1.
const COLOUR_ERROR: f32 = 0.1;
/// This share of a thing must be in sight.
const IN_SIGHT: f32 = 0.6;
/// A pixel is stray if it is this far outside all that the scenery has in its row, and this many make a smear.
const STRAY: f32 = 0.1;
const SMEAR_PIXELS: usize = 120;
const BACKDROPS: u64 = 12;

/// Besides its colours, a thing must change from pixel to pixel as its sprite does. The judge has two standards of that.
#[derive(Clone, Copy, PartialEq)]
pub enum Standard {
    /// Between neighbours inside the thing. A flat body has so little of this that the faintest grain fails it.
    Texture,
    /// Between pixels two apart, across its outline too.
    Outline,
}

impl Standard {
    pub const BOTH: [Self; 2] = [Self::Texture, Self::Outline];

    /// How far apart the pixels are, and how wrong their changes may be as a share of the sprite's own. A flat patch
    /// is wrong by 1, and no blurred, faded, blended or spliced sprite has an outline that is wrong by less than 0.37.
    fn reach_and_tolerance(self) -> (usize, f32) {
        [(1, 0.5), (2, 0.35)][self as usize]
    }
}

#[derive(Debug)]
pub struct Reading {
    pub things: Vec<Thing>,
    pub place: Place,
    pub time: Time,
    /// Whether there is something that is neither scenery nor a well formed thing.
    pub has_smear: bool,
}

impl Reading {
    pub fn shows(&self, caption: &Caption) -> bool {
        caption.holds(&self.things, &[self.place], &[self.time])
    }
}

/// For each row of an empty landscape: the median colour, and the least and the greatest.
pub(super) struct Rows(Vec<[Rgb; 3]>);

impl Rows {
    /// `paint` gives the landscape of a seed.
    pub fn new(paint: impl Fn(u64) -> Vec<f32>) -> Self {
        let pictures: Vec<_> = (0..BACKDROPS).map(paint).collect();
        let row = |y: usize| {
            let channels = [0, 1, 2].map(|channel| {
                let lines = pictures.iter().map(|picture| &picture[3 * SIZE * y..][..3 * SIZE]);
                let mut levels: Vec<_> = lines.flat_map(|line| line[channel..].iter().step_by(3).copied()).collect();
                levels.sort_unstable_by(f32::total_cmp);
                [levels[levels.len() / 2], levels[0], levels[levels.len() - 1]]
            });
            [0, 1, 2].map(|statistic| channels.map(|channel| channel[statistic]))
        };
        Self((0..SIZE).map(row).collect())
    }

    /// A mean over the pixels that no thing covers. A pixel that is far off counts no more for being farther.
    pub fn distance(&self, pixels: &[Rgb], covered: &[bool]) -> f32 {
        let open = (0..SIZE * SIZE).step_by(3).filter(|&at| !covered[at]);
        mean(open.map(|at| squared(pixels[at], self.0[at / SIZE][0]).sqrt().min(0.15)))
    }

    fn is_stray(&self, pixel: Rgb, y: usize) -> bool {
        let [_, least, greatest] = self.0[y];
        (0..3).any(|channel| !(least[channel] - STRAY..=greatest[channel] + STRAY).contains(&pixel[channel]))
    }
}

pub(super) struct Backdrop {
    place: Place,
    pub time: Time,
    pub rows: Rows,
}

static ALL_BACKDROPS: LazyLock<Vec<Backdrop>> =
    LazyLock::new(|| Place::ALL.iter().flat_map(|&place| Time::ALL.map(|time| Backdrop::new(place, time))).collect());

impl Backdrop {
    fn new(place: Place, time: Time) -> Self {
        Self { place, time, rows: Rows::new(|scenery| render(&Scene::empty(place, time, scenery))) }
    }

    pub fn nearest(pixels: &[Rgb], covered: &[bool]) -> &'static Self {
        let distances = ALL_BACKDROPS.iter().map(|backdrop| (backdrop.rows.distance(pixels, covered), backdrop));
        distances.min_by(|one, other| one.0.total_cmp(&other.0)).expect("there are backdrops").1
    }
}

/// The mean over the channels.
fn squared(one: Rgb, other: Rgb) -> f32 {
    (0..3).map(|channel| (one[channel] - other[channel]).powi(2)).sum::<f32>() / 3.0
}

/// Pixels of a sprite, by their offsets in a picture.
pub(super) struct Template {
    /// In an order that is spread all over it.
    opaque: Vec<(usize, Rgb)>,
    clear: Vec<usize>,
}

impl Template {
    pub fn of(sprite: &Sprite) -> Self {
        let opaque = cover(sprite).filter(|(_, pixel)| pixel[3] > 0.95);
        let mut pixels: Vec<_> = opaque.map(|(offset, [r, g, b, _])| (offset, [r, g, b])).collect();
        pixels.sort_by_key(|&(offset, _)| (offset as u32).wrapping_mul(0x9E37_79B9));
        let mut is_clear: Vec<_> = (0..SIDE * SIZE).map(|offset| offset % SIZE < SIDE).collect();
        cover(sprite).filter(|(_, pixel)| pixel[3] > 0.05).for_each(|(offset, _)| is_clear[offset] = false);
        Self { opaque: pixels, clear: (0..is_clear.len()).filter(|&offset| is_clear[offset]).collect() }
    }
}

static TEMPLATES: LazyLock<Vec<(Kind, Option<Colour>, Template)>> = LazyLock::new(|| {
    let of_kind = |kind: Kind| {
        let colours = Colour::ALL.map(Some).into_iter().chain(kind.facts().own.is_none().then_some(None));
        colours.map(move |colour| (kind, colour, Template::of(Sprite::of_thing(kind, colour))))
    };
    Kind::all().flat_map(of_kind).collect()
});

fn cover(sprite: &Sprite) -> impl Iterator<Item = (usize, [f32; 4])> {
    sprite.0.iter().enumerate().flat_map(|(y, run)| (y * SIZE + run.start..).zip(run.pixels.iter().copied()))
}

/// Every place of a whole thing.
pub(super) fn corners() -> impl Iterator<Item = [i32; 2]> {
    (0..=CELLS - THING_CELLS).flat_map(|row| (0..=CELLS - THING_CELLS).map(move |column| [column, row]))
}

fn offset_of([column, row]: [i32; 2]) -> usize {
    (row * CELL) as usize * SIZE + (column * CELL) as usize
}

pub(super) struct Search<'a> {
    pub pixels: &'a [Rgb],
    pub light: Tint,
    /// The pixels of the things found so far.
    pub covered: Vec<bool>,
    pub standard: Standard,
}

impl Search<'_> {
    /// The error in colour of a template at a corner, if it is a match. Most are ruled out by their first few pixels.
    pub fn error(&self, template: &Template, corner: [i32; 2]) -> Option<f32> {
        let start = offset_of(corner);
        let seen = template.opaque.iter().filter(|(offset, _)| !self.covered[start + offset]);
        let mut sum = 0.0;
        for (count, &(offset, colour)) in seen.clone().enumerate() {
            sum += squared(self.pixels[start + offset], self.light.apply(colour));
            if sum > (1.5 * count as f32 + 24.0) * COLOUR_ERROR.powi(2) {
                return None;
            }
        }
        let (reach, tolerance) = self.standard.reach_and_tolerance();
        let around = template.clear.iter().filter(|_| self.standard == Standard::Outline);
        let painted = seen.clone().map(|&(offset, colour)| (offset, (self.light.apply(colour), true)));
        // What each pixel should be, and whether it is the thing's own.
        let mut expected = vec![None; (SIDE + reach) * SIZE];
        for (offset, pixel) in painted.chain(around.map(|&offset| (offset, (self.pixels[start + offset], false)))) {
            expected[offset] = Some(pixel);
        }
        let (count, mut detail, mut wrong) = (seen.count() as f32, 0.0, 0.0);
        let offsets = (0..SIDE * SIDE).map(|at| at / SIDE * SIZE + at % SIDE);
        for (one, other) in offsets.flat_map(|offset| [(offset, offset + reach), (offset, offset + reach * SIZE)]) {
            if let Some(((from, _), (to, _))) = expected[one].zip(expected[other]).filter(|(a, b)| a.1 || b.1) {
                let change = |from: Rgb, to: Rgb| [0, 1, 2].map(|channel| to[channel] - from[channel]);
                detail += squared(from, to);
                wrong += squared(change(from, to), change(self.pixels[start + one], self.pixels[start + other]));
            }
        }
        let (error, is_in_sight) = ((sum / count).sqrt(), count >= IN_SIGHT * template.opaque.len() as f32);
        (is_in_sight && error <= COLOUR_ERROR && wrong <= tolerance * detail).then_some(error)
    }

    fn best_match(&self) -> Option<Thing> {
        let matches = corners().flat_map(|corner| {
            let thing = move |&(kind, colour, ref template)| {
                Some((self.error(template, corner)?, Thing { kind, colour, corner }))
            };
            TEMPLATES.iter().filter_map(thing)
        });
        matches.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, thing)| thing)
    }
}

/// The picture must be of the storybook's size. A thing that another hides in part is found after it.
pub fn read(picture: &Picture, standard: Standard) -> Reading {
    let values = picture.values();
    let (pixels, covered) = (values.as_chunks().0, vec![false; SIZE * SIZE]);
    let light = Light::of(Backdrop::nearest(pixels, &covered).time).things;
    let mut search = Search { pixels, light, covered, standard };
    let mut things = Vec::new();
    while let Some(thing) = search.best_match() {
        let visible = cover(Sprite::of_thing(thing.kind, thing.colour)).filter(|(_, pixel)| pixel[3] > 0.0);
        visible.for_each(|(offset, _)| search.covered[offset_of(thing.corner) + offset] = true);
        things.push(thing);
    }
    let backdrop = Backdrop::nearest(pixels, &search.covered);
    for thing in &things {
        let shadow = Sprite::shadow_of(thing.kind).0.iter().enumerate();
        let offsets = shadow.flat_map(|(y, run)| (y * SIZE + run.start..).take(run.pixels.len()));
        offsets.for_each(|offset| search.covered[offset_of(thing.corner) + offset] = true);
    }
    let stray = (0..SIZE * SIZE).filter(|&at| !search.covered[at] && backdrop.rows.is_stray(pixels[at], at / SIZE));
    Reading { things, place: backdrop.place, time: backdrop.time, has_smear: stray.count() >= SMEAR_PIXELS }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::worlds::storybook::caption::Mention;
    use crate::worlds::storybook::encoding::Window;

    #[test]
    fn it_reads_99_in_100_generated_scenes_exactly() {
        const SCENES: usize = 600;
        let random = &mut Random::new(&[1]);
        let is_misread = |index: &usize| {
            let scene = Scene::given(&Caption::random(random), Window::default(), random);
            let Reading { things, place, time, has_smear } =
                read(&Picture::new(SIZE, render(&scene)), Standard::BOTH[index % 2]);
            let has_all = things.len() == scene.things.len() && things.iter().all(|it| scene.things.contains(it));
            !has_all || has_smear || (place, time) != (scene.places[0], scene.times[0])
        };
        let misread = (0..SCENES).filter(is_misread).count();
        assert!(misread <= SCENES / 100, "{misread}");
    }

    #[test]
    fn it_takes_no_blurred_faded_fused_or_spliced_thing_for_a_thing() {
        let random = &mut Random::new(&[2]);
        let (mut trials, mut accepted, mut smears) = (0, 0, 0);
        for kind in Kind::all() {
            let mut scene = Scene::given(
                &Caption { mentions: vec![Mention::of(kind)], ..Caption::default() },
                Window::default(),
                random,
            );
            scene.things.retain(|thing| thing.kind == kind);
            let Thing { corner, .. } = scene.things[0];
            let other = Thing { kind: Kind((kind.0 + 7) % Kind::all().len()), colour: None, corner };
            let [whole, other, empty] =
                [scene.things.clone(), vec![other], vec![]].map(|things| render(&Scene { things, ..scene.clone() }));
            let middle = (corner[0] * CELL) as usize + SIDE / 2;
            let blurred = |at: usize| {
                let around = (0..25).map(|step| (at + 3 * (step / 5 * SIZE + step % 5)).saturating_sub(6 * SIZE + 6));
                around.map(|at| whole[at % whole.len()]).sum::<f32>() / 25.0
            };
            let spoilers: [&dyn Fn(usize) -> f32; 4] =
                [&blurred, &|at| 0.3 * whole[at] + 0.7 * empty[at], &|at| 0.5 * (whole[at] + other[at]), &|at| {
                    if at / 3 % SIZE < middle { whole[at] } else { other[at] }
                }];
            for (spoilt, standard) in spoilers.into_iter().flat_map(|spoilt| Standard::BOTH.map(|it| (spoilt, it))) {
                let reading = read(&Picture::new(SIZE, (0..whole.len()).map(spoilt)), standard);
                trials += 1;
                accepted += usize::from(!reading.things.is_empty() && !reading.has_smear);
                smears += usize::from(reading.has_smear);
            }
        }
        assert!(accepted == 0 && smears >= trials * 9 / 10, "{accepted} accepted and {smears} smears in {trials}");
    }
}
