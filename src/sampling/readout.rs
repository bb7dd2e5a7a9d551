//! What each concept did in one step.

use serde::Serialize;

use crate::composition::Composition;

/// Every list has one entry for each of the composition's concepts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Readout {
    pub sigma: f32,
    /// What the concept added to the denoised sample: its `Δ` times guidance, weights, masks and gates.
    #[serde(skip)]
    pub terms: Vec<Vec<f32>>,
    /// The Euclidean length of each term.
    pub strengths: Vec<f32>,
    /// The cosine between each pair of terms: 0 where they do not interfere, or where one is absent.
    pub cosines: Vec<Vec<f32>>,
}

impl Readout {
    pub(super) fn new(
        composition: &Composition,
        predictions: &[f32],
        gates: &[f32],
        guidance: f32,
        sigma: f32,
    ) -> Self {
        let length = composition.masks[0].len();
        let mut terms = vec![vec![0.0; length]; composition.concepts.len()];
        for (row, term) in composition.pushes() {
            let owner = composition.concepts.iter().position(|concept| composition.row(concept) == row);
            let sums = &mut terms[owner.expect("every term is a concept's")];
            let weight = guidance * term.weight * if term.branch == 0 { 1.0 } else { gates[term.branch] };
            for (at, (sum, mask)) in sums.iter_mut().zip(&composition.masks[term.mask]).enumerate() {
                *sum += weight * mask * (predictions[term.row * length + at] - predictions[at]);
            }
        }
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let strengths: Vec<_> = terms.iter().map(|term| dot(term, term).sqrt()).collect();
        let cosine = |a: usize, b: usize| match strengths[a] * strengths[b] {
            0.0 => 0.0,
            lengths => (dot(&terms[a], &terms[b]) / lengths).clamp(-1.0, 1.0),
        };
        let cosines = (0..terms.len()).map(|a| (0..terms.len()).map(|b| cosine(a, b)).collect()).collect();
        Self { sigma, terms, strengths, cosines }
    }
}
