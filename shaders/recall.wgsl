// Paints remembered patches over pictures, with an invocation for each line of each cell: the twin of `Kernels::recall`.
// The host defines the memory's SUBJECTS, PARTS and PALETTES, a patch's SIDE, and the keys' DOWN, ACROSS and KEYS.

@group(0) @binding(0) var<storage, read> pictures: array<f32>;
@group(0) @binding(1) var<storage, read> keys: array<f32>;
@group(0) @binding(2) var<storage, read> patches: array<vec4f>;
@group(0) @binding(3) var<storage, read> palettes: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> output: array<f32>;

struct Choice { option: u32, sureness: f32 }

// The likeliest of the first `read` options.
fn choose(first: u32, options: u32, read: u32) -> Choice {
    var best = 0u;
    for (var option = 1u; option < read; option++) {
        if keys[first + option] > keys[first + best] { best = option; }
    }
    var total = 0.0;
    for (var option = 0u; option < options; option++) {
        // Past 0 the choice has lost anyway, and the exponential could overflow.
        total += exp(min(keys[first + option] - keys[first + best], 0.0));
    }
    return Choice(best, max(2.0 / total - 1.0, 0.0));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= DOWN * SIDE * ACROSS { return; }
    let line = id.x / ACROSS;
    let first = ((id.y * DOWN + line / SIDE) * ACROSS + id.x % ACROSS) * KEYS;
    let subject = choose(first, SUBJECTS + 1, SUBJECTS);
    let part = choose(first + SUBJECTS + 1, PARTS, PARTS);
    let palette = choose(first + SUBJECTS + 1 + PARTS, PALETTES, PALETTES);
    let sureness = subject.sureness * part.sureness * palette.sureness;

    let entry = ((subject.option * PARTS + part.option) * SIDE + line % SIDE) * SIDE;
    for (var x = 0u; x < SIDE; x++) {
        let low = patches[2 * (entry + x)];
        let high = patches[2 * (entry + x) + 1];
        for (var channel = 0u; channel < 3; channel++) {
            let at = ((id.y * DOWN * SIDE * ACROSS + id.x) * SIDE + x) * 3 + channel;
            let mixture = 2 * (3 * palette.option + channel);
            let colour = dot(palettes[mixture], low) + dot(palettes[mixture + 1], high);
            output[at] = pictures[at] + sureness * (colour - low.x * pictures[at]);
        }
    }
}
