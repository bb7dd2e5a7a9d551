//! Where `sample` and `render` write, and what they may replace.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::trace;
use crate::files;
use crate::job::MAX_SEED;
use crate::picture::{self, Picture, Recipe};

pub const MAX_PICTURES: usize = 10_000;
pub const POINTS_HEADER: &str = "x,y\n";

pub fn seeds(first: u64, count: usize) -> Result<Range<u64>> {
    ensure!((1..=MAX_PICTURES).contains(&count), "count must be from 1 to {MAX_PICTURES}, not {count}");
    ensure!(first <= MAX_SEED + 1 - count as u64, "every seed must be from 0 to {MAX_SEED}");
    Ok(first..first + count as u64)
}

/// Where pictures go.
#[derive(Clone, Copy)]
pub enum Destination<'a> {
    Sheet(&'a Path),
    Folder(&'a Path),
}

impl<'a> Destination<'a> {
    pub fn new(out: &'a Path) -> Result<Self> {
        let shown = out.display();
        let is_folder = out.is_dir() || out.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
        let extension = out.extension().map(|extension| extension.to_string_lossy());
        if !is_folder && files::has_extension(out, "png") {
            return Ok(Self::Sheet(out));
        } else if !is_folder && extension.is_some_and(|extension| extension.chars().all(char::is_alphabetic)) {
            bail!("pictures are written as PNG: end --out {shown} in .png, or in / for a folder");
        }
        ensure!(!out.is_file(), "--out {shown} is a file, and not a folder or a .png");
        Ok(Self::Folder(out))
    }

    pub fn path_of(self, seed: u64) -> PathBuf {
        match self {
            Self::Sheet(path) => path.into(),
            Self::Folder(folder) => folder.join(format!("{seed:04}.png")),
        }
    }

    pub fn paths(self, seeds: Range<u64>) -> Vec<PathBuf> {
        seeds.take(if matches!(self, Self::Sheet(_)) { 1 } else { usize::MAX }).map(|seed| self.path_of(seed)).collect()
    }
}

pub fn columns_for(pictures: usize) -> usize {
    pictures.isqrt().max(8)
}

pub fn write_png(path: &Path, picture: &Picture, recipe: Option<&Recipe>) -> Result<()> {
    files::write(path, &picture.to_png(recipe))
}

/// A table of points carries no mark, but few other programs print every digit of 32-bit floats and no more.
fn is_points(text: &str) -> bool {
    let numbers: Vec<_> = text.strip_prefix(POINTS_HEADER).unwrap_or_default().split_terminator([',', '\n']).collect();
    let is_exact = |number: &&str| number.parse::<f32>().is_ok_and(|parsed| parsed.to_string() == *number);
    let digits = numbers.iter().map(|number| number.trim_start_matches(['-', '0', '.']).replace('.', "").len());
    numbers.iter().all(is_exact) && digits.sum::<usize>() > 6 * numbers.len()
}

fn is_readout(bytes: &[u8]) -> bool {
    serde_json::from_slice::<serde_json::Value>(bytes).is_ok_and(|json| json["report"]["chosenSeed"].is_u64())
}

/// Whether nothing would be lost with the file: it is empty, or Conjoin wrote it.
fn is_replaceable(path: &Path) -> bool {
    files::read(path).is_ok_and(|bytes| {
        bytes.is_empty()
            || picture::is_ours(&bytes)
            || is_readout(&bytes)
            || trace::FORMAT.matches(&bytes)
            || str::from_utf8(&bytes).is_ok_and(is_points)
    })
}

/// Refuses, before any work is done, to write what cannot be written or would destroy something.
pub fn check(outputs: &[PathBuf], inputs: &[&Path]) -> Result<()> {
    let mut seen = HashSet::new();
    for path in outputs {
        let shown = path.display();
        ensure!(
            seen.insert(std::path::absolute(path)?),
            "{shown} would be written twice: give each output its own name"
        );
        if path.symlink_metadata().is_ok() && !path.is_dir() {
            let is_input = inputs.iter().any(|input| files::are_same(input, path));
            ensure!(!is_input, "{shown} is also this command's input: choose another name");
            ensure!(
                is_replaceable(path),
                "{shown} exists, and Conjoin did not write it: remove it, or choose another name"
            );
        }
    }
    let mut folders = HashSet::new();
    outputs
        .iter()
        .filter(|path| folders.insert(path.parent()) || path.exists())
        .try_for_each(|path| files::check_writable(path))
}
