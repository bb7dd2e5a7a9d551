use burn::tensor::{Device, Tensor};

use super::lanes::{Lanes, Single};
use super::{DifferentiableSimd, Simd};
use crate::kernels::cases::{self, ConvCase, largest_error};
use crate::kernels::{Kernels, Stock};
use crate::random::Random;
use crate::wait;

fn assert_close(name: &str, actual: &Tensor<4>, expected: &Tensor<4>) {
    assert_eq!(actual.dims(), expected.dims(), "{name}");
    let [actual, expected] = [actual, expected].map(|tensor| wait(Simd.download(tensor)).unwrap());
    let error = largest_error(&actual, &expected);
    assert!(error < 1e-4, "{name}: off by {error}");
}

#[test]
fn every_kernel_matches_plain_burn() {
    for (name, case) in cases::all() {
        assert_close(&name, &case(&Simd), &case(&Stock(Device::flex())));
    }
}

/// The gradients of a random projection of the output.
fn gradients(operands: &[Tensor<4>], forward: impl Fn(&[Tensor<4>]) -> Tensor<4>) -> Vec<Option<Tensor<4>>> {
    let leaves: Vec<_> = operands.iter().map(|operand| operand.clone().autodiff().require_grad()).collect();
    let output = forward(&leaves);
    let projection = cases::noise(&Simd, output.dims(), &mut Random::new(&[1]));
    let all = (output * projection).sum().backward();
    leaves.iter().map(|leaf| leaf.grad(&all)).collect()
}

#[test]
fn convolution_gradients_match_plain_burn() {
    let stock = Stock(Device::flex());
    for case in ConvCase::all() {
        let operands = case.operands(&stock);
        let [actual, expected] = [&DifferentiableSimd as &dyn Kernels, &stock]
            .map(|kernels| gradients(&operands, |leaves| case.run(kernels, leaves)));
        for (index, name) in ["input", "weight", "bias", "table", "residual"].into_iter().enumerate() {
            match (&actual[index], &expected[index]) {
                (Some(actual), Some(expected)) => assert_close(&format!("{name} of {case:?}"), actual, expected),
                (actual, expected) => assert_eq!(actual.is_some(), expected.is_some(), "{name} of {case:?}"),
            }
        }
    }
}

#[test]
fn attention_gradient_matches_plain_burn() {
    for dims in cases::ATTENTION_SHAPES {
        let qkv = [cases::noise(&Simd, dims, &mut Random::new(&[2]))];
        let [actual, expected] = [&DifferentiableSimd as &dyn Kernels, &Stock(Device::flex())]
            .map(|kernels| gradients(&qkv, |leaves| kernels.attend(&leaves[0])).remove(0).unwrap());
        assert_close("attention", &actual, &expected);
    }
}

#[test]
fn the_exponential_is_accurate() {
    for argument in (-400..=400).map(|tenths| tenths as f32 / 10.0) {
        let mut result = [0.0];
        Single::splat(argument).exp().store(&mut result, 0);
        assert!((result[0] / argument.exp() - 1.0).abs() < 1e-5, "exp({argument}) gave {result:?}");
    }
}
