//! The prior over pictures, given that a caption is true.
//!
//! Unnamed things are a thin Poisson process. A caption then adds its things and changes nothing else, which is what
//! makes the sum of two sentences' terms draw both.

use std::ops::RangeInclusive;

use super::caption::{Caption, Count, Mention, Thing};
use super::encoding::Window;
use super::kinds::{Colour, Kind, Place, Time, pick, weighted};
use super::vocabulary::MAX_THINGS;
use crate::random::Random;

/// The side of a picture, in pixels.
pub const SIZE: usize = 128;
/// Every sharp detail lies on a grid of cells this many pixels wide: the network's patches.
pub const CELL: i32 = 8;
/// The sides of a picture and of a thing's sprite, in cells.
pub const CELLS: i32 = 16;
pub const THING_CELLS: i32 = 6;
/// In the usual view, a flying thing's corner is in this row or above, and a standing thing's is in that or below.
const LOWEST_FLIGHT: i32 = 3;
const FARTHEST_GROUND: i32 = 5;
/// The chances of none to four unnamed things: Poisson, with a mean of 0.45.
const UNNAMED: [usize; MAX_THINGS + 1] = [6376, 2869, 646, 97, 11];
/// The share of things that are painted when no colour is named.
const PAINTED: f32 = 0.1;

impl Thing {
    pub fn describe(&self) -> String {
        self.colour.map(Colour::word).into_iter().chain([self.kind.facts().word]).collect::<Vec<_>>().join(" ")
    }

    /// In fractions of the picture.
    pub fn centre(&self) -> [f32; 2] {
        self.corner.map(|cell| (cell + THING_CELLS / 2) as f32 / CELLS as f32)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub window: Window,
    /// On the left and on the right. They differ only in a window, where one fades into the other around `seam`.
    pub places: [Place; 2],
    pub times: [Time; 2],
    pub seam: i32,
    /// Things whose centres are in the picture.
    pub things: Vec<Thing>,
    /// Things that reach in from past an open edge.
    pub neighbours: Vec<Thing>,
    /// Seeds the hills, clouds and stars.
    pub scenery: u64,
}

impl Scene {
    /// In a window, things are left out where they cannot be, as dogs are from the sky, and the tie is ignored.
    pub fn given(caption: &Caption, window: Window, random: &mut Random) -> Self {
        let mut things = cast(caption, random);
        let cast = things.clone();
        things.retain(|thing| !corners(thing.kind, window, 3)[1].is_empty());
        while !(lay_out(&mut things, window, random) && (window != Window::default() || caption.tie_holds(&things))) {}

        let mut neighbours = Vec::new();
        for thing in cast.into_iter().filter(|_| window != Window::default()) {
            let kind = if caption.names(&thing) { thing.kind } else { Kind::random(random) };
            let colour = if caption.names(&thing) { thing.colour } else { unnamed(kind, random).colour };
            let ranges = corners(kind, window, THING_CELLS - 1);
            let tries = (0..2).filter(|_| !ranges[1].is_empty()).map(|_| random_corner(&ranges, random));
            let fits = |&corner: &[i32; 2]| {
                corner.iter().any(|cell| !(0..CELLS).contains(&(cell + THING_CELLS / 2)))
                    && things.iter().chain(&neighbours).all(|other: &Thing| are_apart(corner, other.corner))
            };
            let corner = tries.into_iter().find(fits);
            neighbours.extend(corner.map(|corner| Thing { kind, colour, corner }));
        }

        let is_wide = window.open[0] || window.open[1];
        Self {
            window,
            places: sides(caption.place, is_wide, |random| pick(&Place::ALL, random), random),
            times: sides(caption.time, is_wide, Time::random, random),
            seam: random_in(&(if window.open[0] { 0 } else { 10 }..=if window.open[1] { CELLS } else { 10 }), random),
            things,
            neighbours,
            scenery: random.bits(),
        }
    }

    pub fn empty(place: Place, time: Time, scenery: u64) -> Self {
        let (places, times, window) = ([place; 2], [time; 2], Window::default());
        Self { window, places, times, seam: 0, things: Vec::new(), neighbours: Vec::new(), scenery }
    }

    /// Its things and their neighbours.
    pub fn back_to_front(&self) -> Vec<&Thing> {
        let mut things: Vec<_> = self.things.iter().chain(&self.neighbours).collect();
        things.sort_by_key(|thing| (thing.corner[1], thing.corner[0]));
        things
    }

    pub fn shows(&self, caption: &Caption) -> bool {
        caption.holds(&self.things, &self.places, &self.times)
    }
}

/// A window of a canvas that is wider than a picture, or taller, or both.
pub fn random_window(random: &mut Random) -> Window {
    if random.chance(0.62) {
        let [left, right] = [[true, true], [false, true], [true, false]][weighted(&[5, 2, 1], random)];
        return Window { open: [left, right, false, false], band: 0 };
    }
    loop {
        let band = weighted(&[1, 2, 3, 3, 2], random) as i32 - 2;
        let mut open = || random.chance(0.6);
        let open = [open(), open(), band > 0 || open(), band < 0 || open()];
        if open[2] || open[3] {
            return Window { open, band };
        }
    }
}

/// What is on each side. A window may catch a change; seldom if it is named, so that the name keeps its meaning.
fn sides<T: Copy>(named: Option<T>, is_wide: bool, draw: impl Fn(&mut Random) -> T, random: &mut Random) -> [T; 2] {
    let mut sides = [named.unwrap_or_else(|| draw(random)); 2];
    if is_wide && random.chance(if named.is_some() { 0.08 } else { 0.16 }) {
        sides[random.below(2)] = draw(random);
    }
    sides
}

/// The picture's things, with no places yet.
fn cast(caption: &Caption, random: &mut Random) -> Vec<Thing> {
    let mut things = Vec::new();
    let mut spare = MAX_THINGS - caption.least_things();
    for mention in &caption.mentions {
        let more = if mention.count == Count::Several { weighted(&[4, 5, 1], random).min(spare) } else { 0 };
        spare -= more;
        things.extend((0..mention.count.least() + more).map(|_| named(mention, random)));
    }
    for _ in 0..weighted(&UNNAMED[..=spare], random) {
        things.extend(Some(unnamed(Kind::random(random), random)).filter(|thing| !caption.names(thing)));
    }
    random.shuffle(&mut things);
    things
}

fn unnamed(kind: Kind, random: &mut Random) -> Thing {
    let colour = if random.chance(PAINTED) { Some(kind.random_colour(random)) } else { kind.facts().own };
    Thing { kind, colour, corner: [0, 0] }
}

fn named(mention: &Mention, random: &mut Random) -> Thing {
    loop {
        let kind = Kind::random(random);
        // A held-out pair is drawn only where it is asked for by name.
        let is_allowed =
            mention.is_held_out() || !(Mention { colour: mention.colour, ..Mention::of(kind) }).is_held_out();
        if mention.subject.covers(kind) && is_allowed {
            let thing = unnamed(kind, random);
            return Thing { colour: mention.colour.or(thing.colour), ..thing };
        }
    }
}

/// The columns and rows that a kind's corner can have, if a sprite may hang `reach` cells over an open edge.
fn corners(kind: Kind, window: Window, reach: i32) -> [RangeInclusive<i32>; 2] {
    let first = |edge: usize| if window.open[edge] { -reach } else { 0 };
    // A centre on the far edge belongs to the next window.
    let last = |edge: usize| CELLS - THING_CELLS + if window.open[edge] { reach - i32::from(reach == 3) } else { 0 };
    let top = window.band * CELLS / 2;
    let rows = match kind.facts().flies {
        true => first(2)..=last(3).min(LOWEST_FLIGHT - top),
        false => first(2).max(FARTHEST_GROUND - top)..=last(3),
    };
    [first(0)..=last(1), rows]
}

fn random_in(range: &RangeInclusive<i32>, random: &mut Random) -> i32 {
    range.start() + random.below((range.end() - range.start() + 1) as usize) as i32
}

fn random_corner([columns, rows]: &[RangeInclusive<i32>; 2], random: &mut Random) -> [i32; 2] {
    [random_in(columns, random), random_in(rows, random)]
}

/// The thing at a new place in the scene. Now and then that is too near another for the prior.
pub fn anywhere(thing: Thing, scene: &Scene, random: &mut Random) -> Option<Thing> {
    let ranges = corners(thing.kind, scene.window, THING_CELLS / 2);
    let tries = (0..3).filter(|_| !ranges[1].is_empty()).map(|_| random_corner(&ranges, random));
    let clashes = |&corner: &[i32; 2]| scene.things.iter().filter(|other| !are_apart(corner, other.corner)).count();
    tries.min_by_key(clashes).map(|corner| Thing { corner, ..thing })
}

/// Whether two sprites overlap a little at most.
fn are_apart(one: [i32; 2], other: [i32; 2]) -> bool {
    let [across, down] = [0, 1].map(|axis| (one[axis] - other[axis]).abs());
    across >= 5 || down >= 5 || (across >= 3 && down >= 3) || (across >= 2 && down >= 4)
}

/// Tries once to give each thing a place.
fn lay_out(things: &mut [Thing], window: Window, random: &mut Random) -> bool {
    (0..things.len()).all(|index| {
        let (placed, rest) = things.split_at_mut(index);
        let ranges = corners(rest[0].kind, window, THING_CELLS / 2);
        (0..6).any(|_| {
            rest[0].corner = random_corner(&ranges, random);
            placed.iter().all(|other| are_apart(other.corner, rest[0].corner))
        })
    })
}
