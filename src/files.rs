//! Reading and writing files, with errors that name them.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

/// No model, checkpoint, mixture or PNG of ours comes near this.
const MAX_BYTES: u64 = 1 << 30;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let cannot = || format!("cannot read {}", path.display());
    let metadata = std::fs::metadata(path).with_context(cannot)?;
    ensure!(metadata.is_file(), "{} is not a file", path.display());
    ensure!(metadata.len() <= MAX_BYTES, "{} is larger than the limit of 1 GiB", path.display());
    std::fs::read(path).with_context(cannot)
}

pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let row = 1 + text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().matches('\n').count();
        bail!("{}: row {row} is not UTF-8 text; save the file as UTF-8 (\"CSV UTF-8\" in Excel)", path.display());
    }
    Ok(text.into_owned())
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The folder that holds a file, created if need be.
pub fn folder_for(path: &Path) -> Result<&Path> {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create the folder {}", folder.display()))?;
    ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
    Ok(folder)
}

/// Leaves the old file or the new one, whole, whenever the process or the machine stops.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = folder_for(path)?;
    let write = || -> std::io::Result<()> {
        // Made by hand because a plain temporary file is readable by its owner alone.
        let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        draft.write_all(bytes)?;
        draft.as_file().sync_data()?;
        draft.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Fails now if [`write`] would fail later for want of a folder or of permission.
pub fn check_writable(path: &Path) -> Result<()> {
    let cannot = || format!("cannot write {}", path.display());
    tempfile::tempfile_in(folder_for(path)?).with_context(cannot)?;
    match path.metadata() {
        Ok(metadata) if metadata.permissions().readonly() => bail!("{}: it is read-only", cannot()),
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error).with_context(cannot),
        _ => Ok(()),
    }
}

/// Whether two paths lead to one file that exists, by whatever links.
pub fn are_same(first: &Path, second: &Path) -> bool {
    first.is_file() && second.is_file() && same_file::is_same_file(first, second).unwrap_or(false)
}
