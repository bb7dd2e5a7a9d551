//! `conjoin train`, and what `conjoin distill` shares with it.

mod adapt;
pub mod distill;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::data::World;
use super::images::{ImageArguments, parse_size};
use super::{models, origin};
use crate::networks::archive::Matrices;
use crate::networks::{Card, ModelFile};
use crate::sampling::{Defaults, Options, SettingsError};
use crate::training::denoising::Denoising;
use crate::training::distillation::Distillation;
use crate::training::growth::grow;
use crate::training::presets::Preset;
use crate::training::source::Source;
use crate::training::{Budget, Checkpoint, Objective, Plan, RunFiles, train};
use crate::worlds::AnyVocabulary;
use crate::worlds::labels::catalogue::Catalogue;
use crate::worlds::labels::vocabulary::Labels;
use crate::worlds::scenes::vocabulary::{PLACED_SIGMA, UNPLACED_GUIDANCE};

/// The steps and the batch of a run that chooses neither.
const USUAL_PLAN: (u64, u16) = (20_000, 48);

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Train a LoRA of this model on --images, and leave the model as it is
    #[arg(long, value_name = "NAME|FILE", requires = "images")]
    #[arg(conflicts_with_all = ["init", "preset", "size", "world", "DefaultArguments"])]
    adapt: Option<String>,
    #[command(flatten)]
    run: RunArguments,
}

/// What `train` and `distill` share.
#[derive(clap::Args)]
struct RunArguments {
    #[command(flatten)]
    images: ImageArguments,
    /// The rendered pictures to learn, where there are no --images [default: scenes, or those of the model to go on from]
    #[arg(long, conflicts_with = "images")]
    world: Option<World>,
    /// The size of the model's pictures, each side from 16 to 128 [default: 128 for scenes; the usual shape of
    /// --images, at most 64 a side]
    #[arg(long, value_name = "N|WxH", value_parser = parse_size)]
    size: Option<[usize; 2]>,
    /// The model to write. Its checkpoint and sample sheets go beside it
    #[arg(long, value_name = "MODEL.safetensors")]
    out: PathBuf,
    /// Train for this many steps [default: 20000, or 400 for an adapter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    steps: Option<u64>,
    /// Train for this long instead
    #[arg(long, value_name = "N", conflicts_with = "steps")]
    minutes: Option<f64>,
    /// The size of the network [default: small]. With --init, the model is grown to it
    #[arg(long, conflicts_with = "resume")]
    preset: Option<Preset>,
    /// Start from this model's weights
    #[arg(long, value_name = "NAME|FILE", conflicts_with = "resume")]
    init: Option<String>,
    /// Train only the layers whose names start so, such as `memory`, and hold the others still
    #[arg(long, value_name = "LAYER", requires = "init")]
    only: Option<String>,
    /// Go on from the checkpoint beside --out. --steps or --minutes sets a new total
    #[arg(long)]
    resume: bool,
    /// Pictures in each step [default: 48, or 16 for an adapter]
    #[arg(long, value_name = "N", conflicts_with = "resume", value_parser = clap::value_parser!(u16).range(1..=1024))]
    batch: Option<u16>,
    /// The learning rate, as a share of the usual one. Lower it to go on from a well trained model [default: 1]
    #[arg(long, value_name = "SHARE")]
    rate: Option<f32>,
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "resume")]
    seed: u64,
    /// Seconds between checkpoints
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    interval: u64,
    #[command(flatten)]
    defaults: DefaultArguments,
}

/// What the model asks for when its user does not choose.
#[derive(clap::Args)]
struct DefaultArguments {
    /// The guidance that the model asks for. With --resume on a finished run, only the model file changes
    #[arg(long, value_name = "G")]
    default_guidance: Option<f32>,
    /// The same, for a sum of a scene's objects and relations in which nothing has a position
    #[arg(long, value_name = "G", conflicts_with = "images")]
    default_unplaced_guidance: Option<f32>,
    /// The noise level that sampling starts from when every concept has a position
    #[arg(long, value_name = "SIGMA", conflicts_with = "images")]
    default_placed_sigma: Option<f32>,
    /// The number of sampling steps that the model asks for
    #[arg(long, value_name = "N")]
    default_steps: Option<usize>,
}

impl DefaultArguments {
    fn apply(&self, defaults: &mut Defaults) -> Result<()> {
        let resolve =
            |guidance| Options { guidance, steps: self.default_steps, ..Options::default() }.resolve(defaults);
        resolve(self.default_unplaced_guidance)?;
        let settings = resolve(self.default_guidance)?;
        (defaults.guidance, defaults.steps) = (settings.guidance, settings.steps);
        defaults.tuned.extend(self.default_unplaced_guidance.map(|guidance| (UNPLACED_GUIDANCE.into(), guidance)));
        defaults.tuned.extend(self.default_placed_sigma.map(|sigma| (PLACED_SIGMA.into(), sigma)));
        defaults.fault().map_or(Ok(()), |cause| Err(SettingsError(cause.into()).into()))
    }
}

/// What a run goes on from.
enum Start {
    Checkpoint(Box<Checkpoint>),
    Model(Box<ModelFile>),
    Nothing,
}

impl Start {
    /// What a resumed run learned from, if it says.
    fn source(&self) -> Option<&Source> {
        if let Self::Checkpoint(checkpoint) = self { checkpoint.progress.source.as_ref() } else { None }
    }

    fn check(&self, now: &Source) -> Result<()> {
        self.source().map_or(Ok(()), |then| then.check(now))
    }

    fn card(&self) -> Option<&Card> {
        match self {
            Self::Checkpoint(checkpoint) => Some(&checkpoint.progress.card),
            Self::Model(file) => Some(&file.card),
            Self::Nothing => None,
        }
    }
}

/// A model's vocabulary, less what it records of how often concepts came together.
fn concepts_of(card: &Card) -> AnyVocabulary {
    match &card.vocabulary {
        AnyVocabulary::Labels(known) => Labels::new(known.labels.clone()).into(),
        other => other.clone(),
    }
}

fn size_of(card: &Card) -> [usize; 2] {
    [card.architecture.width, card.architecture.height]
}

impl RunArguments {
    /// `source` has no pictures yet.
    fn start(&mut self, source: &Source) -> Result<(RunFiles, Start)> {
        ensure!(self.minutes.is_none_or(|minutes| minutes > 0.0 && minutes.is_finite()), "--minutes must be above 0");
        ensure!(self.rate.is_none_or(|rate| rate > 0.0 && rate <= 10.0), "--rate must be above 0, and at most 10");
        let run = RunFiles::claim(&self.out)?;
        if !self.resume {
            run.check_unused()?;
            let init = self.init.as_deref().map(models::load_file).transpose()?;
            return Ok((run, init.map_or(Start::Nothing, |(file, _)| Start::Model(file.into()))));
        }
        let checkpoint = run.resume()?;
        match &checkpoint.progress.source {
            Some(then) => then.check_models(source)?,
            None => eprintln!("note: this checkpoint is of version 1, and does not say what it was trained on"),
        }
        self.images.resume(checkpoint.progress.source.as_ref());
        Ok((run, Start::Checkpoint(checkpoint.into())))
    }

    /// The size of the pictures to train on, if anything but they decides it.
    fn size(&self, earlier: Option<&Card>, taught: Option<&Card>) -> Result<Option<[usize; 2]>> {
        let data_of = |card: &Card| (concepts_of(card), card.shape(), card.pixels);
        let agree = earlier.zip(taught).is_none_or(|(student, teacher)| data_of(student) == data_of(teacher));
        ensure!(agree, "the teacher and the model to go on from were trained on different data");
        let known = taught.or(earlier).map(size_of);
        // A model grows a finer level for larger pictures.
        let grows = self.preset.is_some() && taught.is_none();
        if let Some((size, [width, height])) = self.size.zip(known).filter(|_| !grows) {
            ensure!(size == [width, height], "the model's size is {width}×{height}: leave out --size");
        }
        Ok(self.size.or(known))
    }

    /// `fresh` is the card of a new model of the data.
    fn checkpoint(&self, start: Start, fresh: Card, objective: &dyn Objective) -> Result<Checkpoint> {
        let budget = self.steps.map(Budget::Steps).or(self.minutes.map(Budget::Minutes));
        let plan = Plan {
            budget: budget.unwrap_or(Budget::Steps(USUAL_PLAN.0)),
            batch: self.batch.unwrap_or(USUAL_PLAN.1).into(),
            seed: self.seed,
            rate: self.rate.unwrap_or(1.0),
            parts: 0,
        };
        let vocabulary = fresh.vocabulary.clone();
        let mut checkpoint = match start {
            Start::Checkpoint(mut checkpoint) => {
                let plan = &mut checkpoint.progress.plan;
                (plan.budget, plan.rate) = (budget.unwrap_or(plan.budget), self.rate.unwrap_or(plan.rate));
                checkpoint.add_helpers(objective);
                *checkpoint
            }
            Start::Model(file) if self.preset.is_some() => {
                let mut larger = fresh.architecture.clone();
                if matches!(vocabulary, AnyVocabulary::Labels(_)) {
                    // A new model's would depend on the pictures, and growing cannot change it.
                    larger.shared = file.card.architecture.shared;
                }
                let (architecture, weights) = grow(&file, larger)?;
                // Defaults are tuned to a size of picture, and to having a probability head or none.
                let are_kept = fresh.shape() == file.card.shape() && file.card.architecture.verdict;
                let sampling = if are_kept { file.card.sampling } else { fresh.sampling };
                let card = Card { architecture, sampling, ..file.card };
                Checkpoint::start(card, &weights, objective, plan)
            }
            Start::Model(file) => Checkpoint::start(file.card, &file.weights, objective, plan),
            Start::Nothing => Checkpoint::start(fresh, &Matrices::new(), objective, plan),
        };
        let card = &mut checkpoint.progress.card;
        if let Some(only) = &self.only {
            let is_named = card.layers().iter().any(|(layer, _)| layer.starts_with(only));
            ensure!(is_named, "--only: the model has no layer whose name starts with \"{only}\"");
            checkpoint.progress.only = only.clone();
        }
        self.defaults.apply(&mut card.sampling)?;
        card.vocabulary = vocabulary;
        card.origins.push(origin::of_this_run());
        card.fault().map_or(Ok(checkpoint), |cause| Err(SettingsError(cause.into()).into()))
    }

    /// Records what the run learns from, and trains.
    fn finish(
        &self,
        run: &RunFiles,
        start: Start,
        source: Source,
        fresh: Card,
        objective: &dyn Objective,
    ) -> Result<()> {
        let mut checkpoint = self.checkpoint(start, fresh, objective)?;
        checkpoint.progress.source = Some(source);
        train(checkpoint, objective, run, Duration::from_secs(self.interval))
    }

    /// Trains a whole model. `drawn` are pictures that take the place of `--images`.
    fn run(
        &self,
        (run, start): (RunFiles, Start),
        mut source: Source,
        teacher: Option<ModelFile>,
        drawn: Option<Catalogue>,
    ) -> Result<()> {
        let (earlier, taught) = (start.card(), teacher.as_ref().map(|teacher| &teacher.card));
        let (known, size) = (taught.or(earlier), self.size(earlier, taught)?);
        let folder;
        (folder, source.pictures) = match drawn {
            Some(catalogue) => Some(self.images.recorded(catalogue.digest(), catalogue, size)?),
            None => self.images.to_train_on(size, known.map(|card| &card.vocabulary))?,
        }
        .unzip();
        start.check(&source)?;

        // The data may tell a network only what all of these can be told.
        let kept = taught.into_iter().chain(earlier.filter(|_| self.preset.is_none()));
        let alphabet = kept.map(|card| card.architecture.alphabet).min_by_key(|alphabet| alphabet.summary);
        let world = self.world.or(known.map(|card| World::of(&card.vocabulary))).unwrap_or_default();
        let data = &*world.examples(folder.as_ref(), size, alphabet)?;
        let fresh = data.card(self.preset.unwrap_or(Preset::Small));
        let fits = known.is_none_or(|card| concepts_of(card) == concepts_of(&fresh));
        ensure!(fits, "the model has other concepts than this data");
        let fresh = Card { pixels: known.map_or(fresh.pixels, |card| card.pixels), ..fresh };

        let objective: &dyn Objective = match teacher {
            Some(teacher) => &Distillation::new(data, teacher),
            None => &Denoising(data),
        };
        self.finish(&run, start, source, fresh, objective)
    }
}

pub fn run(Arguments { adapt, run: mut arguments }: Arguments) -> Result<()> {
    if let Some(model) = adapt {
        return adapt::run(&model, arguments);
    }
    let begun = arguments.start(&Source::default())?;
    arguments.run(begun, Source::default(), None, None)
}
