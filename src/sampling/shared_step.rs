//! One step of a canvas, which is predicted a [share](super::shares) at a time, in any order and on any core.

use std::cell::OnceCell;
use std::ops::Range;

use burn::tensor::Tensor;

use super::shares::Work;
use super::tiles::Tiled;
use super::{Denoiser, Prediction};
use crate::kernels::DeviceError;

/// The values of one share's predictions, on their way between cores. There may be no logits.
#[derive(Default)]
pub struct WindowPredictions {
    pub denoised: Vec<f32>,
    pub logits: Vec<f32>,
}

#[derive(Default)]
pub struct SharedStep {
    /// Each row of the samples' windows, cut once for all the requests.
    cut: OnceCell<Vec<Tensor<4>>>,
    gathered: WindowPredictions,
    is_gathered: Vec<bool>,
}

impl SharedStep {
    /// What [`Tiled`] predicts for one share, before it joins the windows.
    pub async fn predict(
        &self,
        tiled: &Tiled,
        samples: &Tensor<4>,
        share: Range<usize>,
        sigma: f32,
        with_logits: bool,
    ) -> Result<WindowPredictions, DeviceError> {
        let (kernels, mut all) = (tiled.kernels(), WindowPredictions::default());
        let rows = self.cut.get_or_init(|| tiled.canvas.cut(kernels, samples).collect());
        for Prediction { denoised, logits } in tiled.predict(rows, &[share], sigma, with_logits).into_iter().flatten() {
            all.denoised.extend(kernels.download(&denoised).await?);
            if let Some(logits) = logits {
                all.logits.extend(kernels.download(&logits).await?);
            }
        }
        Ok(all)
    }

    pub fn gather(&mut self, work: Work, share: Range<usize>, predictions: &WindowPredictions) {
        let count = work.all_rows();
        let place = |all: &mut Vec<f32>, values: &[f32]| {
            let each = values.len() / share.len();
            all.resize(count * each, 0.0);
            all[share.start * each..share.end * each].copy_from_slice(values);
        };
        place(&mut self.gathered.denoised, &predictions.denoised);
        place(&mut self.gathered.logits, &predictions.logits);
        self.is_gathered.resize(count, false);
        self.is_gathered[share].fill(true);
    }

    pub fn is_whole(&self) -> bool {
        !self.is_gathered.is_empty() && !self.is_gathered.contains(&false)
    }

    /// The canvas's prediction, if every share has been gathered.
    pub fn join(self, tiled: &Tiled) -> Option<Prediction> {
        let WindowPredictions { denoised, logits } = self.is_whole().then_some(self.gathered)?;
        let ([down, across], kernels) = (tiled.canvas.panes, tiled.kernels());
        let rows_of = |values: Vec<f32>, [height, width, channels]: [usize; 3]| {
            let each = values.len() / (down.count * height * width * channels);
            let all = kernels.upload(values, [down.count * each, height, width, channels]);
            move |row: usize| kernels.rows(&all, row * each..(row + 1) * each)
        };
        let denoised = rows_of(denoised, [down.size, across.size, tiled.shape()[2]]);
        let logits = (!logits.is_empty()).then(|| rows_of(logits, [1, 1, 4]));
        let predicted = |row| Prediction { denoised: denoised(row), logits: logits.as_ref().map(|of| of(row)) };
        Some(tiled.join((0..down.count).map(|row| vec![predicted(row)]).collect()))
    }
}
