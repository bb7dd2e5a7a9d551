//! How each shape looks, taken from the renderer, and the search for the pose in which it best explains a patch.

use std::array;
use std::sync::LazyLock;

use super::chroma::tone;
use super::patch::{Patch, SIDE, mix};
use crate::worlds::scenes::render::{GROUND, PAINTS};
use crate::worlds::scenes::scene::{SHAPES, SIZE};
use crate::worlds::scenes::sprite::{Fragment, Sprite};

/// Perspective changes a shape's size and look, so each is traced at these pixels, across and down.
const VIEWS: [usize; 8] = [11, 17, 23, 29, 35, 41, 47, 53];

type Tracing = Box<[[Fragment; SIDE]; SIDE]>;

static TRACINGS: LazyLock<[[[Tracing; SHAPES.len()]; VIEWS.len()]; VIEWS.len()]> =
    LazyLock::new(|| VIEWS.map(|y| VIEWS.map(|x| array::from_fn(|shape| trace(shape, [x, y])))));

fn trace(shape: usize, centre: [usize; 2]) -> Tracing {
    let mut tracing = Tracing::default();
    Sprite::new(shape, centre.map(|pixel| pixel as f32 / SIZE as f32), SIZE).fragments(|column, row, fragment| {
        tracing[row + SIDE / 2 - centre[1]][column + SIDE / 2 - centre[0]] = fragment;
    });
    tracing
}

/// Guidance pushes pixels away from the ground until they clip, which changes the shading. This is the furthest.
const VIVID_CONTRAST: f32 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Pose {
    /// In pixels, across and down.
    pub shift: [f32; 2],
    pub size: f32,
    /// How much taller, and as much narrower. It is kept small, or a stretched sphere would pass for a cylinder.
    stretch: f32,
    /// The variance of a blur, in square pixels. Slightly negative, it undoes the blur of interpolation.
    pub softness: f32,
    /// From the rendered contrast at 0 to [`VIVID_CONTRAST`] at 1.
    vividness: f32,
}

/// A part of the pose, the first step in searching along it, and its bounds.
type Freedom = (fn(&mut Pose) -> &mut f32, f32, [f32; 2]);

const FREEDOMS: [Freedom; 6] = [
    (|pose| &mut pose.shift[0], 2.0, [-6.0, 6.0]),
    (|pose| &mut pose.shift[1], 2.0, [-6.0, 6.0]),
    (|pose| &mut pose.size, 0.1, [0.7, 1.3]),
    (|pose| &mut pose.stretch, 0.08, [-0.04, 0.04]),
    (|pose| &mut pose.softness, 1.0, [-0.4, 2.0]),
    (|pose| &mut pose.vividness, 1.0, [0.0, 1.0]),
];

impl Pose {
    const REST: Self = Self { shift: [0.0; 2], size: 1.0, stretch: 0.0, softness: 0.0, vividness: 0.0 };

    fn place(self, patch: &Patch) -> Patch {
        patch.warped(self.shift, [self.size * (1.0 - self.stretch), self.size * (1.0 + self.stretch)])
    }
}

/// The tones of one shape in one colour, centred in a patch.
pub struct Template {
    shape: usize,
    coverage: Patch,
    /// As rendered and vivid, each with a softness of 0, 1 and 2.
    tones: [[Patch; 3]; 2],
}

/// A template in the pose that best explains what was seen.
pub struct Fit {
    pub shape: usize,
    pub pose: Pose,
    pub tones: Patch,
    pub coverage: Patch,
    /// The least-squares factor from `tones` to what was seen.
    pub strength: f32,
    /// By how much the fit lowers the sum of squares of what was seen.
    pub explained: f32,
}

impl Template {
    /// The shape as it looks at about the pixel `near`.
    pub fn new(colour: usize, shape: usize, near: [usize; 2]) -> Self {
        let [x, y] = near.map(|pixel| VIEWS.windows(2).filter(|pair| 2 * pixel > pair[0] + pair[1]).count());
        let part = |of: &dyn Fn(Fragment) -> f32| Patch(TRACINGS[y][x][shape].map(|row| row.map(of)));
        let rendered = part(&|fragment| fragment.tone);
        let vivid = part(&|fragment| {
            let pushed = |channel: usize| {
                let painted = fragment.tone * PAINTS[colour][channel] + fragment.gloss;
                (GROUND[channel] + VIVID_CONTRAST * (painted - fragment.coverage * GROUND[channel])).clamp(0.0, 1.0)
            };
            tone(array::from_fn(pushed), colour)
        });
        // At equal norm, a fit's strength means the same at any vividness.
        let norm_ratio = (rendered.dot(&rendered) / vivid.dot(&vivid)).sqrt();
        let tones = [rendered, vivid.map(|tone| tone * norm_ratio)].map(|sharp| {
            let soft = sharp.blurred();
            let softer = soft.blurred();
            [sharp, soft, softer]
        });
        Self { shape, coverage: part(&|fragment| fragment.coverage), tones }
    }

    /// Coordinate descent, once for each of `step_sizes`, which are fractions of the first steps.
    /// Only pixels where `visible` is 1 count, and `seen` must be 0 elsewhere.
    pub fn fit(&self, seen: &Patch, visible: &Patch, step_sizes: &[f32]) -> Fit {
        let regress = |tones: &Patch| {
            let overlap = tones.dot(seen);
            let strength = overlap / tones.energy(visible).max(f32::EPSILON);
            (strength, strength * overlap)
        };
        let (mut pose, mut explained) = (Pose::REST, regress(&self.posed(Pose::REST)).1);
        for size in step_sizes {
            for (part, first_step, [low, high]) in FREEDOMS {
                let mut improves = |direction: f32| {
                    let mut next = pose;
                    *part(&mut next) = (*part(&mut next) + direction * size * first_step).clamp(low, high);
                    let score = if next == pose { explained } else { regress(&self.posed(next)).1 };
                    let better = score > explained;
                    if better {
                        (pose, explained) = (next, score);
                    }
                    better
                };
                if let Some(direction) = [1.0, -1.0].into_iter().find(|&direction| improves(direction)) {
                    while improves(direction) {}
                }
            }
        }
        let (tones, coverage) = (self.posed(pose), pose.place(&self.coverage));
        Fit { shape: self.shape, pose, strength: regress(&tones).0, tones, coverage, explained }
    }

    fn posed(&self, pose: Pose) -> Patch {
        let level = usize::from(pose.softness > 1.0);
        let beyond = pose.softness - level as f32;
        let [rendered, vivid] = &self.tones;
        pose.place(&Patch::from_fn(|column, row| {
            let soften =
                |levels: &[Patch; 3]| mix(levels[level].0[row][column], levels[level + 1].0[row][column], beyond);
            mix(soften(rendered), soften(vivid), pose.vividness)
        }))
    }
}
