//! The exponential of a vector, and SiLU.

use std::f32::consts::{LN_2, LOG2_E};

use super::lanes::Lanes;

/// Its constants, which are made before a loop.
#[derive(Clone, Copy)]
pub struct Exponential<V>([V; 10]);

impl<V: Lanes> Exponential<V> {
    #[inline(always)]
    pub fn new() -> Self {
        // Adding 1.5·2²³ rounds to a whole number and leaves it in the lowest bits; 127 is the exponent's bias.
        let rounder = 12_582_912.0 + 127.0;
        let [a, b, c, d] = [LN_2.powi(5) / 120.0, LN_2.powi(4) / 24.0, LN_2.powi(3) / 6.0, LN_2.powi(2) / 2.0];
        Self(V::constants([-LOG2_E, -60.0, 60.0, rounder, a, b, c, d, LN_2, 1.0]))
    }

    /// `2ⁿ · 2ᶠ` with `n` whole and `|f| ≤ ½`, the latter by its Taylor series: good to 3 parts in a million.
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
