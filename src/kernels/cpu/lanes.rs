//! One vector of floats, for each instruction set. The kernels are generic over it and enter through [`vectorised`].

pub trait Lanes: Copy {
    const COUNT: usize;
    /// Rows in a matrix product's block of accumulators: as many as the registers hold.
    const BLOCK_ROWS: usize;
    /// Vectors in each of those rows.
    const BLOCK_VECTORS: usize = 2;

    fn splat(value: f32) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn div(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    /// Moves the lowest bits of each lane into its exponent field.
    fn shift_into_exponent(self) -> Self;

    /// `self · factor + sum`
    #[inline(always)]
    fn mul_add(self, factor: Self, sum: Self) -> Self {
        self.mul(factor).add(sum)
    }

    #[inline(always)]
    fn scale_add(self, factor: f32, sum: Self) -> Self {
        self.mul_add(Self::splat(factor), sum)
    }

    #[inline(always)]
    fn scale(self, factor: f32) -> Self {
        self.mul(Self::splat(factor))
    }

    /// # Safety
    /// `COUNT` floats must be readable at `from`.
    #[inline(always)]
    unsafe fn read(from: *const f32) -> Self {
        unsafe { from.cast::<Self>().read_unaligned() }
    }

    /// # Safety
    /// `COUNT` floats must be writable at `to`.
    #[inline(always)]
    unsafe fn write(self, to: *mut f32) {
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }

    #[inline(always)]
    fn load(values: &[f32], at: usize) -> Self {
        // SAFETY: the slice has just been checked to hold one vector.
        unsafe { Self::read(values[at..at + Self::COUNT].as_ptr()) }
    }

    #[inline(always)]
    fn store(self, values: &mut [f32], at: usize) {
        // SAFETY: the slice has just been checked to hold one vector.
        unsafe { self.write(values[at..at + Self::COUNT].as_mut_ptr()) }
    }

    #[cfg(feature = "cli")]
    #[inline(always)]
    fn add_to(self, values: &mut [f32], at: usize) {
        self.add(Self::load(values, at)).store(values, at);
    }

    /// `2ⁿ · 2ᶠ` with `n` whole and `|f| ≤ ½`, the latter by its Taylor series: good to 3 parts in a million.
    #[inline(always)]
    fn exp(self) -> Self {
        // Adding 1.5·2²³ rounds to a whole number and leaves it in the lowest bits; 127 is the exponent's bias.
        let rounder = Self::splat(12_582_912.0 + 127.0);
        let power = self.scale(std::f32::consts::LOG2_E).max(Self::splat(-60.0)).min(Self::splat(60.0));
        let whole = power.add(rounder);
        let rest = power.sub(whole.sub(rounder)).scale(std::f32::consts::LN_2);
        let mut series = Self::splat(1.0 / 120.0);
        for coefficient in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
            series = series.mul_add(rest, Self::splat(coefficient));
        }
        series.mul(whole.shift_into_exponent())
    }

    #[cfg(feature = "cli")]
    #[inline(always)]
    fn sigmoid(self) -> Self {
        let one = Self::splat(1.0);
        one.div(one.add(self.scale(-1.0).exp()))
    }
}

macro_rules! binary_operations {
    ($($name:ident = $operation:expr;)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe, reason = "only some instruction sets need it")]
        fn $name(self, other: Self) -> Self {
            // SAFETY: `vectorised` checks the instruction set before it names this type.
            Self(unsafe { $operation(self.0, other.0) })
        }
    )*};
}

/// A single lane: for channel counts that fill no vector.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Single(f32);

impl Lanes for Single {
    const COUNT: usize = 1;
    const BLOCK_ROWS: usize = 4;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(value)
    }

    binary_operations! {
        add = std::ops::Add::add; sub = std::ops::Sub::sub; mul = std::ops::Mul::mul; div = std::ops::Div::div;
        min = f32::min; max = f32::max;
    }

    #[inline(always)]
    fn shift_into_exponent(self) -> Self {
        Self(f32::from_bits(self.0.to_bits() << 23))
    }
}

#[cfg(target_arch = "x86_64")]
pub mod avx {
    use std::arch::x86_64::*;

    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Avx(__m256);

    // SAFETY, throughout: `vectorised` checks for AVX2 and FMA before it names this type.
    impl super::Lanes for Avx {
        const COUNT: usize = 8;
        const BLOCK_ROWS: usize = 6;

        #[inline(always)]
        fn splat(value: f32) -> Self {
            Self(unsafe { _mm256_set1_ps(value) })
        }

        binary_operations! {
            add = _mm256_add_ps; sub = _mm256_sub_ps; mul = _mm256_mul_ps; div = _mm256_div_ps;
            min = _mm256_min_ps; max = _mm256_max_ps;
        }

        #[inline(always)]
        fn mul_add(self, factor: Self, sum: Self) -> Self {
            Self(unsafe { _mm256_fmadd_ps(self.0, factor.0, sum.0) })
        }

        #[inline(always)]
        fn shift_into_exponent(self) -> Self {
            Self(unsafe { _mm256_castsi256_ps(_mm256_slli_epi32::<23>(_mm256_castps_si256(self.0))) })
        }
    }

    #[target_feature(enable = "avx2,fma")]
    pub fn enabled<Output>(work: impl FnOnce() -> Output) -> Output {
        work()
    }
}

#[cfg(target_arch = "x86_64")]
pub mod avx512 {
    use std::arch::x86_64::*;

    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Avx512(__m512);

    // SAFETY, throughout: `vectorised` checks for AVX-512 before it names this type.
    impl super::Lanes for Avx512 {
        const COUNT: usize = 16;
        const BLOCK_ROWS: usize = 6;
        const BLOCK_VECTORS: usize = 4;

        #[inline(always)]
        fn splat(value: f32) -> Self {
            Self(unsafe { _mm512_set1_ps(value) })
        }

        binary_operations! {
            add = _mm512_add_ps; sub = _mm512_sub_ps; mul = _mm512_mul_ps; div = _mm512_div_ps;
            min = _mm512_min_ps; max = _mm512_max_ps;
        }

        #[inline(always)]
        fn mul_add(self, factor: Self, sum: Self) -> Self {
            Self(unsafe { _mm512_fmadd_ps(self.0, factor.0, sum.0) })
        }

        #[inline(always)]
        fn shift_into_exponent(self) -> Self {
            Self(unsafe { _mm512_castsi512_ps(_mm512_slli_epi32::<23>(_mm512_castps_si512(self.0))) })
        }
    }

    #[target_feature(enable = "avx512f")]
    pub fn enabled<Output>(work: impl FnOnce() -> Output) -> Output {
        work()
    }
}

/// Four lanes, which every target has.
#[cfg(target_arch = "wasm32")]
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Quad(std::arch::wasm32::v128);

#[cfg(target_arch = "wasm32")]
const _: () = {
    use std::arch::wasm32::*;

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
};

/// Four lanes, which the compiler turns into NEON or SSE2.
#[cfg(not(target_arch = "wasm32"))]
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Quad([Single; 4]);

#[cfg(not(target_arch = "wasm32"))]
const _: () = {
    #[inline(always)]
    fn each(operation: impl Fn(Single, Single) -> Single) -> impl Fn([Single; 4], [Single; 4]) -> [Single; 4] {
        move |a, b| [operation(a[0], b[0]), operation(a[1], b[1]), operation(a[2], b[2]), operation(a[3], b[3])]
    }

    impl Lanes for Quad {
        const COUNT: usize = 4;
        const BLOCK_ROWS: usize = 6;

        #[inline(always)]
        fn splat(value: f32) -> Self {
            Self([Single(value); 4])
        }

        binary_operations! {
            add = each(Single::add); sub = each(Single::sub); mul = each(Single::mul); div = each(Single::div);
            min = each(Single::min); max = each(Single::max);
        }

        #[inline(always)]
        fn shift_into_exponent(self) -> Self {
            Self(self.0.map(Single::shift_into_exponent))
        }
    }
};

/// Makes a closure `FnOnce` and no more. Any other is called through a shim that may not be inlined, and the kernel is
/// then compiled without the instruction set, and runs 20 times slower.
#[cfg(target_arch = "x86_64")]
pub fn once<Output, Work: FnOnce() -> Output>(work: Work) -> Work {
    work
}

/// `vectorised!(channels, kernel(arguments))` calls `kernel::<V>` with the widest vector that this processor has and
/// that divides `channels`. The kernel, and all that it calls with `V`, must be `#[inline(always)]`.
macro_rules! vectorised {
    ($channels:expr, $kernel:ident($($argument:expr),* $(,)?)) => {{
        use $crate::kernels::cpu::lanes;
        match $channels {
            #[cfg(target_arch = "x86_64")]
            channels if usize::is_multiple_of(channels, 16) && is_x86_feature_detected!("avx512f") => {
                let work = lanes::once(#[inline(always)] || $kernel::<lanes::avx512::Avx512>($($argument),*));
                // SAFETY: the feature has just been detected.
                unsafe { lanes::avx512::enabled(work) }
            }
            #[cfg(target_arch = "x86_64")]
            channels if usize::is_multiple_of(channels, 8)
                && is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("fma") =>
            {
                let work = lanes::once(#[inline(always)] || $kernel::<lanes::avx::Avx>($($argument),*));
                // SAFETY: both features have just been detected.
                unsafe { lanes::avx::enabled(work) }
            }
            channels if usize::is_multiple_of(channels, 4) => $kernel::<lanes::Quad>($($argument),*),
            _ => $kernel::<lanes::Single>($($argument),*),
        }
    }};
}
pub(super) use vectorised;
