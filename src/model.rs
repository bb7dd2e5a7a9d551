//! What can be sampled from: a trained UNet, or an exact mixture.

use std::rc::Rc;

use sha2::{Digest, Sha256};

use crate::concept::{Concept, Vocabulary};
use crate::kernels::{DeviceError, Kernels};
use crate::networks::{Card, FileError, ModelFile, Network, fingerprint};
use crate::sampling::{Defaults, Denoiser};
#[cfg(feature = "cpu")]
use crate::worlds::mixtures;

#[derive(Clone)]
pub enum Kind {
    Network(Rc<Network>),
    #[cfg(feature = "cpu")]
    Mixture(Rc<mixtures::Mixture>),
}

#[derive(Clone)]
pub struct Model {
    pub kind: Kind,
    pub vocabulary: Vocabulary,
    pub defaults: Defaults,
    /// The SHA-256 of the file, in hexadecimal.
    pub hash: String,
}

pub fn hash(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

impl Model {
    pub fn network(bytes: &[u8], kernels: Box<dyn Kernels>) -> Result<Self, FileError> {
        let network = Network::new(ModelFile::from_bytes(bytes)?, kernels);
        let (vocabulary, defaults) = (network.card.vocabulary.clone(), network.card.sampling.clone());
        Ok(Self { kind: Kind::Network(Rc::new(network)), vocabulary, defaults, hash: hash(bytes) })
    }

    #[cfg(feature = "cpu")]
    pub fn mixture(json: &str) -> Result<Self, mixtures::MixtureError> {
        let mixture = mixtures::Mixture::from_json(json)?;
        let (vocabulary, defaults) = (mixture.vocabulary(), mixture.defaults());
        Ok(Self { kind: Kind::Mixture(Rc::new(mixture)), vocabulary, defaults, hash: hash(json.as_bytes()) })
    }

    /// `None` for a mixture, whose samples are points and not pictures.
    pub fn card(&self) -> Option<&Card> {
        match &self.kind {
            Kind::Network(network) => Some(&network.card),
            #[cfg(feature = "cpu")]
            Kind::Mixture(_) => None,
        }
    }

    /// Compiles every pipeline, and checks that the device reproduces the model's known answer.
    pub async fn verify(&self) -> Result<(), DeviceError> {
        match &self.kind {
            Kind::Network(network) => {
                let answer = network.answer().await?;
                let is_right = network.known_answer.is_empty() || fingerprint::agree(&answer, &network.known_answer);
                is_right.then_some(()).ok_or(DeviceError("it does not reproduce the model's known answer".into()))
            }
            #[cfg(feature = "cpu")]
            Kind::Mixture(_) => Ok(()),
        }
    }

    /// Predicts under no concept and then under each of these, as one batch.
    pub fn denoiser(&self, concepts: &[Concept]) -> Box<dyn Denoiser> {
        let rows = [None].into_iter().chain(concepts.iter().copied().map(Some));
        match &self.kind {
            Kind::Network(network) => {
                Box::new(network.denoiser(rows.map(|row| row.map(Concept::condition).unwrap_or_default()).collect()))
            }
            #[cfg(feature = "cpu")]
            Kind::Mixture(mixture) => Box::new(mixture.denoiser(rows.collect())),
        }
    }
}
