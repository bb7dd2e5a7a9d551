//! The sizes of our UNet, and the layers that follow from them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Alphabet;
use super::layers::{Attention, Block, CrossAttention, Layers, Reader, ReaderLayer, Recall, Stage, VerdictHead};
use crate::kernels::{ConvShape, HEAD_WIDTH, MAPS, MODULATION_TERMS, MemoryShape, Window};

/// Sines and cosines of `ln σ`.
pub const NOISE_FEATURES: usize = 16;
/// Channels between the last cells and the keys of a memory, and the most keys that it may have.
const KEY_WIDTH: usize = 128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Architecture {
    /// Of a picture, in pixels.
    pub width: usize,
    pub height: usize,
    /// The side of the patch of pixels that becomes one cell of the finest level. Each later level is half as fine.
    pub patch: usize,
    /// Channels at each level, from the finest.
    pub widths: Vec<usize>,
    /// Residual blocks at each level on the way down, then at the coarsest (the middle), then at each on the way up.
    pub blocks: Vec<usize>,
    /// How many of the last middle blocks are followed by attention.
    pub attention: usize,
    /// How many of the first blocks see no condition. They run once a picture, however many concepts there are.
    pub shared: usize,
    pub alphabet: Alphabet,
    /// Channels between a condition's summary and the blocks' modulations.
    pub embedding: usize,
    /// Channels of each token, and layers of attention among the tokens. Both are 0 if the alphabet has no tokens.
    pub reader: [usize; 2],
    /// Channels of a hidden layer before the pixels, for patches that hold more values than a cell; or 0.
    pub expansion: usize,
    /// Whether it has the head that gives `p(concept | noisy picture)`.
    pub verdict: bool,
    /// Patches that it paints over its prediction where it is sure of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory: Option<MemoryShape>,
}

impl Architecture {
    /// The smallest patch that keeps a grid within 16 cells a side, so that a step's cost is bounded.
    pub fn patch_for(side: usize) -> usize {
        side.div_ceil(16).next_power_of_two().max(2)
    }

    pub fn coarsest(&self) -> usize {
        self.widths.len() - 1
    }

    /// Cells down and across a level. A picture that does not fill the coarsest cells is padded.
    pub fn grid(&self, level: usize) -> [usize; 2] {
        [self.height, self.width].map(|side| side.div_ceil(self.patch << self.coarsest()) << (self.coarsest() - level))
    }

    /// No tensor of the network has more values than this in a row.
    pub fn largest_row(&self) -> usize {
        let cells = |level| self.grid(level).iter().product::<usize>();
        let finest =
            cells(0) * self.expansion.max(3 * self.patch * self.patch).max(self.memory.map_or(0, |_| KEY_WIDTH));
        let attention = cells(self.coarsest()) * 3 * self.widths[self.coarsest()];
        self.widths
            .iter()
            .enumerate()
            .map(|(level, width)| cells(level) * width)
            .fold(finest.max(attention), usize::max)
    }

    /// The level that each block works on, in order.
    pub fn levels(&self) -> Vec<usize> {
        let levels = (0..self.coarsest()).chain((0..=self.coarsest()).rev());
        levels.zip(&self.blocks).flat_map(|(level, &count)| std::iter::repeat_n(level, count)).collect()
    }

    /// The blocks of the coarsest level.
    pub fn middle(&self) -> Range<usize> {
        let start = self.blocks[..self.coarsest()].iter().sum();
        start..start + self.blocks[self.coarsest()]
    }

    /// Each block's columns in its table of modulations. The shared blocks have one table, and the others another.
    pub fn modulations(&self) -> Vec<Range<usize>> {
        let mut ends = [0, 0];
        let columns = |(index, level): (usize, usize)| {
            let (end, length) = (&mut ends[usize::from(index >= self.shared)], MODULATION_TERMS * self.widths[level]);
            *end += length;
            *end - length..*end
        };
        self.levels().into_iter().enumerate().map(columns).collect()
    }

    /// The length of a row's features: those of the noise level, and then the summary.
    pub fn features(&self) -> usize {
        (NOISE_FEATURES + self.alphabet.summary).next_multiple_of(4)
    }

    pub fn token_features(&self) -> usize {
        self.alphabet.token.next_multiple_of(4)
    }

    /// The first rule that it breaks, if any.
    pub fn fault(&self) -> Option<&'static str> {
        let is_width = |width: &usize| (1..=512).contains(width) && width.is_multiple_of(HEAD_WIDTH);
        let Alphabet { summary, token, tokens } = self.alphabet;
        let reads = token > 0 && is_width(&self.reader[0]) && self.reader[1] <= 8;
        let fits_keys = |it: MemoryShape| {
            [it.subjects, it.parts, it.palettes].iter().all(|size| (1..KEY_WIDTH).contains(size))
                && it.keys() <= KEY_WIDTH
        };
        Some(if ![self.width, self.height].iter().all(|side| (16..=128).contains(side)) {
            "width and height must be from 16 to 128"
        } else if !(1..=6).contains(&self.widths.len()) || self.blocks.len() != 2 * self.widths.len() - 1 {
            "there must be from 1 to 6 levels, with a number of blocks for each on the way down and on the way up"
        } else if ![2, 4, 8].contains(&self.patch) || self.grid(self.coarsest()).iter().any(|&cells| cells > 32) {
            "patch must be 2, 4 or 8, and the coarsest level at most 32 cells a side"
        } else if !self.widths.iter().chain([&self.embedding]).all(is_width) {
            "widths and embedding must be multiples of 16, at most 512"
        } else if self.expansion != 0 && !is_width(&self.expansion) {
            "expansion must be a multiple of 16, at most 512"
        } else if self.blocks.iter().any(|&count| count > 16) {
            "a level has at most 16 blocks each way"
        } else if self.attention > self.middle().len() || self.shared >= self.middle().end {
            "attention must not exceed the middle blocks, and the last of those must not be shared"
        } else if summary > 8192 || token > 8192 || tokens > 128 {
            "a summary or a token has at most 8192 features, and a condition at most 128 tokens"
        } else if tokens > 0 && !(reads && self.attention > 0) {
            "tokens need attention, and a reader of at most 8 layers whose width is a multiple of 16, at most 512"
        } else if self.memory.is_some_and(|memory| !fits_keys(memory)) {
            "a memory has at least one subject, part and palette, and fewer than 128 in all"
        } else {
            return None;
        })
    }

    /// The layers that go `down` and `up` are counted from the middle, so that a new finest level renames none.
    pub fn way_name(way: &str, outward: usize) -> String {
        if outward == 0 { way.into() } else { format!("{way}{outward}") }
    }

    /// Makes each layer by `layer(name, shape)`.
    pub(super) fn build<Layer>(&self, mut layer: impl FnMut(&str, ConvShape) -> Layer) -> Layers<Layer> {
        let conv = &mut |name: &str, window, inputs, outputs| layer(name, ConvShape { window, inputs, outputs });
        let (levels, modulations, coarsest) = (self.levels(), self.modulations(), self.coarsest());
        let named = |way: &str, level: usize| Self::way_name(way, coarsest - 1 - level);
        let (mut stages, mut blocks) = (Vec::new(), 0..levels.len());
        for (stage, &count) in self.blocks.iter().enumerate() {
            if let Some(level) = (2 * coarsest).checked_sub(stage).filter(|&level| level < coarsest) {
                let [fine, coarse] = [self.widths[level], self.widths[level + 1]];
                stages.push(Stage::Up(conv(&named("up", level), Window::Up(2), coarse, fine)));
            }
            for index in blocks.by_ref().take(count) {
                stages.push(Stage::Block(self.block(index, levels[index], modulations[index].start, conv)));
            }
            if stage < coarsest {
                let [fine, coarse] = [self.widths[stage], self.widths[stage + 1]];
                stages.push(Stage::Down(conv(&named("down", stage), Window::Down(2), fine, coarse)));
            }
        }
        let (finest, expands) = (self.widths[0], self.expansion > 0);
        Layers {
            shared_table: (self.shared > 0)
                .then(|| conv("shared_table", Window::Point, NOISE_FEATURES, modulations[self.shared - 1].end)),
            embed: conv("embed", Window::Point, self.features(), self.embedding),
            table: conv("table", Window::Point, self.embedding, modulations[levels.len() - 1].end),
            reader: (self.alphabet.tokens > 0).then(|| self.token_reader(conv)),
            stem: conv("stem", Window::Down(self.patch), 3, finest),
            stages,
            expand: expands.then(|| conv("expand", Window::Point, finest, self.expansion)),
            head: conv("head", Window::Up(self.patch), if expands { self.expansion } else { finest }, 3),
            verdict: self.verdict.then(|| self.verdict_head(conv)),
            recall: self.memory.map(|shape| Recall {
                hidden: conv("memory.hidden", Window::Square, finest, KEY_WIDTH),
                keys: conv("memory.keys", Window::Point, KEY_WIDTH, shape.keys()),
                patches: conv("memory.patches", Window::Table, shape.subjects * shape.parts * self.patch.pow(2), MAPS),
                palettes: conv("memory.palettes", Window::Table, 3 * shape.palettes, MAPS),
                shape,
            }),
        }
    }

    fn block<Layer>(&self, index: usize, level: usize, column: usize, conv: &mut impl Maker<Layer>) -> Block<Layer> {
        let (width, name, middle) = (self.widths[level], format!("block{index}"), self.middle());
        let attends = (middle.end - self.attention..middle.end).contains(&index);
        Block {
            first: conv(&format!("{name}.first"), Window::Square, width, width),
            second: conv(&format!("{name}.second"), Window::Square, width, width),
            cross: (attends && index >= self.shared && self.alphabet.tokens > 0).then(|| CrossAttention {
                query: conv(&format!("{name}.cross.query"), Window::Point, width, width),
                context: conv(&format!("{name}.cross.context"), Window::Point, self.reader[0], 2 * width),
                merge: conv(&format!("{name}.cross.merge"), Window::Point, width, width),
            }),
            attention: attends.then(|| attention(&name, width, conv)),
            index,
            level,
            column,
        }
    }

    fn token_reader<Layer>(&self, conv: &mut impl Maker<Layer>) -> Reader<Layer> {
        let [width, layers] = self.reader;
        let embed = conv("tokens.embed", Window::Point, self.token_features(), width);
        let layer = |index| ReaderLayer {
            attention: attention(&format!("reader{index}"), width, conv),
            first: conv(&format!("reader{index}.first"), Window::Point, width, 2 * width),
            second: conv(&format!("reader{index}.second"), Window::Point, 2 * width, width),
        };
        Reader { embed, layers: (0..layers).map(layer).collect() }
    }

    fn verdict_head<Layer>(&self, conv: &mut impl Maker<Layer>) -> VerdictHead<Layer> {
        let middle = self.widths[self.coarsest()];
        let width = middle.min(64);
        VerdictHead {
            query: conv("verdict.query", Window::Point, NOISE_FEATURES, width),
            context: conv("verdict.context", Window::Point, middle, 2 * width),
            hidden: conv("verdict.hidden", Window::Point, width, width),
            // The kernels write four channels at a time; the first is the logit.
            head: conv("verdict.head", Window::Point, width, 4),
        }
    }

    /// Every layer's name and shape.
    pub fn layers(&self) -> Vec<(String, ConvShape)> {
        let mut layers = Vec::new();
        self.build(|name, shape| layers.push((name.to_owned(), shape)));
        layers
    }
}

/// Makes a layer from its name, window, inputs and outputs.
trait Maker<Layer>: FnMut(&str, Window, usize, usize) -> Layer {}
impl<Layer, Make: FnMut(&str, Window, usize, usize) -> Layer> Maker<Layer> for Make {}

fn attention<Layer>(name: &str, width: usize, conv: &mut impl Maker<Layer>) -> Attention<Layer> {
    Attention {
        qkv: conv(&format!("{name}.qkv"), Window::Point, width, 3 * width),
        merge: conv(&format!("{name}.merge"), Window::Point, width, width),
    }
}
