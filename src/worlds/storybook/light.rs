//! The colours of each time of day, and what its light does to the land and to things.

use super::kinds::Time;

pub type Rgb = [f32; 3];

pub const fn rgb(hex: u32) -> Rgb {
    [(hex >> 16) as f32 / 255.0, (hex >> 8 & 255) as f32 / 255.0, (hex & 255) as f32 / 255.0]
}

pub fn mix(from: Rgb, to: Rgb, share: f32) -> Rgb {
    [0, 1, 2].map(|channel| from[channel] + share * (to[channel] - from[channel]))
}

/// From 0 at `start` to 1 at `end`, and level at both.
pub fn ease(start: f32, end: f32, value: f32) -> f32 {
    let share = ((value - start) / (end - start)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Turns a colour by day into the same under some light.
#[derive(Clone, Copy)]
pub struct Tint {
    gain: Rgb,
    lift: Rgb,
}

impl Tint {
    pub const NONE: Self = Self { gain: [1.0; 3], lift: [0.0; 3] };

    /// The tint that turns black and white into these.
    fn between(black: u32, white: u32) -> Self {
        let (lift, white) = (rgb(black), rgb(white));
        Self { gain: [0, 1, 2].map(|channel| white[channel] - lift[channel]), lift }
    }

    pub fn apply(&self, colour: Rgb) -> Rgb {
        [0, 1, 2].map(|channel| colour[channel] * self.gain[channel] + self.lift[channel])
    }

    pub fn towards(&self, other: &Self, share: f32) -> Self {
        Self { gain: mix(self.gain, other.gain, share), lift: mix(self.lift, other.lift, share) }
    }
}

pub struct Light {
    /// Overhead, half way down, and at the horizon.
    sky: [Rgb; 3],
    haze: Rgb,
    land: Tint,
    pub clouds: Tint,
    pub things: Tint,
}

impl Light {
    pub fn of(time: Time) -> Self {
        let (sky, haze, land, clouds, things) = match time {
            Time::Day => ([0x4f9df0, 0x8ccbf7, 0xe0f4fb], 0xb4dcee, [0, 0xffffff], [0, 0xffffff], [0, 0xffffff]),
            Time::Dawn => (
                [0x9aa6e6, 0xe6c3e4, 0xfff0cf],
                0xe2cfe6,
                [0x1c1830, 0xfaeaf0],
                [0x301020, 0xfff0ee],
                [0x0a0610, 0xfff8f8],
            ),
            Time::Sunset => (
                [0x5a4aa0, 0xee7f86, 0xffcf78],
                0xd088a4,
                [0x220e30, 0xf6cec0],
                [0x200030, 0xffb9a4],
                [0x0e0408, 0xfff0e0],
            ),
            Time::Night => (
                [0x0d1440, 0x1e2f70, 0x41609f],
                0x2c4685,
                [0x060e2c, 0x748cbe],
                [0x101840, 0x3d5094],
                [0x06081a, 0xe0e4f8],
            ),
        };
        let [land, clouds, things] = [land, clouds, things].map(|[black, white]| Tint::between(black, white));
        Self { sky: sky.map(rgb), haze: rgb(haze), land, clouds, things }
    }

    /// The sky at row `y` of the usual view.
    pub fn sky(&self, y: f32) -> Rgb {
        mix(mix(self.sky[0], self.sky[1], ease(-6.0, 44.0, y)), self.sky[2], ease(24.0, 68.0, y))
    }

    /// The light on land that is seen through this much haze.
    pub fn land(&self, haze: f32) -> Tint {
        self.land.towards(&Tint { gain: [0.0; 3], lift: self.haze }, haze)
    }
}
