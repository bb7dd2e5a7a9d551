// Pads pictures with zeros, or crops them, on the right and below: the twin of `Kernels::frame`.
// The host defines FROM and TO, the sides in pixels, and CHANNELS.

@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= TO * TO * CHANNELS { return; }
    let y = id.x / (TO * CHANNELS);
    let along = id.x % (TO * CHANNELS);
    var value = 0.0;
    if y < FROM && along < FROM * CHANNELS { value = input[(id.y * FROM + y) * FROM * CHANNELS + along]; }
    output[id.y * TO * TO * CHANNELS + id.x] = value;
}
