//! Turns conditions and noise levels into the UNet's inputs.

use std::ops::Range;

use burn::tensor::Tensor;

use super::architecture::NOISE_FEATURES;
use super::{Architecture, Card, Condition, Features};
use crate::kernels::{FIELDS, Kernels, MODULATION_TERMS, Tokens};

/// The standard deviation of the spot that marks a point, in cells of any level.
const SPOT_RADIUS: f32 = 0.8;

pub fn noise_frequencies() -> [f32; NOISE_FEATURES / 2] {
    std::array::from_fn(|index| 0.35 * (1 + index) as f32)
}

fn noise_features(sigma: f32) -> [f32; NOISE_FEATURES] {
    std::array::from_fn(|index| {
        let angle = sigma.ln() * noise_frequencies()[index / 2];
        0.5 * if index % 2 == 0 { angle.sin() } else { angle.cos() }
    })
}

fn spread_out(features: &Features, dense: &mut [f32]) {
    features.iter().for_each(|&(index, value)| dense[index] += value);
}

/// `[conditions, 1, tokens, features]`, filled up with blank tokens.
pub fn tokens(kernels: &dyn Kernels, architecture: &Architecture, conditions: &[Condition]) -> Tensor<4> {
    let (count, length) = (architecture.alphabet.tokens, architecture.token_features());
    let mut values = vec![0.0; conditions.len() * count * length];
    for (condition, row) in conditions.iter().zip(values.chunks_exact_mut(count * length)) {
        condition.tokens.iter().zip(row.chunks_exact_mut(length)).for_each(|(token, dense)| spread_out(token, dense));
    }
    kernels.upload(values, [conditions.len(), 1, count, length])
}

/// The centre of each cell of a grid, row by row, in fractions of its width and height.
pub fn centres([height, width]: [usize; 2]) -> impl Iterator<Item = [f32; 2]> {
    let along = |index: usize, length: usize| (index as f32 + 0.5) / length as f32;
    (0..height * width).map(move |cell| [along(cell % width, width), along(cell / width, height)])
}

/// The distance between two points, in cells of a grid.
pub fn cells_between(from: [f32; 2], to: [f32; 2], [height, width]: [usize; 2]) -> f32 {
    (((from[0] - to[0]) * width as f32).powi(2) + ((from[1] - to[1]) * height as f32).powi(2)).sqrt()
}

/// `[1, x, y, spots]` for each cell.
fn fields(grid: [usize; 2], spots: &[[f32; 2]]) -> impl Iterator<Item = f32> {
    centres(grid).flat_map(move |[x, y]| {
        let spot = |&at: &[f32; 2]| match cells_between([x, y], at, grid) / SPOT_RADIUS {
            // Cut off before the tail reaches subnormal numbers, which are slow.
            radii if radii < 5.0 => 4.0 * (-0.5 * radii * radii).exp(),
            _ => 0.0,
        };
        [1.0, 3.0 * (x - 0.5), 3.0 * (y - 0.5), spots.iter().map(spot).sum()]
    })
}

/// Some conditions, in the form that stays the same from step to step.
#[derive(Clone)]
pub struct Prompt {
    pub summaries: Vec<Features>,
    /// For each level, the fields of each condition, and those of none.
    pub fields: Vec<Tensor<4>>,
    pub blank_fields: Vec<Tensor<4>>,
    /// For each layer of cross-attention.
    pub contexts: Vec<Tokens>,
}

impl Prompt {
    /// With no contexts: the network adds those.
    pub fn new(kernels: &dyn Kernels, architecture: &Architecture, conditions: &[Condition]) -> Self {
        let upload = |conditions: &[Condition]| {
            let level = |level| {
                let grid @ [height, width] = architecture.grid(level);
                let values = conditions.iter().flat_map(|condition| fields(grid, &condition.spots)).collect();
                kernels.upload(values, [conditions.len(), height, width, FIELDS])
            };
            (0..architecture.widths.len()).map(level).collect::<Vec<_>>()
        };
        let blank_fields = upload(&[Condition::default()]);
        let has_spots = conditions.iter().any(|condition| !condition.spots.is_empty());
        Self {
            summaries: conditions.iter().map(|condition| condition.summary.clone()).collect(),
            fields: if has_spots { upload(conditions) } else { blank_fields.clone() },
            blank_fields,
            contexts: Vec::new(),
        }
    }

    pub fn of_rows(&self, kernels: &dyn Kernels, rows: Range<usize>) -> Self {
        // A tensor of one row serves every condition.
        let cut = |all: &Tensor<4>| if all.dims()[0] == 1 { all.clone() } else { kernels.rows(all, rows.clone()) };
        let tokens = |Tokens { context, merged }: &Tokens| Tokens {
            context: cut(context),
            merged: merged.get(rows.clone()).unwrap_or_default().to_vec(),
        };
        Self {
            summaries: self.summaries[rows.clone()].to_vec(),
            fields: self.fields.iter().map(cut).collect(),
            blank_fields: self.blank_fields.clone(),
            contexts: self.contexts.iter().map(tokens).collect(),
        }
    }
}

/// All that the network takes besides the noisy pictures.
pub struct Inputs<'a> {
    pub prompt: &'a Prompt,
    /// Conditions for each picture.
    pub repeat: usize,
    /// A modulation that scales the input to unit variance.
    pub gain: Tensor<4>,
    pub noise_features: Tensor<4>,
    /// For each condition, the features of its noise level and then its summary.
    pub features: Tensor<4>,
}

impl<'a> Inputs<'a> {
    /// Each noise level goes with its equal share of the conditions. One level serves any number of pictures.
    pub fn new(kernels: &dyn Kernels, card: &Card, sigmas: &[f32], prompt: &'a Prompt) -> Self {
        let repeat = prompt.summaries.len() / sigmas.len();
        let table = |rows: Vec<Vec<f32>>| kernels.upload(rows.concat(), [rows.len(), 1, 1, rows[0].len()]);
        let width = card.architecture.widths[0];
        let gain = |sigma: &f32| {
            let mut modulation = vec![0.0; MODULATION_TERMS * width];
            modulation[..width].fill(sigma.hypot(card.pixels.spread).recip() - 1.0);
            modulation
        };
        let row = |(row, summary)| {
            let mut features = noise_features(sigmas[row / repeat]).to_vec();
            features.resize(card.architecture.features(), 0.0);
            spread_out(summary, &mut features[NOISE_FEATURES..]);
            features
        };
        Self {
            prompt,
            repeat,
            gain: table(sigmas.iter().map(gain).collect()),
            noise_features: table(sigmas.iter().map(|&sigma| noise_features(sigma).to_vec()).collect()),
            features: table(prompt.summaries.iter().enumerate().map(row).collect()),
        }
    }
}
