//! Pictures for the judge's tests: scenes with the faults of a small model's samples, and things that are no objects.

use std::f32::consts::TAU;

use crate::concept::Point;
use crate::random::Random;
use crate::worlds::scenes::render::{GROUND, PAINTS, render};
use crate::worlds::scenes::scene::{COLOURS, Object, SHAPES, SIZE, Scene, distance};

pub type Picture = Vec<f32>;

/// From a function of column, row and channel.
fn paint(value: impl Fn(usize, usize, usize) -> f32) -> Picture {
    (0..SIZE * SIZE * 3).map(|at| value(at / 3 % SIZE, at / 3 / SIZE, at % 3)).collect()
}

fn sample(picture: &[f32], [x, y]: [f32; 2], channel: usize) -> f32 {
    let [x, y] = [x, y].map(|at| at.clamp(0.0, SIZE as f32 - 1.001));
    let at = |right: usize, down: usize| picture[((y as usize + down) * SIZE + x as usize + right) * 3 + channel];
    let [above, below] = [0, 1].map(|down| at(0, down) + (at(1, down) - at(0, down)) * x.fract());
    above + (below - above) * y.fract()
}

pub fn draw(objects: &[Object]) -> Picture {
    render(&Scene { objects: objects.to_vec() }, SIZE)
}

/// Far enough from the border to be enlarged, or to have a neighbour.
pub fn lone_object(random: &mut Random) -> Object {
    let centre = [random.between(0.25, 0.75), random.between(0.25, 0.75)];
    Object { colour: random.below(COLOURS.len()), shape: random.below(SHAPES.len()), centre }
}

pub fn rounded(picture: &[f32]) -> Picture {
    picture.iter().map(|value| (value * 255.0).round() / 255.0).collect()
}

pub fn blurred(picture: &[f32], deviation: f32) -> Picture {
    let taps = [-3.0f32, -2.0, -1.0, 0.0, 1.0, 2.0, 3.0].map(|offset| (-0.5 * (offset / deviation).powi(2)).exp());
    let total: f32 = taps.iter().sum();
    let blur_and_transpose = |picture: &[f32]| {
        paint(|x, y, channel| {
            let at = |tap: usize| picture[(x * SIZE + (y + tap).clamp(3, SIZE + 2) - 3) * 3 + channel];
            taps.iter().enumerate().map(|(tap, weight)| weight * at(tap)).sum::<f32>() / total
        })
    };
    blur_and_transpose(&blur_and_transpose(picture))
}

/// What guidance does: every pixel moves away from the ground, and is clipped.
pub fn contrasted(picture: &[f32], factor: f32) -> Picture {
    picture.iter().map(|value| (GROUND[0] + factor * (value - GROUND[0])).clamp(0.0, 1.0)).collect()
}

pub fn saturated(picture: &[f32], factor: f32) -> Picture {
    paint(|x, y, channel| {
        let pixel = &picture[(y * SIZE + x) * 3..][..3];
        let grey = pixel.iter().sum::<f32>() / 3.0;
        (grey + factor * (pixel[channel] - grey)).clamp(0.0, 1.0)
    })
}

pub fn noisy(picture: &[f32], deviation: f32, random: &mut Random) -> Picture {
    picture.iter().map(|value| value + deviation * random.normal()).collect()
}

pub fn zoomed(picture: &[f32], about: Point, factor: f32) -> Picture {
    let about = about.map(|at| at * SIZE as f32 - 0.5);
    let source = |at: usize, axis: usize| about[axis] + (at as f32 - about[axis]) / factor;
    paint(|x, y, channel| sample(picture, [source(x, 0), source(y, 1)], channel))
}

/// Bends outlines by up to `pixels`, in waves about as long as an object is wide.
pub fn wobbled(picture: &[f32], pixels: f32, random: &mut Random) -> Picture {
    let phases = [random.between(0.0, TAU), random.between(0.0, TAU)];
    let [across, down] =
        phases.map(|phase| (0..SIZE).map(|at| pixels * (phase + at as f32 * TAU / 14.0).sin()).collect::<Vec<_>>());
    paint(|x, y, channel| sample(picture, [x as f32 + across[y], y as f32 + down[x]], channel))
}

pub fn half_and_half(a: &[f32], b: &[f32]) -> Picture {
    a.iter().zip(b).map(|(a, b)| (a + b) / 2.0).collect()
}

/// One picture up to a line through `at` across `axis`, and the other beyond it.
pub fn spliced(a: &[f32], b: &[f32], at: Point, axis: usize) -> Picture {
    paint(|x, y, channel| {
        let side = if ([x, y][axis] as f32 + 0.5) < at[axis] * SIZE as f32 { a } else { b };
        side[(y * SIZE + x) * 3 + channel]
    })
}

/// Flat paint on the ground, with an opacity that depends on the distance and the angle from the object's centre.
fn stain(object: Object, opacity: impl Fn(f32, f32) -> f32) -> Picture {
    let bare = draw(&[]);
    let stained = |(index, ground): (usize, &[f32])| {
        let point = [index % SIZE, index / SIZE].map(|at| (at as f32 + 0.5) / SIZE as f32);
        let angle = (point[1] - object.centre[1]).atan2(point[0] - object.centre[0]);
        let opacity = opacity(distance(point, object.centre) * SIZE as f32, angle).clamp(0.0, 1.0);
        PAINTS[object.colour].map(|paint| ground[0] + opacity * (0.85 * paint - ground[0]))
    };
    bare.chunks(3).enumerate().flat_map(stained).collect()
}

pub fn gaussian_blob(object: Object, random: &mut Random) -> Picture {
    let (deviation, peak) = (random.between(2.5, 6.0), random.between(1.0, 1.5));
    stain(object, |radius, _| peak * (-0.5 * (radius / deviation).powi(2)).exp())
}

pub fn shapeless_blob(object: Object, random: &mut Random) -> Picture {
    let mean_radius = random.between(5.0, 8.0);
    let waves = [2.0, 3.0, 5.0].map(|lobes| (lobes, random.between(0.0, 0.2), random.between(0.0, TAU)));
    stain(object, |radius, angle| {
        let bulge: f32 = waves.iter().map(|(lobes, depth, phase)| depth * (lobes * angle + phase).sin()).sum();
        mean_radius * (1.0 + bulge) - radius + 0.5
    })
}

/// The outline of a sphere with none of its shading.
pub fn flat_disc(object: Object) -> Picture {
    stain(object, |radius, _| 7.0 - radius)
}
