//! `conjoin convert`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{models, origin};
use crate::files;
use crate::networks::{ModelFile, fingerprint};

#[derive(clap::Args)]
pub struct Arguments {
    /// A shipped model's name, or a model file
    #[arg(long, value_name = "NAME|FILE")]
    model: String,
    /// The model file to write, which must not exist
    #[arg(long, value_name = "MODEL.safetensors")]
    out: PathBuf,
    /// Bits for each weight: 16, or from 4 to 8
    #[arg(long, value_name = "N", default_value_t = 8)]
    bits: u8,
}

pub fn run(Arguments { model, out, bits }: Arguments) -> Result<()> {
    ensure!(matches!(bits, 4..=8 | 16), "--bits must be 16, or from 4 to 8, not {bits}");
    ensure!(
        files::has_extension(&out, "safetensors"),
        "--out must end in .safetensors, and {} does not",
        out.display()
    );
    ensure!(!out.exists(), "{} exists: choose another --out", out.display());
    files::folder_for(&out)?;
    let ModelFile { mut card, weights, .. } = models::load_file(&model)?;
    card.origins.push(origin::of_this_run());
    let bytes = fingerprint::seal(card, weights, bits)?;
    files::write(&out, &bytes)?;
    eprintln!("wrote {}: {:.2} MB", out.display(), bytes.len() as f64 / 1e6);
    Ok(())
}
