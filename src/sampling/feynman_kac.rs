//! The Feynman-Kac corrector (Skreta et al. 2025): weights that turn summed scores into the product of experts.

use super::{Stream, squared_distance};
use crate::composition::Composition;
use crate::random::Random;

pub struct Population {
    log_weights: Vec<f64>,
    random: Random,
}

impl Population {
    pub fn new(particles: usize, seed: u64) -> Self {
        Self { log_weights: vec![0.0; particles], random: Random::new(&[seed, Stream::Resampling as u64]) }
    }

    /// Adds `(δ/2)(‖s‖² − Σ βᵢ‖sᵢ‖²)`. As the β sum to 1, the scores can be taken relative to the unconditional's.
    pub fn weigh(
        &mut self,
        predictions: &[f32],
        composition: &Composition,
        guidance: f32,
        sigma: f32,
        sigma_next: f32,
    ) {
        let per_particle = predictions.len() / self.log_weights.len();
        let length = per_particle / (1 + composition.rows.len());
        let scale = (sigma.powi(2) - sigma_next.powi(2)) / (2.0 * sigma.powi(4));
        let mut composed = vec![0.0; length];
        for (log_weight, rows) in self.log_weights.iter_mut().zip(predictions.chunks_exact(per_particle)) {
            let unconditional = &rows[..length];
            composed.fill(0.0);
            let mut apart = 0.0;
            for (_, term) in composition.pushes() {
                let (beta, conditional) = (guidance * term.weight, &rows[term.row * length..][..length]);
                apart += beta * squared_distance(conditional, unconditional);
                for (sum, (conditional, unconditional)) in
                    composed.iter_mut().zip(conditional.iter().zip(unconditional))
                {
                    *sum += beta * (conditional - unconditional);
                }
            }
            *log_weight += f64::from(scale * (composed.iter().map(|value| value * value).sum::<f32>() - apart));
        }
    }

    fn shares(&self) -> Vec<f64> {
        let peak = self.log_weights.iter().copied().fold(f64::MIN, f64::max);
        let weights: Vec<_> = self.log_weights.iter().map(|log_weight| (log_weight - peak).exp()).collect();
        let total: f64 = weights.iter().sum();
        weights.into_iter().map(|weight| weight / total).collect()
    }

    /// Whether the effective sample size has fallen below half the population.
    pub fn is_depleted(&self) -> bool {
        self.shares().iter().map(|share| share * share).sum::<f64>() * self.log_weights.len() as f64 > 2.0
    }

    /// Systematic resampling, shuffled so that any one survivor is a fair draw.
    pub fn resample(&mut self, samples: &[f32]) -> Vec<f32> {
        let (shares, count) = (self.shares(), self.log_weights.len());
        let offset = f64::from(self.random.uniform());
        let (mut parent, mut covered) = (0, shares[0]);
        let mut parents = Vec::with_capacity(count);
        for child in 0..count {
            while covered < (child as f64 + offset) / count as f64 && parent + 1 < count {
                parent += 1;
                covered += shares[parent];
            }
            parents.push(parent);
        }
        self.random.shuffle(&mut parents);
        self.log_weights.fill(0.0);
        let length = samples.len() / count;
        parents.into_iter().flat_map(|parent| &samples[parent * length..][..length]).copied().collect()
    }
}
