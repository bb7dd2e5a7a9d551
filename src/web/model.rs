//! A model or a mixture, as JavaScript asks it questions.

use wasm_bindgen::prelude::*;

use super::{Job, from_js, to_js};
use crate::interface::{MixtureInfo, ModelInfo, Redrawing};
use crate::job::{self, JobError};
use crate::model;
use crate::networks::fingerprint;
use crate::picture::Recipe;
use crate::sampling::{Options, SettingsError};

#[wasm_bindgen]
pub struct Model(pub(super) model::Model);

#[wasm_bindgen]
impl Model {
    /// A `ModelInfo`, or a `MixtureInfo`.
    pub fn info(&self) -> JsValue {
        ModelInfo::of(&self.0).map_or_else(|| to_js(&MixtureInfo::of(&self.0)), |info| to_js(&info))
    }

    /// What this device makes of the input that the known answer is for.
    pub async fn answer(&self) -> Result<Vec<f32>, JsValue> {
        Ok(self.0.answer().await?)
    }

    /// Whether an answer agrees with another, or else with the file's; `undefined` if the file has none.
    pub fn agrees(&self, answer: &[f32], other: Option<Vec<f32>>) -> Option<bool> {
        other.as_deref().or(self.0.known_answer()).map(|expected| fingerprint::agree(answer, expected))
    }

    /// The expression's tree, with the canonical text of every node.
    pub fn parse(&self, text: &str) -> Result<JsValue, JsValue> {
        let expression = self.0.parse(text).map_err(JobError::from)?;
        Ok(to_js(&self.0.view(&expression)))
    }

    pub fn redrawing(&self, recipe: JsValue) -> Result<JsValue, JsValue> {
        let recipe: Recipe = from_js(recipe)?;
        let expression = self.0.parse(&recipe.expression).map_err(JobError::from)?;
        Ok(to_js(&Redrawing::new(&recipe, &self.0, &expression)))
    }

    /// `options` is an `Options`. `count` is 1 for a network.
    pub fn start(&self, text: &str, options: JsValue, seed: f64, count: f64) -> Result<Job, JsValue> {
        let expression = self.0.parse(text).map_err(JobError::from)?;
        let options: Options = from_js(options)?;
        let whole = |name: &str, number: f64| match number.fract() {
            0.0 if number >= 0.0 => Ok(number as u64),
            _ => Err(JobError::from(SettingsError(format!("{name} must be a whole number from 0 up, not {number}")))),
        };
        let count = whole("count", count)?.try_into().unwrap_or(usize::MAX);
        Ok(Job::new(job::Job::new(&self.0, &expression, options, whole("seed", seed)?, count)?))
    }
}
