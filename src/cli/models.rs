//! Finds the model that a name or a path stands for.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::kernels::Kernels;
use crate::model::{self, Model};
use crate::networks::ModelFile;
use crate::{device, files};

pub const DEFAULT: &str = "scenes";
const SHIPPED: [(&str, &[u8]); 2] = [
    (DEFAULT, include_bytes!("../../models/scenes.safetensors")),
    ("faces", include_bytes!("../../models/faces.safetensors")),
];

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

pub fn load(source: &str) -> Result<Model> {
    if files::has_extension(Path::new(source), "json") {
        Model::mixture(&files::read_text(Path::new(source))?).with_context(|| source.to_owned())
    } else {
        load_network(source, device::sampling())
    }
}

pub fn load_network(source: &str, kernels: Box<dyn Kernels>) -> Result<Model> {
    Model::network(&bytes(source)?, kernels).with_context(|| source.to_owned())
}

pub fn load_file(source: &str) -> Result<ModelFile> {
    ModelFile::from_bytes(&bytes(source)?).with_context(|| source.to_owned())
}
