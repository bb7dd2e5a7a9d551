//! Exports for tests and benchmarks that set our WGSL beside burn's stock operations, on the same device.

use wasm_bindgen::prelude::*;

use super::{Engine, Model, named_error, to_js};
use crate::kernels::{Kernels, Stock, cases};
use crate::model;

#[wasm_bindgen]
impl Engine {
    /// `[name, largest relative error]` for every case, with each tile size.
    #[wasm_bindgen(js_name = compareKernels)]
    pub async fn compare_kernels(&self) -> Result<JsValue, JsValue> {
        let kernels = self.screen.kernels();
        Ok(to_js(&cases::compare_tiles(&kernels, &Stock(kernels.device())).await?))
    }

    #[wasm_bindgen(js_name = loadStockModel)]
    pub fn load_stock_model(&self, bytes: &[u8]) -> Result<Model, JsValue> {
        let model = model::Model::network(bytes, Box::new(Stock(self.screen.kernels().device())));
        Ok(Model(model.map_err(|error| named_error("ModelError", error))?))
    }
}
