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

    fn denoise(&self, samples: &Tensor<4>, sigma: f32, with_logits: bool) -> Prediction {
        let others = self.others.iter().map(|Member { denoiser, offset }| {
            (move |samples: &Tensor<4>| denoiser.denoise(samples, sigma, false), *offset)
        });
        join(self.kernels(), samples, self.first.denoise(samples, sigma, with_logits), others)
    }

    #[cfg(feature = "cli")]
    fn for_threads(&self) -> Option<crate::sampling::SharedDenoiser<'_>> {
        let (kernels, first) = (self.kernels().for_threads()?, self.first.for_threads()?);
        let others = self.others.iter().map(|member| Some((member.denoiser.for_threads()?, member.offset)));
        let others: Vec<_> = others.collect::<Option<_>>()?;
        Some(Box::new(move |samples, sigma, with_logits| {
            let others =
                others.iter().map(|(denoise, offset)| (move |it: &Tensor<4>| denoise(it, sigma, false), *offset));
            join(kernels, samples, first(samples, sigma, with_logits), others)
        }))
    }
}

/// Only the first network's head is asked. The others' rows have even odds.
fn join(
    kernels: &dyn Kernels,
    samples: &Tensor<4>,
    first: Prediction,
    others: impl Iterator<Item = (impl Fn(&Tensor<4>) -> Prediction, f32)>,
) -> Prediction {
    let count = samples.dims()[0];
    let moved = |values: &Tensor<4>, by: f32| match by {
        0.0 => values.clone(),
        _ => kernels.mix(values, values, [1.0, 0.0, by]),
    };
    others.fold(first, |before, (denoise, offset)| {
        let own = moved(&denoise(&moved(samples, offset)).denoised, -offset);
        let rows = own.dims()[0];
        let even = |logits| kernels.interleave(&logits, &kernels.upload(vec![0.0; 4 * rows], [rows, 1, 1, 4]), count);
        Prediction { denoised: kernels.interleave(&before.denoised, &own, count), logits: before.logits.map(even) }
    })
}
