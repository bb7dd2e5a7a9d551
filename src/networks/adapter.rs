//! LoRA (Hu et al. 2022): a change of low rank to each of some of a network's matrices. `docs/formats.md` has the file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Origin;
use super::archive::{FileError, Format, Matrices, Matrix};
use super::diffusers::peft;

pub const FORMAT: Format = Format { kind: "adapter", version: 1, upgrade: |_, _| Ok(()) };
/// These end the names of a change's two factors.
pub const FACTORS: [&str; 2] = [":first", ":second"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Header {
    /// The known answer of the model that it was trained on, which stands for its weights. It is empty if not known.
    pub base: Vec<f32>,
    pub origins: Vec<Origin>,
}

enum Change {
    Whole(Matrix),
    Product([Matrix; 2]),
}

impl Change {
    fn shape(&self) -> [usize; 2] {
        match self {
            Self::Whole(matrix) => matrix.shape,
            Self::Product([first, second]) => [first.shape[0], second.shape[1]],
        }
    }
}

pub struct Adapter {
    pub header: Header,
    /// By the name of the matrix that each is added to.
    changes: BTreeMap<String, Change>,
}

/// The header and the matrices of an adapter's file, Conjoin's or PEFT's; `None` for a file of any other kind.
pub fn read(bytes: &[u8]) -> Option<Result<(Header, Matrices), FileError>> {
    if FORMAT.matches(bytes) {
        return Some(FORMAT.read(bytes));
    }
    Some(peft::read(bytes)?.map(|matrices| (Header::default(), matrices)).map_err(FileError::Unsupported))
}

/// Only the factors are large enough to be worth rounding.
pub fn write(header: &Header, matrices: &Matrices, bits: u8) -> Vec<u8> {
    FORMAT.write(header, matrices, |name| if FACTORS.iter().any(|end| name.ends_with(end)) { bits } else { 16 })
}

impl Adapter {
    pub fn new(header: Header, mut matrices: Matrices) -> Result<Self, FileError> {
        let mut changes = BTreeMap::new();
        while let Some((name, matrix)) = matrices.pop_first() {
            let Some(target) = name.strip_suffix(FACTORS[0]) else {
                changes.insert(name, Change::Whole(matrix));
                continue;
            };
            let second =
                matrices.remove(&format!("{target}{}", FACTORS[1])).filter(|it| it.shape[0] == matrix.shape[1]);
            let second = second.ok_or_else(|| FORMAT.damaged(format!("\"{name}\" has no second factor that fits")))?;
            changes.insert(target.into(), Change::Product([matrix, second]));
        }
        Ok(Self { header, changes })
    }

    /// Why it is no adapter of a network whose matrices have these shapes, if it is not.
    pub fn misfit(&self, shapes: &BTreeMap<String, [usize; 2]>) -> Option<String> {
        self.changes.iter().find_map(|(name, change)| match (shapes.get(name), change.shape()) {
            (None, _) => Some(format!("it changes \"{name}\", which this model does not have")),
            (Some(&own), theirs) if own != theirs => {
                Some(format!("its change to \"{name}\" has shape {theirs:?}, and this model's is {own:?}"))
            }
            _ => None,
        })
    }

    /// Adds its change to a matrix of the network, which it must fit.
    pub fn apply(&self, name: &str, matrix: &mut Matrix) {
        let add = |sums: &mut [f32], terms: &[f32], factor: f32| {
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
        };
        match self.changes.get(name) {
            None => {}
            Some(Change::Whole(change)) => add(&mut matrix.values, &change.values, 1.0),
            Some(Change::Product([first, second])) => {
                let [rank, columns] = second.shape;
                for (row, factors) in matrix.values.chunks_exact_mut(columns).zip(first.values.chunks_exact(rank)) {
                    second.values.chunks_exact(columns).zip(factors).for_each(|(terms, &it)| add(row, terms, it));
                }
            }
        }
    }
}
