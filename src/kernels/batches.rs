//! Cuts a network's samples into parts: to keep its tensors within what a device allows, and to give every core work.

use burn::tensor::Tensor;

use super::Kernels;

/// The most values in one tensor: WebGPU promises no buffer binding of more than 128 MiB.
pub const LARGEST_TENSOR: usize = (128 << 20) / size_of::<f32>();

/// Runs `predict` on as many samples at a time as fit, and joins each of its results along the rows.
/// `values` is the size of the largest tensor that `predict` makes for one sample.
pub fn in_batches(
    kernels: &dyn Kernels,
    samples: &Tensor<4>,
    values: usize,
    predict: impl Fn(&Tensor<4>) -> Vec<Tensor<4>>,
) -> Vec<Tensor<4>> {
    let (count, batch) = (samples.dims()[0], (LARGEST_TENSOR / values).max(1));
    if count <= batch {
        return predict(samples);
    }
    join(kernels, parts(kernels, samples, batch).map(|part| predict(&part)))
}

/// Runs `predict` on a share of the samples for each spare core, and joins each of its results along the rows.
pub fn on_spare_cores(
    kernels: &dyn Kernels,
    samples: &Tensor<4>,
    predict: impl Fn(&dyn Kernels, &Tensor<4>) -> Vec<Tensor<4>> + Sync,
) -> Vec<Tensor<4>> {
    #[cfg(feature = "cli")]
    if let (Some(shared), count @ 2..) = (kernels.for_threads(), samples.dims()[0])
        && let cores @ 2.. = crate::cores::spare()
    {
        let shares: Vec<_> = parts(kernels, samples, count.div_ceil(cores)).collect();
        return join(kernels, crate::cores::map(shares, |share| predict(shared, &share)).into_iter());
    }
    predict(kernels, samples)
}

fn parts(kernels: &dyn Kernels, samples: &Tensor<4>, size: usize) -> impl Iterator<Item = Tensor<4>> {
    let count = samples.dims()[0];
    (0..count).step_by(size).map(move |first| kernels.rows(samples, first..count.min(first + size)))
}

fn join(kernels: &dyn Kernels, parts: impl Iterator<Item = Vec<Tensor<4>>>) -> Vec<Tensor<4>> {
    let append = |before: Vec<_>, part: Vec<_>| {
        before.iter().zip(&part).map(|(before, part)| kernels.concatenate(before, part, 0)).collect()
    };
    parts.reduce(append).expect("there is a sample")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::cpu::Simd;

    #[test]
    fn samples_that_do_not_fit_together_are_split_and_come_back_in_order() {
        let samples = Simd.upload(vec![1.0, 2.0, 3.0, 4.0, 5.0], [5, 1, 1, 1]);
        let with_batch_size = |part: &Tensor<4>| vec![part.clone() * 10.0 + part.dims()[0] as f32];
        let results = in_batches(&Simd, &samples, LARGEST_TENSOR / 2, with_batch_size);
        assert_eq!(crate::wait(Simd.download(&results[0])).unwrap(), [12.0, 22.0, 32.0, 42.0, 51.0]);
    }
}
