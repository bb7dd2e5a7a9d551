//! All that a run needs to go on exactly where it stopped.

use half::f16;
use serde::{Deserialize, Serialize};

use super::Objective;
use super::optimiser::initial_state;
use super::source::Source;
use crate::model;
use crate::networks::archive::{FileError, Format, Matrices, Matrix};
use crate::networks::{Card, ModelFile};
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
    /// The parts that a batch is cut into, each for one thread. It decides the pictures and the order of sums, so a
    /// resumed run keeps it. With 0, the machine that takes the next step chooses.
    #[serde(default)]
    pub parts: usize,
}

fn usual_rate() -> f32 {
    1.0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub card: Card,
    pub plan: Plan,
    /// It trains the layers whose names start so.
    #[serde(default)]
    pub only: String,
    pub steps: u64,
    pub seconds: f64,
    /// Sample sheets drawn so far.
    #[serde(default)]
    pub sheets: usize,
    /// Version 1 does not record it.
    pub source: Option<Source>,
    /// The SHA-256 of the model file written with this checkpoint, and of the one before, which a run that was killed
    /// between its two files leaves in place.
    #[serde(default)]
    pub models: Vec<String>,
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
        let state = initial_state(&objective.layers(&card), weights, &mut Random::new(&[plan.seed]));
        let (only, models) = Default::default();
        Self { progress: Progress { card, plan, only, steps: 0, seconds: 0.0, sheets: 0, source: None, models }, state }
    }

    /// Starts afresh those of the objective's helpers that it lacks, as it does if an earlier release wrote it.
    pub fn add_helpers(&mut self, objective: &dyn Objective) {
        let Progress { card, plan, .. } = &self.progress;
        for (name, fresh) in initial_state(&objective.helpers(card), &Matrices::new(), &mut Random::new(&[plan.seed])) {
            if self.state.get(&name).is_none_or(|own| own.shape != fresh.shape) {
                self.state.insert(name, fresh);
            }
        }
    }

    /// Whether a model file is the one that this run wrote.
    pub fn wrote(&self, bytes: &[u8]) -> bool {
        if !self.progress.models.is_empty() {
            return self.progress.models.contains(&model::hash(bytes));
        }
        let is_average = |(name, stored): (&String, &Matrix)| {
            let rounded =
                |average: &Matrix| average.values.iter().map(|&it| f16::from_f32(it).to_f32()).collect::<Vec<_>>();
            self.state.get(&format!("average/{name}")).is_some_and(|average| rounded(average) == stored.values)
        };
        ModelFile::from_bytes(bytes).is_ok_and(|file| file.weights.iter().all(is_average))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.write(&self.progress, &self.state, |_| 32)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let (progress, state): (Progress, _) = FORMAT.read(bytes)?;
        let is_sound = progress.plan.batch > 0 && progress.plan.parts <= progress.plan.batch;
        match progress.card.fault().or((!is_sound).then_some("its batch is empty, or has empty parts")) {
            Some(fault) => Err(FORMAT.damaged(fault)),
            None => Ok(Self { progress, state }),
        }
    }
}
