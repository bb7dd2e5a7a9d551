//! A job, as JavaScript drives it.

use std::cell::{Ref, RefCell, RefMut};

use js_sys::Float32Array;
use wasm_bindgen::prelude::*;

use super::{named_error, to_js};
use crate::job::{self, Best};
use crate::sampling::shared_step::WindowPredictions;

#[wasm_bindgen]
pub struct Job(RefCell<job::Job>);

fn busy<Cause>(_: Cause) -> JsValue {
    named_error("InvalidStateError", "this job is busy: await each call before making the next")
}

impl Job {
    pub(super) fn new(job: job::Job) -> Self {
        Self(RefCell::new(job))
    }

    pub(super) fn borrow(&self) -> Result<Ref<'_, job::Job>, JsValue> {
        self.0.try_borrow().map_err(busy)
    }

    fn borrow_mut(&self) -> Result<RefMut<'_, job::Job>, JsValue> {
        self.0.try_borrow_mut().map_err(busy)
    }
}

#[wasm_bindgen]
#[expect(clippy::await_holding_refcell_ref, reason = "the borrow is what turns an overlapping call into a clear error")]
impl Job {
    /// One step of composed sampling. It reads nothing back, except under best-of and the Feynman-Kac corrector.
    pub async fn step(&self) -> Result<(), JsValue> {
        Ok(self.borrow_mut()?.step().await?)
    }

    /// `[steps done, steps in all]`
    pub fn progress(&self) -> Result<Vec<usize>, JsValue> {
        Ok(self.borrow()?.progress().into())
    }

    /// The noise level that the samples are at.
    pub fn sigma(&self) -> Result<f32, JsValue> {
        Ok(self.borrow()?.run().sigma())
    }

    /// A `Report`.
    pub fn report(&self) -> Result<JsValue, JsValue> {
        Ok(to_js(&self.borrow()?.report()))
    }

    /// The samples as they are now. A mixture's are `x, y` pairs.
    pub async fn samples(&self) -> Result<Vec<f32>, JsValue> {
        let job = self.borrow()?;
        Ok(job.run().read(&job.preview(true)).await?)
    }

    /// `{ sigma, strengths, cosines, terms }` of the latest step; `terms` is one picture after another, a concept each.
    pub async fn readout(&self) -> Result<JsValue, JsValue> {
        let job = self.borrow()?;
        if job.progress()[0] == 0 {
            return Err(named_error("InvalidStateError", "there is nothing to read out before the first step"));
        }
        let readout = job.readout().await?;
        let object = to_js(&readout);
        js_sys::Reflect::set(&object, &"terms".into(), &Float32Array::from(&readout.terms.concat()[..]))?;
        Ok(object)
    }

    /// Finishes, and gives a `Verdict` on each concept that was typed, or else on each of the report's.
    pub async fn verdicts(&self, of_sampled: bool) -> Result<JsValue, JsValue> {
        let mut job = self.borrow_mut()?;
        Ok(to_js(&if of_sampled { job.sampled_verdicts().await? } else { job.verdicts().await? }))
    }

    /// Finishes, and gives a `WordMap` for each word that names something.
    pub async fn attention(&self) -> Result<JsValue, JsValue> {
        Ok(to_js(&self.borrow_mut()?.attention().await?))
    }

    /// Finishes, and gives the lift of each of the report's concepts.
    pub async fn lifts(&self) -> Result<Vec<f32>, JsValue> {
        Ok(self.borrow_mut()?.lifts().await?)
    }

    /// Finishes, and gives the picture as a PNG that carries its recipe.
    pub async fn png(&self) -> Result<Vec<u8>, JsValue> {
        let mut job = self.borrow_mut()?;
        Ok(job.picture().await?.to_png(Some(&job.recipe())))
    }
}

/// For the page's workers, which share a job. `job/sharing.rs` says what each does.
#[wasm_bindgen]
#[expect(clippy::await_holding_refcell_ref, reason = "as above")]
impl Job {
    #[wasm_bindgen(js_name = turnTo)]
    pub fn turn_to(&self, candidate: usize) -> Result<(), JsValue> {
        self.borrow_mut().map(|mut job| job.turn_to(candidate))
    }

    /// The values and the lifts.
    pub fn entry(&self) -> Result<Option<Vec<Float32Array>>, JsValue> {
        Ok(self.borrow()?.entry().map(|Best { values, lifts, .. }| arrays([values, lifts])))
    }

    pub fn adopt(&self, values: Vec<f32>, lifts: Vec<f32>) -> Result<(), JsValue> {
        self.borrow_mut().map(|mut job| job.adopt(values, lifts))
    }

    pub fn windows(&self) -> Result<usize, JsValue> {
        Ok(self.borrow()?.windows())
    }

    /// Every sample of the run, with the parts of a canvas that are out of sight.
    pub async fn state(&self) -> Result<Vec<f32>, JsValue> {
        let job = self.borrow()?;
        Ok(job.run().read(job.run().samples()).await?)
    }

    pub fn follow(&self, step: usize, state: Vec<f32>) -> Result<(), JsValue> {
        self.borrow_mut().map(|mut job| job.follow(step, state))
    }

    /// Where each share of a step ends.
    pub fn shares(&self, workers: usize) -> Result<Vec<usize>, JsValue> {
        Ok(self.borrow()?.run().work().shares(workers).iter().map(|share| share.end).collect())
    }

    /// The denoised windows and their logits.
    #[wasm_bindgen(js_name = predictShare)]
    pub async fn predict_share(&self, first: usize, end: usize) -> Result<Vec<Float32Array>, JsValue> {
        let WindowPredictions { denoised, logits } = self.borrow()?.predict_share(first..end).await?;
        Ok(arrays([&denoised, &logits]))
    }

    pub fn gather(&self, first: usize, end: usize, denoised: Vec<f32>, logits: Vec<f32>) -> Result<bool, JsValue> {
        self.borrow_mut().map(|mut job| job.gather(first..end, &WindowPredictions { denoised, logits }))
    }
}

fn arrays(lists: [&[f32]; 2]) -> Vec<Float32Array> {
    lists.map(Float32Array::from).into()
}
