//! The training loop, with its progress reports, checkpoints and sample sheets.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::checkpoint::Progress;
use super::optimiser::Optimiser;
use super::{Checkpoint, Objective, backend};
use crate::expression::{Expression, parse};
use crate::job::Job;
use crate::kernels::cpu::Simd;
use crate::model::Model;
use crate::picture::Picture;
use crate::random::Random;
use crate::sampling::{Method, Options};
use crate::worlds::AnyVocabulary;
use crate::{files, wait};

const WARM_UP_STEPS: f64 = 100.0;
const REPORT_INTERVAL: Duration = Duration::from_secs(15);
const SHEET_SEEDS: u64 = 8;

/// Where a run writes: the model, and beside it the checkpoint and a folder of sheets.
pub struct Paths {
    pub model: PathBuf,
    pub checkpoint: PathBuf,
    pub sheets: PathBuf,
}

impl Paths {
    pub fn beside(model: &Path) -> Self {
        Self {
            model: model.into(),
            checkpoint: model.with_extension("checkpoint"),
            sheets: model.with_extension("sheets"),
        }
    }
}

pub fn train(
    mut checkpoint: Checkpoint,
    objective: &mut dyn Objective,
    paths: &Paths,
    interval: Duration,
) -> Result<()> {
    let kernels = &backend();
    let card = checkpoint.progress.card.clone();
    let mut optimiser =
        Optimiser::new(kernels, &[card.layers(), objective.helpers(&card)].concat(), &checkpoint.state)?;
    let (started, seconds_before) = (Instant::now(), checkpoint.progress.seconds);
    let (mut saved, mut reported, mut losses) = (started, started, Vec::new());
    loop {
        let progress = &mut checkpoint.progress;
        if progress.share_done() < 1.0 {
            // The pictures depend on how many came before, so neither a resumed run nor a continued model sees any twice.
            let random = &mut Random::new(&[progress.plan.seed, progress.card.pictures_seen]);
            let rate = ((progress.steps + 1) as f64 / WARM_UP_STEPS).min(2.0 * (1.0 - progress.share_done())).min(1.0);
            let leaves = optimiser.leaves();
            let loss = objective.loss(kernels, &card, &leaves, &objective.batch(&card, progress.plan.batch, random));
            let value = loss.clone().into_scalar::<f32>();
            ensure!(value.is_finite(), "training diverged at step {}; the last checkpoint is kept", progress.steps + 1);
            losses.push(value);
            progress.steps += 1;
            optimiser.step(&loss, &leaves, progress.steps, rate as f32 * progress.plan.rate);
            progress.card.pictures_seen += progress.plan.batch as u64;
            progress.seconds = seconds_before + started.elapsed().as_secs_f64();
        }
        let is_done = progress.share_done() >= 1.0;
        if !losses.is_empty() && (is_done || reported.elapsed() >= REPORT_INTERVAL) {
            report(progress, &std::mem::take(&mut losses), reported.elapsed());
            reported = Instant::now();
        }
        if is_done || saved.elapsed() >= interval {
            checkpoint.state = optimiser.state(kernels)?;
            save(&checkpoint, paths)?;
            saved = Instant::now();
        }
        if is_done {
            return Ok(());
        }
    }
}

fn report(progress: &Progress, losses: &[f32], elapsed: Duration) {
    let done = progress.share_done().min(1.0);
    let left = (progress.seconds * (1.0 - done) / done).round() as u64;
    eprintln!(
        "step {}  {:.1}%  loss {:.4}  {:.0} pictures/s  ETA {}:{:02}:{:02}",
        progress.steps,
        100.0 * done,
        losses.iter().sum::<f32>() / losses.len() as f32,
        (losses.len() * progress.plan.batch) as f64 / elapsed.as_secs_f64(),
        left / 3600,
        left / 60 % 60,
        left % 60,
    );
}

fn save(checkpoint: &Checkpoint, paths: &Paths) -> Result<()> {
    let bytes = checkpoint.model()?;
    let model = Model::network(&bytes, Box::new(Simd))?;
    files::write(&paths.checkpoint, &checkpoint.to_bytes())?;
    files::write(&paths.model, &bytes)?;
    let mut pictures = Vec::new();
    for expression in sheet_rows(&model.vocabulary)? {
        for seed in 0..SHEET_SEEDS {
            let options = Options { method: Some(Method::Sum), ..Options::default() };
            pictures.push(wait(Job::new(&model, &expression, options, seed, 1)?.picture())?);
        }
    }
    let sheet = paths.sheets.join(format!("step-{:06}.png", checkpoint.progress.steps));
    files::write(&sheet, &Picture::sheet(&pictures, SHEET_SEEDS as usize).to_png(None))?;
    eprintln!("saved {}, {} and {}", paths.model.display(), paths.checkpoint.display(), sheet.display());
    Ok(())
}

fn sheet_rows(vocabulary: &AnyVocabulary) -> Result<Vec<Expression>> {
    let rows: Vec<_> = match vocabulary {
        AnyVocabulary::Scenes(_) => [
            "red cube at (0.25, 0.6) AND blue sphere at (0.7, 0.4)",
            "yellow cylinder AND green cube",
            "cyan sphere left of purple cube",
        ]
        .into_iter()
        .map(|text| parse(text, &*vocabulary.reader()))
        .collect::<Result<_, _>>()?,
        _ => vocabulary.examples().into_iter().take(5).map(Expression::Concept).collect(),
    };
    Ok([vec![Expression::And(Vec::new())], rows].concat())
}
