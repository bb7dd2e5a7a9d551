//! Grows a trained network into a larger one that computes the same function, to train on from there.
//!
//! It may become wider and deeper, gain tokens, a probability head and a memory, and double the side of its pictures.

use anyhow::{Result, ensure};

use super::doubling::double;
use super::optimiser::initial_weights;
use crate::kernels::{ConvShape, MODULATION_TERMS, Window};
use crate::networks::archive::Matrices;
use crate::networks::{Architecture, ModelFile};
use crate::random::Random;

/// The grown index of each block. New blocks go at the end of their stage.
fn block_indices(from: &Architecture, to: &Architecture) -> Vec<usize> {
    let stage = |(stage, &count): (usize, &usize)| {
        let start: usize = to.blocks[..stage].iter().sum();
        start..start + count
    };
    from.blocks.iter().enumerate().flat_map(stage).collect()
}

fn fits(from: &Architecture, to: &Architecture) -> bool {
    let grows = |from: &[usize], to: &[usize]| from.iter().zip(to).all(|(from, to)| from <= to);
    let sizes = |it: &Architecture| [it.embedding, it.reader[0], it.reader[1], it.alphabet.summary, it.alphabet.token];
    let pixels = |it: &Architecture| (it.width, it.height, it.patch, it.widths.len(), it.expansion > 0);
    pixels(from) == pixels(to)
        && from.expansion <= to.expansion
        && grows(&from.widths, &to.widths)
        && grows(&from.blocks, &to.blocks)
        && grows(&sizes(from), &sizes(to))
        && [0, to.alphabet.tokens].contains(&from.alphabet.tokens)
        && from.verdict <= to.verdict
        && from.memory.is_none_or(|memory| to.memory == Some(memory))
        && from.middle().len() - from.attention >= to.middle().len() - to.attention
        && block_indices(from, to)
            .iter()
            .enumerate()
            .all(|(index, &grown)| (index < from.shared) == (grown < to.shared))
}

/// Where each of `groups` runs of `narrow` channels goes when the runs become `wide`.
fn widened(groups: usize, narrow: usize, wide: usize) -> impl Iterator<Item = usize> {
    (0..groups * narrow).map(move |index| index / narrow * wide + index % narrow)
}

/// The grown place of each of a layer's output channels.
fn outputs(layer: &str, [narrow, wide]: [ConvShape; 2], from: &Architecture, to: &Architecture) -> Vec<usize> {
    if !layer.ends_with("table") {
        let groups = match layer.rsplit('.').next() {
            Some("qkv") => 3,
            Some("context") => 2,
            _ => 1,
        };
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

pub fn grow(small: &ModelFile, mut grown: Architecture) -> Result<(Architecture, Matrices)> {
    let from = &small.card.architecture;
    if grown.coarsest() > from.coarsest() && [grown.width, grown.height] == [2 * from.width, 2 * from.height] {
        return grow(&double(small)?, grown);
    }
    if from.expansion == 0 {
        // A linear head cannot gain a hidden layer and stay the same.
        grown.expansion = 0;
    }
    let to = &grown;
    ensure!(
        fits(from, to),
        "the model given to --init cannot grow into this preset; leave out --preset to keep its size"
    );
    let (indices, grown_layers) = (block_indices(from, to), to.layers());
    let mut weights = initial_weights(&grown_layers, &mut Random::new(&[]));
    for (layer, narrow) in from.layers() {
        let grown = match layer.strip_prefix("block").and_then(|rest| rest.split_once('.')) {
            Some((index, part)) => format!("block{}.{part}", indices[index.parse::<usize>()?]),
            None => layer.clone(),
        };
        let wide = grown_layers.iter().find(|(name, _)| *name == grown).expect("every layer is kept").1;
        let channels = outputs(&layer, [narrow, wide], from, to);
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
    Ok((grown, weights))
}
