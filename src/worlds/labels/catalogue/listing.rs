//! The files under a folder, and the ways in which a table may name a picture.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::words::tidy;
use crate::files;

const EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "jfif", "webp"];

pub struct Entry {
    pub path: PathBuf,
    /// Below the folder, with `/` between its parts.
    pub name: String,
}

pub struct Listing {
    folder: PathBuf,
    /// In order of name.
    pub pictures: Vec<Entry>,
    /// The files that are not pictures.
    pub others: BTreeSet<PathBuf>,
    /// The pictures with each tidied file name, and with each such name less its extension.
    by_file_name: HashMap<String, Vec<usize>>,
}

pub fn is_picture_name(name: impl AsRef<Path>) -> bool {
    EXTENSIONS.iter().any(|extension| files::has_extension(name.as_ref(), extension))
}

/// What operating systems and archivers leave behind, including macOS's `._photo.jpg`, which is no picture.
fn is_litter(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || ["__MACOSX", "@eaDir", "Thumbs.db", "desktop.ini"].contains(&&*name)
}

/// What `conjoin train` writes, which may be among the pictures that it reads.
fn is_from_training(path: &Path) -> bool {
    let is_sheet = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("step-"))
        && path.parent().is_some_and(|folder| files::has_extension(folder, "sheets"));
    is_sheet || ["safetensors", "checkpoint"].iter().any(|extension| files::has_extension(path, extension))
}

fn name_below(folder: &Path, path: &Path) -> String {
    let parts: Vec<_> = path.strip_prefix(folder).into_iter().flatten().map(|part| part.to_string_lossy()).collect();
    parts.join("/").nfc().collect()
}

fn without_extension(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// How many of their last parts two paths share.
fn shared_tail(first: &str, second: &str) -> usize {
    first.rsplit('/').zip(second.rsplit('/')).take_while(|(first, second)| tidy(first) == tidy(second)).count()
}

impl Listing {
    pub fn of(folder: &Path) -> Result<Self> {
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let (mut pictures, mut others) = (Vec::new(), BTreeSet::new());
        for entry in WalkDir::new(folder)
            .follow_links(true)
            .into_iter()
            .filter_entry(|it| it.depth() == 0 || !is_litter(it.path()))
        {
            let (path, is_file) = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => (entry.path().to_owned(), entry.file_type().is_file()),
                Err(error) => match error.path() {
                    Some(path) if is_litter(path) => continue,
                    Some(path) if path.is_symlink() && !path.exists() => bail!("{} is a broken link", path.display()),
                    _ => return Err(error).with_context(|| format!("cannot list {}", folder.display())),
                },
            };
            if is_from_training(&path) {
                continue;
            } else if is_file && is_picture_name(&path) {
                pictures.push(Entry { name: name_below(folder, &path), path });
            } else {
                others.insert(path);
            }
        }
        let instead =
            others.first().map(|other| format!(", only files such as {}", other.display())).unwrap_or_default();
        ensure!(!pictures.is_empty(), "there is no PNG, JPEG or WebP picture in {}{instead}", folder.display());
        pictures.sort_by(|a, b| a.name.cmp(&b.name));
        let mut by_file_name: HashMap<_, Vec<_>> = HashMap::new();
        for (index, Entry { name, .. }) in pictures.iter().enumerate() {
            let file_name = tidy(name.rsplit('/').next().unwrap_or(name));
            by_file_name.entry(without_extension(&file_name).to_owned()).or_default().push(index);
            by_file_name.entry(file_name).or_default().push(index);
        }
        Ok(Self { folder: folder.into(), pictures, others, by_file_name })
    }

    /// How the names of the pictures begin that are in a file's folder, or under it.
    pub fn beginning_at(&self, file: &Path) -> String {
        let name = name_below(&self.folder, file);
        name[..name.rfind('/').map_or(0, |slash| slash + 1)].into()
    }

    /// The picture that a cell names, in a table whose own pictures' names begin with `within`. The cell may leave out
    /// the extension or the first folders, or add folders above.
    pub fn find(&self, within: &str, cell: &str) -> Result<Option<usize>> {
        let cell: String = cell.replace('\\', "/").trim_start_matches("./").nfc().collect();
        for whole in [&format!("{within}{cell}"), &cell] {
            if let Ok(exact) = self.pictures.binary_search_by(|entry| entry.name.cmp(whole)) {
                return Ok(Some(exact));
            }
        }
        let file_name = tidy(cell.rsplit('/').next().unwrap_or(&cell));
        let mut found = self.by_file_name.get(&file_name).cloned().unwrap_or_default();
        found.retain(|&index| cell.starts_with("../") || self.pictures[index].name.starts_with(within));
        let spelt = |index: usize| {
            let name = self.pictures[index].name.as_str();
            if is_picture_name(&cell) { name } else { without_extension(name) }
        };
        let parts = |path: &str| path.split('/').count();
        found.retain(|&index| shared_tail(spelt(index), &cell) == parts(spelt(index)).min(parts(&cell)));
        let longest = found.iter().map(|&index| shared_tail(spelt(index), &cell)).max();
        found.retain(|&index| Some(shared_tail(spelt(index), &cell)) == longest);
        if let [first, second, ..] = found[..] {
            let [first, second] = [first, second].map(|index| &self.pictures[index].name);
            bail!("{cell:?} could be {first:?} or {second:?}: give its whole name");
        }
        Ok(found.pop())
    }
}
