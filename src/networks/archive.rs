//! Named matrices and a versioned JSON header in one `.safetensors` file: the container of models and of checkpoints.

use std::collections::{BTreeMap, HashMap};

use safetensors::tensor::TensorView;
use safetensors::{SafeTensorError, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use super::precision::Matrix;
use super::precision::{self, SCALES};
use crate::sorting::sort_by;

pub type Matrices = BTreeMap<String, Matrix>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum FileError {
    #[error("this is not a Conjoin {0} file: {1}")]
    OtherFormat(&'static str, String),
    #[error("the {0} file is cut short or has bytes added; copy or download it again")]
    CutShort(&'static str),
    #[error("the {kind} file has format version {found}, and this release reads up to version {known}; update Conjoin")]
    Newer { kind: &'static str, found: u64, known: u64 },
    #[error("the {0} file is damaged: {1}")]
    Damaged(&'static str, String),
    /// A sound file of a model that we cannot run.
    #[error("{0}")]
    Unsupported(String),
}

pub struct Format {
    /// The header is stored in the metadata under `conjoin.<kind>`.
    pub kind: &'static str,
    pub version: u64,
    /// Brings the header of an earlier version, which it is given, up to date.
    pub upgrade: fn(u64, &mut Value) -> Result<(), serde_json::Error>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<Header> {
    version: u64,
    #[serde(flatten)]
    header: Header,
}

impl Format {
    fn key(&self) -> String {
        format!("conjoin.{}", self.kind)
    }

    pub fn damaged(&self, cause: impl ToString) -> FileError {
        FileError::Damaged(self.kind, cause.to_string())
    }

    /// `bits` gives the precision of each matrix, by its name.
    pub fn write(&self, header: &impl Serialize, matrices: &Matrices, bits: impl Fn(&str) -> u8) -> Vec<u8> {
        let stored: Vec<_> = matrices.iter().flat_map(|(name, it)| precision::encode(name, it, bits(name))).collect();
        self.assemble(header, stored.iter().map(|tensor| (&*tensor.name, tensor.view())))
    }

    pub fn assemble<'a>(
        &self,
        header: &impl Serialize,
        views: impl IntoIterator<Item = (&'a str, TensorView<'a>)>,
    ) -> Vec<u8> {
        let header = serde_json::to_string(&Versioned { version: self.version, header }).expect("a header is JSON");
        safetensors::serialize(views, Some(HashMap::from([(self.key(), header)]))).expect("the views are valid")
    }

    /// Whether the bytes are a file of this kind, of any version.
    pub fn matches(&self, bytes: &[u8]) -> bool {
        let entries = SafeTensors::read_metadata(bytes).ok().and_then(|(_, metadata)| metadata.metadata().clone());
        entries.is_some_and(|entries| entries.contains_key(&self.key()))
    }

    /// The header, and the tensors as they are stored.
    pub fn open<'a, Header: DeserializeOwned>(&self, bytes: &'a [u8]) -> Result<(Header, SafeTensors<'a>), FileError> {
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|error| self.unreadable(bytes, &error))?;
        let Some(header) = metadata.metadata().as_ref().and_then(|entries| entries.get(&self.key())) else {
            let cause = format!("it is a safetensors file with no \"{}\" in its metadata", self.key());
            let advice = if self.kind == "model" { "; for a diffusers model, give its whole folder" } else { "" };
            let cause = cause + advice;
            return Err(FileError::OtherFormat(self.kind, cause));
        };
        let mut header: Versioned<Value> = serde_json::from_str(header).map_err(|error| self.damaged(error))?;
        if header.version > self.version {
            return Err(FileError::Newer { kind: self.kind, found: header.version, known: self.version });
        }
        if header.version < self.version {
            (self.upgrade)(header.version, &mut header.header).map_err(|error| self.damaged(error))?;
        }
        let header = serde_json::from_value(header.header).map_err(|error| self.damaged(error))?;
        Ok((header, SafeTensors::deserialize(bytes).map_err(|error| self.damaged(error))?))
    }

    pub fn read<Header: DeserializeOwned>(&self, bytes: &[u8]) -> Result<(Header, Matrices), FileError> {
        let (header, tensors) = self.open(bytes)?;
        // They come in another order each time, and a wasm memory grows to suit the worst that it has met.
        let mut names = tensors.names();
        sort_by(&mut names, Ord::cmp);
        let names = names.into_iter().filter(|name| !name.ends_with(SCALES));
        let matrices = names.map(|name| Ok((name.to_owned(), precision::decode(name, &tensors)?)));
        Ok((header, matrices.collect::<Result<_, String>>().map_err(|cause| self.damaged(cause))?))
    }

    fn unreadable(&self, bytes: &[u8], error: &SafeTensorError) -> FileError {
        let other = |cause: &str| FileError::OtherFormat(self.kind, cause.into());
        match error {
            _ if bytes.is_empty() => other("it is empty"),
            SafeTensorError::MetadataIncompleteBuffer | SafeTensorError::HeaderTooSmall => {
                FileError::CutShort(self.kind)
            }
            SafeTensorError::InvalidHeaderLength if bytes.get(8).is_none_or(|&start| start == b'{') => {
                FileError::CutShort(self.kind)
            }
            _ if bytes.trim_ascii_start().starts_with(b"<") => other("it is a web page, perhaps an error page"),
            _ if bytes.starts_with(b"version https://git-lfs") => other("it is a Git LFS pointer; run `git lfs pull`"),
            _ if bytes.starts_with(b"PK") || bytes.starts_with(&[0x80, 2]) => other("it is a pickle or a zip archive"),
            _ => other("it is not in the safetensors format"),
        }
    }
}
