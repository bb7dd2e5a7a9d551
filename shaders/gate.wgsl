// The softmax over each OR's branches: the twin of `Kernels::gate`. One invocation serves a sample.

@group(0) @binding(1) var<storage, read> tracked: array<f32>;
// Holds a branch's log-density until its choice is reached, and its gate afterwards.
@group(0) @binding(2) var<storage, read_write> gates: array<f32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x > 0 { return; }
    let root = id.y * guide.branches;
    for (var branch = root; branch < root + guide.branches; branch++) { gates[branch] = 0.0; }
    for (var index = 0u; index < guide.terms; index++) {
        let term = guide.entries[index];
        gates[root + term.indices.z] += term.weight * tracked[id.y * guide.terms + index];
    }

    for (var index = guide.terms + guide.choices; index > guide.terms; index--) {
        let choice = guide.entries[index - 1];
        let at = root + choice.indices;
        var peak = gates[at.y];
        for (var branch = at.y; branch < at.z; branch++) { peak = max(peak, gates[branch]); }
        var total = 0.0;
        for (var branch = at.y; branch < at.z; branch++) {
            gates[branch] = exp(max(gates[branch] - peak, -60.0));
            total += gates[branch];
        }
        for (var branch = at.y; branch < at.z; branch++) { gates[branch] *= choice.weight / total; }
        gates[at.x] += choice.weight * (peak + log(total / f32(at.z - at.y)));
    }

    gates[root] = 1.0;
    for (var index = guide.terms; index < guide.terms + guide.choices; index++) {
        let at = root + guide.entries[index].indices;
        for (var branch = at.y; branch < at.z; branch++) { gates[branch] *= gates[at.x]; }
    }
}
