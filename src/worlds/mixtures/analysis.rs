//! What can be known exactly about composing on a mixture, as maps over a square window. The lab draws them.

use serde::Deserialize;

use super::{Mixture, log_sum};
use crate::composition::Composition;
use crate::concept::{Concept, Point};
use crate::expression::{Form, Literal};
use crate::kernels::cpu::Simd;
use crate::kernels::{Kernels, Update};
use crate::sampling::Denoiser;

/// `cells × cells` points over `[−reach, reach]²`, row by row from the top left.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Grid {
    pub reach: f32,
    pub cells: usize,
}

impl Grid {
    pub fn points(self) -> impl Iterator<Item = Point> {
        let along = move |index: usize| self.reach * ((2 * index + 1) as f32 / self.cells as f32 - 1.0);
        (0..self.cells * self.cells).map(move |cell| [along(cell % self.cells), -along(cell / self.cells)])
    }

    /// Each cell's share of a density given by its logarithm. All are 0 where there is no density.
    fn shares(self, log_density: impl Fn(Point) -> f32) -> Vec<f32> {
        let logs: Vec<_> = self.points().map(log_density).collect();
        let total = log_sum(logs.iter().copied());
        logs.into_iter().map(|log| if total.is_finite() { (log - total).exp() } else { 0.0 }).collect()
    }

    /// The sliced Wasserstein distance from points to a map of shares: how far the points would have to move, on
    /// average over eight directions.
    pub fn distance(self, points: &[Point], shares: &[f32]) -> f32 {
        const DIRECTIONS: usize = 8;
        let along = |direction: usize| {
            let (sin, cos) = (std::f32::consts::PI * direction as f32 / DIRECTIONS as f32).sin_cos();
            let drawn = points.iter().map(|&point| (point, (points.len() as f32).recip()));
            let wanted = self.points().zip(shares).filter(|(_, share)| **share > 1e-8).map(|(at, share)| (at, -share));
            let mut masses: Vec<_> = drawn.chain(wanted).map(|([x, y], mass)| (x * cos + y * sin, mass)).collect();
            masses.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut surplus = 0.0;
            let carried = masses.windows(2).map(|pair| {
                surplus += pair[0].1;
                surplus.abs() * (pair[1].0 - pair[0].0)
            });
            carried.sum::<f32>()
        };
        (0..DIRECTIONS).map(along).sum::<f32>() / DIRECTIONS as f32
    }
}

impl Mixture {
    /// `ln p(x, members)` at a noise level, up to a constant that is the same for all members.
    fn log_joint(&self, members: &[usize], point: Point, sigma: f32) -> f32 {
        log_sum(members.iter().map(|&member| self.components[member].explain(point, sigma).0))
    }

    /// The components that the form is true of.
    pub fn conjunction(&self, form: &Form, grid: Grid) -> Vec<f32> {
        let mut members = self.members(None);
        members.retain(|member| form.holds(&|literal: &Literal| self.members(Some(&literal.concept)).contains(member)));
        grid.shares(|point| self.log_joint(&members, point, 0.0))
    }

    /// `p(x) Π (p(x|cᵢ) / p(x))^wᵢ`: what summed scores are said to sample.
    pub fn product(&self, composition: &Composition, guidance: f32, grid: Grid) -> Vec<f32> {
        let all = self.members(None);
        let members: Vec<_> = composition.concepts.iter().map(|concept| self.members(Some(concept))).collect();
        grid.shares(|point| {
            let prior = self.log_joint(&all, point, 0.0);
            let evidence = |row: usize| self.log_joint(&members[row - 1], point, 0.0) - prior;
            prior + guidance * composition.terms.iter().map(|term| term.weight * evidence(term.row)).sum::<f32>()
        })
    }

    /// `ln [p(a, b|x) / (p(a|x) p(b|x))]` at a noise level. Adding scores is exact where it does not vary with `x`.
    pub fn dependence(&self, concepts: [Concept; 2], sigma: f32, grid: Grid) -> Vec<f32> {
        let (all, [first, second]) =
            (self.members(None), concepts.each_ref().map(|concept| self.members(Some(concept))));
        let both: Vec<_> = first.iter().copied().filter(|member| second.contains(member)).collect();
        let ratio = |point| {
            let [both, all, first, second] = [&both, &all, &first, &second].map(|it| self.log_joint(it, point, sigma));
            (both - first) - (second - all)
        };
        grid.points().map(ratio).collect()
    }
}

/// The curl of the composed score at a noise level, by central differences. It is 0 for the gradient of any density.
pub fn curl(denoiser: &dyn Denoiser, composition: &Composition, guidance: f32, sigma: f32, grid: Grid) -> Vec<f32> {
    let gap = 0.02 * sigma;
    let probes = grid.points().flat_map(|[x, y]| [x + gap, y, x - gap, y, x, y + gap, x, y - gap]);
    let samples = &Simd.upload(probes.collect(), [4 * grid.cells * grid.cells, 1, 1, 2]);
    let (predictions, clip) = (&denoiser.denoise(samples, sigma, false).denoised, denoiser.clip());
    // s = (D − x) / σ²
    let mix = [-sigma.powi(-2), sigma.powi(-2), 0.0];
    let update = Update { samples, predictions, gates: samples, extra: samples, guidance, clip, mix };
    let scores = Simd.update(&composition.guide(&Simd), update).0.into_data();
    let scores = scores.as_slice::<f32>().expect("every tensor holds f32").as_chunks().0;
    scores.iter().map(|[_, right, _, left, above, _, below, _]| (right - left - above + below) / (2.0 * gap)).collect()
}
