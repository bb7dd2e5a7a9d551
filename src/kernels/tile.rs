//! The ways to share a convolution among a GPU's invocations. All give the same sums; which is fastest depends on the
//! device.

use super::ConvShape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tile {
    /// An invocation computes lines, runs of four cells in each, and groups of four columns: `conv_block.wgsl`.
    Block { lines: usize, runs: usize, groups: usize, workgroup: usize },
    /// `slices` invocations share the input channels of `cells` cells, for four columns: `conv_split.wgsl`.
    Split { cells: usize, slices: usize },
}

impl Tile {
    /// A software adapter pays for every load, so each should feed many sums. It gives a thread whole
    /// workgroups, so those must be small.
    pub const SOFTWARE: Self = Self::Block { lines: 2, runs: 2, groups: 2, workgroup: 8 };
    /// For a layer that is large enough to occupy a GPU as it is.
    const WHOLE: Self = Self::Block { lines: 1, runs: 1, groups: 1, workgroup: 64 };
    /// What a GPU chooses among. It starts with the first. Each costs a visitor a set of shaders, so they are few.
    pub const HARDWARE: [Self; 4] = [
        Self::Split { cells: 4, slices: 8 },
        Self::Split { cells: 2, slices: 16 },
        Self::Split { cells: 1, slices: 4 },
        Self::WHOLE,
    ];
    /// A row with more quads of output than this is not split.
    const BUSY: usize = 1 << 17;

    pub fn all() -> impl Iterator<Item = Self> {
        Self::HARDWARE.into_iter().chain([Self::SOFTWARE])
    }

    pub fn workgroup(self) -> usize {
        match self {
            Self::Block { workgroup, .. } => workgroup,
            Self::Split { .. } => 128,
        }
    }

    /// This tile, cut down or replaced to suit a layer, and the invocations that one row then takes.
    pub fn fitted(self, shape: ConvShape, [height, width]: [usize; 2]) -> (Self, usize) {
        let quads = shape.columns().div_ceil(4);
        match self {
            Self::Split { .. } if height * width * quads > Self::BUSY => Self::WHOLE.fitted(shape, [height, width]),
            Self::Split { cells, slices } => {
                let cells = cells.min(height * width);
                (Self::Split { cells, slices }, (height * width).div_ceil(cells) * quads * slices)
            }
            Self::Block { lines, runs, groups, workgroup } => {
                let (lines, runs) = (lines.min(height), runs.min(width.div_ceil(4)));
                let groups = if quads.is_multiple_of(groups) { groups } else { 1 };
                let invocations = height.div_ceil(lines) * width.div_ceil(4 * runs) * quads / groups;
                (Self::Block { lines, runs, groups, workgroup }, invocations)
            }
        }
    }
}

impl std::fmt::Display for Tile {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Block { lines, runs, groups, .. } => write!(formatter, "{lines}×{}×{} block", 4 * runs, 4 * groups),
            Self::Split { cells, slices } => write!(formatter, "1×{cells}×4 split {slices} ways"),
        }
    }
}
