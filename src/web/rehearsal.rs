//! Readying a GPU for a model: the shaders that it will need, and the tile that suits the device.

use wasm_bindgen::prelude::*;

use super::{Engine, Model};
use crate::expression::Expression;
use crate::job::{Job, JobError};
use crate::model;
use crate::sampling::{Method, Options};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

const STEPS: usize = 2;

fn examples(model: &model::Model, count: usize) -> Vec<Expression> {
    model.vocabulary.examples().into_iter().take(count).map(Expression::from).collect()
}

/// Nothing is read back, and a failure is left for a real job to report.
async fn sample(model: &model::Model, expression: &Expression, method: Method) {
    let options = Options { steps: Some(STEPS), method: Some(method), ..Options::default() };
    let Ok(mut job) = Job::new(model, expression, options, 0, 1) else { return };
    while !job.is_done() && job.step().await.is_ok() {}
}

/// One step of a job that any model accepts, even one that cannot be guided.
fn simplest_job(model: &model::Model) -> Result<Job, JobError> {
    let options = Options { steps: Some(1), guidance: Some(1.0), method: Some(Method::Sum), ..Options::default() };
    Job::new(model, &Expression::And(examples(model, 1)), options, 0, 1)
}

async fn typical_work(model: &model::Model) {
    let concepts = if model.has_unconditional() { 3 } else { 1 };
    sample(model, &Expression::And(examples(model, concepts)), Method::Sum).await;
}

async fn every_kernel(model: &model::Model) {
    _ = model.answer().await;
    if let Ok(mut job) = simplest_job(model) {
        _ = job.finish().await;
    }
    let mut terms = examples(model, 2);
    let negated = terms.pop().map(|term| Expression::Not(term.into()));
    let either = negated.map(|term| Expression::Or(terms.into_iter().chain([term]).collect()));
    for method in [Method::Sum, Method::Logic] {
        sample(model, either.as_ref().unwrap_or(&Expression::And(Vec::new())), method).await;
    }
}

#[wasm_bindgen]
impl Engine {
    /// The source of every shader that the model needs, so that they can be compiled before it runs.
    pub async fn shaders(&self, model: &Model) -> Vec<String> {
        self.screen.kernels().rehearse(every_kernel(&model.0)).await
    }

    #[wasm_bindgen(js_name = testJob)]
    pub fn test_job(&self, model: &Model) -> Result<super::Job, JsValue> {
        Ok(super::Job::new(simplest_job(&model.0)?))
    }

    /// The shaders for [`tune`](Self::tune).
    #[wasm_bindgen(js_name = tuningShaders)]
    pub async fn tuning_shaders(&self, model: &Model) -> Vec<String> {
        self.screen.kernels().rehearse_tuning(async || typical_work(&model.0).await).await
    }

    /// Times the model under each tile, and keeps the fastest for all models.
    pub async fn tune(&self, model: &Model) -> Result<(), JsValue> {
        self.screen.kernels().tune(async || typical_work(&model.0).await, now).await?;
        Ok(())
    }
}
