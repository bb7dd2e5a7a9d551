// Cosine attention: the twin of `Kernels::attend`. An invocation serves one query of one head.
// The host defines TOKENS, HEADS, SHARPNESS and LENGTH_FLOOR. A head's 16 channels are one matrix.

@group(0) @binding(0) var<storage, read> qkv: array<mat4x4f>;
@group(0) @binding(1) var<storage, read_write> output: array<mat4x4f>;

fn inner(a: mat4x4f, b: mat4x4f) -> f32 {
    return dot(a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3], vec4f(1.0));
}

fn inverse_length(vector: mat4x4f) -> f32 {
    return inverseSqrt(inner(vector, vector) + LENGTH_FLOOR);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let head = id.x / TOKENS;
    if head >= HEADS { return; }
    let first = id.y * TOKENS;
    let token = first + id.x % TOKENS;
    let query = qkv[token * 3 * HEADS + head];
    let sharpness = SHARPNESS * inverse_length(query);

    var total = 0.0;
    var blend = mat4x4f();
    for (var other = first; other < first + TOKENS; other++) {
        let key = qkv[(other * 3 + 1) * HEADS + head];
        let odds = exp(sharpness * inner(query, key) * inverse_length(key));
        total += odds;
        blend += odds * qkv[(other * 3 + 2) * HEADS + head];
    }
    output[token * HEADS + head] = blend * (1.0 / total);
}
