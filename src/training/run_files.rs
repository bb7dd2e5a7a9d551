//! The files of one run: the model, and beside it the checkpoint and a folder of sheets.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Checkpoint, Objective};
use crate::{files, model};

/// While it lives, no other run can have the same files.
pub struct RunFiles {
    pub model: PathBuf,
    pub checkpoint: PathBuf,
    pub sheets: PathBuf,
    lock: (PathBuf, File),
}

/// The system frees the lock however the process ends, so a file that is left behind does no harm.
fn lock(model: &Path) -> Result<(PathBuf, File)> {
    let path = model.with_file_name(format!(".{}.lock", model.file_stem().unwrap_or_default().display()));
    loop {
        let file = File::create(&path).with_context(|| format!("cannot write {}", model.display()))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another run is writing {}: wait for it, or choose another --out", model.display())
            }
            Err(TryLockError::Error(error)) => eprintln!("note: {} cannot be locked: {error}", model.display()),
            Ok(()) => {}
        }
        // The last holder may have removed the file after it was opened here.
        if same_file::Handle::from_path(&path).ok() == Some(same_file::Handle::from_file(file.try_clone()?)?) {
            return Ok((path, file));
        }
    }
}

impl RunFiles {
    pub fn claim(model: &Path) -> Result<Self> {
        ensure!(
            files::has_extension(model, "safetensors"),
            "--out must end in .safetensors, and {} does not",
            model.display()
        );
        let [checkpoint, sheets] = ["checkpoint", "sheets"].map(|extension| model.with_extension(extension));
        files::check_writable(model)?;
        files::check_writable(&checkpoint)?;
        if sheets.exists() {
            files::check_writable(&sheets.join("step.png"))?;
        }
        Ok(Self { lock: lock(model)?, model: model.into(), checkpoint, sheets })
    }

    pub fn check_unused(&self) -> Result<()> {
        let (model, checkpoint) = (self.model.display(), self.checkpoint.display());
        ensure!(!self.checkpoint.exists(), "{checkpoint} exists: add --resume to go on, or choose another --out");
        ensure!(!self.model.exists(), "{model} exists, and has no checkpoint: choose another --out");
        Ok(())
    }

    pub fn resume(&self) -> Result<Checkpoint> {
        let bytes = files::read(&self.checkpoint).context("there is no run to resume")?;
        let checkpoint = Checkpoint::from_bytes(&bytes).with_context(|| self.checkpoint.display().to_string())?;
        ensure!(
            !self.model.exists() || checkpoint.wrote(&files::read(&self.model)?),
            "{} has been replaced since {} was written, and resuming would overwrite it: move it away first",
            self.model.display(),
            self.checkpoint.display()
        );
        Ok(checkpoint)
    }

    /// Returns the bytes of the model's file, or of the adapter's.
    pub fn save(&self, checkpoint: &mut Checkpoint, objective: &dyn Objective) -> Result<Vec<u8>> {
        let bytes = objective.file(&checkpoint.progress.card, &checkpoint.state)?;
        let present = files::read(&self.model).ok().filter(|present| checkpoint.wrote(present));
        checkpoint.progress.models =
            [Some(&bytes), present.as_ref()].into_iter().flatten().map(|it| model::hash(it)).collect();
        files::write(&self.checkpoint, &checkpoint.to_bytes())?;
        files::write(&self.model, &bytes)?;
        Ok(bytes)
    }
}

impl Drop for RunFiles {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.lock.0);
    }
}
