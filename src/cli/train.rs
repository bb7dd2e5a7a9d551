//! `conjoin train`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::models;
use crate::data::Scenes;
use crate::files;
use crate::model::Card;
use crate::model::archive::Matrices;
use crate::training::denoising::Denoising;
use crate::training::distillation::Distillation;
use crate::training::growth::grow;
use crate::training::presets::Preset;
use crate::training::{Budget, Checkpoint, Objective, Paths, Plan, train};

/// What `train` and `distill` share.
#[derive(clap::Args)]
pub struct RunArguments {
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
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "resume")]
    seed: u64,
    /// Seconds between checkpoints
    #[arg(long, value_name = "SECONDS", default_value_t = 120)]
    interval: u64,
}

impl RunArguments {
    /// Trains a network like `fresh`, unless the arguments name one to go on from.
    pub fn run(&self, fresh: Card, objective: &mut dyn Objective) -> Result<()> {
        let is_model = files::has_extension(&self.out, "safetensors");
        ensure!(is_model, "--out must end in .safetensors, and {} does not", self.out.display());
        ensure!(self.minutes.is_none_or(|minutes| minutes > 0.0 && minutes.is_finite()), "--minutes must be above 0");
        let paths = Paths::beside(&self.out);
        let budget = self.steps.map(Budget::Steps).or(self.minutes.map(Budget::Minutes));
        let vocabulary = (fresh.vocabulary.clone(), fresh.architecture.size);
        let checkpoint = if self.resume {
            let bytes = files::read(&paths.checkpoint).context("there is no run to resume")?;
            let mut checkpoint =
                Checkpoint::from_bytes(&bytes).with_context(|| paths.checkpoint.display().to_string())?;
            checkpoint.progress.plan.budget = budget.unwrap_or(checkpoint.progress.plan.budget);
            checkpoint
        } else {
            for path in [&paths.checkpoint, &paths.model] {
                ensure!(!path.exists(), "{} exists: add --resume to go on, or choose another --out", path.display());
            }
            let (card, weights) = match &self.init {
                Some(source) if self.preset.is_some() => grow(&models::load_file(source)?, fresh.architecture)?,
                Some(source) => models::load_file(source).map(|file| (file.card, file.weights))?,
                None => (fresh, Matrices::new()),
            };
            let plan =
                Plan { budget: budget.unwrap_or(Budget::Steps(20_000)), batch: self.batch.into(), seed: self.seed };
            Checkpoint::start(card, &weights, objective, plan)
        };
        let card = &checkpoint.progress.card;
        let fits = (card.vocabulary.clone(), card.architecture.size) == vocabulary;
        ensure!(fits, "the model to go on from has other concepts or another picture size than this data");
        files::folder_for(&paths.model)?;
        train(checkpoint, objective, &paths, Duration::from_secs(self.interval))
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    run: RunArguments,
}

pub fn run(Arguments { run }: Arguments) -> Result<()> {
    run.run(run.preset.unwrap_or(Preset::Small).scenes(), &mut Denoising(Scenes))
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
    let (teacher, card) = (models::load_file(&teacher)?, run.preset.unwrap_or(Preset::Small).scenes());
    let data = |card: &Card| (card.vocabulary.clone(), card.architecture.size, card.pixels);
    ensure!(data(&teacher.card) == data(&card), "the teacher was trained on other data");
    run.run(card, &mut Distillation::new(Scenes, teacher))
}
