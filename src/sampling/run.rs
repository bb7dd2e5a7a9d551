//! One pass from noise to samples, a step at a time.

use std::ops::Range;

use burn::tensor::Tensor;

use super::feynman_kac::Population;
use super::settings::{LANGEVIN_MOVES, LATE_GUIDANCE, LATE_SIGMA};
use super::shared_step::{SharedStep, WindowPredictions};
use super::shares::Work;
use super::tiles::Tiled;
use super::{Corrector, Defaults, Denoiser, Prediction, Readout, Settings, Stream, solver};
use crate::composition::Composition;
use crate::kernels::{DeviceError, Guide, Kernels, Move, Update};
use crate::random::Random;

pub struct Run {
    denoiser: Box<dyn Denoiser>,
    pub composition: Composition,
    guide: Guide,
    settings: Settings,
    sigmas: Vec<f32>,
    seed: u64,
    step: usize,
    /// Noise tensors drawn so far.
    draws: u64,
    samples: Tensor<4>,
    /// The latest step's predictions, and their composition.
    predictions: Tensor<4>,
    denoised: Tensor<4>,
    /// Each term's log-density and each branch's gate, for NOT and OR.
    tracked: Tensor<4>,
    gates: Tensor<4>,
    /// The gates that the latest step applied.
    applied_gates: Tensor<4>,
    population: Option<Population>,
    /// Below this noise level the guidance is at most this.
    late: Option<[f32; 2]>,
    /// What has been done towards the next step.
    shared: SharedStep,
}

/// A sample's noise depends on the seed, its place and the draw, and not on how many other samples there are.
fn noise(denoiser: &dyn Denoiser, count: usize, seed: u64, draw: u64) -> Tensor<4> {
    let [height, width, channels] = denoiser.shape();
    let mut values = vec![0.0; count * height * width * channels];
    for (index, sample) in values.chunks_exact_mut(height * width * channels).enumerate() {
        Random::new(&[seed, Stream::Noise as u64, draw, index as u64]).fill_normal(sample);
    }
    denoiser.kernels().upload(values, [count, height, width, channels])
}

impl Run {
    /// Starts `count` samples. With the Feynman-Kac corrector they are one population.
    pub fn new(
        denoiser: Box<dyn Denoiser>,
        mut composition: Composition,
        settings: Settings,
        last_sigma: f32,
        seed: u64,
        count: usize,
    ) -> Self {
        let kernels = denoiser.kernels();
        let settings = Settings { guidance: composition.guided(settings.guidance), ..settings };
        let guide = composition.guide(kernels);
        let zeros = |columns: usize| kernels.upload(vec![0.0; count * columns], [count, 1, 1, columns]);
        let (tracked, gates) = (zeros(guide.terms.len().max(1)), zeros(1));
        // Scaling the first noise to σ is an update that follows no prediction.
        let start = &noise(&*denoiser, count, seed, 0);
        let unguided = Guide::of_terms(Vec::new(), guide.masks.clone());
        let (samples, denoised) = kernels.update(
            &unguided,
            Update {
                samples: start,
                predictions: start,
                gates: &gates,
                extra: start,
                guidance: 0.0,
                clip: denoiser.clip(),
                mix: [settings.first_sigma, 0.0, 0.0],
            },
        );
        Self {
            population: (settings.corrector == Corrector::FeynmanKac).then(|| Population::new(count, seed)),
            sigmas: solver::schedule([settings.first_sigma, last_sigma], settings.steps),
            predictions: denoised.clone(),
            applied_gates: gates.clone(),
            denoiser,
            composition,
            guide,
            settings,
            seed,
            step: 0,
            draws: 1,
            samples,
            denoised,
            tracked,
            gates,
            late: None,
            shared: SharedStep::default(),
        }
    }

    /// Guidance decides what is where while there is much noise. Later it only amplifies the network's errors, so a
    /// model may ask for less then (Kynkäänniemi et al. 2024). Feynman-Kac's weights are those of one guidance.
    pub fn easing(self, defaults: &Defaults) -> Self {
        let [sigma, guidance] = [LATE_SIGMA, LATE_GUIDANCE].map(|name| defaults.tuned.get(name).copied());
        Self { late: sigma.zip(guidance).map(Into::into).filter(|_| self.population.is_none()), ..self }
    }

    pub fn is_done(&self) -> bool {
        self.step == self.settings.steps
    }

    /// The noise level that the samples are at.
    pub fn sigma(&self) -> f32 {
        self.sigmas[self.step]
    }

    pub fn samples(&self) -> &Tensor<4> {
        &self.samples
    }

    /// For a corrector that works from outside.
    pub fn replace_samples(&mut self, values: Vec<f32>) {
        self.samples = self.kernels().upload(values, self.samples.dims());
        self.shared = SharedStep::default();
    }

    /// The latest guess at the finished samples.
    pub fn denoised(&self) -> &Tensor<4> {
        &self.denoised
    }

    pub fn kernels(&self) -> &dyn Kernels {
        self.denoiser.kernels()
    }

    pub async fn read(&self, tensor: &Tensor<4>) -> Result<Vec<f32>, DeviceError> {
        self.denoiser.kernels().download(tensor).await
    }

    /// Takes up a twin's step and samples, which is enough to predict its windows.
    pub fn follow(&mut self, step: usize, samples: Vec<f32>) {
        self.step = step;
        self.replace_samples(samples);
    }

    fn tiled(&self) -> &Tiled {
        self.denoiser.as_tiled().expect("only a canvas has shares")
    }

    pub fn work(&self) -> Work {
        self.tiled().work(self.samples.dims()[0])
    }

    /// One share of what the next step predicts.
    pub async fn predict_share(&self, share: Range<usize>) -> Result<WindowPredictions, DeviceError> {
        self.shared.predict(self.tiled(), &self.samples, share, self.sigma(), self.composition.reads_head()).await
    }

    /// Returns whether the next step now has every share. If it has not, it predicts them all itself.
    pub fn gather(&mut self, share: Range<usize>, predictions: &WindowPredictions) -> bool {
        self.shared.gather(self.work(), share, predictions);
        self.shared.is_whole()
    }

    /// Only the Feynman-Kac corrector reads anything back from the device.
    pub async fn step(&mut self) -> Result<(), DeviceError> {
        let (sigma, sigma_next) = (self.sigma(), self.sigmas[self.step + 1]);
        if let Some([_, most]) = self.late.take_if(|[level, _]| sigma < *level) {
            self.settings.guidance = self.composition.guided(self.settings.guidance.min(most));
            self.guide = self.composition.guide(self.denoiser.kernels());
        }
        let from = self.samples.clone();
        (self.predictions, self.denoised) =
            self.advance(sigma, solver::mix(self.settings.solver, &self.sigmas, self.step));
        self.applied_gates = self.gates.clone();
        self.step += 1;

        if self.composition.tracks() && !self.is_done() {
            let step = Move { from: &from, to: &self.samples, predictions: &self.predictions, sigma, sigma_next };
            self.tracked = self.denoiser.kernels().track(&self.guide, &self.tracked, step);
        }
        if self.settings.corrector == Corrector::Langevin && !self.is_done() {
            for _ in 0..LANGEVIN_MOVES {
                self.advance(sigma_next, solver::langevin(sigma_next));
            }
        }
        if let Some(population) = &mut self.population {
            let kernels = self.denoiser.kernels();
            if sigma_next > 0.0 {
                let predictions = kernels.download(&self.predictions).await?;
                population.weigh(&predictions, &self.composition, self.settings.guidance, sigma, sigma_next);
            }
            if sigma_next == 0.0 || population.is_depleted() {
                let survivors = population.resample(&kernels.download(&self.samples).await?);
                self.samples = kernels.upload(survivors, self.samples.dims());
            }
        }
        Ok(())
    }

    /// Predicts at `sigma` and moves the samples. Returns the predictions and their composition.
    fn advance(&mut self, sigma: f32, mix: solver::Mix) -> (Tensor<4>, Tensor<4>) {
        let gathered = self.denoiser.as_tiled().and_then(|tiled| std::mem::take(&mut self.shared).join(tiled));
        let Prediction { denoised: predictions, logits } =
            gathered.unwrap_or_else(|| self.denoiser.denoise(&self.samples, sigma, self.composition.reads_head()));
        if !self.guide.choices.is_empty() {
            self.gates = self.denoiser.kernels().gate(&self.guide, &self.tracked, logits.as_ref());
        }
        let extra = match mix.extra {
            solver::Extra::Noise(_) => noise(&*self.denoiser, self.samples.dims()[0], self.seed, self.draws),
            solver::Extra::Previous(_) => self.denoised.clone(),
        };
        self.draws += 1;
        let (samples, denoised) = self.denoiser.kernels().update(
            &self.guide,
            Update {
                samples: &self.samples,
                predictions: &predictions,
                gates: &self.gates,
                extra: &extra,
                guidance: self.settings.guidance,
                clip: self.denoiser.clip(),
                mix: mix.amounts(),
            },
        );
        self.samples = samples;
        (predictions, denoised)
    }

    /// What each concept did to the first sample in the latest step. There must have been one.
    pub async fn readout(&self) -> Result<Readout, DeviceError> {
        let (predictions, gates) = (self.read(&self.predictions).await?, self.read(&self.applied_gates).await?);
        let mut readout =
            Readout::new(&self.composition, &predictions, &gates, self.settings.guidance, self.sigmas[self.step - 1]);
        if self.samples.dims()[3] == 1 {
            // Terms are shown as pictures in colour.
            readout.terms.iter_mut().for_each(|term| *term = term.iter().flat_map(|&grey| [grey; 3]).collect());
        }
        Ok(readout)
    }
}
