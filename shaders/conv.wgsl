// `residual + silu(modulate(input * weight) + bias)`: the twin of `Kernels::conv`.
//
// An invocation keeps LINES × 4 cells by GROUPS × 4 weight columns in registers, as matrices whose columns are cells.
// A cell is one application of the window. The host defines these constants:
//   SQUARE            3×3 window
//   DOWN, UP          side of the patch that a cell reads, and of the one that it writes
//   INPUTS, OUTPUTS   channels
//   HEIGHT, WIDTH     cells
//   LINES, GROUPS     1 or 2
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

@group(0) @binding(0) var<storage, read> input: array<vec4f>;
@group(0) @binding(1) var<storage, read> weight: array<mat4x4f>;
@group(0) @binding(2) var<storage, read> bias: array<f32>;
@group(0) @binding(3) var<storage, read> table: array<f32>;
@group(0) @binding(4) var<storage, read> fields: array<vec4f>;
@group(0) @binding(5) var<storage, read> residual: array<f32>;
@group(0) @binding(6) var<storage, read> rows: Rows;
@group(0) @binding(7) var<storage, read_write> output: array<f32>;

const COLUMN_GROUPS = UP * UP * OUTPUTS / 4;
const TILES_ACROSS = (WIDTH + 3) / 4;
const TILES = TILES_ACROSS * ((HEIGHT + LINES - 1) / LINES);
// Values in one line of a patch, in the input and in the output.
const RUN_IN = DOWN * INPUTS;
const RUN_OUT = UP * OUTPUTS;
const ROW_OUT = HEIGHT * WIDTH * UP * RUN_OUT;
const LANES = vec4u(0, 1, 2, 3);

// The tile's sums: upper and lower line, first and second group.
struct Sums {
    upper_first: mat4x4f,
    upper_second: mat4x4f,
    lower_first: mat4x4f,
    lower_second: mat4x4f,
}

fn accumulate(sums: ptr<function, Sums>, block: u32, upper: mat4x4f, lower: mat4x4f) {
    let first = weight[block];
    sums.upper_first += first * upper;
    if LINES > 1 { sums.lower_first += first * lower; }
    if GROUPS > 1 {
        let second = weight[block + 1];
        sums.upper_second += second * upper;
        if LINES > 1 { sums.lower_second += second * lower; }
    }
}

// Four channels of a pixel, or zeros outside the picture: a coordinate of −1 has wrapped round.
fn padded(row: u32, y: u32, x: u32, quad: u32) -> vec4f {
    let value = input[((row * HEIGHT + min(y, HEIGHT - 1)) * WIDTH + min(x, WIDTH - 1)) * (INPUTS / 4) + quad];
    return select(vec4f(), value, y < HEIGHT && x < WIDTH);
}

// Values `4·quad ..` of a cell's patch. A cell outside the grid reads one inside, and is never stored.
fn patched(row: u32, y: u32, x: u32, quad: u32) -> vec4f {
    let corner = ((row * HEIGHT + min(y, HEIGHT - 1)) * DOWN * WIDTH + min(x, WIDTH - 1)) * RUN_IN;
    let depth = 4 * quad + LANES;
    let at = corner + depth / RUN_IN * (WIDTH * RUN_IN) + depth % RUN_IN;
    if RUN_IN % 4 == 0 { return input[at.x / 4]; }
    return vec4f(input[at.x / 4][at.x % 4], input[at.y / 4][at.y % 4], input[at.z / 4][at.z % 4], input[at.w / 4][at.w % 4]);
}

fn padded_cells(row: u32, y: u32, x: u32, quad: u32) -> mat4x4f {
    return mat4x4f(padded(row, y, x, quad), padded(row, y, x + 1, quad), padded(row, y, x + 2, quad), padded(row, y, x + 3, quad));
}

fn patched_cells(row: u32, y: u32, x: u32, quad: u32) -> mat4x4f {
    return mat4x4f(patched(row, y, x, quad), patched(row, y, x + 1, quad), patched(row, y, x + 2, quad), patched(row, y, x + 3, quad));
}

fn shifted(cells: mat4x4f, next: vec4f) -> mat4x4f {
    return mat4x4f(cells[1], cells[2], cells[3], next);
}

fn from_table(at: vec4u) -> vec4f {
    return vec4f(table[at.x], table[at.y], table[at.z], table[at.w]);
}

fn finish(linear: vec4f, row: u32, y: u32, x: u32, group: u32) {
    if y >= HEIGHT || x >= WIDTH { return; }
    let column = 4 * group + LANES;
    let channel = column % OUTPUTS;
    var value = linear;
    if MODULATED {
        let at = row % rows.table_rows * rows.table_stride + rows.table_column + channel;
        let shifts = mat4x4f(
            from_table(at + OUTPUTS),
            from_table(at + 2 * OUTPUTS),
            from_table(at + 3 * OUTPUTS),
            from_table(at + 4 * OUTPUTS),
        );
        value = value * (1.0 + from_table(at)) + shifts * fields[(row % rows.field_rows * HEIGHT + y) * WIDTH + x];
    }
    value += vec4f(bias[channel.x], bias[channel.y], bias[channel.z], bias[channel.w]);
    // The exponent is bounded because WGSL leaves overflow undefined.
    if ACTIVATE { value /= 1.0 + exp(min(-value, vec4f(60.0))); }
    let within = ((y * UP + column / RUN_OUT) * WIDTH + x) * RUN_OUT + column % RUN_OUT;
    if RESIDUAL {
        let at = row / rows.residual_repeat * ROW_OUT + within;
        value += vec4f(residual[at.x], residual[at.y], residual[at.z], residual[at.w]);
    }
    let at = row * ROW_OUT + within;
    output[at.x] = value.x;
    output[at.y] = value.y;
    output[at.z] = value.z;
    output[at.w] = value.w;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let group = id.x / TILES * GROUPS;
    if group >= COLUMN_GROUPS { return; }
    let row = id.y;
    let y = id.x % TILES / TILES_ACROSS * LINES;
    let x = id.x % TILES_ACROSS * 4;

    var sums = Sums();
    if SQUARE {
        const TAP = INPUTS / 4 * COLUMN_GROUPS;
        for (var line = 0u; line < 3; line++) {
            for (var quad = 0u; quad < INPUTS / 4; quad++) {
                let block = 3 * line * TAP + quad * COLUMN_GROUPS + group;
                var upper = padded_cells(row, y + line - 1, x - 1, quad);
                var lower = mat4x4f();
                if LINES > 1 { lower = padded_cells(row, y + line, x - 1, quad); }
                accumulate(&sums, block, upper, lower);
                upper = shifted(upper, padded(row, y + line - 1, x + 3, quad));
                if LINES > 1 { lower = shifted(lower, padded(row, y + line, x + 3, quad)); }
                accumulate(&sums, block + TAP, upper, lower);
                upper = shifted(upper, padded(row, y + line - 1, x + 4, quad));
                if LINES > 1 { lower = shifted(lower, padded(row, y + line, x + 4, quad)); }
                accumulate(&sums, block + 2 * TAP, upper, lower);
            }
        }
    } else {
        for (var quad = 0u; quad < DOWN * RUN_IN / 4; quad++) {
            var lower = mat4x4f();
            if LINES > 1 { lower = patched_cells(row, y + 1, x, quad); }
            accumulate(&sums, quad * COLUMN_GROUPS + group, patched_cells(row, y, x, quad), lower);
        }
    }

    // One copy of `finish` in a loop compiles far faster than sixteen.
    let parts = array(sums.upper_first, sums.upper_second, sums.lower_first, sums.lower_second);
    for (var repeated = row * rows.repeat; repeated < (row + 1) * rows.repeat; repeated++) {
        for (var index = 0u; index < 4 * GROUPS * LINES; index++) {
            let line = index / (4 * GROUPS);
            let half = index / 4 % GROUPS;
            finish(parts[2 * line + half][index % 4], repeated, y + line, x + index % 4, group + half);
        }
    }
}
