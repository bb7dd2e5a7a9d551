// `residual + silu(modulate(input * weight) + bias)`: what the twins of `Kernels::conv` share. It reads the windows and
// stores the results; `conv_block.wgsl` or `conv_split.wgsl` follows it, and makes the sums.
//
// A cell is one application of the window, and a quad is four values. The host defines these constants:
//   SIDE, STRIDE, PADDING   of the window
//   UP                      side of the patch that a cell writes
//   INPUTS, OUTPUTS         channels
//   IN_HEIGHT, IN_WIDTH     pixels of the input
//   HEIGHT, WIDTH           cells
//   PACKED, Input           whether every quad of a window is aligned, and so whether the input is read as vec4f or f32
//   MODULATED, ACTIVATE, RESIDUAL

// Matches `rows` in `Wgsl::conv`.
struct Rows {
    repeat: u32,
    table_rows: u32,
    table_stride: u32,
    table_column: u32,
    field_rows: u32,
    residual_repeat: u32,
}

@group(0) @binding(0) var<storage, read> input: array<Input>;
@group(0) @binding(1) var<storage, read> weight: array<mat4x4f>;
@group(0) @binding(2) var<storage, read> bias: array<f32>;
@group(0) @binding(3) var<storage, read> table: array<f32>;
@group(0) @binding(4) var<storage, read> fields: array<vec4f>;
@group(0) @binding(5) var<storage, read> residual: array<f32>;
@group(0) @binding(6) var<storage, read> rows: Rows;
@group(0) @binding(7) var<storage, read_write> output: array<f32>;

// Values in one line of a window, and of a patch of the output.
const RUN_IN = SIDE * INPUTS;
const RUN_OUT = UP * OUTPUTS;
const ROW_OUT = HEIGHT * WIDTH * UP * RUN_OUT;
const DEPTH = SIDE * RUN_IN;
const DEPTH_QUADS = (DEPTH + 3) / 4;
const COLUMNS = UP * RUN_OUT;
const COLUMN_GROUPS = (COLUMNS + 3) / 4;
const LANES = vec4u(0, 1, 2, 3);

// The quad that starts `along` values into a line of the input, or one value four times if it is not packed.
// It is zero outside the picture: a coordinate of −1 has wrapped round.
fn read_input(row: u32, y: u32, along: u32) -> vec4f {
    const LINE = IN_WIDTH * INPUTS;
    let at = (row * IN_HEIGHT + min(y, IN_HEIGHT - 1)) * LINE + min(along, LINE - 1);
    let value = vec4f(input[select(at, at / 4, PACKED)]);
    if SIDE == STRIDE { return value; }
    return select(vec4f(), value, y < IN_HEIGHT && along < LINE);
}

fn read_depth(row: u32, y: u32, x: u32, depth: u32) -> vec4f {
    return read_input(row, y * STRIDE + depth / RUN_IN - PADDING, (x * STRIDE - PADDING) * INPUTS + depth % RUN_IN);
}

// Values `4·quad ..` of a cell's window. Those past its end meet weights of zero.
fn read_window(row: u32, y: u32, x: u32, quad: u32) -> vec4f {
    if PACKED { return read_depth(row, y, x, 4 * quad); }
    var values = vec4f();
    for (var lane = 0u; lane < 4; lane++) {
        values += read_depth(row, y, x, min(4 * quad + lane, DEPTH - 1)) * vec4f(LANES == vec4u(lane));
    }
    return values;
}

fn from_table(at: vec4u) -> vec4f {
    return vec4f(table[at.x], table[at.y], table[at.z], table[at.w]);
}

// What all the cells of a row share, for one group of columns.
struct Ending {
    bias: vec4f,
    scale: vec4f,
    shifts: mat4x4f,
    // Where the row's first cell is, in each buffer.
    field: u32,
    residual: vec4u,
    output: vec4u,
}

fn ending_of(row: u32, group: u32) -> Ending {
    // The last group is filled up with copies of the last column.
    let column = min(4 * group + LANES, vec4u(COLUMNS - 1));
    let channel = column % OUTPUTS;
    let within = column / RUN_OUT * (WIDTH * RUN_OUT) + column % RUN_OUT;
    var ending = Ending();
    ending.bias = vec4f(bias[channel.x], bias[channel.y], bias[channel.z], bias[channel.w]);
    ending.residual = row / rows.residual_repeat * ROW_OUT + within;
    ending.output = row * ROW_OUT + within;
    if MODULATED {
        let at = row % rows.table_rows * rows.table_stride + rows.table_column + channel;
        ending.scale = 1.0 + from_table(at);
        ending.shifts = mat4x4f(
            from_table(at + OUTPUTS),
            from_table(at + 2 * OUTPUTS),
            from_table(at + 3 * OUTPUTS),
            from_table(at + 4 * OUTPUTS),
        );
        ending.field = row % rows.field_rows * HEIGHT * WIDTH;
    }
    return ending;
}

fn finish(linear: vec4f, ending: Ending, y: u32, x: u32) {
    if y >= HEIGHT || x >= WIDTH { return; }
    var value = linear;
    if MODULATED { value = value * ending.scale + ending.shifts * fields[ending.field + y * WIDTH + x]; }
    value += ending.bias;
    // The exponent is bounded because WGSL leaves overflow undefined.
    if ACTIVATE { value /= 1.0 + exp(min(-value, vec4f(60.0))); }
    let offset = (y * UP * WIDTH + x) * RUN_OUT;
    if RESIDUAL {
        let at = ending.residual + offset;
        value += vec4f(residual[at.x], residual[at.y], residual[at.z], residual[at.w]);
    }
    let at = ending.output + offset;
    output[at.x] = value.x;
    output[at.y] = value.y;
    output[at.z] = value.z;
    output[at.w] = value.w;
}
