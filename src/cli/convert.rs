//! `conjoin convert`

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::{models, origin};
use crate::files;
use crate::networks::{ModelFile, diffusers, fingerprint};
use crate::sampling::Defaults;
use crate::worlds::AnyVocabulary;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: models::Source,
    /// The model file to write, which must not exist
    #[arg(long, value_name = "MODEL.safetensors")]
    out: PathBuf,
    /// Bits for each weight: 16, or from 4 to 8
    #[arg(long, value_name = "N", default_value_t = 8)]
    bits: u8,
    /// Change one of the model's sampling defaults, as in steps=12 or sigmas=[40,0.2]. It may be given several times
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Give a model of sentences this lexicon of near words, in place of its own
    #[arg(long, value_name = "FILE.json")]
    lexicon: Option<PathBuf>,
}

fn changed(defaults: &Defaults, change: &str) -> Result<Defaults> {
    let (name, value) = change.split_once('=').context("it is not of the form NAME=VALUE")?;
    let mut fields = serde_json::to_value(defaults)?;
    fields[name] = serde_json::from_str(value).unwrap_or(value.into());
    Ok(serde_json::from_value(fields)?)
}

pub fn run(Arguments { model, out, bits, set, lexicon }: Arguments) -> Result<()> {
    ensure!(matches!(bits, 4..=8 | 16), "--bits must be 16, or from 4 to 8, not {bits}");
    ensure!(
        files::has_extension(&out, "safetensors"),
        "--out must end in .safetensors, and {} does not",
        out.display()
    );
    ensure!(!out.exists(), "{} exists: choose another --out", out.display());
    files::folder_for(&out)?;
    ensure!(model.given.is_some(), "give the model to convert with --model");
    let change = |defaults| {
        set.iter().try_fold(defaults, |defaults, change| {
            changed(&defaults, change).with_context(|| format!("--set {change}"))
        })
    };
    let (source, name) = (model.bytes()?, || model.name().to_owned());
    let reads_sentences =
        || ModelFile::from_bytes(&source).is_ok_and(|file| matches!(file.card.vocabulary, AnyVocabulary::Storybook(_)));
    ensure!(lexicon.is_none() || reads_sentences(), "--lexicon is for a model that reads sentences");
    let bytes = if diffusers::KIND.0.matches(&source) {
        diffusers::convert(&source, bits, origin::of_this_run(), change).with_context(name)?
    } else {
        let ModelFile { mut card, weights, .. } = ModelFile::from_bytes(&source).with_context(name)?;
        card.sampling = change(card.sampling)?;
        if let (Some(path), AnyVocabulary::Storybook(storybook)) = (&lexicon, &mut card.vocabulary) {
            storybook.lexicon =
                serde_json::from_slice(&files::read(path)?).with_context(|| path.display().to_string())?;
        }
        if let Some(fault) = card.fault() {
            bail!("{}: {fault}", if lexicon.is_some() { "--set or --lexicon" } else { "--set" });
        }
        card.origins.push(origin::of_this_run());
        fingerprint::seal(card, weights, bits)?
    };
    files::write(&out, &bytes)?;
    eprintln!("wrote {}: {:.2} MB", out.display(), bytes.len() as f64 / 1e6);
    Ok(())
}
