//! The training loop, with its clocks, reports and saves.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use burn::tensor::Tensor;

use super::checkpoint::Progress;
use super::supply::Supply;
use super::{Checkpoint, Objective, Optimiser, RunFiles, sheet, step};
use crate::terminal::{self, Interrupted, Meter};
use crate::{device, files};

const WARM_UP_STEPS: f64 = 100.0;

/// The losses since the last report. They stay on the device until then.
struct Losses {
    sum: Tensor<1>,
    steps: u64,
    since: Instant,
}

impl Losses {
    fn mean(&self, progress: &Progress) -> Result<f32> {
        let mean = self.sum.clone().into_scalar::<f32>() / self.steps as f32;
        ensure!(mean.is_finite(), "training diverged by step {}; the last checkpoint is kept", progress.steps);
        Ok(mean)
    }

    fn report(&self, progress: &Progress, meter: &Meter) -> Result<()> {
        let loss = self.mean(progress)?;
        let pace = (self.steps * progress.plan.batch as u64) as f64 / self.since.elapsed().as_secs_f64();
        let texts = [format!("step {}", progress.steps), format!("loss {loss:.4}  {pace:.0} pictures/s  ")];
        meter.show(progress.share_done(), progress.seconds, texts.each_ref().map(String::as_str));
        Ok(())
    }
}

fn learning_rate(progress: &Progress) -> f32 {
    let share = ((progress.steps + 1) as f64 / WARM_UP_STEPS).min(2.0 * (1.0 - progress.share_done())).min(1.0);
    share as f32 * progress.plan.rate
}

/// Trains to the end of the budget or to Ctrl-C, and saves then and every `interval`.
pub fn train(mut checkpoint: Checkpoint, objective: &dyn Objective, run: &RunFiles, interval: Duration) -> Result<()> {
    let (kernels, card) = (&device::training(), &checkpoint.progress.card.clone());
    let mut optimiser = Optimiser::new(kernels, &objective.layers(card), &checkpoint.state)?;
    optimiser.train_only(&checkpoint.progress.only);
    let plan = &mut checkpoint.progress.plan;
    if plan.parts == 0 {
        plan.parts = step::parts(card, plan.batch);
    }
    terminal::catch_interrupts()?;
    let (meter, started, seconds_before) = (Meter::start(), Instant::now(), checkpoint.progress.seconds);
    let (mut saved, mut losses) = (started, None::<Losses>);
    std::thread::scope(|scope| {
        let mut supply = Supply::start(scope, objective, card, checkpoint.progress.plan);
        loop {
            let (progress, since) = (&mut checkpoint.progress, Instant::now());
            if progress.share_done() < 1.0 {
                let (loss, gradients) =
                    step::loss_and_gradients(kernels, objective, card, &optimiser, &supply.next_batch());
                optimiser.step(gradients, progress.steps + 1, learning_rate(progress));
                progress.steps += 1;
                progress.card.pictures_seen += progress.plan.batch as u64;
                progress.seconds = seconds_before + started.elapsed().as_secs_f64();
                losses = Some(match losses.take() {
                    Some(Losses { sum, steps, since }) => Losses { sum: sum + loss, steps: steps + 1, since },
                    None => Losses { sum: loss, steps: 1, since },
                });
            }
            let (is_done, is_interrupted) = (progress.share_done() >= 1.0, terminal::is_interrupted());
            if let Some(losses) = losses.take_if(|_| is_done || meter.is_due()) {
                losses.report(progress, &meter)?;
            }
            if is_done || is_interrupted || saved.elapsed() >= interval {
                losses.as_ref().map(|losses| losses.mean(progress)).transpose()?;
                checkpoint.state = optimiser.state(kernels)?;
                meter.clear();
                if is_interrupted && !is_done {
                    run.save(&mut checkpoint, objective)?;
                    let (steps, path) = (checkpoint.progress.steps, run.checkpoint.display());
                    return Err(Interrupted(format!("step {steps} is saved in {path}; add --resume to go on")).into());
                }
                save_with_sheet(&mut checkpoint, objective, run)?;
                saved = Instant::now();
            }
            if is_done {
                return Ok(());
            }
        }
    })
}

fn save_with_sheet(checkpoint: &mut Checkpoint, objective: &dyn Objective, run: &RunFiles) -> Result<()> {
    let before = checkpoint.progress.clone();
    checkpoint.progress.sheets += 1;
    let bytes = run.save(checkpoint, objective)?;
    let sheet = run.sheets.join(format!("step-{:06}.png", before.steps));
    files::write(&sheet, &sheet::draw(|| objective.model(&bytes), &before)?.to_png(None))?;
    eprintln!("saved {}, {} and {}", run.model.display(), run.checkpoint.display(), sheet.display());
    Ok(())
}
