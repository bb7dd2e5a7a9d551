//! One request, from its text to its finished samples: the plan, the runs, and the choice among them.

mod best;
mod sharing;

use std::iter::repeat_n;

use burn::tensor::Tensor;
use serde::Serialize;

pub use best::Best;

#[cfg(feature = "cli")]
use crate::attention::excite::Excitement;
use crate::attention::{self, WordMap};
use crate::composition::{Composition, is_under_a_pixel};
use crate::concept::{self, Concept};
use crate::expression::{Expression, Form, Literal, ParseError};
use crate::kernels::DeviceError;
use crate::model::Model;
use crate::picture::{Picture, Recipe};
use crate::random::Random;
use crate::sampling::verdict::{self, Verdict};
use crate::sampling::{Corrector, Method, Options, Readout, Run, Settings, SettingsError};
use crate::vocabulary::{Plan, Refusal};

/// The largest whole number that JavaScript holds exactly.
pub const MAX_SEED: u64 = (1 << 53) - 1;
pub const MAX_POINTS: usize = 200_000;

#[derive(Debug, thiserror::Error)]
pub enum JobError {
    #[error(transparent)]
    Parse(#[from] ParseError),
    #[error(transparent)]
    Refused(#[from] Refusal),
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
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Report {
    /// The canonical form of what was asked for.
    pub expression: String,
    /// What the scores are summed over. `grounded` and `joint` make it differ from `expression`.
    pub sampled: String,
    /// The concepts of `sampled`, in the order of read-outs and lifts.
    pub concepts: Vec<String>,
    /// Sentences on where the job departs from what was typed.
    pub notes: Vec<String>,
    pub seed: u64,
    /// The seed that gives the kept candidate with no best-of.
    pub chosen_seed: u64,
    pub settings: Settings,
    /// Predictions for each finished sample: one for the unconditional and one for each concept, in each window,
    /// at every evaluation.
    pub passes: usize,
}

pub struct Job {
    model: Model,
    expression: Expression,
    settings: Settings,
    seed: u64,
    count: usize,
    /// What each candidate samples.
    candidates: Vec<Plan>,
    run: Run,
    steps_done: usize,
    best: Option<Best>,
}

/// Each candidate of a best-of is an ordinary seed, and the first is the job's own.
fn candidate_seed(seed: u64, candidate: usize) -> u64 {
    if candidate == 0 { seed } else { Random::new(&[seed, candidate as u64]).bits() & MAX_SEED }
}

/// Whether NOT and OR can be weighted by probabilities. Feynman-Kac's weights are those of a constant sum.
fn has_probabilities(model: &Model, settings: Settings) -> bool {
    settings.corrector != Corrector::FeynmanKac && (model.has_head() || settings.can_track())
}

/// In `D(∅) + Σ wᵢ (D(cᵢ) − D(∅))`, it cancels out if the weights add up to 1.
fn needs_unconditional(composition: &Composition, settings: Settings) -> bool {
    let total: f32 = composition.terms.iter().map(|term| settings.guidance * term.weight).sum();
    let shifts = |concept: &Concept| !concept.is_plain() && (concept.is_blank() || settings.guidance != 1.0);
    let is_plain_sum =
        composition.choices.is_empty() && !composition.has_boxes() && !composition.concepts.iter().any(shifts);
    (total - 1.0).abs() > 1e-4 || !is_plain_sum || settings.best_of > 1 || settings.corrector == Corrector::FeynmanKac
}

/// For one sample and one window.
fn predictions(form: &Form) -> usize {
    1 + concept::rows(&form.concepts()).len()
}

fn start(model: &Model, plan: &Plan, settings: Settings, seed: u64, count: usize) -> Result<Run, JobError> {
    let form = model.canvas.map_or_else(|| plan.expression.lower(), |canvas| canvas.fit(&plan.expression).lower());
    model.canvas.iter().try_for_each(|canvas| canvas.admit(predictions(&form) * settings.particles))?;
    let denoiser = model.denoiser(&form.concepts());
    let composition = if settings.method != Method::Sum && has_probabilities(model, settings) {
        model.compose_by_logic(&form, denoiser.shape(), settings.can_track())
    } else {
        Composition::new(&form, denoiser.shape())
    };
    settings.admit(&composition)?;
    #[cfg(feature = "cli")]
    Excitement::of(model, &plan.expression, settings)?;
    if !model.has_unconditional() && needs_unconditional(&composition, settings) {
        let cause = "this model has no unconditional prediction, so it takes only classes whose weights, times the \
                     guidance, add up to 1. If it was trained with a null class, import it with --null-class";
        return Err(SettingsError(cause.into()).into());
    }
    Ok(Run::new(denoiser, composition, settings, model.defaults.sigmas[1], seed, count * settings.particles)
        .easing(&model.defaults))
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
        let mut model = model.sized([options.height, options.width])?;
        if !expression.is_plain() && model.defaults.method != Method::Sum {
            // A layout, and the low noise that it starts from, are for what the model draws by itself.
            model.defaults.method = Method::Logic;
        }
        let model = &model;
        let mut settings = options.resolve(&model.defaults)?;
        let most = if model.shape().is_some() { 1 } else { MAX_POINTS };
        if seed > MAX_SEED {
            return refuse(format!("seed must be from 0 to {MAX_SEED}, not {seed}"));
        } else if !(1..=most).contains(&count) {
            return refuse(format!("count must be from 1 to {most}, not {count}"));
        } else if model.shape().is_none() {
            if expression.has_box() {
                return refuse("IN has no meaning on a mixture, whose samples are points and not pictures".into());
            } else if options.particles.is_some_and(|particles| particles > 1) {
                return refuse("particles has no meaning on a mixture: the population is all the points drawn".into());
            } else if settings.corrector == Corrector::FeynmanKac && count == 1 {
                return refuse("the feynman-kac corrector needs a count above 1: it resamples the points drawn".into());
            }
        } else if let Some(shape) = model.shape()
            && let Some(literal) = expression.lower().literals().into_iter().find(|it| is_under_a_pixel(it, shape))
        {
            let (term, [height, width, _]) = (Form::Literal(literal.clone()).expression().canonical(), shape);
            return refuse(format!("the box of `{term}` is smaller than a pixel of this {width}×{height} picture"));
        }
        let plan = |candidate| model.plan(expression, settings.method, candidate_seed(seed, candidate));
        let candidates = (0..settings.best_of).map(plan).collect::<Result<Vec<_>, _>>()?;
        let firm = candidates[0].expression.lower().keeping(Literal::is_firm);
        if expression.is_plain() {
            settings = options.resolve(&model.vocabulary.tune(&model.defaults, settings.method, &firm))?;
        }
        if model.shape().is_none() {
            settings.particles = 1;
        }
        let run = start(model, &candidates[0], settings, seed, count)?;
        let (model, expression) = (model.clone(), expression.clone());
        Ok(Self { model, expression, settings, seed, count, candidates, run, steps_done: 0, best: None })
    }

    /// The picture that a finished job kept, to be sampled again by itself.
    #[cfg(feature = "cli")]
    pub fn kept(model: &Model, expression: &Expression, report: &Report) -> Result<Self, JobError> {
        Self::new(model, expression, Options { best_of: None, ..report.settings.into() }, report.chosen_seed, 1)
    }

    /// The run in progress, or the last.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// What to show now, on the device: the noisy samples or the latest guess, and at the end the result.
    /// A grey picture is given three channels.
    pub fn preview(&self, noisy: bool) -> Tensor<4> {
        let shown = match &self.best {
            Some(best) if self.is_done() => {
                let [_, height, width, channels] = self.run.samples().dims();
                self.run.kernels().upload(best.values.clone(), [self.count, height, width, channels])
            }
            _ if noisy || self.run.is_done() => self.run.samples().clone(),
            _ => self.run.denoised().clone(),
        };
        let cropped = |[height, width, _]: [usize; 3]| self.run.kernels().framed(&shown, [height, width]);
        let shown = self.model.shape().map_or(shown.clone(), cropped);
        let join = |before: Tensor<4>, _| self.run.kernels().concatenate(&before, &shown, 3);
        if shown.dims()[3] == 1 { (1..3).fold(shown.clone(), join) } else { shown }
    }

    /// What each concept did to the first sample in the latest step. There must have been one.
    pub async fn readout(&self) -> Result<Readout, DeviceError> {
        let readout = self.run.readout().await?;
        Ok(Readout { terms: readout.terms.into_iter().map(|term| self.visible(term)).collect(), ..readout })
    }

    fn visible(&self, sample: Vec<f32>) -> Vec<f32> {
        self.model.canvas.map(|canvas| canvas.crop(&sample)).unwrap_or(sample)
    }

    /// The model, sized for this job's pictures.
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
        if self.steps_done.is_multiple_of(self.settings.steps) && (candidate > 0 || self.run.is_done()) {
            let seed = candidate_seed(self.seed, candidate);
            self.run = start(&self.model, &self.candidates[candidate], self.settings, seed, self.count)?;
        }
        #[cfg(feature = "cli")]
        if let Some(excitement) = Excitement::of(&self.model, &self.candidates[candidate].expression, self.settings)? {
            excitement.apply(&self.model, &mut self.run).await?;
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

    /// What a candidate is ranked by. A head can be asked about what was typed; a lift is surer of what was sampled.
    fn ranked(&self, candidate: usize) -> Form {
        if self.model.has_head() { self.asked() } else { self.candidates[candidate].expression.lower() }
    }

    /// What was typed, less the concepts that only a rewriting lets the model be told.
    fn asked(&self) -> Form {
        self.expression.lower().keeping(|literal| self.model.knows(&literal.concept))
    }

    async fn rank(&mut self, candidate: usize) -> Result<(), JobError> {
        let values = self.read_run().await?;
        let opinions = self.model.opinions(&self.ranked(candidate), &values).await?;
        self.keep(Best { values, lifts: opinions.iter().map(|opinion| opinion.overall).collect(), candidate });
        Ok(())
    }

    fn keep(&mut self, entry: Best) {
        match &mut self.best {
            Some(best) => best.meet(&entry),
            None => self.best = Some(entry),
        }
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
        let values = self.visible(values);
        let picture = self.model.shape().zip(self.model.pixels());
        let ([_, width, channels], pixels) =
            picture.ok_or_else(|| SettingsError("a mixture gives points, not pictures".into()))?;
        Ok(Picture::new(width, values.into_iter().flat_map(|value| repeat_n(pixels.decode(value), 3 / channels))))
    }

    /// Finishes, and gives the model's verdict on each typed concept, for the first sample.
    pub async fn verdicts(&mut self) -> Result<Vec<Verdict>, JobError> {
        let values = self.finish().await?;
        self.verdicts_on(&self.asked(), &values).await
    }

    /// The same for each of the report's concepts, which are those that were sampled.
    pub async fn sampled_verdicts(&mut self) -> Result<Vec<Verdict>, JobError> {
        let values = self.finish().await?;
        self.verdicts_on(&self.candidates[self.shown_candidate()].expression.lower(), &values).await
    }

    /// Finishes, and gives an attention map for each word of the report's concepts that names something.
    pub async fn attention(&mut self) -> Result<Vec<WordMap>, JobError> {
        let values = self.finish().await?;
        let concepts = self.candidates[self.shown_candidate()].expression.lower().concepts();
        Ok(attention::word_maps(&self.model, &concepts, &values).await?)
    }

    /// The lifts of those verdicts.
    pub async fn lifts(&mut self) -> Result<Vec<f32>, JobError> {
        Ok(self.sampled_verdicts().await?.iter().map(|verdict| verdict.lift).collect())
    }

    async fn verdicts_on(&self, form: &Form, values: &[f32]) -> Result<Vec<Verdict>, JobError> {
        Ok(self.model.opinions(form, &values[..values.len() / self.count]).await?.remove(0).verdicts)
    }

    /// The candidate being sampled and, at the end, the one that was kept.
    fn shown_candidate(&self) -> usize {
        match &self.best {
            Some(best) if self.is_done() => best.candidate,
            _ => self.steps_done.saturating_sub(1) / self.settings.steps,
        }
    }

    fn notes(&self, plan: &Plan) -> Vec<String> {
        let concepts = self.expression.concepts();
        let mut notes: Vec<_> = concepts.iter().flat_map(|concept| self.model.notes(concept)).collect();
        notes.extend(plan.notes.iter().cloned());
        let has_not = plan.expression.lower().literals().iter().any(|it| it.is_negated && it.concept.is_plain());
        if has_not && self.settings.method != Method::Sum && !has_probabilities(&self.model, self.settings) {
            notes.push("NOT has a constant weight, as this solver or corrector gives it no probability".into());
        }
        let mut said = std::collections::HashSet::new();
        notes.retain(|note| said.insert(note.clone()));
        notes
    }

    pub fn report(&self) -> Report {
        let (settings, shown) = (self.settings, self.shown_candidate());
        let inquiry = if settings.best_of > 1 { verdict::DRAWS * self.model.defaults.lift_sigmas.len() } else { 0 };
        let passes = |(candidate, plan): (usize, &Plan)| {
            let [sampled, ranked] = [plan.expression.lower(), self.ranked(candidate)].map(|it| predictions(&it));
            sampled * settings.evaluations() * settings.particles + ranked * inquiry
        };
        let plan = &self.candidates[shown];
        Report {
            expression: self.expression.canonical(),
            sampled: plan.expression.canonical(),
            concepts: plan.expression.lower().concepts().iter().map(|concept| concept.name().into()).collect(),
            notes: self.notes(plan),
            seed: self.seed,
            chosen_seed: candidate_seed(self.seed, shown),
            settings,
            passes: self.windows() * self.candidates.iter().enumerate().map(passes).sum::<usize>(),
        }
    }

    pub fn recipe(&self) -> Recipe {
        Recipe::new(&self.model, &self.expression, self.seed, self.settings)
    }
}
