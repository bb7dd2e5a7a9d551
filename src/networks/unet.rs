//! Our UNet, for training and for sampling alike. It predicts the clean picture.
//!
//! ```text
//!           ├──── trunk ────┤                  ┌─ verdict ─ p(concept | noisy picture)
//! picture ─ stem ─ blocks ─┬─ down ─ … middle ─┴ … ─ up ─(+)─ blocks ─ head ─ memory ─ clean picture
//!                          └──────────────────────────────┘
//! ```

use std::ops::Range;
use std::sync::OnceLock;

use burn::tensor::Tensor;

use super::conditioning::{self, Inputs, Prompt};
use super::layers::{ACTIVATED, Glance, Layers, Stage};
use super::{Architecture, Condition};
use crate::kernels::{Conv, ConvShape, Fusion, Kernels, Modulation};
use crate::sampling::Prediction;

pub struct UNet {
    pub architecture: Architecture,
    layers: Layers,
    /// In floats, and rounded.
    hastened: [OnceLock<Box<UNet>>; 2],
}

/// Pictures part of the way through the network.
#[derive(Clone)]
pub struct Flow {
    /// `[rows, height, width, channels]`
    pub cells: Tensor<4>,
    /// One for each layer of cross-attention so far.
    pub glances: Vec<Glance>,
    skips: Vec<Tensor<4>>,
    /// The modulations of the blocks that it is going through.
    table: Option<Tensor<4>>,
}

pub struct Decoded {
    /// `[rows, height, width, 3]`
    pub pictures: Tensor<4>,
    pub recalled: Option<Recalled>,
}

/// What a network's memory was given.
pub struct Recalled {
    /// The head's own pictures, which it paints over.
    pub beneath: Tensor<4>,
    /// What each cell asked of it.
    pub keys: Tensor<4>,
}

impl UNet {
    /// Makes each layer by `layer(name, shape)`.
    pub fn new(architecture: &Architecture, layer: impl FnMut(&str, ConvShape) -> Conv) -> Self {
        Self { architecture: architecture.clone(), layers: architecture.build(layer), hastened: Default::default() }
    }

    /// The same network, with its busiest layers [hastened](Kernels::hastened).
    pub fn hastened(&self, kernels: &dyn Kernels, may_round: bool) -> &Self {
        self.hastened[usize::from(may_round)].get_or_init(|| {
            let mut layers = self.layers.clone();
            for layer in layers.busiest() {
                if let Some(hastened) = kernels.hastened(layer, may_round) {
                    *layer = hastened;
                }
            }
            Box::new(Self { architecture: self.architecture.clone(), layers, hastened: Default::default() })
        })
    }

    /// Does all the work on conditions that does not depend on the picture or on its noise level.
    pub fn prompt(&self, kernels: &dyn Kernels, conditions: &[Condition]) -> Prompt {
        let prompt = Prompt::new(kernels, &self.architecture, conditions);
        let Some(reader) = &self.layers.reader else { return prompt };
        let tokens = reader.apply(kernels, &conditioning::tokens(kernels, &self.architecture, conditions));
        let contexts = self.layers.stages.iter().filter_map(|stage| match stage {
            Stage::Block(block) => Some(block.cross.as_ref()?.tokens(kernels, &tokens)),
            _ => None,
        });
        Prompt { contexts: contexts.collect(), ..prompt }
    }

    /// The whole of a forward pass.
    pub fn predict(&self, kernels: &dyn Kernels, noisy: &Tensor<4>, inputs: &Inputs, with_logits: bool) -> Prediction {
        let middle = self.middle(kernels, self.trunk(kernels, noisy, inputs), inputs);
        let logits = if with_logits { self.logits(kernels, &middle, inputs) } else { None };
        Prediction { denoised: self.decode(kernels, middle, inputs).pictures, logits }
    }

    /// The blocks that see no condition. `noisy` is `[pictures, height, width, 3]`.
    pub fn trunk(&self, kernels: &dyn Kernels, noisy: &Tensor<4>, inputs: &Inputs) -> Flow {
        let Layers { shared_table, stem, .. } = &self.layers;
        let padded = kernels.framed(noisy, self.architecture.grid(0).map(|cells| cells * self.architecture.patch));
        let gain = Modulation { table: &inputs.gain, column: 0, fields: &inputs.prompt.blank_fields[0] };
        let flow = Flow {
            cells: kernels.conv(&padded, stem, Fusion { modulation: Some(gain), ..Fusion::NONE }),
            glances: Vec::new(),
            skips: Vec::new(),
            table: shared_table.as_ref().map(|layer| kernels.conv(&inputs.noise_features, layer, Fusion::NONE)),
        };
        self.advance(kernels, flow, inputs, 0..self.stage_after(self.architecture.shared))
    }

    /// From the trunk to the end of the middle, where each picture has a row for each of its conditions.
    pub fn middle(&self, kernels: &dyn Kernels, trunk: Flow, inputs: &Inputs) -> Flow {
        let embedding = kernels.conv(&inputs.features, &self.layers.embed, ACTIVATED);
        let flow = Flow { table: Some(kernels.conv(&embedding, &self.layers.table, Fusion::NONE)), ..trunk };
        let stages = self.stage_after(self.architecture.shared)..self.stage_after(self.architecture.middle().end);
        self.advance(kernels, flow, inputs, stages)
    }

    /// From the middle to the clean pictures.
    pub fn decode(&self, kernels: &dyn Kernels, middle: Flow, inputs: &Inputs) -> Decoded {
        let stages = self.stage_after(self.architecture.middle().end)..self.layers.stages.len();
        let cells = self.advance(kernels, middle, inputs, stages).cells;
        let wide = self.layers.expand.iter().fold(cells.clone(), |cells, layer| kernels.conv(&cells, layer, ACTIVATED));
        let drawn = kernels.conv(&wide, &self.layers.head, Fusion::NONE);
        let cropped = |pictures| kernels.framed(pictures, [self.architecture.height, self.architecture.width]);
        let Some(recall) = &self.layers.recall else { return Decoded { pictures: cropped(&drawn), recalled: None } };
        let (painted, keys) = recall.apply(kernels, &drawn, &cells);
        Decoded { pictures: cropped(&painted), recalled: Some(Recalled { beneath: cropped(&drawn), keys }) }
    }

    /// `[rows, 1, 1, 4]`, whose first channel is the log-odds that the row's condition holds.
    pub fn logits(&self, kernels: &dyn Kernels, middle: &Flow, inputs: &Inputs) -> Option<Tensor<4>> {
        self.layers.verdict.as_ref().map(|head| head.apply(kernels, &middle.cells, &inputs.noise_features))
    }

    /// The stage that follows the first `blocks` blocks.
    fn stage_after(&self, blocks: usize) -> usize {
        let is_last = |stage: &Stage| matches!(stage, Stage::Block(block) if block.index + 1 == blocks);
        self.layers.stages.iter().position(is_last).map_or(0, |stage| stage + 1)
    }

    fn advance(&self, kernels: &dyn Kernels, mut flow: Flow, inputs: &Inputs, stages: Range<usize>) -> Flow {
        let (shared, prompt) = (self.architecture.shared, inputs.prompt);
        for stage in &self.layers.stages[stages] {
            flow.cells = match stage {
                Stage::Down(layer) => {
                    flow.skips.push(flow.cells.clone());
                    kernels.conv(&flow.cells, layer, Fusion::NONE)
                }
                Stage::Up(layer) => {
                    let skip = flow.skips.pop().expect("each way up has had its way down");
                    kernels.conv(&flow.cells, layer, Fusion::adding(&skip))
                }
                Stage::Block(block) => {
                    let table = flow.table.as_ref().expect("blocks have a table");
                    let fields = if block.index < shared { &prompt.blank_fields } else { &prompt.fields };
                    let modulation = Modulation { table, column: block.column, fields: &fields[block.level] };
                    let repeat = if block.index == shared { inputs.repeat } else { 1 };
                    let mut cells = block.convolve(kernels, &flow.cells, modulation, repeat);
                    if let Some(cross) = &block.cross {
                        let (read, glance) = cross.apply(kernels, &cells, &prompt.contexts[flow.glances.len()]);
                        flow.glances.push(glance);
                        cells = read;
                    }
                    block.attention.iter().fold(cells, |cells, attention| attention.apply(kernels, &cells))
                }
            };
        }
        flow
    }
}
