//! Finds what labels a folder's pictures: tables if there are any, and otherwise folders and caption files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::columns::{self, Members, Rows};
use super::layout::{self, Split};
use super::listing::Listing;
use super::table::{Names, Table};
use super::{captions, json_lines, spreadsheet};
use crate::files;

/// Hugging Face's names for the table of an image folder.
const CUSTOMARY_TABLES: [&str; 2] = ["metadata.csv", "metadata.jsonl"];
const CAPTION_HEADINGS: [&str; 3] = ["text", "caption", "prompt"];

/// What is known of the pictures of a listing.
pub struct Labelling {
    pub members: Members,
    /// Each picture's split, or `None` if it is left out.
    pub splits: Vec<Option<Split>>,
    /// Where the labels came from, in words.
    pub source: String,
}

fn customary_tables(listing: &Listing) -> Result<Vec<PathBuf>> {
    let is_table = |path: &&PathBuf| {
        CUSTOMARY_TABLES.iter().any(|name| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)))
    };
    let tables: Vec<_> = listing.others.iter().filter(is_table).cloned().collect();
    if let Some(pair) = tables.windows(2).find(|pair| pair[0].parent() == pair[1].parent()) {
        bail!("there are both {} and {}: remove one, or name one with --labels", pair[0].display(), pair[1].display());
    }
    Ok(tables)
}

fn read_table(listing: &Listing, path: &Path, within: &str, notes: &mut Vec<String>) -> Result<Table> {
    let (text, names) = (files::read_text(path)?, Names { listing, table: path, within });
    let is_json = ["jsonl", "ndjson", "json"].iter().any(|extension| files::has_extension(path, extension));
    let table = if is_json { json_lines::read(&text, names, notes) } else { spreadsheet::read(&text, names) };
    table.with_context(|| path.display().to_string())
}

fn tables(listing: &Listing, chosen: Option<&Path>, notes: &mut Vec<String>) -> Result<Vec<Table>> {
    if let Some(path) = chosen {
        return Ok(vec![read_table(listing, path, "", notes)?]);
    }
    customary_tables(listing)?
        .iter()
        .map(|path| read_table(listing, path, &listing.beginning_at(path), notes))
        .collect()
}

/// Each picture's caption as it is written, from a table's column of captions or else from the file beside it.
pub fn sentences(listing: &Listing, chosen_table: Option<&Path>, notes: &mut Vec<String>) -> Result<Vec<String>> {
    let read = |path: Option<PathBuf>| path.as_deref().map_or(Ok(String::new()), files::read_text);
    let mut texts = captions::find(listing).into_iter().map(read).collect::<Result<Vec<_>>>()?;
    for table in tables(listing, chosen_table, notes)? {
        let column = table.columns.iter().find(|(_, heading)| CAPTION_HEADINGS.contains(&&**heading));
        let (column, _) = column.or(table.columns.first().filter(|_| table.columns.len() == 1)).with_context(|| {
            format!("{} has no column of captions: head it {}", table.path.display(), CAPTION_HEADINGS.join(", or "))
        })?;
        table.rows.iter().for_each(|row| texts[row.picture] = row.cell(*column).into());
    }
    Ok(texts)
}

pub fn read(
    listing: &Listing,
    chosen_table: Option<&Path>,
    is_unwanted: impl FnMut(&str) -> bool,
    notes: &mut Vec<String>,
) -> Result<Labelling> {
    let tables = tables(listing, chosen_table, notes)?;
    let captions = if tables.is_empty() { captions::find(listing) } else { Vec::new() };
    let has_captions = captions.iter().any(Option::is_some);
    let layout = layout::read(listing.pictures.iter().map(|entry| entry.name.as_str()), has_captions);

    let mut unread = listing.others.clone();
    unread.retain(|path| tables.iter().all(|table| table.path.file_name() != path.file_name()));
    captions.iter().flatten().for_each(|caption| _ = unread.remove(caption));
    if let Some(first) = unread.first() {
        notes.push(format!(
            "left out {} files that are not PNG, JPEG or WebP, such as {}",
            unread.len(),
            first.display()
        ));
    }

    let Some(first) = tables.first() else {
        let mut members = captions::read(&captions, notes)?;
        for ((_, labels), picture) in layout.iter().zip(0..) {
            labels.iter().for_each(|label| members.entry(label.clone()).or_default().push(picture));
        }
        let source = if has_captions { "caption files and folder names" } else { "folder names" }.into();
        return Ok(Labelling { members, splits: layout.iter().map(|(split, _)| Some(*split)).collect(), source });
    };
    let rows = Rows::new(&tables)?;
    let reading = columns::read(&tables, &rows, is_unwanted, notes)?;
    let mut splits = vec![None; layout.len()];
    // A picture that a table names is wanted, wherever it lies.
    let split = |picture: usize| if layout[picture].0 == Split::HeldOut { Split::HeldOut } else { Split::Training };
    rows.pictures().for_each(|picture| splits[picture] = Some(split(picture)));
    reading.held_out.iter().for_each(|&picture| splits[picture as usize] = Some(Split::HeldOut));
    let unnamed = splits.iter().filter(|split| split.is_none()).count();
    if unnamed > 0 {
        notes.push(format!("left out {unnamed} pictures that no table names"));
    }
    let others = if tables.len() > 1 { format!(" and {} more", tables.len() - 1) } else { String::new() };
    Ok(Labelling { members: reading.members, splits, source: format!("{}{others}", first.path.display()) })
}
