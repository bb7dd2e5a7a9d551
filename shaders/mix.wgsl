// A weighted sum of two tensors and a constant: the twin of `Kernels::mix`. The host defines LAYER.

// Matches `counts` in `Wgsl::mix`.
struct Counts {
    length: u32,
    repeat: u32,
}

@group(0) @binding(0) var<storage, read> first: array<f32>;
@group(0) @binding(1) var<storage, read> second: array<f32>;
@group(0) @binding(2) var<storage, read> factors: array<f32, 3>;
@group(0) @binding(3) var<storage, read> counts: Counts;
@group(0) @binding(4) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.z * LAYER + id.x;
    if index >= counts.length { return; }
    let at = id.y * counts.length + index;
    output[at] = factors[0] * first[at] + factors[1] * second[id.y / counts.repeat * counts.length + index] + factors[2];
}
