//! Every solver's step is a weighted sum of the samples, their denoised versions, and at most one thing more.

use super::choice::named_choice;

/// Each solver's name, and its function from the noise levels and the index of a step to that step's `Mix`.
macro_rules! solvers {
    ($($(#[$doc:meta])* $variant:ident = $text:literal => $function:path,)*) => {
        named_choice!(Solver { $($(#[$doc])* $variant = $text,)* });

        /// The step from `sigmas[step]` to the next level.
        pub fn mix(solver: Solver, sigmas: &[f32], step: usize) -> Mix {
            match solver {
                $(Solver::$variant => $function(sigmas, step),)*
            }
        }
    };
}

solvers! {
    /// Stochastic, first order
    Ancestral = "ancestral" => ancestral,
    /// Deterministic, first order
    Ddim = "ddim" => ddim,
    /// Deterministic, second order
    Dpmpp2m = "dpmpp-2m" => dpmpp_2m,
}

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

/// Ho et al. 2020: draw from the posterior of the next level, given this one and the denoised sample.
fn ancestral(sigmas: &[f32], step: usize) -> Mix {
    let (sigma, sigma_next) = (sigmas[step], sigmas[step + 1]);
    let keep = (sigma_next / sigma).powi(2);
    Mix { keep, denoise: 1.0 - keep, extra: Extra::Noise(sigma_next * (1.0 - keep).sqrt()) }
}

/// Song et al. 2021: Euler's method on the probability-flow ODE.
fn ddim(sigmas: &[f32], step: usize) -> Mix {
    let keep = sigmas[step + 1] / sigmas[step];
    Mix { keep, denoise: 1.0 - keep, extra: Extra::Previous(0.0) }
}

/// Lu et al. 2022, Algorithm 2: DDIM towards a denoised sample extrapolated to the middle of the step.
fn dpmpp_2m(sigmas: &[f32], step: usize) -> Mix {
    let first_order @ Mix { keep, denoise, .. } = ddim(sigmas, step);
    if step == 0 || sigmas[step + 1] == 0.0 {
        return first_order;
    }
    let (sigma_previous, sigma, sigma_next) = (sigmas[step - 1], sigmas[step], sigmas[step + 1]);
    let lean = 0.5 * (sigma / sigma_next).ln() / (sigma_previous / sigma).ln();
    Mix { keep, denoise: denoise * (1.0 + lean), extra: Extra::Previous(-denoise * lean) }
}

/// Du et al. 2023: `x += h·s + √(2h)·z` at one noise level, with `h = RATE·σ²`.
pub fn langevin(sigma: f32) -> Mix {
    const RATE: f32 = 0.1;
    Mix { keep: 1.0 - RATE, denoise: RATE, extra: Extra::Noise(sigma * (2.0 * RATE).sqrt()) }
}
