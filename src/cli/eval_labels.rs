//! `conjoin eval --images`: a model of labels, judged by a classifier of the real pictures and by its nearness to them.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::evaluation::mixed::OPERATORS;
use crate::evaluation::suite::Suite;
use crate::evaluation::tally::{self, Tally, as_markdown};
use crate::evaluation::verdicts::{Agreement, Question};
use crate::expression::Expression;
use crate::worlds::labels::attributes::{self, Attributes};
use crate::worlds::labels::folder::Folder;
use crate::worlds::labels::nearness::{self, Nearness};
use crate::worlds::labels::vocabulary::Labels;

/// Of samples of the user's expressions or, with none, of each label in turn.
fn nearness(suite: &Suite, folder: &Folder, expressions: &[Expression]) -> Result<Nearness> {
    let labels = Labels::new(folder.catalogue.labels.clone()).concepts().into_iter().map(Expression::from).collect();
    let choices = [expressions.to_vec(), labels, vec![Expression::And(Vec::new())]];
    let tasks = choices.iter().find(|tasks| !tasks.is_empty()).into_iter().flatten().cycle();
    let tasks: Vec<_> = tasks.take(nearness::MAX_PICTURES.min(suite.tasks as usize)).cloned().collect();
    let samples: Vec<_> = suite.pictures(&tasks)?.into_iter().map(|(picture, _)| picture).collect();
    Ok(Nearness::of(&samples, folder))
}

/// The tallies of the user's expressions or, with none, of tasks read off the folder; the rest of the findings as
/// JSON; and all of them as Markdown.
pub fn judge(
    suite: &Suite,
    folder: &Folder,
    expressions: &[Expression],
    counts: &[usize],
    is_mixed: bool,
) -> Result<(Vec<Tally>, Value, String)> {
    let labels = folder.catalogue.labels.len();
    ensure!(
        is_mixed || counts.is_empty() || counts.iter().any(|count| (1..=labels).contains(count)),
        "there are too few labels for tasks of that many concepts"
    );
    ensure!(!is_mixed || counts.iter().all(|it| OPERATORS.contains(it)), "mixed tasks have from 2 to 5 operators");
    let (mut rows, mut text, mut reading) = (Vec::new(), String::new(), None);
    if labels > 0 {
        let (classifier, held_out) = Attributes::train(folder)?;
        let (scored, unscored): (Vec<_>, Vec<_>) = expressions
            .iter()
            .partition(|it| suite.expected.unwrap_or(it).concepts().iter().all(|concept| held_out.reads(concept)));
        let groups: Vec<_> = if expressions.is_empty() {
            let usual: &[usize] = if is_mixed { &OPERATORS } else { &[1, 2, 3] };
            let counts = if counts.is_empty() { usual } else { counts };
            attributes::tasks(&folder.catalogue, &held_out, counts, is_mixed, suite)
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

/// Asks about each readable label in turn, of a picture drawn with it and then of one drawn against it.
pub fn agreement(suite: &Suite, folder: &Folder) -> Result<Agreement> {
    ensure!(!folder.catalogue.labels.is_empty(), "this model has no labels to give verdicts on");
    let (classifier, held_out) = Attributes::train(folder)?;
    let concepts = held_out.readable(&folder.catalogue);
    ensure!(!concepts.is_empty(), "the classifier cannot read any of the labels, so it cannot check verdicts");
    let question = |index: usize| {
        let asked = concepts[index / 2 % concepts.len()].clone();
        let term = Expression::from(asked.clone());
        Question { drawn: if index.is_multiple_of(2) { term } else { Expression::Not(term.into()) }, asked }
    };
    suite.agreement("Labels", &(0..suite.tasks as usize).map(question).collect::<Vec<_>>(), &classifier)
}
