//! The arguments of the sampler's operations: an expression flattened into guidance terms, and one step's numbers.

use std::ops::Range;

use burn::tensor::Tensor;

/// `weight · mask · (D(concept) − D(∅))`, as much as its branch's gate lets through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    /// The concept's row among one sample's predictions. Row 0 is the unconditional.
    pub row: usize,
    pub mask: usize,
    /// Branch 0 is the whole expression, and its gate is always 1.
    pub branch: usize,
    pub weight: f32,
}

/// One OR. It comes after the choice that holds its `parent` branch.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub parent: usize,
    pub weight: f32,
    pub branches: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Guide {
    pub terms: Vec<Term>,
    pub choices: Vec<Choice>,
    /// `[masks, height, width, channels]`. Mask 0 covers everything.
    pub masks: Tensor<4>,
}

impl Guide {
    pub fn branches(&self) -> usize {
        self.choices.last().map_or(1, |choice| choice.branches.end)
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
