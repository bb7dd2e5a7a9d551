//! The parts of our UNet. None has a normalisation layer, so that a residual block is exactly two fused convolutions.

use burn::tensor::Tensor;

use crate::kernels::{AttentionShape, Conv, CrossLayers, Fusion, Kernels, Memory, MemoryShape, Modulation, Tokens};

#[derive(Clone)]
pub(super) struct Layers<Layer = Conv> {
    pub shared_table: Option<Layer>,
    pub embed: Layer,
    pub table: Layer,
    pub reader: Option<Reader<Layer>>,
    pub stem: Layer,
    pub stages: Vec<Stage<Layer>>,
    pub expand: Option<Layer>,
    pub head: Layer,
    pub verdict: Option<VerdictHead<Layer>>,
    pub recall: Option<Recall<Layer>>,
}

#[derive(Clone)]
pub(super) enum Stage<Layer = Conv> {
    Block(Block<Layer>),
    Down(Layer),
    Up(Layer),
}

#[derive(Clone)]
pub(super) struct Block<Layer = Conv> {
    pub first: Layer,
    pub second: Layer,
    pub cross: Option<CrossAttention<Layer>>,
    pub attention: Option<Attention<Layer>>,
    pub index: usize,
    pub level: usize,
    /// Where its modulation starts in its table.
    pub column: usize,
}

#[derive(Clone)]
pub(super) struct Attention<Layer = Conv> {
    pub qkv: Layer,
    pub merge: Layer,
}

#[derive(Clone)]
pub(super) struct CrossAttention<Layer = Conv> {
    pub query: Layer,
    pub context: Layer,
    pub merge: Layer,
}

/// Lets each of a condition's tokens take in the others.
#[derive(Clone)]
pub(super) struct Reader<Layer = Conv> {
    pub embed: Layer,
    pub layers: Vec<ReaderLayer<Layer>>,
}

#[derive(Clone)]
pub(super) struct ReaderLayer<Layer = Conv> {
    pub attention: Attention<Layer>,
    pub first: Layer,
    pub second: Layer,
}

/// Reads `p(concept | noisy picture)` from the end of the middle. One query gathers the evidence from all the cells.
#[derive(Clone)]
pub(super) struct VerdictHead<Layer = Conv> {
    pub query: Layer,
    pub context: Layer,
    pub hidden: Layer,
    pub head: Layer,
}

/// A [`Memory`], and the layers that make its keys. A head this small cannot hold a world's fine detail, and this can.
#[derive(Clone)]
pub(super) struct Recall<Layer = Conv> {
    pub hidden: Layer,
    pub keys: Layer,
    pub patches: Layer,
    pub palettes: Layer,
    pub shape: MemoryShape,
}

/// What one layer of cross-attention compared: each cell's query with each token's key.
#[derive(Clone)]
pub struct Glance {
    cells: Tensor<4>,
    query: Conv,
    /// `[conditions, 1, tokens, 2 · channels]`: the keys, and then the values.
    pub context: Tensor<4>,
}

pub(super) const ACTIVATED: Fusion = Fusion { activate: true, ..Fusion::NONE };

fn attend(kernels: &dyn Kernels, queries: &Tensor<4>, context: &Tensor<4>, width: usize) -> Tensor<4> {
    kernels.attend(queries, context, AttentionShape::cosine(width))
}

impl Layers {
    /// The layers that every step applies to every cell, where nearly all of its time goes.
    pub fn busiest(&mut self) -> Vec<&mut Conv> {
        let mut layers = vec![&mut self.head];
        layers.extend(&mut self.expand);
        if let Some(Recall { hidden, keys, .. }) = &mut self.recall {
            layers.extend([hidden, keys]);
        }
        for stage in &mut self.stages {
            match stage {
                Stage::Down(layer) | Stage::Up(layer) => layers.push(layer),
                Stage::Block(Block { first, second, cross, attention, .. }) => {
                    layers.extend([first, second]);
                    if let Some(CrossAttention { query, merge, .. }) = cross {
                        layers.extend([query, merge]);
                    }
                    if let Some(Attention { qkv, merge }) = attention {
                        layers.extend([qkv, merge]);
                    }
                }
            }
        }
        layers
    }
}

impl Block {
    /// `x + second(silu(modulate(first(x))))`, `repeat` times for each row.
    pub fn convolve(&self, kernels: &dyn Kernels, x: &Tensor<4>, modulation: Modulation, repeat: usize) -> Tensor<4> {
        let hidden = kernels.conv(x, &self.first, Fusion { repeat, modulation: Some(modulation), ..ACTIVATED });
        kernels.conv(&hidden, &self.second, Fusion::adding(x))
    }
}

impl Attention {
    /// `x + merge(attend(qkv(x)))`
    pub fn apply(&self, kernels: &dyn Kernels, x: &Tensor<4>) -> Tensor<4> {
        let qkv = kernels.conv(x, &self.qkv, Fusion::NONE);
        kernels.conv(&attend(kernels, &qkv, &qkv, x.dims()[3]), &self.merge, Fusion::adding(x))
    }
}

impl CrossAttention {
    /// `read` is what the [`Reader`] gave.
    pub fn tokens(&self, kernels: &dyn Kernels, read: &Tensor<4>) -> Tokens {
        kernels.tokens(kernels.conv(read, &self.context, Fusion::NONE), &self.merge)
    }

    pub fn apply(&self, kernels: &dyn Kernels, x: &Tensor<4>, tokens: &Tokens) -> (Tensor<4>, Glance) {
        let read = kernels.cross_attend(x, tokens, CrossLayers { query: &self.query, merge: &self.merge });
        (read, Glance { cells: x.clone(), query: self.query.clone(), context: tokens.context.clone() })
    }
}

impl Glance {
    /// `[rows, height, width, channels]`
    pub fn queries(&self, kernels: &dyn Kernels) -> Tensor<4> {
        kernels.conv(&self.cells, &self.query, Fusion::NONE)
    }
}

impl Reader {
    /// `tokens` is `[conditions, 1, tokens, features]`.
    pub fn apply(&self, kernels: &dyn Kernels, tokens: &Tensor<4>) -> Tensor<4> {
        self.layers.iter().fold(kernels.conv(tokens, &self.embed, Fusion::NONE), |x, layer| {
            let x = layer.attention.apply(kernels, &x);
            kernels.conv(&kernels.conv(&x, &layer.first, ACTIVATED), &layer.second, Fusion::adding(&x))
        })
    }
}

impl VerdictHead {
    pub fn apply(&self, kernels: &dyn Kernels, cells: &Tensor<4>, noise_features: &Tensor<4>) -> Tensor<4> {
        let repeat = cells.dims()[0] / noise_features.dims()[0];
        let query = kernels.conv(noise_features, &self.query, Fusion { repeat, ..Fusion::NONE });
        let evidence = attend(kernels, &query, &kernels.conv(cells, &self.context, Fusion::NONE), query.dims()[3]);
        kernels.conv(&kernels.conv(&evidence, &self.hidden, ACTIVATED), &self.head, Fusion::NONE)
    }
}

impl Recall {
    /// The pictures, painted over, and the keys.
    pub fn apply(&self, kernels: &dyn Kernels, pictures: &Tensor<4>, cells: &Tensor<4>) -> (Tensor<4>, Tensor<4>) {
        let keys = kernels.conv(&kernels.conv(cells, &self.hidden, ACTIVATED), &self.keys, Fusion::NONE);
        let memory = Memory { shape: self.shape, patches: &self.patches.weight, palettes: &self.palettes.weight };
        (kernels.recall(pictures, &keys, memory), keys)
    }
}
