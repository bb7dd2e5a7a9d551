use std::rc::Rc;

use super::archive::Format;
use super::{FileError, ModelFile, Network, fingerprint};
use crate::concept::{Concept, Description};
use crate::kernels::cases::{largest_error, noise};
use crate::kernels::cpu::Simd;
use crate::kernels::{Kernels, Stock};
use crate::model::Model;
use crate::random::Random;
use crate::training::growth::grow;
use crate::training::presets::Preset;
use crate::wait;
use crate::worlds::mixtures::Mixture;

const SCENES: &[u8] = include_bytes!("../../models/scenes.safetensors");

fn file() -> ModelFile {
    ModelFile::from_bytes(SCENES).unwrap()
}

fn error(bytes: &[u8]) -> String {
    ModelFile::from_bytes(bytes).unwrap_err().to_string()
}

fn predict(file: &ModelFile, kernels: impl Kernels + 'static) -> Vec<f32> {
    let model = Model::network(&file.to_bytes(), Box::new(kernels)).unwrap();
    let red = Description { colour: Some(0), shape: None };
    let noisy = noise(&Simd, [1, 64, 64, 3], &mut Random::new(&[]));
    let denoised = model.denoiser(&[Concept::Object(red), Concept::Placed(red, [0.3, 0.6])]).denoise(&noisy, 1.0);
    wait(Simd.download(&denoised)).unwrap()
}

#[test]
fn the_shipped_model_is_small_and_reproduces_its_known_answer() {
    assert!(SCENES.len() <= 1_500_000);
    assert_eq!(file().to_bytes(), SCENES);
    wait(Model::network(SCENES, Box::new(Simd)).unwrap().verify()).unwrap();
}

#[test]
fn a_skipped_layer_fails_the_known_answer() {
    let mut file = file();
    file.weights.get_mut("block4.second.weight").unwrap().values.fill(0.0);
    assert!(wait(fingerprint::verify(&Rc::new(Network::new(file, Box::new(Simd))))).is_err());
}

#[test]
fn the_whole_network_matches_plain_burn() {
    assert!(largest_error(&predict(&file(), Simd), &predict(&file(), Stock(Simd.device()))) < 1e-4);
}

#[test]
fn a_grown_network_computes_the_same_function() {
    let (card, weights) = grow(&file(), Preset::Teacher.scenes().architecture).unwrap();
    assert!(largest_error(&predict(&ModelFile { card, weights, ..file() }, Simd), &predict(&file(), Simd)) < 1e-4);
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
        |kind, version| Format { kind, version, precision: safetensors::Dtype::F16 }.write(&file(), &file().weights);
    assert!(error(b"").contains("empty"));
    assert!(error(b"<!doctype html><title>Not found</title>").contains("web page"));
    assert!(error(b"\x89PNG\r\n\x1a\n and so on").contains("not in the safetensors format"));
    assert!(error(&write("other", 1)).contains("no \"conjoin.model\""));
    assert!(error(&write("model", 2)).contains("version 2"));
}

#[test]
fn damaged_weights_and_cards_are_named() {
    let damaged = |damage: fn(&mut ModelFile)| {
        let mut file = file();
        damage(&mut file);
        error(&file.to_bytes())
    };
    assert!(
        damaged(|file| file.weights.get_mut("up.bias").unwrap().values[3] = f32::NAN).contains("\"up.bias\" holds NaN")
    );
    assert!(damaged(|file| _ = file.weights.remove("up.bias")).contains("\"up.bias\" is missing"));
    assert!(damaged(|file| file.card.architecture.widths[0] = 32).contains("has shape"));
    assert!(damaged(|file| file.card.architecture.patch = 0).contains("patch"));
    assert!(damaged(|file| file.card.sampling.steps = 0).contains("steps"));
    assert!(damaged(|file| file.card.sampling.unplaced_guidance = Some(-1.0)).contains("guidance"));
    assert!(damaged(|file| file.card.sampling.placed_sigma = Some(0.01)).contains("placed objects"));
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
