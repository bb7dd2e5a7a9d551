//! One request, from its text to its finished samples: grounding, the runs, and the choice among them.

use burn::tensor::Tensor;
use serde::Serialize;

use crate::expression::{self, Expression, GroundingError, ParseError};
use crate::kernels::DeviceError;
use crate::model::Model;
use crate::picture::{Picture, Recipe};
use crate::random::Random;
use crate::sampling::{Composition, Corrector, Lift, Method, Options, Run, Settings, SettingsError};

/// The largest whole number that JavaScript holds exactly.
pub const MAX_SEED: u64 = (1 << 53) - 1;
pub const MAX_POINTS: usize = 200_000;

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error(transparent)]
    Grounding(#[from] GroundingError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Device(#[from] DeviceError),
    #[error("sampling overflowed; lower the guidance or the weights")]
    Overflow,
}

/// What a job does, for the user to see.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The canonical form of what was asked for.
    pub expression: String,
    /// What the scores are summed over. Grounding makes it differ from `expression`.
    pub sampled: String,
    /// The concepts of `sampled`, in the order of read-outs and lifts.
    pub concepts: Vec<String>,
    pub seed: u64,
    /// The seed that gives the kept candidate with no best-of.
    pub chosen_seed: u64,
    pub settings: Settings,
    /// Predictions for each finished sample: one for the unconditional and one for each concept, at every evaluation.
    pub passes: usize,
}

/// The best candidate so far for each sample.
struct Best {
    values: Vec<f32>,
    lifts: Vec<f32>,
    /// The candidate that the first sample came from.
    candidate: usize,
}

pub struct Job {
    model: Model,
    expression: Expression,
    settings: Settings,
    seed: u64,
    count: usize,
    /// What each candidate samples.
    candidates: Vec<Expression>,
    run: Run,
    steps_done: usize,
    best: Option<Best>,
}

/// Each candidate of a best-of is an ordinary seed, and the first is the job's own.
fn candidate_seed(seed: u64, candidate: usize) -> u64 {
    if candidate == 0 { seed } else { Random::new(&[seed, candidate as u64]).bits() & MAX_SEED }
}

fn start(model: &Model, expression: &Expression, settings: Settings, seed: u64, count: usize) -> Result<Run, JobError> {
    let concepts = Composition::concepts_of(expression);
    let (denoiser, sigmas) = (model.denoiser(&concepts), model.defaults.sigmas_for(&concepts));
    let composition = Composition::new(expression, denoiser.shape());
    settings.admit(&composition)?;
    Ok(Run::new(denoiser, composition, settings, sigmas, seed, count * settings.particles))
}

impl Job {
    /// `count` is the number of points to draw from a mixture. A network draws one picture for each seed.
    pub fn new(
        model: &Model,
        expression: &Expression,
        options: Options,
        seed: u64,
        count: usize,
    ) -> Result<Self, JobError> {
        let refuse = |cause: String| Err(SettingsError(cause).into());
        let mut settings = options.resolve(&model.defaults)?;
        settings.guidance =
            options.guidance.unwrap_or(model.defaults.guidance_for(settings.method, &expression.concepts()));
        let most = if model.card().is_some() { 1 } else { MAX_POINTS };
        if seed > MAX_SEED {
            return refuse(format!("seed must be from 0 to {MAX_SEED}, not {seed}"));
        } else if !(1..=most).contains(&count) {
            return refuse(format!("count must be from 1 to {most}, not {count}"));
        } else if model.card().is_none() {
            if expression.has_box() {
                return refuse("IN has no meaning on a mixture, whose samples are points and not pictures".into());
            } else if options.particles.is_some_and(|particles| particles > 1) {
                return refuse("particles has no meaning on a mixture: the population is all the points drawn".into());
            } else if settings.corrector == Corrector::FeynmanKac && count == 1 {
                return refuse("the feynman-kac corrector needs a count above 1: it resamples the points drawn".into());
            }
            settings.particles = 1;
        }
        let candidate = |candidate| match settings.method {
            Method::Sum => Ok(expression.clone()),
            Method::Grounded => expression::ground(expression, &model.vocabulary, candidate_seed(seed, candidate)),
        };
        let candidates = (0..settings.best_of).map(candidate).collect::<Result<Vec<_>, _>>()?;
        let run = start(model, &candidates[0], settings, seed, count)?;
        let (model, expression) = (model.clone(), expression.clone());
        Ok(Self { model, expression, settings, seed, count, candidates, run, steps_done: 0, best: None })
    }

    /// The run in progress, or the last.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// What to show now, on the device: the noisy samples or the latest guess, and at the end the result.
    pub fn preview(&self, noisy: bool) -> Tensor<4> {
        match &self.best {
            Some(best) if self.is_done() => {
                let [_, height, width, channels] = self.run.samples().dims();
                self.run.kernels().upload(best.values.clone(), [self.count, height, width, channels])
            }
            _ if noisy || self.run.is_done() => self.run.samples().clone(),
            _ => self.run.denoised().clone(),
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Steps done, and steps in all.
    pub fn progress(&self) -> [usize; 2] {
        [self.steps_done, self.settings.steps * self.settings.best_of]
    }

    pub fn is_done(&self) -> bool {
        let [done, total] = self.progress();
        done == total
    }

    pub async fn step(&mut self) -> Result<(), JobError> {
        if self.is_done() {
            return Ok(());
        }
        let candidate = self.steps_done / self.settings.steps;
        if self.run.is_done() {
            let seed = candidate_seed(self.seed, candidate);
            self.run = start(&self.model, &self.candidates[candidate], self.settings, seed, self.count)?;
        }
        self.run.step().await?;
        if self.run.is_done() && self.settings.best_of > 1 {
            self.rank(candidate).await?;
        }
        self.steps_done += 1;
        Ok(())
    }

    async fn read_run(&self) -> Result<Vec<f32>, JobError> {
        let mut values = self.run.read(self.run.samples()).await?;
        values.truncate(values.len() / self.settings.particles);
        if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(JobError::Overflow) }
    }

    async fn rank(&mut self, candidate: usize) -> Result<(), JobError> {
        let values = self.read_run().await?;
        let lifts = self.run.lifts(&values, &self.model.defaults.lift_sigmas).await?;
        let first = || Best { values: values.clone(), lifts: vec![f32::MIN; self.count], candidate };
        let best = self.best.get_or_insert_with(first);
        let length = values.len() / self.count;
        for (index, (lift, sample)) in lifts.iter().zip(values.chunks_exact(length)).enumerate() {
            if lift.overall > best.lifts[index] {
                best.lifts[index] = lift.overall;
                best.values[index * length..][..length].copy_from_slice(sample);
                best.candidate = if index == 0 { candidate } else { best.candidate };
            }
        }
        Ok(())
    }

    /// Takes the remaining steps, and returns the samples as the model sees them.
    pub async fn finish(&mut self) -> Result<Vec<f32>, JobError> {
        while !self.is_done() {
            self.step().await?;
        }
        match &self.best {
            Some(best) => Ok(best.values.clone()),
            None => self.read_run().await,
        }
    }

    /// Finishes a network's job.
    pub async fn picture(&mut self) -> Result<Picture, JobError> {
        let values = self.finish().await?;
        let card = self.model.card().ok_or_else(|| SettingsError("a mixture gives points, not pictures".into()))?;
        Ok(Picture::square(values.into_iter().map(|value| card.pixels.decode(value))))
    }

    /// The lift of each of the report's concepts on the first finished sample.
    pub async fn lift(&mut self) -> Result<Lift, JobError> {
        let values = self.finish().await?;
        let chosen = start(&self.model, &self.candidates[self.shown_candidate()], self.settings, self.seed, 1)?;
        Ok(chosen.lifts(&values[..values.len() / self.count], &self.model.defaults.lift_sigmas).await?.remove(0))
    }

    /// The candidate being sampled and, at the end, the one that was kept.
    fn shown_candidate(&self) -> usize {
        match &self.best {
            Some(best) if self.is_done() => best.candidate,
            _ => self.steps_done.saturating_sub(1) / self.settings.steps,
        }
    }

    pub fn report(&self) -> Report {
        let (settings, vocabulary, shown) = (self.settings, &self.model.vocabulary, self.shown_candidate());
        let ranking = if settings.best_of > 1 { Lift::DRAWS * self.model.defaults.lift_sigmas.len() } else { 0 };
        let rows: usize = self.candidates.iter().map(|candidate| 1 + candidate.concepts().len()).sum();
        let concepts = Composition::concepts_of(&self.candidates[shown]);
        Report {
            expression: self.expression.canonical(vocabulary),
            sampled: self.candidates[shown].canonical(vocabulary),
            concepts: concepts.iter().map(|concept| concept.name(vocabulary)).collect(),
            seed: self.seed,
            chosen_seed: candidate_seed(self.seed, shown),
            settings,
            passes: rows * (settings.evaluations() * settings.particles + ranking),
        }
    }

    pub fn recipe(&self) -> Recipe {
        let expression = self.expression.canonical(&self.model.vocabulary);
        Recipe::new(expression, self.seed, self.settings, self.model.hash.clone())
    }
}
