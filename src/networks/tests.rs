use std::rc::Rc;

use burn::tensor::Tensor;

use super::archive::Format;
use super::{Alphabet, Architecture, Card, Condition, FileError, ModelFile, Network, fingerprint};
use crate::kernels::cases::{largest_error, noise};
use crate::kernels::cpu::Simd;
use crate::kernels::{Kernels, MemoryShape, Stock};
use crate::model::Model;
use crate::random::Random;
use crate::sampling::Denoiser;
use crate::training::examples::Examples;
use crate::training::growth::grow;
use crate::training::presets::Preset;
use crate::wait;
use crate::worlds::mixtures::Mixture;
use crate::worlds::scenes::examples::Scenes;

const SCENES: &[u8] = include_bytes!("../../models/scenes.safetensors");
const VERSION_1: &[u8] = include_bytes!("../../tests/fixtures/version-1/scenes.safetensors");

fn file() -> ModelFile {
    ModelFile::from_bytes(SCENES).unwrap()
}

fn error(bytes: &[u8]) -> String {
    ModelFile::from_bytes(bytes).unwrap_err().to_string()
}

/// A network that has every part, and random weights in all of them.
fn random_file(widths: &[usize], blocks: &[usize], shared: usize) -> ModelFile {
    let architecture = Architecture {
        width: 37,
        height: 22,
        patch: 2,
        widths: widths.into(),
        blocks: blocks.into(),
        attention: 2,
        shared,
        alphabet: Alphabet { summary: 30, token: 7, tokens: 5 },
        embedding: 16,
        reader: [16, 1],
        expansion: 32,
        verdict: true,
        memory: Some(MemoryShape { subjects: 2, parts: 2, palettes: 2 }),
    };
    with_random_weights(Card { architecture, ..file().card })
}

pub fn with_random_weights(card: Card) -> ModelFile {
    let random = &mut Random::new(&[1]);
    let parameters = card.layers().into_iter().flat_map(|(layer, shape)| super::file::parameters_of(&layer, shape));
    let drawn = |(name, shape): (String, [usize; 2])| {
        let values = (0..shape[0] * shape[1]).map(|_| 0.5 * random.normal() / (shape[0] as f32).sqrt().max(2.0));
        (name, super::archive::Matrix { shape, values: values.collect() })
    };
    ModelFile { weights: parameters.map(drawn).collect(), card, known_answer: Vec::new() }
}

fn conditions() -> Vec<Condition> {
    let tokens = vec![vec![(0, 1.0), (6, -0.5)], vec![(3, 1.0)]];
    let placed =
        Condition { summary: vec![(11, 1.0), (21, 1.0)], tokens: vec![vec![(1, 1.0)]], spots: vec![[0.3, 0.6]] };
    vec![Condition::default(), Condition { summary: vec![(0, 1.0), (10, 1.0)], tokens, spots: Vec::new() }, placed]
}

/// The denoised pictures and the logits, if there are any, of two noisy pictures under each condition.
fn predict(file: &ModelFile, kernels: impl Kernels + 'static, conditions: Vec<Condition>) -> [Vec<f32>; 2] {
    let [height, width, channels] = file.card.shape();
    let noisy = noise(&Simd, [2, height, width, channels], &mut Random::new(&[]));
    let network = Rc::new(Network::new(file.clone(), Box::new(kernels)));
    let prediction = network.denoiser(conditions).denoise(&noisy, 1.0, true);
    [Some(prediction.denoised), prediction.logits]
        .map(|it| it.map_or(Vec::new(), |it| wait(Simd.download(&it)).unwrap()))
}

fn answer(file: ModelFile) -> Vec<f32> {
    wait(Network::new(file, Box::new(Simd)).answer()).unwrap()
}

#[test]
fn the_shipped_models_are_small_and_reproduce_their_known_answers() {
    let faces = include_bytes!("../../models/faces.safetensors");
    let storybook = include_bytes!("../../models/storybook.safetensors");
    for (bytes, most) in [(SCENES, 750_000), (faces, 750_000), (storybook, 3_000_000)] {
        let file = ModelFile::from_bytes(bytes).unwrap();
        assert!(bytes.len() <= most && !file.card.origins.is_empty());
        assert!(fingerprint::agree(&answer(file.clone()), &file.known_answer));
    }
}

#[test]
fn a_skipped_layer_changes_the_known_answer() {
    let file = random_file(&[16, 32], &[1, 2, 1], 1);
    let sealed = ModelFile::from_bytes(&crate::wait(fingerprint::seal(file.card, file.weights, 6)).unwrap()).unwrap();
    assert!(fingerprint::agree(&answer(sealed.clone()), &sealed.known_answer));
    for layer in ["block2.second", "block1.cross.merge", "head"] {
        let mut skipped = sealed.clone();
        skipped.weights.get_mut(&format!("{layer}.weight")).unwrap().values.fill(0.0);
        assert!(!fingerprint::agree(&answer(skipped), &sealed.known_answer), "{layer}");
    }
}

#[test]
fn networks_of_any_number_of_levels_match_plain_burn() {
    let shapes: [(&[usize], &[usize], usize); 3] =
        [(&[16], &[2], 0), (&[16, 32], &[1, 2, 1], 1), (&[16, 16, 32, 48], &[0, 1, 1, 3, 1, 0, 1], 3)];
    for (widths, blocks, shared) in shapes {
        let file = random_file(widths, blocks, shared);
        assert_eq!(file.card.fault(), None);
        let (actual, expected) =
            (predict(&file, Simd, conditions()), predict(&file, Stock(Simd.device()), conditions()));
        assert_eq!(actual.each_ref().map(Vec::len), [6 * 22 * 37 * 3, 6 * 4]);
        assert!(actual.iter().zip(&expected).all(|(actual, expected)| largest_error(actual, expected) < 1e-4));
    }
}

#[test]
fn rounding_waits_for_low_noise_only_in_a_network_with_a_memory() {
    let storybook: &[u8] = include_bytes!("../../models/storybook.safetensors");
    for (bytes, sigma, is_rounded) in [(SCENES, 9.0, true), (storybook, 9.0, false), (storybook, 1.0, true)] {
        let [exact, allowed] = [false, true].map(|rounds| {
            crate::kernels::cpu::ROUNDS.set(rounds);
            let network = Rc::new(Network::new(ModelFile::from_bytes(bytes).unwrap(), Box::new(Simd)));
            let noisy = noise(&Simd, [1, 128, 128, 3], &mut Random::new(&[])) * sigma;
            let denoiser = network.denoiser(vec![Condition::default()]);
            wait(Simd.download(&denoiser.denoise(&noisy, sigma, false).denoised)).unwrap()
        });
        let error = largest_error(&allowed, &exact);
        assert!((error > 0.0) == is_rounded && error < 2e-3, "at {sigma}: {error}");
    }
}

#[test]
fn a_row_does_not_depend_on_the_others() {
    let file = random_file(&[16, 32], &[1, 2, 1], 1);
    for (together, alone) in
        predict(&file, Simd, conditions()).iter().zip(predict(&file, Simd, conditions().split_off(2)))
    {
        assert!(largest_error(&together[together.len() / 6 * 5..], &alone[alone.len() / 2..]) < 1e-4);
    }
}

#[test]
fn a_grown_network_computes_the_same_function() {
    let of_scenes = |preset| Scenes { size: 64, ..Scenes::USUAL }.card(preset).architecture;
    let old = ModelFile::from_bytes(VERSION_1).unwrap();
    let new = random_file(&[16, 32], &[1, 2, 1], 1);
    let larger =
        Architecture { attention: 3, reader: [32, 2], ..random_file(&[32, 48], &[1, 3, 2], 1).card.architecture };
    for (small, to) in [(&old, of_scenes(Preset::Small)), (&old, of_scenes(Preset::Teacher)), (&new, larger)] {
        let (architecture, weights) = grow(small, to).unwrap();
        let grown = ModelFile { card: Card { architecture, ..small.card.clone() }, weights, ..small.clone() };
        let [actual, expected] = [&grown, small].map(|file| predict(file, Simd, conditions()));
        assert!(largest_error(&actual[0], &expected[0]) < 1e-4);
    }
}

#[test]
fn a_doubled_network_draws_the_same_picture_twice_as_large() {
    let old = ModelFile::from_bytes(VERSION_1).unwrap();
    let (architecture, weights) = grow(&old, Scenes::USUAL.card(Preset::Teacher).architecture).unwrap();
    let new = ModelFile { card: Card { architecture, ..old.card.clone() }, weights, ..old.clone() };
    let doubled = |pictures: Tensor<4>| {
        let rows = pictures.dims()[0];
        pictures.reshape([rows * 64, 1, 64, 3]).repeat_dim(1, 2).repeat_dim(3, 2).reshape([rows, 128, 128, 3])
    };
    let denoise = |file, noisy: &Tensor<4>, sigma| {
        Rc::new(Network::new(file, Box::new(Simd))).denoiser(conditions()).denoise(noisy, sigma, false).denoised
    };
    let noisy = noise(&Simd, [1, 64, 64, 3], &mut Random::new(&[])) * 5.0;
    let pair = [denoise(new, &doubled(noisy.clone()), 10.0), doubled(denoise(old, &noisy, 5.0))];
    let [actual, expected] = pair.map(|pictures| wait(Simd.download(&pictures)).unwrap());
    assert!(largest_error(&actual, &expected) < 0.01);
}

#[test]
fn fewer_bits_take_less_room_and_err_by_half_a_level() {
    let file = ModelFile::from_bytes(VERSION_1).unwrap();
    let count: usize = file.weights.values().map(|matrix| matrix.values.len()).sum();
    let is_last = |name: &str| ["up.", "block5.", "block6."].iter().any(|layer| name.starts_with(layer));
    let last_level: usize = file.weights.iter().filter(|(name, _)| is_last(name)).map(|(_, it)| it.values.len()).sum();
    assert_eq!(ModelFile::from_bytes(&file.to_bytes(16)).unwrap(), file);
    for bits in [4, 6, 8] {
        let bytes = file.to_bytes(bits);
        let most = (count - last_level) * usize::from(bits) + last_level * 8;
        assert!(8 * bytes.len() < most, "{bits} bits take {} bytes", bytes.len());
        for (name, rounded) in ModelFile::from_bytes(&bytes).unwrap().weights {
            let error = largest_error(&rounded.values, &file.weights[&name].values);
            let bits = if is_last(&name) { 8 } else { bits };
            assert!(error < 0.51 / f32::from((1u8 << (bits - 1)) - 1) + 1e-3, "{name} at {bits} bits: {error}");
        }
    }
}

#[test]
fn a_file_cut_anywhere_says_so() {
    for length in [1, 7, 8, 9, 500, 20_000, SCENES.len() / 2, SCENES.len() - 1] {
        assert_eq!(ModelFile::from_bytes(&SCENES[..length]), Err(FileError::CutShort("model")), "{length} bytes");
    }
}

#[test]
fn other_formats_and_newer_versions_are_named() {
    let write =
        |kind, version| Format { kind, version, upgrade: |_, _| Ok(()) }.write(&file(), &file().weights, |_| 16);
    assert!(error(b"").contains("empty"));
    assert!(error(b"<!doctype html><title>Not found</title>").contains("web page"));
    assert!(error(b"\x89PNG\r\n\x1a\n and so on").contains("not in the safetensors format"));
    assert!(error(&write("other", 1)).contains("no \"conjoin.model\""));
    assert!(error(&write("model", 3)).contains("version 3"));
}

#[test]
fn damaged_weights_and_cards_are_named() {
    let damaged = |damage: fn(&mut ModelFile)| {
        let mut file = file();
        damage(&mut file);
        error(&file.to_bytes(16))
    };
    assert!(
        damaged(|file| file.weights.get_mut("up.bias").unwrap().values[3] = f32::NAN).contains("\"up.bias\" holds NaN")
    );
    assert!(damaged(|file| _ = file.weights.remove("up.bias")).contains("\"up.bias\" is missing"));
    assert!(damaged(|file| file.card.architecture.widths[0] = 48).contains("has shape"));
    assert!(damaged(|file| file.card.architecture.patch = 0).contains("patch"));
    assert!(damaged(|file| file.card.sampling.steps = 0).contains("steps"));
    assert!(damaged(|file| _ = file.card.sampling.tuned.insert("unplaced_guidance".into(), -1.0)).contains("guidance"));
    assert!(
        damaged(|file| _ = file.card.sampling.tuned.insert("placed_sigma".into(), 0.01)).contains("placed objects")
    );
}

#[test]
fn no_change_to_the_header_panics() {
    let header = 8 + usize::from(u16::from_le_bytes([SCENES[0], SCENES[1]]));
    let mut refused = 0;
    for seed in 0..200 {
        let (mut bytes, random) = (SCENES.to_vec(), &mut Random::new(&[seed]));
        bytes[random.below(header.min(900))] = b"0123456789-e\"{,"[random.below(15)];
        refused += usize::from(Model::network(&bytes, Box::new(Simd)).is_err());
    }
    assert!(refused > 100);
}

#[test]
fn a_faulty_mixture_names_its_fault() {
    let error =
        |component: &str| Mixture::from_json(&format!(r#"{{"components": [{component}]}}"#)).unwrap_err().to_string();
    assert!(error("").contains("0 components"));
    assert!(error(r#"{"mean": [0, 0], "std": 0, "weight": 1}"#).contains("component 1, std 0"));
    assert!(error(r#"{"mean": [0, 0], "std": 1, "weight": -1}"#).contains("weight -1"));
    assert!(error(r#"{"mean": [0, 0], "std": 1, "weight": 1, "label": ["a"]}"#).contains("unknown field `label`"));
}
