//! `conjoin eval --images`: a model of labels, judged by a classifier of the real pictures and by its nearness to them.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::evaluation::suite::Suite;
use crate::evaluation::tally::{self, Tally, as_markdown};
use crate::expression::Expression;
use crate::job::Job;
use crate::wait;
use crate::worlds::labels::attributes::{self, Attributes};
use crate::worlds::labels::folder::Folder;
use crate::worlds::labels::nearness::{self, Nearness};
use crate::worlds::labels::vocabulary::Labels;

/// Of samples of the user's expressions or, with none, of each label in turn.
fn nearness(suite: &Suite, folder: &Folder, expressions: &[Expression]) -> Result<Nearness> {
    let labels = Labels::new(folder.catalogue.labels.clone()).concepts().into_iter().map(Expression::from).collect();
    let choices = [expressions.to_vec(), labels, vec![Expression::And(Vec::new())]];
    let tasks = choices.iter().find(|tasks| !tasks.is_empty()).into_iter().flatten().cycle();
    let sample = |(task, index)| {
        Ok(wait(Job::new(suite.model, task, suite.options, (u64::from(suite.seed) << 20) + index, 1)?.picture())?)
    };
    let samples = tasks.zip(0..suite.tasks).take(nearness::MAX_PICTURES).map(sample).collect::<Result<Vec<_>>>()?;
    Ok(Nearness::of(&samples, folder))
}

/// The tallies of the user's expressions or, with none, of tasks read off the folder; the rest of the findings as
/// JSON; and all of them as Markdown.
pub fn judge(
    suite: &Suite,
    folder: &Folder,
    expressions: &[Expression],
    counts: &[usize],
) -> Result<(Vec<Tally>, Value, String)> {
    let labels = folder.catalogue.labels.len();
    ensure!(
        counts.is_empty() || counts.iter().any(|count| (1..=labels).contains(count)),
        "there are too few labels for tasks of that many concepts"
    );
    let (mut rows, mut text, mut reading) = (Vec::new(), String::new(), None);
    if labels > 0 {
        let (classifier, held_out) = Attributes::train(folder)?;
        let (scored, unscored): (Vec<_>, Vec<_>) =
            expressions.iter().partition(|it| it.concepts().iter().all(|concept| held_out.reads(concept)));
        let groups: Vec<_> = if expressions.is_empty() {
            let counts = if counts.is_empty() { &[1, 2, 3] } else { counts };
            attributes::tasks(&folder.catalogue, &held_out, counts, suite.tasks, suite.seed)
        } else {
            scored.into_iter().map(|it| (it.canonical(), vec![it.clone(); suite.tasks as usize])).collect()
        };
        if !groups.is_empty() {
            rows = suite.tally(groups, &classifier)?;
            text =
                format!("{}\nMethod {}. ", tally::table(&rows), suite.options.resolve(&suite.model.defaults)?.method);
        }
        text.extend(unscored.iter().map(|it| format!("Not scored: {}. ", as_markdown(&it.canonical()))));
        text += &format!("{}\n", held_out.summary());
        reading = Some(held_out);
    }
    let nearness = nearness(suite, folder, expressions)?;
    Ok((rows, json!({ "classifier": reading, "nearness": nearness }), text + &nearness.summary()))
}
