// Takes a run of values from each of two tensors in turn: the twin of `Kernels::concatenate` and of `Kernels::rows`.
// The host defines LAYER.

// Matches `runs` in `Wgsl::copy`.
struct Runs {
    first: u32,
    second: u32,
    // The part of the joined values that is wanted.
    start: u32,
    length: u32,
}

@group(0) @binding(0) var<storage, read> first: array<f32>;
@group(0) @binding(1) var<storage, read> second: array<f32>;
@group(0) @binding(2) var<storage, read> runs: Runs;
@group(0) @binding(3) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.z * LAYER + id.x;
    if index >= runs.length { return; }
    let turn = (runs.start + index) / (runs.first + runs.second);
    let along = (runs.start + index) % (runs.first + runs.second);
    if along < runs.first {
        output[index] = first[turn * runs.first + along];
    } else {
        output[index] = second[turn * runs.second + along - runs.first];
    }
}
