//! The Fréchet distance between two sets of pictures in a small classifier's features. It is not comparable with FID.

use anyhow::Result;
use nalgebra::{DMatrix, DVector};

use crate::evaluation::classifier::{Classifier, FEATURES};
use crate::picture::Picture;
use crate::random::Random;
use crate::worlds::scenes::render::render;
use crate::worlds::scenes::scene::{COLOURS, SHAPES, SIZE, Scene};

pub struct Quality(Classifier);

/// A rendered scene, and which colours it has in which shapes.
fn labelled_scene(random: &mut Random) -> (Vec<f32>, Vec<bool>) {
    let scene = Scene::random(random);
    let mut present = vec![false; COLOURS.len() * SHAPES.len()];
    scene.objects.iter().for_each(|object| present[object.colour * SHAPES.len() + object.shape] = true);
    (render(&scene, SIZE), present)
}

impl Quality {
    pub fn train() -> Result<Self> {
        Classifier::train([SIZE; 2], COLOURS.len() * SHAPES.len(), 1000, labelled_scene).map(Self)
    }

    /// `None` when there are too few pictures to estimate a covariance.
    pub fn distance(&self, pictures: &[Picture], reference: &[Picture]) -> Result<Option<f32>> {
        if pictures.len().min(reference.len()) <= FEATURES {
            return Ok(None);
        }
        let features = |pictures: &[Picture]| -> Result<_> {
            let [features, _] =
                self.0.read(&pictures.iter().map(|it| super::judge::shrunk(&it.values())).collect::<Vec<_>>())?;
            Ok(DMatrix::from_vec(FEATURES, pictures.len(), features).cast::<f64>())
        };
        Ok(Some(frechet(&features(pictures)?, &features(reference)?) as f32))
    }
}

/// `‖μ₁ − μ₂‖² + tr(Σ₁ + Σ₂ − 2(Σ₁Σ₂)^½)` of the columns, as a share of the reference's total variance.
fn frechet(samples: &DMatrix<f64>, reference: &DMatrix<f64>) -> f64 {
    let moments = |columns: &DMatrix<f64>| -> (DVector<f64>, DMatrix<f64>) {
        let mean = columns.column_mean();
        (mean.clone(), columns * columns.transpose() / columns.ncols() as f64 - &mean * mean.transpose())
    };
    let root = |matrix: DMatrix<f64>| {
        let mut eigen = matrix.symmetric_eigen();
        eigen.eigenvalues.apply(|value| *value = value.max(0.0).sqrt());
        eigen.recompose()
    };
    let ((mean, covariance), (reference_mean, reference_covariance)) = (moments(samples), moments(reference));
    let half = root(covariance.clone());
    let (shared, total) = (root(&half * &reference_covariance * &half).trace(), reference_covariance.trace());
    ((mean - reference_mean).norm_squared() + covariance.trace() + total - 2.0 * shared) / total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distance_is_exact_for_a_shift_and_a_stretch() {
        let reference = DMatrix::from_row_slice(2, 4, &[1.0, 1.0, -1.0, -1.0, 1.0, -1.0, 1.0, -1.0]);
        assert!(frechet(&reference, &reference).abs() < 1e-9);
        // On each axis, 3² from the mean and (2 − 1)² from the spread, over a variance of 1.
        assert!((frechet(&(&reference * 2.0).add_scalar(3.0), &reference) - 10.0).abs() < 1e-9);
    }

    #[test]
    fn the_classifier_finds_objects_and_tells_rendered_scenes_from_washed_out_ones() {
        let quality = Quality::train().unwrap();
        let random = &mut Random::new(&[9]);
        let (scenes, truths): (Vec<_>, Vec<_>) = (0..400).map(|_| labelled_scene(random)).unzip();
        let [_, logits] = quality.0.read(&scenes).unwrap();
        let wrong = logits.iter().zip(truths.concat()).filter(|(logit, holds)| (**logit > 0.0) != *holds).count();
        assert!(wrong < logits.len() / 50, "{wrong} of {} labels are wrong", logits.len());

        let pictures = |scenes: &[Vec<f32>], contrast: f32| -> Vec<_> {
            scenes
                .iter()
                .map(|scene| Picture::new(SIZE, scene.iter().map(|value| 0.5 + contrast * (value - 0.5))))
                .collect()
        };
        let reference = pictures(&scenes[..200], 1.0);
        let [same, washed] =
            [1.0, 0.6].map(|it| quality.distance(&pictures(&scenes[200..], it), &reference).unwrap().unwrap());
        assert!(washed > 3.0 * same, "{washed} against {same}");
    }
}
