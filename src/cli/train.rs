//! `conjoin train` and `conjoin distill`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::images::ImageArguments;
use super::models;
use crate::files;
use crate::networks::archive::Matrices;
use crate::networks::{Card, ModelFile};
use crate::sampling::{Defaults, Options, SettingsError};
use crate::training::denoising::Denoising;
use crate::training::distillation::Distillation;
use crate::training::examples::Examples;
use crate::training::growth::grow;
use crate::training::presets::Preset;
use crate::training::{Budget, Checkpoint, Objective, Paths, Plan, train};
use crate::worlds::scenes::examples::Scenes;
use crate::worlds::scenes::vocabulary::{PLACED_SIGMA, UNPLACED_GUIDANCE};

/// What `train` and `distill` share.
#[derive(clap::Args)]
pub struct RunArguments {
    #[command(flatten)]
    images: ImageArguments,
    /// The side of the model's pictures, from 16 to 128 [default: 128 for scenes; that of --images, at most 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(16..=128))]
    size: Option<u16>,
    /// The model to write. Its checkpoint and sample sheets go beside it
    #[arg(long, value_name = "MODEL.safetensors")]
    out: PathBuf,
    /// Train for this many steps [default: 20000]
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
    /// Go on from the checkpoint beside --out. --steps or --minutes sets a new total
    #[arg(long)]
    resume: bool,
    /// Pictures in each step
    #[arg(long, value_name = "N", default_value_t = 48, conflicts_with = "resume")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    batch: u16,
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
    Checkpoint(Checkpoint),
    Model(ModelFile),
    Nothing,
}

impl RunArguments {
    fn start(&self, paths: &Paths) -> Result<Start> {
        if self.resume {
            let bytes = files::read(&paths.checkpoint).context("there is no run to resume")?;
            let checkpoint = Checkpoint::from_bytes(&bytes).with_context(|| paths.checkpoint.display().to_string());
            return checkpoint.map(Start::Checkpoint);
        }
        for path in [&paths.checkpoint, &paths.model] {
            ensure!(!path.exists(), "{} exists: add --resume to go on, or choose another --out", path.display());
        }
        self.init.as_deref().map_or(Ok(Start::Nothing), |source| models::load_file(source).map(Start::Model))
    }

    fn run(&self, teacher: Option<ModelFile>) -> Result<()> {
        let is_model = files::has_extension(&self.out, "safetensors");
        ensure!(is_model, "--out must end in .safetensors, and {} does not", self.out.display());
        ensure!(self.minutes.is_none_or(|minutes| minutes > 0.0 && minutes.is_finite()), "--minutes must be above 0");
        ensure!(self.rate.is_none_or(|rate| rate > 0.0 && rate <= 10.0), "--rate must be above 0, and at most 10");
        let paths = Paths::beside(&self.out);
        let start = self.start(&paths)?;
        let earlier = match &start {
            Start::Checkpoint(checkpoint) => Some(&checkpoint.progress.card),
            Start::Model(file) => Some(&file.card),
            Start::Nothing => None,
        };
        let taught = teacher.as_ref().map(|teacher| &teacher.card);
        let data_of = |card: &Card| (card.vocabulary.clone(), card.shape(), card.pixels);
        let agree = earlier.zip(taught).is_none_or(|(student, teacher)| data_of(student) == data_of(teacher));
        ensure!(agree, "the teacher and the model to go on from were trained on different data");

        let known = taught.or(earlier);
        let (known_size, size) = (known.map(|card| card.architecture.width), self.size.map(usize::from));
        // A model of scenes grows a finer level for larger pictures.
        let grows = self.preset.is_some() && teacher.is_none();
        if let Some((known_size, size)) = known_size.zip(size).filter(|_| !grows) {
            ensure!(size == known_size, "--size is {size}, and the model's size is {known_size}: leave out --size");
        }
        let folder = self.images.load(size.or(known_size), known.map(|card| &card.vocabulary))?;
        let preset = self.preset.unwrap_or(Preset::Small);
        let kept = taught.or(earlier.filter(|_| self.preset.is_none()));
        let scenes = Scenes {
            size: size.or(known_size).unwrap_or(Scenes::USUAL.size),
            alphabet: kept.map_or(Scenes::USUAL.alphabet, |card| card.architecture.alphabet),
        };
        let data: &dyn Examples = folder.as_ref().map_or(&scenes, |folder| folder);
        let fresh = data.card(preset);
        let fits = known.is_none_or(|card| card.vocabulary == fresh.vocabulary);
        ensure!(fits, "the model has other concepts than this data");
        let fresh = Card { pixels: known.map_or(fresh.pixels, |card| card.pixels), ..fresh };

        let objective: &mut dyn Objective = match teacher {
            Some(teacher) => &mut Distillation::new(data, teacher),
            None => &mut Denoising(data),
        };
        let budget = self.steps.map(Budget::Steps).or(self.minutes.map(Budget::Minutes));
        let plan = Plan {
            budget: budget.unwrap_or(Budget::Steps(20_000)),
            batch: self.batch.into(),
            seed: self.seed,
            rate: self.rate.unwrap_or(1.0),
        };
        let mut checkpoint = match start {
            Start::Checkpoint(mut checkpoint) => {
                let plan = &mut checkpoint.progress.plan;
                (plan.budget, plan.rate) = (budget.unwrap_or(plan.budget), self.rate.unwrap_or(plan.rate));
                checkpoint
            }
            Start::Model(file) if self.preset.is_some() => {
                let (architecture, weights) = grow(&file, fresh.architecture.clone())?;
                let sampling = if fresh.shape() == file.card.shape() { file.card.sampling } else { fresh.sampling };
                let card = Card { architecture, sampling, ..file.card };
                Checkpoint::start(card, &weights, objective, plan)
            }
            Start::Model(file) => Checkpoint::start(file.card, &file.weights, objective, plan),
            Start::Nothing => Checkpoint::start(fresh, &Matrices::new(), objective, plan),
        };
        self.defaults.apply(&mut checkpoint.progress.card.sampling)?;
        files::folder_for(&paths.model)?;
        train(checkpoint, objective, &paths, Duration::from_secs(self.interval))
    }
}

pub fn run(arguments: RunArguments) -> Result<()> {
    arguments.run(None)
}

#[derive(clap::Args)]
pub struct DistillArguments {
    /// The model to learn from
    #[arg(long, value_name = "NAME|FILE")]
    teacher: String,
    #[command(flatten)]
    run: RunArguments,
}

pub fn distill(DistillArguments { teacher, run }: DistillArguments) -> Result<()> {
    run.run(Some(models::load_file(&teacher)?))
}
