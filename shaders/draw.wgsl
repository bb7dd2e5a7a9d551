// Draws the first picture of a tensor straight from its buffer, one value of the tensor to a channel of the canvas.

// Matches `look` in `Screen::draw`.
struct Look {
    width: f32,
    scale: f32,
    ground: f32,
}

@group(0) @binding(0) var<storage, read> picture: array<f32>;
@group(0) @binding(1) var<uniform> look: Look;

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner % 2) * 4.0 - 1.0, f32(corner / 2) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn shade(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = 3 * (u32(position.y) * u32(look.width) + u32(position.x));
    return vec4f(vec3f(picture[at], picture[at + 1], picture[at + 2]) * look.scale + look.ground, 1.0);
}
