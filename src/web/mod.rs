//! The wasm-bindgen surface. The WebGPU module and the CPU module export the same classes.

#[cfg(feature = "checks")]
mod checks;
mod job;
#[cfg(feature = "cpu")]
mod lab;
mod model;
#[cfg(feature = "gpu")]
mod rehearsal;
#[cfg_attr(feature = "gpu", path = "gpu_screen.rs")]
#[cfg_attr(not(feature = "gpu"), path = "cpu_screen.rs")]
mod screen;
mod values;

use wasm_bindgen::prelude::*;
use web_sys::OffscreenCanvas;

use self::job::Job;
use self::model::Model;
use self::screen::Screen;
use self::values::{from_js, named_error, to_js};
use crate::picture::{Picture, Recipe};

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

    /// `names` and `files` are those of the adapters and other models that go with it.
    #[wasm_bindgen(js_name = loadModel)]
    pub fn load_model(
        &self,
        bytes: &[u8],
        names: Vec<String>,
        files: Vec<js_sys::Uint8Array>,
    ) -> Result<Model, JsValue> {
        let (kernels, files) = (self.screen.kernels(), files.iter().map(js_sys::Uint8Array::to_vec));
        let model = crate::model::Model::network(bytes, Box::new(kernels.clone()));
        let others: Vec<_> = names.into_iter().zip(files).collect();
        let model = model.and_then(|model| model.with(bytes, &others, move || Box::new(kernels.clone())));
        Ok(Model(model.map_err(|error| named_error("ModelError", error))?))
    }

    /// Resizes the canvas to the picture's size, and draws the job's noisy sample or its latest guess.
    pub fn draw(&mut self, job: &Job, noisy: bool) -> Result<(), JsValue> {
        let job = job.borrow()?;
        let pixels = job.model().pixels().ok_or_else(|| named_error("SettingsError", "a mixture has no picture"))?;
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

/// The `Recipe` in a PNG that Conjoin saved.
#[wasm_bindgen(js_name = readRecipe)]
pub fn read_recipe(png: &[u8]) -> Result<JsValue, JsValue> {
    Ok(to_js(&recipe_in(png)?))
}

/// A PNG of pictures of consecutive seeds, from their RGBA one after another, and the PNG of the first.
#[wasm_bindgen]
pub fn sheet(rgba: &[u8], width: usize, height: usize, first: &[u8]) -> Result<Vec<u8>, JsValue> {
    let rgb =
        |pixels: &[u8]| pixels.as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let cells: Vec<_> = rgba.chunks_exact(4 * width * height).map(|cell| Picture { width, rgb: rgb(cell) }).collect();
    let recipe = recipe_in(first)?.of_sheet(cells.len());
    Ok(Picture::sheet(&cells, cells.len().isqrt().max(8)).to_png(Some(&recipe)))
}

/// A model or an adapter as one compact file. `conversion` is a `Conversion`.
#[cfg(feature = "cpu")]
#[wasm_bindgen]
pub async fn convert(file: Vec<u8>, conversion: &str) -> Result<Vec<u8>, JsValue> {
    let conversion: Result<crate::networks::conversion::Conversion, _> = serde_json::from_str(conversion);
    let conversion = conversion.map_err(|error| named_error("SettingsError", error))?;
    conversion.of(&file).await.map_err(|error| named_error("ModelError", error))
}

/// Whether models that have not yet sampled may multiply in 16 bits. Tests and the benchmark try both ways.
#[cfg(feature = "cpu")]
#[wasm_bindgen(js_name = setRounding)]
pub fn set_rounding(rounds: bool) {
    crate::kernels::cpu::ROUNDS.set(rounds);
}

fn recipe_in(png: &[u8]) -> Result<Recipe, JsValue> {
    Recipe::from_png(png).map_err(|error| named_error("RecipeError", error))
}
