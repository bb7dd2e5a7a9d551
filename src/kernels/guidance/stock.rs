//! The sampler's operations in plain burn: the definition that their twins must match.

use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;

use super::{Evidence, Guide, Junction, MAX_ODDS, MAX_PROBABILITY, Move, Term, Update};
use crate::composition::rule;

/// One row of every sample's predictions.
fn prediction(predictions: &Tensor<4>, samples: usize, row: usize) -> Tensor<4> {
    let [rows, height, width, channels] = predictions.dims();
    predictions.clone().reshape([samples, rows / samples * height, width, channels]).narrow(1, row * height, height)
}

fn mask(guide: &Guide, term: &Term) -> Tensor<4> {
    guide.masks.clone().narrow(0, term.mask, 1)
}

pub fn update(guide: &Guide, update: Update) -> (Tensor<4>, Tensor<4>) {
    let row = |row| prediction(update.predictions, update.samples.dims()[0], row);
    let terms = guide.terms.iter().map(|term| {
        let weight = mask(guide, term) * (update.guidance * term.weight);
        let gated = if term.branch == 0 { weight } else { weight * update.gates.clone().narrow(3, term.branch, 1) };
        (gated, row(term.row))
    });
    let denoised = rule::compose(row(0), terms).clamp(update.clip[0], update.clip[1]);
    let [keep, denoise, extra] = update.mix;
    (update.samples.clone() * keep + denoised.clone() * denoise + update.extra.clone() * extra, denoised)
}

/// Skreta et al. 2024: `ℓ += ⟨s, Δx⟩ − (δ/2)‖s‖²` with `s = (D − x)/σ²`, for a term's concept less the unconditional.
pub fn track(guide: &Guide, tracked: &Tensor<4>, step: Move) -> Tensor<4> {
    let samples = step.from.dims()[0];
    let unconditional = prediction(step.predictions, samples, 0);
    let moved = step.to.clone() - step.from.clone();
    let gains = guide.terms.iter().map(|term| {
        let conditional = prediction(step.predictions, samples, term.row);
        let midway = ((conditional.clone() + unconditional.clone()) * 0.5 - step.from.clone()) * step.reach();
        let gain = (conditional - unconditional.clone()) * (moved.clone() - midway) * mask(guide, term);
        let length = gain.shape().num_elements() / samples;
        gain.reshape([samples, 1, 1, length]).sum_dim(3)
    });
    tracked.clone() + Tensor::cat(gains.collect(), 3) * step.sigma.powi(-2)
}

/// `1 − p` from `ln p`, and never quite 0.
fn complement(log: Tensor<4>) -> Tensor<4> {
    -log.clamp_max(MAX_PROBABILITY.ln()).exp() + 1.0
}

/// What a term adds to the logarithm of its branch's probability.
fn evidence(term: &Term, density: Tensor<4>, logits: Option<&Tensor<4>>) -> Tensor<4> {
    let log = match (term.evidence, logits) {
        (Evidence::Density, _) => return density * term.say,
        (Evidence::Tracked { log_prior }, _) => (density + log_prior).clamp_max(0.0),
        (Evidence::Head, Some(logits)) => log_sigmoid(prediction(logits, density.dims()[0], term.row).narrow(3, 0, 1)),
        (Evidence::Head, None) => unreachable!("a guide that reads the head is given logits"),
    };
    (if term.say < 0.0 { complement(log).log() } else { log }) * term.say.abs()
}

/// Each branch's share of its choice's term, and the logarithm of the choice's probability.
fn join(junction: Junction, logs: &[Tensor<4>]) -> (Vec<Tensor<4>>, Tensor<4>) {
    if junction == Junction::Not {
        let against = complement(logs[0].clone());
        return (vec![-(logs[0].clone().exp() / against.clone()).clamp_max(MAX_ODDS)], against.log());
    }
    // Probabilities are taken relative to the greatest, as all may be tiny.
    let peak = Tensor::cat(logs.to_vec(), 3).max_dim(3);
    let (mut total, mut none, mut odds) = (peak.zeros_like(), peak.ones_like(), Vec::new());
    for log in logs {
        let relative = (log.clone() - peak.clone()).exp();
        let against = if junction == Junction::Independent { complement(log.clone()) } else { peak.ones_like() };
        total = total + relative.clone() * none.clone();
        none = none * against.clone();
        odds.push(relative / against);
    }
    (odds.into_iter().map(|odds| odds * none.clone() / total.clone()).collect(), peak + total.log())
}

pub fn gate(guide: &Guide, tracked: &Tensor<4>, logits: Option<&Tensor<4>>) -> Tensor<4> {
    let one = tracked.clone().narrow(3, 0, 1).ones_like();
    let mut logs: Vec<_> = guide.log_shares.iter().map(|&log_share| one.clone() * log_share).collect();
    for (index, term) in guide.terms.iter().enumerate().filter(|(_, term)| term.branch > 0) {
        logs[term.branch] = logs[term.branch].clone() + evidence(term, tracked.clone().narrow(3, index, 1), logits);
    }
    let mut gates = vec![one; logs.len()];
    for choice in guide.choices.iter().rev() {
        let (shares, log) = join(choice.junction, &logs[choice.branches.clone()]);
        choice.branches.clone().zip(shares).for_each(|(branch, share)| gates[branch] = share * choice.weight);
        logs[choice.parent] = logs[choice.parent].clone() + log * choice.say;
    }
    for choice in &guide.choices {
        for branch in choice.branches.clone() {
            gates[branch] = gates[branch].clone() * gates[choice.parent].clone();
        }
    }
    Tensor::cat(gates, 3)
}
