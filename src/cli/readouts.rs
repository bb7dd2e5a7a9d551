//! `conjoin sample --readouts`: what each concept did to one picture.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::expression::Expression;
use crate::job::{Job, Report};
use crate::model::Model;
use crate::picture::Picture;
use crate::sampling::Readout;
use crate::{files, wait};

/// Steps shown side by side.
const MAX_COLUMNS: usize = 20;

pub fn paths(folder: &Path, seed: u64) -> [PathBuf; 2] {
    ["terms.png", "readouts.json"].map(|name| folder.join(format!("{seed:04}-{name}")))
}

/// What has been read out of one picture's steps so far.
#[derive(Default)]
pub struct Readouts {
    steps: Vec<Readout>,
    /// For each step that is shown, each concept's term.
    columns: Vec<Vec<Picture>>,
}

impl Readouts {
    /// Reads the step that a job of one candidate has just taken.
    pub fn observe(&mut self, job: &Job) -> Result<()> {
        let (mut readout, width) = (wait(job.readout())?, job.preview(true).dims()[2]);
        let terms = std::mem::take(&mut readout.terms).into_iter();
        if self.steps.len().is_multiple_of(job.progress()[1].div_ceil(MAX_COLUMNS)) {
            let draw = |term: Vec<f32>| Picture::new(width, term.into_iter().map(|value| 0.5 + value / 2.0));
            self.columns.push(terms.map(draw).collect());
        }
        self.steps.push(readout);
        Ok(())
    }

    /// `job` is the one that was observed, and `report` that of the picture as it was asked for.
    pub fn write(self, job: &mut Job, report: &Report, folder: &Path) -> Result<()> {
        let (Self { steps, columns }, [terms, readouts]) = (self, paths(folder, report.seed));
        let row = |concept: usize| columns.iter().map(move |column| column[concept].clone());
        let cells: Vec<_> = (0..report.concepts.len()).flat_map(row).collect();
        if !cells.is_empty() {
            files::write(&terms, &Picture::sheet(&cells, columns.len()).to_png(None))?;
        }
        let document =
            json!({ "report": report, "lifts": wait(job.lifts())?, "verdicts": wait(job.verdicts())?, "steps": steps });
        files::write(&readouts, &serde_json::to_vec_pretty(&document)?)
    }
}

/// For best-of, whose kept candidate is known only at the end.
pub fn write_by_replay(model: &Model, expression: &Expression, report: &Report, folder: &Path) -> Result<()> {
    let (mut job, mut readouts) = (Job::kept(model, expression, report)?, Readouts::default());
    while !job.is_done() {
        wait(job.step())?;
        readouts.observe(&job)?;
    }
    readouts.write(&mut job, report, folder)
}
