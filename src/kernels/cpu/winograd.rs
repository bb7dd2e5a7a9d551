//! 3×3 convolution as Winograd's F(4×4, 3×3) (Lavin and Gray 2016): `Y = Aᵀ[(G g Gᵀ) ⊙ (Bᵀ d B)]A`.
//! A 4×4 tile of output costs 36 multiplications for each pair of channels, where the direct sum costs 144.

use std::cell::RefCell;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::lanes::{Lanes, vectorised};
use super::quad::Quad;
use super::weights::apply_weights;

/// Points of a transformed tile. Each has its own plane of `tiles × channels` values, and its own matrix product.
pub const PLANES: usize = 36;
/// Tiles transformed at a time: few enough for their planes to stay in the level 2 cache.
const BATCH: usize = 24;
/// A cache line.
const RUN: usize = 16;

/// The points are 0, ±`NEAR`, ±`FAR` and ∞. The usual 1 and 2 would amplify rounding 2.3 times as much.
const NEAR: f32 = 2.0 / 3.0;
const FAR: f32 = 1.0 / NEAR;
const NEAR_2: f32 = NEAR * NEAR;
const FAR_2: f32 = FAR * FAR;
/// Lagrange's factors for those points.
const OF_NEAR: f32 = 0.5 / (NEAR_2 * (NEAR_2 - FAR_2));
const OF_FAR: f32 = 0.5 / (FAR_2 * (FAR_2 - NEAR_2));

thread_local! {
    static SCRATCH: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
}

/// A linear map from `FROM` values to `TO`, applied along both axes of a tile.
trait Transform<V: Lanes, const FROM: usize, const TO: usize>: Copy {
    fn line(self, values: [V; FROM]) -> [V; TO];

    /// Transforms a [`run`] of channels. The two functions say where each point's are read and written.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
    unsafe fn tile(self, from: impl Fn(usize, usize) -> *const f32, to: impl Fn(usize, usize) -> *mut f32) {
        let vectors = run::<V>() / V::COUNT;
        let mut across = [[[MaybeUninit::<V>::uninit(); RUN / Quad::COUNT]; TO]; FROM];
        let mut line = [V::splat(0.0); FROM];
        for y in 0..FROM {
            for vector in 0..vectors {
                for x in 0..FROM {
                    line[x] = unsafe { V::read(from(y, x).add(vector * V::COUNT)) };
                }
                let line = self.line(line);
                for x in 0..TO {
                    across[y][x][vector].write(line[x]);
                }
            }
        }
        for x in 0..TO {
            for vector in 0..vectors {
                for y in 0..FROM {
                    line[y] = unsafe { across[y][x][vector].assume_init() };
                }
                let down = self.line(line);
                for y in 0..TO {
                    unsafe { down[y].write(to(y, x).add(vector * V::COUNT)) };
                }
            }
        }
    }
}

/// Channels transformed together, which share the work of finding their place.
const fn run<V: Lanes>() -> usize {
    if V::COUNT == 1 { 1 } else { RUN }
}

/// For `vectorised`: vectors serve only whole runs.
fn in_runs(channels: usize) -> usize {
    if channels.is_multiple_of(RUN) { RUN } else { 1 }
}

/// `Bᵀ`. It and `Aᵀ` are in every step, so their [constants](Lanes::constants) are made before the loops.
#[derive(Clone, Copy)]
struct Input<V>([V; 5]);
const OF_INPUT: [f32; 5] = [NEAR, FAR, -NEAR_2, -FAR_2, -NEAR_2 - FAR_2];
impl<V: Lanes> Transform<V, 6, 6> for Input<V> {
    #[inline(always)]
    fn line(self, [d0, d1, d2, d3, d4, d5]: [V; 6]) -> [V; 6] {
        let [near, far, less_near_2, less_far_2, less_both] = self.0;
        let (near_even, near_odd) = (d2.mul_add(less_far_2, d4), d1.mul_add(less_far_2, d3).mul(near));
        let (far_even, far_odd) = (d2.mul_add(less_near_2, d4), d1.mul_add(less_near_2, d3).mul(far));
        [
            d2.mul_add(less_both, d0.add(d4)),
            near_even.add(near_odd),
            near_even.sub(near_odd),
            far_even.add(far_odd),
            far_even.sub(far_odd),
            d3.mul_add(less_both, d1.add(d5)),
        ]
    }
}

/// `Aᵀ`
#[derive(Clone, Copy)]
struct Output<V>([V; 6]);
const OF_OUTPUT: [f32; 6] = [NEAR, FAR, NEAR_2, FAR_2, NEAR * NEAR_2, FAR * FAR_2];
impl<V: Lanes> Transform<V, 6, 4> for Output<V> {
    #[inline(always)]
    fn line(self, [m0, m1, m2, m3, m4, m5]: [V; 6]) -> [V; 4] {
        let [near, far, near_2, far_2, near_3, far_3] = self.0;
        let (near_sum, near_gap, far_sum, far_gap) = (m1.add(m2), m1.sub(m2), m3.add(m4), m3.sub(m4));
        [
            m0.add(near_sum).add(far_sum),
            far_gap.mul_add(far, near_gap.mul(near)),
            far_sum.mul_add(far_2, near_sum.mul(near_2)),
            far_gap.mul_add(far_3, near_gap.mul_add(near_3, m5)),
        ]
    }
}

/// `G`
#[derive(Clone, Copy)]
struct Filter;
impl<V: Lanes> Transform<V, 3, 6> for Filter {
    #[inline(always)]
    fn line(self, [g0, g1, g2]: [V; 3]) -> [V; 6] {
        let (near, far) = (g2.scale_add(NEAR_2, g0).scale(OF_NEAR), g2.scale_add(FAR_2, g0).scale(OF_FAR));
        [
            g0,
            g1.scale_add(NEAR * OF_NEAR, near),
            g1.scale_add(-NEAR * OF_NEAR, near),
            g1.scale_add(FAR * OF_FAR, far),
            g1.scale_add(-FAR * OF_FAR, far),
            g2,
        ]
    }
}

/// The 4×4 tiles that cover a batch of pictures, numbered row by row.
#[derive(Clone, Copy)]
struct Tiling {
    rows: usize,
    height: usize,
    width: usize,
}

impl Tiling {
    fn batches(self) -> impl Iterator<Item = Range<usize>> {
        let tiles = self.rows * self.height.div_ceil(4) * self.width.div_ceil(4);
        // Equal batches, so that the last does not stream all the filters for a tile or two.
        let batch = tiles.div_ceil(tiles.div_ceil(BATCH)).next_multiple_of(4);
        (0..tiles).step_by(batch).map(move |first| first..tiles.min(first + batch))
    }

    /// Where each pixel of a tile widened by `margin` starts, or `usize::MAX` outside the picture.
    #[inline(always)]
    fn offsets<const SIDE: usize>(self, tile: usize, channels: usize) -> [[usize; SIDE]; SIDE] {
        let margin = (SIDE - 4) / 2;
        let (across, down) = (self.width.div_ceil(4), self.height.div_ceil(4));
        let (row, top, left) = (tile / (across * down), tile / across % down * 4, tile % across * 4);
        let mut offsets = [[usize::MAX; SIDE]; SIDE];
        for (y, line) in offsets.iter_mut().enumerate() {
            for (x, offset) in line.iter_mut().enumerate() {
                let (y, x) = ((top + y).wrapping_sub(margin), (left + x).wrapping_sub(margin));
                if y < self.height && x < self.width {
                    *offset = ((row * self.height + y) * self.width + x) * channels;
                }
            }
        }
        offsets
    }
}

/// The planes of one batch of tiles.
struct Planes<'a> {
    values: &'a mut [f32],
    stride: usize,
    channels: usize,
}

/// Lends room for some planes of up to so many channels, and gives their stride.
fn with_room(planes: usize, channels: usize, work: impl FnOnce(&mut [f32], usize)) {
    // One cache line more than a plane needs, so that a tile's points fall in different cache sets.
    let stride = BATCH * channels + RUN;
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.resize(scratch.len().max(planes * stride + RUN), 0.0);
        let aligned = scratch.as_ptr().align_offset(RUN * size_of::<f32>());
        work(&mut scratch[aligned..], stride);
    });
}

impl<'a> Planes<'a> {
    fn new(values: &'a mut [f32], stride: usize, channels: usize) -> Self {
        assert!(stride >= BATCH * channels && values.len() >= PLANES * stride);
        Self { values, stride, channels }
    }

    #[inline(always)]
    fn gather<V: Lanes, const SIDE: usize>(
        &mut self,
        transform: impl Transform<V, SIDE, 6>,
        pictures: &[f32],
        tiling: Tiling,
        tiles: Range<usize>,
    ) {
        static ZEROS: [f32; RUN] = [0.0; RUN];
        let (channels, stride) = (self.channels, self.stride);
        assert!(pictures.len() >= tiling.rows * tiling.height * tiling.width * channels && tiles.len() <= BATCH);
        for (slot, tile) in tiles.enumerate() {
            let offsets = tiling.offsets::<SIDE>(tile, channels);
            for channel in (0..channels).step_by(run::<V>()) {
                let (from, to) = (pictures[channel..].as_ptr(), self.values[slot * channels + channel..].as_mut_ptr());
                // SAFETY: the offsets lie inside the pictures, and the slot inside every plane.
                unsafe {
                    transform.tile(
                        #[inline(always)]
                        |y, x| if offsets[y][x] == usize::MAX { ZEROS.as_ptr() } else { from.add(offsets[y][x]) },
                        #[inline(always)]
                        |y, x| to.add((y * 6 + x) * stride),
                    );
                }
            }
        }
    }
}

#[inline(always)]
fn gather_input<V: Lanes>(planes: &mut Planes, pictures: &[f32], tiling: Tiling, tiles: Range<usize>) {
    planes.gather(Input(V::constants(OF_INPUT)), pictures, tiling, tiles);
}

#[inline(always)]
fn scatter_output<V: Lanes>(planes: &Planes, pictures: &mut [f32], tiling: Tiling, tiles: Range<usize>) {
    let (channels, stride, mut outside) = (planes.channels, planes.stride, [0.0; RUN]);
    let (outside, transform) = (outside.as_mut_ptr(), Output(V::constants(OF_OUTPUT)));
    assert!(pictures.len() >= tiling.rows * tiling.height * tiling.width * channels && tiles.len() <= BATCH);
    for (slot, tile) in tiles.enumerate() {
        let offsets = tiling.offsets::<4>(tile, channels);
        for channel in (0..channels).step_by(run::<V>()) {
            let (from, to) = (planes.values[slot * channels + channel..].as_ptr(), pictures[channel..].as_mut_ptr());
            // SAFETY: the slot lies inside every plane, and the offsets inside the pictures.
            unsafe {
                transform.tile(
                    #[inline(always)]
                    |y, x| from.add((y * 6 + x) * stride),
                    #[inline(always)]
                    |y, x| if offsets[y][x] == usize::MAX { outside } else { to.add(offsets[y][x]) },
                );
            }
        }
    }
}

/// Applies a transform across `FROM × FROM` consecutive matrices, and returns `TO × TO` of them.
#[inline(always)]
fn transform_matrices<V: Lanes, const FROM: usize, const TO: usize>(
    transform: impl Transform<V, FROM, TO>,
    from: &[f32],
) -> Vec<f32> {
    // A stretch of each matrix at a time: their starts often share a cache set.
    const STRETCH: usize = 4 * RUN;
    let length = from.len() / (FROM * FROM);
    let mut to = vec![0.0; TO * TO * length];
    let mut staged = [[0.0; STRETCH]; PLANES];
    for start in (0..length).step_by(STRETCH) {
        let (stretch, stage) = (STRETCH.min(length - start), staged.as_flattened_mut().as_mut_ptr());
        for at in (0..stretch).step_by(run::<V>()) {
            // SAFETY: a matrix is whole runs, and the stage has a stretch for each point.
            unsafe {
                transform.tile(
                    #[inline(always)]
                    |y, x| from.as_ptr().add((y * FROM + x) * length + start + at),
                    #[inline(always)]
                    |y, x| stage.add((y * TO + x) * STRETCH + at),
                );
            }
        }
        for (matrix, values) in to.chunks_exact_mut(length).zip(&staged) {
            matrix[start..start + stretch].copy_from_slice(&values[..stretch]);
        }
    }
    to
}

/// From `[3, 3, inputs, outputs]` to `[6, 6, inputs, outputs]`.
pub fn transform_filters(weight: &[f32]) -> Vec<f32> {
    #[inline(always)]
    fn transform<V: Lanes>(weight: &[f32]) -> Vec<f32> {
        transform_matrices::<V, 3, 6>(Filter, weight)
    }
    vectorised!(in_runs(weight.len() / 9), transform(weight))
}

/// Filters of whole numbers become, in each plane, whole multiples of these.
pub fn grains() -> [f32; PLANES] {
    let [near, far] = [OF_NEAR / 9.0, OF_FAR / 4.0].map(f32::abs);
    let line = [1.0, near, near, far, far, 1.0];
    std::array::from_fn(|plane| line[plane / 6] * line[plane % 6])
}

pub fn convolve(input: &[f32], [rows, height, width, inputs]: [usize; 4], filters: &[f32], outputs: usize) -> Vec<f32> {
    let tiling = Tiling { rows, height, width };
    let mut output = vec![0.0; rows * height * width * outputs];
    // Each plane's product takes the place of the plane before it, which is still in the cache.
    with_room(1 + PLANES, inputs.max(outputs), |room, stride| {
        for tiles in tiling.batches() {
            let data = &mut Planes::new(&mut room[stride..], stride, inputs);
            vectorised!(in_runs(inputs), gather_input(data, input, tiling, tiles.clone()));
            for (plane, filter) in filters.chunks_exact(filters.len() / PLANES).enumerate() {
                let (products, rows) = room[plane * stride..].split_at_mut(stride);
                apply_weights(&rows[..tiles.len() * inputs], [inputs, outputs], filter, products);
            }
            let products = &Planes::new(room, stride, outputs);
            vectorised!(in_runs(outputs), scatter_output(products, &mut output, tiling, tiles.clone()));
        }
    });
    output
}

/// The gradient of the 3×3 weight: `Gᵀ[Σ (Bᵀ d B) ⊙ (A dY Aᵀ)]G`.
#[cfg(feature = "cli")]
pub fn weight_gradient(input: &[f32], [rows, height, width, inputs]: [usize; 4], gradient: &[f32]) -> Vec<f32> {
    use super::matmul::Product;

    /// `A`
    #[derive(Clone, Copy)]
    struct OutputAdjoint;
    impl<V: Lanes> Transform<V, 4, 6> for OutputAdjoint {
        #[inline(always)]
        fn line(self, [y0, y1, y2, y3]: [V; 4]) -> [V; 6] {
            let (near_even, near_odd) = (y2.scale_add(NEAR_2, y0), y3.scale_add(NEAR_2, y1));
            let (far_even, far_odd) = (y2.scale_add(FAR_2, y0), y3.scale_add(FAR_2, y1));
            [
                y0,
                near_odd.scale_add(NEAR, near_even),
                near_odd.scale_add(-NEAR, near_even),
                far_odd.scale_add(FAR, far_even),
                far_odd.scale_add(-FAR, far_even),
                y3,
            ]
        }
    }

    /// `Gᵀ`
    #[derive(Clone, Copy)]
    struct FilterAdjoint;
    impl<V: Lanes> Transform<V, 6, 3> for FilterAdjoint {
        #[inline(always)]
        fn line(self, [u0, u1, u2, u3, u4, u5]: [V; 6]) -> [V; 3] {
            let (near, far) = (u1.add(u2).scale(OF_NEAR), u3.add(u4).scale(OF_FAR));
            [
                u0.add(near).add(far),
                u3.sub(u4).scale_add(FAR * OF_FAR, u1.sub(u2).scale(NEAR * OF_NEAR)),
                far.scale_add(FAR_2, near.scale_add(NEAR_2, u5)),
            ]
        }
    }

    #[inline(always)]
    fn gather_gradient<V: Lanes>(planes: &mut Planes, pictures: &[f32], tiling: Tiling, tiles: Range<usize>) {
        planes.gather::<V, 4>(OutputAdjoint, pictures, tiling, tiles);
    }

    #[inline(always)]
    fn untransform<V: Lanes>(filters: &[f32]) -> Vec<f32> {
        transform_matrices::<V, 6, 3>(FilterAdjoint, filters)
    }

    let (tiling, outputs) = (Tiling { rows, height, width }, gradient.len() / (rows * height * width));
    let mut filters = vec![0.0; PLANES * inputs * outputs];
    with_room(2 * PLANES, inputs.max(outputs), |room, stride| {
        let (data, errors) = room.split_at_mut(PLANES * stride);
        let (mut data, mut errors) = (Planes::new(data, stride, inputs), Planes::new(errors, stride, outputs));
        for tiles in tiling.batches() {
            vectorised!(in_runs(inputs), gather_input(&mut data, input, tiling, tiles.clone()));
            vectorised!(in_runs(outputs), gather_gradient(&mut errors, gradient, tiling, tiles.clone()));
            for (plane, filter) in filters.chunks_exact_mut(inputs * outputs).enumerate() {
                Product::summing_outer(inputs, tiles.len(), outputs).run(
                    &data.values[plane * stride..],
                    &errors.values[plane * stride..],
                    filter,
                );
            }
        }
    });
    vectorised!(in_runs(inputs * outputs), untransform(&filters))
}
