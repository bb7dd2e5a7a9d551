//! NOT and OR weighted by each concept's probability `p`, given the noisy picture (LogDiff, arXiv 2602.05549).
//!
//! A concept's term `Δ` is `σ² ∇ ln p`, so a formula of independent concepts has an exact term:
//!
//! ```text
//! NOT a                1 − pa             −pa / (1 − pa) · Δa
//! a OR b               pa + pb − pa·pb    [pa (1 − pb) Δa + pb (1 − pa) Δb] / (pa + pb − pa·pb)
//! a OR b, exclusive    pa + pb            (pa Δa + pb Δb) / (pa + pb)
//! ```
//!
//! This file decides where each `p` comes from, and the `gate` kernel does the arithmetic.

use crate::concept::Concept;
use crate::expression::{Form, Literal};
use crate::kernels::{Evidence, Junction};

/// What a model knows of its concepts' probabilities.
#[derive(Clone, Copy)]
pub struct Logic<'a> {
    pub has_head: bool,
    /// Whether the sampler follows the ancestral path, along which densities can be tracked.
    pub can_track: bool,
    pub prior: &'a dyn Fn(&Concept) -> f32,
    pub excludes: &'a dyn Fn(&Concept, &Concept) -> bool,
}

impl Logic<'_> {
    /// The head speaks of the whole picture, and a tracked density of what is inside the term's mask.
    pub(super) fn evidence(&self, literal: &Literal) -> Evidence {
        if self.has_head && (literal.boxes.is_empty() || !self.can_track) {
            Evidence::Head
        } else {
            Evidence::Tracked { log_prior: (self.prior)(&literal.concept).ln() }
        }
    }

    /// Whether a part of a conjunction is a NOT that another part implies, as one class does the absence of another.
    /// The two are not independent: `p(a AND NOT b)` is `pa`, so the NOT adds nothing.
    pub(super) fn is_implied(&self, part: &Form, conjunction: &[Form]) -> bool {
        let Form::Literal(barred) = part else { return false };
        let implies = |other: &Form| matches!(other, Form::Literal(it) if it.is_wanted() && it.is_firm() && (self.excludes)(&it.concept, &barred.concept));
        barred.is_negated && barred.weight > 0.0 && conjunction.iter().any(implies)
    }

    pub(super) fn junction(&self, branches: &[Form]) -> Junction {
        let needs: Vec<_> = branches.iter().map(needs).collect();
        let exclude = |first: &[&Concept], second: &[&Concept]| {
            first.iter().any(|a| second.iter().any(|b| (self.excludes)(a, b)))
        };
        let are_exclusive = (0..needs.len()).all(|a| (0..a).all(|b| exclude(&needs[a], &needs[b])));
        if are_exclusive { Junction::Exclusive } else { Junction::Independent }
    }
}

/// Concepts that hold wherever the branch does.
fn needs(branch: &Form) -> Vec<&Concept> {
    match branch {
        Form::Literal(literal) if literal.is_wanted() && !literal.is_faint() => vec![&literal.concept],
        Form::All(parts) => parts.iter().flat_map(needs).collect(),
        _ => Vec::new(),
    }
}
