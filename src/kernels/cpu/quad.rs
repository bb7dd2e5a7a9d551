//! Four lanes, which every target has. They alone also hold whole numbers, for `rounded.rs`.

pub use target::Quad;

#[cfg(target_arch = "wasm32")]
mod target {
    use std::arch::wasm32::*;

    use crate::kernels::cpu::lanes::{Lanes, binary_operations};

    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Quad(v128);

    impl Lanes for Quad {
        const COUNT: usize = 4;
        const BLOCK_ROWS: usize = 4;

        #[inline(always)]
        fn splat(value: f32) -> Self {
            Self(f32x4_splat(value))
        }

        binary_operations! {
            add = f32x4_add; sub = f32x4_sub; mul = f32x4_mul; div = f32x4_div; min = f32x4_pmin; max = f32x4_pmax;
        }

        #[cfg(target_feature = "relaxed-simd")]
        #[inline(always)]
        fn mul_add(self, factor: Self, sum: Self) -> Self {
            Self(f32x4_relaxed_madd(self.0, factor.0, sum.0))
        }

        #[inline(always)]
        fn shift_into_exponent(self) -> Self {
            Self(i32x4_shl(self.0, 23))
        }
    }

    impl Quad {
        #[inline(always)]
        pub fn sqrt(self) -> Self {
            Self(f32x4_sqrt(self.0))
        }

        #[inline(always)]
        pub fn transpose([Self(a), Self(b), Self(c), Self(d)]: [Self; 4]) -> [Self; 4] {
            let (ab_low, ab_high) = (i32x4_shuffle::<0, 4, 1, 5>(a, b), i32x4_shuffle::<2, 6, 3, 7>(a, b));
            let (cd_low, cd_high) = (i32x4_shuffle::<0, 4, 1, 5>(c, d), i32x4_shuffle::<2, 6, 3, 7>(c, d));
            [
                Self(i64x2_shuffle::<0, 2>(ab_low, cd_low)),
                Self(i64x2_shuffle::<1, 3>(ab_low, cd_low)),
                Self(i64x2_shuffle::<0, 2>(ab_high, cd_high)),
                Self(i64x2_shuffle::<1, 3>(ab_high, cd_high)),
            ]
        }

        /// The lowest 16 bits of each lane, under those of `high`.
        #[inline(always)]
        pub fn pair_with(self, high: Self) -> Self {
            Self(i16x8_shuffle::<0, 9, 2, 11, 4, 13, 6, 15>(self.0, i32x4_shl(high.0, 16)))
        }

        /// Adds the dot product of each two pairs to a whole number.
        #[inline(always)]
        pub fn dot_add(self, pairs: Self, sum: Self) -> Self {
            Self(i32x4_add(i32x4_dot_i16x8(self.0, pairs.0), sum.0))
        }

        #[inline(always)]
        pub fn to_floats(self) -> Self {
            Self(f32x4_convert_i32x4(self.0))
        }
    }
}

/// The same, as loops that the compiler turns into NEON or SSE2.
#[cfg(not(target_arch = "wasm32"))]
mod target {
    use std::array::from_fn;
    use std::ops::{Add, Div, Mul, Sub};

    use crate::kernels::cpu::lanes::{Lanes, binary_operations};

    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Quad([f32; 4]);

    #[inline(always)]
    fn each(operation: impl Fn(f32, f32) -> f32) -> impl Fn([f32; 4], [f32; 4]) -> [f32; 4] {
        move |a, b| [operation(a[0], b[0]), operation(a[1], b[1]), operation(a[2], b[2]), operation(a[3], b[3])]
    }

    impl Lanes for Quad {
        const COUNT: usize = 4;
        const BLOCK_ROWS: usize = 6;

        #[inline(always)]
        fn splat(value: f32) -> Self {
            Self([value; 4])
        }

        binary_operations! {
            add = each(f32::add); sub = each(f32::sub); mul = each(f32::mul); div = each(f32::div);
            min = each(f32::min); max = each(f32::max);
        }

        #[inline(always)]
        fn shift_into_exponent(self) -> Self {
            Self(self.0.map(|lane| f32::from_bits(lane.to_bits() << 23)))
        }
    }

    impl Quad {
        pub fn sqrt(self) -> Self {
            Self(self.0.map(f32::sqrt))
        }

        #[inline(always)]
        pub fn transpose(square: [Self; 4]) -> [Self; 4] {
            from_fn(|line| Self(square.map(|quad| quad.0[line])))
        }

        pub fn pair_with(self, high: Self) -> Self {
            Self(from_fn(|lane| f32::from_bits(self.0[lane].to_bits() & 0xffff | high.0[lane].to_bits() << 16)))
        }

        pub fn dot_add(self, pairs: Self, sum: Self) -> Self {
            Self(from_fn(|lane| {
                let [a, b, sum] = [self, pairs, sum].map(|it| it.0[lane].to_bits().cast_signed());
                let dot = i32::from(a as i16) * i32::from(b as i16) + (a >> 16) * (b >> 16);
                f32::from_bits(sum.wrapping_add(dot).cast_unsigned())
            }))
        }

        pub fn to_floats(self) -> Self {
            Self(self.0.map(|lane| lane.to_bits().cast_signed() as f32))
        }
    }
}
