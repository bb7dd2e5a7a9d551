//! A table of labels, whatever file it came from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use csv::StringRecord;

use super::listing::Listing;
use crate::worlds::labels::vocabulary::MAX_LABELS;

/// Hugging Face's name for the column of pictures.
pub const FILE_COLUMN: &str = "file_name";

pub struct Row {
    /// As a spreadsheet or an editor numbers it.
    pub number: usize,
    /// An index into the listing.
    pub picture: usize,
    pub cells: StringRecord,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }
}

pub struct Table {
    pub path: PathBuf,
    /// The place and the tidied heading of every column of labels.
    pub columns: Vec<(usize, String)>,
    pub rows: Vec<Row>,
}

impl Table {
    pub fn new(path: &Path, columns: Vec<(usize, String)>, rows: Vec<Row>) -> Result<Self> {
        ensure!(
            columns.len() <= MAX_LABELS,
            "there are {} columns of labels, and the limit is {MAX_LABELS}",
            columns.len()
        );
        for (index, (_, heading)) in columns.iter().enumerate() {
            ensure!(columns[..index].iter().all(|(_, other)| other != heading), "two columns are headed {heading:?}");
        }
        Ok(Self { path: path.into(), columns, rows })
    }
}

/// The pictures, as one table names them.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub listing: &'a Listing,
    pub table: &'a Path,
    /// How the names of the table's own pictures begin.
    pub within: &'a str,
}

impl Names<'_> {
    pub fn find(self, cell: &str) -> Result<Option<usize>> {
        self.listing.find(self.within, cell)
    }

    pub fn picture_of_row(self, number: usize, cell: &str) -> Result<usize> {
        ensure!(!cell.is_empty(), "row {number} names no picture");
        self.find(cell).with_context(|| format!("row {number}"))?.ok_or_else(|| missing(number, cell))
    }
}

pub fn missing(row: usize, name: &str) -> anyhow::Error {
    anyhow::anyhow!("row {row}: there is no PNG, JPEG or WebP picture {name:?} in the folder")
}
