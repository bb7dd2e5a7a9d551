//! The WGSL files, each specialised by a header of constants.

use crate::kernels::stock::LENGTH_FLOOR;
use crate::kernels::tile::Tile;
use crate::kernels::{AttentionShape, ConvShape, MemoryShape, Resampling, Window};

pub const WORKGROUP: usize = 64;
/// Invocations along a dispatch's first axis, which WebGPU limits. A shader that may have more goes on along the third.
pub const LAYER: usize = 65_535 * WORKGROUP;

/// A WGSL literal.
trait Literal {
    fn literal(self) -> String;
}

impl Literal for usize {
    fn literal(self) -> String {
        format!("{self}u")
    }
}

impl Literal for f32 {
    fn literal(self) -> String {
        format!("{self}f")
    }
}

impl Literal for bool {
    fn literal(self) -> String {
        self.to_string()
    }
}

macro_rules! constants {
    ($($name:ident = $value:expr),* $(,)?) => {
        declare(&[$((stringify!($name), Literal::literal($value))),*])
    };
}

fn declare(constants: &[(&str, String)]) -> String {
    constants.iter().map(|(name, value)| format!("const {name} = {value};\n")).collect()
}

/// A pipeline. None depends on the number of rows, so a new expression compiles nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shader {
    Conv { shape: ConvShape, size: [usize; 2], tile: Tile, modulated: bool, activate: bool, residual: bool },
    Attend { shape: AttentionShape, cells: usize, strides: [usize; 2] },
    Recall { shape: MemoryShape, grid: [usize; 2], side: usize },
    Normalise { extent: [usize; 3], epsilon: u32, scale_shift: Option<bool>, activate: bool },
    Resample { from: [usize; 3], resampling: Resampling },
    Copy,
    Mix,
    Panes,
    Frame { from: [usize; 2], to: [usize; 2] },
    Update,
    Track,
    Gate,
}

impl Shader {
    pub fn workgroup(&self) -> usize {
        if let Self::Conv { tile, .. } = self { tile.workgroup() } else { WORKGROUP }
    }

    pub fn text(&self) -> String {
        let guide = || include_str!("../../shaders/guide.wgsl").to_owned();
        let (header, body) = match *self {
            Self::Conv { shape, size, tile, modulated, activate, residual } => {
                let fusion = constants!(MODULATED = modulated, ACTIVATE = activate, RESIDUAL = residual);
                let shared = window_header(shape, size) + &fusion + include_str!("../../shaders/conv.wgsl");
                match tile {
                    Tile::Block { lines, runs, groups, .. } => (
                        shared + &constants!(LINES = lines, RUNS = runs, GROUPS = groups),
                        include_str!("../../shaders/conv_block.wgsl"),
                    ),
                    Tile::Split { cells, slices } => (
                        shared + &constants!(CELLS = cells, SLICES = slices),
                        include_str!("../../shaders/conv_split.wgsl"),
                    ),
                }
            }
            Self::Attend { shape, cells, strides } => {
                let header = constants!(
                    CELLS = cells,
                    HEADS = shape.width / shape.head_width,
                    QUADS = shape.head_width / 4,
                    QUERY_STRIDE = strides[0] / 4,
                    CONTEXT_STRIDE = strides[1] / 4,
                    COSINE = shape.cosine,
                    SHARPNESS = shape.sharpness(),
                    LENGTH_FLOOR = LENGTH_FLOOR,
                );
                (header, include_str!("../../shaders/attend.wgsl"))
            }
            Self::Recall { shape, grid: [down, across], side } => {
                let memory = constants!(SUBJECTS = shape.subjects, PARTS = shape.parts, PALETTES = shape.palettes);
                let keys = constants!(SIDE = side, DOWN = down, ACROSS = across, KEYS = shape.keys());
                (memory + &keys, include_str!("../../shaders/recall.wgsl"))
            }
            Self::Normalise { extent: [pixels, channels, groups], epsilon, scale_shift, activate } => {
                let header = constants!(
                    PIXELS = pixels,
                    CHANNELS = channels,
                    GROUPS = groups,
                    EPSILON = f32::from_bits(epsilon),
                    SHIFT_BEFORE = scale_shift == Some(false),
                    SCALE_AFTER = scale_shift == Some(true),
                    ACTIVATE = activate,
                );
                (header, include_str!("../../shaders/normalise.wgsl"))
            }
            Self::Resample { from: [height, width, channels], resampling } => {
                let double = resampling == Resampling::Double;
                let header =
                    constants!(HEIGHT = height, WIDTH = width, CHANNELS = channels, DOUBLE = double, LAYER = LAYER);
                (header, include_str!("../../shaders/resample.wgsl"))
            }
            Self::Copy => (constants!(LAYER = LAYER), include_str!("../../shaders/copy.wgsl")),
            Self::Mix => (constants!(LAYER = LAYER), include_str!("../../shaders/mix.wgsl")),
            Self::Panes => (constants!(LAYER = LAYER), include_str!("../../shaders/panes.wgsl")),
            Self::Frame { from, to } => (
                constants!(FROM_LINES = from[0], FROM_LINE = from[1], LINES = to[0], LINE = to[1]),
                include_str!("../../shaders/frame.wgsl"),
            ),
            Self::Update => (guide(), include_str!("../../shaders/update.wgsl")),
            Self::Track => (guide(), include_str!("../../shaders/track.wgsl")),
            Self::Gate => (guide(), include_str!("../../shaders/gate.wgsl")),
        };
        format!("const WORKGROUP = {}u;\n{header}\n{body}", self.workgroup())
    }
}

/// What `conv.wgsl` needs to know of a layer whose input has this size.
fn window_header(shape: ConvShape, [in_height, in_width]: [usize; 2]) -> String {
    let [side, stride, padding] = shape.window.reach();
    let up = if let Window::Up(side) = shape.window { side } else { 1 };
    let [_, height, width, _] = shape.output([1, in_height, in_width, shape.inputs], 1).map(|length| length / up);
    let is_whole = |pixels: usize| (pixels * shape.inputs).is_multiple_of(4);
    let packed = [side, stride, padding, in_width].into_iter().all(is_whole);
    let window = constants!(SIDE = side, STRIDE = stride, PADDING = padding, UP = up, PACKED = packed);
    let sizes = constants!(IN_HEIGHT = in_height, IN_WIDTH = in_width, HEIGHT = height, WIDTH = width);
    let channels = constants!(INPUTS = shape.inputs, OUTPUTS = shape.outputs);
    format!("{window}{sizes}{channels}alias Input = {};\n", if packed { "vec4f" } else { "f32" })
}

#[cfg(test)]
mod tests {
    use naga::back::{hlsl, msl, spv};

    use super::*;
    use crate::kernels::cases::ConvCase;

    fn shaders() -> Vec<Shader> {
        let attend = |cosine| {
            let shape = AttentionShape { width: 48, head_width: 24, cosine };
            Shader::Attend { shape, cells: 64, strides: [48, 96] }
        };
        let normalise = |scale_shift| Shader::Normalise {
            extent: [35, 12, 4],
            epsilon: 1e-6f32.to_bits(),
            scale_shift,
            activate: true,
        };
        let resample = |resampling| Shader::Resample { from: [4, 6, 3], resampling };
        let mut shaders = vec![
            Shader::Recall { shape: MemoryShape { subjects: 5, parts: 4, palettes: 3 }, grid: [3, 2], side: 4 },
            Shader::Copy,
            Shader::Mix,
            Shader::Panes,
            Shader::Frame { from: [17, 51], to: [20, 60] },
            Shader::Update,
            Shader::Track,
            Shader::Gate,
        ];
        shaders.extend([false, true].map(attend));
        shaders.extend([None, Some(false), Some(true)].map(normalise));
        shaders.extend([Resampling::Double, Resampling::Halve].map(resample));
        for (index, ConvCase { shape, size, .. }) in ConvCase::all().into_iter().enumerate() {
            let on = index % 2 == 0;
            let conv = |tile: Tile| {
                let tile = tile.fitted(shape, size).0;
                Shader::Conv { shape, size, tile, modulated: on, activate: on, residual: on }
            };
            shaders.extend(Tile::all().map(conv));
        }
        shaders
    }

    /// The browser tests run Chromium's compiler. Firefox and native wgpu have this one.
    #[test]
    fn naga_translates_every_shader_for_vulkan_direct3d_and_metal() {
        let draw = include_str!("../../shaders/draw.wgsl").to_owned();
        let texts: Vec<_> = shaders().iter().map(Shader::text).chain([draw]).collect();
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap() {
            let (path, source) = file.map(|file| (file.path(), std::fs::read_to_string(file.path()))).unwrap();
            let source = source.unwrap();
            assert!(texts.iter().any(|text| text.contains(&source)), "no shader here uses {path:?}");
        }
        for text in texts {
            let module =
                naga::front::wgsl::parse_str(&text).unwrap_or_else(|it| panic!("{}", it.emit_to_string(&text)));
            let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
            let info = validator.validate(&module).unwrap_or_else(|it| panic!("{}", it.emit_to_string(&text)));
            spv::write_vec(&module, &info, &Default::default(), None).unwrap();

            let (options, pipeline, mut source) = (hlsl::Options::default(), Default::default(), String::new());
            let written = hlsl::Writer::new(&mut source, &options, &pipeline).write(&module, &info, None).unwrap();
            assert!(written.entry_point_names.iter().all(Result::is_ok), "{text}");

            let options = msl::Options { lang_version: (2, 4), ..Default::default() };
            let (_, written) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
            assert!(written.entry_point_names.iter().all(Result::is_ok), "{text}");
        }
    }
}
