//! Muon (Jordan et al. 2024) on the hidden matrices, Adam on the rest, and a running average of the weights.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use burn::tensor::Tensor;

use crate::kernels::{Conv, ConvShape, Kernels};
use crate::networks::archive::{Matrices, Matrix};
use crate::networks::file::parameters_of;
use crate::networks::{Card, UNet};
use crate::random::Random;

const MUON_RATE: f32 = 0.01;
const MUON_MOMENTUM: f32 = 0.95;
const WEIGHT_DECAY: f32 = 0.03;
const ADAM_RATE: f32 = 0.002;
const ADAM_BETAS: [f32; 2] = [0.9, 0.99];
/// The four tensors of a parameter's state, as a checkpoint names them.
const PARTS: [&str; 4] = ["weight", "average", "momentum", "variance"];

struct Parameter {
    weight: Tensor<4>,
    average: Tensor<4>,
    momentum: Tensor<4>,
    variance: Tensor<4>,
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
}

/// Layers that end a residual branch or a modulation start at zero, so that the untrained network is shallow.
fn initial_scale(layer: &str, shape: ConvShape) -> f32 {
    match layer.rsplit('.').next() {
        Some("second" | "merge" | "table" | "shared_table" | "head") => 0.0,
        // Few of a concept's features are set at once.
        Some("embed") => 0.5,
        _ => (shape.depth() as f32).sqrt().recip(),
    }
}

/// Muon suits matrices with hidden channels on both sides.
pub fn is_hidden(name: &str) -> bool {
    let hidden = ["block", "down", "up", "table", "reader", "expand", "verdict.context", "verdict.hidden"];
    name.ends_with(".weight") && hidden.iter().any(|start| name.starts_with(start))
}

pub fn initial_weights(layers: &[(String, ConvShape)], random: &mut Random) -> Matrices {
    let mut weights = Matrices::new();
    for (layer, shape) in layers {
        for ((name, shape), scale) in parameters_of(layer, *shape).into_iter().zip([initial_scale(layer, *shape), 0.0])
        {
            weights.insert(
                name,
                Matrix { shape, values: (0..shape[0] * shape[1]).map(|_| scale * random.normal()).collect() },
            );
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
pub fn averaged_weights(state: &Matrices, card: &Card) -> Matrices {
    let names = card.layers().into_iter().flat_map(|(layer, shape)| parameters_of(&layer, shape));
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
            Ok((name, Parameter { weight: weight?, average: average?, momentum: momentum?, variance: variance? }))
        };
        let parameters = layers.iter().flat_map(|(layer, shape)| parameters_of(layer, *shape));
        Ok(Self(parameters.map(parameter).collect::<Result<_>>()?))
    }

    pub fn state(&self, kernels: &dyn Kernels) -> Result<Matrices> {
        let mut state = Matrices::new();
        for (name, Parameter { weight, average, momentum, variance }) in &self.0 {
            for (part, tensor) in PARTS.into_iter().zip([weight, average, momentum, variance]) {
                let ([_, _, rows, columns], values) = (tensor.dims(), crate::wait(kernels.download(tensor))?);
                state.insert(format!("{part}/{name}"), Matrix { shape: [rows, columns], values });
            }
        }
        Ok(state)
    }

    pub fn leaves(&self) -> Leaves {
        let leaf = |parameter: &Parameter| parameter.weight.clone().autodiff().require_grad();
        Leaves(self.0.iter().map(|(name, parameter)| (name.clone(), leaf(parameter))).collect())
    }

    /// Takes step number `step`, counted from 1, at `rate` times the full learning rates.
    pub fn step(&mut self, loss: &Tensor<1>, leaves: &Leaves, step: u64, rate: f32) {
        let mut all = loss.backward();
        let gradients: Vec<_> =
            leaves.0.values().map(|leaf| leaf.grad_remove(&mut all).expect("the loss uses every weight")).collect();
        let norm = gradients.iter().map(|gradient| squared_norm(gradient).into_scalar::<f32>()).sum::<f32>().sqrt();
        // Karras et al. 2024: the average spans a fixed share of the run, however long that is.
        let memory = (1.0 - 1.0 / step as f64).powi(18) as f32;
        for ((name, parameter), gradient) in self.0.iter_mut().zip(gradients) {
            let gradient = gradient * norm.max(1.0).recip();
            parameter.weight = if is_hidden(name) {
                parameter.weight.clone() * (1.0 - rate * MUON_RATE * WEIGHT_DECAY)
                    - parameter.muon(gradient) * (rate * MUON_RATE)
            } else {
                parameter.weight.clone() - parameter.adam(gradient, step) * (rate * ADAM_RATE)
            };
            parameter.average = parameter.average.clone() * memory + parameter.weight.clone() * (1.0 - memory);
        }
    }
}

fn squared_norm(tensor: &Tensor<4>) -> Tensor<1> {
    (tensor.clone() * tensor.clone()).sum()
}

impl Parameter {
    fn adam(&mut self, gradient: Tensor<4>, step: u64) -> Tensor<4> {
        let [first, second] = ADAM_BETAS;
        self.momentum = self.momentum.clone() * first + gradient.clone() * (1.0 - first);
        self.variance = self.variance.clone() * second + gradient.clone() * gradient * (1.0 - second);
        let unbias = |beta: f32| (1.0 - beta.powf(step as f32)).recip();
        self.momentum.clone() * unbias(first) / ((self.variance.clone() * unbias(second)).sqrt() + 1e-8)
    }

    /// Nesterov momentum, with its singular values brought near 1 by Newton-Schulz iteration.
    fn muon(&mut self, gradient: Tensor<4>) -> Tensor<4> {
        self.momentum = self.momentum.clone() * MUON_MOMENTUM + gradient.clone();
        let direction = gradient + self.momentum.clone() * MUON_MOMENTUM;
        let [_, _, inputs, outputs] = direction.dims();
        let widen = |matrix: Tensor<4>| if inputs > outputs { matrix.transpose() } else { matrix };
        let norm = squared_norm(&direction).into_scalar::<f32>().sqrt();
        let mut wide = widen(direction * (norm + 1e-12).recip());
        for _ in 0..5 {
            let gram = wide.clone().matmul(wide.clone().transpose());
            let polynomial = gram.clone() * -4.775 + gram.clone().matmul(gram) * 2.0315;
            wide = polynomial.matmul(wide.clone()) + wide * 3.4445;
        }
        widen(wide) * (outputs as f32 / inputs as f32).max(1.0).sqrt()
    }
}
