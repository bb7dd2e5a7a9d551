// Pads pictures with zeros, or crops them, on the right and below: the twin of `Kernels::frame`.
// The host defines FROM and TO, each the number of lines and then the number of values in a line.

@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= TO[0] * TO[1] { return; }
    let y = id.x / TO[1];
    let along = id.x % TO[1];
    var value = 0.0;
    if y < FROM[0] && along < FROM[1] { value = input[(id.y * FROM[0] + y) * FROM[1] + along]; }
    output[id.y * TO[0] * TO[1] + id.x] = value;
}
