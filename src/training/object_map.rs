//! A side task for scenes: mark each object's colour and shape, and which objects the concept names.
//!
//! Shape and binding change few pixels, so denoising alone teaches them slowly. The heads are dropped after training.

use burn::tensor::Tensor;

use super::Leaves;
use crate::concept::{Concept, Relation};
use crate::kernels::{ConvShape, Fusion, Kernels, Window};
use crate::networks::Card;
use crate::worlds::scenes::scene::{self, COLOURS, Object, SHAPES};

const WEIGHT: f32 = 16.0;
/// The first of two channels for named objects: the one on the left or in front, and the other.
const NAMED: usize = COLOURS.len() + SHAPES.len();
const CHANNELS: usize = (NAMED + 2).next_multiple_of(8);

/// One head for each of the network's two middle feature maps.
pub fn heads(card: &Card) -> Vec<(String, ConvShape)> {
    let shape = ConvShape { window: Window::Point, inputs: card.architecture.widths[1], outputs: CHANNELS };
    let names: &[&str] = if card.vocabulary == scene::vocabulary() { &["objects.head", "named.head"] } else { &[] };
    names.iter().map(|&name| (name.into(), shape)).collect()
}

/// Each head's loss on its middle feature map. The first map is the shared trunk, so it is asked about no concept.
pub fn losses(
    kernels: &dyn Kernels,
    card: &Card,
    leaves: &Leaves,
    middle: &[Tensor<4>; 2],
    truths: &[(&[Object], Option<Concept>)],
) -> impl Iterator<Item = Tensor<1>> {
    let head_loss = move |(((name, shape), features), sees_concept): (((String, _), &Tensor<4>), bool)| {
        let side = features.dims()[1];
        let map = truths.iter().flat_map(|&(objects, concept)| draw(objects, concept.filter(|_| sees_concept), side));
        let found = kernels.conv(features, &leaves.layer(&name, shape), Fusion::NONE);
        let error = found.clone() - kernels.upload(map.collect(), found.dims());
        (error.clone() * error).mean() * WEIGHT
    };
    heads(card).into_iter().zip(middle).zip([false, true]).map(head_loss)
}

/// Whether the object makes the concept true, in its first role and in its second.
fn roles(it: &Object, objects: &[Object], concept: Option<Concept>) -> [bool; 2] {
    match concept {
        Some(Concept::Object(description)) => [it.fits(description); 2],
        Some(Concept::Placed(_, at)) => [it.centre == at; 2],
        Some(Concept::Related(subject, relation, object)) => {
            let relate =
                |a: &Object, b: &Object| a.fits(subject) && b.fits(object) && relation.holds(a.centre, b.centre);
            let is_subject = objects.iter().any(|other| relate(it, other));
            let is_object = objects.iter().any(|other| relate(other, it));
            match relation {
                Relation::LeftOf | Relation::InFrontOf => [is_subject, is_object],
                Relation::RightOf | Relation::Behind => [is_object, is_subject],
            }
        }
        _ => [false; 2],
    }
}

/// `[side, side, CHANNELS]`, with a bump at each object's centre.
fn draw(objects: &[Object], concept: Option<Concept>, side: usize) -> Vec<f32> {
    let mut map = vec![0.0; side * side * CHANNELS];
    for object in objects {
        let [first, second] = roles(object, objects, concept).map(f32::from);
        for (cell, channels) in map.chunks_exact_mut(CHANNELS).enumerate() {
            let point = [cell % side, cell / side].map(|index| (index as f32 + 0.5) / side as f32);
            let cells = scene::distance(point, object.centre) * side as f32;
            let bump = if cells < 3.0 { (-cells * cells).exp() } else { 0.0 };
            channels[object.colour] += 0.7 * bump;
            channels[COLOURS.len() + object.shape] += bump;
            channels[NAMED] += 2.0 * first * bump;
            channels[NAMED + 1] += 2.0 * second * bump;
        }
    }
    map
}
