//! How often a model's verdict on its own picture is the judge's.

use anyhow::{Context, Result};
use serde::Serialize;

use super::results::{markdown, percent};
use super::suite::{Suite, sample, share};
use super::tally::Examiner;
use crate::concept::Concept;
use crate::expression::Expression;
use crate::sampling::verdict::Outcome;
use crate::wait;

/// A picture to draw, and what to ask of it. Half should be near misses.
pub struct Question {
    pub drawn: Expression,
    pub asked: Concept,
}

#[derive(Serialize)]
pub struct Agreement {
    pub name: String,
    /// Of the verdicts that are sure.
    pub right: f32,
    pub unsure: f32,
    /// The share of the pictures of which the judge finds the concept false.
    pub failing: f32,
}

impl Suite<'_> {
    pub fn agreement(&self, name: &str, questions: &[Question], examiner: &dyn Examiner) -> Result<Agreement> {
        let options = self.options;
        let answers = self.each(questions, |model, question, seed| {
            let (picture, _) = sample(model, &question.drawn, options, seed)?;
            let pixels = model.pixels().context("a mixture has no pictures")?;
            let values: Vec<_> = picture.values().into_iter().map(|value| pixels.encode(value)).collect();
            let opinions = wait(model.opinions(&Expression::from(question.asked.clone()).lower(), &values))?;
            Ok((picture, opinions[0].verdicts[0].outcome))
        })?;
        let truths = answers.iter().zip(questions).map(|((picture, outcome), question)| {
            Ok((*outcome, examiner.examine(picture, &question.asked.clone().into())?.concepts[0]))
        });
        let pairs = truths.collect::<Result<Vec<_>>>()?;
        let sure = pairs.iter().filter(|(outcome, _)| *outcome != Outcome::Unsure);
        Ok(Agreement {
            name: name.into(),
            right: share(sure.map(|&(outcome, holds)| (outcome == Outcome::Holds) == holds)),
            unsure: share(pairs.iter().map(|(outcome, _)| *outcome == Outcome::Unsure)),
            failing: share(pairs.iter().map(|(_, holds)| !holds)),
        })
    }
}

pub fn table(rows: &[Agreement]) -> String {
    let cells = |row: &Agreement| [row.name.clone(), percent(row.right), percent(row.unsure), percent(row.failing)];
    markdown(["Verdicts on", "Right when sure, %", "Unsure, %", "Pictures that fail, %"], rows.iter().map(cells))
}
