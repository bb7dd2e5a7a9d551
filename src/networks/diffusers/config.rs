//! A `UNet2DModel`'s `config.json`, with diffusers' own defaults.

use serde_json::Value;

use super::fields::Fields;

const MAX_SIDE: usize = 1024;
const MAX_CHANNELS: usize = 4096;

/// The kind of block at one level, on the way down or up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    pub channels: usize,
    pub attends: bool,
    /// Whether a residual block changes the resolution, and not a convolution.
    pub resamples_in_block: bool,
}

/// What we need of the file. The names are diffusers'.
#[derive(Clone, Debug)]
pub struct Config {
    /// Height and width.
    pub sample_size: [usize; 2],
    pub in_channels: usize,
    pub out_channels: usize,
    pub center_input_sample: bool,
    pub time_embedding_dim: usize,
    pub freq_shift: f32,
    pub flip_sin_to_cos: bool,
    pub down: Vec<Level>,
    pub up: Vec<Level>,
    pub has_mid_block: bool,
    pub add_attention: bool,
    pub mid_block_scale_factor: f32,
    pub layers_per_block: usize,
    pub downsample_padding: usize,
    /// `None` gives one head of all the channels.
    pub attention_head_dim: Option<usize>,
    pub norm_num_groups: usize,
    pub attn_norm_num_groups: Option<usize>,
    pub norm_eps: f32,
    pub scale_shift: bool,
    pub num_class_embeds: Option<usize>,
}

impl Config {
    pub const FILE: &str = "config.json";

    pub fn read(json: &Value) -> Result<Self, String> {
        let fields = Fields::of(Self::FILE, json)?;
        fields.choice("_class_name", &["UNet2DModel"])?;
        fields.choice("time_embedding_type", &["positional"])?;
        fields.choice("act_fn", &["silu", "swish"])?;
        fields.absent("class_embed_type")?;
        let has_mid_block = !fields.is_null("mid_block_type");
        fields.choice("mid_block_type", &["UNetMidBlock2D"])?;

        let channels = fields.counts("block_out_channels", 2..=MAX_CHANNELS)?.unwrap_or(vec![224, 448, 672, 896]);
        let down = levels(&fields, "down", ["DownBlock2D", "AttnDownBlock2D", "ResnetDownsampleBlock2D"], &channels)?;
        let up = levels(&fields, "up", ["UpBlock2D", "AttnUpBlock2D", "ResnetUpsampleBlock2D"], &channels)?;
        let halvings = 1 << (channels.len() - 1);
        let sample_size = match fields.counts("sample_size", 1..=MAX_SIDE)?.as_deref() {
            Some(&[side]) if side.is_multiple_of(halvings) => [side; 2],
            Some(&[height, width]) if (height | width).is_multiple_of(halvings) => [height, width],
            _ => return Err(fields.refuse("sample_size", &format!("one or two multiples of {halvings}"))),
        };
        let in_channels = fields.count("in_channels", 1..=MAX_CHANNELS)?.unwrap_or(3);
        if ![1, 3].contains(&in_channels) {
            return Err(fields.refuse("in_channels", "1 (grey) or 3 (colour)"));
        }
        let head = fields.count("attention_head_dim", 1..=MAX_CHANNELS)?;
        Ok(Self {
            sample_size,
            in_channels,
            out_channels: fields.count("out_channels", 1..=MAX_CHANNELS)?.unwrap_or(3),
            center_input_sample: fields.flag("center_input_sample", false)?,
            time_embedding_dim: fields.count("time_embedding_dim", 1..=4 * MAX_CHANNELS)?.unwrap_or(4 * channels[0]),
            freq_shift: fields.number("freq_shift", 0.0)? as f32,
            flip_sin_to_cos: fields.flag("flip_sin_to_cos", true)?,
            down,
            up,
            has_mid_block,
            add_attention: fields.flag("add_attention", true)?,
            mid_block_scale_factor: fields.positive("mid_block_scale_factor", 1.0)? as f32,
            layers_per_block: fields.count("layers_per_block", 1..=16)?.unwrap_or(2),
            downsample_padding: fields.count("downsample_padding", 0..=1)?.unwrap_or(1),
            attention_head_dim: head.or((!fields.is_null("attention_head_dim")).then_some(8)),
            norm_num_groups: fields.count("norm_num_groups", 1..=MAX_CHANNELS)?.unwrap_or(32),
            attn_norm_num_groups: fields.count("attn_norm_num_groups", 1..=MAX_CHANNELS)?,
            norm_eps: fields.positive("norm_eps", 1e-5)? as f32,
            scale_shift: fields.choice("resnet_time_scale_shift", &["default", "scale_shift"])? == 1,
            num_class_embeds: fields.count("num_class_embeds", 1..=MAX_CHANNELS)?,
        })
    }

    /// Height, width and channels of a picture.
    pub fn shape(&self) -> [usize; 3] {
        [self.sample_size[0], self.sample_size[1], self.in_channels]
    }
}

/// The levels in the order in which a picture meets them. `kinds` are the plain block, attention and resampling.
fn levels(fields: &Fields, way: &str, kinds: [&str; 3], channels: &[usize]) -> Result<Vec<Level>, String> {
    let (field, is_down) = (format!("{way}_block_types"), way == "down");
    let types = fields.choices(&field, &kinds)?.unwrap_or(if is_down { vec![0, 1, 1, 1] } else { vec![1, 1, 1, 0] });
    if types.len() != channels.len() || !(1..=8).contains(&types.len()) {
        return Err(fields.refuse(&field, "from 1 to 8 blocks, one for each of block_out_channels"));
    }
    // Only attention blocks heed this field.
    let by_resnet = fields.choice(&format!("{way}sample_type"), &["conv", "resnet"])? == 1;
    let level = |(index, kind): (usize, usize)| Level {
        channels: channels[if is_down { index } else { channels.len() - 1 - index }],
        attends: kind == 1,
        resamples_in_block: kind == 2 || (kind == 1 && by_resnet),
    };
    Ok(types.into_iter().enumerate().map(level).collect())
}
