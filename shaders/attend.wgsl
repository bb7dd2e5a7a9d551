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
// A head is taken in blocks of four quads. A software adapter unrolls no loop, so the first block, which is all that
// our own networks have, is kept out of the innermost ones.
const BLOCKS = (QUADS + 3) / 4;

// The last block is filled up with zeros.
fn trimmed(quads: mat4x4f, block: u32) -> mat4x4f {
    if QUADS % 4 == 0 { return quads; }
    let left = QUADS - 4 * block;
    return mat4x4f(quads[0], select(vec4f(), quads[1], left > 1), select(vec4f(), quads[2], left > 2), select(vec4f(), quads[3], left > 3));
}

fn places(head: u32, block: u32) -> vec4u {
    return head + min(4 * block + vec4u(0, 1, 2, 3), vec4u(QUADS - 1));
}

fn read_query(head: u32, block: u32) -> mat4x4f {
    let at = places(head, block);
    return trimmed(mat4x4f(queries[at.x], queries[at.y], queries[at.z], queries[at.w]), block);
}

fn read_context(head: u32, block: u32) -> mat4x4f {
    let at = places(head, block);
    return trimmed(mat4x4f(context[at.x], context[at.y], context[at.z], context[at.w]), block);
}

fn product(left: mat4x4f, right: mat4x4f) -> f32 {
    return dot(left[0] * right[0] + left[1] * right[1] + left[2] * right[2] + left[3] * right[3], vec4f(1.0));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let head = id.x / CELLS;
    if head >= HEADS { return; }
    let cell = id.y * CELLS + id.x % CELLS;

    var query: array<mat4x4f, BLOCKS>;
    var squares = LENGTH_FLOOR;
    for (var block = 0u; block < BLOCKS; block++) {
        query[block] = read_query(cell * QUERY_STRIDE + head * QUADS, block);
        squares += product(query[block], query[block]);
    }
    let sharpness = select(SHARPNESS, SHARPNESS * inverseSqrt(squares), COSINE);

    var blend: array<mat4x4f, BLOCKS>;
    var total = 0.0;
    var peak = -1e30;
    let first = id.y % extent.rows * extent.cells;
    for (var other = first; other < first + extent.cells; other++) {
        let key = (other + 1) * CONTEXT_STRIDE - 2 * WIDTH + head * QUADS;
        let leading = read_context(key, 0);
        var products = product(query[0], leading);
        squares = LENGTH_FLOOR + product(leading, leading);
        for (var block = 1u; block < BLOCKS; block++) {
            let part = read_context(key, block);
            products += product(query[block], part);
            squares += product(part, part);
        }
        let logit = sharpness * products;
        var odds = 0.0;
        var kept = 1.0;
        if COSINE {
            odds = exp(logit * inverseSqrt(squares));
        } else {
            // Odds are relative to the largest so far, so the sums shrink when a larger one comes.
            let higher = max(peak, logit);
            kept = exp(max(peak - higher, -60.0));
            odds = exp(max(logit - higher, -60.0));
            peak = higher;
        }
        total = total * kept + odds;
        blend[0] = blend[0] * kept + odds * read_context(key + WIDTH, 0);
        for (var block = 1u; block < BLOCKS; block++) {
            blend[block] = blend[block] * kept + odds * read_context(key + WIDTH, block);
        }
    }
    for (var quad = 0u; quad < QUADS; quad++) {
        output[cell * WIDTH + head * QUADS + quad] = blend[quad / 4][quad % 4] / total;
    }
}
