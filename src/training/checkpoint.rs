//! All that a run needs to go on exactly where it stopped.

use serde::{Deserialize, Serialize};

use super::Objective;
use super::optimiser::{averaged_weights, initial_state};
use crate::networks::archive::{FileError, Format, Matrices};
use crate::networks::file::FULL_BITS;
use crate::networks::{Card, fingerprint};
use crate::random::Random;

const FORMAT: Format =
    Format { kind: "checkpoint", version: 2, upgrade: |_, header| Card::upgrade_version_1(&mut header["card"]) };

/// How long a run lasts. The learning rate falls to zero over the second half.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Budget {
    Steps(u64),
    Minutes(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub budget: Budget,
    pub batch: usize,
    pub seed: u64,
    /// The highest learning rate, as a share of the usual one.
    #[serde(default = "usual_rate")]
    pub rate: f32,
}

fn usual_rate() -> f32 {
    1.0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub card: Card,
    pub plan: Plan,
    pub steps: u64,
    pub seconds: f64,
}

impl Progress {
    /// From 0 to 1.
    pub fn share_done(&self) -> f64 {
        match self.plan.budget {
            Budget::Steps(steps) => self.steps as f64 / steps as f64,
            Budget::Minutes(minutes) => self.seconds / (60.0 * minutes),
        }
    }
}

pub struct Checkpoint {
    pub progress: Progress,
    pub state: Matrices,
}

impl Checkpoint {
    /// The start of a run. Layers that are not among `weights` start at random.
    pub fn start(card: Card, weights: &Matrices, objective: &dyn Objective, plan: Plan) -> Self {
        let layers = [card.layers(), objective.helpers(&card)].concat();
        let state = initial_state(&layers, weights, &mut Random::new(&[plan.seed]));
        Self { progress: Progress { card, plan, steps: 0, seconds: 0.0 }, state }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.write(&self.progress, &self.state, |_| 32)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let (progress, state): (Progress, _) = FORMAT.read(bytes)?;
        match progress.card.fault() {
            Some(fault) => Err(FORMAT.damaged(fault)),
            None => Ok(Self { progress, state }),
        }
    }

    /// The model file of the averaged weights.
    pub fn model(&self) -> anyhow::Result<Vec<u8>> {
        fingerprint::seal(self.progress.card.clone(), averaged_weights(&self.state, &self.progress.card), FULL_BITS)
    }
}
