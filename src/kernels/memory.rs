//! A memory of patches, looked up by product keys (Lample et al. 2019), with one entry read a cell.
//!
//! A cell's keys are the logits of three choices: a *subject* or none, a *part* of it, and a *palette*. Subject and part
//! name a stored patch, which has a few *maps* for each pixel. The palette turns a pixel's maps into a colour:
//!
//! ```text
//! pixel += sureness · (palette · maps − maps[0] · pixel),   sureness = Π max(0, 2·p(choice) − 1)
//! ```
//!
//! Sureness is zero where two options tie, so the result is continuous although only the likeliest is read.

use std::ops::Range;

use burn::tensor::Tensor;
use burn::tensor::activation::softmax;
use serde::{Deserialize, Serialize};

/// The first is the pixel's opacity.
pub const MAPS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MemoryShape {
    pub subjects: usize,
    pub parts: usize,
    pub palettes: usize,
}

impl MemoryShape {
    /// Where each choice's logits are among the keys. The option after the last subject is none.
    pub fn choices(self) -> [Range<usize>; 3] {
        let (parts, palettes) = (self.subjects + 1, self.subjects + 1 + self.parts);
        [0..parts, parts..palettes, palettes..palettes + self.palettes]
    }

    /// Channels of the keys.
    pub fn keys(self) -> usize {
        self.choices()[2].end.next_multiple_of(16)
    }
}

#[derive(Clone, Copy)]
pub struct Memory<'a> {
    pub shape: MemoryShape,
    /// `[1, 1, subjects · parts · pixels of a patch, MAPS]`
    pub patches: &'a Tensor<4>,
    /// `[1, 1, palettes · 3, MAPS]`
    pub palettes: &'a Tensor<4>,
}

pub(super) fn stock(pictures: &Tensor<4>, keys: &Tensor<4>, memory: Memory) -> Tensor<4> {
    let ([rows, down, across, channels], shape) = (keys.dims(), memory.shape);
    let (cells, side) = (rows * down * across, pictures.dims()[1] / down);
    let choose = |options: Range<usize>, read: usize| {
        let logits = keys.clone().reshape([cells, channels]).narrow(1, options.start, options.len());
        let chances = softmax(logits, 1).narrow(1, 0, read);
        let chosen = chances.clone().argmax(1);
        ((chances.gather(1, chosen.clone()) * 2.0 - 1.0).clamp_min(0.0), chosen.reshape([cells]))
    };
    let [subjects, parts, palettes] = shape.choices();
    let [subject, part, palette] =
        [choose(subjects, shape.subjects), choose(parts, shape.parts), choose(palettes, shape.palettes)];
    let entries = |table: &Tensor<4>, lines: usize| table.clone().reshape([table.dims()[2] / lines, lines, MAPS]);
    let maps = entries(memory.patches, side * side).select(0, subject.1 * shape.parts as i64 + part.1);
    let opacity = maps.clone().narrow(2, 0, 1);
    let colours = maps.matmul(entries(memory.palettes, 3).select(0, palette.1).swap_dims(1, 2));

    let pixels = pictures.clone().reshape([rows * down, side, across, side * 3]).swap_dims(1, 2);
    let pixels = pixels.reshape([cells, side * side, 3]);
    let sureness = (subject.0 * part.0 * palette.0).reshape([cells, 1, 1]);
    let painted = pixels.clone() + sureness * (colours - opacity * pixels);
    painted.reshape([rows * down, across, side, side * 3]).swap_dims(1, 2).reshape(pictures.dims())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::Kernels;
    use crate::kernels::cases::largest_error;
    use crate::kernels::cpu::Simd;

    /// Cells of one pixel. The second subject's only part is half opaque, and the second palette makes it red.
    #[test]
    fn a_cell_is_painted_as_far_as_it_is_sure() {
        let shape = MemoryShape { subjects: 2, parts: 1, palettes: 2 };
        let (mut patches, mut palettes) = (vec![0.0; 2 * MAPS], vec![0.0; 6 * MAPS]);
        (patches[MAPS], patches[MAPS + 1], palettes[3 * MAPS + 1]) = (0.5, 0.2, 4.0);
        let (patches, palettes) = (&Simd.upload(patches, [1, 1, 2, MAPS]), &Simd.upload(palettes, [1, 1, 6, MAPS]));
        let cells = [[0.0, 50.0, 0.0], [0.0, 6f32.ln(), 0.0], [50.0, 50.0, 0.0], [0.0, 0.0, 50.0]];
        let keys = cells.map(|subjects| [&subjects[..], &[0.0, 0.0, 50.0], &[0.0; 10]].concat()).concat();
        let (grey, keys) = (Simd.upload(vec![0.4; 12], [1, 1, 4, 3]), Simd.upload(keys, [1, 1, 4, 16]));
        let painted = stock(&grey, &keys, Memory { shape, patches, palettes });
        let expected = [[1.0, 0.2, 0.2], [0.7, 0.3, 0.3], [0.4; 3], [0.4; 3]];
        assert!(largest_error(&crate::wait(Simd.download(&painted)).unwrap(), expected.as_flattened()) < 1e-5);
    }
}
