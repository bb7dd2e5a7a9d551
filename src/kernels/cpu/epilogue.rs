//! What follows a convolution's linear part: modulation, bias, SiLU and the residual, in tight loops over one
//! row, which is still in the cache.

use std::ops::Range;

use super::arrays::{Array, array};
use super::exponential::Exponential;
use super::lanes::{Lanes, vectorised};
use crate::kernels::{Conv, FIELDS, Fusion, MODULATION_TERMS};

pub struct Epilogue {
    /// The output's shape.
    pub dims: [usize; 4],
    repeat: usize,
    bias: Array,
    /// The table, its column and the fields.
    modulation: Option<(Array, usize, Array)>,
    activate: bool,
    residual: Option<Array>,
}

/// One row's modulation vectors and fields.
type RowModulation<'a> = Option<(&'a [f32], &'a [f32])>;

impl Epilogue {
    pub fn new(input_dims: [usize; 4], layer: &Conv, fusion: Fusion) -> Self {
        Self {
            dims: layer.shape.output(input_dims, fusion.repeat),
            repeat: fusion.repeat,
            bias: array(&layer.bias),
            modulation: fusion.modulation.map(|given| (array(given.table), given.column, array(given.fields))),
            activate: fusion.activate,
            residual: fusion.residual.map(array),
        }
    }

    fn row_length(&self) -> usize {
        self.dims[1] * self.dims[2] * self.dims[3]
    }

    /// Where an output row's vectors start in the table.
    fn vectors_at(&self, row: usize) -> usize {
        self.modulation.as_ref().map_or(0, |(table, column, _)| row % table.dims[0] * table.dims[3] + column)
    }

    fn modulation_of(&self, row: usize) -> RowModulation<'_> {
        self.modulation.as_ref().map(|(table, _, fields)| {
            let vectors = &table.values()[self.vectors_at(row)..][..MODULATION_TERMS * self.dims[3]];
            (vectors, fields.row(row % fields.dims[0]))
        })
    }

    /// Whether the linear part is needed again, for another row or for the gradient.
    #[cfg(feature = "cli")]
    pub fn rereads(&self) -> bool {
        self.repeat > 1 || self.activate || self.modulation.is_some()
    }

    pub fn apply(&self, linear: Vec<f32>) -> Vec<f32> {
        let length = self.row_length();
        let mut output = match self.repeat {
            1 => linear,
            repeat => linear.chunks_exact(length).flat_map(|row| vec![row; repeat]).collect::<Vec<_>>().concat(),
        };
        // A whole line of biases makes long loops, and fills vectors even where there are three channels.
        let bias = self.bias.values();
        let biases = if self.modulation.is_some() { vec![0.0; bias.len()] } else { bias.into() }.repeat(self.dims[2]);
        for (row, values) in output.chunks_exact_mut(length).enumerate() {
            if let Some((vectors, fields)) = self.modulation_of(row) {
                vectorised!(bias.len(), modulate(values, bias, vectors, fields));
            }
            let residual = self.residual.as_ref().map(|residual| residual.row(row * residual.dims[0] / self.dims[0]));
            vectorised!(biases.len(), finish(values, &biases, self.activate, residual));
        }
        output
    }
}

/// The factor and the offset that take the linear part to SiLU's argument.
#[cfg(feature = "cli")]
#[inline(always)]
fn affine<V: Lanes>(bias: &[f32], modulation: RowModulation, pixel: usize, channel: usize) -> (V, V) {
    let (one, mut offset) = (V::splat(1.0), V::load(bias, channel));
    let Some((vectors, fields)) = modulation else { return (one, offset) };
    for (field, &strength) in fields[pixel * FIELDS..][..FIELDS].iter().enumerate() {
        offset = V::load(vectors, (1 + field) * bias.len() + channel).scale_add(strength, offset);
    }
    (one.add(V::load(vectors, channel)), offset)
}

/// `residual + silu(values + biases)`, where the biases are one line long.
#[inline(always)]
fn finish<V: Lanes>(values: &mut [f32], biases: &[f32], activate: bool, residual: Option<&[f32]>) {
    assert!(biases.len().is_multiple_of(V::COUNT) && residual.is_none_or(|it| it.len() == values.len()));
    match (activate, residual) {
        (false, None) => finish_as::<V, false, false>(values, biases, &[]),
        (false, Some(residual)) => finish_as::<V, false, true>(values, biases, residual),
        (true, None) => finish_as::<V, true, false>(values, biases, &[]),
        (true, Some(residual)) => finish_as::<V, true, true>(values, biases, residual),
    }
}

#[inline(always)]
fn finish_as<V: Lanes, const ACTIVATES: bool, const ADDS: bool>(values: &mut [f32], biases: &[f32], residual: &[f32]) {
    let (exponential, mut residual) = (Exponential::new(), residual.as_ptr());
    for line in values.chunks_exact_mut(biases.len()) {
        let (mut at, Range { start: mut bias, end }) = (line.as_mut_ptr(), biases.as_ptr_range());
        while bias != end {
            // SAFETY: `finish` checked that the biases are whole vectors, and the residual as long as the values.
            unsafe {
                let mut value = V::read(at).add(V::read(bias));
                if ACTIVATES {
                    value = exponential.silu(value);
                }
                if ADDS {
                    (value, residual) = (value.add(V::read(residual)), residual.add(V::COUNT));
                }
                value.write(at);
                (at, bias) = (at.add(V::COUNT), bias.add(V::COUNT));
            }
        }
    }
}

/// A vector of channels at a time, so that its scale and shifts stay in registers.
#[inline(always)]
fn modulate<V: Lanes>(values: &mut [f32], bias: &[f32], vectors: &[f32], fields: &[f32]) {
    let channels = bias.len();
    for channel in (0..channels).step_by(V::COUNT) {
        let (factor, bias) = (V::load(vectors, channel).add(V::splat(1.0)), V::load(bias, channel));
        let mut shifts = [bias; FIELDS];
        for (field, shift) in shifts.iter_mut().enumerate() {
            *shift = V::load(vectors, (1 + field) * channels + channel);
        }
        for (pixel, strengths) in values.chunks_exact_mut(channels).zip(fields.as_chunks::<FIELDS>().0) {
            let mut value = V::load(pixel, channel).mul_add(factor, bias);
            for (shift, &strength) in shifts.iter().zip(strengths) {
                value = shift.scale_add(strength, value);
            }
            value.store(pixel, channel);
        }
    }
}

#[cfg(feature = "cli")]
pub struct Gradients {
    /// `None` when it is the output's gradient unchanged.
    pub linear: Option<Vec<f32>>,
    pub bias: Vec<f32>,
    pub table: Vec<f32>,
}

#[cfg(feature = "cli")]
impl Epilogue {
    /// `linear` is what `apply` was given, and is read only if [`rereads`](Self::rereads) says so.
    pub fn gradients(&self, linear: &[f32], gradient: &[f32]) -> Gradients {
        let (length, channels) = (self.row_length(), self.dims[3]);
        let mut bias = vec![0.0; channels];
        if !self.rereads() {
            super::arrays::add_chunks(&mut bias, gradient);
            return Gradients { linear: None, bias, table: Vec::new() };
        }
        let mut table = vec![0.0; self.modulation.as_ref().map_or(0, |(table, ..)| table.values().len())];
        let mut of_linear = vec![0.0; linear.len()];
        for (row, gradient) in gradient.chunks_exact(length).enumerate() {
            let source = row / self.repeat * length..(row / self.repeat + 1) * length;
            let sums = [&mut of_linear[source.clone()], &mut bias, &mut table[self.vectors_at(row)..]];
            vectorised!(channels, row_gradients(self, row, &linear[source], gradient, sums));
        }
        Gradients { linear: Some(of_linear), bias, table }
    }
}

#[cfg(feature = "cli")]
#[inline(always)]
fn row_gradients<V: Lanes>(epilogue: &Epilogue, row: usize, linear: &[f32], gradient: &[f32], sums: [&mut [f32]; 3]) {
    let [of_linear, of_bias, of_vectors] = sums;
    let (bias, modulation, one) = (epilogue.bias.values(), epilogue.modulation_of(row), V::splat(1.0));
    let (channels, exponential) = (bias.len(), Exponential::new());
    for pixel in 0..linear.len() / channels {
        for channel in (0..channels).step_by(V::COUNT) {
            let at = pixel * channels + channel;
            let (factor, offset) = affine::<V>(bias, modulation, pixel, channel);
            let (value, mut slope) = (V::load(linear, at), V::load(gradient, at));
            if epilogue.activate {
                let argument = value.mul_add(factor, offset);
                let sigmoid = one.div(exponential.over_sigmoid(argument));
                slope = slope.mul(sigmoid).mul(argument.mul_add(one.sub(sigmoid), one));
            }
            slope.mul(factor).add_to(of_linear, at);
            slope.add_to(of_bias, channel);
            if let Some((_, fields)) = modulation {
                slope.mul(value).add_to(of_vectors, channel);
                for (field, &strength) in fields[pixel * FIELDS..][..FIELDS].iter().enumerate() {
                    slope.scale(strength).add_to(of_vectors, (1 + field) * channels + channel);
                }
            }
        }
    }
}
