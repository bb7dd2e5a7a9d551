//! The WebGPU module's device and canvas. Pictures go from burn's buffer to the canvas without leaving the GPU.

use burn::tensor::Tensor;
use burn::tensor::wgpu::WgpuSetup;
use wasm_bindgen::prelude::*;
use web_sys::OffscreenCanvas;

use super::Engine;
use crate::kernels::DeviceError;
use crate::kernels::gpu::Wgsl;
use crate::networks::Pixels;

pub struct Screen {
    kernels: Wgsl,
    setup: WgpuSetup,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    pipeline: wgpu::RenderPipeline,
    look: wgpu::Buffer,
}

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(unchecked_return_type = "GPUDevice")]
    pub fn device(&self) -> JsValue {
        self.screen.setup.device.as_webgpu().expect("the browser's own WebGPU").into()
    }
}

impl Screen {
    pub async fn new(canvas: OffscreenCanvas) -> Result<Self, DeviceError> {
        let (kernels, setup) = Wgsl::start().await?;
        let device = &setup.device;
        let target = wgpu::SurfaceTarget::OffscreenCanvas(canvas);
        let surface = setup.instance.create_surface(target).map_err(|error| DeviceError(error.to_string()))?;
        let configuration = surface.get_default_config(&setup.adapter, 0, 0);
        let configuration = configuration.ok_or_else(|| DeviceError("it cannot draw on a canvas".into()))?;
        let module = &device.create_shader_module(wgpu::include_wgsl!("../../shaders/draw.wgsl"));
        let compilation_options = wgpu::PipelineCompilationOptions::default;
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: compilation_options(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: compilation_options(),
                targets: &[Some(configuration.format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let look =
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 16, usage, mapped_at_creation: false });
        Ok(Self { kernels, setup, surface, configuration, pipeline, look })
    }

    pub fn kernels(&self) -> Wgsl {
        self.kernels.clone()
    }

    pub fn settle(&self) -> impl Future<Output = Result<(), DeviceError>> + use<> {
        self.kernels.settle()
    }

    pub fn draw(&mut self, pictures: &Tensor<4>, gain: f32, pixels: Pixels) -> Result<(), DeviceError> {
        let WgpuSetup { device, queue, .. } = &self.setup;
        let [_, height, width, _] = pictures.dims().map(|length| length as u32);
        if [self.configuration.width, self.configuration.height] != [width, height] {
            (self.configuration.width, self.configuration.height) = (width, height);
            self.surface.configure(device, &self.configuration);
        }
        let source = self.kernels.resource(pictures)?;
        self.kernels.flush()?;
        let look = [width as f32, gain / pixels.encode(pixels.ground + 1.0), pixels.ground];
        queue.write_buffer(&self.look, 0, bytemuck::cast_slice(&look));
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: source.as_wgpu_bind_resource() },
                wgpu::BindGroupEntry { binding: 1, resource: self.look.as_entire_binding() },
            ],
        });
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Err(DeviceError("the canvas has no texture".into()));
        };
        let view = &frame.texture.create_view(&Default::default());
        let attachment =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        queue.submit([encoder.finish()]);
        queue.present(frame);
        Ok(())
    }
}
