//! Seeded calls of every kernel. The tests run each on two implementations and compare, natively and in the browser.

use burn::tensor::Tensor;

use super::{AttentionShape, Conv, ConvShape, CrossLayers, FIELDS, Fusion, Kernels, MODULATION_TERMS};
use super::{
    MAPS, Memory, MemoryShape, Modulation, Norm, PaneOperation, Panes, Resampling, Steering, Window, guidance,
};
use crate::random::Random;

pub type Case = Box<dyn Fn(&dyn Kernels) -> Tensor<4>>;

/// The most that [`largest_error`] may be.
pub const TOLERANCE: f32 = 1e-4;

/// The largest difference, as a share of the largest expected value. A NaN makes it NaN.
pub fn largest_error(actual: &[f32], expected: &[f32]) -> f32 {
    let largest = |values: &mut dyn Iterator<Item = f32>| values.map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0);
    assert_eq!(actual.len(), expected.len());
    largest(&mut actual.iter().zip(expected).map(|(a, b)| a - b)) / largest(&mut expected.iter().copied())
}

fn normals(count: usize, scale: f32, random: &mut Random) -> Vec<f32> {
    (0..count).map(|_| scale * random.normal()).collect()
}

pub fn noise(kernels: &dyn Kernels, dims: [usize; 4], random: &mut Random) -> Tensor<4> {
    kernels.upload(normals(dims.iter().product(), 1.0, random), dims)
}

#[derive(Clone, Copy, Debug)]
pub struct ConvCase {
    pub shape: ConvShape,
    /// Height and width of the input.
    pub size: [usize; 2],
    repeat: usize,
    modulated: bool,
    activate: bool,
    /// Rows of the residual, if there is one.
    residual: Option<usize>,
}

impl ConvCase {
    const ROWS: usize = 2;
    const COLUMN: usize = 8;

    /// Every fusion that the network uses, and sides and channel counts that fill no tile or vector.
    pub fn all() -> Vec<Self> {
        let plain = |window, inputs, outputs, size| Self {
            shape: ConvShape { window, inputs, outputs },
            size,
            repeat: 1,
            modulated: false,
            activate: false,
            residual: None,
        };
        vec![
            Self { modulated: true, activate: true, ..plain(Window::Square, 32, 32, [16, 16]) },
            Self { modulated: true, activate: true, repeat: 3, ..plain(Window::Square, 16, 24, [7, 10]) },
            Self { residual: Some(1), ..plain(Window::Square, 8, 16, [6, 3]) },
            Self { repeat: 2, ..plain(Window::Square, 3, 16, [5, 9]) },
            plain(Window::Square, 1, 8, [7, 5]),
            Self { residual: Some(2), ..plain(Window::Square, 16, 3, [9, 6]) },
            plain(Window::Square, 6, 1, [3, 5]),
            Self { residual: Some(2), ..plain(Window::Direct { stride: 1, padding: 1 }, 48, 128, [4, 7]) },
            plain(Window::Square, 128, 128, [5, 4]),
            plain(Window::Direct { stride: 2, padding: 1 }, 8, 12, [7, 10]),
            plain(Window::Direct { stride: 2, padding: 0 }, 12, 8, [10, 7]),
            Self { activate: true, ..plain(Window::Point, 20, 36, [1, 1]) },
            Self { residual: Some(2), ..plain(Window::Point, 16, 48, [5, 2]) },
            plain(Window::Point, 8, 144, [3, 3]),
            plain(Window::Point, 7, 10, [1, 16]),
            Self { modulated: true, ..plain(Window::Down(4), 3, 16, [16, 8]) },
            plain(Window::Down(2), 3, 16, [6, 10]),
            plain(Window::Down(2), 16, 32, [8, 8]),
            Self { residual: Some(1), ..plain(Window::Up(2), 32, 16, [3, 5]) },
            plain(Window::Up(8), 96, 3, [3, 2]),
            plain(Window::Up(4), 16, 3, [4, 4]),
            plain(Window::Up(2), 16, 3, [5, 2]),
        ]
    }

    /// Input, weight, bias, table, residual.
    pub fn operands(self, kernels: &dyn Kernels) -> Vec<Tensor<4>> {
        let (shape, random) = (self.shape, &mut Random::new(&[3]));
        let input = [Self::ROWS, self.size[0], self.size[1], shape.inputs];
        let [_, height, width, outputs] = shape.output(input, 1);
        let weight = normals(shape.depth() * shape.columns(), (shape.depth() as f32).sqrt().recip(), random);
        vec![
            noise(kernels, input, random),
            kernels.lay_out(&weight, shape),
            noise(kernels, [1, 1, 1, outputs], random),
            noise(kernels, [self.repeat.max(2), 1, 1, Self::COLUMN + (MODULATION_TERMS + 1) * outputs], random),
            noise(kernels, [self.residual.unwrap_or(1), height, width, outputs], random),
        ]
    }

    pub fn run(self, kernels: &dyn Kernels, operands: &[Tensor<4>]) -> Tensor<4> {
        let [input, weight, bias, table, residual] = operands else { unreachable!("five operands") };
        let [_, height, width, _] = residual.dims();
        let fields = &noise(kernels, [table.dims()[0], height, width, FIELDS], &mut Random::new(&[4]));
        let fusion = Fusion {
            repeat: self.repeat,
            modulation: self.modulated.then_some(Modulation { table, column: Self::COLUMN, fields }),
            activate: self.activate,
            residual: self.residual.map(|_| residual),
        };
        kernels.conv(input, &Conv { shape: self.shape, weight: weight.clone(), bias: bias.clone() }, fusion)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct AttentionCase {
    shape: AttentionShape,
    queries: [usize; 4],
    /// `None` for self-attention.
    context: Option<[usize; 4]>,
    spread: f32,
    /// How many of the last cells of the context's first row are alike, as blank tokens are.
    blanks: usize,
}

impl AttentionCase {
    pub fn all() -> Vec<Self> {
        let case = |width, head_width, cosine, queries, context| Self {
            shape: AttentionShape { width, head_width, cosine },
            queries,
            context,
            spread: 1.0,
            blanks: 0,
        };
        vec![
            case(64, 16, true, [2, 8, 8, 192], None),
            case(16, 16, true, [3, 3, 5, 48], None),
            case(32, 16, true, [6, 9, 10, 32], Some([3, 1, 5, 64])),
            case(24, 12, true, [2, 4, 4, 28], Some([1, 1, 2, 52])),
            case(48, 24, true, [1, 3, 3, 144], None),
            case(16, 4, false, [4, 2, 3, 16], Some([2, 7, 1, 32])),
            case(128, 128, false, [1, 12, 6, 384], None),
            Self { blanks: 4, ..case(32, 16, true, [2, 3, 4, 32], Some([2, 1, 6, 64])) },
            Self { blanks: 6, ..case(16, 8, false, [2, 3, 4, 16], Some([2, 1, 6, 32])) },
            // Logits in the hundreds, whose exponentials would overflow.
            Self { spread: 8.0, ..case(16, 8, false, [2, 4, 6, 48], None) },
        ]
    }

    /// The queries, and then the context if it is another tensor.
    pub fn operands(self, kernels: &dyn Kernels) -> Vec<Tensor<4>> {
        let random = &mut Random::new(&[6]);
        let draw = |(dims, blanks): ([usize; 4], usize)| {
            let (mut values, cells) = (normals(dims.iter().product(), self.spread, random), dims[1] * dims[2]);
            for cell in cells - blanks..cells - 1 {
                values.copy_within((cells - 1) * dims[3]..cells * dims[3], cell * dims[3]);
            }
            kernels.upload(values, dims)
        };
        [(self.queries, 0)].into_iter().chain(self.context.map(|dims| (dims, self.blanks))).map(draw).collect()
    }

    pub fn run(self, kernels: &dyn Kernels, operands: &[Tensor<4>]) -> Tensor<4> {
        kernels.attend(&operands[0], &operands[operands.len() - 1], self.shape)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct RecallCase {
    side: usize,
    /// Of the keys: with little, few cells are sure, and with much their exponentials would overflow.
    spread: f32,
}

impl RecallCase {
    pub const ALL: [Self; 2] = [Self { side: 8, spread: 3.0 }, Self { side: 2, spread: 60.0 }];
    const SHAPE: MemoryShape = MemoryShape { subjects: 5, parts: 6, palettes: 3 };

    /// Pictures, keys, patches, palettes.
    pub fn operands(self, kernels: &dyn Kernels) -> Vec<Tensor<4>> {
        let (random, shape, keys) = (&mut Random::new(&[5]), Self::SHAPE, [2, 5, 7, Self::SHAPE.keys()]);
        let table = |lines: usize| ConvShape { window: Window::Table, inputs: lines, outputs: MAPS };
        let [patches, palettes] = [table(shape.subjects * shape.parts * self.side.pow(2)), table(3 * shape.palettes)];
        vec![
            noise(kernels, [2, 5 * self.side, 7 * self.side, 3], random),
            kernels.upload(normals(keys.iter().product(), self.spread, random), keys),
            kernels.lay_out(&normals(patches.inputs * MAPS, 1.0, random), patches),
            kernels.lay_out(&normals(palettes.inputs * MAPS, 1.0, random), palettes),
        ]
    }

    pub fn run(kernels: &dyn Kernels, operands: &[Tensor<4>]) -> Tensor<4> {
        let [pictures, keys, patches, palettes] = operands else { unreachable!("four operands") };
        kernels.recall(pictures, keys, Memory { shape: Self::SHAPE, patches, palettes })
    }
}

/// Four conditions serve two pictures: blanks alone, one word, several, and too many to merge beforehand.
fn cross_attention_case(kernels: &dyn Kernels, [height, across, width]: [usize; 3]) -> Tensor<4> {
    const TOKENS: usize = 15;
    let (random, shape) = (&mut Random::new(&[10]), ConvShape { window: Window::Point, inputs: width, outputs: width });
    let [query, merge] = &[(); 2].map(|()| {
        let weight = kernels.lay_out(&normals(width * width, 0.2, random), shape);
        Conv { shape, weight, bias: noise(kernels, [1, 1, 1, width], random) }
    });
    let contexts = [0, 1, 8, TOKENS - 1].map(|words| {
        [normals(words * 2 * width, 1.0, random), normals(2 * width, 1.0, random).repeat(TOKENS - words)].concat()
    });
    let tokens = kernels.tokens(kernels.upload(contexts.concat(), [4, 1, TOKENS, 2 * width]), merge);
    kernels.cross_attend(&noise(kernels, [8, height, across, width], random), &tokens, CrossLayers { query, merge })
}

/// The input's mean is far larger than its spread.
fn norm_case(kernels: &dyn Kernels, dims: [usize; 4], groups: usize, scale_shift: Option<bool>) -> Tensor<4> {
    let (random, channels) = (&mut Random::new(&[8]), dims[3]);
    let values = normals(dims.iter().product(), 1.0, random).iter().map(|value| value + 50.0).collect();
    let layer = Norm { groups, epsilon: 0.1, affine: noise(kernels, [1, 1, 2, channels], random) };
    let table = &noise(kernels, [2, 1, 1, 3 * channels], random);
    let steering = scale_shift.map(|scale_shift| Steering { table, column: 5, scale_shift });
    kernels.normalise(&kernels.upload(values, dims), &layer, steering, steering.is_some())
}

/// The operations that move values about, each on two different tensors of one shape.
fn layout_cases() -> Vec<(String, Case)> {
    type Operation = fn(&dyn Kernels, &Tensor<4>, &Tensor<4>) -> Tensor<4>;
    let operations: [(&str, Operation); 15] = [
        ("frame: crop", |kernels, a, _| kernels.frame(a, [5, 4])),
        ("frame: pad", |kernels, a, _| kernels.frame(a, [12, 21])),
        ("frame: both", |kernels, a, _| kernels.frame(a, [4, 10])),
        ("resample: double", |kernels, a, _| kernels.resample(a, Resampling::Double)),
        ("resample: halve", |kernels, a, _| kernels.resample(a, Resampling::Halve)),
        ("concatenate: channels", |kernels, a, b| kernels.concatenate(a, &kernels.concatenate(b, a, 3), 3)),
        ("concatenate: rows", |kernels, a, b| kernels.concatenate(a, &kernels.rows(b, 3..4), 0)),
        ("interleave", |kernels, a, b| kernels.interleave(&kernels.rows(a, 0..4), &kernels.rows(b, 1..3), 2)),
        ("panes: cut down", |kernels, a, _| kernels.panes(a, Panes::covering(1, 3, 9), PaneOperation::Cut)),
        ("panes: cut across", |kernels, a, _| kernels.panes(a, Panes::covering(2, 4, 6), PaneOperation::Cut)),
        ("panes: blend down", |kernels, a, _| kernels.panes(a, Panes::covering(1, 9, 14), PaneOperation::Blend)),
        ("panes: blend across", |kernels, a, _| kernels.panes(a, Panes::covering(2, 6, 15), PaneOperation::Blend)),
        ("panes: greatest", |kernels, a, _| kernels.panes(a, Panes::covering(2, 6, 9), PaneOperation::Greatest)),
        ("rows", |kernels, a, _| kernels.rows(a, 1..3)),
        ("mix", |kernels, a, b| kernels.mix(a, &kernels.rows(b, 0..2), [0.5, -2.0, 0.3])),
    ];
    let case = |(name, operation): (&str, Operation)| -> (String, Case) {
        let operand = |kernels: &dyn Kernels, seed| noise(kernels, [4, 9, 6, 3], &mut Random::new(&[seed]));
        (name.into(), Box::new(move |kernels| operation(kernels, &operand(kernels, 7), &operand(kernels, 9))))
    };
    operations.map(case).into()
}

pub fn all() -> Vec<(String, Case)> {
    let mut cases: Vec<(String, Case)> = Vec::new();
    for case in ConvCase::all() {
        cases.push((format!("{case:?}"), Box::new(move |kernels| case.run(kernels, &case.operands(kernels)))));
    }
    for case in AttentionCase::all() {
        cases.push((format!("{case:?}"), Box::new(move |kernels| case.run(kernels, &case.operands(kernels)))));
    }
    for extent in [[4, 8, 48], [3, 5, 16]] {
        cases.push((format!("cross-attention {extent:?}"), Box::new(move |it| cross_attention_case(it, extent))));
    }
    for case in RecallCase::ALL {
        cases.push((format!("{case:?}"), Box::new(move |kernels| RecallCase::run(kernels, &case.operands(kernels)))));
    }
    let norms = [([2, 9, 11, 32], 8, None), ([4, 3, 5, 12], 4, Some(false)), ([4, 6, 2, 6], 1, Some(true))];
    for case @ (dims, groups, scale_shift) in norms {
        cases.push((format!("normalise {case:?}"), Box::new(move |it| norm_case(it, dims, groups, scale_shift))));
    }
    cases.extend(layout_cases());
    for operation in guidance::cases::OPERATIONS {
        cases.push((operation.into(), Box::new(move |kernels| guidance::cases::run(kernels, operation))));
    }
    cases
}

/// Every case's name and largest error on a GPU, and under every tile for the convolutions.
#[cfg(feature = "gpu")]
pub async fn compare_tiles(
    kernels: &super::gpu::Wgsl,
    reference: &dyn Kernels,
) -> Result<Vec<(String, f32)>, super::DeviceError> {
    let (convolutions, mut errors) = (ConvCase::all().len(), Vec::new());
    for (index, (name, case)) in all().into_iter().enumerate() {
        let expected = reference.download(&case(reference)).await?;
        for tile in super::gpu::Tile::all().take(if index < convolutions { usize::MAX } else { 1 }) {
            let kernels = kernels.clone().with_tile(tile);
            let actual = kernels.download(&case(&kernels)).await?;
            errors.push((format!("{name}, {tile}"), largest_error(&actual, &expected)));
        }
    }
    Ok(errors)
}
