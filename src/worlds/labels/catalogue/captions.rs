//! Tags in a text file beside each picture, as kohya's scripts and the taggers for them write.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;

use super::columns::{Members, keep_common};
use super::listing::{Entry, Listing};
use super::words::{SEPARATORS, tags};
use crate::files;

const EXTENSIONS: [&str; 2] = ["txt", "caption"];

/// Each picture's caption file: `001.txt` or `001.png.txt`.
pub fn find(listing: &Listing) -> Vec<Option<PathBuf>> {
    let texts = listing.others.iter().filter(|path| EXTENSIONS.iter().any(|it| files::has_extension(path, it)));
    let texts: HashMap<_, _> = texts.map(|path| (path.with_extension(""), path)).collect();
    let beside =
        |Entry { path, .. }: &Entry| texts.get(path).or(texts.get(&path.with_extension(""))).map(PathBuf::from);
    listing.pictures.iter().map(beside).collect()
}

pub fn read(captions: &[Option<PathBuf>], notes: &mut Vec<String>) -> Result<Members> {
    let mut members = Members::new();
    for (caption, picture) in captions.iter().zip(0..) {
        let text = caption.as_deref().map(files::read_text).transpose()?.unwrap_or_default();
        for tag in tags(&text.replace(['"', '“', '”'], "").replace('\t', ","), &SEPARATORS) {
            members.entry(tag).or_default().push(picture);
        }
    }
    let without = captions.iter().filter(|caption| caption.is_none()).count();
    if (1..captions.len()).contains(&without) {
        notes.push(format!("{without} pictures have no caption file, and so no tags"));
    }
    keep_common(&mut members, "the captions", notes);
    Ok(members)
}
