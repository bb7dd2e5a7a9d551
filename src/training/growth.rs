//! Grows a trained network into a wider and deeper one that computes the same function, to train on from there.

use anyhow::{Result, ensure};

use super::optimiser::initial_weights;
use crate::kernels::{ConvShape, MODULATION_TERMS, Window};
use crate::networks::archive::Matrices;
use crate::networks::{Architecture, Card, ModelFile};
use crate::random::Random;

/// The grown index of each block. New blocks go at the end of their stage.
fn block_indices(from: &Architecture, to: &Architecture) -> Vec<usize> {
    let stage =
        |stage: usize| (0..from.blocks[stage]).map(move |index| to.blocks[..stage].iter().sum::<usize>() + index);
    (0..3).flat_map(stage).collect()
}

/// Where each of `groups` runs of `narrow` channels goes when the runs become `wide`.
fn widened(groups: usize, narrow: usize, wide: usize) -> impl Iterator<Item = usize> {
    (0..groups * narrow).map(move |index| index / narrow * wide + index % narrow)
}

/// The grown place of each of a layer's output channels.
fn outputs(layer: &str, [narrow, wide]: [ConvShape; 2], from: &Architecture, to: &Architecture) -> Vec<usize> {
    if !layer.ends_with("table") {
        let groups = if layer.ends_with("qkv") { 3 } else { 1 };
        return widened(groups, narrow.outputs / groups, wide.outputs / groups).collect();
    }
    let blocks = from.modulations().into_iter().zip(block_indices(from, to)).enumerate();
    let own = blocks.filter(|(index, _)| (*index < from.shared) == (layer == "shared_table"));
    own.flat_map(|(_, (narrow, grown))| {
        let wide = to.modulations()[grown].clone();
        let [narrow, width] = [narrow.len(), wide.len()].map(|length| length / MODULATION_TERMS);
        widened(MODULATION_TERMS, narrow, width).map(move |column| wide.start + column)
    })
    .collect()
}

pub fn grow(small: &ModelFile, to: Architecture) -> Result<(Card, Matrices)> {
    let from = small.card.architecture;
    let measures = |it: Architecture| [&it.widths[..], &it.blocks, &[it.embedding]].concat();
    let fixed = |it: Architecture| (it.size, it.patch, it.shared, it.blocks[1] - it.attention);
    let indices = block_indices(&from, &to);
    let fits = fixed(from) == fixed(to)
        && measures(from).into_iter().zip(measures(to)).all(|(from, to)| from <= to)
        && indices.iter().enumerate().all(|(index, &grown)| (index < from.shared) == (grown < to.shared));
    ensure!(fits, "the model given to --init cannot grow into this preset; leave out --preset to keep its size");

    let card = Card { architecture: to, ..small.card.clone() };
    let grown_layers = card.layers();
    let mut weights = initial_weights(&grown_layers, &mut Random::new(&[]));
    for (layer, narrow) in small.card.layers() {
        let block = layer.strip_prefix("block").and_then(|rest| rest.split_once('.'));
        let grown = match block {
            Some((index, part)) => format!("block{}.{part}", indices[index.parse::<usize>()?]),
            None => layer.clone(),
        };
        let wide = grown_layers.iter().find(|(name, _)| *name == grown).expect("every layer is kept").1;
        let channels = outputs(&layer, [narrow, wide], &from, &to);
        let patches = if let Window::Up(side) = wide.window { side * side } else { 1 };
        let columns: Vec<_> =
            (0..patches).flat_map(|at| channels.iter().map(move |it| at * wide.outputs + it)).collect();

        // New channels keep their random inputs, and the old outputs start by ignoring them.
        let weight = &mut weights.get_mut(&format!("{grown}.weight")).expect("a layer has a weight").values;
        for line in weight.chunks_exact_mut(wide.columns()) {
            columns.iter().for_each(|&column| line[column] = 0.0);
        }
        let rows = widened(narrow.depth() / narrow.inputs, narrow.inputs, wide.inputs);
        for (row, line) in rows.zip(small.weights[&format!("{layer}.weight")].values.chunks_exact(narrow.columns())) {
            columns.iter().zip(line).for_each(|(column, &value)| weight[row * wide.columns() + column] = value);
        }
        let bias = &mut weights.get_mut(&format!("{grown}.bias")).expect("a layer has a bias").values;
        channels.iter().zip(&small.weights[&format!("{layer}.bias")].values).for_each(|(&at, &value)| bias[at] = value);
    }
    Ok((card, weights))
}
