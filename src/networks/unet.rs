//! The UNet, for training and for sampling alike. It predicts the clean picture.
//!
//! ```text
//! picture ─ stem ─ encoder ─┬─ down ─ middle (+ attention) ─ up ─(+)─ decoder ─ head ─ picture
//!                           └─────────────────────────────────────┘
//! ```
//!
//! There is no normalisation layer, so that a residual block is exactly two fused convolutions.

use std::ops::Range;

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};

use super::conditioning::{Conditions, NOISE_FEATURES};
use crate::kernels::{
    AttentionShape, Conv, ConvShape, Fusion, HEAD_WIDTH, Kernels, MODULATION_TERMS, Modulation, Window,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Architecture {
    /// The side of a picture, in pixels.
    pub size: usize,
    /// The side of the patch of pixels that becomes one cell of the fine grid. The coarse grid is half as fine.
    pub patch: usize,
    /// Channels on the fine grid and on the coarse one.
    pub widths: [usize; 2],
    /// Channels between a concept's features and the blocks' modulations.
    pub embedding: usize,
    /// Residual blocks in the encoder, the middle and the decoder.
    pub blocks: [usize; 3],
    /// How many of the last middle blocks are followed by attention.
    pub attention: usize,
    /// How many of the first blocks see no concept. They run once a picture, however many concepts there are.
    pub shared: usize,
}

impl Architecture {
    /// Cells along the side of the fine grid and of the coarse one.
    pub fn grids(&self) -> [usize; 2] {
        let coarse = self.size.div_ceil(2 * self.patch);
        [2 * coarse, coarse]
    }

    /// The smallest patch that keeps the fine grid within 16 cells a side, so that a step's cost is bounded.
    pub fn patch_for(size: usize) -> usize {
        size.div_ceil(16).next_power_of_two().max(2)
    }

    /// The grid that each block works on, in order: 0 is fine, 1 coarse.
    fn levels(&self) -> impl Iterator<Item = usize> {
        [0, 1, 0].into_iter().zip(self.blocks).flat_map(|(level, count)| std::iter::repeat_n(level, count))
    }

    /// Each block's columns in its table of modulations. The shared blocks have one table, and the others another.
    pub fn modulations(&self) -> Vec<Range<usize>> {
        let mut ends = [0, 0];
        let columns = |(index, level): (usize, usize)| {
            let (end, length) = (&mut ends[usize::from(index >= self.shared)], MODULATION_TERMS * self.widths[level]);
            *end += length;
            *end - length..*end
        };
        self.levels().enumerate().map(columns).collect()
    }

    /// The first rule that it breaks, if any. Within these limits every buffer fits WebGPU's default limits.
    pub fn fault(&self) -> Option<&'static str> {
        let is_width = |width: usize| (1..=256).contains(&width) && width.is_multiple_of(HEAD_WIDTH);
        if !(16..=128).contains(&self.size) {
            Some("size must be from 16 to 128")
        } else if ![2, 4, 8].contains(&self.patch) || self.grids()[0] > 32 {
            Some("patch must be 2, 4 or 8, and cut the picture into at most 32 cells a side")
        } else if !self.widths.into_iter().chain([self.embedding]).all(is_width) {
            Some("widths and embedding must be multiples of 16, at most 256")
        } else if !self.blocks.iter().all(|count| (1..=16).contains(count)) {
            Some("each stage must have from 1 to 16 blocks")
        } else if self.attention > self.blocks[1] || self.shared >= self.blocks.iter().sum() {
            Some("attention must not exceed the middle blocks, and some block must not be shared")
        } else {
            None
        }
    }

    /// Builds the network from `layer(name, shape)`, for concepts of `features` numbers.
    pub fn init<Layer>(&self, features: usize, mut layer: impl FnMut(&str, ConvShape) -> Layer) -> UNet<Layer> {
        let mut conv = |name: &str, window, inputs, outputs| layer(name, ConvShape { window, inputs, outputs });
        let [fine, coarse] = self.widths;
        let middle_end = self.blocks[0] + self.blocks[1];
        let modulations = self.modulations();
        let mut blocks = Vec::new();
        for (index, level) in self.levels().enumerate() {
            let width = self.widths[level];
            let mut part = |part: &str, window, outputs| conv(&format!("block{index}.{part}"), window, width, outputs);
            blocks.push(Block {
                first: part("first", Window::Square, width),
                second: part("second", Window::Square, width),
                attention: (middle_end - self.attention..middle_end)
                    .contains(&index)
                    .then(|| [part("qkv", Window::Point, 3 * width), part("merge", Window::Point, width)]),
                level,
                column: modulations[index].start,
            });
        }
        UNet {
            architecture: *self,
            shared_table: (self.shared > 0)
                .then(|| conv("shared_table", Window::Point, NOISE_FEATURES, modulations[self.shared - 1].end)),
            embed: conv("embed", Window::Point, features, self.embedding),
            table: conv("table", Window::Point, self.embedding, modulations[blocks.len() - 1].end),
            stem: conv("stem", Window::Down(self.patch), 3, fine),
            down: conv("down", Window::Down(2), fine, coarse),
            up: conv("up", Window::Up(2), coarse, fine),
            head: conv("head", Window::Up(self.patch), fine, 3),
            blocks,
        }
    }

    /// Every layer's name and shape.
    pub fn layers(&self, features: usize) -> Vec<(String, ConvShape)> {
        let mut layers = Vec::new();
        self.init(features, |name, shape| layers.push((name.to_owned(), shape)));
        layers
    }
}

/// `x + second(silu(modulate(first(x))))`, and then `x + merge(attend(qkv(x)))` where there is attention.
struct Block<Layer> {
    first: Layer,
    second: Layer,
    attention: Option<[Layer; 2]>,
    level: usize,
    /// Where its modulation starts in its table.
    column: usize,
}

pub struct UNet<Layer = Conv> {
    architecture: Architecture,
    shared_table: Option<Layer>,
    embed: Layer,
    table: Layer,
    stem: Layer,
    down: Layer,
    up: Layer,
    head: Layer,
    blocks: Vec<Block<Layer>>,
}

pub struct Prediction {
    /// `[pictures · conditions.repeat, size, size, 3]`
    pub denoised: Tensor<4>,
    /// The coarse grid after the first middle block and after the last. Training teaches both to find the objects.
    pub middle: [Tensor<4>; 2],
}

impl UNet {
    /// `noisy` is `[pictures, size, size, 3]`.
    pub fn forward(&self, kernels: &dyn Kernels, noisy: &Tensor<4>, conditions: &Conditions) -> Prediction {
        let plain = |input: &Tensor<4>, layer| kernels.conv(input, layer, Fusion::NONE);
        let embedding = kernels.conv(&conditions.features, &self.embed, Fusion { activate: true, ..Fusion::NONE });
        let table = plain(&embedding, &self.table);
        let shared_table = self.shared_table.as_ref().map(|layer| plain(&conditions.noise_features, layer));

        let shared = self.architecture.shared;
        let apply = |x: Tensor<4>, index: usize| {
            let block = &self.blocks[index];
            let (table, fields) = match &shared_table {
                Some(table) if index < shared => (table, &conditions.fields.shared),
                _ => (&table, &conditions.fields.concepts),
            };
            let modulation = Some(Modulation { table, column: block.column, fields: &fields[block.level] });
            let repeat = if index == shared { conditions.repeat } else { 1 };
            let hidden = kernels.conv(&x, &block.first, Fusion { repeat, modulation, activate: true, residual: None });
            let x = kernels.conv(&hidden, &block.second, Fusion::adding(&x));
            match &block.attention {
                Some([qkv, merge]) => {
                    let (qkv, shape) = (plain(&x, qkv), AttentionShape::cosine(merge.shape.inputs));
                    kernels.conv(&kernels.attend(&qkv, &qkv, shape), merge, Fusion::adding(&x))
                }
                None => x,
            }
        };

        let [encoder, middle, _] = self.architecture.blocks;
        let gain = Some(Modulation { table: &conditions.gain, column: 0, fields: &conditions.fields.shared[0] });
        let Architecture { size, patch, .. } = self.architecture;
        let padded = kernels.framed(noisy, [size.next_multiple_of(2 * patch); 2]);
        let patches = kernels.conv(&padded, &self.stem, Fusion { modulation: gain, ..Fusion::NONE });
        let skip = (0..encoder).fold(patches, apply);
        let trunk = apply(plain(&skip, &self.down), encoder);
        let coarse = (encoder + 1..encoder + middle).fold(trunk.clone(), apply);
        let fine = kernels.conv(&coarse, &self.up, Fusion::adding(&skip));
        let decoded = (encoder + middle..self.blocks.len()).fold(fine, apply);
        Prediction { denoised: kernels.framed(&plain(&decoded, &self.head), [size; 2]), middle: [trunk, coarse] }
    }
}
