//! Reads a diffusers pipeline, or a PEFT adapter, from a folder, or from the Hugging Face Hub.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;

use super::hub::Repository;
use crate::files;
use crate::networks::diffusers::{self, Header, peft};

const INDEX: &str = "model_index.json";
/// Where each file is looked for: first as diffusers saves a pipeline now, and then as it once did.
const CONFIG: [&str; 2] = ["unet/config.json", "config.json"];
const SCHEDULER: [&str; 2] = ["scheduler/scheduler_config.json", "scheduler_config.json"];
const WEIGHTS: [&str; 3] = ["safetensors", "fp16.safetensors", "bf16.safetensors"];
const PEFT_WEIGHTS: &str = "adapter_model.safetensors";

/// How a class-conditional pipeline's classes become labels.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct Classes {
    /// For a diffusers model, the class that was trained to mean "no class" [default: none]
    #[arg(long, value_name = "N|none", value_parser = null_class)]
    pub null_class: Option<NullClass>,
    /// For a diffusers model, a name for each class but the null class [default: their numbers]
    #[arg(long, value_name = "A,B,…", value_delimiter = ',')]
    pub labels: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NullClass(Option<usize>);

pub fn null_class(text: &str) -> Result<NullClass, std::num::ParseIntError> {
    Ok(NullClass((text != "none").then(|| text.parse()).transpose()?))
}

pub struct Pipeline {
    folder: PathBuf,
    /// Where the files come from that the folder lacks.
    repository: Option<Repository>,
}

impl Pipeline {
    /// `None` unless it is a folder, a name on the Hub, or one of PEFT's two files.
    pub fn find(source: &str) -> Option<Self> {
        let path = Path::new(source);
        let is_peft = [PEFT_WEIGHTS, peft::CONFIG].iter().any(|name| path.ends_with(name));
        if is_peft && path.with_file_name(peft::CONFIG).is_file() {
            return Some(Self { folder: path.parent()?.into(), repository: None });
        }
        let repository = Repository::named(source);
        let folder = repository.as_ref().map_or(source.into(), |repository| repository.folder.clone());
        (repository.is_some() || Path::new(source).is_dir()).then_some(Self { folder, repository })
    }

    /// The first of these files that it has.
    fn first<'a>(&self, names: &[&'a str]) -> Result<Option<(&'a str, PathBuf)>> {
        let on_disk = || names.iter().map(|&name| (name, self.folder.join(name))).find(|(_, path)| path.exists());
        if let (None, Some(repository)) = (on_disk(), &self.repository) {
            for name in names {
                if repository.fetch(name)? {
                    break;
                }
            }
        }
        Ok(on_disk())
    }

    fn json(&self, names: &[&'static str]) -> Result<Option<(&'static str, Value)>> {
        let Some((name, path)) = self.first(names)? else { return Ok(None) };
        let text = files::read_text(&path)?;
        diffusers::refuse_pointer(name, text.as_bytes()).map_err(|cause| anyhow!(cause))?;
        Ok(Some((name, serde_json::from_str(&text).with_context(|| format!("{name} is not JSON"))?)))
    }

    /// The bytes of an adapter's file, if it holds one.
    fn adapter(&self) -> Result<Option<Vec<u8>>> {
        let Some((_, config)) = self.json(&[peft::CONFIG])? else { return Ok(None) };
        let missing = || format!("it has no {PEFT_WEIGHTS}. A pickle, such as adapter_model.bin, is not read");
        let (_, path) = self.first(&[PEFT_WEIGHTS])?.with_context(missing)?;
        Ok(Some(diffusers::bundle(&peft::FORMAT, &peft::Header { config }, &files::read(&path)?)))
    }

    /// The bytes of a model file. All that can be refused without the weights is refused before they are fetched.
    pub fn bundle(&self, classes: &Classes) -> Result<Vec<u8>> {
        let required = |names: &[&'static str; 2]| {
            self.json(names)?
                .with_context(|| format!("it has no {} or {}, as a diffusers pipeline has", names[0], names[1]))
        };
        let pipeline = self.json(&[INDEX])?.map(|(_, index)| index).unwrap_or_default();
        if pipeline.is_null()
            && self.first(&CONFIG)?.is_none()
            && let Some(adapter) = self.adapter()?
        {
            return Ok(adapter);
        }
        Header::check_parts(&pipeline).map_err(|cause| anyhow!(cause))?;
        let ((config, unet), (_, scheduler)) = (required(&CONFIG)?, required(&SCHEDULER)?);
        let (null_class, labels) = (classes.null_class.and_then(|class| class.0), classes.labels.clone());
        let header = Header { pipeline, unet, scheduler, null_class, labels, ..Header::default() };
        header.fault().map_or(Ok(()), |fault| Err(anyhow!(fault)))?;

        let stem = config.replace("config.json", "diffusion_pytorch_model");
        let names = WEIGHTS.map(|ending| format!("{stem}.{ending}"));
        let Some((name, path)) = self.first(&names.each_ref().map(String::as_str))? else {
            bail!(
                "it has no {}. A pickle, such as {stem}.bin, can run code and is not read: load it in diffusers, and \
                 call save_pretrained()",
                names[0]
            );
        };
        let weights = files::read(&path)?;
        diffusers::refuse_pointer(name, &weights).map_err(|cause| anyhow!(cause))?;
        Ok(diffusers::bundle(diffusers::KIND.0, &header, &weights))
    }
}
