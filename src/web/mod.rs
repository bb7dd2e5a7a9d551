//! The wasm-bindgen surface. The WebGPU module and the CPU module export the same classes.

#[cfg(feature = "checks")]
mod checks;
mod job;
#[cfg(feature = "cpu")]
mod lab;
#[cfg_attr(feature = "gpu", path = "gpu_screen.rs")]
#[cfg_attr(not(feature = "gpu"), path = "cpu_screen.rs")]
mod screen;

use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::OffscreenCanvas;

use self::job::Job;
use self::screen::Screen;
use crate::job::JobError;
use crate::kernels::DeviceError;
use crate::model;
use crate::picture::Recipe;
use crate::sampling::{Defaults, Options, SettingsError};
use crate::worlds::AnyVocabulary;

/// Unless something calls the static constructors, the linker runs them all at every call of every export. That
/// includes each JavaScript object that Rust makes or drops, and burn's GPU runtime has hundreds of constructors.
#[wasm_bindgen(start)]
fn start() {
    unsafe extern "C" {
        fn __wasm_call_ctors();
    }
    // SAFETY: it runs once, before anything else in the module.
    unsafe { __wasm_call_ctors() };
    console_error_panic_hook::set_once();
}

fn to_js(value: &impl Serialize) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).expect("plain data")
}

fn from_js<Value: serde::de::DeserializeOwned>(value: JsValue) -> Result<Value, JsValue> {
    serde_path_to_error::deserialize(serde_wasm_bindgen::Deserializer::from(value)).map_err(|error| {
        let setting = error.path().to_string();
        let cause = JsValue::from(error.into_inner()).unchecked_into::<js_sys::Error>().message();
        named_error("SettingsError", format!("{setting}: {}", String::from(cause)))
    })
}

/// An `Error` whose `name` says what kind of thing was wrong.
fn named_error(name: &str, cause: impl ToString) -> JsValue {
    let error = js_sys::Error::new(&cause.to_string());
    error.set_name(name);
    error.into()
}

impl From<DeviceError> for JsValue {
    fn from(error: DeviceError) -> Self {
        named_error("DeviceError", error)
    }
}

impl From<JobError> for JsValue {
    fn from(error: JobError) -> Self {
        match error {
            JobError::Parse(error) => {
                let details = to_js(&error);
                js_sys::Object::assign(
                    named_error("ExpressionError", error).unchecked_ref::<js_sys::Object>(),
                    details.unchecked_ref(),
                )
                .into()
            }
            JobError::Refused(_) => named_error("ExpressionError", error),
            JobError::Settings(_) | JobError::Overflow => named_error("SettingsError", error),
            JobError::Device(error) => error.into(),
        }
    }
}

/// A device, and the canvas that it draws on.
#[wasm_bindgen]
pub struct Engine {
    screen: Screen,
}

#[wasm_bindgen]
impl Engine {
    pub async fn create(canvas: OffscreenCanvas) -> Result<Engine, JsValue> {
        Ok(Self { screen: Screen::new(canvas).await? })
    }

    #[wasm_bindgen(js_name = loadModel)]
    pub fn load_model(&self, bytes: &[u8]) -> Result<Model, JsValue> {
        let model = model::Model::network(bytes, Box::new(self.screen.kernels()));
        Ok(Model(model.map_err(|error| named_error("ModelError", error))?))
    }

    /// Resizes the canvas to the model's size, and draws the job's noisy sample or its latest guess.
    pub fn draw(&mut self, job: &Job, noisy: bool) -> Result<(), JsValue> {
        let job = job.borrow()?;
        let pixels = job.model().card().ok_or_else(|| named_error("SettingsError", "a mixture has no picture"))?.pixels;
        // Noise is scaled down to fit between black and white.
        let gain = if noisy { (1.0 + 4.0 * job.run().sigma().powi(2)).sqrt().recip() } else { 1.0 };
        Ok(self.screen.draw(&job.preview(noisy), gain, pixels)?)
    }

    /// Resolves when the device has done all that it was given. It reads nothing back.
    #[wasm_bindgen(unchecked_return_type = "Promise<void>")]
    pub fn settle(&self) -> js_sys::Promise {
        let settled = self.screen.settle();
        wasm_bindgen_futures::future_to_promise(async { Ok(settled.await.map(|()| JsValue::UNDEFINED)?) })
    }
}

#[wasm_bindgen]
pub struct Model(model::Model);

#[wasm_bindgen]
impl Model {
    /// `{ vocabulary, defaults, hash, size }`; a mixture's size is null.
    pub fn info(&self) -> JsValue {
        #[derive(Serialize)]
        struct Info<'a> {
            vocabulary: &'a AnyVocabulary,
            defaults: &'a Defaults,
            hash: &'a str,
            size: Option<usize>,
        }
        let model::Model { vocabulary, defaults, hash, .. } = &self.0;
        to_js(&Info { vocabulary, defaults, hash, size: self.0.card().map(|card| card.architecture.width) })
    }

    /// Compiles every pipeline, and rejects with a `DeviceError` unless they reproduce the model's known answer.
    pub async fn verify(&self) -> Result<(), JsValue> {
        Ok(self.0.verify().await?)
    }

    /// The expression's tree, with the canonical text of every node.
    pub fn parse(&self, text: &str) -> Result<JsValue, JsValue> {
        let expression = self.0.parse(text).map_err(JobError::from)?;
        Ok(to_js(&self.0.view(&expression)))
    }

    /// `options` may have `steps`, `guidance`, `method`, `solver`, `corrector`, `particles` and `bestOf`.
    /// `count` is 1 for a network.
    pub fn start(&self, text: &str, options: JsValue, seed: f64, count: f64) -> Result<Job, JsValue> {
        let expression = self.0.parse(text).map_err(JobError::from)?;
        let options: Options = from_js(options)?;
        let whole = |name: &str, number: f64| match number.fract() {
            0.0 if number >= 0.0 => Ok(number as u64),
            _ => Err(JobError::from(SettingsError(format!("{name} must be a whole number from 0 up, not {number}")))),
        };
        let count = whole("count", count)?.try_into().unwrap_or(usize::MAX);
        Ok(Job::new(crate::job::Job::new(&self.0, &expression, options, whole("seed", seed)?, count)?))
    }
}

/// `{ expression, seed, settings, model }` from a PNG that Conjoin saved.
#[wasm_bindgen(js_name = readRecipe)]
pub fn read_recipe(png: &[u8]) -> Result<JsValue, JsValue> {
    Ok(to_js(&Recipe::from_png(png).map_err(|error| named_error("RecipeError", error))?))
}
