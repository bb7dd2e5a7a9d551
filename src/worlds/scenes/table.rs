//! The table of `conjoin eval` for scenes: each family of tasks, at several sizes, under the methods that suit it.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::judge::{self, Reading};
use super::quality::Quality;
use super::render::render;
use super::scene::SIZE;
use super::tasks::{Family, Task};
use super::truth;
use crate::evaluation::mixed::OPERATORS;
use crate::evaluation::results::{markdown, percent, wilson_interval};
use crate::evaluation::suite::{Suite, mean, sample, share};
use crate::evaluation::tally::{Finding, Judged};
use crate::job::JobError;
use crate::picture::Picture;
use crate::random::Random;
use crate::sampling::{Method, Options, Settings};

/// A cell's sheet has a row for each of its first tasks, and a column for each seed from 0.
const SHEET_TASKS: usize = 3;
const SHEET_SEEDS: usize = 8;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cell {
    pub family: Family,
    /// For `mixed`, the operators; for `phrases`, the objects.
    pub concepts: usize,
    pub method: Method,
}

impl Cell {
    /// Ten positions, and seven or eight relations, are more than training ever names.
    pub fn all(only_method: Option<Method>) -> Vec<Self> {
        use Method::{Grounded, Joint, Sum};
        let families: [(_, &[usize], &[Method]); 7] = [
            (Family::Positions, &[1, 3, 5, 8, 10], &[Sum, Joint]),
            (Family::Placed, &[1, 3, 5, 8], &[Grounded]),
            (Family::Unplaced, &[1, 2, 3], &[Sum, Joint, Grounded]),
            (Family::Relations, &[1, 2, 3], &[Sum, Joint, Grounded]),
            (Family::Only, &[1, 2, 3, 5, 7, 8], &[Sum, Joint]),
            (Family::Phrases, &[1, 2, 3, 4, 5, 6], &[Grounded]),
            (Family::Mixed, &OPERATORS, &[Sum, Grounded]),
        ];
        let mut cells = Vec::new();
        for (family, counts, methods) in families {
            for method in only_method.map_or(methods.to_vec(), |method| vec![method]) {
                cells.extend(counts.iter().map(|&concepts| Self { family, concepts, method }));
            }
        }
        cells
    }

    pub fn tasks(self, count: u64, seed: u32) -> Vec<Task> {
        let name = |task| [seed.into(), self.family as u64, self.concepts as u64, task];
        (0..count).map(|task| self.family.task(self.concepts, &mut Random::new(&name(task)))).collect()
    }
}

/// Shares run from 0 to 1.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    #[serde(flatten)]
    pub cell: Cell,
    /// Those of the first task.
    pub guidance: f32,
    pub steps: usize,
    pub first_sigma: f32,
    /// The expression holds, every object is well formed, and there are not too many.
    pub accuracy: f32,
    /// Of 95% confidence.
    pub interval: [f32; 2],
    /// That, and no named object appears more often than it is named.
    pub once: f32,
    pub once_interval: [f32; 2],
    pub concepts_hold: f32,
    pub well_formed: f32,
    /// For each picture.
    pub objects: f32,
    pub passes: f32,
    /// The accuracy of the model's unconditional samples on the same tasks.
    pub chance: Option<f32>,
    /// Grey levels between two seeds of one task.
    pub variety: Option<f32>,
    /// To the rendered scenes that the tasks were read off.
    pub frechet: Option<f32>,
    /// The expression of each row of the sheet.
    pub sheet_rows: Vec<String>,
    #[serde(skip)]
    pub sheet: Option<Picture>,
    #[serde(skip)]
    pub pictures: Vec<Judged>,
}

#[derive(Serialize)]
pub struct Results {
    /// The SHA-256 of the model file.
    pub model: String,
    /// Each row has its own method, guidance, steps and first noise level.
    pub settings: Settings,
    pub tasks: u64,
    pub seed: u32,
    pub rows: Vec<Row>,
}

/// The root mean square difference between two pictures, in grey levels, averaged over all pairs.
fn variety(pictures: &[Picture]) -> f32 {
    let distance = |a: &Picture, b: &Picture| {
        let squares = a.rgb.iter().zip(&b.rgb).map(|(&a, &b)| f32::from(a.abs_diff(b)).powi(2));
        (squares.sum::<f32>() / a.rgb.len() as f32).sqrt()
    };
    mean(pictures.iter().enumerate().flat_map(|(index, a)| pictures[..index].iter().map(move |b| distance(a, b))))
}

/// The judge's readings of unconditional samples, and the classifier.
type Baseline = (Vec<Reading>, Quality);

/// `None` if the model refuses every task, as one that was never trained on such concepts does.
fn measure(suite: &Suite, cell: Cell, baseline: Option<&Baseline>) -> Result<Option<Row>> {
    let (options, tasks) =
        (Options { method: Some(cell.method), ..suite.options }, cell.tasks(suite.tasks, suite.seed));
    // Every task can be satisfied, so one that is refused counts as a failure.
    let outcomes = suite.each(&tasks, |model, task, seed| match sample(model, &task.expression, options, seed) {
        Ok((picture, report)) => Ok((judge::read(&picture.values()), Some((picture, report)))),
        Err(JobError::Refused(_)) => Ok((Reading::default(), None)),
        Err(error) => Err(error.into()),
    })?;
    let (readings, drawn): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
    let (pictures, reports): (Vec<_>, Vec<_>) = drawn.iter().flatten().cloned().unzip();
    let Some(Settings { guidance, steps, first_sigma, .. }) = reports.first().map(|report| report.settings) else {
        eprintln!("{:?} {} {}: left out, as this model cannot be asked", cell.family, cell.concepts, cell.method);
        return Ok(None);
    };
    let outcomes = || tasks.iter().zip(&readings);
    let findings: Vec<_> = outcomes().map(|(task, reading)| truth::examine(&task.expression, reading)).collect();
    let [accuracy, once] =
        [|it: &Finding| it.passes, |it: &Finding| it.once == Some(true)].map(|is| share(findings.iter().map(is)));
    eprintln!("{:?} {} {}: {}%", cell.family, cell.concepts, cell.method, percent(accuracy));
    let judged = tasks.iter().zip(findings).zip(0..).map(|((task, finding), index)| Judged {
        expression: task.expression.canonical(),
        seed: suite.sampling_seed(index),
        method: cell.method,
        finding,
    });
    let mut row = Row {
        cell,
        guidance,
        steps,
        first_sigma,
        accuracy,
        interval: wilson_interval(accuracy, suite.tasks),
        once,
        once_interval: wilson_interval(once, suite.tasks),
        concepts_hold: share(outcomes().map(|(task, reading)| truth::holds(&task.expression, &reading.objects))),
        well_formed: share(readings.iter().map(Reading::well_formed)),
        objects: mean(readings.iter().map(|reading| (reading.objects.len() + reading.malformed.len()) as f32)),
        passes: mean(reports.iter().map(|report| report.passes as f32)),
        chance: None,
        variety: None,
        frechet: None,
        sheet_rows: Vec::new(),
        sheet: None,
        pictures: judged.collect(),
    };
    let Some((unconditional, quality)) = baseline else { return Ok(Some(row)) };
    let by_luck = |task: &Task| share(unconditional.iter().map(|reading| truth::passes(&task.expression, reading)));
    row.chance = Some(mean(crate::cores::map(&tasks, by_luck).into_iter()));
    let witnesses: Vec<_> = tasks.iter().map(|task| Picture::new(SIZE, render(&task.witness, SIZE))).collect();
    row.frechet = quality.distance(&pictures, &witnesses)?;

    let shown = tasks.iter().zip(&drawn).filter(|(_, drawn)| drawn.is_some()).take(SHEET_TASKS);
    let shown: Vec<_> = shown.map(|(task, _)| &task.expression).collect();
    let cells: Vec<_> = shown.iter().flat_map(|&task| (0..SHEET_SEEDS as u64).map(move |seed| (task, seed))).collect();
    let sheet = suite.each(&cells, |model, &(task, seed), _| Ok(sample(model, task, options, seed)?.0))?;
    row.sheet_rows = shown.iter().map(|task| task.canonical()).collect();
    row.variety = Some(mean(sheet.chunks(SHEET_SEEDS).map(variety)));
    row.sheet = Some(Picture::sheet(&sheet, SHEET_SEEDS));
    Ok(Some(row))
}

impl Results {
    pub fn measure(suite: &Suite, cells: &[Cell]) -> Result<Self> {
        let settings = suite.options.resolve(&suite.model.defaults)?;
        let mut baseline = None;
        if suite.thorough {
            let readings = crate::cores::map(suite.unconditional()?, |picture| judge::read(&picture.values()));
            baseline = Some((readings, Quality::train()?));
        }
        let rows = cells.iter().filter_map(|&cell| measure(suite, cell, baseline.as_ref()).transpose());
        let rows = rows.collect::<Result<Vec<_>>>()?;
        ensure!(!rows.is_empty(), "this model cannot be asked any of those tasks: it was not trained on such concepts");
        Ok(Self { model: suite.model.hash.clone(), settings, tasks: suite.tasks, seed: suite.seed, rows })
    }

    pub fn table(&self) -> String {
        let cells = |row: &Row| {
            [
                format!("{:?}", row.cell.family),
                row.cell.concepts.to_string(),
                row.cell.method.to_string(),
                percent(row.accuracy),
                row.interval.map(percent).join(" to "),
                row.chance.map(percent).unwrap_or_default(),
                percent(row.concepts_hold),
                percent(row.well_formed),
                format!("{:.1}", row.objects),
                format!("{:.0}", row.passes),
                row.variety.map(|levels| format!("{levels:.0}")).unwrap_or_default(),
                row.frechet.map(|distance| format!("{distance:.2}")).unwrap_or_default(),
                row.guidance.to_string(),
                percent(row.once),
            ]
        };
        #[rustfmt::skip]
        let header = [
            "Task", "Concepts", "Method", "Accuracy, %", "95% interval", "Chance, %", "Concepts hold, %",
            "Well formed, %", "Objects", "Passes", "Variety", "Fréchet", "Guidance", "Each once, %",
        ];
        markdown(header, self.rows.iter().map(cells))
    }

    /// File names, and their sheets.
    pub fn sheets(&self) -> impl Iterator<Item = (String, &Picture)> {
        self.rows.iter().filter_map(|row| {
            let Cell { family, concepts, method } = row.cell;
            Some((format!("{family:?}-{concepts}-{method}.png").to_lowercase(), row.sheet.as_ref()?))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vocabulary::{Request, Vocabulary};
    use crate::worlds::scenes::scene::vocabulary;

    #[test]
    fn every_task_holds_of_its_witness_reads_back_and_can_be_planned() {
        let scenes = vocabulary();
        let mut refused = Vec::new();
        for cell in Cell::all(None) {
            for Task { expression, witness } in cell.tasks(100, 7) {
                let text = expression.canonical();
                assert!(
                    truth::passes(&expression, &Reading { objects: witness.objects, malformed: Vec::new() }),
                    "{text}"
                );
                assert_eq!(crate::expression::parse(&text, &*scenes.reader()).as_ref(), Ok(&expression));
                let request = Request { method: cell.method, seed: 0, alphabet: scenes.alphabet(), is_tiled: false };
                refused.extend(scenes.plan(&expression, request).err());
            }
        }
        assert_eq!(refused, []);
    }
}
