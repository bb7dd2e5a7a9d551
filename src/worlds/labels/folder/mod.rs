//! A catalogue's pictures, in memory at one size.

mod colour;
mod decode;
mod framing;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

pub use self::framing::SIDES;
use super::catalogue::Catalogue;
use crate::files;
use crate::networks::Pixels;

/// All the pictures stay in memory, at three bytes a pixel.
const MAX_BYTES: usize = 8 << 30;
/// The size is chosen from this many pictures, evenly spread.
const SIZED_PICTURES: usize = 63;
/// Pictures that are looked at to tell photographs from drawings.
const LOOKED_AT: usize = 200;

pub struct Folder {
    pub catalogue: Catalogue,
    /// Width and height.
    pub size: [usize; 2],
    /// How many pictures had another shape, and were padded or cropped.
    pub reshaped: usize,
    /// Whether most pictures were enlarged pixel art, where the size was chosen from them.
    pub is_pixel_art: bool,
    /// A SHA-256 of the training pictures' files.
    pub digest: String,
    rgb: Vec<u8>,
}

impl Folder {
    /// With no `size`, it is chosen from the pictures. Those of another shape are kept whole, or with `crop` cut.
    pub fn load(catalogue: Catalogue, size: Option<[usize; 2]>, crop: bool) -> Result<Self> {
        let (count, paths) = (catalogue.paths.len(), || catalogue.paths.iter().map(PathBuf::as_path));
        let check_memory = |[width, height]: [usize; 2]| {
            let gibibytes = (count * 3 * width * height) as f64 / f64::from(1 << 30);
            ensure!(
                count * 3 * width * height <= MAX_BYTES,
                "{count} pictures at {width}×{height} take {gibibytes:.1} GiB, and the limit is 8: choose a smaller --size"
            );
            Ok(())
        };
        size.map_or(Ok(()), check_memory)?;
        // Headers first, so that one picture past the limit does not wait for all the others to be decoded.
        decode::each(paths().map(|path| (path, ())), |path, ()| decode::check_header(path))?;
        let measured = if size.is_some() { 0 } else { catalogue.training };
        let measured = paths().take(measured).step_by(catalogue.training.div_ceil(SIZED_PICTURES));
        let sizes = decode::each(measured.map(|path| (path, ())), |path, ()| {
            Ok(framing::own_size(&decode::picture(&files::read(path)?)?))
        })?;
        let is_pixel_art = 2 * sizes.iter().filter(|(_, is_art)| *is_art).count() > sizes.len();
        let size =
            size.unwrap_or_else(|| framing::usual_size(sizes.iter().map(|(size, _)| *size).collect(), is_pixel_art));
        check_memory(size)?;

        let mut rgb = vec![0; count * 3 * size[0] * size[1]];
        let outcomes = decode::each(paths().zip(rgb.chunks_exact_mut(3 * size[0] * size[1])), |path, place| {
            let bytes = files::read(path)?;
            let (picture, is_reshaped) = framing::frame(&decode::picture(&bytes)?, size, crop);
            place.copy_from_slice(&picture);
            Ok((is_reshaped, Sha256::digest(bytes)))
        })?;
        let reshaped = outcomes.iter().filter(|(is_reshaped, _)| *is_reshaped).count();
        let digest = outcomes[..catalogue.training].iter().fold(Sha256::new(), |sum, (_, own)| sum.chain_update(own));
        Ok(Self { catalogue, size, reshaped, is_pixel_art, digest: hex::encode(digest.finalize()), rgb })
    }

    /// RGB, from 0 to 255.
    pub fn levels(&self, picture: usize) -> &[u8] {
        let length = 3 * self.size[0] * self.size[1];
        &self.rgb[picture * length..][..length]
    }

    /// RGB, from 0 to 1.
    pub fn picture(&self, picture: usize) -> Vec<f32> {
        self.levels(picture).iter().map(|&level| f32::from(level) / 255.0).collect()
    }

    /// In a drawing most pixels are exactly like the next, and in a photograph few are. Blank backgrounds do not count.
    pub fn has_photographs(&self) -> bool {
        let count = self.catalogue.training;
        let (mut alike, mut unlike) = (0, 0);
        for picture in (0..count).step_by(count.div_ceil(LOOKED_AT)) {
            let pixels = self.levels(picture).as_chunks::<3>().0;
            for pair in pixels.windows(2).filter(|pair| pair[0] != pixels[0]) {
                *(if pair[0] == pair[1] { &mut alike } else { &mut unlike }) += 1;
            }
        }
        !self.is_pixel_art && unlike > 3 * alike
    }

    pub fn pixels(&self) -> Pixels {
        let mean = |power| {
            self.rgb.iter().map(|&level| u64::from(level).pow(power)).sum::<u64>() as f64 / self.rgb.len() as f64
        };
        let (ground, variance) = (mean(1), mean(2) - mean(1).powi(2));
        Pixels { ground: (ground / 255.0) as f32, spread: ((2.0 * variance.max(0.0).sqrt() / 255.0) as f32).max(0.05) }
    }
}
