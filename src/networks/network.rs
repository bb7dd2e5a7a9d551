//! A trained UNet as a denoiser.

use std::rc::Rc;

use burn::tensor::Tensor;

use super::conditioning::{Conditions, Fields, feature_count};
use super::file::parameters_of;
use super::{Card, ModelFile, UNet};
use crate::concept::Concept;
use crate::kernels::{Conv, Kernels};
use crate::sampling::Denoiser;

pub struct Network {
    pub card: Card,
    pub kernels: Box<dyn Kernels>,
    pub(super) fingerprint: Vec<f32>,
    unet: UNet,
}

impl Network {
    pub fn new(ModelFile { card, fingerprint, weights }: ModelFile, kernels: Box<dyn Kernels>) -> Self {
        let unet = card.architecture.init(feature_count(&card.vocabulary), |layer, shape| {
            let [weight, bias] = parameters_of(layer, shape).map(|(name, _)| &weights[&name].values);
            let bias = kernels.upload(bias.clone(), [1, 1, 1, shape.outputs]);
            Conv { shape, weight: kernels.lay_out(weight, shape), bias }
        });
        Self { card, kernels, fingerprint, unet }
    }

    /// The clean pictures that the network predicts for each noisy one under each of its conditions.
    pub fn predict(&self, noisy: &Tensor<4>, conditions: &Conditions) -> Tensor<4> {
        self.unet.forward(&*self.kernels, noisy, conditions).denoised
    }

    pub fn denoiser(self: &Rc<Self>, rows: Vec<Option<Concept>>) -> impl Denoiser + use<> {
        Conditioned { fields: Fields::new(&*self.kernels, &self.card, &rows), network: self.clone(), rows }
    }
}

struct Conditioned {
    network: Rc<Network>,
    rows: Vec<Option<Concept>>,
    fields: Fields,
}

impl Denoiser for Conditioned {
    fn kernels(&self) -> &dyn Kernels {
        &*self.network.kernels
    }

    fn shape(&self) -> [usize; 3] {
        let size = self.network.card.architecture.size;
        [size, size, 3]
    }

    fn clip(&self) -> [f32; 2] {
        self.network.card.pixels.range()
    }

    fn denoise(&self, samples: &Tensor<4>, sigma: f32) -> Tensor<4> {
        let conditions = Conditions::new(self.kernels(), &self.network.card, &[sigma], &self.rows, self.fields.clone());
        self.network.predict(samples, &conditions)
    }
}
