//! The operations that only move values about.

use super::Array;

pub fn frame(pictures: &Array, [height, width]: [usize; 2]) -> Vec<f32> {
    let [rows, _, own_width, channels] = pictures.dims;
    let kept = width.min(own_width) * channels;
    let mut framed = vec![0.0; rows * height * width * channels];
    for (row, framed) in framed.chunks_exact_mut(height * width * channels).enumerate() {
        let lines = pictures.row(row).chunks_exact(own_width * channels);
        for (to, from) in framed.chunks_exact_mut(width * channels).zip(lines) {
            to[..kept].copy_from_slice(&from[..kept]);
        }
    }
    framed
}
