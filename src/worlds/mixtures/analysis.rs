//! What can be known exactly about composing on a mixture, as maps over a square window. The lab draws them.

use serde::Deserialize;

use super::energy::Energy;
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
    /// With no component so narrow that it could fall between the grid's points, and lose its share.
    fn seen_on(&self, grid: Grid) -> Self {
        let (mut seen, cell) = (self.clone(), 2.0 * grid.reach / grid.cells as f32);
        seen.components.iter_mut().for_each(|component| component.std = component.std.max(cell / 2.0));
        seen
    }

    /// The components that the form is true of.
    pub fn conjunction(&self, form: &Form, grid: Grid) -> Vec<f32> {
        let (seen, mut members) = (self.seen_on(grid), self.members(None));
        members.retain(|&member| form.holds(&|literal: &Literal| self.has(member, &literal.concept)));
        grid.shares(|point| seen.log_joint(&members, point, 0.0))
    }

    /// `p(x) Π (p(x|cᵢ) / p(x))^wᵢ`: what summed scores are said to sample.
    pub fn product(&self, composition: &Composition, guidance: f32, grid: Grid) -> Vec<f32> {
        let seen = self.seen_on(grid);
        let energy = Energy::summed(&seen, composition, guidance).with_background();
        grid.shares(|point| -energy.at(point))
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

/// The composed score at a noise level, at each of some points.
pub fn score(
    denoiser: &dyn Denoiser,
    composition: &Composition,
    guidance: f32,
    sigma: f32,
    points: &[Point],
) -> Vec<f32> {
    let samples = &Simd.upload(points.concat(), [points.len(), 1, 1, 2]);
    let (predictions, clip) = (&denoiser.denoise(samples, sigma, false).denoised, denoiser.clip());
    // s = (D − x) / σ²
    let mix = [-sigma.powi(-2), sigma.powi(-2), 0.0];
    let update = Update { samples, predictions, gates: samples, extra: samples, guidance, clip, mix };
    let scores = Simd.update(&composition.guide(&Simd), update).0.into_data();
    scores.as_slice::<f32>().expect("every tensor holds f32").into()
}

/// The curl of the composed score at a noise level, by central differences. It is 0 for the gradient of any density.
pub fn curl(denoiser: &dyn Denoiser, composition: &Composition, guidance: f32, sigma: f32, grid: Grid) -> Vec<f32> {
    let gap = 0.02 * sigma;
    let probes = grid.points().flat_map(|[x, y]| [[x + gap, y], [x - gap, y], [x, y + gap], [x, y - gap]]);
    let scores = score(denoiser, composition, guidance, sigma, &probes.collect::<Vec<_>>());
    let turn = |[_, right, _, left, above, _, below, _]: &[f32; 8]| (right - left - above + below) / (2.0 * gap);
    scores.as_chunks().0.iter().map(turn).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;

    const INDEPENDENT: &str = include_str!("../../../models/mixtures/independent.json");

    /// The right answer's share in each quarter of the plane, row by row from the top left.
    fn quarters(json: &str, text: &str) -> [f32; 4] {
        let (form, grid) = (Model::mixture(json).unwrap().parse(text).unwrap().lower(), Grid { reach: 2.5, cells: 50 });
        let mut quarters = [0.0; 4];
        for ([x, y], share) in grid.points().zip(Mixture::from_json(json).unwrap().conjunction(&form, grid)) {
            quarters[usize::from(x > 0.0) + 2 * usize::from(y < 0.0)] += share;
        }
        quarters.map(|share: f32| (100.0 * share).round())
    }

    #[test]
    fn the_right_answer_follows_the_logic_and_not_the_summed_weights() {
        for (text, expected) in [
            ("a AND NOT a", [0.0; 4]),
            ("a :2 AND NOT a", [0.0; 4]),
            ("a AND b :0", [0.0, 50.0, 0.0, 50.0]),
            ("a AND b :-1", [0.0, 0.0, 0.0, 100.0]),
            ("a OR b", [33.0, 33.0, 0.0, 33.0]),
            ("NOT (a AND b)", [33.0, 0.0, 33.0, 33.0]),
        ] {
            assert_eq!(quarters(INDEPENDENT, text), expected, "{text}");
        }
    }

    #[test]
    fn components_narrower_than_a_cell_keep_their_shares() {
        let json = r#"{"components": [{"mean": [-1.05, 1.05], "std": 0.001, "weight": 1},
                                      {"mean": [1.02, 1.03], "std": 0.001, "weight": 3}]}"#;
        let [left, right, ..] = quarters(json, "");
        assert!((left - 25.0).abs() <= 1.0 && (right - 75.0).abs() <= 1.0, "{left}, {right}");
    }
}
