//! Seeded calls of the sampler's operations.

use burn::tensor::Tensor;

use super::{Choice, Evidence, Guide, Junction, Move, Term, Update};
use crate::kernels::Kernels;
use crate::random::Random;

pub const OPERATIONS: [&str; 5] = ["update: samples", "update: denoised", "track", "gate: mixture", "gate: logic"];

const SAMPLES: usize = 5;
const ROWS: usize = 4;

/// Three concepts, two masks, an OR inside an OR, and with `is_logic` a NOT in one of its branches.
fn guide(masks: Tensor<4>, is_logic: bool) -> Guide {
    let tracked = Evidence::Tracked { log_prior: -0.8 };
    let term = |row, mask, branch, weight: f32, evidence| match is_logic {
        true => Term { evidence, say: weight.signum(), ..Term::new(row, mask, branch, weight) },
        false => Term { say: weight, ..Term::new(row, mask, branch, weight) },
    };
    let choice = |parent, branches, junction, weight, say| match is_logic {
        true => Choice { parent, branches, junction, weight, say },
        false => Choice { parent, branches, junction: Junction::Exclusive, weight, say: weight },
    };
    Guide {
        terms: vec![
            term(1, 0, 0, 0.5, Evidence::Head),
            term(2, 1, 1, -1.0, tracked),
            term(3, 0, 2, 1.0, Evidence::Head),
            term(1, 1, 3, 2.0, tracked),
            term(2, 0, 4, -0.7, Evidence::Head),
            term(3, 0, 5, 1.0, Evidence::Head),
        ],
        choices: vec![
            choice(0, 1..3, Junction::Independent, 1.5, 1.0),
            choice(2, 3..5, Junction::Exclusive, -0.5, 0.6),
            choice(1, 5..6, Junction::Not, 0.8, 1.0),
        ],
        log_shares: vec![0.0, -0.1, 0.0, -0.7, -0.3, 0.0],
        masks,
    }
}

pub fn run(kernels: &dyn Kernels, operation: &str) -> Tensor<4> {
    let random = &mut Random::new(&[5]);
    let mut noise = |dims: [usize; 4], spread: f32| {
        kernels.upload((0..dims.iter().product()).map(|_| spread * random.normal()).collect(), dims)
    };
    let [samples, extra, predictions] = [SAMPLES, SAMPLES, SAMPLES * ROWS].map(|it| noise([it, 7, 11, 3], 1.0));
    let [tracked, gates] = [(); 2].map(|()| noise([SAMPLES, 1, 1, 6], 1.0));
    let logits = noise([SAMPLES * ROWS, 1, 1, 4], 3.0);
    let shares = (0..2 * 231).map(|index| if index < 231 { 1.0 } else { random.uniform() }).collect();
    let guide = &guide(kernels.upload(shares, [2, 7, 11, 3]), operation == "gate: logic");
    let (samples, extra, predictions, gates) = (&samples, &extra, &predictions, &gates);
    let update = Update { samples, predictions, gates, extra, guidance: 2.0, clip: [-3.0, 4.0], mix: [0.6, 0.5, -0.1] };
    let step = Move { from: samples, to: extra, predictions, sigma: 2.0, sigma_next: 1.5 };
    match operation {
        "update: samples" => kernels.update(guide, update).0,
        "update: denoised" => kernels.update(guide, update).1,
        "track" => kernels.track(guide, &tracked, step),
        "gate: mixture" => kernels.gate(guide, &tracked, None),
        _ => kernels.gate(guide, &tracked, Some(&logits)),
    }
}
