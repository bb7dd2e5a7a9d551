//! A folder of the user's own pictures, labelled by its sub-folders or by a table.

mod columns;
mod decode;
mod listing;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;

use self::listing::Listing;
use super::vocabulary::Labels;
use crate::files;
use crate::networks::{Alphabet, Card, Condition, Pixels};
use crate::random::Random;
use crate::sampling::{Defaults, Method};
use crate::training::examples::{Example, Examples, Probe};
use crate::training::presets::Preset;
use crate::worlds::AnyVocabulary;
use crate::worlds::labels::vocabulary::MAX_LABELS;

/// All the pictures stay in memory, at three bytes a pixel.
const MAX_BYTES: usize = 8 << 30;
const DEFAULT_SIZE: usize = 64;
/// Hugging Face's name for the table of an image folder.
const CUSTOMARY_TABLE: &str = "metadata.csv";

/// Which concepts hold of which pictures.
#[derive(Debug, Default, PartialEq)]
pub struct Catalogue {
    pub paths: Vec<PathBuf>,
    /// In alphabetical order, as is `paths`, so that the order of a table's rows and columns changes nothing.
    pub labels: Vec<String>,
    /// For each label, the pictures that have it, in order.
    members: Vec<Vec<u32>>,
    /// What was left out, for the user to see.
    pub notes: Vec<String>,
}

/// Names that differ only in letter case, spacing or the encoding of an accent are one name.
fn tidy(name: &str) -> String {
    name.nfkc().collect::<String>().to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Catalogue {
    pub fn read(folder: &Path, table: Option<&Path>) -> Result<Self> {
        let mut listing = Listing::of(folder)?;
        let customary = folder.join(CUSTOMARY_TABLE);
        let table = table.or(customary.is_file().then_some(&customary));
        let mut notes = listing.note_on_strays(table);
        let (pictures, mut members) = match table {
            Some(path) => {
                let text = files::read_text(path)?;
                let table = table::read(&text, &listing).with_context(|| path.display().to_string())?;
                let members = columns::concepts(&table, &mut notes).with_context(|| path.display().to_string())?;
                (table.rows.iter().map(|row| row.picture).collect(), members)
            }
            None => ((0..listing.pictures.len()).collect::<Vec<_>>(), listing.folder_labels()),
        };
        if pictures.len() < listing.pictures.len() {
            notes.push(format!(
                "left out {} pictures that the table does not name",
                listing.pictures.len() - pictures.len()
            ));
        }
        members.retain(|label, members| {
            let tells_apart = (1..pictures.len()).contains(&members.len());
            if !tells_apart {
                notes.push(format!(
                    "left out {label:?}: {} picture has it",
                    if members.is_empty() { "no" } else { "every" }
                ));
            }
            tells_apart
        });
        ensure!(
            !members.is_empty(),
            "no label tells the pictures in {} apart: sort them into sub-folders, or give --labels a table with a \
             column of yes and no or of words",
            folder.display()
        );
        ensure!(members.len() <= MAX_LABELS, "there are {} labels, and the limit is {MAX_LABELS}", members.len());
        let paths = pictures.into_iter().map(|index| std::mem::take(&mut listing.pictures[index].path)).collect();
        let (labels, members) = BTreeMap::into_iter(members).unzip();
        Ok(Self { paths, labels, members, notes })
    }

    pub fn vocabulary(&self) -> AnyVocabulary {
        Labels { labels: self.labels.clone() }.into()
    }

    pub fn count(&self, label: usize) -> usize {
        self.members[label].len()
    }

    /// Whether each label holds of a picture.
    pub fn truths(&self, picture: usize) -> Vec<bool> {
        self.members.iter().map(|members| members.binary_search(&(picture as u32)).is_ok()).collect()
    }

    /// The pairs of labels that no picture has both of.
    pub fn unseen_pairs(&self) -> Vec<[usize; 2]> {
        let as_bits = |members: &Vec<u32>| {
            let mut bits = vec![0u64; self.paths.len().div_ceil(64)];
            members.iter().for_each(|&picture| bits[picture as usize / 64] |= 1 << (picture % 64));
            bits
        };
        let sets: Vec<_> = self.members.iter().map(as_bits).collect();
        let pairs = (0..sets.len()).flat_map(|a| (a + 1..sets.len()).map(move |b| [a, b]));
        pairs.filter(|&[a, b]| sets[a].iter().zip(&sets[b]).all(|(a, b)| a & b == 0)).collect()
    }

    /// Whether every picture has exactly one label, as in a set of classes.
    pub fn is_exclusive(&self) -> bool {
        let labels = self.members.iter().map(Vec::len).sum::<usize>();
        labels == self.paths.len() && self.unseen_pairs().len() == self.labels.len() * (self.labels.len() - 1) / 2
    }
}

/// A catalogue's pictures, in memory at one size.
pub struct Folder {
    pub catalogue: Catalogue,
    pub size: usize,
    rgb: Vec<u8>,
}

impl Folder {
    /// With no `size`, it is that of the pictures, from 16 to 64.
    pub fn load(catalogue: Catalogue, size: Option<usize>) -> Result<Self> {
        let count = catalogue.paths.len();
        let bytes = |size: usize| count * 3 * size * size;
        let check_memory = |size: usize| {
            let gibibytes = bytes(size) as f64 / f64::from(1 << 30);
            ensure!(
                bytes(size) <= MAX_BYTES,
                "{count} pictures at {size}×{size} take {gibibytes:.1} GiB, and the limit is 8: choose a smaller --size"
            );
            Ok(())
        };
        size.map_or(Ok(()), check_memory)?;
        // Headers first, so that one picture past the limit does not wait for all the others to be decoded.
        let mut sides = decode::each(&catalogue.paths, decode::shorter_side)?;
        let size = size.unwrap_or_else(|| (*sides.select_nth_unstable(count / 2).1).clamp(16, DEFAULT_SIZE));
        check_memory(size)?;
        let mut rgb = Vec::with_capacity(bytes(size));
        decode::each(&catalogue.paths, |path| decode::square(path, size).map(|picture| rgb.extend(picture)))?;
        Ok(Self { catalogue, size, rgb })
    }

    /// RGB, from 0 to 1.
    pub fn picture(&self, index: usize) -> Vec<f32> {
        let length = 3 * self.size * self.size;
        self.rgb[index * length..][..length].iter().map(|&level| f32::from(level) / 255.0).collect()
    }

    pub fn pixels(&self) -> Pixels {
        let mean = |power| {
            self.rgb.iter().map(|&level| u64::from(level).pow(power)).sum::<u64>() as f64 / self.rgb.len() as f64
        };
        let (ground, variance) = (mean(1), mean(2) - mean(1).powi(2));
        Pixels { ground: (ground / 255.0) as f32, spread: ((2.0 * variance.max(0.0).sqrt() / 255.0) as f32).max(0.05) }
    }

    /// A label, and then a picture that has it. Rare labels are drawn as often as common ones.
    fn labelled(&self, random: &mut Random) -> (usize, usize) {
        let label = random.below(self.catalogue.labels.len());
        let members = &self.catalogue.members[label];
        (label, members[random.below(members.len())] as usize)
    }
}

fn condition(label: usize) -> Condition {
    Condition { summary: vec![(label, 1.0)], ..Condition::default() }
}

impl Examples for Folder {
    fn card(&self, preset: Preset) -> Card {
        let pixels = self.pixels();
        // The first noise level must drown the brightness of a whole picture.
        let first = 1.6 * pixels.spread * self.size as f32;
        let alphabet = Alphabet { summary: self.catalogue.labels.len(), token: 0, tokens: 0 };
        Card {
            architecture: preset.architecture([self.size; 2], alphabet),
            vocabulary: self.catalogue.vocabulary(),
            pixels,
            sampling: Defaults {
                steps: 30,
                guidance: 2.5,
                method: Method::Logic,
                sigmas: [first, 0.04],
                tuned: Default::default(),
                lift_sigmas: [0.02, 0.05, 0.12].map(|share| share * first).into(),
            },
            pictures_seen: 0,
            origins: Vec::new(),
        }
    }

    fn draw(&self, random: &mut Random) -> Example {
        let (told, picture) = if random.chance(0.1) {
            (Condition::default(), random.below(self.catalogue.paths.len()))
        } else {
            let (label, picture) = self.labelled(random);
            (condition(label), picture)
        };
        let (truths, planted, wanted) = (self.catalogue.truths(picture), random.chance(0.5), random.chance(0.5));
        let mut labels: Vec<_> = (0..truths.len()).collect();
        random.shuffle(&mut labels);
        let label = labels.iter().copied().find(|&label| !planted || truths[label] == wanted).unwrap_or(labels[0]);
        let probe = Probe { condition: condition(label), holds: truths[label], planted };
        Example { pixels: self.picture(picture), condition: told, probe, marks: Vec::new() }
    }
}
