//! Muon (Jordan et al. 2024) on the hidden matrices, Adam on the rest, and a running average of the weights.
//!
//! The rules are burn's. Its `ModuleOptimizer`, which would apply them, takes the matrices one after another on one
//! thread. Muon's products alone are 4% of the work of the small preset's step, so that would make a step on 16 cores
//! about 60% longer. The state is therefore kept here, by name.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use burn::optim::momentum::MomentumConfig;
use burn::optim::{AdamConfig, AdamState, AdaptiveMomentumState, MuonConfig, Optimizer};
use burn::tensor::Tensor;

use crate::kernels::{Conv, ConvShape, Kernels, MAPS};
use crate::networks::archive::{Matrices, Matrix};
use crate::networks::file::parameters_of;
use crate::networks::{Card, UNet};
use crate::random::Random;
use crate::{cores, device};

const MUON_RATE: f32 = 0.01;
const MUON_MOMENTUM: f32 = 0.95;
const WEIGHT_DECAY: f32 = 0.03;
const ADAM_RATE: f32 = 0.002;
/// The values of a memory are as large as pixels, and each is seldom read.
const TABLE_RATE: f32 = 0.012;
/// A step takes this share of its rate off each of a memory's patches, so that what is of no use becomes zero and takes
/// no room in the file.
const SHRINKAGE: f32 = 0.025;
const PATCHES: &str = "memory.patches.weight";
const ADAM_BETAS: [f32; 2] = [0.9, 0.99];
/// The four tensors of a parameter's state, as a checkpoint names them.
const PARTS: [&str; 4] = ["weight", "average", "momentum", "variance"];

struct Parameter {
    weight: Tensor<4>,
    average: Tensor<4>,
    momentum: Tensor<4>,
    variance: Tensor<4>,
    is_trained: bool,
}

/// The weights, as leaves of a new autodiff graph.
pub struct Leaves(BTreeMap<String, Tensor<4>>);

impl Leaves {
    pub fn layer(&self, layer: &str, shape: ConvShape) -> Conv {
        let [weight, bias] = parameters_of(layer, shape).map(|(name, _)| self.0[&name].clone());
        Conv { shape, weight, bias }
    }

    pub fn unet(&self, card: &Card) -> UNet {
        UNet::new(&card.architecture, |layer, shape| self.layer(layer, shape))
    }

    /// Of the weights that are trained, in the order of their names.
    pub fn gradients(&self, loss: &Tensor<1>) -> Vec<Tensor<4>> {
        let (mut all, unused) = (loss.backward(), |leaf: &Tensor<4>| leaf.clone().without_autodiff().zeros_like());
        let trained = self.0.values().filter(|leaf| leaf.is_require_grad());
        trained.map(|leaf| leaf.grad_remove(&mut all).unwrap_or_else(|| unused(leaf))).collect()
    }
}

/// Layers that end a residual branch or a modulation start at zero, so that the untrained network is shallow.
fn initial_scale(layer: &str, shape: ConvShape) -> f32 {
    match layer.rsplit('.').next() {
        Some("second" | "merge" | "table" | "shared_table" | "head" | "keys" | "patches") => 0.0,
        Some("palettes") => 0.3,
        // Few of a concept's features are set at once.
        Some("embed") => 0.5,
        _ => (shape.depth() as f32).sqrt().recip(),
    }
}

/// Muon suits matrices with hidden channels on both sides.
pub fn is_hidden(name: &str) -> bool {
    let hidden = ["block", "down", "up", "table", "reader", "expand", "verdict.context"];
    name.ends_with(".hidden.weight") || name.ends_with(".weight") && hidden.iter().any(|start| name.starts_with(start))
}

pub fn is_table(name: &str) -> bool {
    ["memory.patches", "memory.palettes"].iter().any(|table| name.starts_with(table))
}

pub fn initial_weights(layers: &[(String, ConvShape)], random: &mut Random) -> Matrices {
    let mut weights = Matrices::new();
    for (layer, shape) in layers {
        for ((name, shape), scale) in parameters_of(layer, *shape).into_iter().zip([initial_scale(layer, *shape), 0.0])
        {
            // A patch starts opaque, or it would learn only to mend the prediction beneath it.
            let value = |at: usize| scale * random.normal() + f32::from(name == PATCHES && at.is_multiple_of(MAPS));
            let values = (0..shape[0] * shape[1]).map(value).collect();
            weights.insert(name, Matrix { shape, values });
        }
    }
    weights
}

/// A fresh optimiser state for these layers. Those in `known` start from it, and the others at random.
pub fn initial_state(layers: &[(String, ConvShape)], known: &Matrices, random: &mut Random) -> Matrices {
    let mut state = Matrices::new();
    for (name, drawn) in initial_weights(layers, random) {
        let zeros = Matrix { values: vec![0.0; drawn.values.len()], ..drawn };
        let weight = known.get(&name).cloned().unwrap_or(drawn);
        let parts = [weight.clone(), weight, zeros.clone(), zeros];
        state.extend(PARTS.into_iter().zip(parts).map(|(part, matrix)| (format!("{part}/{name}"), matrix)));
    }
    state
}

/// The running average of a network's weights: what is shipped.
pub fn averaged_weights(state: &Matrices, layers: &[(String, ConvShape)]) -> Matrices {
    let names = layers.iter().flat_map(|(layer, shape)| parameters_of(layer, *shape));
    names.map(|(name, _)| (name.clone(), state[&format!("average/{name}")].clone())).collect()
}

pub struct Optimiser(BTreeMap<String, Parameter>);

impl Optimiser {
    pub fn new(kernels: &dyn Kernels, layers: &[(String, ConvShape)], state: &Matrices) -> Result<Self> {
        let parameter = |(name, dims): (String, [usize; 2])| {
            let [weight, average, momentum, variance] = PARTS.map(|part| {
                let matrix = state.get(&format!("{part}/{name}")).filter(|matrix| matrix.shape == dims);
                let matrix = matrix.with_context(|| format!("the checkpoint has no {part} that fits \"{name}\""));
                matrix.map(|matrix| kernels.upload(matrix.values.clone(), [1, 1, dims[0], dims[1]]))
            });
            Ok((
                name,
                Parameter {
                    weight: weight?,
                    average: average?,
                    momentum: momentum?,
                    variance: variance?,
                    is_trained: true,
                },
            ))
        };
        let parameters = layers.iter().flat_map(|(layer, shape)| parameters_of(layer, *shape));
        Ok(Self(parameters.map(parameter).collect::<Result<_>>()?))
    }

    /// Holds still every weight whose name does not start so.
    pub fn train_only(&mut self, start: &str) {
        self.0.iter_mut().for_each(|(name, parameter)| parameter.is_trained = name.starts_with(start));
    }

    pub fn state(&self, kernels: &dyn Kernels) -> Result<Matrices> {
        let mut state = Matrices::new();
        for (name, Parameter { weight, average, momentum, variance, .. }) in &self.0 {
            for (part, tensor) in PARTS.into_iter().zip([weight, average, momentum, variance]) {
                let ([_, _, rows, columns], values) = (tensor.dims(), crate::wait(kernels.download(tensor))?);
                state.insert(format!("{part}/{name}"), Matrix { shape: [rows, columns], values });
            }
        }
        Ok(state)
    }

    pub fn leaves(&self) -> Leaves {
        let leaf = |parameter: &Parameter| parameter.weight.clone().autodiff().set_require_grad(parameter.is_trained);
        Leaves(self.0.iter().map(|(name, parameter)| (name.clone(), leaf(parameter))).collect())
    }

    /// Takes step number `step`, counted from 1, at `rate` times the full learning rates. It reads nothing back.
    pub fn step(&mut self, gradients: Vec<Tensor<4>>, step: u64, rate: f32) {
        let squares = gradients.iter().map(|gradient| gradient.clone().square().sum()).collect();
        let clip = Tensor::cat(squares, 0).sum().sqrt().clamp_min(1.0).recip().reshape([1; 4]);
        // Karras et al. 2024: the average spans a fixed share of the run, however long that is.
        let memory = (1.0 - 1.0 / step as f64).powi(18) as f32;
        // The largest first, so that the cores finish together.
        let mut updates: Vec<_> = self.0.iter_mut().filter(|(_, it)| it.is_trained).zip(gradients).collect();
        updates.sort_by_key(|(_, gradient)| std::cmp::Reverse(gradient.shape().num_elements()));
        let update = |(): &(), ((name, parameter), gradient): ((&String, &mut Parameter), Tensor<4>)| {
            if is_hidden(name) {
                parameter.muon(gradient * clip.clone(), rate * MUON_RATE);
            } else {
                let usual = if is_table(name) { TABLE_RATE } else { ADAM_RATE };
                parameter.adam(gradient * clip.clone(), rate * usual, step);
            }
            if name == PATCHES {
                let cut = rate * TABLE_RATE * SHRINKAGE;
                parameter.weight = parameter.weight.clone() - parameter.weight.clone().clamp(-cut, cut);
            }
            parameter.average = parameter.average.clone() * memory + parameter.weight.clone() * (1.0 - memory);
        };
        cores::map_with(device::lanes(), updates, || (), update);
    }
}

impl Parameter {
    fn adam(&mut self, gradient: Tensor<4>, rate: f32, step: u64) {
        let adam = AdamConfig::new().with_beta_1(ADAM_BETAS[0]).with_beta_2(ADAM_BETAS[1]).with_epsilon(1e-8).build();
        let moments = AdaptiveMomentumState::new(step as usize - 1, self.momentum.clone(), self.variance.clone());
        let (weight, state) = adam.step(rate.into(), self.weight.clone(), gradient, Some(AdamState::new(moments)));
        let moments = state.expect("Adam has a state").momentum;
        (self.weight, self.momentum, self.variance) = (weight, moments.moment_1, moments.moment_2);
    }

    /// Nesterov's momentum is worked out here, because burn's cannot be read for a checkpoint.
    fn muon(&mut self, gradient: Tensor<4>, rate: f32) {
        let muon = MuonConfig::new().with_momentum(MomentumConfig::new()).with_epsilon(1e-12).build();
        self.momentum = self.momentum.clone() * MUON_MOMENTUM + gradient.clone();
        let direction = gradient + self.momentum.clone() * MUON_MOMENTUM;
        let dims @ [_, _, inputs, outputs] = direction.dims();
        let decayed = self.weight.clone() * (1.0 - rate * WEIGHT_DECAY);
        let [decayed, direction] = [decayed, direction].map(|matrix| matrix.reshape([inputs, outputs]));
        // burn scales the rate for a matrix whose rows are its outputs, and ours are its inputs.
        let rate = f64::from(rate) * (outputs as f64 / inputs as f64).sqrt();
        self.weight = muon.step(rate, decayed, direction, None).0.reshape(dims);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::Window;
    use crate::kernels::cpu::Simd;

    /// Muon brings every singular value of the gradient near 1, and Adam's first step is the gradient's sign.
    #[test]
    fn a_first_step_has_the_size_of_its_rate_whatever_the_gradient() {
        for (inputs, outputs, gain) in [(8, 2, 1.0), (2, 8, 2.0)] {
            let layers = [("table".into(), ConvShape { window: Window::Point, inputs, outputs })];
            let state = initial_state(&layers, &Matrices::new(), &mut Random::new(&[]));
            let mut optimiser = Optimiser::new(&Simd, &layers, &state).unwrap();
            let mut diagonal = vec![0.0; 16];
            (diagonal[0], diagonal[outputs + 1]) = (30.0, -3.0);
            let of_bias = Simd.upload(vec![5.0; outputs], [1, 1, 1, outputs]);
            optimiser.step(vec![of_bias, Simd.upload(diagonal, [1, 1, inputs, outputs])], 1, 1.0);

            let state = optimiser.state(&Simd).unwrap();
            assert!((state["average/table.bias"].values[0] + ADAM_RATE).abs() < 1e-6);
            let moves = &state["average/table.weight"].values;
            let sizes = [-moves[0], moves[outputs + 1]].map(|size| size / (gain * MUON_RATE));
            assert!(sizes.iter().all(|size| (0.65..1.25).contains(size)), "{sizes:?}");
        }
    }
}
