// A term's log-density along the stochastic path: the twin of `Kernels::track`. A workgroup sums one term of one sample.

@group(0) @binding(1) var<storage, read> before: array<f32>;
@group(0) @binding(2) var<storage, read> after: array<f32>;
@group(0) @binding(3) var<storage, read> predictions: array<f32>;
@group(0) @binding(4) var<storage, read> masks: array<f32>;
@group(0) @binding(5) var<storage, read> tracked: array<f32>;
@group(0) @binding(6) var<storage, read_write> output: array<f32>;

var<workgroup> parts: array<f32, WORKGROUP>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let sigma = guide.numbers[0];
    let reach = guide.numbers[1];
    let term = guide.entries[id.x];
    let first = id.y * guide.rows * guide.length;

    var gain = 0.0;
    for (var index = lane; index < guide.length; index += WORKGROUP) {
        let unconditional = predictions[first + index];
        let conditional = predictions[first + term.first * guide.length + index];
        let at = id.y * guide.length + index;
        let midway = reach * (0.5 * (conditional + unconditional) - before[at]);
        gain += masks[term.second * guide.length + index] * (conditional - unconditional) * (after[at] - before[at] - midway);
    }
    parts[lane] = gain;
    workgroupBarrier();

    if lane == 0 {
        for (var other = 1u; other < WORKGROUP; other++) { gain += parts[other]; }
        output[id.y * guide.terms + id.x] = tracked[id.y * guide.terms + id.x] + gain / (sigma * sigma);
    }
}
