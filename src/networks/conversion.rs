//! Writes a model or an adapter, of any kind, as one compact file.

use serde::Deserialize;

use super::{FileError, ModelFile, Origin, adapter, diffusers, fingerprint};
use crate::sampling::Defaults;
use crate::worlds::AnyVocabulary;
use crate::worlds::storybook::lexicon::Lexicon;

#[derive(Deserialize)]
pub struct Conversion {
    pub bits: u8,
    /// Changes to the sampling defaults, each as `NAME=VALUE`.
    pub set: Vec<String>,
    #[serde(skip)]
    pub lexicon: Option<Box<Lexicon>>,
    /// Multiplies the logits of a memory.
    #[serde(skip)]
    pub sharpen: Option<f32>,
    pub origin: Origin,
}

fn changed(defaults: &Defaults, change: &str) -> Result<Defaults, String> {
    let (name, value) = change.split_once('=').ok_or("it is not of the form NAME=VALUE")?;
    let mut fields = serde_json::json!(defaults);
    fields[name] = serde_json::from_str(value).unwrap_or(value.into());
    serde_json::from_value(fields).map_err(|error| error.to_string())
}

impl Conversion {
    /// What is wrong with it, whatever the file.
    pub fn fault(&self) -> Option<String> {
        if let Some(factor) = self.sharpen.filter(|factor| !(0.1..=10.0).contains(factor)) {
            return Some(format!("--sharpen must be from 0.1 to 10, not {factor}"));
        }
        (!matches!(self.bits, 4..=8 | 16)).then(|| format!("--bits must be 16, or from 4 to 8, not {}", self.bits))
    }

    pub async fn of(self, source: &[u8]) -> Result<Vec<u8>, FileError> {
        let refuse = |cause: &str| Err(FileError::Unsupported(cause.into()));
        self.fault().map_or(Ok(()), |cause| Err(FileError::Unsupported(cause)))?;
        let Self { bits, set, lexicon, sharpen, origin } = self;
        let change = |defaults| {
            set.iter().try_fold(defaults, |defaults, change| {
                changed(&defaults, change).map_err(|cause| FileError::Unsupported(format!("--set {change}: {cause}")))
            })
        };
        const NO_LEXICON: &str = "--lexicon is for a model that reads sentences";
        const NO_MEMORY: &str = "--sharpen is for a model that has a memory";
        let (adapter, is_imported) = (adapter::read(source), diffusers::KIND.0.matches(source));
        if sharpen.is_some() && (adapter.is_some() || is_imported) {
            return refuse(NO_MEMORY);
        }
        if let Some(read) = adapter {
            let (mut header, matrices) = read?;
            header.origins.push(origin);
            return match set.is_empty() && lexicon.is_none() {
                true => Ok(adapter::write(&header, &matrices, bits)),
                false => refuse("--set and --lexicon are for a model, and this is an adapter"),
            };
        } else if is_imported {
            return if lexicon.is_some() {
                refuse(NO_LEXICON)
            } else {
                diffusers::convert(source, bits, origin, change).await
            };
        }
        let ModelFile { mut card, mut weights, .. } = ModelFile::from_bytes(source)?;
        if sharpen.is_some() && card.architecture.memory.is_none() {
            return refuse(NO_MEMORY);
        }
        let options = if lexicon.is_some() { "--set or --lexicon" } else { "--set" };
        match (lexicon, &mut card.vocabulary) {
            (Some(lexicon), AnyVocabulary::Storybook(storybook)) => storybook.lexicon = lexicon,
            (Some(_), _) => return refuse(NO_LEXICON),
            (None, _) => {}
        }
        card.sampling = change(card.sampling)?;
        if let Some(fault) = card.fault() {
            return refuse(&format!("{options}: {fault}"));
        }
        let keys = weights.iter_mut().filter(|(name, _)| name.starts_with("memory.keys."));
        keys.flat_map(|(_, matrix)| &mut matrix.values).for_each(|value| *value *= sharpen.unwrap_or(1.0));
        card.origins.push(origin);
        fingerprint::seal(card, weights, bits).await
    }
}
