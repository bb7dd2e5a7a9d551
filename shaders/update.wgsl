// Liu et al. 2022, Eq. 11 and 15, and the solver's move: the twin of `Kernels::update`.

@group(0) @binding(1) var<storage, read> samples: array<f32>;
@group(0) @binding(2) var<storage, read> predictions: array<f32>;
@group(0) @binding(3) var<storage, read> gates: array<f32>;
@group(0) @binding(4) var<storage, read> masks: array<f32>;
@group(0) @binding(5) var<storage, read> extra: array<f32>;
@group(0) @binding(6) var<storage, read_write> moved: array<f32>;
@group(0) @binding(7) var<storage, read_write> denoised: array<f32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= guide.length { return; }
    let guidance = guide.numbers[0];
    let clip = vec2f(guide.numbers[1], guide.numbers[2]);
    let amounts = vec3f(guide.numbers[3], guide.numbers[4], guide.numbers[5]);

    let first = id.y * guide.rows * guide.length + id.x;
    let unconditional = predictions[first];
    var composed = unconditional;
    for (var index = 0u; index < guide.terms; index++) {
        let term = guide.entries[index];
        let delta = predictions[first + term.first * guide.length] - unconditional;
        let gate = select(gates[id.y * guide.branches + term.branch], 1.0, term.branch == 0);
        composed += guidance * term.weight * gate * masks[term.second * guide.length + id.x] * delta;
    }

    let at = id.y * guide.length + id.x;
    let clean = clamp(composed, clip.x, clip.y);
    denoised[at] = clean;
    moved[at] = dot(amounts, vec3f(samples[at], clean, extra[at]));
}
