//! The arguments of the networks' operations.

use burn::tensor::Tensor;

/// Channels in one head of our own networks' attention.
pub const HEAD_WIDTH: usize = 16;
/// A cosine attention's logit is this times the cosine of query and key, so its exponential cannot overflow.
const SHARPNESS: f32 = 8.0;
/// Maps over the picture that a modulation adds, each times a vector of channels.
pub const FIELDS: usize = 4;
/// Vectors in one modulation: a scale, then one for each field.
pub const MODULATION_TERMS: usize = 1 + FIELDS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Window {
    /// 1×1.
    Point,
    /// 3×3, padded with zeros.
    Square,
    /// 3×3 at every `stride`th pixel, with `padding` lines of zeros above and on the left (0 or 1), and one below and
    /// on the right. Unlike `Square`, it keeps its weights at their own size on the CPU, which suits a small grid.
    Direct { stride: usize, padding: usize },
    /// Each n×n patch becomes one pixel.
    Down(usize),
    /// Each pixel becomes an n×n patch.
    Up(usize),
    /// No convolution: the weight is a table that a [`Memory`](super::Memory) looks up, and the bias is not used.
    Table,
}

impl Window {
    /// The side of what it reads, its stride, and its padding above and on the left.
    pub fn reach(self) -> [usize; 3] {
        match self {
            Self::Square => [3, 1, 1],
            Self::Direct { stride, padding } => [3, stride, padding],
            Self::Down(side) => [side, side, 0],
            Self::Point | Self::Up(_) | Self::Table => [1, 1, 0],
        }
    }
}

/// A convolution's weight is a `depth × columns` matrix. Rows run over `[y, x, input]` of the window, and columns over
/// `[y, x, output]` of the patch that is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConvShape {
    pub window: Window,
    pub inputs: usize,
    pub outputs: usize,
}

impl ConvShape {
    pub fn depth(self) -> usize {
        self.window.reach()[0].pow(2) * self.inputs
    }

    pub fn columns(self) -> usize {
        match self.window {
            Window::Up(side) => side * side * self.outputs,
            _ => self.outputs,
        }
    }

    /// The shape of the result for an input of the given shape.
    pub fn output(self, [rows, height, width, _]: [usize; 4], repeat: usize) -> [usize; 4] {
        let scaled = |length: usize| match self.window {
            Window::Down(side) => length / side,
            Window::Direct { stride, padding } => (length + padding - 2) / stride + 1,
            Window::Up(side) => length * side,
            Window::Point | Window::Square | Window::Table => length,
        };
        [rows * repeat, scaled(height), scaled(width), self.outputs]
    }
}

#[derive(Clone, Debug)]
pub struct Conv {
    pub shape: ConvShape,
    /// As [`Kernels::lay_out`](super::Kernels::lay_out) left it.
    pub weight: Tensor<4>,
    /// `[1, 1, 1, outputs]`
    pub bias: Tensor<4>,
}

/// What a convolution does to its result before storing it.
#[derive(Clone, Copy)]
pub struct Fusion<'a> {
    /// Each input row gives this many consecutive output rows: where one picture fans out into its concepts.
    pub repeat: usize,
    pub modulation: Option<Modulation<'a>>,
    /// Whether SiLU follows.
    pub activate: bool,
    /// With fewer rows than the output, each serves consecutive output rows.
    pub residual: Option<&'a Tensor<4>>,
}

impl<'a> Fusion<'a> {
    pub const NONE: Self = Self { repeat: 1, modulation: None, activate: false, residual: None };

    pub fn adding(residual: &'a Tensor<4>) -> Self {
        Self { residual: Some(residual), ..Self::NONE }
    }
}

/// FiLM whose shift varies over the picture: `h·(1 + scale) + Σₖ fieldₖ·shiftₖ`.
/// With fewer rows than the output, `table` and `fields` are cycled through.
#[derive(Clone, Copy)]
pub struct Modulation<'a> {
    /// `[rows, 1, 1, columns]`; this layer's `MODULATION_TERMS` vectors start at `column`.
    pub table: &'a Tensor<4>,
    pub column: usize,
    /// `[rows, height, width, FIELDS]`
    pub fields: &'a Tensor<4>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttentionShape {
    /// Channels of the queries, of the keys, of the values and of the result.
    pub width: usize,
    /// A multiple of 4 that divides `width`.
    pub head_width: usize,
    /// Whether queries and keys are brought to length 1. If not, it is the scaled dot product.
    pub cosine: bool,
}

impl AttentionShape {
    /// The attention of our own networks.
    pub fn cosine(width: usize) -> Self {
        Self { width, head_width: HEAD_WIDTH, cosine: true }
    }

    /// What multiplies the dot product of a query and a key.
    pub fn sharpness(self) -> f32 {
        if self.cosine { SHARPNESS } else { (self.head_width as f32).sqrt().recip() }
    }
}

/// What a cross-attention reads, which is the same in every step.
#[derive(Clone)]
pub struct Tokens {
    /// `[rows, 1, tokens, 2 · channels]`: the keys, and then the values.
    pub context: Tensor<4>,
    /// What the kernels have worked out beforehand for each row, if anything.
    pub merged: Vec<Option<Tensor<4>>>,
}

/// The 1×1 layers before and after a cross-attention.
#[derive(Clone, Copy)]
pub struct CrossLayers<'a> {
    pub query: &'a Conv,
    pub merge: &'a Conv,
}

/// GroupNorm (Wu and He 2018): each group of channels is brought to mean 0 and variance 1 over the picture.
#[derive(Clone, Debug)]
pub struct Norm {
    pub groups: usize,
    pub epsilon: f32,
    /// `[1, 1, 2, channels]`: each channel's gain, and then its bias.
    pub affine: Tensor<4>,
}

/// How a normalisation is told the noise level and the concept.
#[derive(Clone, Copy)]
pub struct Steering<'a> {
    /// `[rows, 1, 1, columns]`, cycled through if it has fewer rows than the input. This layer's start at `column`.
    pub table: &'a Tensor<4>,
    pub column: usize,
    /// Whether the columns are a scale and a shift for the result, `h·(1 + scale) + shift`, or a shift for the input.
    pub scale_shift: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resampling {
    /// Each pixel becomes 2×2 copies.
    Double,
    /// Each 2×2 patch becomes its mean.
    Halve,
}

impl Resampling {
    pub fn output(self, [rows, height, width, channels]: [usize; 4]) -> [usize; 4] {
        match self {
            Self::Double => [rows, 2 * height, 2 * width, channels],
            Self::Halve => [rows, height / 2, width / 2, channels],
        }
    }
}

/// The shape of two tensors joined along `axis`, and how many values of each lie side by side in it.
pub fn joined(first: [usize; 4], second: [usize; 4], axis: usize) -> ([usize; 4], [usize; 2]) {
    let mut dims = first;
    dims[axis] += second[axis];
    (dims, [first, second].map(|dims| dims[axis..].iter().product()))
}

/// The same, for [`Kernels::interleave`](super::Kernels::interleave).
pub fn interleaved(first: [usize; 4], second: [usize; 4], samples: usize) -> ([usize; 4], [usize; 2]) {
    let (dims, runs) = joined(first, second, 0);
    (dims, runs.map(|run| run / samples))
}
