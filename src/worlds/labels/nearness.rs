//! Whether a model's samples are copies of its training pictures.
//!
//! A blurred picture is near every other, so nearness alone proves little. A copy is much nearer to one training picture
//! than to the next few. Real pictures that the model never saw say how often that happens by itself.

use serde::Serialize;

use super::folder::Folder;
use crate::cores;
use crate::evaluation::results::percent;
use crate::picture::Picture;

/// The most samples, and the most real pictures, that are looked up.
pub const MAX_PICTURES: usize = 200;
/// A copy is at most `COPY_RATIO` times as far from the nearest training picture as from the one of this rank.
const RANK: usize = 5;
const COPY_RATIO: f32 = 0.5;
/// The model copies if it has this much greater a share of copies than real pictures have.
const EXCESS: f32 = 0.05;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Distances {
    pub pictures: usize,
    /// The median of the root mean square differences from the nearest training picture, in grey levels.
    pub nearest: f32,
    pub share_of_copies: f32,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Nearness {
    pub samples: Distances,
    /// Of held-out pictures or, if there are none, of training pictures from the others.
    pub real: Distances,
    pub real_are_held_out: bool,
    pub copies: bool,
}

fn distance(first: &[u8], second: &[u8]) -> f32 {
    let squares: u32 = first.iter().zip(second).map(|(&a, &b)| u32::from(a.abs_diff(b)).pow(2)).sum();
    (squares as f32 / first.len() as f32).sqrt()
}

/// Each picture comes with the training picture that it is, if any. A mirror image counts as the picture itself.
fn distances(folder: &Folder, pictures: Vec<(&[u8], Option<usize>)>) -> Distances {
    let look_up = |(levels, own): (&[u8], Option<usize>)| {
        let lines = levels.as_chunks::<3>().0.chunks(folder.size[0]);
        let mirrored: Vec<_> = lines.flat_map(|line| line.iter().rev().flatten().copied()).collect();
        let others =
            (0..folder.catalogue.training).filter(|&other| Some(other) != own).map(|other| folder.levels(other));
        let mut found: Vec<_> = others.map(|other| distance(levels, other).min(distance(&mirrored, other))).collect();
        found.sort_by(f32::total_cmp);
        let [nearest, further] =
            [0, RANK - 1].map(|rank| found.get(rank).or(found.last()).copied().unwrap_or_default());
        (nearest, nearest <= COPY_RATIO * further)
    };
    let (mut nearest, are_copies): (Vec<_>, Vec<_>) = cores::map(pictures, look_up).into_iter().unzip();
    nearest.sort_by(f32::total_cmp);
    let share_of_copies = are_copies.iter().filter(|&&is_copy| is_copy).count() as f32 / nearest.len() as f32;
    Distances { pictures: nearest.len(), nearest: nearest[nearest.len() / 2], share_of_copies }
}

impl Nearness {
    pub fn of(samples: &[Picture], folder: &Folder) -> Self {
        let (held_out, training) = (folder.catalogue.held_out(), 0..folder.catalogue.training);
        let real_are_held_out = !held_out.is_empty();
        let real = if real_are_held_out { held_out } else { training };
        let real = real.clone().step_by(real.len().div_ceil(MAX_PICTURES)).map(|it| (folder.levels(it), Some(it)));
        let real = distances(folder, real.collect());
        let samples = distances(folder, samples.iter().map(|sample| (&sample.rgb[..], None)).collect());
        Self { copies: samples.share_of_copies > real.share_of_copies + EXCESS, samples, real, real_are_held_out }
    }

    pub fn summary(&self) -> String {
        let real = if self.real_are_held_out { "held-out pictures" } else { "training pictures, each from the others" };
        let row = |name: &str, Distances { pictures, nearest, share_of_copies }: &Distances| {
            format!("| {pictures} {name} | {nearest:.1} | {} |\n", percent(*share_of_copies))
        };
        format!(
            "| Pictures | From the nearest training picture, in grey levels | Copies, % |\n|---|---|---|\n{}{}\n{}\n",
            row("samples", &self.samples),
            row(real, &self.real),
            match self.copies {
                true => "**The model copies its training pictures.** Train it for less time, or on more pictures.",
                false => "The samples are not copies of the training pictures.",
            }
        )
    }
}
