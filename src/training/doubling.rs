//! Turns a network into one for pictures of twice the width and height, to train on from there.
//!
//! It gains a finest level that averages each 2×2 block of pixels on the way in, and repeats each pixel on the way out.
//! Averaging halves the noise, so at `σ` the new network does what the old one did at `σ / 2`, but for the gain of its
//! input, which differs a little where there is next to no noise.

use std::f32::consts::LN_2;

use anyhow::{Result, ensure};

use super::optimiser::initial_weights;
use crate::networks::archive::{Matrices, Matrix};
use crate::networks::conditioning::noise_frequencies;
use crate::networks::{Architecture, Card, ModelFile};
use crate::random::Random;

fn set(weights: &mut Matrices, name: &str, value: impl Fn(usize, usize) -> Option<f32>) {
    let Matrix { shape: [_, columns], values } = weights.get_mut(name).expect("the network has the layer");
    for (at, own) in values.iter_mut().enumerate() {
        *own = value(at / *columns, at % *columns).unwrap_or(*own);
    }
}

pub fn double(small: &ModelFile) -> Result<ModelFile> {
    let from = &small.card.architecture;
    ensure!(from.expansion == 0, "the model given to --init cannot grow to a larger picture; leave out --size");
    // A new cell covers `half` old pixels a side. Its first channels carry their values in, and the next ones out.
    let (patch, half) = (from.patch, from.patch / 2);
    let carried = 3 * half * half;
    let width = (2 * carried).next_multiple_of(16);
    let architecture = Architecture {
        width: 2 * from.width,
        height: 2 * from.height,
        widths: [&[width], &from.widths[..]].concat(),
        blocks: [&[0], &from.blocks[..], &[0]].concat(),
        ..from.clone()
    };
    let mut weights = initial_weights(&architecture.layers(), &mut Random::new(&[]));
    let is_kept = |name: &String| !["stem.weight", "stem.bias", "head.weight"].contains(&name.as_str());
    weights.extend(small.weights.iter().filter(|(name, _)| is_kept(name)).map(|(name, it)| (name.clone(), it.clone())));

    let old =
        |name: &str, row: usize, column: usize| small.weights[name].values[row * small.weights[name].shape[1] + column];
    // Which carried value a new patch's value belongs to, and where in an old patch a new cell's carried value lies.
    let pooled = |value: usize| (value / 3 / patch / 2 * half + value / 3 % patch / 2) * 3 + value % 3;
    let within = |cell: usize, value: usize| {
        ((cell / 2 * half + value / 3 / half) * patch + cell % 2 * half + value / 3 % half) * 3 + value % 3
    };
    let [down, up] = ["down", "up"].map(|way| Architecture::way_name(way, from.coarsest()));
    // The mean of four pixels, doubled because the input is scaled for twice the noise.
    set(&mut weights, "stem.weight", |row, column| {
        (column < 2 * carried).then_some(if pooled(row) == column { 0.5 } else { 0.0 })
    });
    set(&mut weights, &format!("{down}.weight"), |row, column| {
        Some(if row % width < carried { old("stem.weight", within(row / width, row % width), column) } else { 0.0 })
    });
    set(&mut weights, &format!("{down}.bias"), |_, column| Some(old("stem.bias", 0, column)));
    set(&mut weights, &format!("{up}.weight"), |row, column| {
        let value = (column % width).checked_sub(carried).filter(|&value| value < carried)?;
        Some(old("head.weight", row, within(column / width, value)))
    });
    set(&mut weights, "head.weight", |row, column| Some(f32::from(row == carried + pooled(column))));

    // Each sine and cosine of `ln σ` is turned back by `ln 2`.
    for name in ["shared_table.weight", "embed.weight", "verdict.query.weight"] {
        let turned = |row: usize, column| {
            let (sine, cosine) = (noise_frequencies().get(row / 2)? * LN_2).sin_cos();
            let other = old(name, row ^ 1, column) * if row.is_multiple_of(2) { sine } else { -sine };
            Some(old(name, row, column) * cosine + other)
        };
        if small.weights.contains_key(name) {
            set(&mut weights, name, turned);
        }
    }
    Ok(ModelFile { card: Card { architecture, ..small.card.clone() }, weights, known_answer: Vec::new() })
}
