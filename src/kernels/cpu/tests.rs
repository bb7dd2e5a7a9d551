use burn::tensor::{Device, Tensor};

use super::exponential::Exponential;
use super::lanes::{Lanes, Single};
use super::{DifferentiableSimd, Simd};
use crate::kernels::cases::{self, AttentionCase, ConvCase, RecallCase, largest_error};
use crate::kernels::{Conv, Kernels, Stock, Window};
use crate::random::Random;
use crate::wait;

fn assert_close(name: &str, actual: &Tensor<4>, expected: &Tensor<4>) {
    assert_eq!(actual.dims(), expected.dims(), "{name}");
    let [actual, expected] = [actual, expected].map(|tensor| wait(Simd.download(tensor)).unwrap());
    let error = largest_error(&actual, &expected);
    assert!(error < cases::TOLERANCE, "{name}: off by {error}");
}

#[test]
fn every_kernel_matches_plain_burn() {
    for (name, case) in cases::all() {
        assert_close(&name, &case(&Simd), &case(&Stock(Device::flex())));
    }
}

#[test]
fn rounded_and_split_convolutions_are_close_to_plain_burn() {
    let forms = [(super::conv::rounded as fn(&Conv) -> Option<Conv>, 1e-3, 6), (super::conv::split, 1e-5, 3)];
    for (form, tolerance, fewest) in forms {
        let mut tried = 0;
        for case in ConvCase::all() {
            let mut operands = case.operands(&Simd);
            let layer = Conv { shape: case.shape, weight: operands[1].clone(), bias: operands[2].clone() };
            let Some(changed) = form(&layer) else { continue };
            (operands[1], tried) = (changed.weight, tried + 1);
            let stock = Stock(Device::flex());
            let [actual, expected] = [case.run(&Simd, &operands), case.run(&stock, &case.operands(&stock))]
                .map(|tensor| wait(Simd.download(&tensor)).unwrap());
            assert!(largest_error(&actual, &expected) < tolerance, "{case:?}");
        }
        assert!(tried >= fewest, "only {tried} cases suit");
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

fn assert_same_gradients(name: &str, operands: &[Tensor<4>], run: impl Fn(&dyn Kernels, &[Tensor<4>]) -> Tensor<4>) {
    let [actual, expected] = [&DifferentiableSimd as &dyn Kernels, &Stock(Device::flex())]
        .map(|kernels| gradients(operands, |leaves| run(kernels, leaves)));
    assert!(expected[0].is_some(), "{name}");
    for (index, pair) in actual.iter().zip(&expected).enumerate() {
        match pair {
            (Some(actual), Some(expected)) => assert_close(&format!("operand {index} of {name}"), actual, expected),
            (actual, expected) => assert_eq!(actual.is_some(), expected.is_some(), "operand {index} of {name}"),
        }
    }
}

#[test]
fn convolution_gradients_match_plain_burn() {
    for case in ConvCase::all().into_iter().filter(|case| !matches!(case.shape.window, Window::Direct { .. })) {
        let operands = case.operands(&Stock(Device::flex()));
        assert_same_gradients(&format!("{case:?}"), &operands, |kernels, leaves| case.run(kernels, leaves));
    }
}

#[test]
fn attention_gradients_match_plain_burn() {
    for case in AttentionCase::all() {
        let operands = case.operands(&Simd);
        assert_same_gradients(&format!("{case:?}"), &operands, |kernels, leaves| case.run(kernels, leaves));
    }
}

#[test]
fn recall_gradients_match_plain_burn() {
    for case in RecallCase::ALL {
        assert_same_gradients(&format!("{case:?}"), &case.operands(&Simd), RecallCase::run);
    }
}

#[test]
fn the_gradient_of_a_frame_matches_plain_burn() {
    let pictures = [cases::noise(&Simd, [2, 5, 7, 3], &mut Random::new(&[2]))];
    assert_same_gradients("frame", &pictures, |kernels, leaves| kernels.frame(&leaves[0], [8, 4]));
}

#[test]
fn the_exponential_is_accurate() {
    for argument in (-590..=590).map(|tenths| tenths as f32 / 10.0) {
        let mut result = [0.0];
        Exponential::new().of_two(Single::splat(argument)).store(&mut result, 0);
        assert!((result[0] / argument.exp2() - 1.0).abs() < 4e-7, "exp2({argument}) gave {result:?}");
    }
}
