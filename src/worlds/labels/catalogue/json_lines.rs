//! A table of one JSON object a line, as Hugging Face's `metadata.jsonl`.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

use super::listing::is_picture_name;
use super::table::{FILE_COLUMN, Names, Row, Table};
use super::words::tidy;
use crate::worlds::labels::vocabulary::MAX_LABELS;

/// A value as a spreadsheet would hold it, unless it has parts that are no labels, as a box has.
fn cell(value: &Value) -> Option<String> {
    let is_tag = |item: &Value| item.is_string() || item.is_i64() || item.is_null();
    match value {
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.trim().into()),
        Value::Array(items) if !items.iter().all(is_tag) => None,
        Value::Object(_) => None,
        _ => Some(value.to_string()),
    }
}

pub fn read(text: &str, names: Names, notes: &mut Vec<String>) -> Result<Table> {
    // Each heading's place, and whether it holds labels.
    let mut headings: BTreeMap<String, (usize, bool)> = BTreeMap::new();
    let mut rows = Vec::new();
    for (line, number) in
        text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..).filter(|(line, _)| !line.trim().is_empty())
    {
        let object: Map<_, _> =
            serde_json::from_str(line).with_context(|| format!("row {number} is not one JSON object"))?;
        let mut fields: Vec<_> = object.into_iter().map(|(key, value)| (tidy(&key), value)).collect();
        let named = fields.iter().position(|(key, _)| key == FILE_COLUMN);
        let file = named.or_else(|| fields.iter().position(|(_, value)| value.as_str().is_some_and(is_picture_name)));
        let (_, file) = fields.remove(file.with_context(|| format!("row {number} has no \"{FILE_COLUMN}\""))?);
        let picture = names.picture_of_row(number, &cell(&file).unwrap_or_default())?;
        let mut cells = Vec::new();
        for (heading, value) in fields {
            let (next, text) = (headings.len(), cell(&value));
            ensure!(next <= MAX_LABELS, "row {number} has more keys than the limit of {MAX_LABELS} labels");
            let (place, holds_labels) = headings.entry(heading).or_insert((next, true));
            *holds_labels &= text.is_some();
            cells.resize(cells.len().max(*place + 1), String::new());
            cells[*place] = text.unwrap_or_default();
        }
        rows.push(Row { number, picture, cells: cells.into() });
    }
    ensure!(!rows.is_empty(), "it has no rows");
    let (columns, nested): (Vec<_>, Vec<_>) = headings.into_iter().partition(|(_, (_, holds_labels))| *holds_labels);
    notes.extend(
        nested.iter().map(|(heading, _)| format!("left out {heading:?}: it holds neither words nor a list of tags")),
    );
    Table::new(names.table, columns.into_iter().map(|(heading, (place, _))| (place, heading)).collect(), rows)
}
