//! The exponential of a vector, and SiLU.

use std::f32::consts::LOG2_E;

use super::lanes::Lanes;

/// Its constants, which are made before a loop.
#[derive(Clone, Copy)]
pub struct Exponential<V>([V; 10]);

impl<V: Lanes> Exponential<V> {
    #[inline(always)]
    pub fn new() -> Self {
        // Adding 1.5·2²³ rounds to a whole number and leaves it in the lowest bits; 127 is the exponent's bias.
        let rounder = 12_582_912.0 + 127.0;
        #[expect(clippy::approx_constant, reason = "the fit is near ln 2, and not at it")]
        let [a, b, c, d, e] = [0.001_326_472_7, 0.009_671_513, 0.055_507_336, 0.240_222_42, 0.693_147];
        Self(V::constants([-LOG2_E, -60.0, 60.0, rounder, a, b, c, d, e, 1.0]))
    }

    /// `2ⁿ · 2ᶠ` with `n` whole and `|f| ≤ ½`, the latter by the quintic whose largest relative error is least: 1e-7.
    #[inline(always)]
    pub fn of_two(self, power: V) -> V {
        let [_, least, most, rounder, mut series, coefficients @ ..] = self.0;
        let power = power.max(least).min(most);
        let whole = power.add(rounder);
        let rest = power.sub(whole.sub(rounder));
        for coefficient in coefficients {
            series = series.mul_add(rest, coefficient);
        }
        series.mul(whole.shift_into_exponent())
    }

    /// One over the sigmoid.
    #[inline(always)]
    pub fn over_sigmoid(self, value: V) -> V {
        let [factor, .., one] = self.0;
        self.of_two(value.mul(factor)).add(one)
    }

    #[inline(always)]
    pub fn silu(self, value: V) -> V {
        value.div(self.over_sigmoid(value))
    }
}
