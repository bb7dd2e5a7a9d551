//! Seeded random numbers. The stream is part of the stored formats: a saved seed must always give the same noise.

/// SplitMix64 (Steele et al. 2014).
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    /// A stream named by several numbers, such as a seed and a step. Different names give unrelated streams.
    pub fn new(name: &[u64]) -> Self {
        name.iter().fold(Self(0), |mut stream, &part| Self(Self(stream.bits() ^ part).bits()))
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// Uniform on `[0, 1)`.
    pub fn uniform(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.uniform()
    }

    /// Uniform on `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        (((self.bits() >> 32) * count as u64) >> 32) as usize
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.uniform() < probability
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    pub fn normal(&mut self) -> f32 {
        let mut value = [0.0];
        self.fill_normal(&mut value);
        value[0]
    }

    /// Marsaglia's polar method, in two loops so that neither has a branch that is hard to predict, and the second
    /// vectorises. It uses exact arithmetic alone, so every platform gives the same.
    pub fn fill_normal(&mut self, values: &mut [f32]) {
        let (pairs, odd) = values.as_chunks_mut::<2>();
        let mut last = [[0.0; 2]];
        for pairs in [pairs, &mut last[..odd.len()]] {
            let mut filled = 0;
            while filled < pairs.len() {
                let bits = self.bits();
                let point @ [u, v] = [bits >> 32, bits].map(|half| half as i32 as f32 / (1u32 << 31) as f32);
                pairs[filled] = point;
                filled += usize::from((u * u + v * v > 0.0) & (u * u + v * v < 1.0));
            }
            for [u, v] in pairs {
                let radius_squared = *u * *u + *v * *v;
                let scale = (-2.0 * ln(radius_squared) / radius_squared).sqrt();
                (*u, *v) = (*u * scale, *v * scale);
            }
        }
        odd.copy_from_slice(&last[0][..odd.len()]);
    }
}

/// Of a positive, normal number `2ⁿ·m` with `m` near 1, by the series of `ln m = 2 artanh((m − 1)/(m + 1))`.
#[inline(always)]
fn ln(value: f32) -> f32 {
    let exponent = (value.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((value.to_bits() as i32 - (exponent << 23)) as u32);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = [7.0, 5.0, 3.0, 1.0].iter().fold(2.0 / 9.0, |sum, odd| sum * (ratio * ratio) + 2.0 / odd);
    exponent as f32 * std::f32::consts::LN_2 + ratio * series
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normals_are_those_of_the_polar_method_as_it_is_usually_written() {
        let (mut stream, mut plain) = (Random::new(&[9]), Random::new(&[9]));
        for length in [1, 2, 7, 20_000, 1] {
            let mut values = vec![0.0; length];
            stream.fill_normal(&mut values);
            for pair in values.chunks(2) {
                let points = std::iter::repeat_with(|| plain.bits()).map(|bits| [bits >> 32, bits]);
                let mut points = points.map(|halves| halves.map(|half| half as i32 as f32 / 2f32.powi(31)));
                let [u, v] = points.find(|[u, v]| u * u + v * v < 1.0).unwrap();
                let scale = (-2.0 * (u * u + v * v).ln() / (u * u + v * v)).sqrt();
                assert!(pair.iter().zip([u, v]).all(|(value, along)| (value - along * scale).abs() < 1e-6), "{pair:?}");
            }
        }
    }
}
