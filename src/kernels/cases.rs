//! Seeded calls of every kernel. The tests run each on two implementations and compare, natively and in the browser.

use burn::tensor::Tensor;

use super::{AttentionShape, Choice, Conv, ConvShape, FIELDS, Fusion, Guide, Kernels, MODULATION_TERMS};
use super::{Modulation, Move, Term, Update, Window};
use crate::random::Random;

pub type Case = Box<dyn Fn(&dyn Kernels) -> Tensor<4>>;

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
    shape: ConvShape,
    side: usize,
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
        let plain = |window, inputs, outputs, side| Self {
            shape: ConvShape { window, inputs, outputs },
            side,
            repeat: 1,
            modulated: false,
            activate: false,
            residual: None,
        };
        vec![
            Self { modulated: true, activate: true, ..plain(Window::Square, 32, 32, 16) },
            Self { modulated: true, activate: true, repeat: 3, ..plain(Window::Square, 16, 24, 7) },
            Self { residual: Some(1), ..plain(Window::Square, 8, 16, 6) },
            Self { activate: true, ..plain(Window::Point, 20, 36, 1) },
            Self { residual: Some(2), ..plain(Window::Point, 16, 48, 5) },
            Self { modulated: true, ..plain(Window::Down(4), 3, 16, 16) },
            plain(Window::Point, 8, 144, 3),
            plain(Window::Down(2), 3, 16, 6),
            plain(Window::Down(2), 16, 32, 8),
            Self { residual: Some(1), ..plain(Window::Up(2), 32, 16, 3) },
            plain(Window::Up(4), 16, 3, 4),
            plain(Window::Up(2), 16, 3, 5),
        ]
    }

    /// Input, weight, bias, table, residual.
    pub fn operands(self, kernels: &dyn Kernels) -> Vec<Tensor<4>> {
        let (shape, random) = (self.shape, &mut Random::new(&[3]));
        let input = [Self::ROWS, self.side, self.side, shape.inputs];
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
}

impl AttentionCase {
    pub fn all() -> Vec<Self> {
        let case = |width, head_width, cosine, queries, context| Self {
            shape: AttentionShape { width, head_width, cosine },
            queries,
            context,
            spread: 1.0,
        };
        vec![
            case(64, 16, true, [2, 8, 8, 192], None),
            case(16, 16, true, [3, 3, 5, 48], None),
            case(32, 16, true, [6, 9, 10, 32], Some([3, 1, 5, 64])),
            case(24, 12, true, [2, 4, 4, 28], Some([1, 1, 2, 52])),
            case(16, 4, false, [4, 2, 3, 16], Some([2, 7, 1, 32])),
            case(128, 128, false, [1, 12, 6, 384], None),
            // Logits in the hundreds, whose exponentials would overflow.
            Self { spread: 8.0, ..case(16, 8, false, [2, 4, 6, 48], None) },
        ]
    }

    /// The queries, and then the context if it is another tensor.
    pub fn operands(self, kernels: &dyn Kernels) -> Vec<Tensor<4>> {
        let random = &mut Random::new(&[6]);
        let draw = |dims: [usize; 4]| kernels.upload(normals(dims.iter().product(), self.spread, random), dims);
        [self.queries].into_iter().chain(self.context).map(draw).collect()
    }

    pub fn run(self, kernels: &dyn Kernels, operands: &[Tensor<4>]) -> Tensor<4> {
        kernels.attend(&operands[0], &operands[operands.len() - 1], self.shape)
    }
}

/// Two samples, three concepts, two masks, and an OR inside an OR.
fn guidance_case(kernels: &dyn Kernels, operation: &str) -> Tensor<4> {
    let random = &mut Random::new(&[5]);
    let mut pictures = |rows| noise(kernels, [rows, 10, 10, 3], random);
    let (samples, extra, predictions) = (&pictures(2), &pictures(2), &pictures(8));
    let term = |row, mask, branch, weight| Term { row, mask, branch, weight };
    let guide = &Guide {
        terms: vec![
            term(1, 0, 0, 0.5),
            term(2, 1, 1, -1.0),
            term(3, 0, 2, 1.0),
            term(1, 1, 3, 2.0),
            term(2, 0, 4, 0.7),
        ],
        choices: vec![
            Choice { parent: 0, weight: 1.5, branches: 1..3 },
            Choice { parent: 2, weight: -0.5, branches: 3..5 },
        ],
        masks: kernels.upload([vec![1.0; 300], normals(300, 1.0, random)].concat(), [2, 10, 10, 3]),
    };
    let (tracked, gates) = (&noise(kernels, [2, 1, 1, 5], random), &noise(kernels, [2, 1, 1, 5], random));
    let (clip, mix) = ([-3.0, 4.0], [0.6, 0.5, -0.1]);
    let update = Update { samples, predictions, gates, extra, guidance: 2.0, clip, mix };
    match operation {
        "update: samples" => kernels.update(guide, update).0,
        "update: denoised" => kernels.update(guide, update).1,
        "track" => {
            kernels.track(guide, tracked, Move { from: samples, to: extra, predictions, sigma: 2.0, sigma_next: 1.5 })
        }
        _ => kernels.gate(guide, tracked),
    }
}

pub fn all() -> Vec<(String, Case)> {
    let mut cases: Vec<(String, Case)> = Vec::new();
    for case in ConvCase::all() {
        cases.push((format!("{case:?}"), Box::new(move |kernels| case.run(kernels, &case.operands(kernels)))));
    }
    for case in AttentionCase::all() {
        cases.push((format!("{case:?}"), Box::new(move |kernels| case.run(kernels, &case.operands(kernels)))));
    }
    for size in [[5, 4], [12, 21], [4, 10]] {
        let frame =
            move |kernels: &dyn Kernels| kernels.frame(&noise(kernels, [2, 9, 7, 3], &mut Random::new(&[7])), size);
        cases.push((format!("frame to {size:?}"), Box::new(frame)));
    }
    for operation in ["update: samples", "update: denoised", "track", "gate"] {
        cases.push((operation.into(), Box::new(move |kernels| guidance_case(kernels, operation))));
    }
    cases
}
