//! `conjoin train --adapt`

use std::path::Path;

use anyhow::{Result, ensure};

use super::RunArguments;
use crate::cli::models;
use crate::files;
use crate::kernels::cpu::Simd;
use crate::model::{self, Model};
use crate::training::adaptation::Adaptation;
use crate::training::source::Source;
use crate::worlds::labels::captioned::Captioned;

/// Enough for a style or a place. A character gains from twice as many.
const STEPS: u64 = 400;
const BATCH: u16 = 16;

pub(super) fn run(name: &str, mut arguments: RunArguments) -> Result<()> {
    ensure!(!files::are_same(Path::new(name), &arguments.out), "--out would overwrite the model: choose another");
    let (base, bytes) = &models::load_file(name)?;
    let mut source = Source { adapted: Some(model::hash(bytes)), ..Source::default() };
    let (run, start) = arguments.start(&source)?;
    if !arguments.resume {
        arguments.steps = arguments.steps.or(arguments.minutes.is_none().then_some(STEPS));
        arguments.batch = arguments.batch.or(Some(BATCH));
    }
    let (folder, pictures, texts) = arguments.images.to_adapt_on(&base.card)?;
    source.pictures = Some(pictures);
    start.check(&source)?;
    let data = &Captioned::new(&folder, &Model::network(bytes, Box::new(Simd))?, base.card.clone(), &texts);
    data.notes.iter().for_each(|note| eprintln!("note: {note}"));
    arguments.finish(&run, start, source, base.card.clone(), &Adaptation { data, bytes, base })
}
