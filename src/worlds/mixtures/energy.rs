//! The noise-free energy of a product of a mixture's densities, and Langevin sampling of it: the paper's baseline
//! (Du et al. 2020).

use serde::Deserialize;

use super::Mixture;
use crate::composition::Composition;
use crate::concept::Point;
use crate::kernels::Term;
use crate::random::Random;

/// A step's share of the narrowest valley's variance. The spread that results is too wide by half of this.
const STEP: f32 = 0.1;

/// `−Σ exponent · ln p(x | members)`, up to a constant.
pub struct Energy<'a> {
    mixture: &'a Mixture,
    experts: Vec<(Vec<usize>, f32)>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Chains {
    pub count: usize,
    pub steps: usize,
    pub seed: u64,
    /// The centre of the unit Gaussian that they start from.
    pub start: Point,
}

impl<'a> Energy<'a> {
    /// Of `Π p(x|cᵢ)^wᵢ`, as in the paper. The composition must have no OR, which is no product.
    pub fn summed(mixture: &'a Mixture, composition: &Composition, guidance: f32) -> Self {
        let expert = |term: &Term| (mixture.members(Some(&composition.concepts[term.row - 1])), guidance * term.weight);
        Self { mixture, experts: composition.terms.iter().map(expert).collect() }
    }

    /// Of `p(x) Π (p(x|cᵢ) / p(x))^wᵢ`, the product that summed scores aim at.
    pub fn with_background(mut self) -> Self {
        let total: f32 = self.experts.iter().map(|(_, exponent)| exponent).sum();
        self.experts.push((self.mixture.members(None), 1.0 - total));
        self
    }

    pub fn at(&self, point: Point) -> f32 {
        -self.experts.iter().map(|(members, power)| power * self.mixture.log_joint(members, point, 0.0)).sum::<f32>()
    }

    /// `−∇E`. `logs` is room for each component's log-density.
    fn force(&self, point: Point, logs: &mut Vec<f32>) -> Point {
        let components = &self.mixture.components;
        logs.clear();
        logs.extend(components.iter().map(|component| component.explain(point, 0.0).0));
        let mut force = [0.0; 2];
        for (members, exponent) in &self.experts {
            let peak = members.iter().map(|&member| logs[member]).fold(f32::MIN, f32::max);
            let [total, x, y] = members.iter().fold([0.0; 3], |[total, x, y], &member| {
                let (component, share) = (&components[member], (logs[member] - peak).max(-60.0).exp());
                let pull = |axis: usize| share * (component.mean[axis] - point[axis]) / component.std.powi(2);
                [total + share, x + pull(0), y + pull(1)]
            });
            force = [force[0] + exponent * x / total, force[1] + exponent * y / total];
        }
        force
    }

    /// Small enough to be stable on the steepest slope that the experts can make together.
    fn step_size(&self) -> f32 {
        let steepness: f32 = self.experts.iter().map(|(_, exponent)| exponent.abs()).sum();
        STEP * self.mixture.sharpest().powi(2) / steepness.max(1.0)
    }

    /// Every point at the start, and then after each move `x ← x − ε ∇E + √(2ε) · noise`.
    pub fn langevin(&self, Chains { count, steps, seed, start }: Chains) -> Vec<Point> {
        let (mut random, size, mut logs) = (Random::new(&[seed]), self.step_size(), Vec::new());
        let mut jogged = |[x, y]: Point, by: f32| {
            let mut noise = [0.0; 2];
            random.fill_normal(&mut noise);
            [x + by * noise[0], y + by * noise[1]]
        };
        let mut path = Vec::with_capacity(count * (steps + 1));
        path.extend((0..count).map(|_| jogged(start, 1.0)));
        for index in 0..count * steps {
            let point = path[index];
            let force = self.force(point, &mut logs);
            path.push(jogged([0, 1].map(|axis| point[axis] + size * force[axis]), (2.0 * size).sqrt()));
        }
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Model;
    use crate::worlds::mixtures::analysis::Grid;

    const COUNT: usize = 4000;

    fn a_and_b(json: &str) -> (Mixture, Composition) {
        let form = Model::mixture(json).unwrap().parse("a AND b").unwrap().lower();
        (Mixture::from_json(json).unwrap(), Composition::new(&form, [1, 1, 2]))
    }

    fn ends(energy: &Energy, steps: usize, start: Point) -> Vec<Point> {
        energy.langevin(Chains { count: COUNT, steps, seed: 0, start }).split_off(COUNT * steps)
    }

    #[test]
    fn two_gaussians_give_their_exact_product() {
        let (mixture, composition) = a_and_b(
            r#"{"components": [{"mean": [-1, 2], "std": 0.5, "weight": 1, "labels": ["a"]},
                               {"mean": [4, -3], "std": 1, "weight": 3, "labels": ["b"]}]}"#,
        );
        let energy = Energy::summed(&mixture, &composition, 1.0);
        let points = ends(&energy, 200, [3.0, 3.0]);
        // Precisions add, 4 + 1, and weigh the means. Finite steps widen the variance by a known factor.
        let variance = 0.2 / (1.0 - energy.step_size() / 0.4);
        for (axis, exact) in [0.0, 1.0].into_iter().enumerate() {
            let mean = points.iter().map(|point| point[axis]).sum::<f32>() / COUNT as f32;
            let spread = points.iter().map(|point| (point[axis] - mean).powi(2)).sum::<f32>() / COUNT as f32;
            assert!((mean - exact).abs() < 0.025 && (spread / variance - 1.0).abs() < 0.07, "{mean}, {spread}");
        }
    }

    #[test]
    fn chains_reach_the_product_of_experts_only_over_low_ridges() {
        let noisy = include_str!("../../../models/mixtures/noisy.json");
        let distance = |json: &str| {
            let ((mixture, composition), grid) = (a_and_b(json), Grid { reach: 5.0, cells: 128 });
            let energy = Energy::summed(&mixture, &composition, 1.0).with_background();
            grid.distance(&ends(&energy, 600, [-2.0, 0.0]), &mixture.product(&composition, 1.0, grid))
        };
        let [overlapping, apart] = [distance(&noisy.replace("0.15", "0.8")), distance(noisy)];
        assert!(overlapping < 0.04 && apart > 0.5, "{overlapping}, {apart}");
    }
}
