// Pads pictures with zeros, or crops them, on the right and below: the twin of `Kernels::frame`.
// The host defines LINES and LINE, the number of values in each, for the output; and FROM_LINES and FROM_LINE.

@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= LINES * LINE { return; }
    let y = id.x / LINE;
    let along = id.x % LINE;
    var value = 0.0;
    if y < FROM_LINES && along < FROM_LINE { value = input[(id.y * FROM_LINES + y) * FROM_LINE + along]; }
    output[id.y * LINES * LINE + id.x] = value;
}
