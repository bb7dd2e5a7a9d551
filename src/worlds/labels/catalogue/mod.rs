//! Which labels hold of which pictures, read from a folder as people and other tools lay it out.

mod captions;
mod columns;
mod json_lines;
mod layout;
mod listing;
mod sources;
mod spreadsheet;
mod table;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::layout::Split;
use self::listing::Listing;
use self::sources::Labelling;
use self::words::tidy;
use super::vocabulary::{Labels, MAX_LABELS};

/// Labels and notes are named in a summary up to this many.
const MAX_NAMED: usize = 12;

#[derive(Debug, Default, PartialEq)]
pub struct Catalogue {
    /// Those to train on, and then those that are held out.
    pub paths: Vec<PathBuf>,
    pub training: usize,
    /// In alphabetical order, as is each split, so that the order of a table's rows and columns changes nothing.
    pub labels: Vec<String>,
    /// For each label, the pictures that have it, in order.
    members: Vec<Vec<u32>>,
    /// Where the labels came from, in words.
    pub source: String,
    /// What was left out, for the user to see.
    pub notes: Vec<String>,
}

/// The first few of a list, and how many more there are.
pub fn abridged(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().checked_sub(MAX_NAMED).filter(|&more| more > 0).map(|more| format!("and {more} more"));
    items.take(MAX_NAMED).chain(more).collect::<Vec<_>>().join(", ")
}

/// The pictures to train on, and those to judge on, as indices into the listing.
fn divide(
    Labelling { members, splits, .. }: &Labelling,
    listing: &Listing,
    notes: &mut Vec<String>,
) -> [Vec<usize>; 2] {
    let of = |split| (0..splits.len()).filter(|&picture| splits[picture] == Some(split)).collect::<Vec<_>>();
    let [training, mut held_out, outside] = [Split::Training, Split::HeldOut, Split::Outside].map(of);
    if let Some(&first) = outside.first() {
        let (count, first) = (outside.len(), listing.pictures[first].path.display());
        notes.push(format!("left out {count} pictures that are beside the splits and in none, such as {first}"));
    }
    if training.is_empty() {
        notes.push("there is no split for training, so all the pictures are trained on".into());
        return [held_out, Vec::new()];
    }
    // A test split is often published without its labels.
    let mut is_labelled = vec![false; splits.len()];
    let is_of_all = |pictures: &&Vec<u32>| {
        let taught = pictures.iter().filter(|&&picture| splits[picture as usize] == Some(Split::Training));
        taught.count() >= training.len()
    };
    members
        .values()
        .filter(|pictures| !is_of_all(pictures))
        .flatten()
        .for_each(|&picture| is_labelled[picture as usize] = true);
    if training.iter().all(|&picture| is_labelled[picture]) {
        let unlabelled = held_out.extract_if(.., |picture| !is_labelled[*picture]).count();
        notes.extend((unlabelled > 0).then(|| format!("left out {unlabelled} held-out pictures that have no label")));
    }
    [training, held_out]
}

impl Catalogue {
    /// `table` is the user's choice of one. `unwanted` names labels, or columns, to leave out.
    pub fn read(folder: &Path, table: Option<&Path>, unwanted: &[String]) -> Result<Self> {
        let (listing, mut notes) = (Listing::of(folder)?, Vec::new());
        let mut unwanted: Vec<_> = unwanted.iter().map(|name| (tidy(name), false)).collect();
        let mut is_unwanted = |name: &str| {
            let matches = unwanted.iter_mut().filter(|(unwanted, _)| unwanted == name);
            matches.map(|(_, is_found)| *is_found = true).count() > 0
        };
        let labelling = sources::read(&listing, table, &mut is_unwanted, &mut notes)?;
        let splits = divide(&labelling, &listing, &mut notes);
        let (training, order) = (splits[0].len(), splits.concat());
        let mut places = vec![None; listing.pictures.len()];
        order.iter().zip(0..).for_each(|(&picture, place)| places[picture] = Some(place));

        let paths = order.iter().map(|&picture| listing.pictures[picture].path.clone()).collect();
        let mut catalogue = Self { paths, training, source: labelling.source, notes, ..Self::default() };
        let [mut of_none, mut of_all] = [Vec::new(), Vec::new()];
        for (label, pictures) in labelling.members.into_iter().filter(|(label, _)| !is_unwanted(label)) {
            let mut members: Vec<u32> = pictures.iter().filter_map(|&picture| places[picture as usize]).collect();
            members.sort_unstable();
            members.dedup();
            match members.partition_point(|&picture| (picture as usize) < training) {
                0 => of_none.push(label),
                count if count == training => of_all.push(label),
                _ => {
                    catalogue.labels.push(label);
                    catalogue.members.push(members);
                }
            }
        }
        for (labels, which) in [(of_none, "no"), (of_all, "every")] {
            if !labels.is_empty() {
                let labels = abridged(labels.iter().map(|label| format!("{label:?}")));
                catalogue.notes.push(format!("left out {labels}, which {which} training picture has"));
            }
        }
        let (count, names) = (catalogue.labels.len(), abridged(catalogue.labels.iter().cloned()));
        if let Some((name, _)) = unwanted.iter().find(|(_, is_found)| !is_found) {
            anyhow::bail!("there is no label or column {name:?} to leave out: the labels are {names}");
        }
        ensure!(count <= MAX_LABELS, "there are {count} labels, and the limit is {MAX_LABELS}");
        Ok(catalogue)
    }

    /// All of a folder's pictures, with no labels, and the caption of each.
    pub fn with_captions(folder: &Path, table: Option<&Path>) -> Result<(Self, Vec<String>)> {
        let (listing, mut notes) = (Listing::of(folder)?, Vec::new());
        let captions = sources::sentences(&listing, table, &mut notes)?;
        let paths: Vec<_> = listing.pictures.into_iter().map(|entry| entry.path).collect();
        Ok((Self { training: paths.len(), paths, notes, ..Self::default() }, captions))
    }

    /// Pictures of each of these classes in turn.
    pub fn of_classes(paths: Vec<PathBuf>, labels: Vec<String>) -> Self {
        let members = (0..labels.len() as u32).map(|first| (first..paths.len() as u32).step_by(labels.len()).collect());
        Self { training: paths.len(), members: members.collect(), paths, labels, ..Self::default() }
    }

    /// Forgets the labels that are not `wanted`, and returns them.
    pub fn keep_labels(&mut self, wanted: &[String]) -> Vec<String> {
        let pairs = std::mem::take(&mut self.labels).into_iter().zip(std::mem::take(&mut self.members));
        let (kept, others): (Vec<_>, Vec<_>) = pairs.partition(|(label, _)| wanted.contains(label));
        (self.labels, self.members) = kept.into_iter().unzip();
        others.into_iter().map(|(label, _)| label).collect()
    }

    pub fn forget_held_out(&mut self) {
        self.members = (0..self.labels.len()).map(|label| self.taught(label).to_vec()).collect();
        self.paths.truncate(self.training);
    }

    pub fn vocabulary(&self) -> Labels {
        Labels::new(self.labels.clone()).with_unseen(&self.unseen_pairs())
    }

    /// A SHA-256 of which training pictures have each label.
    pub fn digest(&self) -> String {
        let members: Vec<_> = self.labels.iter().enumerate().map(|(label, name)| (name, self.taught(label))).collect();
        crate::model::hash(&serde_json::to_vec(&members).expect("lists are JSON"))
    }

    pub fn held_out(&self) -> Range<usize> {
        self.training..self.paths.len()
    }

    /// The training pictures that have a label.
    pub fn taught(&self, label: usize) -> &[u32] {
        let members = &self.members[label];
        &members[..members.partition_point(|&picture| (picture as usize) < self.training)]
    }

    pub fn holds(&self, label: usize, picture: usize) -> bool {
        self.members[label].binary_search(&(picture as u32)).is_ok()
    }

    /// Whether each label holds of a picture.
    pub fn truths(&self, picture: usize) -> Vec<bool> {
        (0..self.labels.len()).map(|label| self.holds(label, picture)).collect()
    }

    /// The pairs of labels that no training picture has both of.
    pub fn unseen_pairs(&self) -> Vec<[usize; 2]> {
        let as_bits = |label| {
            let mut bits = vec![0u64; self.training.div_ceil(64)];
            self.taught(label).iter().for_each(|&picture| bits[picture as usize / 64] |= 1 << (picture % 64));
            bits
        };
        let sets: Vec<_> = (0..self.labels.len()).map(as_bits).collect();
        let pairs = (0..sets.len()).flat_map(|a| (a + 1..sets.len()).map(move |b| [a, b]));
        pairs.filter(|&[a, b]| sets[a].iter().zip(&sets[b]).all(|(a, b)| a & b == 0)).collect()
    }

    /// Whether every training picture has exactly one label, as in a set of classes.
    pub fn is_exclusive(&self) -> bool {
        let mut counts = vec![0; self.training];
        (0..self.labels.len()).flat_map(|label| self.taught(label)).for_each(|&picture| counts[picture as usize] += 1);
        counts.iter().all(|&count| count == 1)
    }
}
