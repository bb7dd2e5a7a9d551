//! One step's pictures, as plain data that any thread can prepare.

use burn::tensor::Tensor;

use super::curriculum::planted_weight;
use super::examples::{Example, Examples};
use crate::kernels::Kernels;
use crate::networks::Card;
use crate::random::Random;

pub struct Lesson {
    pub example: Example,
    pub sigma: f32,
    /// Of the picture's squared errors, and of the probe's loss.
    pub weights: [f32; 2],
}

impl Lesson {
    pub fn draw(data: &dyn Examples, card: &Card, random: &mut Random) -> Self {
        let curriculum = data.curriculum(card);
        let sigma = curriculum.sigma(random);
        let weight = curriculum.weight(card, sigma);
        if let Some(example) = data.drill(sigma, random) {
            // Its picture would mislead the probability head about how likely things are, and about what is there.
            return Self { example, sigma, weights: [weight, 0.0] };
        }
        let example = data.draw(random);
        let probe_weight = if example.probe.planted { planted_weight(card, sigma) } else { 1.0 };
        Self { example, sigma, weights: [weight, probe_weight] }
    }
}

pub struct Batch {
    pub lessons: Vec<Lesson>,
    /// The pictures as the network sees them, one after another.
    pub clean: Vec<f32>,
    pub noisy: Vec<f32>,
    /// For whatever else an objective leaves to chance.
    pub seed: u64,
}

impl Batch {
    pub fn draw(data: &dyn Examples, card: &Card, size: usize, random: &mut Random) -> Self {
        let lessons: Vec<_> = (0..size).map(|_| Lesson::draw(data, card, random)).collect();
        let pixels = lessons.iter().map(|lesson| lesson.example.pixels.as_slice()).collect::<Vec<_>>();
        let clean: Vec<_> = pixels.concat().into_iter().map(|pixel| card.pixels.encode(pixel)).collect();
        let (mut noisy, length) = (vec![0.0; clean.len()], clean.len() / size);
        random.fill_normal(&mut noisy);
        for (noisy, Lesson { example, sigma, .. }) in noisy.chunks_exact_mut(length).zip(&lessons) {
            noisy
                .iter_mut()
                .zip(example.shown())
                .for_each(|(noisy, &pixel)| *noisy = card.pixels.encode(pixel) + sigma * *noisy);
        }
        Self { lessons, clean, noisy, seed: random.bits() }
    }

    pub fn each<Value>(&self, of: impl Fn(&Lesson) -> Value) -> Vec<Value> {
        self.lessons.iter().map(of).collect()
    }
}

/// `[pictures, height, width, 3]`
pub fn pictures(kernels: &dyn Kernels, card: &Card, values: &[f32]) -> Tensor<4> {
    let [height, width, channels] = card.shape();
    kernels.upload(values.to_vec(), [values.len() / (height * width * channels), height, width, channels])
}

/// `[values, 1, 1, 1]`
pub fn column(kernels: &dyn Kernels, values: Vec<f32>) -> Tensor<4> {
    let rows = values.len();
    kernels.upload(values, [rows, 1, 1, 1])
}

/// The mean square of each row, as a [`column`].
pub fn mean_squares(rows: Tensor<4>) -> Tensor<4> {
    let [count, height, width, channels] = rows.dims();
    (rows.clone() * rows).reshape([count, 1, 1, height * width * channels]).mean_dim(3)
}
