//! A `UNet2DModel` on our kernels.

use burn::tensor::Tensor;

use super::config::Config;
use super::plan::{ConvPlan, Fitting, NormPlan, Plan, Residual, Step};
use crate::kernels::{
    Conv, ConvShape, FIELDS, Fusion, Kernels, MODULATION_TERMS, Modulation, Norm, Resampling, Steering,
};
use crate::networks::archive::Matrix;

/// Gives a parameter by its name and its shape in PyTorch.
pub type Read<'a> = &'a mut dyn FnMut(&str, &[usize]) -> Result<Matrix, String>;

pub struct UNet {
    pub config: Config,
    steps: Vec<Step>,
    convs: Vec<Conv>,
    norms: Vec<Norm>,
    /// A column for each class.
    classes: Option<Matrix>,
}

/// Fills up each run of values with zeros, or cuts it short.
fn resize_runs(values: &[f32], run: usize, resized: usize) -> Vec<f32> {
    let mut output = vec![0.0; values.len() / run * resized];
    for (to, from) in output.chunks_exact_mut(resized).zip(values.chunks_exact(run)) {
        to[..run.min(resized)].copy_from_slice(&from[..run.min(resized)]);
    }
    output
}

fn load_conv(plan: &ConvPlan, kernels: &dyn Kernels, read: Read) -> Result<Conv, String> {
    let (side, depth) = (plan.window.reach()[0], plan.stored(0).depth());
    let columns = plan.parts.iter().map(|(_, outputs)| outputs).sum();
    // The bias is one more row.
    let (mut values, mut first) = (vec![0.0; (depth + 1) * columns], 0);
    for (index, &(ref name, outputs)) in plan.parts.iter().enumerate() {
        let mut part = read(&format!("{name}.weight"), &[outputs, plan.inputs, side, side])?.values;
        part.extend(read(&format!("{name}.bias"), &[outputs])?.values);
        if let (Fitting::HeadsOut(head), 0) = (plan.fitting, index) {
            // Attention divides by the root of the filled-up width.
            let gain = (head.next_multiple_of(4) as f32 / head as f32).sqrt();
            part.iter_mut().for_each(|query| *query *= gain);
        }
        for (to, from) in values.chunks_exact_mut(columns).zip(part.chunks_exact(outputs)) {
            to[first..first + outputs].copy_from_slice(from);
        }
        first += outputs;
    }
    match plan.fitting {
        Fitting::HeadsOut(head) => values = resize_runs(&values, head, head.next_multiple_of(4)),
        Fitting::First(kept) => values = resize_runs(&values, columns, kept),
        Fitting::HeadsIn(_) | Fitting::None => {}
    }
    let outputs = values.len() / (depth + 1);
    let bias = kernels.upload(values.split_off(depth * outputs), [1, 1, 1, outputs]);
    if let Fitting::HeadsIn(head) = plan.fitting {
        values = resize_runs(&values, head * outputs, head.next_multiple_of(4) * outputs);
    }
    let shape = ConvShape { window: plan.window, inputs: values.len() / (side * side * outputs), outputs };
    Ok(Conv { shape, weight: kernels.lay_out(&values, shape), bias })
}

impl UNet {
    pub fn new(config: Config, plan: Plan, kernels: &dyn Kernels, read: Read) -> Result<Self, String> {
        let convs = plan.convs.iter().map(|conv| load_conv(conv, kernels, read)).collect::<Result<_, _>>()?;
        let load_norm = |&NormPlan { ref name, channels, groups }| {
            let [gain, bias] = ["weight", "bias"].map(|part| read(&format!("{name}.{part}"), &[channels]));
            let affine = kernels.upload([gain?.values, bias?.values].concat(), [1, 1, 2, channels]);
            Ok(Norm { groups, epsilon: config.norm_eps, affine })
        };
        let norms = plan.norms.iter().map(load_norm).collect::<Result<_, String>>()?;
        let classes =
            config.num_class_embeds.map(|count| read("class_embedding.weight", &[count, config.time_embedding_dim]));
        Ok(Self { config, steps: plan.steps, convs, norms, classes: classes.transpose()? })
    }

    /// For each class, a modulation that adds its embedding to the timestep's. Without classes, it adds nothing.
    pub fn embed(&self, kernels: &dyn Kernels, classes: &[usize]) -> Tensor<4> {
        let width = self.config.time_embedding_dim;
        let mut table = vec![0.0; classes.len() * MODULATION_TERMS * width];
        if let Some(Matrix { shape: [_, count], values }) = &self.classes {
            for (row, &class) in table.chunks_exact_mut(MODULATION_TERMS * width).zip(classes) {
                let embedding = values[class..].iter().step_by(*count);
                row[width..].iter_mut().zip(embedding).for_each(|(shift, value)| *shift = *value);
            }
        }
        kernels.upload(table, [classes.len(), 1, 1, MODULATION_TERMS * width])
    }

    /// Sines and cosines of the timestep (Vaswani et al. 2017).
    fn waves(&self, timestep: f32) -> Vec<f32> {
        let (count, Config { freq_shift, flip_sin_to_cos, .. }) = (self.config.down[0].channels, &self.config);
        let half = count / 2;
        let wave = |index: usize| {
            let angle = timestep * (-(10_000f32.ln()) * (index % half) as f32 / (half as f32 - freq_shift)).exp();
            if (index < half) == *flip_sin_to_cos { angle.cos() } else { angle.sin() }
        };
        (0..count).map(|index| if index < 2 * half { wave(index) } else { 0.0 }).collect()
    }

    /// For each picture, a row of output under each row of `classes`, which [`embed`](Self::embed) gave.
    pub fn forward(
        &self,
        kernels: &dyn Kernels,
        pictures: &Tensor<4>,
        timestep: f32,
        classes: &Tensor<4>,
    ) -> Tensor<4> {
        let conv = |input: &Tensor<4>, layer: usize, fusion: Fusion| kernels.conv(input, &self.convs[layer], fusion);
        let fan_out = Fusion { repeat: classes.dims()[0], ..Fusion::NONE };
        let waves = kernels.upload(self.waves(timestep), [1, 1, 1, self.config.down[0].channels]);
        let fields = &kernels.upload(vec![1.0; FIELDS], [1, 1, 1, FIELDS]);
        let modulation = Some(Modulation { table: classes, column: 0, fields });
        let time = conv(&waves, Plan::TIME[0], Fusion { activate: true, ..Fusion::NONE });
        let embedding = conv(&time, Plan::TIME[1], Fusion { modulation, activate: true, ..fan_out });
        let table = conv(&embedding, Plan::TABLE, Fusion::NONE);

        let (mut cells, mut kept) = (conv(pictures, Plan::STEM, fan_out), Vec::new());
        for step in &self.steps {
            cells = match *step {
                Step::Conv(layer) => conv(&cells, layer, Fusion::NONE),
                Step::Double => kernels.resample(&cells, Resampling::Double),
                Step::Residual(ref block) => self.residual(kernels, &cells, block, &table),
                Step::Attention { norm, qkv, merge, shape } => {
                    let normal = norm.map(|norm| kernels.normalise(&cells, &self.norms[norm], None, false));
                    let qkv = conv(normal.as_ref().unwrap_or(&cells), qkv, Fusion::NONE);
                    conv(&kernels.attend(&qkv, &qkv, shape), merge, Fusion::adding(&cells))
                }
                Step::Scale(factor) => kernels.mix(&cells, &cells, [factor, 0.0, 0.0]),
                Step::Keep => {
                    kept.push(cells.clone());
                    cells
                }
                Step::Join => kernels.concatenate(&cells, &kept.pop().expect("the way down kept as many"), 3),
                Step::NormaliseAndActivate(norm) => kernels.normalise(&cells, &self.norms[norm], None, true),
            };
        }
        cells
    }

    fn residual(&self, kernels: &dyn Kernels, input: &Tensor<4>, block: &Residual, table: &Tensor<4>) -> Tensor<4> {
        let resampled =
            |cells: Tensor<4>| block.resampling.iter().fold(cells, |cells, &way| kernels.resample(&cells, way));
        let plain = |cells: Tensor<4>, &layer: &usize| kernels.conv(&cells, &self.convs[layer], Fusion::NONE);
        let hidden =
            plain(resampled(kernels.normalise(input, &self.norms[block.norms[0]], None, true)), &block.convs[0]);
        let steering = Steering { table, column: block.column, scale_shift: self.config.scale_shift };
        let hidden = kernels.normalise(&hidden, &self.norms[block.norms[1]], Some(steering), true);
        let shortcut = block.shortcut.iter().fold(resampled(input.clone()), plain);
        kernels.conv(&hidden, &self.convs[block.convs[1]], Fusion::adding(&shortcut))
    }
}
