//! The twin of [`Kernels::recall`](crate::kernels::Kernels::recall), and its gradients.

use std::array;
use std::f32::consts::LOG2_E;

use super::arrays::Array;
use super::exponential::Exponential;
use super::lanes::Lanes;
use super::quad::Quad;
use crate::kernels::{MAPS, MemoryShape};

/// The pictures, the keys, the patches and the palettes.
pub struct Operands(pub [Array; 4], pub MemoryShape);

/// The likeliest of some options, and its probability.
fn choose(logits: &[f32]) -> (usize, f32) {
    let (mut best, mut peak) = (0, logits[0]);
    for (option, &logit) in logits.iter().enumerate() {
        if logit > peak {
            (best, peak) = (option, logit);
        }
    }
    let (exponential, peak) = (Exponential::new(), Quad::splat(peak));
    let odds = |logits: &[f32; Quad::COUNT]| exponential.of_two(Quad::load(logits, 0).sub(peak).scale(LOG2_E));
    let (whole, rest) = logits.as_chunks();
    let last = odds(&array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f32::MIN)));
    let mut sums = [0.0; Quad::COUNT];
    whole.iter().fold(last, |sum, logits| sum.add(odds(logits))).store(&mut sums, 0);
    (best, sums.iter().sum::<f32>().recip())
}

/// A cell that reads the memory.
struct Reading {
    cell: usize,
    choices: [(usize, f32); 3],
    sureness: f32,
}

impl Operands {
    fn readings(&self) -> impl Iterator<Item = Reading> {
        let (Self([_, keys, ..], shape), [subjects, parts, palettes]) = (self, self.1.choices());
        keys.values().chunks_exact(keys.dims[3]).enumerate().filter_map(move |(cell, keys)| {
            // Most cells show no subject, and are done with before any exponential.
            let logits = &keys[subjects.clone()];
            logits.iter().fold(false, |any, &logit| any | (logit > logits[shape.subjects])).then_some(())?;
            let choices = [logits, &keys[parts.clone()], &keys[palettes.clone()]].map(choose);
            let sureness = choices.iter().map(|(_, chance)| (2.0 * chance - 1.0).max(0.0)).product();
            (sureness > 0.0).then_some(Reading { cell, choices, sureness })
        })
    }

    /// For each pixel of a cell: where it is in the pictures, where its maps are in the patches, and those maps.
    fn pixels(&self, reading: &Reading) -> impl Iterator<Item = (usize, usize, [f32; MAPS])> {
        let Self([pictures, keys, patches, _], shape) = self;
        let ([_, _, width, _], across, [subject, part, _]) = (pictures.dims, keys.dims[2], reading.choices);
        let (side, stored) = (width / across, patches.values().as_chunks::<MAPS>().0);
        let corner = side * (reading.cell / across * width + reading.cell % across);
        let entry = (subject.0 * shape.parts + part.0) * side * side;
        (0..side).flat_map(move |y| (0..side).map(move |x| (y, x))).map(move |(y, x)| {
            (3 * (corner + y * width + x), MAPS * (entry + y * side + x), stored[entry + y * side + x])
        })
    }

    fn palette(&self, reading: &Reading) -> &[[f32; MAPS]] {
        &self.0[3].values().as_chunks().0[3 * reading.choices[2].0..][..3]
    }

    pub fn recall(&self) -> Vec<f32> {
        let mut output = self.0[0].values().to_vec();
        for reading in self.readings() {
            // A pixel's three channels share a vector.
            let (palette, sureness) = (self.palette(&reading), Quad::splat(reading.sureness));
            let colours: [_; MAPS] =
                array::from_fn(|map| Quad::load(&[palette[0][map], palette[1][map], palette[2][map], 0.0], 0));
            for (at, _, maps) in self.pixels(&reading) {
                let (pixel, mut painted) = (&mut output[at..at + 3], [0.0; Quad::COUNT]);
                let before = Quad::load(&[pixel[0], pixel[1], pixel[2], 0.0], 0);
                let mut change = before.scale(-maps[0]);
                for map in 0..MAPS {
                    change = colours[map].scale_add(maps[map], change);
                }
                change.mul_add(sureness, before).store(&mut painted, 0);
                pixel.copy_from_slice(&painted[..3]);
            }
        }
        output
    }

    /// Those of the four operands.
    #[cfg(feature = "cli")]
    pub fn gradients(&self, gradient: &[f32]) -> [Vec<f32>; 4] {
        let Self([pictures, keys, ..], shape) = self;
        let [_, mut of_keys, mut of_patches, mut of_palettes] =
            self.0.each_ref().map(|it| vec![0.0; it.values().len()]);
        let mut of_pictures = gradient.to_vec();
        for reading @ Reading { cell, choices, sureness } in self.readings() {
            let mut of_sureness = 0.0;
            for (at, stored, maps) in self.pixels(&reading) {
                for (channel, mixture) in self.palette(&reading).iter().enumerate() {
                    let (value, of_output) = (pictures.values()[at + channel], gradient[at + channel]);
                    let of_change = sureness * of_output;
                    of_sureness += of_output * change(value, mixture, &maps);
                    of_pictures[at + channel] -= of_change * maps[0];
                    of_patches[stored] -= of_change * value;
                    for map in 0..MAPS {
                        of_palettes[(3 * choices[2].0 + channel) * MAPS + map] += of_change * maps[map];
                        of_patches[stored + map] += of_change * mixture[map];
                    }
                }
            }
            for (options, (best, chance)) in shape.choices().into_iter().zip(choices) {
                let first = cell * keys.dims[3] + options.start;
                let of_log_chance = of_sureness * sureness / (2.0 * chance - 1.0) * 2.0 * chance;
                for option in 0..options.len() {
                    let own = chance * (keys.values()[first + option] - keys.values()[first + best]).exp();
                    of_keys[first + option] = of_log_chance * (f32::from(option == best) - own);
                }
            }
        }
        [of_pictures, of_keys, of_patches, of_palettes]
    }
}

/// What a memory that is wholly sure adds to one channel of a pixel.
#[cfg(feature = "cli")]
fn change(value: f32, mixture: &[f32; MAPS], maps: &[f32; MAPS]) -> f32 {
    array::from_fn::<_, MAPS, _>(|map| mixture[map] * maps[map]).iter().sum::<f32>() - maps[0] * value
}
