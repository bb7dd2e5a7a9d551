//! The denoising objective: predict the clean picture from a noisy one and one of its concepts.

use burn::tensor::Tensor;

use super::{Leaves, Objective};
use crate::concept::Concept;
use crate::data::scene::{self, COLOURS, Object, SHAPES};
use crate::data::{Example, Examples};
use crate::kernels::{ConvShape, Fusion, Kernels, Window};
use crate::model::Card;
use crate::model::conditioning::{Conditions, Fields};
use crate::random::Random;

/// Channels of the object map: one for each colour and each shape, padded to whole vectors.
const MAP_CHANNELS: usize = 16;
const MAP_WEIGHT: f32 = 16.0;

/// Mostly the levels that decide layout and shape; the rest keep edges clean.
pub fn draw_sigma(random: &mut Random) -> f32 {
    let (centre, spread) = if random.chance(0.68) { (1.0, 0.85) } else { (-1.0, 0.95) };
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

pub struct Denoising<Data>(pub Data);

/// Reads the objects from the trunk. Colour is easy to see in the pixels and shape is not, so shape is taught directly.
fn map_layer(card: &Card) -> Option<(String, ConvShape)> {
    let shape = ConvShape { window: Window::Point, inputs: card.architecture.widths[1], outputs: MAP_CHANNELS };
    (card.vocabulary == scene::vocabulary()).then(|| ("objects.head".into(), shape))
}

/// A bump at each object's centre, in its colour's channel and in its shape's.
fn object_map(objects: &[Object], side: usize) -> Vec<f32> {
    const _: () = assert!(COLOURS.len() + SHAPES.len() <= MAP_CHANNELS);
    let mut map = vec![0.0; side * side * MAP_CHANNELS];
    for (cell, channels) in map.chunks_exact_mut(MAP_CHANNELS).enumerate() {
        let point = [cell % side, cell / side].map(|index| (index as f32 + 0.5) / side as f32);
        for object in objects {
            let cells = scene::distance(point, object.centre) * side as f32;
            let bump = if cells < 3.0 { (-cells * cells).exp() } else { 0.0 };
            channels[object.colour] += 0.5 * bump;
            channels[COLOURS.len() + object.shape] += bump;
        }
    }
    map
}

impl<Data: Examples> Objective for Denoising<Data> {
    fn helpers(&self, card: &Card) -> Vec<(String, ConvShape)> {
        map_layer(card).into_iter().collect()
    }

    fn loss(
        &mut self,
        kernels: &dyn Kernels,
        card: &Card,
        leaves: &Leaves,
        batch: usize,
        random: &mut Random,
    ) -> Tensor<1> {
        let (size, side) = (card.architecture.size, card.architecture.grids()[1]);
        let [mut clean, mut noisy, mut weights, mut maps, mut sigmas] = [const { Vec::new() }; 5];
        let mut concepts = Vec::new();
        for _ in 0..batch {
            let (Example { concept, pixels, objects }, sigma) = (self.0.draw(random), draw_sigma(random));
            let picture: Vec<_> = pixels.into_iter().map(|pixel| card.pixels.encode(pixel)).collect();
            noisy.extend(add_noise(&picture, sigma, random));
            clean.extend(picture);
            weights.extend(error_weights(card, sigma, concept));
            maps.extend(object_map(&objects, side));
            sigmas.push(sigma);
            concepts.push(concept);
        }
        let [clean, noisy, weights] =
            [clean, noisy, weights].map(|values| kernels.upload(values, [batch, size, size, 3]));
        let conditions = Conditions::new(kernels, card, &sigmas, &concepts, Fields::new(kernels, card, &concepts));
        let prediction = leaves.unet(card).forward(kernels, &noisy, &conditions);
        let error = prediction.denoised - clean;
        let loss = (error.clone() * error * weights).mean();
        let Some((name, shape)) = map_layer(card) else { return loss };
        let found = kernels.conv(&prediction.trunk, &leaves.layer(&name, shape), Fusion::NONE);
        let error = found - kernels.upload(maps, [batch, side, side, MAP_CHANNELS]);
        loss + (error.clone() * error).mean() * MAP_WEIGHT
    }
}
