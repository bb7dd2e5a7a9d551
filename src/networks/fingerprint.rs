//! A known answer that travels with the weights. An invalid shader can be skipped and leave plausible numbers, so a
//! GPU must reproduce the answer before it is trusted. It covers one forward pass, so the sampler is free to change.

use std::rc::Rc;

use burn::tensor::Tensor;

use super::foreign::Foreign;
use super::{Alphabet, Condition, Network};
use crate::kernels::{DeviceError, Kernels};
use crate::random::Random;
use crate::sampling::Prediction;

const PROJECTIONS: u64 = 8;
/// As a share of the largest number in the answer.
const TOLERANCE: f32 = 0.01;

impl Network {
    /// Seeded projections of the predictions for one noisy picture, under no condition and under one that has every
    /// part; and then the latter's logit. Stored files depend on all of this.
    pub async fn answer(&self) -> Result<Vec<f32>, DeviceError> {
        let Alphabet { summary, tokens, .. } = self.card.architecture.alphabet;
        let first_feature = |length: usize| vec![(0, 1.0); length.min(1)];
        let condition = Condition {
            summary: first_feature(summary),
            tokens: vec![first_feature(1); tokens.min(1)],
            spots: vec![[0.4, 0.6]],
        };
        let prompt = self.prompt(&[Condition::default(), condition]);
        project(&*self.kernels, self.card.shape(), &|noisy, sigma| self.predict(noisy, &[sigma], &prompt, true)).await
    }
}

/// The same for a network of another kind, under no condition alone.
pub async fn of_foreign(network: &Rc<dyn Foreign>) -> Result<Vec<f32>, DeviceError> {
    let denoiser = network.clone().denoiser(vec![Condition::default()]);
    project(network.kernels(), network.shape(), &|noisy, sigma| denoiser.denoise(noisy, sigma, false)).await
}

async fn project(
    kernels: &dyn Kernels,
    [height, width, channels]: [usize; 3],
    predict: &dyn Fn(&Tensor<4>, f32) -> Prediction,
) -> Result<Vec<f32>, DeviceError> {
    let (random, sigma) = (&mut Random::new(&[]), 5.0);
    let noisy = (0..height * width * channels).map(|_| sigma * random.normal()).collect();
    let prediction = predict(&kernels.upload(noisy, [1, height, width, channels]), sigma);

    let denoised = kernels.download(&prediction.denoised).await?;
    let project = |index| {
        let mut direction = Random::new(&[index]);
        denoised.iter().map(|value| value * direction.between(-1.0, 1.0)).sum::<f32>()
    };
    let mut answer: Vec<_> = (0..PROJECTIONS).map(project).collect();
    if let Some(logits) = &prediction.logits {
        answer.push(kernels.download(logits).await?[4]);
    }
    Ok(answer)
}

/// Whether two answers differ by no more than rounding explains.
pub fn agree(actual: &[f32], expected: &[f32]) -> bool {
    let tolerance = TOLERANCE * expected.iter().fold(0.01f32, |largest, value| largest.max(value.abs()));
    actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance)
}

/// The bytes of a model file with weights of that many bits, and its known answer. Weights that overflow are an error.
#[cfg(feature = "cpu")]
pub async fn seal(card: super::Card, weights: super::archive::Matrices, bits: u8) -> Result<Vec<u8>, super::FileError> {
    use super::ModelFile;

    let file = ModelFile { card, known_answer: Vec::new(), weights };
    let rounded = Network::new(ModelFile::from_bytes(&file.to_bytes(bits))?, Box::new(crate::kernels::cpu::Simd));
    Ok(ModelFile { known_answer: rounded.answer().await.expect("the CPU answers"), ..file }.to_bytes(bits))
}
