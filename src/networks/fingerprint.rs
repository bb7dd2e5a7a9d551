//! A known answer that travels with the weights. An invalid shader can be skipped and leave plausible numbers, so a
//! GPU must reproduce the answer before it is trusted. The same few steps also compile all of its pipelines.

use std::rc::Rc;

use super::Network;
use crate::concept::{Concept, Description, Vocabulary};
use crate::expression::Expression;
use crate::kernels::DeviceError;
use crate::random::Random;
use crate::sampling::{Composition, Corrector, Denoiser, Method, Run, Settings, Solver};

const PROJECTIONS: u64 = 8;
/// As a share of the largest projection.
const TOLERANCE: f32 = 0.01;

/// Seeded projections of two steps of `c OR NOT c`, which use every kernel. Stored files depend on all of this.
async fn measure(network: &Rc<Network>) -> Result<Vec<f32>, DeviceError> {
    let concept = match network.card.vocabulary {
        Vocabulary::Scenes { .. } => Concept::Placed(Description::default(), [0.4, 0.6]),
        Vocabulary::Labels { .. } => Concept::Label(0),
    };
    let term = Expression::Concept(concept);
    let denoiser = network.denoiser(vec![None, Some(concept)]);
    let composition =
        Composition::new(&Expression::Or(vec![term.clone(), Expression::Not(term.into())]), denoiser.shape());
    let (method, solver, corrector) = (Method::Sum, Solver::Ancestral, Corrector::None);
    let settings = Settings { steps: 2, guidance: 1.0, method, solver, corrector, particles: 1, best_of: 1 };
    let mut run = Run::new(Box::new(denoiser), composition, settings, [10.0, 5.0], 0, 1);
    while !run.is_done() {
        run.step().await?;
    }
    let sample = run.read(run.samples()).await?;
    let project = |index| {
        let mut direction = Random::new(&[index]);
        sample.iter().map(|value| value * direction.normal()).sum()
    };
    Ok((0..PROJECTIONS).map(project).collect())
}

pub async fn verify(network: &Rc<Network>) -> Result<(), DeviceError> {
    let (actual, expected) = (measure(network).await?, &network.fingerprint);
    let tolerance = TOLERANCE * expected.iter().fold(0.01f32, |largest, value| largest.max(value.abs()));
    let agrees = actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    if agrees { Ok(()) } else { Err(DeviceError("it does not reproduce the model's known answer".into())) }
}

/// The bytes of a model file. Weights that overflow f16 are an error.
#[cfg(feature = "cli")]
pub fn seal(card: super::Card, weights: super::archive::Matrices) -> anyhow::Result<Vec<u8>> {
    use super::ModelFile;

    let rounded = ModelFile::from_bytes(&ModelFile { card, fingerprint: Vec::new(), weights }.to_bytes())?;
    let network = Rc::new(Network::new(rounded.clone(), Box::new(crate::kernels::cpu::Simd)));
    Ok(ModelFile { fingerprint: crate::wait(measure(&network))?, ..rounded }.to_bytes())
}
