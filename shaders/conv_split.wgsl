// The sums of `conv.wgsl`, spread thin: a small layer would leave most of a GPU idle while a few invocations walked
// the whole window. SLICES invocations share the window of CELLS cells, for four weight columns, and then add up
// their parts. The host defines those two; there are no more cells than slices.

const TEAMS = WORKGROUP / SLICES;

var<workgroup> parts: array<vec4f, WORKGROUP * CELLS>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) local: u32) {
    // Neighbours read neighbouring weights, and the same input.
    let team = workgroup.x * TEAMS + local % TEAMS;
    let slice = local / TEAMS;
    let group = team % COLUMN_GROUPS;
    let first = team / COLUMN_GROUPS * CELLS;
    let row = workgroup.y;

    var sums: array<vec4f, CELLS>;
    for (var turn = 0u; turn < (DEPTH_QUADS + SLICES - 1) / SLICES; turn++) {
        let quad = turn * SLICES + slice;
        if DEPTH_QUADS % SLICES == 0 || quad < DEPTH_QUADS {
            let factors = weight[quad * COLUMN_GROUPS + group];
            for (var cell = 0u; cell < CELLS; cell++) {
                sums[cell] += factors * read_window(row, (first + cell) / WIDTH, (first + cell) % WIDTH, quad);
            }
        }
    }
    for (var cell = 0u; cell < CELLS; cell++) { parts[cell * WORKGROUP + local] = sums[cell]; }
    workgroupBarrier();

    if slice >= CELLS { return; }
    var sum = vec4f();
    for (var other = 0u; other < SLICES; other++) { sum += parts[slice * WORKGROUP + other * TEAMS + local % TEAMS]; }
    for (var repeated = row * rows.repeat; repeated < (row + 1) * rows.repeat; repeated++) {
        finish(sum, ending_of(repeated, group), (first + slice) / WIDTH, (first + slice) % WIDTH);
    }
}
