//! Attend-and-Excite (Chefer et al. 2023): early in sampling, the noisy picture is moved so that the most neglected
//! thing gets more attention somewhere. It needs gradients, which only the command has.

use std::ops::RangeInclusive;

use burn::tensor::Tensor;

use super::{Gaze, MAX_MAPS};
use crate::concept::Concept;
use crate::expression::{Expression, Form};
use crate::kernels::cpu::DifferentiableSimd;
use crate::kernels::{DeviceError, Kernels};
use crate::model::Model;
use crate::networks::Condition;
use crate::sampling::{Corrector, EXCITE_SIGMA, EXCITE_STRIDE, Run, Settings, SettingsError};

/// The noise above which the places of things are still wholly open.
const FIRST_SIGMA: f32 = 40.0;

/// The things that are wanted, as the concepts that name any and their tokens.
pub struct Excitement {
    conditions: Vec<Condition>,
    tokens: Vec<Vec<usize>>,
    stride: f32,
    sigmas: RangeInclusive<f32>,
}

impl Excitement {
    /// `None` unless the settings ask for it.
    pub fn of(model: &Model, expression: &Expression, settings: Settings) -> Result<Option<Self>, SettingsError> {
        if settings.corrector != Corrector::AttendAndExcite {
            return Ok(None);
        }
        let reads_words = model.vocabulary.examples().iter().any(|it| !model.vocabulary.key_words(it).is_empty());
        if !reads_words || model.canvas.is_some() {
            let cause = "the attend-and-excite corrector needs a model that reads sentences, at its own size";
            return Err(SettingsError(cause.into()));
        }
        let form = expression.lower();
        let wanted: Vec<_> = required(&form);
        let things = |&concept: &&Concept| {
            let words = model.vocabulary.key_words(concept).into_iter().filter(|word| word.is_thing);
            (model.vocabulary.condition(concept), words.map(|word| word.token).take(MAX_MAPS).collect::<Vec<_>>())
        };
        let (conditions, tokens) = wanted.iter().map(things).filter(|(_, tokens)| !tokens.is_empty()).unzip();
        let tuned = |name, usual| model.defaults.tuned.get(name).copied().unwrap_or(usual);
        Ok(Some(Self {
            conditions,
            tokens,
            stride: tuned(EXCITE_STRIDE, 1.0),
            sigmas: tuned(EXCITE_SIGMA, 8.0)..=FIRST_SIGMA,
        }))
    }

    /// Moves the run's sample before its next step, if that is an early one.
    pub async fn apply(&self, model: &Model, run: &mut Run) -> Result<(), DeviceError> {
        let (sigma, dims) = (run.sigma(), run.samples().dims());
        if self.conditions.is_empty() || !self.sigmas.contains(&sigma) {
            return Ok(());
        }
        let sample = DifferentiableSimd.upload(run.read(run.samples()).await?, dims);
        run.replace_samples(DifferentiableSimd.download(&self.moved(model, sample, sigma).await?).await?);
        Ok(())
    }

    /// One step down the gradient of the loss.
    pub(super) async fn moved(&self, model: &Model, sample: Tensor<4>, sigma: f32) -> Result<Tensor<4>, DeviceError> {
        let leaf = sample.clone().autodiff().require_grad();
        let gradient = leaf.grad(&self.loss(model, &leaf, sigma).await?.backward()).expect("the loss reads the sample");
        let length = (gradient.clone() * gradient.clone()).sum().sqrt().clamp_min(1e-20).reshape([1; 4]);
        Ok(sample - gradient / length * (self.stride * sigma))
    }

    /// `1 − maximum` of the smoothed map, for the thing whose maximum is least.
    pub(super) async fn loss(&self, model: &Model, sample: &Tensor<4>, sigma: f32) -> Result<Tensor<1>, DeviceError> {
        let network = model.differentiable.as_deref().expect("only our UNet reads sentences");
        let gaze = Gaze { network, conditions: &self.conditions, tokens: &self.tokens };
        let maps = [1, 2].into_iter().fold(gaze.maps(sample, sigma).await?, smooth);
        let peaks = |(row, tokens): (usize, &Vec<usize>)| {
            let own = maps.clone().narrow(0, row, 1).narrow(3, 0, tokens.len());
            own.max_dim(1).max_dim(2).reshape([tokens.len()])
        };
        Ok(1.0 - Tensor::cat(self.tokens.iter().enumerate().map(peaks).collect(), 0).min())
    }
}

/// The concepts that must hold: not those under a NOT, or in one branch of an OR.
fn required(form: &Form) -> Vec<&Concept> {
    match form {
        Form::Literal(literal) if literal.is_wanted() && literal.is_firm() && literal.concept.is_plain() => {
            vec![&literal.concept]
        }
        Form::All(parts) => parts.iter().flat_map(required).collect(),
        _ => Vec::new(),
    }
}

/// A Gaussian of half a cell along one axis. The cells at the edges, where no thing has its centre, are dropped.
fn smooth(maps: Tensor<4>, axis: usize) -> Tensor<4> {
    let shifted = |start: usize| maps.clone().narrow(axis, start, maps.dims()[axis] - 2);
    shifted(1) * 0.787 + (shifted(0) + shifted(2)) * 0.1065
}
