// GroupNorm: the twin of `Kernels::normalise`. A workgroup serves one group of one row.
// The host defines PIXELS, CHANNELS, GROUPS, EPSILON, ACTIVATE, and the steering: SHIFT_BEFORE or SCALE_AFTER.

// Matches `steering` in `Wgsl::normalise`.
struct Steering {
    rows: u32,
    stride: u32,
    column: u32,
}

@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read> affine: array<f32>;
@group(0) @binding(2) var<storage, read> table: array<f32>;
@group(0) @binding(3) var<storage, read> steering: Steering;
@group(0) @binding(4) var<storage, read_write> output: array<f32>;

const MEMBERS = CHANNELS / GROUPS;
const COUNT = PIXELS * MEMBERS;

var<workgroup> parts: array<vec2f, WORKGROUP>;

fn steered(row: u32, column: u32) -> f32 {
    return table[row % steering.rows * steering.stride + steering.column + column];
}

fn read_value(row: u32, pixel: u32, channel: u32) -> f32 {
    let value = input[(row * PIXELS + pixel) * CHANNELS + channel];
    if SHIFT_BEFORE { return value + steered(row, channel); }
    return value;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) local: u32) {
    let row = workgroup.y;
    let first = workgroup.x * MEMBERS;

    // Moments about one of the values, so that a large mean does not drown a small variance.
    let pivot = read_value(row, PIXELS / 2, first);
    var sums = vec2f();
    for (var index = local; index < COUNT; index += WORKGROUP) {
        let gap = read_value(row, index / MEMBERS, first + index % MEMBERS) - pivot;
        sums += vec2f(gap, gap * gap);
    }
    parts[local] = sums;
    workgroupBarrier();
    var moments = vec2f();
    for (var other = 0u; other < WORKGROUP; other++) { moments += parts[other] / f32(COUNT); }
    let factor = inverseSqrt(max(moments.y - moments.x * moments.x, 0.0) + EPSILON);

    for (var index = local; index < COUNT; index += WORKGROUP) {
        let pixel = index / MEMBERS;
        let channel = first + index % MEMBERS;
        var value = (read_value(row, pixel, channel) - pivot - moments.x) * factor;
        value = value * affine[channel] + affine[CHANNELS + channel];
        if SCALE_AFTER { value = value * (1.0 + steered(row, channel)) + steered(row, CHANNELS + channel); }
        // The exponent is bounded because WGSL leaves overflow undefined.
        if ACTIVATE { value /= 1.0 + exp(min(-value, 60.0)); }
        output[(row * PIXELS + pixel) * CHANNELS + channel] = value;
    }
}
