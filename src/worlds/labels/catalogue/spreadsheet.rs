//! Finds the header and the rows of a table as spreadsheets save it, and the picture that each row names.

use anyhow::{Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};

use super::listing::is_picture_name;
use super::table::{FILE_COLUMN, Names, Row, Table, missing};
use super::words::{tidy, truth, value};

/// The header must be among this many of the first rows that are not empty.
const MAX_TITLE_ROWS: usize = 50;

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
        Ok((number, record))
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

fn start(text: &str, delimiter: u8, names: Names) -> Option<Start> {
    let mut above: Vec<(usize, StringRecord)> = Vec::new();
    for (number, cells) in records(text, delimiter).map_while(Result::ok).take(MAX_TITLE_ROWS) {
        let named = above.last().and_then(|(_, header)| header.iter().position(|cell| tidy(cell) == FILE_COLUMN));
        // With no extension to go by, only the first cell that is not empty can name the picture.
        let bare = cells.iter().position(|cell| !cell.is_empty());
        let bare = bare.filter(|&column| !matches!(names.find(&cells[column]), Ok(None)));
        let file_column = named.or_else(|| cells.iter().position(is_picture_name)).or(bare);
        match file_column {
            Some(file_column) if cells.len() > 1 || named.is_some() => {
                return Some(Start { delimiter, above, first: (number, cells), file_column });
            }
            _ => above.push((number, cells)),
        }
    }
    None
}

/// The reader takes a quote after a space for a letter.
fn without_spaces_before_quotes(text: &str) -> String {
    let mut pieces: Vec<_> = text.split('"').collect();
    let last = pieces.len() - 1;
    for outside in pieces[..last].iter_mut().step_by(2) {
        let trimmed = outside.trim_end_matches(' ');
        if trimmed.is_empty() || trimmed.ends_with([',', ';', '\t', '\n', '\r']) {
            *outside = trimmed;
        }
    }
    pieces.join("\"")
}

/// The reader lets an unclosed quote run on to the next quote, or to the end, and says nothing.
fn check_quotes(text: &str, delimiter: u8, names: Names) -> Result<()> {
    const END: &str = "\0";
    let is_row = |line: &str| {
        let mut cells = line.split(char::from(delimiter)).map(|cell| cell.trim().trim_matches('"'));
        line.ends_with(END) || cells.any(|cell| !matches!(names.find(cell), Ok(None)))
    };
    for record in records(&format!("{text}\n{END}"), delimiter) {
        let (number, cells) = record?;
        let swallows = cells.iter().any(|cell| cell.split(['\n', '\r']).skip(1).any(is_row));
        let swallows_end = cells.len() > 1 && cells.iter().next_back() == Some(END);
        ensure!(!swallows && !swallows_end, "row {number} opens a quote (\") and does not close it");
    }
    Ok(())
}

pub fn read(text: &str, names: Names) -> Result<Table> {
    let text = &without_spaces_before_quotes(text);
    let starts = b"\t;,".iter().filter_map(|&delimiter| start(text, delimiter, names));
    let width = |start: &Start| start.above.last().map_or(0, |(_, header)| header.len().min(start.first.1.len()));
    let start = starts.max_by_key(width);
    if text.contains('"') {
        check_quotes(text, start.as_ref().map_or(b',', |start| start.delimiter), names)?;
    }
    let Some(Start { delimiter, above, first, file_column }) = start else {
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
        columns.iter().any(|(_, heading)| truth(heading).is_none()) || tidy(header.as_slice()) == FILE_COLUMN,
        "row {header_number} should be the header, as it is above the first that names a picture in the folder, but it \
         names no columns of labels"
    );

    let mut rows = Vec::new();
    for record in records(text, delimiter).skip(above.len()) {
        let (number, cells) = record?;
        if cells == *header {
            continue;
        }
        let picture = names.picture_of_row(number, cells.get(file_column).unwrap_or_default())?;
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
        truth(heading).is_some() || rows.iter().any(|row| value(row.cell(*column)) == *heading)
    };
    if matches!(&above[..], [.., (_, title), _] if filled(title) >= filled(header)) && columns.iter().any(is_value) {
        return Err(missing(*header_number, header.get(file_column).unwrap_or_default()));
    }
    Table::new(names.table, columns, rows)
}
