//! Finds the model that a name or a path stands for.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::pipeline::{Classes, Pipeline};
use crate::kernels::Kernels;
use crate::model::{self, Model};
use crate::networks::{ModelFile, diffusers};
use crate::{device, files};

pub const DEFAULT: &str = "scenes";
const SHIPPED: [(&str, &[u8]); 2] = [
    (DEFAULT, include_bytes!("../../models/scenes.safetensors")),
    ("faces", include_bytes!("../../models/faces.safetensors")),
];

/// The options that choose a model to sample from.
#[derive(clap::Args)]
pub struct Source {
    /// A shipped model's name, a model or mixture file, or a diffusers pipeline's folder or Hugging Face name [default: scenes]
    #[arg(long = "model", value_name = "NAME|FILE|DIR")]
    pub given: Option<String>,
    #[command(flatten)]
    classes: Classes,
}

impl Source {
    pub fn name(&self) -> &str {
        self.given.as_deref().unwrap_or(DEFAULT)
    }

    /// Those of its model file. A pipeline is made into one.
    pub fn bytes(&self) -> Result<Cow<'static, [u8]>> {
        let name = self.name();
        if let (false, Some(pipeline)) = (SHIPPED.iter().any(|(shipped, _)| *shipped == name), Pipeline::find(name)) {
            return Ok(pipeline.bundle(&self.classes).with_context(|| name.to_owned())?.into());
        }
        let is_plain = self.classes == Classes::default();
        ensure!(is_plain, "--null-class and --labels are for a diffusers pipeline, and {name} is not one");
        bytes(name)
    }
}

pub fn shipped_with_hash(hash: &str) -> Option<&'static str> {
    SHIPPED.iter().find(|(_, bytes)| model::hash(bytes) == hash).map(|(name, _)| *name)
}

pub fn bytes(source: &str) -> Result<Cow<'static, [u8]>> {
    if let Some((_, bytes)) = SHIPPED.iter().find(|(name, _)| *name == source) {
        return Ok(Cow::Borrowed(bytes));
    }
    let names = SHIPPED.map(|(name, _)| name).join(", ");
    ensure!(Path::new(source).exists(), "there is no file {source}, and no shipped model of that name ({names})");
    Ok(files::read(Path::new(source))?.into())
}

pub fn load(source: &Source) -> Result<Model> {
    let path = Path::new(source.name());
    if files::has_extension(path, "json") {
        Model::mixture(&files::read_text(path)?).with_context(|| source.name().to_owned())
    } else {
        load_network(source, device::sampling())
    }
}

pub fn load_network(source: &Source, kernels: Box<dyn Kernels>) -> Result<Model> {
    Model::network(&source.bytes()?, kernels).with_context(|| source.name().to_owned())
}

/// One of Conjoin's own networks, to train on or from.
pub fn load_file(source: &str) -> Result<ModelFile> {
    let is_imported = Path::new(source).is_dir() || diffusers::KIND.0.matches(&bytes(source)?);
    ensure!(
        !is_imported,
        "{source} is a folder or a diffusers model, and only Conjoin's own model files can be trained from"
    );
    ModelFile::from_bytes(&bytes(source)?).with_context(|| source.to_owned())
}
