//! What a pipeline's scheduler says about how its network was trained. How it samples is of no concern: we do that.
//!
//! Diffusers noises a picture as `√ᾱ·x + √(1 − ᾱ)·ε`. Divided by `√ᾱ`, that is our `x + σ·ε` with `σ² = (1 − ᾱ)/ᾱ`.

use serde_json::Value;

use super::fields::Fields;

/// Those whose networks are trained under a schedule of betas. The first four clip unless they are told not to.
const CLASSES: [&str; 15] = [
    "DDPMScheduler",
    "DDIMScheduler",
    "DDPMParallelScheduler",
    "DDIMParallelScheduler",
    "DEISMultistepScheduler",
    "DPMSolverMultistepScheduler",
    "DPMSolverSinglestepScheduler",
    "EulerAncestralDiscreteScheduler",
    "EulerDiscreteScheduler",
    "HeunDiscreteScheduler",
    "KDPM2AncestralDiscreteScheduler",
    "KDPM2DiscreteScheduler",
    "LMSDiscreteScheduler",
    "PNDMScheduler",
    "UniPCMultistepScheduler",
];
const CLIPPING_CLASSES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    Noise,
    Velocity,
    Picture,
}

#[derive(Clone, Debug)]
pub struct Scheduler {
    /// `ln σ` at each training timestep, rising. A last timestep of pure noise is left out.
    log_sigmas: Vec<f64>,
    target: Target,
    /// How far from 0 a prediction may lie.
    pub clip: f32,
    /// Whether the network predicts a variance too, in channels after the picture's.
    pub learns_variance: bool,
}

impl Scheduler {
    pub const FILE: &str = "scheduler_config.json";

    pub fn read(json: &Value) -> Result<Self, String> {
        let fields = Fields::of(Self::FILE, json)?;
        let clips = fields.flag("clip_sample", fields.choice("_class_name", &CLASSES)? < CLIPPING_CLASSES)?;
        fields.absent("thresholding")?;
        fields.absent("use_flow_sigmas")?;
        fields.choice("timestep_type", &["discrete"])?;
        let target = match fields.choice("prediction_type", &["epsilon", "v_prediction", "sample"])? {
            0 if fields.flag("predict_epsilon", true)? => Target::Noise,
            1 => Target::Velocity,
            _ => Target::Picture,
        };

        let keep = |kept: &mut f64, beta: f64| {
            *kept *= (1.0 - beta).sqrt();
            Some(*kept)
        };
        let mut signals: Vec<_> = betas(&fields)?.into_iter().scan(1.0, keep).collect();
        // Lin et al. 2024, Algorithm 1.
        if fields.flag("rescale_betas_zero_snr", false)? {
            let last = signals.pop().unwrap_or_default();
            let first = signals.first().copied().unwrap_or_default();
            signals.iter_mut().for_each(|signal| *signal = (*signal - last) * first / (first - last));
        }
        let log_sigmas: Vec<_> = signals.iter().map(|signal| 0.5 * (signal.powi(-2) - 1.0).ln()).collect();
        let log_sigmas: Vec<_> = log_sigmas.into_iter().filter(|&level| level != f64::INFINITY).collect();
        if log_sigmas.len() < 2 || !log_sigmas[0].is_finite() || !log_sigmas.is_sorted_by(|a, b| a < b) {
            return Err(format!("the betas of {} must be two or more, each between 0 and 1", Self::FILE));
        }
        Ok(Self {
            log_sigmas,
            target,
            clip: if clips { fields.positive("clip_sample_range", 1.0)? as f32 } else { f32::MAX },
            learns_variance: json["variance_type"] == "learned" || json["variance_type"] == "learned_range",
        })
    }

    /// The highest noise level of training, and the lowest.
    pub fn sigmas(&self) -> [f32; 2] {
        [self.log_sigmas.len() - 1, 0].map(|timestep| self.log_sigmas[timestep].exp() as f32)
    }

    /// Linear in `ln σ` between training timesteps, and constant beyond them.
    pub fn timestep(&self, sigma: f32) -> f32 {
        let (level, levels) = (f64::from(sigma).ln(), &self.log_sigmas);
        let above = levels.partition_point(|&known| known < level).clamp(1, levels.len() - 1);
        let share = (level - levels[above - 1]) / (levels[above] - levels[above - 1]);
        ((above - 1) as f64 + share.clamp(0.0, 1.0)) as f32
    }

    /// `[c_in, c_out, c_skip]`, by which the clean picture is `c_out·F(c_in·x) + c_skip·x` (Karras et al. 2022).
    pub fn scalings(&self, sigma: f32) -> [f32; 3] {
        let input = sigma.hypot(1.0).recip();
        match self.target {
            Target::Noise => [input, -sigma, 1.0],
            Target::Velocity => [input, -sigma * input, input * input],
            Target::Picture => [input, 1.0, 0.0],
        }
    }
}

fn betas(fields: &Fields) -> Result<Vec<f64>, String> {
    if let Some(betas) = fields.numbers("trained_betas")? {
        return Ok(betas);
    }
    let count = fields.count("num_train_timesteps", 2..=100_000)?.unwrap_or(1000);
    let (start, end) = (fields.positive("beta_start", 1e-4)?, fields.positive("beta_end", 0.02)?);
    let schedule = fields.choice("beta_schedule", &["linear", "scaled_linear", "sigmoid", "squaredcos_cap_v2"])?;
    // Nichol and Dhariwal 2021, Eq. 17.
    let cosine =
        |step: usize| ((step as f64 / count as f64 + 0.008) / 1.008 * std::f64::consts::FRAC_PI_2).cos().powi(2);
    let beta = |step: usize| {
        let between = |from: f64, to: f64| from + (to - from) * step as f64 / (count - 1) as f64;
        match schedule {
            0 => between(start, end),
            1 => between(start.sqrt(), end.sqrt()).powi(2),
            2 => start + (end - start) / (1.0 + between(6.0, -6.0).exp()),
            _ => (1.0 - cosine(step + 1) / cosine(step)).min(0.999),
        }
    };
    Ok((0..count).map(beta).collect())
}
