//! Every operation as one dispatch of our own WGSL, on burn-wgpu's tensors. None of burn's kernels is used or linked.

mod tuning;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use burn::backend::DispatchDevice;
use burn::cubecl::client::Client;
use burn::cubecl::prelude::KernelId;
use burn::cubecl::server::{Handle, KernelArguments};
use burn::cubecl::{self, CubeCount};
use burn::tensor::wgpu::{MemoryConfiguration, WgpuSetup, wgpu};
use burn::tensor::{DType, Device, Tensor};
use burn_wgpu::{CubeDim, CubeTensor, KernelSource, SourceKernel, SourceTemplate, Wgpu, WgpuResource};

use super::guidance::{MAX_ODDS, MAX_PROBABILITY};
use super::layers::{Norm, Resampling, Steering, interleaved, joined};
use super::shader::{LAYER, Shader, WORKGROUP};
pub use super::tile::Tile;
use super::{AttentionShape, Conv, ConvShape, DeviceError, Download, Fusion, Guide, Kernels, Move, Update, Window};
use super::{Memory, PaneOperation, Panes};

#[derive(Clone)]
pub struct Wgsl {
    device: cubecl::Device,
    client: Client,
    /// Clones share it, so that loaded models follow when a faster one is found.
    tile: Rc<Cell<Tile>>,
    /// The counts that dispatches read, each set uploaded once: an upload between two dispatches would split the pass.
    counts: RefCell<HashMap<Vec<u32>, Handle>>,
    /// During a rehearsal, the shaders that were asked for and not run. Clones share it.
    rehearsal: Rc<RefCell<Option<Vec<Shader>>>>,
}

impl KernelSource for Shader {
    fn source(&self) -> SourceTemplate {
        SourceTemplate::new(self.text())
    }

    fn id(&self) -> KernelId {
        KernelId::new::<Self>().info(*self)
    }

    fn lang(&self) -> &'static str {
        "wgsl"
    }
}

fn handle(tensor: &Tensor<4>) -> Handle {
    tensor.clone().try_into_primitive::<Wgpu>().expect("a tensor on the GPU").handle
}

fn failure(error: impl ToString) -> DeviceError {
    DeviceError(error.to_string())
}

impl Wgsl {
    pub async fn start() -> Result<(Self, WgpuSetup), DeviceError> {
        // WebGPU does not let one dispatch read one part of a buffer and write another.
        let options = Device::wgpu_options().memory_config(MemoryConfiguration::ExclusivePages).tasks_max(128);
        let (device, setup) = options.init_with_setup_async().await.map_err(failure)?;
        #[allow(irrefutable_let_patterns, reason = "a build may have the CPU backend as well")]
        let DispatchDevice::Cube(device) = device.as_dispatch().clone() else { unreachable!("a wgpu device") };
        let is_software = setup.adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        let tile = Rc::new(Cell::new(if is_software { Tile::SOFTWARE } else { Tile::HARDWARE[0] }));
        Ok((
            Self { client: device.client(), device, tile, counts: RefCell::default(), rehearsal: Rc::default() },
            setup,
        ))
    }

    pub fn with_tile(self, tile: Tile) -> Self {
        Self { tile: Rc::new(Cell::new(tile)), ..self }
    }

    /// The source of each shader that `work` needs. None is compiled or run, so what `work` computes means nothing.
    pub async fn rehearse(&self, work: impl Future) -> Vec<String> {
        self.rehearsal.replace(Some(Vec::new()));
        work.await;
        self.rehearsal.take().iter().flatten().map(Shader::text).collect()
    }

    /// Submits all the work so far.
    pub fn flush(&self) -> Result<(), DeviceError> {
        self.client.flush().map_err(failure)
    }

    /// Waits for all the work so far, and reads nothing back.
    pub fn settle(&self) -> impl Future<Output = Result<(), DeviceError>> + use<> {
        let done = self.client.sync();
        async { done.await.map_err(failure) }
    }

    /// The buffer behind a tensor, for as long as the tensor lives.
    pub fn resource(&self, tensor: &Tensor<4>) -> Result<WgpuResource, DeviceError> {
        type Server = cubecl::wgpu::WgpuServer<burn_wgpu::AutoCompiler>;
        Ok(self.client.get_resource::<Server>(handle(tensor)).map_err(failure)?.resource().clone())
    }

    fn wrap(&self, handle: Handle, shape: [usize; 4]) -> Tensor<4> {
        let (client, device) = (self.client.clone(), self.device.clone());
        Tensor::from_primitive::<Wgpu>(CubeTensor::new_contiguous(client, device, shape.into(), handle, DType::F32))
    }

    fn empty(&self, shape: [usize; 4]) -> Tensor<4> {
        self.wrap(self.client.empty(shape.iter().product::<usize>() * size_of::<f32>()), shape)
    }

    fn counts(&self, counts: &[usize]) -> Handle {
        let words = counts.iter().map(|&count| count as u32).collect();
        let upload = |words: &Vec<u32>| self.client.create_from_slice(bytemuck::cast_slice(words));
        self.counts.borrow_mut().entry(words).or_insert_with_key(upload).clone()
    }

    /// Takes a run from each source in turn, and keeps what fills `dims` from `start` on.
    fn copy(&self, sources: [&Tensor<4>; 2], runs: [usize; 2], start: usize, dims: [usize; 4]) -> Tensor<4> {
        let (output, length) = (self.empty(dims), dims.iter().product());
        let runs = self.counts(&[runs[0], runs[1], start, length]);
        self.launch(Shader::Copy, length, 1, sources.map(handle).into_iter().chain([runs, handle(&output)]));
        output
    }

    /// Runs `invocations` for each of `rows`. The buffers are in the order of the shader's bindings.
    fn launch(&self, shader: Shader, invocations: usize, rows: usize, buffers: impl IntoIterator<Item = Handle>) {
        if let Some(shaders) = &mut *self.rehearsal.borrow_mut() {
            return shaders.push(shader);
        }
        let (workgroups, layer) = (invocations.div_ceil(shader.workgroup()), LAYER / WORKGROUP);
        self.client.launch(
            Box::new(SourceKernel::new(shader, CubeDim::new_1d(shader.workgroup() as u32))),
            CubeCount::Static(workgroups.min(layer) as u32, rows as u32, workgroups.div_ceil(layer) as u32),
            KernelArguments::new().with_buffers(buffers.into_iter().map(Handle::binding).collect()),
        );
    }

    fn encode(&self, guide: &Guide, rows: usize, numbers: &[f32]) -> Handle {
        self.client.create_from_slice(bytemuck::cast_slice(&guide.words(rows, numbers)))
    }
}

impl Kernels for Wgsl {
    fn device(&self) -> Device {
        Device::new(DispatchDevice::Cube(self.device.clone()))
    }

    fn upload(&self, values: Vec<f32>, shape: [usize; 4]) -> Tensor<4> {
        self.wrap(self.client.create_from_slice(bytemuck::cast_slice(&values)), shape)
    }

    fn download(&self, tensor: &Tensor<4>) -> Download {
        let (client, handle) = (self.client.clone(), handle(tensor));
        Box::pin(async move {
            let bytes = client.read_async(vec![handle]).await.map_err(failure)?;
            Ok(bytes[0].as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect())
        })
    }

    /// As 4×4 blocks, each of which WGSL reads as a matrix from four inputs to four outputs. The last blocks are
    /// filled up with rows of zeros, and with copies of the last column.
    fn lay_out(&self, weight: &[f32], shape: ConvShape) -> Tensor<4> {
        if shape.window == Window::Table {
            return self.upload(weight.to_vec(), [1, 1, shape.inputs, shape.outputs]);
        }
        let (columns, dims) = (shape.columns(), [shape.depth().div_ceil(4), shape.columns().div_ceil(4), 4, 4]);
        let mut blocks = vec![[0.0; 4]; dims[0] * dims[1] * 4];
        for (row, line) in weight.chunks_exact(columns).enumerate() {
            for group in 0..dims[1] {
                let quad = std::array::from_fn(|lane| line[(4 * group + lane).min(columns - 1)]);
                blocks[(row / 4 * dims[1] + group) * 4 + row % 4] = quad;
            }
        }
        self.upload(blocks.into_flattened(), dims)
    }

    fn conv(
        &self,
        input: &Tensor<4>,
        layer: &Conv,
        Fusion { repeat, modulation, activate, residual }: Fusion,
    ) -> Tensor<4> {
        let (shape, dims) = (layer.shape, input.dims());
        let output = self.empty(shape.output(dims, repeat));
        let [_, height, width, _] = if let Window::Up(_) = shape.window { dims } else { output.dims() };
        let (tile, invocations) = self.tile.get().fitted(shape, [height, width]);

        // An absent operand is never read, so any buffer that is large enough stands in for it.
        let absent = &layer.weight;
        let (table, column, fields) = modulation.map_or((absent, 0, absent), |it| (it.table, it.column, it.fields));
        let residual_repeat = residual.map_or(1, |residual| dims[0] * repeat / residual.dims()[0]);
        let rows = [repeat, table.dims()[0], table.dims()[3], column, fields.dims()[0], residual_repeat];
        let rows = self.counts(&rows);

        let (modulated, has_residual) = (modulation.is_some(), residual.is_some());
        let shader =
            Shader::Conv { shape, size: [dims[1], dims[2]], tile, modulated, activate, residual: has_residual };
        let operands = [input, &layer.weight, &layer.bias, table, fields, residual.unwrap_or(absent)].map(handle);
        self.launch(shader, invocations, dims[0], operands.into_iter().chain([rows, handle(&output)]));
        output
    }

    fn attend(&self, queries: &Tensor<4>, context: &Tensor<4>, shape: AttentionShape) -> Tensor<4> {
        let ([rows, height, width, query_stride], from) = (queries.dims(), context.dims());
        let (cells, output) = (height * width, self.empty([rows, height, width, shape.width]));
        let extent = self.counts(&[from[0], from[1] * from[2]]);
        let shader = Shader::Attend { shape, cells, strides: [query_stride, from[3]] };
        let buffers = [handle(queries), handle(context), extent, handle(&output)];
        self.launch(shader, cells * shape.width / shape.head_width, rows, buffers);
        output
    }

    fn recall(&self, pictures: &Tensor<4>, keys: &Tensor<4>, memory: Memory) -> Tensor<4> {
        let (dims @ [rows, height, ..], [_, down, across, _]) = (pictures.dims(), keys.dims());
        let shader = Shader::Recall { shape: memory.shape, grid: [down, across], side: height / down };
        let output = self.empty(dims);
        self.launch(
            shader,
            height * across,
            rows,
            [pictures, keys, memory.patches, memory.palettes, &output].map(handle),
        );
        output
    }

    fn normalise(&self, input: &Tensor<4>, layer: &Norm, steering: Option<Steering>, activate: bool) -> Tensor<4> {
        let dims @ [rows, height, width, channels] = input.dims();
        let shader = Shader::Normalise {
            extent: [height * width, channels, layer.groups],
            epsilon: layer.epsilon.to_bits(),
            scale_shift: steering.map(|steering| steering.scale_shift),
            activate,
        };
        let (table, column) = steering.map_or((&layer.affine, 0), |steering| (steering.table, steering.column));
        let (steering, output) = (self.counts(&[table.dims()[0], table.dims()[3], column]), self.empty(dims));
        let buffers = [handle(input), handle(&layer.affine), handle(table), steering, handle(&output)];
        self.launch(shader, layer.groups * WORKGROUP, rows, buffers);
        output
    }

    fn resample(&self, pictures: &Tensor<4>, resampling: Resampling) -> Tensor<4> {
        let ([rows, from @ ..], dims) = (pictures.dims(), resampling.output(pictures.dims()));
        let (shader, output) = (Shader::Resample { from, resampling }, self.empty(dims));
        self.launch(shader, dims[1..].iter().product(), rows, [pictures, &output].map(handle));
        output
    }

    fn concatenate(&self, first: &Tensor<4>, second: &Tensor<4>, axis: usize) -> Tensor<4> {
        let (dims, runs) = joined(first.dims(), second.dims(), axis);
        self.copy([first, second], runs, 0, dims)
    }

    fn interleave(&self, first: &Tensor<4>, second: &Tensor<4>, samples: usize) -> Tensor<4> {
        let (dims, runs) = interleaved(first.dims(), second.dims(), samples);
        self.copy([first, second], runs, 0, dims)
    }

    fn rows(&self, tensor: &Tensor<4>, rows: Range<usize>) -> Tensor<4> {
        let [count, height, width, channels] = tensor.dims();
        if rows.len() == count {
            return tensor.clone();
        }
        let start = rows.start * height * width * channels;
        self.copy([tensor; 2], [1, 0], start, [rows.len(), height, width, channels])
    }

    fn mix(&self, first: &Tensor<4>, second: &Tensor<4>, factors: [f32; 3]) -> Tensor<4> {
        let (dims, output) = (first.dims(), self.empty(first.dims()));
        let (length, factors) = (dims[1..].iter().product(), self.upload(factors.to_vec(), [1, 1, 1, 3]));
        let counts = self.counts(&[length, dims[0] / second.dims()[0]]);
        let buffers = [handle(first), handle(second), handle(&factors), counts, handle(&output)];
        self.launch(Shader::Mix, length, dims[0], buffers);
        output
    }

    fn panes(&self, input: &Tensor<4>, panes: Panes, operation: PaneOperation) -> Tensor<4> {
        let dims = panes.output(input.dims(), operation);
        let (output, step, total) = (self.empty(dims), dims[panes.axis + 1..].iter().product(), dims.iter().product());
        let counts = self.counts(&[operation as usize, panes.size, panes.stride(), panes.count, step, total]);
        self.launch(Shader::Panes, total, 1, [handle(input), counts, handle(&output)]);
        output
    }

    fn frame(&self, pictures: &Tensor<4>, [height, width]: [usize; 2]) -> Tensor<4> {
        let [rows, own_height, own_width, channels] = pictures.dims();
        let output = self.empty([rows, height, width, channels]);
        let shader = Shader::Frame { from: [own_height, own_width * channels], to: [height, width * channels] };
        self.launch(shader, height * width * channels, rows, [pictures, &output].map(handle));
        output
    }

    fn update(&self, guide: &Guide, update: Update) -> (Tensor<4>, Tensor<4>) {
        let Update { samples, predictions, gates, extra, guidance, clip, mix } = update;
        let dims = samples.dims();
        let encoded = self.encode(guide, predictions.dims()[0] / dims[0], &[&[guidance][..], &clip, &mix].concat());
        let (moved, denoised) = (self.empty(dims), self.empty(dims));
        let tensors = [samples, predictions, gates, &guide.masks, extra, &moved, &denoised].map(handle);
        self.launch(Shader::Update, dims[1..].iter().product(), dims[0], [encoded].into_iter().chain(tensors));
        (moved, denoised)
    }

    fn track(&self, guide: &Guide, tracked: &Tensor<4>, step: Move) -> Tensor<4> {
        let samples = step.from.dims()[0];
        let encoded = self.encode(guide, step.predictions.dims()[0] / samples, &[step.sigma, step.reach()]);
        let output = self.empty(tracked.dims());
        let tensors = [step.from, step.to, step.predictions, &guide.masks, tracked, &output].map(handle);
        self.launch(Shader::Track, WORKGROUP * guide.terms.len(), samples, [encoded].into_iter().chain(tensors));
        output
    }

    fn gate(&self, guide: &Guide, tracked: &Tensor<4>, logits: Option<&Tensor<4>>) -> Tensor<4> {
        let samples = tracked.dims()[0];
        let gates = self.empty([samples, 1, 1, guide.log_shares.len()]);
        // Absent logits are never read.
        let logits = logits.unwrap_or(tracked);
        let encoded = self.encode(guide, logits.dims()[0] / samples, &[MAX_PROBABILITY, MAX_ODDS]);
        self.launch(Shader::Gate, 1, samples, [encoded, handle(tracked), handle(logits), handle(&gates)]);
        gates
    }
}
