//! A trained UNet as a denoiser.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use burn::tensor::Tensor;

use super::conditioning::{Inputs, Prompt};
use super::file::parameters_of;
use super::{Card, Condition, ModelFile, UNet};
use crate::kernels::{Conv, Kernels, in_batches, on_spare_cores};
use crate::sampling::{Denoiser, Prediction, Separable};

/// Above this noise level, summed sentences compete for places, and 16-bit rounding can change which of them wins.
/// The networks that read sentences well enough for that are those with a memory.
const SETTLED_SIGMA: f32 = 2.0;

pub struct Network {
    pub card: Card,
    pub kernels: Box<dyn Kernels>,
    /// What [`answer`](Self::answer) gives on a right device. A version 1 file has none.
    pub known_answer: Vec<f32>,
    /// Its weights are laid out for `kernels`. Threads may share it.
    pub unet: Arc<UNet>,
}

impl Network {
    pub fn new(ModelFile { card, known_answer, weights }: ModelFile, kernels: Box<dyn Kernels>) -> Self {
        let unet = UNet::new(&card.architecture, |layer, shape| {
            let [weight, bias] = parameters_of(layer, shape).map(|(name, _)| &weights[&name].values);
            let bias = kernels.upload(bias.clone(), [1, 1, 1, shape.outputs]);
            Conv { shape, weight: kernels.lay_out(weight, shape), bias }
        });
        Self { card, kernels, known_answer, unet: Arc::new(unet) }
    }

    pub fn prompt(&self, conditions: &[Condition]) -> Prompt {
        self.unet.prompt(&*self.kernels, conditions)
    }

    /// For each noisy picture, a row under each of its conditions. [`Inputs::new`] says how they are paired.
    pub fn predict(&self, noisy: &Tensor<4>, sigmas: &[f32], prompt: &Prompt, with_logits: bool) -> Prediction {
        let kernels = &*self.kernels;
        self.unet.predict(kernels, noisy, &Inputs::new(kernels, &self.card, sigmas, prompt), with_logits)
    }

    /// The card's alphabet must spell every row.
    pub fn denoiser(self: &Rc<Self>, rows: Vec<Condition>) -> impl Denoiser + use<> {
        Conditioned { prompt: self.prompt(&rows), network: self.clone() }
    }
}

struct Conditioned {
    network: Rc<Network>,
    prompt: Prompt,
}

impl Conditioned {
    /// `denoise`, without the kernels, which not every thread may use.
    fn predictor(&self) -> impl Fn(&dyn Kernels, &Tensor<4>, f32, bool) -> Prediction + Sync {
        let (Network { card, unet, .. }, prompt) = (&*self.network, &self.prompt);
        move |kernels, samples, sigma, with_logits| {
            let is_touchy = card.architecture.memory.is_some() && sigma > SETTLED_SIGMA;
            let unet = unet.hastened(kernels, !is_touchy);
            let predict = |kernels: &dyn Kernels, samples: &Tensor<4>| {
                let inputs = &Inputs::new(kernels, card, &[sigma], prompt);
                let Prediction { denoised, logits } = unet.predict(kernels, samples, inputs, with_logits);
                [denoised].into_iter().chain(logits).collect()
            };
            let values = prompt.summaries.len() * card.architecture.largest_row();
            let mut results = in_batches(kernels, samples, values, |batch| on_spare_cores(kernels, batch, predict));
            Prediction { denoised: results.remove(0), logits: results.pop() }
        }
    }
}

impl Denoiser for Conditioned {
    fn kernels(&self) -> &dyn Kernels {
        &*self.network.kernels
    }

    fn shape(&self) -> [usize; 3] {
        self.network.card.shape()
    }

    fn clip(&self) -> [f32; 2] {
        self.network.card.pixels.range()
    }

    fn denoise(&self, samples: &Tensor<4>, sigma: f32, with_logits: bool) -> Prediction {
        self.predictor()(self.kernels(), samples, sigma, with_logits)
    }

    fn as_separable(&self) -> Option<&dyn Separable> {
        Some(self)
    }

    #[cfg(feature = "cli")]
    fn for_threads(&self) -> Option<crate::sampling::SharedDenoiser<'_>> {
        let (kernels, predict) = (self.kernels().for_threads()?, self.predictor());
        Some(Box::new(move |samples, sigma, with_logits| predict(kernels, samples, sigma, with_logits)))
    }
}

impl Separable for Conditioned {
    fn rows(&self) -> usize {
        self.prompt.summaries.len()
    }

    fn of_rows(&self, rows: Range<usize>) -> Rc<dyn Denoiser> {
        Rc::new(Self { network: self.network.clone(), prompt: self.prompt.of_rows(self.kernels(), rows) })
    }
}
