//! Turns the columns of tables into labels: one for a column of yes and no, and one for each word or tag of any other.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, bail, ensure};

use super::layout::{Split, split_in};
use super::table::{Row, Table};
use super::words::{SEPARATORS, is_failure, list, number, spells_yes, tags, truth, truths, value};
use crate::worlds::labels::vocabulary::MAX_LABELS;

/// The pictures that have each label, as indices into the listing.
pub type Members = BTreeMap<String, Vec<u32>>;

/// Headings under which a comma always parts two tags.
const TAG_HEADINGS: [&str; 6] = ["tags", "tag", "labels", "keywords", "attributes", "classes"];
/// These part a cell only where each of its parts is a whole cell too, so `t-shirt/top` stays one.
const JOINERS: [char; 3] = ['/', '+', '&'];
/// More values than this that are each used once are names or sentences, and not labels.
const FEW: usize = 12;

/// The rows of all the tables, one for each picture that they name, in the order of the listing.
pub struct Rows<'a>(Vec<(&'a Table, &'a Row)>);

/// One column of all the tables.
struct Column<'a> {
    heading: &'a str,
    rows: &'a Rows<'a>,
    /// The pictures under each cell, as it is written.
    cells: BTreeMap<&'a str, Vec<u32>>,
}

impl<'a> Rows<'a> {
    pub fn new(tables: &'a [Table]) -> Result<Self> {
        let mut rows: Vec<_> = tables.iter().flat_map(|table| table.rows.iter().map(move |row| (table, row))).collect();
        rows.sort_by_key(|(_, row)| row.picture);
        for pair in rows.windows(2).filter(|pair| pair[0].1.picture == pair[1].1.picture) {
            let [(table, first), (other, second)] = [pair[0], pair[1]];
            let meanings = |(table, row): (&'a Table, &Row)| -> BTreeMap<_, _> {
                let cells = table.columns.iter().map(|(column, heading)| (heading, value(row.cell(*column))));
                cells.map(|(heading, value)| (heading, truth(&value).ok_or(value))).collect()
            };
            let [ours, theirs] = [pair[0], pair[1]].map(meanings);
            if let Some(heading) = ours.keys().chain(theirs.keys()).find(|it| ours.get(*it) != theirs.get(*it)) {
                let of = if table.path == other.path { String::new() } else { format!(" of {}", other.path.display()) };
                let (path, first, second) = (table.path.display(), first.number, second.number);
                bail!("{path}: rows {first} and {second}{of} name the same picture, and differ in {heading:?}");
            }
        }
        rows.dedup_by_key(|(_, row)| row.picture);
        Ok(Self(rows))
    }

    pub fn pictures(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|(_, row)| row.picture)
    }

    /// A table that lacks the column says nothing under it.
    fn column(&'a self, heading: &'a str) -> Column<'a> {
        let mut cells: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for run in self.0.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            if let Some((column, _)) = run[0].0.columns.iter().find(|(_, own)| own == heading) {
                run.iter().for_each(|(_, row)| cells.entry(row.cell(*column)).or_default().push(row.picture as u32));
            }
        }
        Column { heading, rows: self, cells }
    }
}

fn gather<'a>(cells: impl Iterator<Item = (Vec<String>, &'a Vec<u32>)>) -> Members {
    let mut members = Members::new();
    for (labels, pictures) in cells {
        labels.into_iter().for_each(|label| members.entry(label).or_default().extend(pictures));
    }
    members
}

impl Column<'_> {
    /// The pictures under each value. Blanks are under "".
    fn values(&self) -> Members {
        let mut values = gather(self.cells.iter().map(|(cell, pictures)| (vec![value(cell)], pictures)));
        // Among numbers and answers, `NA` is how R writes a blank. Among names it may be North America.
        let others: Vec<_> = values.keys().map(String::as_str).filter(|value| !["", "na"].contains(value)).collect();
        let has_names = truths(&others).iter().zip(&others).any(|(truth, it)| truth.is_none() && number(it).is_none());
        if !has_names && let Some(blanks) = values.remove("na") {
            values.entry(String::new()).or_default().extend(blanks);
        }
        values
    }

    /// The first of the rows of these pictures, as "file: row N".
    fn first_row(&self, pictures: &[u32]) -> String {
        let place = |picture: &u32| self.rows.0.binary_search_by_key(&(*picture as usize), |(_, row)| row.picture).ok();
        let rows = pictures.iter().filter_map(place).map(|place| self.rows.0[place]);
        let first = rows.min_by_key(|(table, row)| (&table.path, row.number));
        first.map(|(table, row)| format!("{}: row {}", table.path.display(), row.number)).unwrap_or_default()
    }

    /// The pictures of which it says yes, or `None` if it is not a column of yes and no.
    fn yeses(&self, values: &Members) -> Result<Option<Vec<u32>>> {
        let heading = self.heading;
        let filled: Vec<_> = values.keys().map(String::as_str).filter(|value| !value.is_empty()).collect();
        let meanings = truths(&filled);
        let saying = |said| filled.iter().zip(&meanings).filter(move |pair| *pair.1 == said).map(|(value, _)| *value);
        let count = |said| saying(said).map(|value| values[value].len()).sum::<usize>();
        let [yes, no, other] = [Some(true), Some(false), None].map(count);
        if let Some(odd) = saying(None).min_by_key(|value| values[*value].iter().min()) {
            // 0 and 1 are also the first two of numbered classes, and "no" can be a word among others.
            let has_word = filled.iter().any(|value| number(value).is_none());
            let is_mostly_answers = yes > 0 && yes + no >= if has_word { other } else { 9 * other };
            ensure!(
                !is_mostly_answers && !filled.iter().any(|value| spells_yes(value)),
                "{} has {odd:?} under {heading:?}, where other rows have yes or no: correct it, or use words for all \
                 of that column",
                self.first_row(&values[odd])
            );
            return Ok(None);
        }
        if let Some(blanks) = values.get("").filter(|_| no > 0) {
            bail!(
                "{} has nothing under {heading:?}, where other rows say no: write yes or no there, or delete the row",
                self.first_row(blanks)
            );
        }
        Ok(Some(saying(Some(true)).flat_map(|value| &values[value]).copied().collect()))
    }

    /// The pictures of each tag, or `None` if every cell is one word or name.
    fn tags(&self, values: &Members) -> Result<Option<Members>> {
        let are_cells = |parts: &[String]| parts.len() > 1 && parts.iter().all(|part| values.contains_key(part));
        let parts = |cell: &str| match list(cell) {
            Some(items) => items,
            None if are_cells(&tags(cell, &JOINERS)) => tags(cell, &JOINERS),
            None => tags(cell, &SEPARATORS),
        };
        if values.keys().all(|value| value.is_empty() || number(value).is_some()) && self.heading != "tags" {
            let is_unsure = |cell: &str| !cell.ends_with(",0") && are_cells(&tags(cell, &[',']));
            if let Some((cell, pictures)) = self.cells.iter().find(|(cell, _)| is_unsure(cell)) {
                bail!(
                    "{} has {cell:?} under {:?}, which may be one number or two: write a point for the comma, or a \
                     space after it",
                    self.first_row(pictures),
                    self.heading
                );
            }
            return Ok(None);
        }
        let lists: BTreeSet<_> = self.cells.keys().map(|cell| parts(cell)).collect();
        let mut uses: HashMap<&String, usize> = HashMap::new();
        lists.iter().flatten().for_each(|tag| *uses.entry(tag).or_default() += 1);
        let shows_tags = |list: &Vec<String>| {
            list.len() > 1 && (TAG_HEADINGS.contains(&self.heading) || list.iter().any(|tag| uses[tag] > 1))
        };
        let is_tags = lists.iter().any(shows_tags) || self.cells.keys().any(|cell| list(cell).is_some());
        Ok(is_tags.then(|| gather(self.cells.iter().map(|(cell, pictures)| (parts(cell), pictures)))))
    }
}

/// Leaves out the rarest tags where there are too many to learn. `source` says where they came from.
pub fn keep_common(tags: &mut Members, source: &str, notes: &mut Vec<String>) {
    let mut counts: Vec<_> = tags.values().map(Vec::len).collect();
    counts.sort_unstable_by(|a, b| b.cmp(a));
    let singles = counts.iter().filter(|&&count| count == 1).count();
    let least = counts.get(MAX_LABELS).map_or(if singles > FEW { 2 } else { 1 }, |count| count + 1);
    tags.retain(|_, pictures| pictures.len() >= least);
    if tags.len() < counts.len() {
        notes.push(format!(
            "left out {} tags of {source} that fewer than {least} pictures have",
            counts.len() - tags.len()
        ));
    }
}

/// The pictures that a column of `train` and `test` holds out.
fn held_out(values: &Members) -> Option<Vec<u32>> {
    let splits: Vec<_> = values.keys().map(|value| split_in(value).map(|(split, _)| split)).collect::<Option<_>>()?;
    let held = values.values().zip(&splits).filter(|(_, split)| **split == Split::HeldOut);
    splits.contains(&Split::Training).then(|| held.flat_map(|(pictures, _)| pictures).copied().collect())
}

/// What the tables say.
#[derive(Default)]
pub struct Reading {
    pub members: Members,
    pub held_out: Vec<u32>,
}

/// Columns whose heading `is_unwanted` are not read.
pub fn read(
    tables: &[Table],
    rows: &Rows,
    mut is_unwanted: impl FnMut(&str) -> bool,
    notes: &mut Vec<String>,
) -> Result<Reading> {
    let headings: BTreeSet<_> = tables.iter().flat_map(|table| &table.columns).map(|(_, heading)| heading).collect();
    let mut reading = Reading::default();
    // Each label's heading, its word if it has one, and its pictures.
    let mut found: Vec<(&str, Option<String>, Vec<u32>)> = Vec::new();
    for heading in headings.into_iter().filter(|heading| !is_unwanted(heading)) {
        let column = rows.column(heading);
        let mut words = column.values();
        if let Some((failure, pictures)) = words.iter().find(|(word, _)| is_failure(word)) {
            bail!("{} has {failure:?} under {heading:?}: mend the formula there", column.first_row(pictures));
        } else if let Some(pictures) = held_out(&words) {
            reading.held_out.extend(pictures);
            continue;
        } else if let Some(tags) = column.tags(&words)? {
            words = tags;
            keep_common(&mut words, &format!("{heading:?}"), notes);
        } else if let Some(pictures) = column.yeses(&words)? {
            found.push((heading, None, pictures));
            continue;
        } else if words.len() > FEW && 10 * words.len() > 9 * rows.0.len() {
            notes.push(format!("left out the column {heading:?}: nearly every row has a different value"));
            continue;
        }
        words.remove("");
        let count = words.len();
        ensure!(
            count <= MAX_LABELS,
            "the column {heading:?} has {count} different values, and the limit is {MAX_LABELS} labels"
        );
        if let Some(pictures) = words.get("na") {
            let row = column.first_row(pictures);
            notes.push(format!("{row} has NA under {heading:?}, which is ambiguous: it is kept as a name, so --leave-out it if it means no value"));
        }
        found.extend(words.into_iter().map(|(word, pictures)| (heading.as_str(), Some(word), pictures)));
    }

    let mut uses: HashMap<String, usize> = HashMap::new();
    for (heading, word, _) in &found {
        *uses.entry(word.clone().unwrap_or(heading.to_string())).or_default() += 1;
    }
    for (heading, word, pictures) in found {
        let label = match word {
            None => heading.to_owned(),
            Some(word) if uses[&word] > 1 || number(&word).is_some() => format!("{heading} {word}"),
            Some(word) => word,
        };
        ensure!(!reading.members.contains_key(&label), "two columns both give the label {label:?}: rename one");
        reading.members.insert(label, pictures);
    }
    Ok(reading)
}
