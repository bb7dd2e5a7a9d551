//! Composable Diffusion's rule (Liu et al. 2022), in the paper's notation.
//!
//! ```text
//! Eq. 11, AND:  ε̂(xₜ, t) = ε(xₜ, t) + Σᵢ wᵢ (ε(xₜ, t | cᵢ) − ε(xₜ, t))
//! Eq. 15, NOT:  ε̂(xₜ, t) = ε(xₜ, t) + w (ε(xₜ, t | cᵢ) − ε(xₜ, t | c̃ⱼ))
//! ```
//!
//! Eq. 15 is Eq. 11 with the weights `w` and `−w`.
//!
//! We sum denoised pictures `D = xₜ − σ ε` in place of `ε`. The coefficients add up to 1, so `xₜ` passes through, and
//! the sum of the `D` is `xₜ − σ ε̂`: the same rule.

use burn::tensor::Tensor;

/// Eq. 11, from the unconditional prediction and each `(wᵢ, prediction given cᵢ)`. A weight is a tensor, so that it
/// can differ from sample to sample (`logic.rs`) and from pixel to pixel (`masks.rs`).
pub fn compose(unconditional: Tensor<4>, terms: impl Iterator<Item = (Tensor<4>, Tensor<4>)>) -> Tensor<4> {
    terms.fold(unconditional.clone(), |sum, (w, conditional)| sum + w * (conditional - unconditional.clone()))
}
