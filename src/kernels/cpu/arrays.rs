//! Between burn's CPU tensors and plain slices.

use burn::tensor::{Tensor, TensorData};
use burn_flex::{Flex, FlexTensor};

/// A tensor's values, contiguous and shared with it.
pub struct Array {
    pub storage: FlexTensor,
    pub dims: [usize; 4],
}

impl Array {
    pub fn values(&self) -> &[f32] {
        self.storage.as_slice().expect("a contiguous f32 tensor")
    }

    pub fn row(&self, row: usize) -> &[f32] {
        let length = self.dims[1] * self.dims[2] * self.dims[3];
        &self.values()[row * length..][..length]
    }
}

pub fn array(tensor: &Tensor<4>) -> Array {
    let storage = tensor.clone().without_autodiff().try_into_primitive::<Flex>().expect("a tensor on the CPU");
    Array { storage: storage.to_contiguous(), dims: tensor.dims() }
}

pub fn tensor(values: Vec<f32>, dims: [usize; 4]) -> Tensor<4> {
    Tensor::from_primitive::<Flex>(FlexTensor::from_data(TensorData::new(values, dims)))
}

/// Adds each `sum`-sized chunk of `values` to `sum`.
#[cfg(feature = "cli")]
pub fn add_chunks(sum: &mut [f32], values: &[f32]) {
    for chunk in values.chunks_exact(sum.len()) {
        sum.iter_mut().zip(chunk).for_each(|(sum, value)| *sum += value);
    }
}
