//! The LoRA files of Hugging Face's PEFT, as the matrices of an adapter.

use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::file::ORIGINAL;
use super::weights::{Weights, refuse_pointer};
use crate::networks::adapter::FACTORS;
use crate::networks::archive::{Format, Matrices};
use crate::sorting::sort_by;

/// PEFT's two files as one: its configuration in the header, and the bytes of its weights.
pub const FORMAT: Format = Format { kind: "peft", version: 1, upgrade: |_, _| Ok(()) };
pub const CONFIG: &str = "adapter_config.json";
/// How the names of the two factors end.
const ENDINGS: [&str; 2] = [".lora_A.weight", ".lora_B.weight"];

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub config: Value,
}

/// `None` unless the bytes are a LoRA.
pub fn read(bytes: &[u8]) -> Option<Result<Matrices, String>> {
    if FORMAT.matches(bytes) {
        let opened = FORMAT.open(bytes).map_err(|error| error.to_string());
        return Some(opened.and_then(|(Header { config }, tensors)| {
            let original = tensors.tensor(ORIGINAL).map_err(|error| error.to_string())?;
            refuse_pointer("the adapter's file of weights", original.data())?;
            factors(original.data(), &config)
        }));
    }
    let (_, metadata) = SafeTensors::read_metadata(bytes).ok()?;
    let is_lora = metadata.offset_keys().iter().any(|name| name.contains("lora"));
    is_lora.then(|| Err(format!("its strength is in PEFT's {CONFIG}: give the folder that holds both files")))
}

/// `α / r`, or `α / √r`.
fn scale(config: &Value, module: &str, rank: usize) -> Result<f32, String> {
    let mut alpha = config["lora_alpha"].as_f64();
    for (pattern, own) in config["alpha_pattern"].as_object().into_iter().flatten() {
        if !pattern.chars().all(|letter| letter.is_alphanumeric() || "._".contains(letter)) {
            return Err(format!("alpha_pattern has the regular expression {pattern:?}, and Conjoin takes only names"));
        } else if module == pattern || module.ends_with(&format!(".{pattern}")) {
            alpha = own.as_f64();
            break;
        }
    }
    let divisor = if config["use_rslora"] == true { (rank as f64).sqrt() } else { rank as f64 };
    Ok((alpha.ok_or_else(|| format!("{CONFIG} has no number for lora_alpha"))? / divisor) as f32)
}

fn factors(bytes: &[u8], config: &Value) -> Result<Matrices, String> {
    if let Some(kind) = config["peft_type"].as_str().filter(|kind| *kind != "LORA") {
        return Err(format!("its peft_type is {kind}, and Conjoin takes only LORA"));
    } else if config["use_dora"] == true {
        return Err("it has use_dora, and Conjoin takes only plain LoRA".into());
    } else if let Some(start) =
        config["init_lora_weights"].as_str().filter(|it| !["gaussian", "eva", "orthogonal"].contains(it))
    {
        return Err(format!("its init_lora_weights is {start}, which changes the model that it was trained on"));
    }
    let unreadable = |error| format!("the adapter's file of weights is cut short, or is not safetensors: {error}");
    let tensors = SafeTensors::deserialize(bytes).map_err(unreadable)?;
    let mut stored: Vec<_> = tensors.iter().map(|(name, view)| (name.to_owned(), view.shape().to_vec())).collect();
    sort_by(&mut stored, Ord::cmp);
    let (mut weights, mut matrices) = (Weights::new(tensors, false), Matrices::new());
    for (name, dims) in stored {
        let found = ENDINGS.iter().enumerate().find_map(|(factor, ending)| Some((factor, name.strip_suffix(ending)?)));
        let Some((factor, module)) = found.filter(|_| dims.len() >= 2 && !dims.contains(&0)) else {
            return Err(format!("it holds \"{name}\", and Conjoin takes only the lora_A and lora_B of layers"));
        };
        let (module, mut matrix) = (module.trim_start_matches("base_model.model."), weights.read(&name, &dims)?);
        if factor == 1 {
            let scale = scale(config, module, dims[1])?;
            matrix.values.iter_mut().for_each(|value| *value *= scale);
        }
        matrices.insert(format!("{module}.weight{}", FACTORS[factor]), matrix);
    }
    Ok(matrices)
}
