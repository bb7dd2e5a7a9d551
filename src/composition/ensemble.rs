//! Several networks as one denoiser, with the rows of each after those of the one before.

use burn::tensor::Tensor;

use crate::kernels::Kernels;
use crate::sampling::{Denoiser, Prediction};

pub struct Member {
    pub denoiser: Box<dyn Denoiser>,
    /// What it has for a pixel, less what the first network has. All have the same scale, and so the same σ.
    pub offset: f32,
}

pub struct Ensemble {
    pub first: Box<dyn Denoiser>,
    pub others: Vec<Member>,
}

impl Denoiser for Ensemble {
    fn kernels(&self) -> &dyn Kernels {
        self.first.kernels()
    }

    fn shape(&self) -> [usize; 3] {
        self.first.shape()
    }

    fn clip(&self) -> [f32; 2] {
        self.first.clip()
    }

    /// Only the first network's head is asked. The others' rows have even odds.
    fn denoise(&self, samples: &Tensor<4>, sigma: f32, with_logits: bool) -> Prediction {
        let (kernels, count) = (self.kernels(), samples.dims()[0]);
        let moved = |values: &Tensor<4>, by: f32| match by {
            0.0 => values.clone(),
            _ => kernels.mix(values, values, [1.0, 0.0, by]),
        };
        let join = |before: Prediction, Member { denoiser, offset }: &Member| {
            let own = moved(&denoiser.denoise(&moved(samples, *offset), sigma, false).denoised, -offset);
            let rows = own.dims()[0];
            let even =
                |logits| kernels.interleave(&logits, &kernels.upload(vec![0.0; 4 * rows], [rows, 1, 1, 4]), count);
            Prediction { denoised: kernels.interleave(&before.denoised, &own, count), logits: before.logits.map(even) }
        };
        self.others.iter().fold(self.first.denoise(samples, sigma, with_logits), join)
    }
}
