//! A small convolutional classifier, trained on the spot in a few seconds.

use anyhow::Result;
use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;

use crate::kernels::cpu::{DifferentiableSimd, Simd};
use crate::kernels::{Conv, ConvShape, Fusion, Kernels, Window};
use crate::networks::Architecture;
use crate::networks::archive::Matrices;
use crate::random::Random;
use crate::training::{Leaves, Optimiser, initial_state};
use crate::wait;

pub const FEATURES: usize = 32;
const BATCH: usize = 32;

pub struct Classifier {
    size: [usize; 2],
    /// Laid out for [`Simd`]. Reading through the autodiff graph would keep every picture's activations.
    trained: Vec<Conv>,
}

impl Classifier {
    /// `size` is width and height. `example` draws RGB values from 0 to 1, and whether each of the `labels` holds of them.
    pub fn train(
        size: [usize; 2],
        labels: usize,
        steps: u64,
        example: impl Fn(&mut Random) -> (Vec<f32>, Vec<bool>),
    ) -> Result<Self> {
        let layers = [
            ("stem", Window::Down(Architecture::patch_for(size[0].max(size[1]))), 3, FEATURES),
            ("block0", Window::Square, FEATURES, FEATURES),
            ("down", Window::Down(2), FEATURES, FEATURES),
            ("block1", Window::Square, FEATURES, FEATURES),
            ("block2", Window::Square, FEATURES, FEATURES),
            ("head", Window::Point, FEATURES, labels),
        ];
        let layers = layers.map(|(name, window, inputs, outputs)| (name.into(), ConvShape { window, inputs, outputs }));
        let random = &mut Random::new(&[]);
        let mut optimiser = Optimiser::new(&Simd, &layers, &initial_state(&layers, &Matrices::new(), random))?;
        let convs = |leaves: &Leaves| layers.each_ref().map(|(name, shape)| leaves.layer(name, *shape));
        for step in 1..=steps {
            let (pictures, truths): (Vec<_>, Vec<_>) = (0..BATCH).map(|_| example(random)).unzip();
            let signs = truths.concat().into_iter().map(|holds| if holds { 1.0 } else { -1.0 }).collect();
            let leaves = optimiser.leaves();
            let [_, logits] = Self::forward(size, &DifferentiableSimd, &convs(&leaves), &pictures);
            let loss = -log_sigmoid(logits * Simd.upload(signs, [BATCH, 1, 1, labels])).mean();
            optimiser.step(leaves.gradients(&loss), step, 4.0 * (1.0 - step as f32 / steps as f32).min(0.5));
        }
        let laid_out = |Conv { shape, weight, bias }| {
            let weight = Simd.lay_out(&wait(Simd.download(&weight))?, shape);
            Ok(Conv { shape, weight, bias: bias.without_autodiff() })
        };
        Ok(Self { size, trained: convs(&optimiser.leaves()).into_iter().map(laid_out).collect::<Result<_>>()? })
    }

    /// The features and the logits, each the greatest over the picture.
    fn forward(
        [width, height]: [usize; 2],
        kernels: &dyn Kernels,
        layers: &[Conv],
        pictures: &[Vec<f32>],
    ) -> [Tensor<4>; 2] {
        let centred = pictures.iter().flatten().map(|value| 4.0 * (value - 0.5)).collect();
        let input = Simd.upload(centred, [pictures.len(), height, width, 3]);
        let cell = 2 * Architecture::patch_for(width.max(height));
        let input = Simd.framed(&input, [height, width].map(|side| side.next_multiple_of(cell)));
        let apply =
            |input: &Tensor<4>, layer, activate| kernels.conv(input, layer, Fusion { activate, ..Fusion::NONE });
        let (head, body) = layers.split_last().expect("there are layers");
        let map = body.iter().fold(input, |map, layer| apply(&map, layer, true));
        [map.clone(), apply(&map, head, false)].map(|map| map.max_dim(1).max_dim(2))
    }

    /// The features and the logits of one picture after another.
    pub fn read(&self, pictures: &[Vec<f32>]) -> Result<[Vec<f32>; 2]> {
        let mut outputs = [Vec::new(), Vec::new()];
        for batch in pictures.chunks(BATCH) {
            for (output, tensor) in outputs.iter_mut().zip(Self::forward(self.size, &Simd, &self.trained, batch)) {
                output.extend(wait(Simd.download(&tensor))?);
            }
        }
        Ok(outputs)
    }
}
