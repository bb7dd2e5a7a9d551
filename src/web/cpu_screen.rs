//! The CPU module's device and canvas.

use burn::tensor::Tensor;
use wasm_bindgen::{Clamped, JsCast, JsValue};
use web_sys::{ImageData, OffscreenCanvas, OffscreenCanvasRenderingContext2d};

use crate::kernels::DeviceError;
use crate::kernels::cpu::Simd;
use crate::networks::Pixels;
use crate::picture::Picture;

pub struct Screen {
    canvas: OffscreenCanvas,
    context: OffscreenCanvasRenderingContext2d,
}

fn refused(_: JsValue) -> DeviceError {
    DeviceError("the canvas cannot be drawn on".into())
}

impl Screen {
    pub async fn new(canvas: OffscreenCanvas) -> Result<Self, DeviceError> {
        // This hint keeps the canvas off the GPU, where each frame would wait for another process.
        let options = js_sys::JSON::parse(r#"{"willReadFrequently": true}"#).map_err(refused)?;
        let context = canvas.get_context_with_context_options("2d", &options);
        let context = context.and_then(|context| context.ok_or(JsValue::NULL)).map_err(refused)?;
        Ok(Self { canvas, context: context.unchecked_into() })
    }

    pub fn kernels(&self) -> Simd {
        Simd
    }

    pub fn settle(&self) -> impl Future<Output = Result<(), DeviceError>> + use<> {
        std::future::ready(Ok(()))
    }

    pub fn draw(&mut self, pictures: &Tensor<4>, gain: f32, pixels: Pixels) -> Result<(), DeviceError> {
        let ([_, height, width, _], data) = (pictures.dims(), pictures.to_data());
        let values = &data.as_slice::<f32>().expect("every tensor holds f32")[..3 * width * height];
        let picture = Picture::new(width, values.iter().map(|value| pixels.decode(value * gain)));
        let rgba: Vec<_> =
            picture.rgb.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]).collect();
        if [self.canvas.width(), self.canvas.height()] != [width as u32, height as u32] {
            self.canvas.set_width(width as u32);
            self.canvas.set_height(height as u32);
        }
        let image =
            ImageData::new_with_u8_clamped_array(Clamped(rgba.as_flattened()), width as u32).map_err(refused)?;
        self.context.put_image_data(&image, 0.0, 0.0).map_err(refused)
    }
}
