//! How often a list of expressions holds of the pictures that a model of any kind draws for them.

use anyhow::Result;
use serde::Serialize;

use super::results::{markdown, percent, wilson_interval};
use super::suite::{Suite, share};
use crate::expression::Expression;
use crate::picture::Picture;
use crate::sampling::Method;

pub const SHEET_PICTURES: usize = 32;

/// Decides from its pixels whether a picture is a success for an expression.
pub trait Examiner {
    fn passes(&self, picture: &Picture, expression: &Expression) -> Result<bool>;

    fn examine(&self, picture: &Picture, expression: &Expression) -> Result<Finding> {
        let concepts = expression.concepts().into_iter().map(|concept| self.passes(picture, &concept.into()));
        let concepts = concepts.collect::<Result<_>>()?;
        Ok(Finding { passes: self.passes(picture, expression)?, concepts, ..Finding::default() })
    }
}

/// What an examiner makes of one picture. Those that cannot see objects leave the last three out.
#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub passes: bool,
    /// Whether it passes by the storybook judge's standard of outlines, which the rest are then by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_outline: Option<bool>,
    /// Whether each concept holds, in order of appearance, whatever else is wrong with the picture.
    pub concepts: Vec<bool>,
    /// It passes, and no object that is named appears more often than it is named.
    pub once: Option<bool>,
    pub well_formed: Option<bool>,
    /// What the picture shows.
    pub seen: Option<Vec<String>>,
}

/// A line of `verdicts.jsonl`.
#[derive(Serialize)]
pub struct Judged {
    pub expression: String,
    pub seed: u64,
    pub method: Method,
    #[serde(flatten)]
    pub finding: Finding,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub name: String,
    pub guidance: f32,
    pub accuracy: f32,
    pub interval: [f32; 2],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_outline: Option<f32>,
    pub once: Option<f32>,
    pub well_formed: Option<f32>,
    /// The accuracy of the model's unconditional samples on the same tasks.
    pub chance: f32,
    /// Where all the tasks are one expression, how often each of its concepts holds.
    pub concepts: Vec<(String, f32)>,
    /// The expression of each picture of the sheet, whose seeds are consecutive.
    pub sheet_tasks: Vec<String>,
    #[serde(skip)]
    pub sheet: Picture,
    #[serde(skip)]
    pub pictures: Vec<Judged>,
}

impl Suite<'_> {
    /// Each group has a name and `self.tasks` expressions, which the examiner is asked about unless `expected` is set.
    pub fn tally(&self, groups: Vec<(String, Vec<Expression>)>, examiner: &dyn Examiner) -> Result<Vec<Tally>> {
        let unconditional = self.unconditional()?;
        let tally = |(name, tasks): (String, Vec<Expression>)| {
            let (pictures, reports): (Vec<_>, Vec<_>) = self.pictures(&tasks)?.into_iter().unzip();
            let sheet_tasks = tasks.iter().take(SHEET_PICTURES).map(Expression::canonical).collect();
            let tasks = self.expected.map_or(tasks, |expected| vec![expected.clone(); pictures.len()]);
            let findings = pictures.iter().zip(&tasks).map(|(picture, task)| examiner.examine(picture, task));
            let findings = findings.collect::<Result<Vec<_>>>()?;
            let by_luck = unconditional.iter().zip(&tasks).map(|(picture, task)| examiner.passes(picture, task));
            let accuracy = share(findings.iter().map(|finding| finding.passes));
            let rate =
                |of: fn(&Finding) -> Option<bool>| of(&findings[0]).map(|_| share(findings.iter().filter_map(of)));
            let concepts = if tasks.iter().all(|task| *task == tasks[0]) { tasks[0].concepts() } else { Vec::new() };
            let concepts = concepts.iter().enumerate().map(|(index, concept)| {
                (concept.name().into(), share(findings.iter().map(|finding| finding.concepts[index])))
            });
            let shown = SHEET_PICTURES.min(pictures.len());
            let judged = reports.iter().zip(findings.iter().cloned()).map(|(report, finding)| Judged {
                expression: report.expression.clone(),
                seed: report.seed,
                method: report.settings.method,
                finding,
            });
            Ok(Tally {
                name,
                guidance: reports[0].settings.guidance,
                accuracy,
                interval: wilson_interval(accuracy, self.tasks),
                by_outline: rate(|finding| finding.by_outline),
                once: rate(|finding| finding.once),
                well_formed: rate(|finding| finding.well_formed),
                chance: share(by_luck.collect::<Result<Vec<_>>>()?.into_iter()),
                concepts: concepts.collect(),
                sheet_tasks,
                sheet: Picture::sheet(&pictures[..shown], 8),
                pictures: judged.collect(),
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
    let cells = |Tally { name, accuracy, interval, chance, concepts, .. }: &Tally| {
        let each = concepts.iter().map(|(name, holds)| format!("{}: {}", as_markdown(name), percent(*holds)));
        let each = each.collect::<Vec<_>>().join("; ");
        [as_markdown(name), percent(*accuracy), interval.map(percent).join(" to "), percent(*chance), each]
    };
    let header @ [task, accuracy, interval, chance, each] =
        ["Task", "Accuracy, %", "95% interval", "Chance, %", "Each concept, %"];
    let has_outlines = tallies.iter().any(|tally| tally.by_outline.is_some());
    if !has_outlines && tallies.iter().all(|tally| tally.once.is_none()) {
        return markdown(header, tallies.iter().map(cells));
    }
    let with_objects = |tally: &Tally| {
        let [task, accuracy, interval, chance, each] = cells(tally);
        let [second, well_formed] =
            [tally.once.or(tally.by_outline), tally.well_formed].map(|share| share.map(percent).unwrap_or_default());
        [task, accuracy, interval, chance, each, second, well_formed]
    };
    markdown(
        [
            task,
            accuracy,
            interval,
            chance,
            each,
            if has_outlines { "By outline, %" } else { "Each once, %" },
            "Well formed, %",
        ],
        tallies.iter().map(with_objects),
    )
}
