//! MultiDiffusion (Bar-Tal et al. 2023): a denoiser of any size, made of overlapping windows of a smaller one.

use std::ops::Range;
use std::rc::Rc;

use burn::tensor::Tensor;

use super::shares::Work;
use super::{Denoiser, Prediction, Separable, SettingsError};
use crate::expression::{Expression, Region};
use crate::kernels::{Kernels, LARGEST_TENSOR, PaneOperation, Panes};

/// The most that a canvas may be asked to have: height, and width.
pub const MAX_SIDES: [usize; 2] = [512, 2048];
/// Windows are denoised about this many pixels at a time, which bounds the network's memory.
const BATCH_PIXELS: usize = 1 << 17;

/// A picture's size, and the windows that cover it. They may reach past it to the right and below; that is cut off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Canvas {
    /// Height, width and channels.
    pub visible: [usize; 3],
    /// Down, and across.
    pub(super) panes: [Panes; 2],
}

/// One window's place: its row and its column, and how many of each there are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub index: [usize; 2],
    pub counts: [usize; 2],
}

impl Canvas {
    /// For a denoiser of this shape. `sides` are the height and the width, where they are not its own.
    pub fn new(window: [usize; 3], sides: [Option<usize>; 2]) -> Result<Self, SettingsError> {
        let mut visible = window;
        for (axis, name) in ["height", "width"].into_iter().enumerate() {
            let (least, most) = (window[axis], MAX_SIDES[axis].max(window[axis]));
            visible[axis] = sides[axis].unwrap_or(least);
            if !(least..=most).contains(&visible[axis]) {
                return Err(SettingsError(format!("{name} must be from {least} to {most}, not {}", visible[axis])));
            }
        }
        Ok(Self { visible, panes: [0, 1].map(|axis| Panes::covering(1 + axis, window[axis], visible[axis])) })
    }

    pub fn single(window: [usize; 3]) -> Self {
        Self::new(window, [None; 2]).expect("a window's own size is allowed")
    }

    /// The same windows, each of this height, width and channels.
    pub fn scaled_to(&self, mut window: [usize; 3]) -> Self {
        let panes = [0, 1].map(|axis| Panes { size: window[axis], ..self.panes[axis] });
        (0..2).for_each(|axis| window[axis] = (self.visible[axis] * window[axis]).div_ceil(self.panes[axis].size));
        Self { visible: window, panes }
    }

    /// Of what is sampled.
    pub fn shape(&self) -> [usize; 3] {
        [self.panes[0].length(), self.panes[1].length(), self.visible[2]]
    }

    pub fn windows(&self) -> usize {
        self.panes[0].count * self.panes[1].count
    }

    /// Row by row.
    pub fn positions(&self) -> impl Iterator<Item = Position> + use<> {
        let counts = self.panes.map(|panes| panes.count);
        (0..self.windows()).map(move |window| Position { index: [window / counts[1], window % counts[1]], counts })
    }

    /// Refuses more predictions at once than a device is sure to hold, with each pixel in two panes.
    pub fn admit(&self, predictions: usize) -> Result<(), SettingsError> {
        let (most, [height, width, _]) = (LARGEST_TENSOR / (2 * self.shape().iter().product::<usize>()), self.visible);
        if self.windows() == 1 || predictions <= most {
            return Ok(());
        }
        Err(SettingsError(format!(
            "a {width}×{height} canvas has room for {most} predictions a step, and this needs {predictions}: \
             make it smaller, or use fewer concepts or particles"
        )))
    }

    /// The visible part of the first of some samples.
    pub fn crop(&self, samples: &[f32]) -> Vec<f32> {
        let [height, width, channels] = self.visible;
        let lines = samples.chunks_exact(self.shape()[1] * channels).take(height);
        lines.flat_map(|line| &line[..width * channels]).copied().collect()
    }

    /// Turns boxes in fractions of the visible part into fractions of what is sampled.
    pub fn fit(&self, expression: &Expression) -> Expression {
        let [down, across] = [0, 1].map(|axis| self.visible[axis] as f32 / self.shape()[axis] as f32);
        // A box that touches the far edge goes on over the hidden part.
        let scaled =
            |[x, y]: [f32; 2]| [(x, across), (y, down)].map(|(at, share)| if at < 1.0 { at * share } else { at });
        match expression.map(|term| self.fit(term)) {
            Expression::Within(term, Region { from, to }) => {
                Expression::Within(term, Region { from: scaled(from), to: scaled(to) })
            }
            other => other,
        }
    }

    /// Joins what is known of each window, `[rows, height, width, channels]`, from batches of them in their order.
    pub fn join(&self, kernels: &dyn Kernels, rows: &[Vec<Tensor<4>>], operation: PaneOperation) -> Tensor<4> {
        let along =
            |axis: usize, parts: &[Tensor<4>]| on_panes(kernels, &stack(kernels, parts), self.panes[axis], operation);
        along(0, &rows.iter().map(|batches| along(1, batches)).collect::<Vec<_>>())
    }

    /// Each row of windows of the samples, as panes.
    pub fn cut<'a>(&self, kernels: &'a dyn Kernels, samples: &Tensor<4>) -> impl Iterator<Item = Tensor<4>> + use<'a> {
        let ([down, across], count) = (self.panes, samples.dims()[0]);
        let bands = on_panes(kernels, samples, down, PaneOperation::Cut);
        let band = move |row: usize| kernels.rows(&bands, row * count..(row + 1) * count);
        (0..down.count).map(move |row| on_panes(kernels, &band(row), across, PaneOperation::Cut))
    }
}

/// One pane is the whole of its axis.
fn on_panes(kernels: &dyn Kernels, input: &Tensor<4>, panes: Panes, operation: PaneOperation) -> Tensor<4> {
    if panes.count == 1 { input.clone() } else { kernels.panes(input, panes, operation) }
}

/// By halves, so that no value is copied more than a few times.
fn stack(kernels: &dyn Kernels, parts: &[Tensor<4>]) -> Tensor<4> {
    match parts.split_at(parts.len() / 2) {
        ([], [only]) => only.clone(),
        (first, second) => kernels.concatenate(&stack(kernels, first), &stack(kernels, second), 0),
    }
}

pub struct Tiled {
    pub(super) canvas: Canvas,
    /// One for each window, row by row. Neighbours that share one are denoised together.
    denoisers: Vec<Rc<dyn Denoiser>>,
}

impl Tiled {
    /// `told` is what a window's denoiser is told of its position; windows that are told the same share one.
    pub fn new<Told: PartialEq>(
        canvas: Canvas,
        told: impl Fn(Position) -> Told,
        denoiser: impl Fn(&Told) -> Box<dyn Denoiser>,
    ) -> Self {
        let mut made: Vec<(Told, Rc<dyn Denoiser>)> = Vec::new();
        let of_window = |told: Told| {
            let index = made.iter().position(|(other, _)| *other == told).unwrap_or_else(|| {
                let fresh = denoiser(&told).into();
                made.push((told, fresh));
                made.len() - 1
            });
            made[index].1.clone()
        };
        Self { denoisers: canvas.positions().map(told).map(of_window).collect(), canvas }
    }

    /// For this many samples. Rows are cut apart only if there is one.
    pub(super) fn work(&self, count: usize) -> Work {
        let separable = self.denoisers[0].as_separable().filter(|_| count == 1);
        Work { windows: self.canvas.windows(), rows: separable.map_or(1, Separable::rows) }
    }

    /// The batches of one share of a row of windows, which is as [`Canvas::cut`] gave it.
    fn batches(&self, row: usize, windows: &Tensor<4>, share: &Range<usize>) -> Vec<Batch> {
        let (kernels, [down, across]) = (self.kernels(), self.canvas.panes);
        let (start, count) = (row * across.count, windows.dims()[0] / across.count);
        let rows = self.work(count).rows;
        let [first, last] =
            [share.start / rows, share.end.div_ceil(rows)].map(|window| window.clamp(start, start + across.count));
        let (most, mut end) = ((BATCH_PIXELS / (count * down.size * across.size)).max(1), (first - start) * count);
        let batch = |alike: &[Rc<dyn Denoiser>]| {
            end += alike.len() * count;
            let denoiser = match alike[0].as_separable().filter(|_| share.len() < rows) {
                Some(whole) => whole.of_rows(share.start - first * rows..share.end - first * rows),
                None => alike[0].clone(),
            };
            Batch { row, denoiser, windows: kernels.rows(windows, end - alike.len() * count..end) }
        };
        self.denoisers[first..last].chunk_by(Rc::ptr_eq).flat_map(|alike| alike.chunks(most)).map(batch).collect()
    }

    /// For each row of windows that [`Canvas::cut`] gave, the predictions of some consecutive shares, in batches.
    pub(super) fn predict(
        &self,
        rows: &[Tensor<4>],
        shares: &[Range<usize>],
        sigma: f32,
        with_logits: bool,
    ) -> Vec<Vec<Prediction>> {
        let (mut batches, mut predicted) = (Vec::new(), Vec::new());
        for (row, windows) in rows.iter().enumerate() {
            batches.extend(shares.iter().flat_map(|share| self.batches(row, windows, share)));
            predicted.push(Vec::new());
        }
        for (batch, prediction) in batches.iter().zip(denoise_each(&batches, sigma, with_logits)) {
            predicted[batch.row].push(prediction);
        }
        predicted
    }

    /// A concept holds of the canvas if it holds in some window, so its logit is the greatest of theirs.
    pub(super) fn join(&self, rows: Vec<Vec<Prediction>>) -> Prediction {
        let apart = |row: Vec<_>| row.into_iter().map(|Prediction { denoised, logits }| (denoised, logits)).unzip();
        let (denoised, logits): (Vec<Vec<_>>, Vec<Vec<_>>) = rows.into_iter().map(apart).unzip();
        let logits: Option<Vec<Vec<_>>> = logits.into_iter().map(|row| row.into_iter().collect()).collect();
        Prediction {
            denoised: self.canvas.join(self.kernels(), &denoised, PaneOperation::Blend),
            logits: logits.map(|logits| self.canvas.join(self.kernels(), &logits, PaneOperation::Greatest)),
        }
    }
}

/// Neighbouring windows of one row, or some rows of one window's predictions.
struct Batch {
    row: usize,
    denoiser: Rc<dyn Denoiser>,
    windows: Tensor<4>,
}

/// On every core, if the denoisers allow it.
fn denoise_each(batches: &[Batch], sigma: f32, with_logits: bool) -> Vec<Prediction> {
    #[cfg(feature = "cli")]
    if let Some(shared) = batches.iter().map(|batch| batch.denoiser.for_threads()).collect::<Option<Vec<_>>>() {
        let work = shared.iter().zip(batches.iter().map(|batch| &batch.windows).collect::<Vec<_>>());
        let denoise = |(): &(), (denoise, windows): (&super::SharedDenoiser, _)| denoise(windows, sigma, with_logits);
        return crate::cores::map_with(crate::cores::spare(), work, || (), denoise);
    }
    batches.iter().map(|batch| batch.denoiser.denoise(&batch.windows, sigma, with_logits)).collect()
}

impl Denoiser for Tiled {
    fn kernels(&self) -> &dyn Kernels {
        self.denoisers[0].kernels()
    }

    fn shape(&self) -> [usize; 3] {
        self.canvas.shape()
    }

    fn clip(&self) -> [f32; 2] {
        self.denoisers[0].clip()
    }

    fn denoise(&self, samples: &Tensor<4>, sigma: f32, with_logits: bool) -> Prediction {
        let cores = cfg_select! {
            feature = "cli" => self.kernels().for_threads().map_or(1, |_| crate::cores::spare()),
            _ => 1,
        };
        let rows: Vec<_> = self.canvas.cut(self.kernels(), samples).collect();
        self.join(self.predict(&rows, &self.work(samples.dims()[0]).shares(cores), sigma, with_logits))
    }

    fn as_tiled(&self) -> Option<&Tiled> {
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::cases::{largest_error, noise};
    use crate::kernels::cpu::Simd;
    use crate::random::Random;
    use crate::wait;

    /// Predicts the sample itself, and then the sample plus a number. Its logits are a window's first values.
    struct Adding(f32);

    impl Denoiser for Adding {
        fn kernels(&self) -> &dyn Kernels {
            &Simd
        }

        fn shape(&self) -> [usize; 3] {
            [6, 7, 4]
        }

        fn clip(&self) -> [f32; 2] {
            [-1.0, 1.0]
        }

        fn denoise(&self, samples: &Tensor<4>, _: f32, _: bool) -> Prediction {
            let pairs = Tensor::cat(vec![samples.clone(), samples.clone() + self.0], 1);
            let denoised = pairs.reshape([2 * samples.dims()[0], 6, 7, 4]);
            Prediction { logits: Some(Simd.frame(&denoised, [1, 1])), denoised }
        }
    }

    fn values(tensor: &Tensor<4>) -> Vec<f32> {
        wait(Simd.download(tensor)).unwrap()
    }

    #[test]
    fn a_denoiser_that_looks_at_one_pixel_is_the_same_when_tiled() {
        for sides in [[6, 8], [7, 7], [13, 30], [6, 2048]] {
            let canvas = Canvas::new([6, 7, 4], sides.map(Some)).unwrap();
            let [height, width, _] = canvas.shape();
            let samples = noise(&Simd, [3, height, width, 4], &mut Random::new(&[1]));
            let tiled = Tiled::new(canvas, |at| at.index[1] % 5 == 0, |_| Box::new(Adding(2.0)));
            let Prediction { denoised, logits } = tiled.denoise(&samples, 1.0, true);
            let expected = values(&Tensor::cat(vec![samples.clone(), samples + 2.0], 1));
            assert!(largest_error(&values(&denoised), &expected) < 1e-6, "{sides:?}");

            let greatest = |row: &[f32]| {
                let corner = |at: Position| row[4 * (3 * at.index[0] * width + 4 * at.index[1])];
                canvas.positions().map(corner).fold(f32::MIN, f32::max)
            };
            let found: Vec<_> = values(&logits.unwrap()).into_iter().step_by(4).collect();
            assert_eq!(found, expected.chunks(height * width * 4).map(greatest).collect::<Vec<_>>());
        }
    }

    #[test]
    fn windows_that_disagree_fade_into_each_other() {
        let canvas = Canvas::new([6, 7, 4], [None, Some(11)]).unwrap();
        let tiled = Tiled::new(canvas, |at| at.index[1], |&column| Box::new(Adding(column as f32)));
        let denoised = tiled.denoise(&Simd.upload(vec![0.0; 6 * 11 * 4], [1, 6, 11, 4]), 1.0, false).denoised;
        let line: Vec<_> = values(&denoised).into_iter().skip(6 * 11 * 4).step_by(4).take(11).collect();
        let expected = [0.0, 0.0, 0.0, 0.0, 2.0 / 27.0, 0.5, 25.0 / 27.0, 1.0, 1.0, 1.0, 1.0];
        assert!(largest_error(&line, &expected) < 1e-6, "{line:?}");
    }
}
