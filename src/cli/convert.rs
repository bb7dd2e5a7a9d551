//! `conjoin convert`

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};

use super::{models, origin};
use crate::networks::conversion::Conversion;
use crate::{files, wait};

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
    /// Multiply the logits of a model's memory by this, so that it settles on a patch sooner than it was trained to
    #[arg(long, value_name = "FACTOR")]
    sharpen: Option<f32>,
}

pub fn run(Arguments { model, out, bits, set, lexicon, sharpen }: Arguments) -> Result<()> {
    let read = |path: PathBuf| serde_json::from_slice(&files::read(&path)?).with_context(|| path.display().to_string());
    let lexicon = lexicon.map(read).transpose()?;
    let conversion = Conversion { bits, set, lexicon, sharpen, origin: origin::of_this_run() };
    conversion.fault().map_or(Ok(()), |fault| Err(anyhow!(fault)))?;
    ensure!(
        files::has_extension(&out, "safetensors"),
        "--out must end in .safetensors, and {} does not",
        out.display()
    );
    ensure!(!out.exists(), "{} exists: choose another --out", out.display());
    files::folder_for(&out)?;
    ensure!(model.given.is_some(), "give the model to convert with --model");
    ensure!(model.with.is_empty(), "an adapter stays a file of its own: convert it with --model");
    let bytes = wait(conversion.of(&model.bytes()?)).with_context(|| model.name().to_owned())?;
    files::write(&out, &bytes)?;
    eprintln!("wrote {}: {:.2} MB", out.display(), bytes.len() as f64 / 1e6);
    Ok(())
}
