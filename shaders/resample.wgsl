// Doubles or halves the sides of pictures: the twin of `Kernels::resample`.
// The host defines DOUBLE, LAYER, and the input's HEIGHT, WIDTH and CHANNELS.

@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;

const TO = select(vec2u(HEIGHT, WIDTH) / 2, vec2u(HEIGHT, WIDTH) * 2, DOUBLE);
const LINE = WIDTH * CHANNELS;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.z * LAYER + id.x;
    if index >= TO[0] * TO[1] * CHANNELS { return; }
    let pixel = vec2u(index / CHANNELS / TO[1], index / CHANNELS % TO[1]);
    let source = select(pixel * 2, pixel / 2, DOUBLE);
    let at = (id.y * HEIGHT + source[0]) * LINE + source[1] * CHANNELS + index % CHANNELS;
    var value = input[at];
    if !DOUBLE { value = 0.25 * (value + input[at + CHANNELS] + input[at + LINE] + input[at + LINE + CHANNELS]); }
    output[id.y * TO[0] * TO[1] * CHANNELS + index] = value;
}
