//! A side task: mark what is where, and which things the condition names.
//!
//! Shape and binding change few pixels, so denoising alone teaches them slowly. The heads are dropped after training.

use burn::tensor::Tensor;

use super::Leaves;
use super::batch::Batch;
use super::examples::Mark;
use crate::kernels::{ConvShape, Fusion, Kernels, Window};
use crate::networks::Architecture;
use crate::networks::conditioning::{cells_between, centres};

/// It reads the trunk, which sees no condition.
const TRUNK_HEAD: &str = "objects.head";
const MIDDLE_HEAD: &str = "named.head";

/// The level that each head reads.
pub fn levels(architecture: &Architecture) -> [usize; 2] {
    [architecture.shared.checked_sub(1).map_or(0, |block| architecture.levels()[block]), architecture.coarsest()]
}

/// One head for the end of the trunk and one for the end of the middle; none where there are no marks.
pub fn heads(architecture: &Architecture, marks: usize) -> Vec<(String, ConvShape)> {
    let head = |(name, level): (&str, usize)| {
        let (inputs, outputs) = (architecture.widths[level], marks.next_multiple_of(16));
        (name.to_owned(), ConvShape { window: Window::Point, inputs, outputs })
    };
    [TRUNK_HEAD, MIDDLE_HEAD].into_iter().zip(levels(architecture)).filter(|_| marks > 0).map(head).collect()
}

/// `[height, width, channels]`, with a bump at each mark that the head can know of.
pub fn map((name, shape): &(String, ConvShape), grid: [usize; 2], marks: &[Mark]) -> Vec<f32> {
    let mut map = vec![0.0; grid[0] * grid[1] * shape.outputs];
    for mark in marks.iter().filter(|mark| !mark.named || name == MIDDLE_HEAD) {
        let height = if mark.named { 2.0 } else { 1.0 };
        for (centre, channels) in centres(grid).zip(map.chunks_exact_mut(shape.outputs)) {
            let cells = cells_between(centre, mark.centre, grid);
            channels[mark.channel] += if cells < 3.0 { height * (-cells * cells).exp() } else { 0.0 };
        }
    }
    map
}

pub fn loss(
    kernels: &dyn Kernels,
    leaves: &Leaves,
    head: &(String, ConvShape),
    cells: &Tensor<4>,
    batch: &Batch,
) -> Tensor<1> {
    let found = kernels.conv(cells, &leaves.layer(&head.0, head.1), Fusion::NONE);
    let dims @ [_, height, width, channels] = found.dims();
    let maps = batch.each(|lesson| map(head, [height, width], &lesson.example.marks));
    let error = found - kernels.upload(maps.concat(), dims);
    (error.clone() * error).mean() * channels as f32
}
