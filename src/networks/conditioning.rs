//! Turns concepts and noise levels into the network's inputs.

use burn::tensor::Tensor;

use super::Card;
use crate::concept::{Concept, Description, Relation, Vocabulary};
use crate::kernels::{FIELDS, Kernels, MODULATION_TERMS};

pub const NOISE_FEATURES: usize = 16;
/// The standard deviation of the spot that marks a position, in cells of either grid.
const SPOT_RADIUS: f32 = 0.8;

/// The parts that a description can play. `a right of b` and `b left of a` are one concept to the network.
#[derive(Clone, Copy)]
enum Slot {
    Present,
    Placed,
    Left,
    Right,
    Front,
    Back,
}
const SLOTS: usize = 6;

/// The length of one row's features: the noise level's, then one for each label or each word in each slot.
pub fn feature_count(vocabulary: &Vocabulary) -> usize {
    let words = match vocabulary {
        Vocabulary::Scenes { colours, shapes, .. } => SLOTS * (colours.len() + shapes.len() + 2),
        Vocabulary::Labels { labels } => labels.len(),
    };
    (NOISE_FEATURES + words).next_multiple_of(4)
}

fn noise_features(sigma: f32) -> [f32; NOISE_FEATURES] {
    std::array::from_fn(|index| {
        let angle = sigma.ln() * 0.35 * (1 + index / 2) as f32;
        0.5 * if index % 2 == 0 { angle.sin() } else { angle.cos() }
    })
}

fn features(vocabulary: &Vocabulary, sigma: f32, concept: Option<Concept>) -> Vec<f32> {
    let mut features = noise_features(sigma).to_vec();
    features.resize(feature_count(vocabulary), 0.0);
    let words = &mut features[NOISE_FEATURES..];
    let described = match concept {
        None => vec![],
        Some(Concept::Label(label)) => {
            words[label] = 1.0;
            vec![]
        }
        Some(Concept::Object(object)) => vec![(Slot::Present, object)],
        Some(Concept::Placed(object, _)) => vec![(Slot::Placed, object)],
        Some(Concept::Related(subject, relation, object)) => {
            let [first, second] = match relation {
                Relation::LeftOf => [Slot::Left, Slot::Right],
                Relation::RightOf => [Slot::Right, Slot::Left],
                Relation::InFrontOf => [Slot::Front, Slot::Back],
                Relation::Behind => [Slot::Back, Slot::Front],
            };
            vec![(first, subject), (second, object), (Slot::Present, subject), (Slot::Present, object)]
        }
    };
    if let Vocabulary::Scenes { colours, shapes, .. } = vocabulary {
        for (slot, Description { colour, shape }) in described {
            let slot = &mut words[slot as usize * (colours.len() + shapes.len() + 2)..];
            slot[colour.unwrap_or(colours.len())] += 1.0;
            slot[colours.len() + 1 + shape.unwrap_or(shapes.len())] += 1.0;
        }
    }
    features
}

/// `[1, x, y, spot]` over the fine grid and the coarse one. They do not change from step to step.
#[derive(Clone)]
pub struct Fields {
    pub shared: [Tensor<4>; 2],
    pub concepts: [Tensor<4>; 2],
}

impl Fields {
    pub fn new(kernels: &dyn Kernels, card: &Card, concepts: &[Option<Concept>]) -> Self {
        let upload = |concepts: &[Option<Concept>]| {
            card.architecture.grids().map(|side| {
                let values = concepts.iter().flat_map(|&concept| fields(side, concept)).collect();
                kernels.upload(values, [concepts.len(), side, side, FIELDS])
            })
        };
        Self { shared: upload(&[None]), concepts: upload(concepts) }
    }
}

fn fields(side: usize, concept: Option<Concept>) -> impl Iterator<Item = f32> {
    (0..side * side).flat_map(move |cell| {
        let [x, y] = [cell % side, cell / side].map(|index| (index as f32 + 0.5) / side as f32);
        let spot = match concept {
            Some(Concept::Placed(_, at)) => {
                let cells = (x - at[0]).hypot(y - at[1]) * side as f32;
                // Cut off before the tail reaches subnormal numbers, which are slow.
                if cells < 5.0 * SPOT_RADIUS { 4.0 * (-0.5 * (cells / SPOT_RADIUS).powi(2)).exp() } else { 0.0 }
            }
            _ => 0.0,
        };
        [1.0, 3.0 * (x - 0.5), 3.0 * (y - 0.5), spot]
    })
}

/// All that the network takes besides the noisy pictures.
pub struct Conditions {
    /// Concepts for each picture.
    pub repeat: usize,
    /// A modulation that scales the input to unit variance.
    pub gain: Tensor<4>,
    pub noise_features: Tensor<4>,
    pub features: Tensor<4>,
    pub fields: Fields,
}

impl Conditions {
    /// Each noise level goes with its equal share of `concepts`. The pictures cycle through the levels, so a single
    /// level and its concepts serve any number of them.
    pub fn new(
        kernels: &dyn Kernels,
        card: &Card,
        sigmas: &[f32],
        concepts: &[Option<Concept>],
        fields: Fields,
    ) -> Self {
        let repeat = concepts.len() / sigmas.len();
        let table = |rows: Vec<Vec<f32>>| kernels.upload(rows.concat(), [rows.len(), 1, 1, rows[0].len()]);
        let width = card.architecture.widths[0];
        let gain = |sigma: &f32| {
            let mut modulation = vec![0.0; MODULATION_TERMS * width];
            modulation[..width].fill(sigma.hypot(card.pixels.spread).recip() - 1.0);
            modulation
        };
        let row = |(row, &concept)| features(&card.vocabulary, sigmas[row / repeat], concept);
        Self {
            repeat,
            gain: table(sigmas.iter().map(gain).collect()),
            noise_features: table(sigmas.iter().map(|&sigma| noise_features(sigma).to_vec()).collect()),
            features: table(concepts.iter().enumerate().map(row).collect()),
            fields,
        }
    }
}
