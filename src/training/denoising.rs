//! The denoising objective: predict the clean picture from a noisy one and one of its concepts.

use burn::tensor::Tensor;

use super::{Leaves, Objective, object_map};
use crate::concept::{Concept, Vocabulary};
use crate::kernels::{ConvShape, Kernels};
use crate::networks::Card;
use crate::networks::conditioning::{Conditions, Fields};
use crate::random::Random;
use crate::training::examples::{Example, Examples};
use crate::worlds::scenes::scene;

pub fn draw_sigma(card: &Card, random: &mut Random) -> f32 {
    let [first, last] = card.sampling.sigmas.map(f32::ln);
    let (centre, spread) = match card.vocabulary {
        Vocabulary::Labels { .. } => ((first + last) / 2.0, (first - last) / 4.5),
        // Mostly the levels that decide layout and shape; the rest keep edges clean.
        Vocabulary::Scenes { .. } if random.chance(0.68) => (1.0, 0.85),
        Vocabulary::Scenes { .. } => (-1.0, 0.95),
    };
    (centre + spread * random.normal()).exp()
}

/// The weight of each value's squared error. It depends on the network's inputs alone, so it biases nothing.
pub fn error_weights(card: &Card, sigma: f32, concept: Option<Concept>) -> impl Iterator<Item = f32> + use<> {
    let size = card.architecture.size;
    let weight = card.pixels.spread.powi(-2) + 4.0 / sigma.max(0.1).powi(2);
    (0..size * size).flat_map(move |pixel| {
        let point = [pixel % size, pixel / size].map(|index| (index as f32 + 0.5) / size as f32);
        // All that a placed concept says is about the few pixels around its place.
        let is_near = matches!(concept, Some(Concept::Placed(_, at)) if scene::distance(point, at) < 0.16);
        [if is_near { 4.0 * weight } else { weight }; 3]
    })
}

pub fn add_noise(clean: &[f32], sigma: f32, random: &mut Random) -> Vec<f32> {
    let mut noisy = vec![0.0; clean.len()];
    random.fill_normal(&mut noisy);
    noisy.iter_mut().zip(clean).for_each(|(noisy, clean)| *noisy = clean + sigma * *noisy);
    noisy
}

pub struct Denoising<'a>(pub &'a dyn Examples);

impl Objective for Denoising<'_> {
    fn helpers(&self, card: &Card) -> Vec<(String, ConvShape)> {
        object_map::heads(card)
    }

    fn loss(
        &mut self,
        kernels: &dyn Kernels,
        card: &Card,
        leaves: &Leaves,
        batch: usize,
        random: &mut Random,
    ) -> Tensor<1> {
        let size = card.architecture.size;
        let [mut clean, mut noisy, mut weights, mut sigmas] = [const { Vec::new() }; 4];
        let (mut concepts, mut scenes) = (Vec::new(), Vec::new());
        for _ in 0..batch {
            let (Example { concept, pixels, objects }, sigma) = (self.0.draw(random), draw_sigma(card, random));
            let picture: Vec<_> = pixels.into_iter().map(|pixel| card.pixels.encode(pixel)).collect();
            noisy.extend(add_noise(&picture, sigma, random));
            clean.extend(picture);
            weights.extend(error_weights(card, sigma, concept));
            scenes.push(objects);
            sigmas.push(sigma);
            concepts.push(concept);
        }
        let [clean, noisy, weights] =
            [clean, noisy, weights].map(|values| kernels.upload(values, [batch, size, size, 3]));
        let conditions = Conditions::new(kernels, card, &sigmas, &concepts, Fields::new(kernels, card, &concepts));
        let prediction = leaves.unet(card).forward(kernels, &noisy, &conditions);
        let error = prediction.denoised - clean;
        let loss = (error.clone() * error * weights).mean();
        let truths: Vec<_> = scenes.iter().map(Vec::as_slice).zip(concepts).collect();
        object_map::losses(kernels, card, leaves, &prediction.middle, &truths).fold(loss, |sum, side| sum + side)
    }
}
