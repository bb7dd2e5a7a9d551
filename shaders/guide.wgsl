// The flattened expression, shared by update, track and gate. `Guide::words` writes it.

// A `Term`, a `Choice` or a branch. The indices are separate, as some drivers misplace what follows a `vec3u`.
struct Entry {
    // A term's row, mask and branch; a choice's first branch, the end of its branches, and its parent.
    first: u32,
    second: u32,
    branch: u32,
    // Its `Evidence` or its `Junction`.
    kind: u32,
    weight: f32,
    say: f32,
    // A term's prior, or a branch's share.
    log_prior: f32,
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
    // The terms, then the choices, then the branches.
    entries: array<Entry>,
}

@group(0) @binding(0) var<storage, read> guide: Guide;

