//! Draws a scene in the manner of CLEVR (Johnson et al. 2017). The shipped models were trained on exactly this look.

use super::scene::{COLOURS, Scene};
use super::sprite::Sprite;

/// About the mean colour of the ground.
pub const GROUND: [f32; 3] = [0.5; 3];

/// The vocabulary's colours under full light, in sRGB.
pub const PAINTS: [[f32; 3]; COLOURS.len()] = [
    [0.95, 0.13, 0.13],
    [0.14, 0.78, 0.16],
    [0.12, 0.28, 0.98],
    [1.00, 0.86, 0.10],
    [0.72, 0.16, 0.90],
    [0.10, 0.88, 0.92],
];

/// The empty ground: a pool of light, brightest on the side of the key light and towards the front.
fn backdrop(size: usize) -> Vec<f32> {
    let squares = |middle: f32| (0..size).map(move |index| ((index as f32 + 0.5) / size as f32 - middle).powi(2));
    let mut pixels = Vec::with_capacity(size * size);
    for down in squares(0.66) {
        pixels.extend(squares(0.42).map(|across| GROUND.map(|level| level * (1.09 - 0.3 * across - 0.36 * down))));
    }
    pixels.into_flattened()
}

/// sRGB values from 0 to 1, as `[size, size, 3]`.
pub fn render(scene: &Scene, size: usize) -> Vec<f32> {
    let mut back_to_front = scene.objects.clone();
    back_to_front.sort_by(|a, b| a.centre[1].total_cmp(&b.centre[1]));
    let sprites: Vec<_> = back_to_front.iter().map(|object| Sprite::new(object.shape, object.centre, size)).collect();

    let mut picture = backdrop(size);
    let (pixels, _) = picture.as_chunks_mut::<3>();
    for sprite in &sprites {
        sprite.shadow(|column, row, kept| {
            let pixel = &mut pixels[row * size + column];
            *pixel = pixel.map(|channel| channel * kept);
        });
    }
    for (sprite, object) in sprites.iter().zip(&back_to_front) {
        sprite.fragments(|column, row, fragment| {
            for (channel, paint) in pixels[row * size + column].iter_mut().zip(PAINTS[object.colour]) {
                *channel = (fragment.tone * paint + fragment.gloss + (1.0 - fragment.coverage) * *channel).min(1.0);
            }
        });
    }
    picture
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;
    use crate::worlds::scenes::scene::{Object, SIZE};

    #[test]
    fn the_empty_scene_is_neutral_and_averages_to_the_ground() {
        let picture = render(&Scene::default(), SIZE);
        assert!(picture.chunks(3).all(|pixel| pixel == [pixel[0]; 3]));
        assert!((picture.iter().sum::<f32>() / picture.len() as f32 - GROUND[0]).abs() < 0.02);
    }

    #[test]
    fn pictures_are_in_range_and_ignore_the_order_of_objects() {
        let mut random = Random::new(&[1]);
        for _ in 0..20 {
            let mut scene = Scene::with_count(8, &mut random);
            let picture = render(&scene, SIZE);
            assert_eq!(picture.len(), SIZE * SIZE * 3);
            assert!(picture.iter().all(|value| (0.0..=1.0).contains(value)));
            random.shuffle(&mut scene.objects);
            assert_eq!(render(&scene, SIZE), picture);
        }
    }

    #[test]
    fn a_picture_of_twice_the_size_is_the_same_picture() {
        let scene = Scene::with_count(6, &mut Random::new(&[2]));
        let [small, large] = [SIZE, 2 * SIZE].map(|size| render(&scene, size));
        let errors = small.iter().enumerate().map(|(at, value)| {
            let corner = at / (3 * SIZE) * 12 * SIZE + at / 3 % SIZE * 6 + at % 3;
            ([0, 3, 6 * SIZE, 6 * SIZE + 3].map(|step| large[corner + step]).iter().sum::<f32>() / 4.0 - value).abs()
        });
        let levels = 255.0 * errors.sum::<f32>() / small.len() as f32;
        assert!(levels < 0.5, "{levels} grey levels apart");
    }

    #[test]
    fn the_lower_object_hides_the_higher() {
        let red = Object { colour: 0, shape: 1, centre: [0.25, 0.78] };
        let blue = Object { colour: 2, shape: 1, centre: [0.25, 0.72] };
        let picture = render(&Scene { objects: vec![red, blue] }, SIZE);
        let pixel = &picture[(48 * SIZE + 17) * 3..][..3];
        assert!(pixel[0] > pixel[2] + 0.4, "{pixel:?}");
    }
}
