//! How the storybook uses a network's memory: a subject is a kind of thing, a part is one cell of it, and a palette is
//! its paint in the light of some time.

use super::art::Sprite;
use super::caption::Thing;
use super::kinds::{Colour, Kind, Time};
use super::scene::{CELL, CELLS, Scene, THING_CELLS};
use crate::kernels::MemoryShape;

/// A thing with less than this many pixels' worth in a cell leaves it to whatever is behind.
const LEAST_COVER: f32 = 1.0;

pub fn shape() -> MemoryShape {
    let palettes = (1 + Colour::ALL.len()) * Time::ALL.len();
    MemoryShape { subjects: Kind::all().len(), parts: THING_CELLS.pow(2) as usize, palettes }
}

/// How many pixels' worth of each of its parts a thing covers.
fn covers(thing: &Thing) -> Vec<f32> {
    let (mut covers, side) = (vec![0.0; shape().parts], CELL as usize);
    for (y, run) in Sprite::of_thing(thing.kind, None).0.iter().enumerate() {
        for (x, pixel) in (run.start..).zip(&run.pixels) {
            covers[y / side * THING_CELLS as usize + x / side] += pixel[3];
        }
    }
    covers
}

/// For each cell, row by row, those of the foremost thing in it.
pub fn of(scene: &Scene) -> Vec<Option<[usize; 3]>> {
    let mut addresses = vec![None; CELLS.pow(2) as usize];
    for thing in scene.back_to_front() {
        let time = scene.times[usize::from(thing.corner[0] + THING_CELLS / 2 > scene.seam)];
        let palette = thing.kind.paint(thing.colour) * Time::ALL.len() + time as usize;
        for (part, _) in (0..).zip(covers(thing)).filter(|&(_, cover)| cover >= LEAST_COVER) {
            let cell @ [x, y] = [thing.corner[0] + part % THING_CELLS, thing.corner[1] + part / THING_CELLS];
            if cell.iter().all(|at| (0..CELLS).contains(at)) {
                addresses[(y * CELLS + x) as usize] = Some([thing.kind.0, part as usize, palette]);
            }
        }
    }
    addresses
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::worlds::storybook::kinds::Place;

    #[test]
    fn a_cell_has_the_address_of_its_foremost_thing() {
        let bus = Kind::all().find(|kind| kind.facts().word == "bus").unwrap();
        let thing = |colour, corner| Thing { kind: bus, colour, corner };
        let things = vec![thing(Some(Colour::Green), [2, 7]), thing(None, [-1, 6])];
        let addresses = of(&Scene { things, ..Scene::empty(Place::Snow, Time::Night, 0) });
        let at = |x: usize, y: usize| addresses[y * CELLS as usize + x];
        assert_eq!(at(0, 9), Some([bus.0, 3 * 6 + 1, Time::Night as usize]));
        assert_eq!(at(3, 10), Some([bus.0, 3 * 6 + 1, 3 * 4 + Time::Night as usize]));
        assert_eq!([at(8, 10), at(3, 5)], [None; 2]);
    }
}
