// The twin of `Kernels::attend`. An invocation serves one query of one head, in one pass over the keys.
// The host defines COSINE, SHARPNESS, LENGTH_FLOOR, HEADS and CELLS, the number of queries; and, in quads of four
// channels, QUADS for a head, QUERY_STRIDE for a cell of the queries and CONTEXT_STRIDE for one of the context.

// Matches `extent` in `Wgsl::attend`.
struct Extent {
    rows: u32,
    cells: u32,
}

@group(0) @binding(0) var<storage, read> queries: array<vec4f>;
@group(0) @binding(1) var<storage, read> context: array<vec4f>;
@group(0) @binding(2) var<storage, read> extent: Extent;
@group(0) @binding(3) var<storage, read_write> output: array<vec4f>;

const WIDTH = HEADS * QUADS;

fn inverse_length(squares: vec4f) -> f32 {
    return inverseSqrt(dot(squares, vec4f(1.0)) + LENGTH_FLOOR);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let head = id.x / CELLS;
    if head >= HEADS { return; }
    let cell = id.y * CELLS + id.x % CELLS;

    var query: array<vec4f, QUADS>;
    var squares = vec4f();
    for (var quad = 0u; quad < QUADS; quad++) {
        query[quad] = queries[cell * QUERY_STRIDE + head * QUADS + quad];
        squares += query[quad] * query[quad];
    }
    let sharpness = select(SHARPNESS, SHARPNESS * inverse_length(squares), COSINE);

    var blend: array<vec4f, QUADS>;
    var total = 0.0;
    var peak = -1e30;
    let first = id.y % extent.rows * extent.cells;
    for (var other = first; other < first + extent.cells; other++) {
        let key = (other + 1) * CONTEXT_STRIDE - 2 * WIDTH + head * QUADS;
        var products = vec4f();
        squares = vec4f();
        for (var quad = 0u; quad < QUADS; quad++) {
            let part = context[key + quad];
            products += query[quad] * part;
            if COSINE { squares += part * part; }
        }
        let logit = sharpness * dot(products, vec4f(1.0));
        var odds = 0.0;
        var kept = 1.0;
        if COSINE {
            odds = exp(logit * inverse_length(squares));
        } else {
            // Odds are relative to the largest so far, so the sums shrink when a larger one comes.
            let higher = max(peak, logit);
            kept = exp(max(peak - higher, -60.0));
            odds = exp(max(logit - higher, -60.0));
            peak = higher;
        }
        total = total * kept + odds;
        for (var quad = 0u; quad < QUADS; quad++) {
            blend[quad] = blend[quad] * kept + odds * context[key + WIDTH + quad];
        }
    }
    for (var quad = 0u; quad < QUADS; quad++) {
        output[cell * WIDTH + head * QUADS + quad] = blend[quad] / total;
    }
}
