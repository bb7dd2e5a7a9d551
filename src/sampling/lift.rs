//! Lift (CompLift, arXiv 2505.13740): a concept holds of a sample if knowing it helps the model to denoise that sample.

use super::{Composition, Denoiser, Stream};
use crate::kernels::DeviceError;
use crate::random::Random;

#[derive(Clone, Debug, PartialEq)]
pub struct Lift {
    /// For each concept, `‖n − ε(∅)‖² − ‖n − ε(c)‖²` over the whole sample: above 0 where the concept seems to hold.
    pub concepts: Vec<f32>,
    /// The expression's: the least of an AND, the greatest of an OR, and negated under NOT.
    pub overall: f32,
}

impl Lift {
    /// Denoiser calls for each noise level: a noise and its opposite, which cancels most of the variance.
    pub const DRAWS: usize = 2;

    pub(super) async fn measure(
        denoiser: &dyn Denoiser,
        composition: &Composition,
        samples: &[f32],
        sigmas: &[f32],
    ) -> Result<Vec<Self>, DeviceError> {
        let [height, width, channels] = denoiser.shape();
        let (length, rows) = (height * width * channels, 1 + composition.concepts.len());
        let count = samples.len() / length;
        // Every concept over the whole sample, and then every term inside its mask.
        let whole = (1..rows).map(|row| (row, 0));
        let probes: Vec<_> = whole.chain(composition.terms.iter().map(|term| (term.row, term.mask))).collect();
        let mut sums = vec![vec![0.0; probes.len()]; count];
        let mut noise = vec![0.0; length];
        for (level, &sigma) in sigmas.iter().enumerate() {
            // The same noise for every sample, so that it does not decide their ranking.
            Random::new(&[Stream::Lift as u64, level as u64]).fill_normal(&mut noise);
            for scale in [sigma, -sigma] {
                let noisy = samples.iter().zip(noise.iter().cycle()).map(|(clean, noise)| clean + scale * noise);
                let noisy = denoiser.kernels().upload(noisy.collect(), [count, height, width, channels]);
                let predictions = denoiser.kernels().download(&denoiser.denoise(&noisy, sigma, false).denoised).await?;
                let each_sample = samples.chunks_exact(length).zip(predictions.chunks_exact(rows * length));
                for ((clean, predictions), sums) in each_sample.zip(&mut sums) {
                    for (&(row, mask), sum) in probes.iter().zip(sums) {
                        // n − ε = (D − clean) / σ
                        let error = |row: usize, at: usize| (predictions[row * length + at] - clean[at]).powi(2);
                        let gains = (0..length).map(|at| composition.masks[mask][at] * (error(0, at) - error(row, at)));
                        *sum += gains.sum::<f32>() / (sigma.powi(2) * (Self::DRAWS * sigmas.len()) as f32);
                    }
                }
            }
        }
        let lift = |mut concepts: Vec<f32>| {
            let overall = overall(composition, &concepts.split_off(rows - 1));
            Self { concepts, overall }
        };
        Ok(sums.into_iter().map(lift).collect())
    }
}

fn overall(composition: &Composition, terms: &[f32]) -> f32 {
    // A weight says how hard to push; only its sign says what should hold.
    let require = |branch: &mut f32, weight: f32, lift: f32| {
        if weight != 0.0 {
            *branch = branch.min(weight.signum() * lift);
        }
    };
    let mut branches = vec![f32::MAX; composition.choices.last().map_or(1, |choice| choice.branches.end)];
    for (term, &lift) in composition.terms.iter().zip(terms) {
        require(&mut branches[term.branch], term.weight, lift);
    }
    for choice in composition.choices.iter().rev() {
        let best = branches[choice.branches.clone()].iter().copied().fold(f32::MIN, f32::max);
        require(&mut branches[choice.parent], choice.weight, best);
    }
    branches[0]
}
