//! `--images` and its options, which `train`, `distill` and `eval` share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::model;
use crate::networks::Card;
use crate::training::source::{Pictures, Source};
use crate::worlds::AnyVocabulary;
use crate::worlds::labels::catalogue::{Catalogue, abridged};
use crate::worlds::labels::folder::{Folder, SIDES};
use crate::worlds::labels::vocabulary::quote;

#[derive(clap::Args)]
pub struct ImageArguments {
    /// A folder of PNG, JPEG or WebP pictures, labelled by sub-folders, caption files or tables [default: rendered scenes]
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// A CSV or JSONL table whose first column, or file_name, names a picture [default: each metadata.csv or metadata.jsonl]
    #[arg(long, value_name = "TABLE", requires = "images")]
    labels: Option<PathBuf>,
    /// Do not learn this label, or this column of the table. Its pictures stay. It may be given several times
    #[arg(long, value_name = "LABEL", requires = "images")]
    leave_out: Vec<String>,
    /// Cut a picture of another shape to its middle, in place of keeping it whole between bars
    #[arg(long, requires = "images")]
    crop: bool,
}

/// `N` or `WxH`.
pub fn parse_size(text: &str) -> Result<[usize; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    match [width, height].map(|side| side.trim().parse().ok().filter(|side| SIDES.contains(side))) {
        [Some(width), Some(height)] => Ok([width, height]),
        _ => Err(format!("give one side, or width and height as in 48x64, each in {SIDES:?}")),
    }
}

impl ImageArguments {
    /// `expected` is the vocabulary of a model that the pictures must go with.
    fn catalogue(&self, expected: Option<&AnyVocabulary>, drops_unknown: bool) -> Result<Option<Catalogue>> {
        let known = expected.map(|vocabulary| match vocabulary {
            AnyVocabulary::Labels(known) => Some(&known.labels),
            _ => None,
        });
        let Some(images) = &self.images else {
            ensure!(
                known.flatten().is_none(),
                "this model was trained on a folder of pictures: give that folder with --images"
            );
            return Ok(None);
        };
        let mut catalogue = Catalogue::read(images, self.labels.as_deref(), &self.leave_out)?;
        if let Some(labels) = known {
            let labels = labels.context("this model was not trained on a folder of pictures: leave out --images")?;
            if let Some(label) = labels.iter().find(|label| !catalogue.labels.contains(label)) {
                bail!("the model knows {label:?}, and no picture here has that label");
            }
            if let unknown @ [first, ..] = &catalogue.keep_labels(labels)[..] {
                ensure!(drops_unknown, "the model does not know the label {first:?}: --leave-out passes over it");
                catalogue
                    .notes
                    .push(format!("left out what the model does not know: {}", abridged(unknown.iter().cloned())));
            }
        }
        describe(images, &catalogue);
        Ok(Some(catalogue))
    }

    /// Every split, with the labels that the model knows.
    pub fn to_judge(&self, size: [usize; 2], vocabulary: &AnyVocabulary) -> Result<Option<Folder>> {
        self.catalogue(Some(vocabulary), true)?.map(|catalogue| load(catalogue, Some(size), self.crop)).transpose()
    }

    /// The training split, and what a checkpoint records of it.
    pub fn to_train_on(
        &self,
        size: Option<[usize; 2]>,
        vocabulary: Option<&AnyVocabulary>,
    ) -> Result<Option<(Folder, Pictures)>> {
        let Some(mut catalogue) = self.catalogue(vocabulary, false)? else { return Ok(None) };
        catalogue.forget_held_out();
        self.recorded(catalogue.digest(), catalogue, size).map(Some)
    }

    /// The same for an adapter, with what is said of each picture: its caption, or else its labels in quotes.
    pub fn to_adapt_on(&self, card: &Card) -> Result<(Folder, Pictures, Vec<Vec<String>>)> {
        let images =
            self.images.as_deref().context("an adapter learns from pictures: give their folder with --images")?;
        let (catalogue, texts): (_, Vec<Vec<_>>) = if let AnyVocabulary::Labels(_) = card.vocabulary {
            let mut catalogue = Catalogue::read(images, self.labels.as_deref(), &self.leave_out)?;
            catalogue.forget_held_out();
            let of_picture = |picture| {
                let labels = catalogue.labels.iter().zip(catalogue.truths(picture));
                labels.filter(|(_, holds)| *holds).map(|(label, _)| quote(label)).collect()
            };
            let texts = (0..catalogue.training).map(of_picture).collect();
            (catalogue, texts)
        } else {
            ensure!(self.leave_out.is_empty(), "this model reads whole captions, so there is no label to leave out");
            let (catalogue, captions) = Catalogue::with_captions(images, self.labels.as_deref())?;
            (catalogue, captions.into_iter().map(|caption| vec![caption]).collect())
        };
        catalogue.notes.iter().for_each(|note| eprintln!("note: {note}"));
        let size = [card.architecture.width, card.architecture.height];
        let (folder, pictures) = self.recorded(model::hash(&serde_json::to_vec(&texts)?), catalogue, Some(size))?;
        Ok((folder, pictures, texts))
    }

    /// `labels` is a digest of what is said of the pictures.
    pub fn recorded(
        &self,
        labels: String,
        catalogue: Catalogue,
        size: Option<[usize; 2]>,
    ) -> Result<(Folder, Pictures)> {
        let (count, folder) = (catalogue.training, load(catalogue, size, self.crop)?);
        let (contents, left_out) = (folder.digest.clone(), self.leave_out.clone());
        Ok((folder, Pictures { count, contents, labels, crop: self.crop, left_out }))
    }

    pub fn are_given(&self) -> bool {
        self.images.is_some()
    }

    /// Reads pictures as the run that is resumed did. A run of version 1 recorded nothing, and always cropped.
    pub fn resume(&mut self, source: Option<&Source>) {
        match source.map(|source| &source.pictures) {
            Some(Some(Pictures { crop, left_out, .. })) => {
                self.crop |= crop;
                self.leave_out.extend(left_out.iter().cloned());
                self.leave_out.sort();
                self.leave_out.dedup();
            }
            Some(None) => {}
            None => self.crop = true,
        }
    }
}

fn load(catalogue: Catalogue, size: Option<[usize; 2]>, crop: bool) -> Result<Folder> {
    let folder = Folder::load(catalogue, size, crop)?;
    let ([width, height], count) = (folder.size, folder.reshaped);
    let art = if folder.is_pixel_art { ", as this is enlarged pixel art" } else { "" };
    let reshaped = match (count, crop) {
        (0, _) => String::new(),
        (_, true) => format!("; {count} pictures of another shape are cropped"),
        (_, false) => format!("; {count} pictures of another shape are kept whole, between bars (--crop cuts them)"),
    };
    eprintln!("size {width}×{height}{art}{reshaped}");
    Ok(folder)
}

fn describe(images: &Path, catalogue: &Catalogue) {
    let Catalogue { training, labels, source, .. } = catalogue;
    let held_out = catalogue.held_out().len();
    let held_out = if held_out > 0 { format!(", and {held_out} held out to judge on") } else { String::new() };
    eprintln!("{}: {training} pictures to train on{held_out}", images.display());
    let name = |label: usize| labels[label].escape_debug().to_string().replace("\\'", "'");
    if labels.is_empty() {
        eprintln!("no label tells them apart, so the model is unconditional: sample it with \"\"");
    } else {
        let counts = (0..labels.len()).map(|label| format!("{} ({})", name(label), catalogue.taught(label).len()));
        eprintln!("{} labels, from {source}: {}", labels.len(), abridged(counts));
    }
    let pairs = catalogue.unseen_pairs();
    if catalogue.is_exclusive() {
        eprintln!("each picture has one label, so OR and NOT will work, and AND has no example");
    } else if !pairs.is_empty() {
        eprintln!(
            "never seen together: {}",
            abridged(pairs.iter().map(|&[a, b]| format!("{} AND {}", name(a), name(b))))
        );
    }
    catalogue.notes.iter().for_each(|note| eprintln!("note: {note}"));
}
