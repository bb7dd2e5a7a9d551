//! `conjoin sample --readouts`: what each concept did to one picture.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use crate::expression::Expression;
use crate::job::{Job, Report};
use crate::model::Model;
use crate::picture::Picture;
use crate::sampling::Options;
use crate::{files, wait};

/// Steps shown side by side.
const MAX_COLUMNS: usize = 20;

pub fn paths(folder: &Path, seed: u64) -> [PathBuf; 2] {
    ["terms.png", "readouts.json"].map(|name| folder.join(format!("{seed:04}-{name}")))
}

/// Samples the kept candidate again, reading out every step.
pub fn write(model: &Model, expression: &Expression, report: &Report, folder: &Path) -> Result<()> {
    let options = Options { best_of: None, ..report.settings.into() };
    let mut job = Job::new(model, expression, options, report.chosen_seed, 1)?;
    let (mut steps, mut rows) = (Vec::new(), vec![Vec::new(); report.concepts.len()]);
    let width = job.preview(true).dims()[2];
    for step in 0..report.settings.steps {
        wait(job.step())?;
        let mut readout = wait(job.readout())?;
        let terms = std::mem::take(&mut readout.terms);
        if step.is_multiple_of(report.settings.steps.div_ceil(MAX_COLUMNS)) {
            for (row, term) in rows.iter_mut().zip(terms) {
                row.push(Picture::new(width, term.into_iter().map(|value| 0.5 + value / 2.0)));
            }
        }
        steps.push(readout);
    }
    let [terms, readouts] = paths(folder, report.seed);
    if let Some(row) = rows.first() {
        files::write(&terms, &Picture::sheet(&rows.concat(), row.len()).to_png(None))?;
    }
    let document =
        json!({ "report": report, "lifts": wait(job.lifts())?, "verdicts": wait(job.verdicts())?, "steps": steps });
    files::write(&readouts, &serde_json::to_vec_pretty(&document)?)
}
