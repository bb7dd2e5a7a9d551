//! Turns a table's columns into concepts: one for a column of yes and no, and one for each word of any other.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, bail, ensure};

use super::table::{Row, Table};
use crate::worlds::labels::vocabulary::MAX_LABELS;

/// Spreadsheets write TRUE and FALSE in the language of their user.
const YES: [&str; 10] = ["true", "yes", "y", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "✓"];
const NO: [&str; 9] = ["false", "no", "n", "falsch", "faux", "falso", "onwaar", "−1", "✗"];
const BLANK: [&str; 7] = ["", "-", "n/a", "#n/a", "na", "nan", "null"];

/// What a tidied cell says, if it says yes or no.
pub fn truth(cell: &str) -> Option<bool> {
    match number(cell) {
        Some(1.0) => Some(true),
        Some(0.0 | -1.0) => Some(false),
        _ => (YES.contains(&cell) || NO.contains(&cell)).then(|| YES.contains(&cell)),
    }
}

fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// The pictures that have each value of a column, as places among the table's rows. Blanks are under "".
type Values = BTreeMap<String, Vec<u32>>;

fn values(rows: &[Row], column: usize) -> Values {
    let mut values = Values::new();
    for (row, place) in rows.iter().zip(0..) {
        let cell = row.cell(column);
        values.entry(if BLANK.contains(&&*cell) { String::new() } else { cell }).or_default().push(place);
    }
    values
}

/// The pictures of which a column says yes, or `None` if it is not a column of yes and no.
fn yeses(heading: &str, values: &Values, rows: &[Row]) -> Result<Option<Vec<u32>>> {
    let filled = || values.iter().filter(|(value, _)| !value.is_empty());
    // A column whose only mark is a cross is a list of ticks.
    let meaning = |value: &str| truth(value).or((value == "x" && filled().count() == 1).then_some(true));
    let saying = |said| filled().filter(move |(value, _)| meaning(value) == said).flat_map(|(_, places)| places);
    let first_row = |places: &mut dyn Iterator<Item = &u32>| places.map(|&place| rows[place as usize].number).min();
    let [yes, no, other] = [Some(true), Some(false), None].map(|said| saying(said).count());
    if other > 0 {
        // 0 and 1 are also the first two of numbered classes, and "no" can be a word among others.
        let has_spelt_yes = filled().any(|(value, _)| value.len() > 1 && YES.contains(&value.as_str()));
        let has_word = filled().any(|(value, _)| number(value).is_none());
        if has_spelt_yes || (yes > 0 && yes + no >= if has_word { other } else { 9 * other }) {
            let odd = filled().filter(|(value, _)| meaning(value).is_none());
            let (row, value) =
                odd.map(|(value, places)| (first_row(&mut places.iter()), value)).min().expect("one is odd");
            bail!(
                "row {} has {value:?} under {heading:?}, where other rows have yes or no: correct it, or use words \
                 for all of that column",
                row.unwrap_or_default()
            );
        }
        return Ok(None);
    }
    if let Some(row) = values.get("").filter(|_| no > 0).and_then(|places| first_row(&mut places.iter())) {
        bail!(
            "row {row} has nothing under {heading:?}, where other rows say no: write yes or no there, or delete the row"
        );
    }
    let mut places: Vec<_> = saying(Some(true)).copied().collect();
    places.sort_unstable();
    Ok(Some(places))
}

/// The pictures of each concept, as places among the table's rows.
pub fn concepts(Table { columns, rows }: &Table, notes: &mut Vec<String>) -> Result<BTreeMap<String, Vec<u32>>> {
    ensure!(
        columns.len() <= MAX_LABELS,
        "there are {} columns of labels, and the limit is {MAX_LABELS}",
        columns.len()
    );
    // Each concept's heading, its word if it has one, and its pictures.
    let mut found: Vec<(&str, Option<String>, Vec<u32>)> = Vec::new();
    for (index, (column, heading)) in columns.iter().enumerate() {
        ensure!(columns[..index].iter().all(|(_, other)| other != heading), "two columns are headed {heading:?}");
        let mut values = values(rows, *column);
        if let Some(places) = yeses(heading, &values, rows)? {
            found.push((heading, None, places));
            continue;
        }
        values.remove("");
        if values.len() > 12 && 10 * values.len() > 9 * rows.len() {
            notes.push(format!("left out the column {heading:?}: nearly every row has a different value"));
            continue;
        }
        let words = values.len();
        ensure!(
            words <= MAX_LABELS,
            "the column {heading:?} has {words} different values, and the limit is {MAX_LABELS} labels"
        );
        found.extend(values.into_iter().map(|(word, places)| (heading.as_str(), Some(word), places)));
    }

    let mut uses: HashMap<String, usize> = HashMap::new();
    for (heading, word, _) in &found {
        *uses.entry(word.clone().unwrap_or(heading.to_string())).or_default() += 1;
    }
    let mut concepts = BTreeMap::new();
    for (heading, word, places) in found {
        let label = match word {
            None => heading.to_owned(),
            Some(word) if uses[&word] > 1 || number(&word).is_some() => format!("{heading} {word}"),
            Some(word) => word,
        };
        ensure!(!concepts.contains_key(&label), "two columns both give the label {label:?}: rename one");
        concepts.insert(label, places);
    }
    Ok(concepts)
}
