//! Writes a pipeline as one compact file.

use super::file::{Description, FORMAT, Header, read};
use super::unet::UNet;
use crate::kernels::cpu::Simd;
use crate::networks::{FileError, Origin, fingerprint, precision};
use crate::sampling::Defaults;

/// A smaller matrix keeps 16 bits. That costs little, and spares the layers that touch the pixels.
const SMALL: usize = 1 << 13;

/// The file with its large matrices in that many bits, and with its known answer. `change` edits its defaults.
pub async fn convert(
    bytes: &[u8],
    bits: u8,
    origin: Origin,
    change: impl Fn(Defaults) -> Result<Defaults, FileError>,
) -> Result<Vec<u8>, FileError> {
    let (mut header, mut weights) = read(bytes)?;
    let Description { config, plan, .. } = header.describe().map_err(FileError::Unsupported)?;
    let mut stored = Vec::new();
    let keep = &mut |name: &str, dims: &[usize]| {
        let matrix = weights.read(name, dims)?;
        let is_kept = matrix.values.len() < SMALL || name.contains("_embedding.");
        stored.extend(precision::encode(name, &matrix, if is_kept { 16 } else { bits }));
        Ok(matrix)
    };
    UNet::new(config, plan, &Simd, keep).and_then(|_| weights.finish()).map_err(FileError::Unsupported)?;
    let write = |header: &Header| FORMAT.assemble(header, stored.iter().map(|tensor| (&*tensor.name, tensor.view())));
    let rounded = super::network::open(&write(&header), &[], Box::new(Simd))?;
    header.known_answer = fingerprint::of_foreign(&rounded.network).await.expect("the CPU answers");
    let defaults = change(rounded.defaults)?;
    if let Some(fault) = defaults.fault().or_else(|| rounded.vocabulary.fault(&defaults)) {
        return Err(FileError::Unsupported(fault.into()));
    }
    header.sampling = Some(defaults);
    header.origins.push(origin);
    Ok(write(&header))
}
