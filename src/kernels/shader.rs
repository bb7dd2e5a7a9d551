//! The WGSL files, each specialised by a header of constants.

use crate::kernels::stock::LENGTH_FLOOR;
use crate::kernels::{AttentionShape, ConvShape, Window};

pub const WORKGROUP: usize = 64;

/// What one invocation of a convolution computes: lines, runs of four cells in each, and groups of four columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    pub lines: usize,
    pub runs: usize,
    pub groups: usize,
    /// Invocations in a workgroup.
    pub workgroup: usize,
}

impl Tile {
    /// A GPU wants many small invocations, to keep its cores occupied.
    pub const HARDWARE: Self = Self { lines: 1, runs: 1, groups: 1, workgroup: WORKGROUP };
    /// A software adapter pays for every load, so each should feed many sums. It gives a thread whole
    /// workgroups, so those must be small.
    pub const SOFTWARE: Self = Self { lines: 2, runs: 2, groups: 2, workgroup: 8 };
}

/// A pipeline. None depends on the number of rows, so a new expression compiles nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shader {
    Conv { shape: ConvShape, cells: [usize; 2], tile: Tile, modulated: bool, activate: bool, residual: bool },
    Attend { shape: AttentionShape, cells: usize, strides: [usize; 2] },
    Frame { from: [usize; 2], to: [usize; 2] },
    Update,
    Track,
    Gate,
}

impl Shader {
    pub fn workgroup(&self) -> usize {
        if let Self::Conv { tile, .. } = self { tile.workgroup } else { WORKGROUP }
    }

    pub fn text(&self) -> String {
        let guide = || include_str!("../../shaders/guide.wgsl").to_owned();
        let (header, body) = match *self {
            Self::Conv {
                shape,
                cells: [height, width],
                tile: Tile { lines, runs, groups, .. },
                modulated,
                activate,
                residual,
            } => {
                let ConvShape { window, inputs, outputs } = shape;
                let square = window == Window::Square;
                let down = if let Window::Down(side) = window { side } else { 1 };
                let up = if let Window::Up(side) = window { side } else { 1 };
                let header = format!(
                    "const SQUARE = {square}; const DOWN = {down}u; const UP = {up}u;
                     const INPUTS = {inputs}u; const OUTPUTS = {outputs}u; const HEIGHT = {height}u;
                     const WIDTH = {width}u; const LINES = {lines}u; const RUNS = {runs}u; const GROUPS = {groups}u;
                     const MODULATED = {modulated}; const ACTIVATE = {activate}; const RESIDUAL = {residual};"
                );
                (header, include_str!("../../shaders/conv.wgsl"))
            }
            Self::Attend { shape, cells, strides } => {
                let (heads, quads, cosine) = (shape.width / shape.head_width, shape.head_width / 4, shape.cosine);
                let ([query_stride, context_stride], sharpness) = (strides.map(|stride| stride / 4), shape.sharpness());
                let header = format!(
                    "const CELLS = {cells}u; const HEADS = {heads}u; const QUADS = {quads}u; const COSINE = {cosine};
                     const QUERY_STRIDE = {query_stride}u; const CONTEXT_STRIDE = {context_stride}u;
                     const SHARPNESS = {sharpness}f; const LENGTH_FLOOR = {LENGTH_FLOOR}f;"
                );
                (header, include_str!("../../shaders/attend.wgsl"))
            }
            Self::Frame { from, to } => (
                format!("const FROM = vec2u({}, {}); const TO = vec2u({}, {});", from[0], from[1], to[0], to[1]),
                include_str!("../../shaders/frame.wgsl"),
            ),
            Self::Update => (guide(), include_str!("../../shaders/update.wgsl")),
            Self::Track => (guide(), include_str!("../../shaders/track.wgsl")),
            Self::Gate => (guide(), include_str!("../../shaders/gate.wgsl")),
        };
        format!("const WORKGROUP = {}u;\n{header}\n{body}", self.workgroup())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The browser tests run Chromium's compiler. Firefox and native wgpu have this one.
    #[test]
    fn naga_translates_every_shader() {
        let mut shaders = vec![
            Shader::Attend { shape: AttentionShape::cosine(64), cells: 64, strides: [192; 2] },
            Shader::Frame { from: [17, 51], to: [20, 60] },
            Shader::Update,
            Shader::Track,
            Shader::Gate,
        ];
        for window in [Window::Square, Window::Point, Window::Down(2), Window::Up(2)] {
            for (tile, fused) in [Tile::HARDWARE, Tile::SOFTWARE].into_iter().flat_map(|it| [(it, false), (it, true)]) {
                let shape = ConvShape { window, inputs: 16, outputs: 16 };
                shaders.push(Shader::Conv {
                    shape,
                    cells: [8, 8],
                    tile,
                    modulated: fused,
                    activate: fused,
                    residual: fused,
                });
            }
        }
        for shader in shaders {
            let module = naga::front::wgsl::parse_str(&shader.text()).unwrap();
            let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
            let info = validator.validate(&module).unwrap();
            let words = naga::back::spv::write_vec(&module, &info, &Default::default(), None).unwrap();
            assert!(!words.is_empty(), "{shader:?}");
        }
    }
}
