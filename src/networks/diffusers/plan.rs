//! The layers of a `UNet2DModel`, under diffusers' names, and the order in which a picture meets them.
//! It follows from the configuration alone, so a model is sized up before any weight is read.

use super::config::{Config, Level};
use crate::kernels::{AttentionShape, ConvShape, Resampling, Window};

/// On a smaller grid, Winograd's filters take longer to fetch than they save, and four times the memory.
const WINOGRAD_CELLS: usize = 144;

/// One convolution, made of one or more of diffusers' layers side by side.
pub struct ConvPlan {
    pub window: Window,
    pub inputs: usize,
    /// Each layer's name and outputs.
    pub parts: Vec<(String, usize)>,
    pub fitting: Fitting,
}

/// How a layer is changed to suit the kernels.
#[derive(Clone, Copy)]
pub enum Fitting {
    None,
    /// The outputs, or the inputs, are heads of this width, each filled up with zeros to a multiple of 4.
    HeadsOut(usize),
    HeadsIn(usize),
    /// Only so many outputs are kept.
    First(usize),
}

impl ConvPlan {
    /// Of one part, as the file has it.
    pub fn stored(&self, outputs: usize) -> ConvShape {
        ConvShape { window: self.window, inputs: self.inputs, outputs }
    }
}

pub struct NormPlan {
    pub name: String,
    pub channels: usize,
    pub groups: usize,
}

/// Layers are numbered by their place in the plan's lists.
pub enum Step {
    Conv(usize),
    Double,
    Residual(Residual),
    Attention {
        norm: Option<usize>,
        qkv: usize,
        merge: usize,
        shape: AttentionShape,
    },
    Scale(f32),
    /// Keeps the cells for the way up.
    Keep,
    /// Adds the channels that were kept last.
    Join,
    NormaliseAndActivate(usize),
}

pub struct Residual {
    pub norms: [usize; 2],
    pub convs: [usize; 2],
    pub shortcut: Option<usize>,
    pub resampling: Option<Resampling>,
    /// Where its steering starts in the table.
    pub column: usize,
}

pub struct Plan {
    pub convs: Vec<ConvPlan>,
    pub norms: Vec<NormPlan>,
    pub steps: Vec<Step>,
    /// The most values in a tensor, for one row.
    pub largest: u64,
}

impl Plan {
    /// The two layers that embed the timestep, and the one that gives every block its steering.
    pub const TIME: [usize; 2] = [0, 1];
    pub const TABLE: usize = 2;
    pub const STEM: usize = 3;

    pub fn new(config: &Config) -> Result<Self, String> {
        let plan = Self { convs: Vec::new(), norms: Vec::new(), steps: Vec::new(), largest: 0 };
        let mut builder = Builder { config, plan, grid: config.sample_size, channels: 0, kept: Vec::new() };
        builder.build()?;
        Ok(builder.plan)
    }

    pub fn weights(&self) -> u64 {
        let of = |conv: &ConvPlan| {
            conv.parts.iter().map(|&(_, outputs)| conv.stored(outputs).depth() as u64 * outputs as u64).sum::<u64>()
        };
        self.convs.iter().map(of).sum()
    }
}

struct Builder<'a> {
    config: &'a Config,
    plan: Plan,
    /// Of the cells at this point.
    grid: [usize; 2],
    channels: usize,
    kept: Vec<usize>,
}

impl Builder<'_> {
    fn build(&mut self) -> Result<(), String> {
        let config = self.config;
        let (finest, embedding) = (config.down[0].channels, config.time_embedding_dim);
        self.conv("time_embedding.linear_1".into(), Window::Point, finest, embedding);
        self.conv("time_embedding.linear_2".into(), Window::Point, embedding, embedding);
        self.add(Window::Point, embedding, Vec::new(), Fitting::None);
        self.conv("conv_in".into(), self.square(), config.in_channels, finest);
        self.set_channels(finest);
        self.keep();
        for (index, &level) in config.down.iter().enumerate() {
            self.way_down(&format!("down_blocks.{index}"), level, index + 1 == config.down.len())?;
        }
        if config.has_mid_block {
            self.middle()?;
        }
        for (index, &level) in config.up.iter().enumerate() {
            self.way_up(&format!("up_blocks.{index}"), level, index + 1 == config.up.len())?;
        }
        let norm = self.norm("conv_norm_out".into(), finest, config.norm_num_groups)?;
        let parts = vec![("conv_out".into(), config.out_channels)];
        let head = self.add(self.square(), finest, parts, Fitting::First(config.in_channels));
        self.plan.steps.extend([Step::NormaliseAndActivate(norm), Step::Conv(head)]);
        Ok(())
    }

    fn way_down(&mut self, name: &str, level: Level, is_last: bool) -> Result<(), String> {
        for layer in 0..self.config.layers_per_block {
            self.layer(name, layer, level)?;
            self.keep();
        }
        if is_last {
            return Ok(());
        } else if level.resamples_in_block {
            self.residual(&format!("{name}.downsamplers.0"), level.channels, Some(Resampling::Halve))?;
        } else {
            let window = Window::Direct { stride: 2, padding: self.config.downsample_padding };
            let conv = self.conv(format!("{name}.downsamplers.0.conv"), window, level.channels, level.channels);
            self.plan.steps.push(Step::Conv(conv));
            self.resample(Resampling::Halve);
        }
        self.keep();
        Ok(())
    }

    fn middle(&mut self) -> Result<(), String> {
        let config = self.config;
        let scale =
            || (config.mid_block_scale_factor != 1.0).then(|| Step::Scale(config.mid_block_scale_factor.recip()));
        self.residual("mid_block.resnets.0", self.channels, None)?;
        self.plan.steps.extend(scale());
        if config.add_attention {
            // Diffusers gives this attention no normalisation under `scale_shift`, unless it is asked to.
            let groups = config.attn_norm_num_groups.or((!config.scale_shift).then_some(config.norm_num_groups));
            self.attention("mid_block.attentions.0", groups)?;
            self.plan.steps.extend(scale());
        }
        self.residual("mid_block.resnets.1", self.channels, None)?;
        self.plan.steps.extend(scale());
        Ok(())
    }

    fn way_up(&mut self, name: &str, level: Level, is_last: bool) -> Result<(), String> {
        for layer in 0..=self.config.layers_per_block {
            let kept = self.kept.pop().expect("the way down kept as many");
            self.set_channels(self.channels + kept);
            self.plan.steps.push(Step::Join);
            self.layer(name, layer, level)?;
        }
        if is_last {
            return Ok(());
        } else if level.resamples_in_block {
            return self.residual(&format!("{name}.upsamplers.0"), level.channels, Some(Resampling::Double));
        }
        self.resample(Resampling::Double);
        let conv = self.conv(format!("{name}.upsamplers.0.conv"), self.square(), level.channels, level.channels);
        self.plan.steps.extend([Step::Double, Step::Conv(conv)]);
        Ok(())
    }

    fn layer(&mut self, name: &str, layer: usize, level: Level) -> Result<(), String> {
        self.residual(&format!("{name}.resnets.{layer}"), level.channels, None)?;
        if level.attends {
            self.attention(&format!("{name}.attentions.{layer}"), Some(self.config.norm_num_groups))?;
        }
        Ok(())
    }

    fn residual(&mut self, name: &str, outputs: usize, resampling: Option<Resampling>) -> Result<(), String> {
        let (inputs, groups) = (self.channels, self.config.norm_num_groups);
        resampling.into_iter().for_each(|resampling| self.resample(resampling));
        let table = &mut self.plan.convs[Plan::TABLE].parts;
        let column = table.iter().map(|(_, outputs)| outputs).sum();
        table.push((format!("{name}.time_emb_proj"), outputs * if self.config.scale_shift { 2 } else { 1 }));
        let block = Residual {
            norms: [
                self.norm(format!("{name}.norm1"), inputs, groups)?,
                self.norm(format!("{name}.norm2"), outputs, groups)?,
            ],
            convs: [(1, inputs), (2, outputs)]
                .map(|(index, inputs)| self.conv(format!("{name}.conv{index}"), self.square(), inputs, outputs)),
            shortcut: (inputs != outputs)
                .then(|| self.conv(format!("{name}.conv_shortcut"), Window::Point, inputs, outputs)),
            resampling,
            column,
        };
        self.plan.steps.push(Step::Residual(block));
        self.set_channels(outputs);
        Ok(())
    }

    fn attention(&mut self, name: &str, groups: Option<usize>) -> Result<(), String> {
        let (channels, head) = (self.channels, self.config.attention_head_dim.unwrap_or(self.channels));
        let (heads, head_width) = (channels / head, head.next_multiple_of(4));
        if heads == 0 {
            return Err(format!(
                "attention_head_dim in {} is {head}, more than the {channels} channels of {name}",
                Config::FILE
            ));
        }
        let parts = ["q", "k", "v"].map(|part| (format!("{name}.to_{part}"), heads * head));
        let merged = vec![(format!("{name}.to_out.0"), channels)];
        let step = Step::Attention {
            norm: groups.map(|groups| self.norm(format!("{name}.group_norm"), channels, groups)).transpose()?,
            qkv: self.add(Window::Point, channels, parts.into(), Fitting::HeadsOut(head)),
            merge: self.add(Window::Point, heads * head, merged, Fitting::HeadsIn(head)),
            shape: AttentionShape { width: heads * head_width, head_width, cosine: false },
        };
        self.plan.steps.push(step);
        self.set_channels(3 * heads * head_width);
        self.set_channels(channels);
        Ok(())
    }

    fn square(&self) -> Window {
        if self.grid[0] * self.grid[1] >= WINOGRAD_CELLS {
            Window::Square
        } else {
            Window::Direct { stride: 1, padding: 1 }
        }
    }

    fn add(&mut self, window: Window, inputs: usize, parts: Vec<(String, usize)>, fitting: Fitting) -> usize {
        self.plan.convs.push(ConvPlan { window, inputs, parts, fitting });
        self.plan.convs.len() - 1
    }

    fn conv(&mut self, name: String, window: Window, inputs: usize, outputs: usize) -> usize {
        self.add(window, inputs, vec![(name, outputs)], Fitting::None)
    }

    fn norm(&mut self, name: String, channels: usize, groups: usize) -> Result<usize, String> {
        if !channels.is_multiple_of(groups) {
            return Err(format!(
                "norm_num_groups in {} does not divide the {channels} channels of {name}",
                Config::FILE
            ));
        }
        self.plan.norms.push(NormPlan { name, channels, groups });
        Ok(self.plan.norms.len() - 1)
    }

    fn keep(&mut self) {
        self.kept.push(self.channels);
        self.plan.steps.push(Step::Keep);
    }

    fn resample(&mut self, resampling: Resampling) {
        let [_, height, width, _] = resampling.output([1, self.grid[0], self.grid[1], 1]);
        self.grid = [height, width];
        self.set_channels(self.channels);
    }

    fn set_channels(&mut self, channels: usize) {
        self.channels = channels;
        self.plan.largest = self.plan.largest.max((self.grid[0] * self.grid[1]) as u64 * channels as u64);
    }
}
