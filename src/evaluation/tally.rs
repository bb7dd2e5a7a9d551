//! How often a list of expressions holds of the pictures that a model of any kind draws for them.

use anyhow::Result;
use serde::Serialize;

use super::results::{percent, wilson_interval};
use super::suite::{Suite, share};
use crate::expression::Expression;
use crate::picture::Picture;
use crate::worlds::scenes::{judge, truth};

const SHEET_PICTURES: usize = 32;

/// Decides from its pixels whether a picture is a success for an expression.
pub trait Examiner {
    fn passes(&self, picture: &Picture, expression: &Expression) -> Result<bool>;
}

pub struct SceneJudge;

impl Examiner for SceneJudge {
    fn passes(&self, picture: &Picture, expression: &Expression) -> Result<bool> {
        Ok(truth::counts(expression, &judge::read(&picture.values()), expression.concepts().len()))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub name: String,
    pub guidance: f32,
    pub accuracy: f32,
    pub interval: [f32; 2],
    /// The accuracy of the model's unconditional samples on the same tasks.
    pub chance: f32,
    /// Where all the tasks are one expression, how often each of its concepts holds.
    pub concepts: Vec<(String, f32)>,
    /// The expression of each picture of the sheet, whose seeds are consecutive.
    pub sheet_tasks: Vec<String>,
    #[serde(skip)]
    pub sheet: Picture,
}

impl Suite<'_> {
    /// Each group has a name and `self.tasks` expressions.
    pub fn tally(&self, groups: Vec<(String, Vec<Expression>)>, examiner: &dyn Examiner) -> Result<Vec<Tally>> {
        let unconditional = self.unconditional()?;
        let rate = |pictures: &[Picture], tasks: &mut dyn Iterator<Item = &Expression>| -> Result<f32> {
            let outcomes = pictures.iter().zip(tasks).map(|(picture, task)| examiner.passes(picture, task));
            Ok(share(outcomes.collect::<Result<Vec<_>>>()?.into_iter()))
        };
        let tally = |(name, tasks): (String, Vec<Expression>)| {
            let sample = |(task, index)| self.sample(task, self.options, self.sampling_seed(index));
            let (pictures, reports): (Vec<_>, Vec<_>) = tasks.iter().zip(0..).map(sample).collect::<Result<_>>()?;
            let accuracy = rate(&pictures, &mut tasks.iter())?;
            let mut concepts = Vec::new();
            if tasks.iter().all(|task| *task == tasks[0]) {
                for concept in tasks[0].concepts() {
                    let holds = rate(&pictures, &mut [Expression::Concept(concept.clone())].iter().cycle())?;
                    concepts.push((concept.name().into(), holds));
                }
            }
            let shown = SHEET_PICTURES.min(pictures.len());
            Ok(Tally {
                name,
                guidance: reports[0].settings.guidance,
                accuracy,
                interval: wilson_interval(accuracy, self.tasks),
                chance: rate(&unconditional, &mut tasks.iter())?,
                concepts,
                sheet_tasks: tasks[..shown].iter().map(|task| task.canonical()).collect(),
                sheet: Picture::sheet(&pictures[..shown], 8),
            })
        };
        groups.into_iter().map(tally).collect()
    }
}

/// Backslashes keep a user's labels from being read as Markdown or HTML.
pub fn as_markdown(text: &str) -> String {
    text.chars().flat_map(|c| "\\`*_[]<>|&~".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

pub fn table(tallies: &[Tally]) -> String {
    let line = |Tally { name, accuracy, interval, chance, concepts, .. }: &Tally| {
        let each: Vec<_> =
            concepts.iter().map(|(name, holds)| format!("{}: {}", as_markdown(name), percent(*holds))).collect();
        let cells = [
            as_markdown(name),
            percent(*accuracy),
            interval.map(percent).join(" to "),
            percent(*chance),
            each.join("; "),
        ];
        format!("| {} |\n", cells.join(" | "))
    };
    let header = "| Task | Accuracy, % | 95% interval | Chance, % | Each concept, % |\n|---|---|---|---|---|\n";
    format!("{header}{}", tallies.iter().map(line).collect::<String>())
}
