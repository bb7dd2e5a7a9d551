//! Cutting a canvas into overlapping panes along one axis, and joining them again.

use burn::tensor::Tensor;

/// Equal panes that cover an axis, each starting half a pane after the last.
///
/// A tensor of panes has all the rows of the first pane, then all those of the second, and so on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Panes {
    /// 1 for the height, and 2 for the width.
    pub axis: usize,
    pub size: usize,
    pub count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PaneOperation {
    Cut,
    /// The inverse of `Cut`. Where two panes overlap, one fades into the other.
    Blend,
    /// The greatest of the panes' values at each place in a pane.
    Greatest,
}

impl Panes {
    /// The fewest that cover `length`.
    pub fn covering(axis: usize, size: usize, length: usize) -> Self {
        Self { axis, size, count: 1 + length.saturating_sub(size).div_ceil(size.div_ceil(2)) }
    }

    pub fn stride(self) -> usize {
        self.size.div_ceil(2)
    }

    pub fn length(self) -> usize {
        self.size + (self.count - 1) * self.stride()
    }

    pub(super) fn overlap(self) -> usize {
        self.size - self.stride()
    }

    /// A pane's share of a pixel this far into its overlap with the one before.
    pub(super) fn share(self, offset: usize) -> f32 {
        let along = (offset as f32 + 0.5) / self.overlap() as f32;
        along * along * (3.0 - 2.0 * along)
    }

    pub(super) fn output(self, mut dims: [usize; 4], operation: PaneOperation) -> [usize; 4] {
        (dims[0], dims[self.axis]) = match operation {
            PaneOperation::Cut => (dims[0] * self.count, self.size),
            PaneOperation::Blend => (dims[0] / self.count, self.length()),
            PaneOperation::Greatest => (dims[0] / self.count, dims[self.axis]),
        };
        dims
    }
}

/// The definition, in plain burn.
pub(super) fn stock(input: &Tensor<4>, panes: Panes, operation: PaneOperation) -> Tensor<4> {
    let (Panes { axis, size, count }, stride, overlap) = (panes, panes.stride(), panes.overlap());
    let rows = input.dims()[0] / count;
    let pane = |index: usize| input.clone().narrow(0, index * rows, rows);
    match operation {
        PaneOperation::Cut => {
            Tensor::cat((0..count).map(|index| input.clone().narrow(axis, index * stride, size)).collect(), 0)
        }
        PaneOperation::Greatest => (1..count).map(pane).fold(pane(0), Tensor::max_pair),
        PaneOperation::Blend => {
            let line = |at: usize| {
                let index = (at / stride).min(count - 1);
                let offset = at - index * stride;
                let own = pane(index).narrow(axis, offset, 1);
                if index == 0 || offset >= overlap {
                    return own;
                }
                let share = panes.share(offset);
                own * share + pane(index - 1).narrow(axis, offset + stride, 1) * (1.0 - share)
            };
            Tensor::cat((0..panes.length()).map(line).collect(), axis)
        }
    }
}
