//! Pictures part of the way through composed sampling, which visits states that no noised picture resembles.

use std::rc::Rc;

use burn::tensor::Tensor;

use crate::composition::Composition;
use crate::networks::{Condition, Network};
use crate::random::Random;
use crate::sampling::{Denoiser, Options, Run};
use crate::wait;

/// The sample and its noise level after each of `steps` steps down to `sigma`, under a sum of the rows after the first.
pub fn walk(
    network: &Rc<Network>,
    rows: Vec<Condition>,
    sigma: f32,
    steps: usize,
    random: &mut Random,
) -> Vec<(Tensor<4>, f32)> {
    let mut weight = |_| random.between(0.6, 1.2) * if random.chance(0.1) { -1.0 } else { 1.0 };
    let weights: Vec<_> = (1..rows.len()).map(&mut weight).collect();
    let denoiser = network.denoiser(rows);
    let composition = Composition::of_weights(&weights, denoiser.shape());
    // The run's own last step, which would go from `sigma` to no noise, is never taken.
    let options = Options { steps: Some(steps + 1), ..Options::default() };
    let settings = options.resolve(&network.card.sampling).expect("a model's defaults are sound");
    let mut run =
        Run::new(Box::new(denoiser), composition, settings, sigma.min(settings.first_sigma / 2.0), random.bits(), 1);
    let step = |_| {
        wait(run.step()).expect("a plain step reads nothing back");
        (run.samples().clone(), run.sigma())
    };
    (0..steps).map(step).collect()
}
