//! The sampler's operations as plain loops, with no tensor in between: the twins of `guidance/stock.rs`.

use burn::tensor::Tensor;

use super::arrays::{array, tensor};
use crate::kernels::guidance::{MAX_ODDS, MAX_PROBABILITY};
use crate::kernels::{Evidence, Guide, Junction, Move, Term, Update, clamped};

pub fn update(guide: &Guide, update: Update) -> (Tensor<4>, Tensor<4>) {
    let [samples, predictions, gates, extra, masks] =
        [update.samples, update.predictions, update.gates, update.extra, &guide.masks].map(array);
    let (rows, [low, high]) = (predictions.dims[0] / samples.dims[0], update.clip);
    let mut denoised = Vec::with_capacity(samples.values().len());
    for sample in 0..samples.dims[0] {
        let (start, unconditional) = (denoised.len(), predictions.row(sample * rows));
        denoised.extend_from_slice(unconditional);
        for term in &guide.terms {
            let gate = if term.branch == 0 { 1.0 } else { gates.row(sample)[term.branch] };
            let weight = update.guidance * term.weight * gate;
            let values = predictions.row(sample * rows + term.row).iter().zip(unconditional).zip(masks.row(term.mask));
            for (sum, ((conditional, unconditional), mask)) in denoised[start..].iter_mut().zip(values) {
                *sum += weight * mask * (conditional - unconditional);
            }
        }
    }
    denoised.iter_mut().for_each(|value| *value = clamped(*value, low, high));
    let [keep, denoise, add] = update.mix;
    let values = samples.values().iter().zip(&denoised).zip(extra.values());
    let moved = values.map(|((sample, clean), extra)| keep * sample + denoise * clean + add * extra).collect();
    (tensor(moved, samples.dims), tensor(denoised, samples.dims))
}

pub fn track(guide: &Guide, tracked: &Tensor<4>, step: Move) -> Tensor<4> {
    let [from, to, predictions, tracked, masks] =
        [step.from, step.to, step.predictions, tracked, &guide.masks].map(array);
    let (rows, reach) = (predictions.dims[0] / from.dims[0], step.reach());
    let mut densities = tracked.values().to_vec();
    for (sample, densities) in densities.chunks_exact_mut(guide.terms.len()).enumerate() {
        let (from, to, unconditional) = (from.row(sample), to.row(sample), predictions.row(sample * rows));
        for (term, density) in guide.terms.iter().zip(densities) {
            let (conditional, mask) = (predictions.row(sample * rows + term.row), masks.row(term.mask));
            let gain = |at: usize| {
                let midway = reach * (0.5 * (conditional[at] + unconditional[at]) - from[at]);
                f64::from(mask[at] * (conditional[at] - unconditional[at]) * (to[at] - from[at] - midway))
            };
            *density += (0..from.len()).map(gain).sum::<f64>() as f32 / step.sigma.powi(2);
        }
    }
    tensor(densities, tracked.dims)
}

fn complement(log: f32) -> f32 {
    1.0 - log.exp().min(MAX_PROBABILITY)
}

fn evidence(term: &Term, density: f32, logit: impl Fn() -> f32) -> f32 {
    let log = match term.evidence {
        Evidence::Density => return term.say * density,
        Evidence::Tracked { log_prior } => (density + log_prior).min(0.0),
        Evidence::Head => logit().min(0.0) - (-logit().abs()).exp().ln_1p(),
    };
    term.say.abs() * if term.say < 0.0 { complement(log).ln() } else { log }
}

/// Turns the branches' log-probabilities into their shares, and returns the choice's log-probability.
fn join(junction: Junction, branches: &mut [f32]) -> f32 {
    if junction == Junction::Not {
        let against = complement(branches[0]);
        branches[0] = -(branches[0].exp() / against).min(MAX_ODDS);
        return against.ln();
    }
    let peak = branches.iter().copied().fold(f32::MIN, f32::max);
    let (mut total, mut none) = (0.0, 1.0);
    for branch in branches.iter_mut() {
        let relative = (*branch - peak).max(-60.0).exp();
        let against = if junction == Junction::Independent { complement(*branch) } else { 1.0 };
        (total, none, *branch) = (total + relative * none, none * against, relative / against);
    }
    branches.iter_mut().for_each(|odds| *odds *= none / total);
    peak + total.ln()
}

pub fn gate(guide: &Guide, tracked: &Tensor<4>, logits: Option<&Tensor<4>>) -> Tensor<4> {
    let (tracked, logits) = (array(tracked), logits.map(array));
    let samples = tracked.dims[0];
    // Each holds a branch's log-probability until its choice is reached, and its gate afterwards.
    let mut all = guide.log_shares.repeat(samples);
    for (sample, gates) in all.chunks_exact_mut(guide.log_shares.len()).enumerate() {
        for (term, &density) in guide.terms.iter().zip(tracked.row(sample)).filter(|(term, _)| term.branch > 0) {
            gates[term.branch] += evidence(term, density, || {
                let logits = logits.as_ref().expect("a guide that reads the head is given logits");
                logits.row(sample * (logits.dims[0] / samples) + term.row)[0]
            });
        }
        for choice in guide.choices.iter().rev() {
            gates[choice.parent] += choice.say * join(choice.junction, &mut gates[choice.branches.clone()]);
        }
        gates[0] = 1.0;
        for choice in &guide.choices {
            let above = choice.weight * gates[choice.parent];
            gates[choice.branches.clone()].iter_mut().for_each(|gate| *gate *= above);
        }
    }
    tensor(all, [samples, 1, 1, guide.log_shares.len()])
}
