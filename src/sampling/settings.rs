//! What the user may choose about sampling, and which choices go together.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::choice::named_choice;
use super::solver::Solver;
use crate::composition::Composition;

pub const MAX_STEPS: usize = 2000;
pub const MAX_GUIDANCE: f32 = 100.0;
pub const MAX_PARTICLES: usize = 16;
pub const MAX_BEST_OF: usize = 64;
/// Langevin moves after each step.
pub const LANGEVIN_MOVES: usize = 4;
/// Tuned defaults of Attend-and-Excite: the length of a move in units of σ, and the lowest σ that has one.
pub const EXCITE_STRIDE: &str = "excite_stride";
pub const EXCITE_SIGMA: &str = "excite_sigma";
/// Tuned defaults: a noise level, and the most guidance that steps below it have.
pub const LATE_SIGMA: &str = "late_sigma";
pub const LATE_GUIDANCE: &str = "late_guidance";

named_choice!(Method {
    /// The paper's rule, on the learned scores
    Sum = "sum",
    /// The sum, with NOT and OR weighted by each concept's probability
    Logic = "logic",
    /// Draw a layout that satisfies the expression, then ask for its objects by position
    Grounded = "grounded",
    /// The network reads each conjunction as one condition
    Joint = "joint",
});

named_choice!(Corrector {
    None = "none",
    /// Four Langevin moves after each step
    Langevin = "langevin",
    /// Weigh and resample a population of particles
    FeynmanKac = "feynman-kac",
    /// Early on, move the noisy picture so that each named thing gets attention. Only the command has it
    AttendAndExcite = "attend-and-excite",
});

/// What a model asks for when the user does not choose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Defaults {
    pub steps: usize,
    pub guidance: f32,
    pub method: Method,
    /// The first noise level and the last; those between are evenly spaced in `ln σ`.
    pub sigmas: [f32; 2],
    /// The noise levels at which a finished sample is asked whether its concepts hold.
    pub lift_sigmas: Vec<f32>,
    /// Numbers for special cases, which the model's vocabulary names and reads.
    #[serde(flatten)]
    #[cfg_attr(test, ts(skip))]
    pub tuned: BTreeMap<String, f32>,
}

impl Defaults {
    pub fn fault(&self) -> Option<&'static str> {
        let is_level = |sigma: &f32| (1e-6..=1e6).contains(sigma);
        if !self.sigmas.iter().chain(&self.lift_sigmas).all(is_level) || self.sigmas[0] <= self.sigmas[1] {
            Some("noise levels must be from 1e-6 to 1e6, and the first above the last")
        } else if Options::default().resolve(self).is_err() {
            Some("the default steps or guidance are out of range")
        } else if !(1..=16).contains(&self.lift_sigmas.len()) {
            Some("there must be from 1 to 16 noise levels for lift")
        } else {
            None
        }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(pub String);

/// The user's choices; what is absent comes from the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Options {
    /// Denoising steps [default: the model's]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub steps: Option<usize>,
    /// Multiplies every guidance term [default: the model's]
    #[cfg_attr(feature = "cli", arg(long, value_name = "G", allow_negative_numbers = true))]
    pub guidance: Option<f32>,
    /// The noise level that sampling starts from [default: the model's full noise, or less under a layout]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SIGMA", allow_negative_numbers = true))]
    pub first_sigma: Option<f32>,
    /// How the concepts are composed [default: the model's]
    #[cfg_attr(feature = "cli", arg(long))]
    pub method: Option<Method>,
    /// [default: ancestral]
    #[cfg_attr(feature = "cli", arg(long))]
    pub solver: Option<Solver>,
    /// [default: none]
    #[cfg_attr(feature = "cli", arg(long))]
    pub corrector: Option<Corrector>,
    /// Particles for each picture, with the feynman-kac corrector [default: 4]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub particles: Option<usize>,
    /// Draw N candidates and keep the one that the model itself finds likeliest to hold [default: 1]
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub best_of: Option<usize>,
    /// In pixels, up to 2048. A larger picture than the model's is drawn in overlapping windows [default: the model's]
    #[cfg_attr(feature = "cli", arg(long, value_name = "PX"))]
    pub width: Option<usize>,
    /// In pixels, up to 512 [default: the model's]
    #[cfg_attr(feature = "cli", arg(long, value_name = "PX"))]
    pub height: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Settings {
    pub steps: usize,
    pub guidance: f32,
    pub first_sigma: f32,
    pub method: Method,
    pub solver: Solver,
    pub corrector: Corrector,
    pub particles: usize,
    pub best_of: usize,
    /// Where they were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub width: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub height: Option<usize>,
}

impl From<Settings> for Options {
    fn from(settings: Settings) -> Self {
        Self {
            steps: Some(settings.steps),
            guidance: Some(settings.guidance),
            first_sigma: Some(settings.first_sigma),
            method: Some(settings.method),
            solver: Some(settings.solver),
            corrector: Some(settings.corrector),
            particles: Some(settings.particles),
            best_of: Some(settings.best_of),
            width: settings.width,
            height: settings.height,
        }
    }
}

impl Options {
    pub fn resolve(self, defaults: &Defaults) -> Result<Settings, SettingsError> {
        let count = |name: &str, count: usize, most: usize| match count {
            1.. if count <= most => Ok(count),
            _ => Err(SettingsError(format!("{name} must be from 1 to {most}, not {count}"))),
        };
        let corrector = self.corrector.unwrap_or(Corrector::None);
        let resamples = corrector == Corrector::FeynmanKac;
        let settings = Settings {
            steps: count("steps", self.steps.unwrap_or(defaults.steps), MAX_STEPS)?,
            guidance: self.guidance.unwrap_or(defaults.guidance),
            first_sigma: self.first_sigma.unwrap_or(defaults.sigmas[0]),
            method: self.method.unwrap_or(defaults.method),
            solver: self.solver.unwrap_or(Solver::Ancestral),
            corrector,
            particles: count("particles", self.particles.unwrap_or(if resamples { 4 } else { 1 }), MAX_PARTICLES)?,
            best_of: count("best-of", self.best_of.unwrap_or(1), MAX_BEST_OF)?,
            width: self.width,
            height: self.height,
        };
        let (Settings { guidance, first_sigma, solver, particles, .. }, last) = (settings, defaults.sigmas[1]);
        Err(SettingsError(if !(0.0..=MAX_GUIDANCE).contains(&guidance) {
            format!("guidance must be from 0 to {MAX_GUIDANCE}, not {guidance}")
        } else if !(first_sigma > last && first_sigma <= 1e6) {
            format!(
                "first-sigma must be above the model's last noise level, {last}, and at most 1e6, not {first_sigma}"
            )
        } else if resamples && solver != Solver::Ancestral {
            format!("the feynman-kac corrector needs the ancestral solver: under {solver}, copied particles never part")
        } else if corrector == Corrector::AttendAndExcite && !cfg!(feature = "cli") {
            "the attend-and-excite corrector needs gradients, which only the conjoin command has".into()
        } else if !resamples && particles > 1 {
            "particles has no meaning without the feynman-kac corrector".into()
        } else {
            return Ok(settings);
        }))
    }
}

impl Settings {
    /// Refuses an expression that these settings give no meaning to.
    pub fn admit(&self, composition: &Composition) -> Result<(), SettingsError> {
        let Self { solver, corrector, .. } = self;
        let or = "OR (or NOT of an AND group)";
        Err(SettingsError(if composition.tracks() && *solver != Solver::Ancestral {
            format!("{or} has no meaning with the {solver} solver: it tracks densities along the ancestral path")
        } else if composition.tracks() && *corrector != Corrector::None {
            format!("{or} has no meaning with the {corrector} corrector: it tracks densities along the ancestral path")
        } else if composition.has_boxes() && *corrector == Corrector::FeynmanKac {
            "IN has no meaning with the feynman-kac corrector: a boxed term is the score of no density".into()
        } else {
            return Ok(());
        }))
    }

    /// Whether densities can be tracked along the samples' path.
    pub fn can_track(&self) -> bool {
        self.solver == Solver::Ancestral && self.corrector == Corrector::None
    }

    /// Times that one run calls the denoiser.
    pub fn evaluations(&self) -> usize {
        self.steps + if self.corrector == Corrector::Langevin { LANGEVIN_MOVES * (self.steps - 1) } else { 0 }
    }
}
