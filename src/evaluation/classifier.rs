//! A small convolutional classifier, trained on the spot in a few seconds.

use anyhow::Result;
use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;

use crate::kernels::cpu::{DifferentiableSimd, Simd};
use crate::kernels::{ConvShape, Fusion, Kernels, Window};
use crate::networks::Architecture;
use crate::networks::archive::Matrices;
use crate::random::Random;
use crate::training::{Leaves, Optimiser, initial_state};
use crate::wait;

pub const FEATURES: usize = 32;
const BATCH: usize = 32;

pub struct Classifier {
    size: [usize; 2],
    layers: Vec<(String, ConvShape)>,
    optimiser: Optimiser,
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
        let optimiser = Optimiser::new(&Simd, &layers, &initial_state(&layers, &Matrices::new(), random))?;
        let mut classifier = Self { size, layers: layers.into(), optimiser };
        for step in 1..=steps {
            let (pictures, truths): (Vec<_>, Vec<_>) = (0..BATCH).map(|_| example(random)).unzip();
            let signs = truths.concat().into_iter().map(|holds| if holds { 1.0 } else { -1.0 }).collect();
            let leaves = classifier.optimiser.leaves();
            let [_, logits] = classifier.forward(&leaves, &pictures);
            let loss = -log_sigmoid(logits * Simd.upload(signs, [BATCH, 1, 1, labels])).mean();
            classifier.optimiser.step(leaves.gradients(&loss), step, 4.0 * (1.0 - step as f32 / steps as f32).min(0.5));
        }
        Ok(classifier)
    }

    /// The features and the logits, each the greatest over the picture.
    fn forward(&self, leaves: &Leaves, pictures: &[Vec<f32>]) -> [Tensor<4>; 2] {
        let centred = pictures.iter().flatten().map(|value| 4.0 * (value - 0.5)).collect();
        let [width, height] = self.size;
        let input = Simd.upload(centred, [pictures.len(), height, width, 3]);
        let cell = 2 * Architecture::patch_for(width.max(height));
        let input = Simd.framed(&input, [height, width].map(|side| side.next_multiple_of(cell)));
        let apply = |input: &Tensor<4>, (name, shape): &(String, ConvShape), activate| {
            DifferentiableSimd.conv(input, &leaves.layer(name, *shape), Fusion { activate, ..Fusion::NONE })
        };
        let (head, body) = self.layers.split_last().expect("there are layers");
        let map = body.iter().fold(input, |map, layer| apply(&map, layer, true));
        [map.clone(), apply(&map, head, false)].map(|map| map.max_dim(1).max_dim(2))
    }

    /// The features and the logits of one picture after another.
    pub fn read(&self, pictures: &[Vec<f32>]) -> Result<[Vec<f32>; 2]> {
        let mut outputs = [Vec::new(), Vec::new()];
        for batch in pictures.chunks(BATCH) {
            for (output, tensor) in outputs.iter_mut().zip(self.forward(&self.optimiser.leaves(), batch)) {
                output.extend(wait(Simd.download(&tensor))?);
            }
        }
        Ok(outputs)
    }
}
