//! Finds the model that a name or a path stands for.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::pipeline::{Classes, Pipeline};
use crate::kernels::Kernels;
use crate::model::{self, Model};
use crate::networks::{ModelFile, diffusers};
use crate::{device, files};

pub const DEFAULT: &str = "scenes";
const SHIPPED: [(&str, &[u8]); 3] = [
    (DEFAULT, include_bytes!("../../models/scenes.safetensors")),
    ("storybook", include_bytes!("../../models/storybook.safetensors")),
    ("faces", include_bytes!("../../models/faces.safetensors")),
];

/// The storybook's adapters.
const ADAPTERS: [(&str, &[u8]); 3] = [
    ("octopus", include_bytes!("../../models/adapters/octopus.safetensors")),
    ("reef", include_bytes!("../../models/adapters/reef.safetensors")),
    ("tiles", include_bytes!("../../models/adapters/tiles.safetensors")),
];

/// The options that choose a model to sample from.
#[derive(Default, clap::Args)]
pub struct Source {
    /// A shipped model's name, a model or mixture file, or a diffusers pipeline's folder or Hugging Face name [default: scenes]
    #[arg(long = "model", value_name = "NAME|FILE|DIR")]
    pub given: Option<String>,
    #[command(flatten)]
    pub classes: Classes,
    /// Add an adapter or a second model, which `@NAME` uses in a term. A shipped one needs only its name. It may be
    /// given several times
    #[arg(long, value_name = "NAME=FILE")]
    pub with: Vec<String>,
}

impl Source {
    pub fn name(&self) -> &str {
        self.given.as_deref().unwrap_or(DEFAULT)
    }

    pub fn of(name: &str) -> Self {
        Self { given: Some(name.into()), ..Self::default() }
    }

    /// Those of its model file. A pipeline, or a PEFT adapter, is made into one.
    pub fn bytes(&self) -> Result<Cow<'static, [u8]>> {
        let name = self.name();
        let shipped = shipped().find(|(shipped, _)| *shipped == name);
        if let (None, Some(pipeline)) = (shipped, Pipeline::find(name)) {
            return Ok(pipeline.bundle(&self.classes).with_context(|| name.to_owned())?.into());
        }
        let is_plain = self.classes == Classes::default();
        ensure!(is_plain, "--null-class and --labels are for a diffusers pipeline, and {name} is not one");
        let (path, names) = (Path::new(name), self::shipped().map(|(name, _)| name).collect::<Vec<_>>().join(", "));
        Ok(match shipped {
            Some((_, bytes)) => bytes.into(),
            None if files::has_extension(path, "json") => files::read_text(path)?.into_bytes().into(),
            None if path.exists() => files::read(path)?.into(),
            None => bail!("there is no file {name}, and no shipped model of that name ({names})"),
        })
    }

    /// The name of each adapter or other model, and where it comes from. With no name, a file has its own.
    pub fn companions(&self) -> impl Iterator<Item = (&str, &str)> {
        let stem = |file| Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or(file);
        self.with.iter().map(move |given| given.split_once('=').unwrap_or((stem(given), given)))
    }
}

fn shipped() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    SHIPPED.into_iter().chain(ADAPTERS)
}

pub fn shipped_with_hash(hash: &str) -> Option<&'static str> {
    shipped().find(|(_, bytes)| model::hash(bytes) == hash).map(|(name, _)| name)
}

pub fn load(source: &Source) -> Result<Model> {
    let (name, bytes) = (source.name(), source.bytes()?);
    let model = match files::has_extension(Path::new(name), "json") {
        true => Model::mixture(str::from_utf8(&bytes)?).with_context(|| name.to_owned())?,
        false => Model::network(&bytes, device::sampling()).with_context(|| name.to_owned())?,
    };
    let read = |(name, file): (&str, &str)| Ok((name.to_owned(), Source::of(file).bytes()?.into_owned()));
    Ok(model.with(&bytes, &source.companions().map(read).collect::<Result<Vec<_>>>()?, device::sampling)?)
}

pub fn load_network(source: &Source, kernels: Box<dyn Kernels>) -> Result<Model> {
    ensure!(source.with.is_empty(), "this command takes one model: leave out --with");
    Model::network(&source.bytes()?, kernels).with_context(|| source.name().to_owned())
}

/// One of Conjoin's own networks, to train on or from, and the bytes of its file.
pub fn load_file(source: &str) -> Result<(ModelFile, Cow<'static, [u8]>)> {
    let bytes = Source::of(source).bytes()?;
    let is_imported = diffusers::KIND.0.matches(&bytes);
    ensure!(!is_imported, "{source} is a diffusers model, and only Conjoin's own can be trained on: distill it first");
    Ok((ModelFile::from_bytes(&bytes).with_context(|| source.to_owned())?, bytes))
}
