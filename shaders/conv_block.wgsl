// The sums of `conv.wgsl`, with few loads: an invocation keeps LINES × RUNS runs of four cells, by GROUPS × 4 weight
// columns, in registers. A run is a matrix. The host defines those three, each 1 or 2.

// A 3×3 window that moves one pixel at a time shares most of its values with the next.
const SLIDES = PACKED && SIDE == 3 && STRIDE == 1;
const SPAN = 4 * RUNS;
const TILES_ACROSS = (WIDTH + SPAN - 1) / SPAN;
const TILES = TILES_ACROSS * ((HEIGHT + LINES - 1) / LINES);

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

// Four channels of the pixel at the upper left of a cell's window.
fn corner(row: u32, y: u32, x: u32, quad: u32) -> vec4f {
    return read_input(row, y - PADDING, (x - PADDING) * INPUTS + 4 * quad);
}

fn read_cell(row: u32, y: u32, x: u32, quad: u32) -> vec4f {
    if SLIDES { return corner(row, y, x, quad); }
    return read_window(row, y, x, quad);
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
    let upper = slide_line(cells.upper, corner(row, y, x, quad));
    if LINES > 1 { return Cells(upper, slide_line(cells.lower, corner(row, y + 1, x, quad))); }
    return Cells(upper, Line());
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let group = id.x / TILES * GROUPS;
    if group >= COLUMN_GROUPS { return; }
    let row = id.y;
    let y = id.x % TILES / TILES_ACROSS * LINES;
    let x = id.x % TILES_ACROSS * SPAN;

    var sums = Sums();
    if SLIDES {
        const TAP = INPUTS / 4 * COLUMN_GROUPS;
        for (var line = 0u; line < 3; line++) {
            for (var quad = 0u; quad < INPUTS / 4; quad++) {
                let block = 3 * line * TAP + quad * COLUMN_GROUPS + group;
                let before = read_cells(row, y + line, x, quad);
                accumulate(&sums, block, before);
                let under = slide(before, row, y + line, x + SPAN, quad);
                accumulate(&sums, block + TAP, under);
                accumulate(&sums, block + 2 * TAP, slide(under, row, y + line, x + SPAN + 1, quad));
            }
        }
    } else {
        for (var quad = 0u; quad < DEPTH_QUADS; quad++) {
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
