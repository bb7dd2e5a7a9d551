//! Named matrices and a versioned JSON header in one `.safetensors` file: the container of models and of checkpoints.

use std::collections::{BTreeMap, HashMap};

use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub shape: [usize; 2],
    pub values: Vec<f32>,
}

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
}

pub struct Format {
    /// The header is stored in the metadata under `conjoin.<kind>`.
    pub kind: &'static str,
    pub version: u64,
    pub precision: Dtype,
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

    pub fn write(&self, header: &impl Serialize, matrices: &Matrices) -> Vec<u8> {
        let encode = |matrix: &Matrix| -> Vec<u8> {
            match self.precision {
                Dtype::F16 => matrix.values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect(),
                _ => matrix.values.iter().flat_map(|value| value.to_le_bytes()).collect(),
            }
        };
        let encoded: Vec<_> = matrices.values().map(encode).collect();
        let views = matrices.iter().zip(&encoded).map(|((name, matrix), bytes)| {
            (name, TensorView::new(self.precision, matrix.shape.to_vec(), bytes).expect("a matrix fills its shape"))
        });
        let header = serde_json::to_string(&Versioned { version: self.version, header }).expect("a header is JSON");
        safetensors::serialize(views, Some(HashMap::from([(self.key(), header)]))).expect("the views are valid")
    }

    pub fn read<Header: DeserializeOwned>(&self, bytes: &[u8]) -> Result<(Header, Matrices), FileError> {
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|error| self.unreadable(bytes, &error))?;
        let Some(header) = metadata.metadata().as_ref().and_then(|entries| entries.get(&self.key())) else {
            let cause = format!("it is a safetensors file with no \"{}\" in its metadata", self.key());
            return Err(FileError::OtherFormat(self.kind, cause));
        };
        let header: Versioned<serde_json::Value> = serde_json::from_str(header).map_err(|error| self.damaged(error))?;
        if header.version > self.version {
            return Err(FileError::Newer { kind: self.kind, found: header.version, known: self.version });
        }
        let header = serde_json::from_value(header.header).map_err(|error| self.damaged(error))?;
        let tensors = SafeTensors::deserialize(bytes).map_err(|error| self.damaged(error))?;
        let matrices = tensors.iter().map(|(name, view)| Ok((name.to_owned(), self.decode(name, &view)?)));
        Ok((header, matrices.collect::<Result<_, _>>()?))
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
            _ => other("it is not in the safetensors format"),
        }
    }

    fn decode(&self, name: &str, view: &TensorView) -> Result<Matrix, FileError> {
        let (&[rows, columns], true) = (view.shape(), view.dtype() == self.precision) else {
            return Err(self.damaged(format!("\"{name}\" is not a matrix of {}", self.precision)));
        };
        let values: Vec<f32> = match self.precision {
            Dtype::F16 => view.data().as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect(),
            _ => view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        };
        match values.iter().find(|value| !value.is_finite()) {
            Some(value) => Err(self.damaged(format!("\"{name}\" holds {value}"))),
            None => Ok(Matrix { shape: [rows, columns], values }),
        }
    }
}
