//! Exports for tests and benchmarks that set our WGSL beside burn's stock operations, on the same device.

use wasm_bindgen::prelude::*;

use super::{Engine, Model, named_error, to_js};
use crate::kernels::gpu::Tile;
use crate::kernels::{Kernels, Stock, cases};
use crate::model;

#[wasm_bindgen]
impl Engine {
    /// `[name, largest relative error]` for every case, with each tile size.
    #[wasm_bindgen(js_name = compareKernels)]
    pub async fn compare_kernels(&self) -> Result<JsValue, JsValue> {
        let stock = Stock(self.screen.kernels().device());
        let mut errors = Vec::new();
        for (name, case) in cases::all() {
            let expected = stock.download(&case(&stock)).await?;
            for tile in [Tile::HARDWARE, Tile::SOFTWARE] {
                let fused = self.screen.kernels().with_tile(tile);
                let actual = fused.download(&case(&fused)).await?;
                errors.push((format!("{name}, {tile:?}"), cases::largest_error(&actual, &expected)));
            }
        }
        Ok(to_js(&errors))
    }

    #[wasm_bindgen(js_name = loadStockModel)]
    pub fn load_stock_model(&self, bytes: &[u8]) -> Result<Model, JsValue> {
        let model = model::Model::network(bytes, Box::new(Stock(self.screen.kernels().device())));
        Ok(Model(model.map_err(|error| named_error("ModelError", error))?))
    }
}
