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
            let (mask, told) = (&composition.masks[term.mask][..length], &predictions[term.row * length..][..length]);
            let (sums, untold) = (&mut sums[..length], &predictions[..length]);
            for at in 0..length {
                sums[at] += weight * mask[at] * (told[at] - untold[at]);
            }
        }
        let with_earlier = |a: usize| terms[..=a].iter().map(|other| dot(&terms[a], other)).collect();
        let dots: Vec<Vec<f32>> = (0..terms.len()).map(with_earlier).collect();
        let strengths: Vec<_> = (0..terms.len()).map(|a| dots[a][a].sqrt()).collect();
        let cosine = |a: usize, b: usize| match strengths[a] * strengths[b] {
            0.0 => 0.0,
            lengths => (dots[a.max(b)][a.min(b)] / lengths).clamp(-1.0, 1.0),
        };
        let cosines = (0..terms.len()).map(|a| (0..terms.len()).map(|b| cosine(a, b)).collect()).collect();
        Self { sigma, terms, strengths, cosines }
    }
}

/// In several sums, since the compiler may not reorder a single one into vectors.
fn dot(first: &[f32], second: &[f32]) -> f32 {
    const SUMS: usize = 16;
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<SUMS>(), second.as_chunks::<SUMS>());
    let mut sums = [0.0; SUMS];
    for (first, second) in first.iter().zip(second) {
        for lane in 0..SUMS {
            sums[lane] += first[lane] * second[lane];
        }
    }
    sums.into_iter().chain(first_rest.iter().zip(second_rest).map(|(a, b)| a * b)).sum()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_dot_product_of_any_length_has_every_term() {
        for length in [0, 2, 16, 37] {
            let counting: Vec<_> = (1..=length).map(|it| it as f32).collect();
            assert_eq!(super::dot(&counting, &vec![2.0; length]), (length * (length + 1)) as f32);
        }
    }
}
