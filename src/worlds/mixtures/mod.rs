//! A labelled mixture of Gaussians in the plane, whose denoiser is exact at every noise level.

pub mod analysis;
pub mod energy;
mod file;

use std::rc::Rc;

use burn::tensor::Tensor;
use serde::Deserialize;

use crate::concept::{Concept, Point};
use crate::kernels::Kernels;
use crate::kernels::cpu::Simd;
use crate::sampling::{Defaults, Denoiser, Method, Prediction};
use crate::worlds::labels::vocabulary::{Labels, MAX_LABELS};

pub const MAX_COMPONENTS: usize = 256;
/// Means and standard deviations beyond this would leave single precision too coarse for the last steps.
const MAX_EXTENT: f32 = 1e4;

#[derive(Debug, thiserror::Error)]
#[error("the mixture file is not valid: {0}")]
pub struct MixtureError(String);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Component {
    pub mean: Point,
    pub std: f32,
    pub weight: f32,
    #[serde(default)]
    pub labels: Vec<String>,
}

impl Component {
    fn fault(&self) -> Option<String> {
        if !self.mean.iter().all(|mean| mean.abs() <= MAX_EXTENT) {
            Some(format!("mean {:?} must be within ±{MAX_EXTENT}", self.mean))
        } else if !(self.std > 0.0 && self.std <= MAX_EXTENT) {
            Some(format!("std {} must be above 0 and at most {MAX_EXTENT}", self.std))
        } else if !(self.weight > 0.0 && self.weight.is_finite()) {
            Some(format!("weight {} must be above 0 and finite", self.weight))
        } else {
            self.labels.iter().any(|label| label.trim().is_empty()).then(|| "a label is blank".into())
        }
    }

    /// `ln(weight · N(point; mean, std² + σ²))`, and the expected clean point under this component alone.
    pub fn explain(&self, point: Point, sigma: f32) -> (f32, Point) {
        let variance = self.std.powi(2) + sigma.powi(2);
        let offset = [point[0] - self.mean[0], point[1] - self.mean[1]];
        let scale = self.weight / (std::f32::consts::TAU * variance);
        let log_density = scale.ln() - (offset[0].powi(2) + offset[1].powi(2)) / (2.0 * variance);
        (log_density, [0, 1].map(|axis| self.mean[axis] + offset[axis] * self.std.powi(2) / variance))
    }
}

#[derive(Clone, Debug)]
pub struct Mixture {
    pub components: Vec<Component>,
    /// The strength of a rotational error in each concept's score, as a learned score may have. 0 is exact.
    pub swirl: f32,
    /// Distinct labels, in order of first appearance.
    pub(crate) labels: Vec<String>,
}

/// Expressions ignore letter case and runs of spaces, so labels that differ only in those are one label.
fn same_label(first: &str, second: &str) -> bool {
    first.split_whitespace().map(str::to_lowercase).eq(second.split_whitespace().map(str::to_lowercase))
}

impl Mixture {
    pub fn from_json(text: &str) -> Result<Self, MixtureError> {
        let components = file::read(text)?;
        if !(1..=MAX_COMPONENTS).contains(&components.len()) {
            let found = components.len();
            return Err(MixtureError(format!("it has {found} components, and must have from 1 to {MAX_COMPONENTS}")));
        }
        let mut labels: Vec<String> = Vec::new();
        for (index, component) in components.iter().enumerate() {
            if let Some(fault) = component.fault() {
                return Err(MixtureError(format!("in component {}, {fault}", index + 1)));
            }
            for label in &component.labels {
                if !labels.iter().any(|known| same_label(known, label)) {
                    labels.push(label.trim().to_owned());
                }
                if labels.len() > MAX_LABELS {
                    return Err(MixtureError(format!("it has more than {} labels", MAX_LABELS)));
                }
            }
        }
        Ok(Self { components, swirl: 0.0, labels })
    }

    pub fn vocabulary(&self) -> Labels {
        Labels::new(self.labels.clone())
    }

    /// σ runs from 80 to 0.002, and further where the mixture is so wide or so sharp that it must.
    pub fn defaults(&self) -> Defaults {
        let reach = |component: &Component| component.mean[0].hypot(component.mean[1]) + component.std;
        let extent = self.components.iter().map(reach).fold(0.0, f32::max);
        let sharpest = self.sharpest();
        Defaults {
            steps: 600,
            guidance: 1.0,
            method: Method::Sum,
            sigmas: [(30.0 * extent).max(80.0), (sharpest / 30.0).clamp(1e-6, 0.002)],
            lift_sigmas: vec![(sharpest / 10.0).max(1e-6)],
            tuned: Default::default(),
        }
    }

    /// The least standard deviation.
    fn sharpest(&self) -> f32 {
        self.components.iter().map(|component| component.std).fold(f32::MAX, f32::min)
    }

    /// `ln p(x, members)` at a noise level, up to a constant that is the same for all members.
    fn log_joint(&self, members: &[usize], point: Point, sigma: f32) -> f32 {
        log_sum(members.iter().map(|&member| self.components[member].explain(point, sigma).0))
    }

    fn has(&self, component: usize, concept: &Concept) -> bool {
        let label = &self.labels[*concept.meaning::<usize>()];
        self.components[component].labels.iter().any(|own| same_label(own, label))
    }

    /// The indices of the components of which the concept holds.
    pub fn members(&self, concept: Option<&Concept>) -> Vec<usize> {
        (0..self.components.len()).filter(|&index| concept.is_none_or(|concept| self.has(index, concept))).collect()
    }

    pub fn excludes(&self, first: &Concept, second: &Concept) -> bool {
        let having_second = self.members(Some(second));
        !self.members(Some(first)).iter().any(|member| having_second.contains(member))
    }

    pub fn denoiser(self: &Rc<Self>, concepts: &[Concept]) -> impl Denoiser + use<> {
        let rows = [None].into_iter().chain(concepts.iter().map(Some));
        Conditioned { rows: rows.map(|concept| self.members(concept)).collect(), mixture: self.clone() }
    }
}

/// `ln Σ exp`
fn log_sum(logs: impl Iterator<Item = f32> + Clone) -> f32 {
    let peak = logs.clone().fold(f32::NEG_INFINITY, f32::max);
    if peak.is_finite() { peak + logs.map(|log| (log - peak).max(-60.0).exp()).sum::<f32>().ln() } else { peak }
}

/// The exact log-odds that a point came from one of the members, which are in order.
fn log_odds(explanations: &[(f32, Point)], members: &[usize]) -> f32 {
    let [inside, outside] = [true, false].map(|is_inside| {
        let side = (0..explanations.len()).filter(move |index| members.binary_search(index).is_ok() == is_inside);
        log_sum(side.map(|index| explanations[index].0))
    });
    (inside - outside).clamp(-1e6, 1e6)
}

struct Conditioned {
    mixture: Rc<Mixture>,
    rows: Vec<Vec<usize>>,
}

impl Denoiser for Conditioned {
    fn kernels(&self) -> &dyn Kernels {
        &Simd
    }

    fn shape(&self) -> [usize; 3] {
        [1, 1, 2]
    }

    fn clip(&self) -> [f32; 2] {
        [f32::MIN, f32::MAX]
    }

    fn denoise(&self, samples: &Tensor<4>, sigma: f32, with_logits: bool) -> Prediction {
        let samples = samples.to_data();
        let points: &[Point] = samples.as_slice::<f32>().expect("every tensor holds f32").as_chunks().0;
        let mut denoised = Vec::with_capacity(points.len() * self.rows.len() * 2);
        let (mut explanations, mut logits) = (Vec::new(), Vec::new());
        for &point in points {
            explanations.clear();
            explanations.extend(self.mixture.components.iter().map(|component| component.explain(point, sigma)));
            let [x, y] = point;
            let spread = 1.0 + sigma.powi(2);
            let turn = self.mixture.swirl * sigma.powi(2) / (spread + x * x + y * y);
            let errors = [[0.0; 2]].into_iter().chain(std::iter::repeat([-y * turn, x * turn]));
            for (members, error) in self.rows.iter().zip(errors) {
                let peak = members.iter().map(|&member| explanations[member].0).fold(f32::MIN, f32::max);
                let [total, x, y] = members.iter().fold([0.0; 3], |[total, x, y], &member| {
                    let (log_density, clean) = explanations[member];
                    let share = (log_density - peak).max(-60.0).exp();
                    [total + share, x + share * clean[0], y + share * clean[1]]
                });
                denoised.extend([x / total + error[0], y / total + error[1]]);
                if with_logits {
                    logits.extend([log_odds(&explanations, members), 0.0, 0.0, 0.0]);
                }
            }
        }
        let rows = points.len() * self.rows.len();
        let logits = with_logits.then(|| Simd.upload(logits, [rows, 1, 1, 4]));
        Prediction { denoised: Simd.upload(denoised, [rows, 1, 1, 2]), logits }
    }
}
