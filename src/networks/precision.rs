//! Matrices as the tensors of a safetensors file, in 32 bits a value or in as few as 4.

use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

/// No matrix of a network is larger, so a small file cannot unpack into a huge one.
const MAX_VALUES: usize = 1 << 26;
/// Ends the name of the tensor that holds a rounded matrix's scales.
pub const SCALES: &str = ":scales";

#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    pub shape: [usize; 2],
    pub values: Vec<f32>,
}

pub struct Stored {
    pub name: String,
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl Stored {
    pub fn view(&self) -> TensorView<'_> {
        TensorView::new(self.dtype, self.shape.clone(), &self.bytes).expect("the bytes fill the shape")
    }
}

/// Up to 8 bits, each value is a whole number of its column's scale. Those numbers are a byte each, and deflated:
/// most are small, so that takes less room than packing them.
pub fn encode(name: &str, Matrix { shape, values }: &Matrix, bits: u8) -> Vec<Stored> {
    let plain = |dtype, bytes| vec![Stored { name: name.into(), dtype, shape: shape.to_vec(), bytes }];
    match bits {
        17.. => return plain(Dtype::F32, values.iter().flat_map(|value| value.to_le_bytes()).collect()),
        9.. => return plain(Dtype::F16, values.iter().flat_map(|&it| f16::from_f32(it).to_le_bytes()).collect()),
        _ => {}
    }
    let (columns, highest) = (shape[1], f32::from((1u8 << (bits - 1)) - 1));
    let peak = |column| values.iter().skip(column).step_by(columns).map(|value| value.abs()).max_by(f32::total_cmp);
    let scales: Vec<_> = (0..columns).map(|column| f16::from_f32(peak(column).unwrap_or(0.0) / highest)).collect();
    let level = |(value, scale): (&f32, &f16)| (value / scale.to_f32()).round().clamp(-highest, highest) as i8 as u8;
    let levels: Vec<_> = values.iter().zip(scales.iter().cycle()).map(level).collect();
    let bytes = deflate(&levels);
    let scales = Matrix { shape: [1, columns], values: scales.into_iter().map(f16::to_f32).collect() };
    let levels = Stored { name: name.into(), dtype: Dtype::U8, shape: vec![bytes.len()], bytes };
    [levels].into_iter().chain(encode(&format!("{name}{SCALES}"), &scales, 16)).collect()
}

/// Weights do not repeat, and chance matches would cost more than they save; but a sparse matrix has runs of zeros.
fn deflate(bytes: &[u8]) -> Vec<u8> {
    use miniz_oxide::deflate::core::*;

    let is_sparse = 4 * bytes.iter().filter(|&&level| level == 0).count() > bytes.len();
    let strategy = if is_sparse { CompressionStrategy::RLE } else { CompressionStrategy::HuffmanOnly };
    let (flags, mut deflated) = (create_comp_flags_from_zip_params(1, 15, strategy as i32), Vec::new());
    compress_to_output(&mut CompressorOxide::new(flags), bytes, TDEFLFlush::Finish, |chunk| {
        deflated.extend_from_slice(chunk);
        true
    });
    deflated
}

/// An error says what is wrong with the matrix.
pub fn decode(name: &str, tensors: &SafeTensors) -> Result<Matrix, String> {
    let view = tensors.tensor(name).map_err(|_| format!("\"{name}\" is missing"))?;
    let (columns, values): (usize, Vec<f32>) = match (view.dtype(), view.shape()) {
        (Dtype::F32, &[_, columns]) => {
            (columns, view.data().as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect())
        }
        (Dtype::F16, &[_, columns]) => {
            (columns, view.data().as_chunks().0.iter().map(|&it| f16::from_le_bytes(it).to_f32()).collect())
        }
        (Dtype::U8, [_]) if !name.ends_with(SCALES) => {
            let scales = decode(&format!("{name}{SCALES}"), tensors)?.values;
            let levels = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(view.data(), MAX_VALUES)
                .map_err(|error| format!("\"{name}\" does not unpack: {error}"))?;
            let mut values = Vec::with_capacity(levels.len());
            for line in levels.chunks(scales.len().max(1)) {
                values.extend(line.iter().zip(&scales).map(|(&level, scale)| f32::from(level as i8) * scale));
            }
            (scales.len(), values)
        }
        _ => (0, Vec::new()),
    };
    if columns == 0 || !values.len().is_multiple_of(columns) {
        return Err(format!("\"{name}\" is not a matrix of F32, of F16 or of deflated levels"));
    }
    match values.iter().find(|value| !value.is_finite()) {
        Some(value) => Err(format!("\"{name}\" holds {value}")),
        None => Ok(Matrix { shape: [values.len() / columns, columns], values }),
    }
}
