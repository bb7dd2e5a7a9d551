//! Finds the header and the rows of a table as spreadsheets save it, and the picture that each row names.

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};

use super::listing::{Listing, is_picture_name};
use super::{columns, tidy};

/// The header must be among this many of the first rows that are not empty.
const MAX_TITLE_ROWS: usize = 50;
/// Hugging Face's name for the column of pictures.
const FILE_COLUMN: &str = "file_name";

pub struct Row {
    /// As a spreadsheet or an editor numbers it.
    pub number: usize,
    /// An index into the listing.
    pub picture: usize,
    cells: StringRecord,
}

pub struct Table {
    /// The place and the tidied heading of every column of labels.
    pub columns: Vec<(usize, String)>,
    /// In the order of the listing.
    pub rows: Vec<Row>,
}

impl Row {
    pub fn cell(&self, column: usize) -> String {
        tidy(self.cells.get(column).unwrap_or_default()).trim_end_matches('.').into()
    }
}

/// The rows that are not empty, with their numbers.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Result<(usize, StringRecord)>> {
    let mut builder = ReaderBuilder::new();
    let reader = builder.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    // The reader's own line count skips the empty lines before a row.
    let (mut counted, mut number) = (0, 1);
    let numbered = reader.from_reader(text.as_bytes()).into_records().map(move |record| {
        let record = record?;
        let offset = record.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[offset..].trim_start_matches(['\r', '\n']).len();
        let passed = &text[counted..start];
        (counted, number) = (start, number + passed.matches('\n').count().max(passed.matches('\r').count()));
        // A quote after a space is not a quote to the reader.
        let unquoted =
            record.iter().map(|cell| cell.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(cell));
        Ok((number, unquoted.collect::<StringRecord>()))
    });
    numbered.filter(|row| !matches!(row, Ok((_, cells)) if cells.as_slice().is_empty()))
}

/// How a table begins.
struct Start {
    delimiter: u8,
    /// Rows above the first that names a picture; the last of them is the header.
    above: Vec<(usize, StringRecord)>,
    first: (usize, StringRecord),
    file_column: usize,
}

fn start(text: &str, delimiter: u8, listing: &Listing) -> Option<Start> {
    let mut above: Vec<(usize, StringRecord)> = Vec::new();
    for (number, cells) in records(text, delimiter).map_while(Result::ok).take(MAX_TITLE_ROWS) {
        let named = above.last().and_then(|(_, header)| header.iter().position(|cell| tidy(cell) == FILE_COLUMN));
        // With no extension to go by, only the first cell that is not empty can name the picture.
        let bare = cells.iter().position(|cell| !cell.is_empty());
        let bare = bare.filter(|&column| !matches!(listing.find(&cells[column]), Ok(None)));
        let file_column = named.or_else(|| cells.iter().position(is_picture_name)).or(bare);
        match file_column {
            Some(file_column) if cells.len() > 1 => {
                return Some(Start { delimiter, above, first: (number, cells), file_column });
            }
            _ => above.push((number, cells)),
        }
    }
    None
}

fn missing(row: usize, name: &str) -> anyhow::Error {
    anyhow::anyhow!("row {row}: there is no PNG, JPEG or WebP picture {name:?} in the folder")
}

pub fn read(text: &str, listing: &Listing) -> Result<Table> {
    let starts = [b'\t', b';', b','].into_iter().filter_map(|delimiter| start(text, delimiter, listing));
    let width = |start: &Start| start.above.last().map_or(0, |(_, header)| header.len().min(start.first.1.len()));
    let Some(Start { delimiter, above, first, file_column }) = starts.max_by_key(width) else {
        bail!(
            "no row names a picture and its labels: the first column, or one headed {FILE_COLUMN}, must hold file \
             names, with commas, semicolons or tabs between the columns"
        );
    };
    let Some((header_number, header)) = above.last() else {
        bail!("row {} names a picture, and there is no header above it to name the columns", first.0);
    };
    let headings = header.iter().map(tidy).enumerate();
    let columns: Vec<_> = headings.filter(|(column, heading)| *column != file_column && !heading.is_empty()).collect();
    ensure!(
        !columns.is_empty() && !columns.iter().all(|(_, heading)| columns::truth(heading).is_some()),
        "row {header_number} should be the header, as it is above the first that names a picture in the folder, but it \
         names no columns of labels"
    );

    let mut rows = Vec::new();
    for record in records(text, delimiter).skip(above.len()) {
        let (number, cells) = record?;
        if cells == *header {
            continue;
        }
        let name = cells.get(file_column).unwrap_or_default();
        ensure!(!name.is_empty(), "row {number} names no picture");
        let picture = listing.find(name).with_context(|| format!("row {number}"))?;
        let picture = picture.ok_or_else(|| missing(number, name))?;
        // A column of row numbers before the pictures' has no heading, and means nothing.
        let is_unheaded = |&(column, cell): &(usize, &str)| {
            let is_counter = column < file_column && cell.parse::<u64>().is_ok();
            column != file_column && !cell.is_empty() && !is_counter && header.get(column).is_none_or(str::is_empty)
        };
        if let Some((column, cell)) = cells.iter().enumerate().find(is_unheaded) {
            bail!("row {number} has {cell:?} in column {}, which has no heading in row {header_number}", column + 1);
        }
        rows.push(Row { number, picture, cells });
    }
    // A first row whose picture is missing looks like a header, below a title that is the real header.
    let filled = |cells: &StringRecord| cells.iter().filter(|cell| !cell.is_empty()).count();
    let is_value = |(column, heading): &(usize, String)| {
        columns::truth(heading).is_some() || rows.iter().any(|row| row.cell(*column) == *heading)
    };
    if matches!(&above[..], [.., (_, title), _] if filled(title) >= filled(header)) && columns.iter().any(is_value) {
        return Err(missing(*header_number, header.get(file_column).unwrap_or_default()));
    }
    rows.sort_by_key(|row| row.picture);
    for pair in rows.windows(2).filter(|pair| pair[0].picture == pair[1].picture) {
        let meaning = |row: &Row, column| columns::truth(&row.cell(column)).ok_or_else(|| row.cell(column));
        if let Some((_, heading)) = columns.iter().find(|(it, _)| meaning(&pair[0], *it) != meaning(&pair[1], *it)) {
            bail!("rows {} and {} name the same picture, and differ in {heading:?}", pair[0].number, pair[1].number);
        }
    }
    rows.dedup_by_key(|row| row.picture);
    Ok(Table { columns, rows })
}
