// `residual + silu(modulate(input * weight) + bias)`: the twin of `Kernels::conv`.
//
// An invocation keeps LINES × RUNS runs of four cells, by GROUPS × 4 weight columns, in registers. A run is a matrix.
// A cell is one application of the window. The host defines these constants:
//   SQUARE                3×3 window
//   DOWN, UP              side of the patch that a cell reads, and of the one that it writes
//   INPUTS, OUTPUTS       channels
//   HEIGHT, WIDTH         cells
//   LINES, RUNS, GROUPS   1 or 2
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
const SPAN = 4 * RUNS;
const TILES_ACROSS = (WIDTH + SPAN - 1) / SPAN;
const TILES = TILES_ACROSS * ((HEIGHT + LINES - 1) / LINES);
// Values in one line of a patch, in the input and in the output.
const RUN_IN = DOWN * INPUTS;
const RUN_OUT = UP * OUTPUTS;
const ROW_OUT = HEIGHT * WIDTH * UP * RUN_OUT;
const LANES = vec4u(0, 1, 2, 3);

// Four channels of each cell in a line of the tile, and in all of it.
struct Line { left: mat4x4f, right: mat4x4f }
struct Cells { upper: Line, lower: Line }
struct Sums { first: Cells, second: Cells }

// It takes no pointer, because naga cannot pass one to a member.
fn add_product(before: Cells, factors: mat4x4f, cells: Cells) -> Cells {
    var sums = before;
    sums.upper.left += factors * cells.upper.left;
    if RUNS > 1 { sums.upper.right += factors * cells.upper.right; }
    if LINES > 1 { sums.lower.left += factors * cells.lower.left; }
    if LINES > 1 && RUNS > 1 { sums.lower.right += factors * cells.lower.right; }
    return sums;
}

fn accumulate(sums: ptr<function, Sums>, block: u32, cells: Cells) {
    (*sums).first = add_product((*sums).first, weight[block], cells);
    if GROUPS > 1 { (*sums).second = add_product((*sums).second, weight[block + 1], cells); }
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

fn read_cell(row: u32, y: u32, x: u32, quad: u32) -> vec4f {
    if SQUARE { return padded(row, y, x, quad); }
    return patched(row, y, x, quad);
}

fn read_run(row: u32, y: u32, x: u32, quad: u32) -> mat4x4f {
    return mat4x4f(read_cell(row, y, x, quad), read_cell(row, y, x + 1, quad), read_cell(row, y, x + 2, quad), read_cell(row, y, x + 3, quad));
}

fn read_line(row: u32, y: u32, x: u32, quad: u32) -> Line {
    if RUNS > 1 { return Line(read_run(row, y, x, quad), read_run(row, y, x + 4, quad)); }
    return Line(read_run(row, y, x, quad), mat4x4f());
}

fn read_cells(row: u32, y: u32, x: u32, quad: u32) -> Cells {
    if LINES > 1 { return Cells(read_line(row, y, x, quad), read_line(row, y + 1, x, quad)); }
    return Cells(read_line(row, y, x, quad), Line());
}

fn slide_run(run: mat4x4f, next: vec4f) -> mat4x4f {
    return mat4x4f(run[1], run[2], run[3], next);
}

fn slide_line(line: Line, next: vec4f) -> Line {
    if RUNS > 1 { return Line(slide_run(line.left, line.right[0]), slide_run(line.right, next)); }
    return Line(slide_run(line.left, next), mat4x4f());
}

// The cells one step to the right, where `x` is the column that comes into view.
fn slide(cells: Cells, row: u32, y: u32, x: u32, quad: u32) -> Cells {
    let upper = slide_line(cells.upper, padded(row, y, x, quad));
    if LINES > 1 { return Cells(upper, slide_line(cells.lower, padded(row, y + 1, x, quad))); }
    return Cells(upper, Line());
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
    let column = 4 * group + LANES;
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

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let group = id.x / TILES * GROUPS;
    if group >= COLUMN_GROUPS { return; }
    let row = id.y;
    let y = id.x % TILES / TILES_ACROSS * LINES;
    let x = id.x % TILES_ACROSS * SPAN;

    var sums = Sums();
    if SQUARE {
        const TAP = INPUTS / 4 * COLUMN_GROUPS;
        for (var line = 0u; line < 3; line++) {
            for (var quad = 0u; quad < INPUTS / 4; quad++) {
                let block = 3 * line * TAP + quad * COLUMN_GROUPS + group;
                let before = read_cells(row, y + line - 1, x - 1, quad);
                accumulate(&sums, block, before);
                let under = slide(before, row, y + line - 1, x + SPAN - 1, quad);
                accumulate(&sums, block + TAP, under);
                accumulate(&sums, block + 2 * TAP, slide(under, row, y + line - 1, x + SPAN, quad));
            }
        }
    } else {
        for (var quad = 0u; quad < DOWN * RUN_IN / 4; quad++) {
            accumulate(&sums, quad * COLUMN_GROUPS + group, read_cells(row, y, x, quad));
        }
    }

    // One copy of `finish` in a loop compiles far faster than one for each cell.
    let runs = array(
        sums.first.upper.left, sums.first.upper.right, sums.first.lower.left, sums.first.lower.right,
        sums.second.upper.left, sums.second.upper.right, sums.second.lower.left, sums.second.lower.right,
    );
    for (var repeated = row * rows.repeat; repeated < (row + 1) * rows.repeat; repeated++) {
        for (var half = 0u; half < GROUPS; half++) {
            let ending = ending_of(repeated, group + half);
            for (var cell = 0u; cell < LINES * SPAN; cell++) {
                let line = cell / SPAN;
                let across = cell % SPAN;
                finish(runs[4 * half + 2 * line + across / 4][across % 4], ending, y + line, x + across);
            }
        }
    }
}
