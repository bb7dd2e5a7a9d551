//! Samples a model on the tasks and has the judge read every picture.

use anyhow::Result;
use serde::Serialize;

use super::results::{Results, Row, wilson_interval};
use crate::expression::Expression;
use crate::job::{Job, Report};
use crate::model::Model;
use crate::picture::Picture;
use crate::random::Random;
use crate::sampling::{Method, Options};
use crate::wait;
use crate::worlds::scenes::judge::{self, Reading};
use crate::worlds::scenes::quality::Quality;
use crate::worlds::scenes::render::render;
use crate::worlds::scenes::tasks::{Family, Task};
use crate::worlds::scenes::truth::{counts, holds};

/// A cell's sheet has a row for each of its first tasks, and a column for each seed from 0.
const SHEET_TASKS: usize = 3;
const SHEET_SEEDS: usize = 8;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cell {
    pub family: Family,
    pub concepts: usize,
    pub method: Method,
}

impl Cell {
    /// Placed objects need no grounding, so they are measured once.
    pub fn all(only_method: Option<Method>) -> Vec<Self> {
        let methods = only_method.map_or(vec![Method::Sum, Method::Grounded], |method| vec![method]);
        let families: [(_, &[usize], &[Method]); 4] = [
            (Family::Positions, &[1, 3, 5, 8], &methods[..1]),
            (Family::Placed, &[1, 3, 5], &methods[..1]),
            (Family::Unplaced, &[1, 2, 3], &methods),
            (Family::Relations, &[1, 2, 3], &methods),
        ];
        let mut cells = Vec::new();
        for (family, counts, methods) in families {
            for &method in methods {
                cells.extend(counts.iter().map(|&concepts| Self { family, concepts, method }));
            }
        }
        cells
    }
}

pub struct Suite<'a> {
    pub model: &'a Model,
    pub options: Options,
    pub tasks: u64,
    pub seed: u32,
    /// Whether to make sheets, and measure chance, variety and quality as well as accuracy.
    pub thorough: bool,
}

/// The root mean square difference between two pictures, in grey levels, averaged over all pairs.
fn variety(pictures: &[Picture]) -> f32 {
    let distance = |a: &Picture, b: &Picture| {
        let squares = a.rgb.iter().zip(&b.rgb).map(|(&a, &b)| f32::from(a.abs_diff(b)).powi(2));
        (squares.sum::<f32>() / a.rgb.len() as f32).sqrt()
    };
    mean(pictures.iter().enumerate().flat_map(|(index, a)| pictures[..index].iter().map(move |b| distance(a, b))))
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0u32), |(sum, count), value| (sum + f64::from(value), count + 1));
    (sum / f64::from(count)) as f32
}

pub fn share(outcomes: impl Iterator<Item = bool>) -> f32 {
    mean(outcomes.map(f32::from))
}

impl Suite<'_> {
    pub(super) fn sample(&self, expression: &Expression, options: Options, seed: u64) -> Result<(Picture, Report)> {
        let mut job = Job::new(self.model, expression, options, seed, 1)?;
        Ok((wait(job.picture())?, job.report()))
    }

    pub(super) fn sampling_seed(&self, task: u64) -> u64 {
        (u64::from(self.seed) << 20) + task
    }

    /// A picture for each task, drawn with no concept.
    pub(super) fn unconditional(&self) -> Result<Vec<Picture>> {
        let (nothing, options) = (Expression::And(Vec::new()), Options { best_of: None, ..self.options });
        (0..self.tasks).map(|task| Ok(self.sample(&nothing, options, self.sampling_seed(task))?.0)).collect()
    }

    pub fn run(&self, cells: &[Cell]) -> Result<Results> {
        let settings = self.options.resolve(&self.model.defaults)?;
        let mut baseline = None;
        if self.thorough {
            let readings = self.unconditional()?.iter().map(|picture| judge::read(&picture.values())).collect();
            baseline = Some((readings, Quality::train()?));
        }
        let rows = cells.iter().map(|&cell| self.measure(cell, baseline.as_ref())).collect::<Result<_>>()?;
        Ok(Results { model: self.model.hash.clone(), settings, tasks: self.tasks, seed: self.seed, rows })
    }

    /// `baseline` is the judge's readings of unconditional samples, and the classifier.
    fn measure(&self, cell: Cell, baseline: Option<&(Vec<Reading>, Quality)>) -> Result<Row> {
        let options = Options { method: Some(cell.method), ..self.options };
        let name = |task| [self.seed.into(), cell.family as u64, cell.concepts as u64, task];
        let tasks: Vec<_> =
            (0..self.tasks).map(|task| cell.family.task(cell.concepts, &mut Random::new(&name(task)))).collect();
        let sample = |(task, index): (&Task, u64)| self.sample(&task.expression, options, self.sampling_seed(index));
        let (pictures, reports): (Vec<_>, Vec<_>) = tasks.iter().zip(0..).map(sample).collect::<Result<_>>()?;
        let readings: Vec<_> = pictures.iter().map(|picture| judge::read(&picture.values())).collect();
        let outcomes = || tasks.iter().zip(&readings);
        let accuracy = share(outcomes().map(|(task, reading)| counts(&task.expression, reading, task.objects)));
        eprintln!("{:?} {} {}: {:.1}%", cell.family, cell.concepts, cell.method, 100.0 * accuracy);
        let mut row = Row {
            cell,
            guidance: reports[0].settings.guidance,
            accuracy,
            interval: wilson_interval(accuracy, self.tasks),
            concepts_hold: share(outcomes().map(|(task, reading)| holds(&task.expression, &reading.objects))),
            well_formed: share(readings.iter().map(Reading::well_formed)),
            objects: mean(readings.iter().map(|reading| (reading.objects.len() + reading.malformed.len()) as f32)),
            passes: mean(reports.iter().map(|report| report.passes as f32)),
            chance: None,
            variety: None,
            frechet: None,
            sheet_rows: Vec::new(),
            sheet: None,
        };
        if let Some((unconditional, quality)) = baseline {
            let by_luck =
                |task: &Task| share(unconditional.iter().map(|it| counts(&task.expression, it, task.objects)));
            row.chance = Some(mean(tasks.iter().map(by_luck)));
            let witnesses: Vec<_> = tasks
                .iter()
                .map(|task| {
                    Picture::new(
                        crate::worlds::scenes::scene::SIZE,
                        render(&task.witness, crate::worlds::scenes::scene::SIZE),
                    )
                })
                .collect();
            row.frechet = quality.distance(&pictures, &witnesses)?;
            let mut sheet = Vec::new();
            for task in tasks.iter().take(SHEET_TASKS) {
                row.sheet_rows.push(task.expression.canonical());
                for seed in 0..SHEET_SEEDS as u64 {
                    sheet.push(self.sample(&task.expression, options, seed)?.0);
                }
            }
            row.variety = Some(mean(sheet.chunks(SHEET_SEEDS).map(variety)));
            row.sheet = Some(Picture::sheet(&sheet, SHEET_SEEDS));
        }
        Ok(row)
    }
}
