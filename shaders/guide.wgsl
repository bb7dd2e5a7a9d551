// The flattened expression, shared by update, track and gate. `Wgsl::encode` writes it.

// A `Term` is row, mask, branch and weight; a `Choice` is parent, first branch, end of the branches and weight.
struct Entry {
    indices: vec3u,
    weight: f32,
}

struct Guide {
    // Values in one sample.
    length: u32,
    // Predictions for one sample.
    rows: u32,
    terms: u32,
    choices: u32,
    branches: u32,
    // The step's own numbers; each shader names them.
    numbers: array<f32, 7>,
    // The terms, and then the choices.
    entries: array<Entry>,
}

@group(0) @binding(0) var<storage, read> guide: Guide;

