//! The arguments of the sampler's operations: an expression flattened into guidance terms, and one step's numbers.

#[cfg(any(test, feature = "checks", all(feature = "cli", feature = "gpu")))]
pub(super) mod cases;
pub(super) mod stock;

use std::ops::Range;

use burn::tensor::Tensor;

/// No probability is taken as greater, so that its complement can be divided by.
pub(super) const MAX_PROBABILITY: f32 = 0.999;
/// The hardest that a NOT pushes, in terms: that of a probability of 0.9. Beyond it the term is mostly error.
pub(super) const MAX_ODDS: f32 = 9.0;

/// `weight · mask · (D(concept) − D(∅))`, as much as its branch's gate lets through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    /// The concept's row among one sample's predictions. Row 0 is the unconditional.
    pub row: usize,
    pub mask: usize,
    /// Branch 0 is the whole expression, and its gate is always 1.
    pub branch: usize,
    pub weight: f32,
    pub evidence: Evidence,
    /// Multiplies the evidence. Below 0, a probability is that of the concept's absence.
    pub say: f32,
}

impl Term {
    /// One that has no say in any gate.
    pub fn new(row: usize, mask: usize, branch: usize, weight: f32) -> Self {
        Self { row, mask, branch, weight, evidence: Evidence::Density, say: 0.0 }
    }
}

/// What a term adds to the logarithm of its branch's probability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// The tracked `ln p(x | c) − ln p(x)`, which makes an OR a mixture.
    Density,
    /// `ln p(c | x)`, from that density by Bayes' rule.
    Tracked { log_prior: f32 },
    /// `ln p(c | x)`, from the model's logits.
    Head,
}

/// An OR or a NOT. It comes after the choice that holds its `parent` branch.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub parent: usize,
    pub branches: Range<usize>,
    pub junction: Junction,
    /// Multiplies its branches' gates.
    pub weight: f32,
    /// Multiplies what it adds to the logarithm of its parent's probability.
    pub say: f32,
}

/// `composition/logic.rs` has the formula of each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Junction {
    Exclusive = 0,
    Independent = 1,
    /// Of its one branch.
    Not = 2,
}

#[derive(Clone, Debug)]
pub struct Guide {
    pub terms: Vec<Term>,
    pub choices: Vec<Choice>,
    /// For each branch, what its log-probability starts from.
    pub log_shares: Vec<f32>,
    /// `[masks, height, width, channels]`. Mask 0 covers everything.
    pub masks: Tensor<4>,
}

impl Guide {
    /// With no choices.
    pub fn of_terms(terms: Vec<Term>, masks: Tensor<4>) -> Self {
        Self { terms, choices: Vec::new(), log_shares: vec![0.0], masks }
    }

    /// Matches `Guide` in `guide.wgsl`. `rows` is the number of predictions for one sample.
    #[cfg(feature = "gpu")]
    pub(super) fn words(&self, rows: usize, numbers: &[f32]) -> Vec<u32> {
        const HEADER_WORDS: usize = 12;
        let length = self.masks.dims()[1..].iter().product();
        let counts = [length, rows, self.terms.len(), self.choices.len(), self.log_shares.len()];
        let mut words: Vec<_> = counts.map(|count| count as u32).into();
        words.extend(numbers.iter().map(|number| number.to_bits()));
        words.resize(HEADER_WORDS, 0);
        let terms = self.terms.iter().map(|term| {
            let (kind, log_prior) = match term.evidence {
                Evidence::Density => (0, 0.0),
                Evidence::Tracked { log_prior } => (1, log_prior),
                Evidence::Head => (2, 0.0),
            };
            ([term.row, term.mask, term.branch, kind], [term.weight, term.say, log_prior])
        });
        let choices = self.choices.iter().map(|Choice { parent, branches, junction, weight, say }| {
            ([branches.start, branches.end, *parent, *junction as usize], [*weight, *say, 0.0])
        });
        let branches = self.log_shares.iter().map(|&log_share| ([0; 4], [0.0, 0.0, log_share]));
        for (indices, numbers) in terms.chain(choices).chain(branches) {
            words.extend(indices.map(|index| index as u32).into_iter().chain(numbers.map(f32::to_bits)));
        }
        words
    }
}

/// `denoised = clip(D(∅) + guidance · Σ terms)`, and then `mix · [samples, denoised, extra]`.
#[derive(Clone, Copy)]
pub struct Update<'a> {
    pub samples: &'a Tensor<4>,
    /// For each sample in turn, the unconditional prediction and then each concept's.
    pub predictions: &'a Tensor<4>,
    /// `[samples, 1, 1, branches]`
    pub gates: &'a Tensor<4>,
    /// Fresh noise, or the last step's `denoised`.
    pub extra: &'a Tensor<4>,
    pub guidance: f32,
    pub clip: [f32; 2],
    pub mix: [f32; 3],
}

/// A step of the stochastic path, from noise level `sigma` down to `sigma_next`.
#[derive(Clone, Copy)]
pub struct Move<'a> {
    pub from: &'a Tensor<4>,
    pub to: &'a Tensor<4>,
    pub predictions: &'a Tensor<4>,
    pub sigma: f32,
    pub sigma_next: f32,
}

impl Move<'_> {
    /// `δ / σ²`: the share of the way to a prediction that the step goes.
    pub fn reach(&self) -> f32 {
        1.0 - (self.sigma_next / self.sigma).powi(2)
    }
}
