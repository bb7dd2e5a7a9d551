//! The storybook's table: each topic as one sentence, as summed sentences, and with Attend-and-Excite.

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;

use super::caption::{Mention, Subject};
use super::judge::{self, Reading, Standard};
use super::tasks::{Task, Topic};
use crate::evaluation::results::{markdown, percent, wilson_interval};
use crate::evaluation::suite::{Suite, sample, share};
use crate::evaluation::tally::{Finding, Judged, SHEET_PICTURES};
use crate::expression::Expression;
use crate::picture::Picture;
use crate::sampling::{Corrector, Options};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Way {
    /// One sentence
    Sentence,
    /// Summed sentences
    Summed,
    /// One sentence, with Attend-and-Excite
    SentenceExcited,
    /// Summed sentences, with Attend-and-Excite
    SummedExcited,
}

/// The three failures that the literature reports. A picture may fail in another way, or in two of these.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Failures {
    /// A named kind is missing, and nothing malformed stands in for it.
    neglected: usize,
    /// A named thing lacks its colour and has the one named for another.
    swapped_colour: usize,
    /// Of several named kinds one is missing, and there is something malformed.
    fused: usize,
}

impl Failures {
    fn count(mut self, mentions: &[Mention], reading: &Reading) -> Self {
        let is_seen = |subject: Subject, colour| {
            reading.things.iter().any(|it| Mention { subject, colour, ..mentions[0] }.fits(it))
        };
        let is_missing = mentions.iter().any(|mention| !is_seen(mention.subject, None));
        let is_swapped = |mention: &Mention| {
            let mut others = mentions.iter().filter_map(|other| other.colour);
            !is_seen(mention.subject, mention.colour) && others.any(|other| is_seen(mention.subject, Some(other)))
        };
        self.neglected += usize::from(is_missing && !reading.has_smear);
        self.swapped_colour += usize::from(mentions.iter().any(is_swapped));
        self.fused += usize::from(is_missing && reading.has_smear && mentions.len() > 1);
        self
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    topic: Topic,
    way: Way,
    guidance: f32,
    pub accuracy: f32,
    interval: [f32; 2],
    /// The accuracy by the standard of outlines, which the rest are by too.
    by_outline: f32,
    /// The share of pictures with no smear.
    well_formed: f32,
    failures: Failures,
    #[serde(skip)]
    pub sheet: Picture,
    #[serde(skip)]
    pub pictures: Vec<Judged>,
}

fn described(value: impl ValueEnum) -> [String; 2] {
    let value = value.to_possible_value().expect("no value is hidden");
    [value.get_name().into(), value.get_help().map(ToString::to_string).unwrap_or_default()]
}

impl Row {
    /// `None` if the topic cannot be put that way.
    pub fn measure(suite: &Suite, topic: Topic, way: Way) -> Result<Option<Self>> {
        let text = |task: &Task| match way {
            Way::Sentence | Way::SentenceExcited => task.sentence.clone(),
            Way::Summed | Way::SummedExcited => task.summed.clone(),
        };
        let tasks = (0..suite.tasks as usize).map(|index| topic.task(index, suite.seed));
        let Some(tasks) = tasks.map(|task| Some((text(&task)?, task))).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let excites = matches!(way, Way::SentenceExcited | Way::SummedExcited).then_some(Corrector::AttendAndExcite);
        let options = Options { corrector: excites.or(suite.options.corrector), ..suite.options };
        let drawn = suite.each(&tasks, |model, (text, task), seed| {
            // A sentence that is refused has failed, whatever the picture of no concept happens to show.
            let (expression, is_read) = model.parse(text).map_or((Expression::And(Vec::new()), false), |it| (it, true));
            let (picture, report) = sample(model, &expression, options, seed)?;
            let [strict, reading] = Standard::BOTH.map(|standard| judge::read(&picture, standard));
            let passes = |it: &Reading| {
                is_read && !it.has_smear && it.shows(&task.named) && !task.denied.iter().any(|denied| it.shows(denied))
            };
            let finding = Finding {
                passes: passes(&strict),
                by_outline: Some(passes(&reading)),
                well_formed: Some(!reading.has_smear),
                seen: Some(reading.describe()),
                ..Finding::default()
            };
            let judged = Judged { expression: text.clone(), seed, method: report.settings.method, finding };
            Ok(((picture, judged), (reading, report.settings.guidance)))
        })?;
        let ((sheet, pictures), (readings, guidances)): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) =
            drawn.into_iter().unzip();
        let accuracy = share(pictures.iter().map(|judged| judged.finding.passes));
        let count = |sum: Failures, ((_, task), reading): (&(_, Task), _)| sum.count(&task.named.mentions, reading);
        Ok(Some(Self {
            topic,
            way,
            guidance: guidances[0],
            accuracy,
            interval: wilson_interval(accuracy, suite.tasks),
            by_outline: share(pictures.iter().filter_map(|judged| judged.finding.by_outline)),
            well_formed: share(readings.iter().map(|reading| !reading.has_smear)),
            failures: tasks.iter().zip(&readings).fold(Failures::default(), count),
            sheet: Picture::sheet(&sheet[..sheet.len().min(SHEET_PICTURES)], 8),
            pictures,
        }))
    }

    pub fn name(&self) -> String {
        format!("{}-{}", described(self.topic)[0], described(self.way)[0])
    }
}

pub fn table(rows: &[Row], tasks: u64) -> String {
    let cells = |&Row { topic, way, accuracy, interval, by_outline, failures, .. }: &Row| {
        let ([_, topic], [_, way]) = (described(topic), described(way));
        let [neglected, swapped, fused] =
            [failures.neglected, failures.swapped_colour, failures.fused].map(|it| it.to_string());
        [
            topic,
            way,
            percent(accuracy),
            interval.map(percent).join(" to "),
            percent(by_outline),
            neglected,
            swapped,
            fused,
        ]
    };
    let header =
        ["Task", "Put as", "Accuracy, %", "95% interval", "By outline, %", "Neglected", "Colour swapped", "Fused"];
    format!(
        "{}\nThe last three columns count pictures, out of {tasks}, by outline.\n",
        markdown(header, rows.iter().map(cells))
    )
}
