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

    /// For use in a loop. V8 would build a constant that it can see anew at every turn, in three instructions.
    #[inline(always)]
    fn constants<const COUNT: usize>(values: [f32; COUNT]) -> [Self; COUNT] {
        let (values, mut vectors) = (std::hint::black_box(values), [Self::splat(0.0); COUNT]);
        for (vector, value) in vectors.iter_mut().zip(values) {
            *vector = Self::splat(value);
        }
        vectors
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
pub(super) use binary_operations;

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
        use $crate::kernels::cpu::{lanes, quad};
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
            channels if usize::is_multiple_of(channels, 4) => $kernel::<quad::Quad>($($argument),*),
            _ => $kernel::<lanes::Single>($($argument),*),
        }
    }};
}
pub(super) use vectorised;
