// Cuts a canvas into panes, blends them, or takes their greatest values: the twin of `Kernels::panes`.
// The host defines LAYER.

// Matches the counts in `Wgsl::panes`.
struct Panes {
    // A `PaneOperation`.
    operation: u32,
    size: u32,
    stride: u32,
    count: u32,
    // The values in one step along the axis, and in the output.
    step: u32,
    total: u32,
}

@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read> panes: Panes;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;

const CUT = 0u;
const BLEND = 1u;

fn canvas_line() -> u32 {
    return (panes.size + (panes.count - 1) * panes.stride) * panes.step;
}

fn cut(index: u32) -> f32 {
    let pane_line = panes.size * panes.step;
    let pane_length = panes.total / panes.count;
    let line = index % pane_length / pane_line;
    return input[line * canvas_line() + index / pane_length * panes.stride * panes.step + index % pane_line];
}

fn blend(index: u32) -> f32 {
    let pane_line = panes.size * panes.step;
    let pane_length = panes.total / canvas_line() * pane_line;
    let shift = panes.stride * panes.step;
    let pane = min(index % canvas_line() / shift, panes.count - 1);
    let along = index % canvas_line() - pane * shift;
    let at = pane * pane_length + index / canvas_line() * pane_line + along;
    let overlap = panes.size - panes.stride;
    let offset = along / panes.step;
    if pane == 0 || offset >= overlap { return input[at]; }
    return mix(input[at + shift - pane_length], input[at], smoothstep(0.0, 1.0, (f32(offset) + 0.5) / f32(overlap)));
}

fn greatest(index: u32) -> f32 {
    var value = input[index];
    for (var pane = 1u; pane < panes.count; pane++) { value = max(value, input[pane * panes.total + index]); }
    return value;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.z * LAYER + id.x;
    if index >= panes.total { return; }
    if panes.operation == CUT {
        output[index] = cut(index);
    } else if panes.operation == BLEND {
        output[index] = blend(index);
    } else {
        output[index] = greatest(index);
    }
}
