//! An imported network as a denoiser: its input and output scalings, and σ to timestep.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use burn::tensor::Tensor;

use super::file::{self, Description};
use super::scheduler::Scheduler;
use super::unet::UNet;
use crate::kernels::{Kernels, LARGEST_TENSOR, in_batches};
use crate::networks::adapter::Adapter;
use crate::networks::foreign::{Foreign, Opened};
use crate::networks::{Condition, FileError, Pixels};
use crate::sampling::{Defaults, Denoiser, Method, Prediction, Separable};

/// Sampling starts no higher: a picture is already lost in this much noise (Karras et al. 2022).
const FIRST_SIGMA: f32 = 80.0;
const STEPS: usize = 50;

struct Imported {
    kernels: Box<dyn Kernels>,
    unet: UNet,
    scheduler: Scheduler,
    /// The class of each label.
    classes: Vec<usize>,
    /// The class that gives the unconditional prediction. A network with no classes ignores it.
    unconditional: Option<usize>,
    /// The most values in a tensor, for one row.
    largest: usize,
    shapes: BTreeMap<String, [usize; 2]>,
    known_answer: Vec<f32>,
}

pub fn open(bytes: &[u8], adapters: &[&Adapter], kernels: Box<dyn Kernels>) -> Result<Opened, FileError> {
    let (header, mut stored) = file::read(bytes)?;
    let Description { config, plan, scheduler, labels, classes } = header.describe().map_err(FileError::Unsupported)?;
    let unconditional = if config.num_class_embeds.is_some() { header.null_class } else { Some(0) };
    let (largest, mut shapes, known_answer) = (plan.largest as usize, BTreeMap::new(), header.known_answer);
    let unet = UNet::new(config, plan, &*kernels, &mut |name, dims| {
        let mut matrix = stored.read(name, dims)?;
        adapters.iter().for_each(|adapter| adapter.apply(name, &mut matrix));
        shapes.insert(name.to_owned(), matrix.shape);
        Ok(matrix)
    });
    let unet = unet.and_then(|unet| stored.finish().map(|()| unet)).map_err(FileError::Unsupported)?;

    let [highest, lowest] = scheduler.sigmas();
    let defaults = header.sampling.unwrap_or(Defaults {
        steps: STEPS,
        guidance: 1.0,
        method: if unconditional.is_some() { Method::Logic } else { Method::Sum },
        sigmas: [highest.min(FIRST_SIGMA), lowest],
        lift_sigmas: [0.5f32, 1.0, 2.0].map(|sigma| sigma.clamp(lowest, highest)).into(),
        tuned: Default::default(),
    });
    if let Some(fault) = defaults.fault() {
        return Err(FileError::Unsupported(fault.into()));
    }
    let network = Imported { kernels, unet, scheduler, classes, unconditional, largest, shapes, known_answer };
    Ok(Opened { network: Rc::new(network), vocabulary: labels.into(), defaults })
}

impl Foreign for Imported {
    fn kernels(&self) -> &dyn Kernels {
        &*self.kernels
    }

    fn shape(&self) -> [usize; 3] {
        self.unet.config.shape()
    }

    /// From −1 to 1.
    fn pixels(&self) -> Pixels {
        Pixels { ground: 0.5, spread: 0.5 }
    }

    fn shapes(&self) -> &BTreeMap<String, [usize; 2]> {
        &self.shapes
    }

    fn known_answer(&self) -> &[f32] {
        &self.known_answer
    }

    fn has_unconditional(&self) -> bool {
        self.unconditional.is_some()
    }

    fn denoiser(self: Rc<Self>, rows: Vec<Condition>) -> Box<dyn Denoiser> {
        let class = |row: &Condition| self.classes[row.summary[0].0];
        let stand_in = self.unconditional.or((rows.len() == 1).then_some(0));
        let classes: Vec<_> = stand_in.into_iter().chain(rows[1..].iter().map(class)).collect();
        let parts = classes.chunks(LARGEST_TENSOR / self.largest).map(|part| self.unet.embed(self.kernels(), part));
        Box::new(Conditioned { parts: parts.collect(), repeats_first: stand_in.is_none(), network: self })
    }
}

struct Conditioned {
    network: Rc<Imported>,
    /// The rows' classes, in parts that each fit the device.
    parts: Vec<Tensor<4>>,
    /// Whether the first row is a copy of the second, for want of an unconditional prediction.
    repeats_first: bool,
}

impl Conditioned {
    /// `denoise`, without the kernels, which not every thread may use.
    fn predictor(&self) -> impl Fn(&dyn Kernels, &Tensor<4>, f32) -> Prediction + Sync {
        let (Imported { unet, scheduler, largest, .. }, parts) = (&*self.network, &self.parts);
        let repeats_first = self.repeats_first;
        // Rows are joined sample by sample, so there must be only one unless there is nothing to join.
        let values = match &parts[..] {
            [classes] if !repeats_first => classes.dims()[0] * largest,
            _ => LARGEST_TENSOR,
        };
        move |kernels, samples, sigma| {
            let [input, output, skip] = scheduler.scalings(sigma);
            let factors = if unet.config.center_input_sample { [2.0 * input, 0.0, -1.0] } else { [input, 0.0, 0.0] };
            let predict = |samples: &Tensor<4>| {
                let (scaled, timestep) = (kernels.mix(samples, samples, factors), scheduler.timestep(sigma));
                let parts = parts.iter().map(|classes| unet.forward(kernels, &scaled, timestep, classes));
                let rows = parts.reduce(|before, part| kernels.concatenate(&before, &part, 0)).expect("there is a row");
                let rows = if repeats_first { kernels.concatenate(&kernels.rows(&rows, 0..1), &rows, 0) } else { rows };
                vec![kernels.mix(&rows, samples, [output, skip, 0.0])]
            };
            Prediction { denoised: in_batches(kernels, samples, values, predict).remove(0), logits: None }
        }
    }
}

impl Denoiser for Conditioned {
    fn kernels(&self) -> &dyn Kernels {
        self.network.kernels()
    }

    fn shape(&self) -> [usize; 3] {
        self.network.shape()
    }

    fn clip(&self) -> [f32; 2] {
        [-self.network.scheduler.clip, self.network.scheduler.clip]
    }

    fn denoise(&self, samples: &Tensor<4>, sigma: f32, _: bool) -> Prediction {
        self.predictor()(self.kernels(), samples, sigma)
    }

    fn as_separable(&self) -> Option<&dyn Separable> {
        (self.parts.len() == 1 && !self.repeats_first).then_some(self)
    }

    #[cfg(feature = "cli")]
    fn for_threads(&self) -> Option<crate::sampling::SharedDenoiser<'_>> {
        let (kernels, predict) = (self.kernels().for_threads()?, self.predictor());
        Some(Box::new(move |samples, sigma, _| predict(kernels, samples, sigma)))
    }
}

impl Separable for Conditioned {
    fn rows(&self) -> usize {
        self.parts[0].dims()[0]
    }

    fn of_rows(&self, rows: Range<usize>) -> Rc<dyn Denoiser> {
        let parts = vec![self.kernels().rows(&self.parts[0], rows)];
        Rc::new(Self { network: self.network.clone(), parts, repeats_first: false })
    }
}
