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
        self.normal_pair()[0]
    }

    pub fn fill_normal(&mut self, values: &mut [f32]) {
        for pair in values.chunks_mut(2) {
            pair.copy_from_slice(&self.normal_pair()[..pair.len()]);
        }
    }

    /// Marsaglia's polar method. Its one branch depends on exact arithmetic alone, so every platform takes the same.
    fn normal_pair(&mut self) -> [f32; 2] {
        loop {
            let bits = self.bits();
            let [u, v] = [bits >> 32, bits].map(|half| half as i32 as f32 / (1u32 << 31) as f32);
            let radius_squared = u * u + v * v;
            if radius_squared > 0.0 && radius_squared < 1.0 {
                let scale = (-2.0 * radius_squared.ln() / radius_squared).sqrt();
                return [u * scale, v * scale];
            }
        }
    }
}
