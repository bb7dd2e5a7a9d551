//! A pipeline as one file: its JSON files in the header, and its weights either as they came or converted.
//! `docs/formats.md` describes both.

use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::config::Config;
use super::plan::Plan;
use super::scheduler::Scheduler;
use super::weights::{Weights, refuse_pointer};
use crate::kernels::LARGEST_TENSOR;
use crate::networks::archive::Format;
use crate::networks::{FileError, Origin};
use crate::sampling::Defaults;
use crate::worlds::labels::vocabulary::{Labels, MAX_LABELS};

pub const FORMAT: Format = Format { kind: "diffusers", version: 1, upgrade: |_, _| Ok(()) };
/// Diffusers' usual network for 256 px has 114 million. A browser holds each in 4 to 16 bytes.
const MAX_WEIGHTS: u64 = 128_000_000;
/// The one tensor of a file that is not converted: the bytes of the pipeline's own safetensors file.
pub(super) const ORIGINAL: &str = "original";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    /// `model_index.json`, or null.
    pub pipeline: Value,
    /// `config.json`
    pub unet: Value,
    /// `scheduler_config.json`
    pub scheduler: Value,
    /// The class that stands for no class, if the network was trained with one.
    pub null_class: Option<usize>,
    /// The name of each other class. Without them, a class goes by its number.
    pub labels: Option<Vec<String>>,
    /// Without them, they follow from the scheduler.
    pub sampling: Option<Defaults>,
    pub known_answer: Vec<f32>,
    pub origins: Vec<Origin>,
}

/// A header that has been found sound.
pub struct Description {
    pub config: Config,
    pub plan: Plan,
    pub scheduler: Scheduler,
    pub labels: Labels,
    /// The class of each label.
    pub classes: Vec<usize>,
}

impl Header {
    /// Refuses a pipeline with parts besides a UNet and a scheduler, such as a text encoder or an autoencoder.
    pub fn check_parts(pipeline: &Value) -> Result<(), String> {
        let is_extra =
            |(name, part): &(&String, &Value)| part[1].is_string() && !["unet", "scheduler"].contains(&&***name);
        let extras: Vec<_> =
            pipeline.as_object().into_iter().flatten().filter(is_extra).map(|(name, _)| &**name).collect();
        match extras.join(", ") {
            names if names.is_empty() => Ok(()),
            names => Err(format!("model_index.json lists {names}, and Conjoin takes only a unet and a scheduler")),
        }
    }

    /// Why the model would be refused, as far as that shows without its weights.
    pub fn fault(&self) -> Option<String> {
        self.describe().err()
    }

    pub(super) fn describe(&self) -> Result<Description, String> {
        Self::check_parts(&self.pipeline)?;
        let (config, scheduler) = (Config::read(&self.unet)?, Scheduler::read(&self.scheduler)?);
        let (inputs, outputs) = (config.in_channels, config.out_channels);
        if outputs != inputs && !(outputs == 2 * inputs && scheduler.learns_variance) {
            return Err(format!("out_channels in {} is {outputs}, and in_channels is {inputs}", Config::FILE));
        }
        let plan = Plan::new(&config)?;
        if plan.weights() > MAX_WEIGHTS {
            let [found, most] = [plan.weights(), MAX_WEIGHTS].map(|count| count.div_ceil(1_000_000));
            return Err(format!("the network has {found} million weights, and the limit is {most} million"));
        } else if plan.largest > LARGEST_TENSOR as u64 {
            let size = (plan.largest * 4).div_ceil(1 << 20);
            return Err(format!("at this sample_size one layer gives {size} MiB a picture, and the limit is 128 MiB"));
        }

        let count = config.num_class_embeds.unwrap_or(0);
        let classes: Vec<_> = (0..count).filter(|&class| Some(class) != self.null_class).collect();
        let labels = self.labels.clone().unwrap_or_else(|| classes.iter().map(usize::to_string).collect());
        let is_unfit = |(index, label): &(usize, &String)| label.trim().is_empty() || labels[..*index].contains(label);
        if let Some(class) = self.null_class.filter(|&class| class >= count) {
            Err(format!("the null class is {class}, and num_class_embeds gives {count} classes, numbered from 0"))
        } else if classes.len() > MAX_LABELS {
            Err(format!("num_class_embeds in {} is {count}, and the limit is {MAX_LABELS} labels", Config::FILE))
        } else if labels.len() != classes.len() {
            Err(format!("there are {} labels for {} classes, the null class aside", labels.len(), classes.len()))
        } else if let Some((_, label)) = labels.iter().enumerate().find(is_unfit) {
            Err(format!("the label {label:?} is blank, or given twice"))
        } else {
            Ok(Description { config, plan, scheduler, labels: Labels::new(labels), classes })
        }
    }
}

pub fn read(bytes: &[u8]) -> Result<(Header, Weights<'_>), FileError> {
    const FILE: &str = "the file of weights";
    let (header, tensors) = FORMAT.open(bytes)?;
    let Ok(original) = tensors.tensor(ORIGINAL) else { return Ok((header, Weights::new(tensors, true))) };
    refuse_pointer(FILE, original.data()).map_err(FileError::Unsupported)?;
    let unreadable = |error| FileError::Unsupported(format!("{FILE} is cut short, or is not safetensors: {error}"));
    Ok((header, Weights::new(SafeTensors::deserialize(original.data()).map_err(unreadable)?, false)))
}

/// The file of a pipeline, or of a PEFT adapter, whose weights stay as they came.
#[cfg(feature = "cli")]
pub fn bundle(format: &Format, header: &impl Serialize, weights: &[u8]) -> Vec<u8> {
    let view = safetensors::tensor::TensorView::new(safetensors::Dtype::U8, vec![weights.len()], weights);
    format.assemble(header, [(ORIGINAL, view.expect("any bytes"))])
}
