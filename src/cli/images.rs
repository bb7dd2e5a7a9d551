//! `--images` and `--labels`, which `train`, `distill` and `eval` share.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::worlds::AnyVocabulary;
use crate::worlds::labels::folder::{Catalogue, Folder};
use crate::worlds::labels::vocabulary::Labels;

const MAX_PAIRS_NAMED: usize = 50;

#[derive(clap::Args)]
pub struct ImageArguments {
    /// A folder of PNG, JPEG or WebP pictures, labelled by its sub-folders or by --labels [default: rendered scenes]
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// A table whose first column, or file_name, names a picture [default: metadata.csv in --images, if it is there]
    #[arg(long, value_name = "TABLE.csv", requires = "images")]
    labels: Option<PathBuf>,
}

impl ImageArguments {
    /// `expected` is the vocabulary of a model that the pictures must go with.
    pub fn load(&self, size: Option<usize>, expected: Option<&AnyVocabulary>) -> Result<Option<Folder>> {
        let Some(images) = &self.images else {
            let has_labels = matches!(expected, Some(AnyVocabulary::Labels(_)));
            ensure!(!has_labels, "this model was trained on a folder of pictures: give that folder with --images");
            return Ok(None);
        };
        let catalogue = Catalogue::read(images, self.labels.as_deref())?;
        describe(&catalogue);
        if let Some(expected) = expected {
            let AnyVocabulary::Labels(Labels { labels }) = expected else {
                anyhow::bail!("this model was trained on rendered scenes: leave out --images");
            };
            if let Some(label) = labels.iter().find(|label| !catalogue.labels.contains(label)) {
                anyhow::bail!("the model knows {label:?}, and no picture here has that label");
            }
            let new = catalogue.labels.iter().find(|label| !labels.contains(label));
            ensure!(new.is_none(), "the model does not know the label {:?}", new.map_or("", String::as_str));
        }
        Folder::load(catalogue, size).map(Some)
    }
}

fn describe(catalogue: &Catalogue) {
    let concepts = Labels { labels: catalogue.labels.clone() }.concepts();
    let names: Vec<_> = concepts.iter().map(|concept| concept.name()).collect();
    eprintln!("{} pictures, {} concepts:", catalogue.paths.len(), names.len());
    for (label, name) in names.iter().enumerate() {
        eprintln!("{:>8}  {name}", catalogue.count(label));
    }
    let pairs = catalogue.unseen_pairs();
    if catalogue.is_exclusive() {
        eprintln!(
            "never seen together: every pair, as each picture has one concept. OR and NOT will work; AND has no example"
        );
    }
    if !pairs.is_empty() && (!catalogue.is_exclusive() || pairs.len() <= 6) {
        let named = pairs.iter().take(MAX_PAIRS_NAMED);
        named.for_each(|&[a, b]| eprintln!("never seen together: {} AND {}", names[a], names[b]));
        if pairs.len() > MAX_PAIRS_NAMED {
            eprintln!("never seen together: {} more pairs", pairs.len() - MAX_PAIRS_NAMED);
        }
    }
    catalogue.notes.iter().for_each(|note| eprintln!("note: {note}"));
}
