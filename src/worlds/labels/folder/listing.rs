//! The pictures under a folder, and the ways in which a table may name one.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;
use walkdir::{DirEntry, WalkDir};

use super::tidy;
use crate::files;

const EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "jfif", "webp"];

pub struct Entry {
    pub path: PathBuf,
    /// Below the folder, with `/` between its parts.
    name: String,
}

pub struct Listing {
    /// In order of name.
    pub pictures: Vec<Entry>,
    strays: Vec<PathBuf>,
    /// The pictures with each tidied file name, and with each such name less its extension.
    by_file_name: HashMap<String, Vec<usize>>,
}

pub fn is_picture_name(name: impl AsRef<Path>) -> bool {
    EXTENSIONS.iter().any(|extension| files::has_extension(name.as_ref(), extension))
}

/// What operating systems and archivers leave behind, including macOS's `._photo.jpg`, which is no picture.
fn is_litter(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() > 0 && (name.starts_with('.') || ["__MACOSX", "@eaDir", "Thumbs.db", "desktop.ini"].contains(&&*name))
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
        let (mut pictures, mut strays) = (Vec::new(), Vec::new());
        for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(|entry| !is_litter(entry)) {
            let entry = entry.with_context(|| format!("cannot list {}", folder.display()))?;
            if entry.file_type().is_file() && is_picture_name(entry.path()) {
                let parts: Vec<_> = entry.path().strip_prefix(folder)?.iter().map(|it| it.to_string_lossy()).collect();
                pictures.push(Entry { name: parts.join("/").nfc().collect(), path: entry.into_path() });
            } else if !entry.file_type().is_dir() {
                strays.push(entry.into_path());
            }
        }
        ensure!(!pictures.is_empty(), "there is no PNG, JPEG or WebP picture in {}", folder.display());
        pictures.sort_by(|a, b| a.name.cmp(&b.name));
        strays.sort();
        let mut by_file_name: HashMap<_, Vec<_>> = HashMap::new();
        for (index, Entry { name, .. }) in pictures.iter().enumerate() {
            let file_name = tidy(name.rsplit('/').next().unwrap_or(name));
            by_file_name.entry(without_extension(&file_name).to_owned()).or_default().push(index);
            by_file_name.entry(file_name).or_default().push(index);
        }
        Ok(Self { pictures, strays, by_file_name })
    }

    pub fn note_on_strays(&self, table: Option<&Path>) -> Vec<String> {
        let strays: Vec<_> =
            self.strays.iter().filter(|it| it.file_name() != table.and_then(Path::file_name)).collect();
        let note = |first: &&PathBuf| {
            format!("left out {} files that are not PNG, JPEG or WebP, such as {}", strays.len(), first.display())
        };
        strays.first().map(note).into_iter().collect()
    }

    /// Every folder on the way to a picture is a label of it.
    pub fn folder_labels(&self) -> BTreeMap<String, Vec<u32>> {
        let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (Entry { name, .. }, picture) in self.pictures.iter().zip(0..) {
            for label in name.rsplit('/').skip(1).map(tidy).filter(|label| !label.is_empty()) {
                let members = members.entry(label).or_default();
                if members.last() != Some(&picture) {
                    members.push(picture);
                }
            }
        }
        members
    }

    /// The picture that a cell names. The cell may leave out the extension or the first folders, or add folders above.
    pub fn find(&self, cell: &str) -> Result<Option<usize>> {
        let cell: String = cell.replace('\\', "/").trim_start_matches("./").nfc().collect();
        if let Ok(exact) = self.pictures.binary_search_by(|entry| entry.name.cmp(&cell)) {
            return Ok(Some(exact));
        }
        let file_name = tidy(cell.rsplit('/').next().unwrap_or(&cell));
        let mut found = self.by_file_name.get(&file_name).cloned().unwrap_or_default();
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
