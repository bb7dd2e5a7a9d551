// Paints remembered patches over pictures, with an invocation for each line of each cell: the twin of `Kernels::recall`.
// The host defines the memory's SUBJECTS, PARTS and PALETTES, a patch's SIDE, and the keys' DOWN, ACROSS and KEYS.

@group(0) @binding(0) var<storage, read> pictures: array<f32>;
@group(0) @binding(1) var<storage, read> keys: array<f32>;
@group(0) @binding(2) var<storage, read> patches: array<vec4f>;
@group(0) @binding(3) var<storage, read> palettes: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> output: array<f32>;

struct Choice { option: u32, logit: f32 }

fn likeliest(first: u32, options: u32) -> Choice {
    var best = Choice(0u, keys[first]);
    for (var option = 1u; option < options; option++) {
        let logit = keys[first + option];
        if logit > best.logit { best = Choice(option, logit); }
    }
    return best;
}

fn sureness_of(choice: Choice, first: u32, options: u32) -> f32 {
    var total = 0.0;
    for (var option = 0u; option < options; option++) {
        total += exp(max(keys[first + option] - choice.logit, -60.0));
    }
    return max(2.0 / total - 1.0, 0.0);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= DOWN * ACROSS * SIDE { return; }
    // Neighbours share a cell, so they take the same branch.
    let cell = id.y * DOWN * ACROSS + id.x / SIDE;
    let line = id.x % SIDE;
    let start = ((cell / ACROSS * SIDE + line) * ACROSS + cell % ACROSS) * SIDE * 3;
    let subjects = cell * KEYS;
    let subject = likeliest(subjects, SUBJECTS);
    if subject.logit <= keys[subjects + SUBJECTS] {
        for (var at = start; at < start + SIDE * 3; at++) { output[at] = pictures[at]; }
        return;
    }

    let parts = subjects + SUBJECTS + 1;
    let part = likeliest(parts, PARTS);
    let palette = likeliest(parts + PARTS, PALETTES);
    let sureness = sureness_of(subject, subjects, SUBJECTS + 1) * sureness_of(part, parts, PARTS)
        * sureness_of(palette, parts + PARTS, PALETTES);
    let entry = ((subject.option * PARTS + part.option) * SIDE + line) * SIDE;
    for (var x = 0u; x < SIDE; x++) {
        let low = patches[2 * (entry + x)];
        let high = patches[2 * (entry + x) + 1];
        for (var channel = 0u; channel < 3; channel++) {
            let at = start + x * 3 + channel;
            let mixture = 2 * (3 * palette.option + channel);
            let colour = dot(palettes[mixture], low) + dot(palettes[mixture + 1], high);
            output[at] = pictures[at] + sureness * (colour - low.x * pictures[at]);
        }
    }
}
