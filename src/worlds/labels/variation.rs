//! Mirrored, moved and zoomed copies of pictures, so that a few go further.
//!
//! The network is told how each copy was varied, and sampling tells it of no variation, so none shows in what it draws
//! (Karras et al. 2022, appendix F.2).

use super::folder::Folder;
use crate::random::Random;

/// The numbers that describe a variation.
pub const FEATURES: usize = 4;
/// The standard deviations of a move, as a share of a side, and of a zoom's logarithm.
const MOVE: f32 = 0.06;
const ZOOM: f32 = 0.12;
/// From this many pictures on, a network of ours cannot learn them by heart, and copies would only slow it.
const PLENTY: usize = 10_000;
const FEW: usize = 1000;
/// Pictures of each label that are compared with their mirror images.
const COMPARED: usize = 200;

/// How a folder's pictures are varied. The default leaves them be.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Variety {
    pub mirrors: bool,
    /// The share of pictures that are moved and zoomed.
    pub warps: f32,
}

/// The share of the differences between pictures and their mirror images that they have in common, beyond chance.
/// It is near 1 for arrows that all point left, and near 0 for shoes that point either way.
fn handedness(folder: &Folder, pictures: &[u32]) -> f32 {
    let width = folder.size[0];
    let pictures: Vec<_> = pictures.iter().step_by(pictures.len().div_ceil(COMPARED)).collect();
    let (mut sum, mut squares) = (vec![0.0; folder.levels(0).len()], 0.0);
    for &&picture in &pictures {
        let levels = folder.levels(picture as usize);
        for (at, sum) in sum.iter_mut().enumerate() {
            let x = at / 3 % width;
            let difference = f64::from(levels[at]) - f64::from(levels[at - 3 * x + 3 * (width - 1 - x)]);
            (*sum, squares) = (*sum + difference, squares + difference * difference);
        }
    }
    let agreement = sum.iter().map(|sum| sum * sum).sum::<f64>() - squares;
    (agreement / (squares * pictures.len() as f64).max(1.0)) as f32
}

impl Variety {
    /// Flat drawings are not warped, which would blur them, and nothing is mirrored if some label has a hand.
    pub fn suiting(folder: &Folder) -> Self {
        let catalogue = &folder.catalogue;
        if catalogue.training >= PLENTY {
            return Self::default();
        }
        let all: Vec<_> = (0..catalogue.training as u32).collect();
        let mut groups = (0..catalogue.labels.len()).map(|label| catalogue.taught(label)).chain([&all[..]]);
        let mirrors = groups.all(|pictures| handedness(folder, pictures) < 0.15);
        let warps = if catalogue.training < FEW { 0.7 } else { 0.3 };
        Self { mirrors, warps: if folder.has_photographs() { warps } else { 0.0 } }
    }

    /// A picture as RGB from 0 to 1, and the features of its variation, which are all 0 for none.
    pub fn draw(self, folder: &Folder, picture: usize, random: &mut Random) -> (Vec<f32>, [f32; FEATURES]) {
        if self == Self::default() {
            return (folder.picture(picture), [0.0; FEATURES]);
        }
        let is_mirrored = self.mirrors && random.chance(0.5);
        let warp = if random.chance(self.warps) { [0; 3].map(|_| random.normal()) } else { [0.0; 3] };
        let features = [is_mirrored.into(), warp[0], warp[1], warp[2]];
        (varied(folder.levels(picture), folder.size, features), features)
    }
}

fn varied(levels: &[u8], [width, height]: [usize; 2], [mirror, right, down, zoom]: [f32; FEATURES]) -> Vec<f32> {
    // The two pixels that each one lies between, and how far it is towards the second. Edges run on outwards.
    let sources = |side: usize, shift: f32, direction: f32| -> Vec<([usize; 2], f32)> {
        let last = (side - 1) as f32;
        let source = |at: usize| {
            let from_middle = (at as f32 - last / 2.0 - MOVE * shift * side as f32) * (-ZOOM * zoom).exp();
            let source = (last / 2.0 + direction * from_middle).clamp(0.0, last);
            ([source.floor() as usize, source.ceil() as usize], source.fract())
        };
        (0..side).map(source).collect()
    };
    let (columns, rows) = (sources(width, right, 1.0 - 2.0 * mirror), sources(height, down, 1.0));
    let between = |[first, second]: [f32; 2], share: f32| first + (second - first) * share;
    let mut values = Vec::with_capacity(levels.len());
    for (ys, lower) in rows {
        for &(xs, further) in &columns {
            let along =
                |y: usize, channel: usize| between(xs.map(|x| levels[3 * (y * width + x) + channel].into()), further);
            values.extend([0, 1, 2].map(|channel: usize| between(ys.map(|y| along(y, channel)), lower) / 255.0));
        }
    }
    values
}
