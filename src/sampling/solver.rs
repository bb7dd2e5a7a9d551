//! Every solver's step is a weighted sum of the samples, their denoised versions, and at most one thing more.

use super::Solver;

#[derive(Clone, Copy)]
pub struct Mix {
    pub keep: f32,
    pub denoise: f32,
    pub extra: Extra,
}

#[derive(Clone, Copy)]
pub enum Extra {
    Noise(f32),
    /// Of the last step's denoised samples.
    Previous(f32),
}

impl Mix {
    pub fn amounts(self) -> [f32; 3] {
        let (Extra::Noise(extra) | Extra::Previous(extra)) = self.extra;
        [self.keep, self.denoise, extra]
    }
}

/// `steps` noise levels, evenly spaced in `ln σ`, and then 0.
pub fn schedule([first, last]: [f32; 2], steps: usize) -> Vec<f32> {
    let level = |step: usize| first * (last / first).powf(step as f32 / (steps - 1).max(1) as f32);
    (0..steps).map(level).chain([0.0]).collect()
}

/// The step from `sigmas[step]` to the next level.
pub fn mix(solver: Solver, sigmas: &[f32], step: usize) -> Mix {
    let (sigma, sigma_next) = (sigmas[step], sigmas[step + 1]);
    match solver {
        Solver::Ancestral => ancestral(sigma, sigma_next),
        Solver::Dpmpp2m if step > 0 && sigma_next > 0.0 => dpmpp_2m(sigmas[step - 1], sigma, sigma_next),
        Solver::Ddim | Solver::Dpmpp2m => ddim(sigma, sigma_next),
    }
}

/// Ho et al. 2020: draw from the posterior of the next level, given this one and the denoised sample.
fn ancestral(sigma: f32, sigma_next: f32) -> Mix {
    let keep = (sigma_next / sigma).powi(2);
    Mix { keep, denoise: 1.0 - keep, extra: Extra::Noise(sigma_next * (1.0 - keep).sqrt()) }
}

/// Song et al. 2021: Euler's method on the probability-flow ODE.
fn ddim(sigma: f32, sigma_next: f32) -> Mix {
    let keep = sigma_next / sigma;
    Mix { keep, denoise: 1.0 - keep, extra: Extra::Previous(0.0) }
}

/// Lu et al. 2022, Algorithm 2: DDIM towards a denoised sample extrapolated to the middle of the step.
fn dpmpp_2m(sigma_previous: f32, sigma: f32, sigma_next: f32) -> Mix {
    let Mix { keep, denoise, .. } = ddim(sigma, sigma_next);
    let lean = 0.5 * (sigma / sigma_next).ln() / (sigma_previous / sigma).ln();
    Mix { keep, denoise: denoise * (1.0 + lean), extra: Extra::Previous(-denoise * lean) }
}

/// Du et al. 2023: `x += h·s + √(2h)·z` at one noise level, with `h = RATE·σ²`.
pub fn langevin(sigma: f32) -> Mix {
    const RATE: f32 = 0.1;
    Mix { keep: 1.0 - RATE, denoise: RATE, extra: Extra::Noise(sigma * (2.0 * RATE).sqrt()) }
}
