//! Samples a model on many tasks, on every core.

use anyhow::{Result, anyhow};

use crate::expression::Expression;
use crate::job::{Job, JobError, Report};
use crate::model::Model;
use crate::picture::Picture;
use crate::sampling::Options;
use crate::{cores, device, wait};

#[derive(Clone, Copy)]
pub struct Suite<'a> {
    pub model: &'a Model,
    /// Gives the same model again, for another thread.
    pub load: &'a (dyn Fn() -> Result<Model> + Sync),
    pub options: Options,
    pub tasks: u64,
    pub seed: u32,
    /// Whether to make sheets, and measure chance, variety and quality as well as accuracy.
    pub thorough: bool,
    /// What a tally asks of every picture, where that is not what it was drawn for.
    pub expected: Option<&'a Expression>,
}

pub fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0u32), |(sum, count), value| (sum + f64::from(value), count + 1));
    (sum / f64::from(count)) as f32
}

pub fn share(outcomes: impl Iterator<Item = bool>) -> f32 {
    mean(outcomes.map(f32::from))
}

pub fn sample(
    model: &Model,
    expression: &Expression,
    options: Options,
    seed: u64,
) -> Result<(Picture, Report), JobError> {
    let mut job = Job::new(model, expression, options, seed, 1)?;
    Ok((wait(job.picture())?, job.report()))
}

impl Suite<'_> {
    pub fn sampling_seed(&self, task: u64) -> u64 {
        (u64::from(self.seed) << 20) + task
    }

    /// What `work` makes of each task, given a model and the task's sampling seed.
    pub fn each<Task: Sync, Outcome: Send>(
        &self,
        tasks: &[Task],
        work: impl Fn(&Model, &Task, u64) -> Result<Outcome> + Sync,
    ) -> Result<Vec<Outcome>> {
        let first_seed = self.sampling_seed(0);
        let run = |model: &Model, index: usize| work(model, &tasks[index], first_seed + index as u64);
        if device::lanes() == 1 {
            return (0..tasks.len()).map(|index| run(self.model, index)).collect();
        }
        let run = |model: &Result<Model>, index| run(model.as_ref().map_err(|error| anyhow!("{error:#}"))?, index);
        cores::map_with(device::lanes(), 0..tasks.len(), self.load, run).into_iter().collect()
    }

    /// A picture of each expression, on consecutive seeds.
    pub fn pictures(&self, expressions: &[Expression]) -> Result<Vec<(Picture, Report)>> {
        let options = self.options;
        self.each(expressions, |model, expression, seed| Ok(sample(model, expression, options, seed)?))
    }

    /// A picture for each task, drawn with no concept.
    pub fn unconditional(&self) -> Result<Vec<Picture>> {
        let plain = Self { options: Options { best_of: None, method: None, ..self.options }, ..*self };
        let drawn = plain.pictures(&vec![Expression::And(Vec::new()); self.tasks as usize])?;
        Ok(drawn.into_iter().map(|(picture, _)| picture).collect())
    }
}
