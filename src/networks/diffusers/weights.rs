//! Reads one parameter at a time as a matrix, from PyTorch's layout or from a converted file.

use std::collections::BTreeSet;

use half::{bf16, f16};
use safetensors::{Dtype, SafeTensors};

use crate::networks::precision::{self, Matrix, SCALES};

/// Attention's layers, as diffusers names them now and as it did before version 0.15.
const RENAMED: [(&str, &str); 4] =
    [(".to_q.", ".query."), (".to_k.", ".key."), (".to_v.", ".value."), (".to_out.0.", ".proj_attn.")];

pub struct Weights<'a> {
    tensors: SafeTensors<'a>,
    is_converted: bool,
    unread: BTreeSet<String>,
}

/// Refuses what Git leaves in place of a large file that it has not fetched.
pub fn refuse_pointer(file: &str, bytes: &[u8]) -> Result<(), String> {
    match bytes.starts_with(b"version https://git-lfs") {
        true => Err(format!("{file} is a Git LFS pointer, and not the file itself; run `git lfs pull` to fetch it")),
        false => Ok(()),
    }
}

impl<'a> Weights<'a> {
    pub fn new(tensors: SafeTensors<'a>, is_converted: bool) -> Self {
        let unread = tensors.names().into_iter().filter(|name| !name.ends_with(SCALES)).map(String::from).collect();
        Self { tensors, is_converted, unread }
    }

    /// `dims` is PyTorch's shape. Its first axis becomes the columns, and the rows run over `[y, x, input]`.
    pub fn read(&mut self, name: &str, dims: &[usize]) -> Result<Matrix, String> {
        let old = RENAMED.iter().fold(name.to_owned(), |name, (new, old)| name.replace(new, old));
        let found = [name, &old].into_iter().find_map(|name| self.unread.take(name));
        let name = found.ok_or_else(|| format!("the weights have no \"{name}\", which config.json calls for"))?;
        let shape = [dims[1..].iter().product(), dims[0]];
        let misshapen = |found: &[usize], expected: &[usize]| {
            Err(format!("\"{name}\" has shape {found:?}, and config.json calls for {expected:?}"))
        };
        if self.is_converted {
            let matrix = precision::decode(&name, &self.tensors)?;
            return if matrix.shape == shape { Ok(matrix) } else { misshapen(&matrix.shape, &shape) };
        }

        let view = self.tensors.tensor(&name).map_err(|error| error.to_string())?;
        // A linear layer is a 1×1 convolution.
        let trimmed = |dims: &[usize]| dims.strip_suffix(&[1, 1]).unwrap_or(dims).to_vec();
        if trimmed(view.shape()) != trimmed(dims) {
            return misshapen(view.shape(), &trimmed(dims));
        }
        let stored: Vec<_> = match view.dtype() {
            Dtype::F32 => view.data().as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect(),
            Dtype::F16 => view.data().as_chunks().0.iter().map(|&it| f16::from_le_bytes(it).to_f32()).collect(),
            Dtype::BF16 => view.data().as_chunks().0.iter().map(|&it| bf16::from_le_bytes(it).to_f32()).collect(),
            other => return Err(format!("\"{name}\" is {other}, and Conjoin takes only F32, F16 and BF16")),
        };
        if let Some(value) = stored.iter().find(|value| !value.is_finite()) {
            return Err(format!("\"{name}\" holds {value}"));
        }
        let (inputs, taps) = (dims.get(1).copied().unwrap_or(1), dims.iter().skip(2).product::<usize>());
        let mut values = vec![0.0; stored.len()];
        for input in 0..inputs {
            for (output, filter) in stored.chunks_exact(shape[0]).enumerate() {
                for (tap, &value) in filter[input * taps..][..taps].iter().enumerate() {
                    values[(tap * inputs + input) * shape[1] + output] = value;
                }
            }
        }
        Ok(Matrix { shape, values })
    }

    /// A weight that nothing read belongs to a feature that we would silently leave out.
    pub fn finish(self) -> Result<(), String> {
        self.unread
            .first()
            .map_or(Ok(()), |name| Err(format!("the weights hold \"{name}\", which config.json does not use")))
    }
}
