//! Lessons as a stream of bytes, for the PyTorch trainer in `scripts/accelerator/`. All that decides what is learned
//! (pictures, conditions, noise levels and weights) is computed here, so that it is written once.
//!
//! The stream is one line of JSON that names each field of a record, and then records without end.

use std::io::Write;

use anyhow::{Result, ensure};
use burn::tensor::Tensor;
use half::f16;
use half::slice::HalfFloatSliceExt;
use serde_json::json;

use super::batch::{Lesson, pictures};
use super::examples::Examples;
use super::{addressing, denoising, distillation, optimiser, side_task};
use crate::kernels::cpu::Simd;
use crate::kernels::{AttentionShape, HEAD_WIDTH, Kernels};
use crate::networks::conditioning::{Inputs, Prompt};
use crate::networks::{Card, Condition, ModelFile, Network};
use crate::random::Random;
use crate::wait;

/// Room for the features of a condition's tokens that are not zero.
const TOKEN_ENTRIES: usize = 384;

/// Each field's name, PyTorch type, shape and bytes. Wider types come first, so that all are aligned.
type Record = Vec<(String, &'static str, Vec<usize>, Vec<u8>)>;

fn values(tensor: &Tensor<4>) -> Vec<f32> {
    wait(Simd.download(tensor)).expect("the CPU answers")
}

fn halves(values: &[f32]) -> Vec<u8> {
    let mut halves = vec![f16::ZERO; values.len()];
    halves.convert_from_f32_slice(values);
    bytemuck::cast_slice(halves.reinterpret_cast()).into()
}

/// Where each feature goes among a condition's tokens, and its value.
fn token_entries(card: &Card, condition: &Condition) -> Result<Vec<[f32; 2]>> {
    let (count, length) = (card.architecture.alphabet.tokens, card.architecture.token_features());
    let tokens = condition.tokens.iter().take(count).enumerate();
    let mut entries: Vec<_> = tokens
        .flat_map(|(token, it)| it.iter().map(move |&(at, value)| [(token * length + at) as f32, value]))
        .collect();
    ensure!(entries.len() <= TOKEN_ENTRIES, "a condition's tokens have more than {TOKEN_ENTRIES} features");
    entries.resize(TOKEN_ENTRIES * count.min(1), [0.0; 2]);
    Ok(entries)
}

/// Where a field has two rows, they are the condition's and the probe's.
fn record(data: &dyn Examples, card: &Card, Lesson { example, sigma, weights }: &Lesson) -> Result<Record> {
    let (architecture, rows) = (&card.architecture, [example.condition.clone(), example.probe.condition.clone()]);
    let prompt = Prompt::new(&Simd, architecture, &rows);
    let inputs = Inputs::new(&Simd, card, &[*sigma], &prompt);
    let numbers = [*sigma, 1.0 + values(&inputs.gain)[0], weights[0], weights[1], example.probe.holds.into()];
    let entries = [token_entries(card, &rows[0])?, token_entries(card, &rows[1])?].concat();
    let mut record: Record = vec![
        ("numbers".into(), "float32", vec![numbers.len()], bytemuck::cast_slice(&numbers).into()),
        ("tokens".into(), "float32", vec![2, entries.len() / 2, 2], bytemuck::cast_slice(&entries).into()),
        ("features".into(), "float16", vec![2, architecture.features()], halves(&values(&inputs.features))),
    ];
    for (level, fields) in prompt.fields.iter().enumerate() {
        let [rows, height, width, count] = fields.dims();
        let both = halves(&values(fields)).repeat(2 / rows);
        record.push((format!("fields{level}"), "float16", vec![2, height, width, count], both));
    }
    for (head, level) in side_task::heads(architecture, data.marks()).iter().zip(side_task::levels(architecture)) {
        let grid @ [height, width] = architecture.grid(level);
        let map = halves(&side_task::map(head, grid, &example.marks));
        record.push((head.0.clone(), "float16", vec![height, width, head.1.outputs], map));
    }
    if let Some(shape) = architecture.memory {
        let winners = example.addresses.iter().flat_map(|&address| addressing::winners(shape, address));
        let keys = winners.map(|key| key.map_or(u8::MAX, |key| key as u8)).collect();
        record.push(("winners".into(), "uint8", vec![example.addresses.len(), 3], keys));
    }
    for (name, pixels) in [("pixels", &*example.pixels), ("shown", example.shown())] {
        let levels = pixels.iter().map(|pixel| (pixel * 255.0 + 0.5) as u8).collect();
        record.push((name.into(), "uint8", card.shape().into(), levels));
    }
    Ok(record)
}

/// The squared error, and the probe's logit, that the model gives on a lesson with no noise added. The trainer must
/// find the same before it starts.
fn known_answer(network: &Network, Lesson { example, sigma, .. }: &Lesson) -> [f32; 2] {
    let encode = |pixels: &[f32]| pixels.iter().map(|&pixel| network.card.pixels.encode(pixel)).collect::<Vec<_>>();
    let (clean, shown) = (encode(&example.pixels), encode(example.shown()));
    let prompt = network.prompt(&[example.condition.clone(), example.probe.condition.clone()]);
    let prediction = network.predict(&pictures(&Simd, &network.card, &shown), &[*sigma], &prompt, true);
    let squares: f32 = values(&prediction.denoised).iter().zip(&clean).map(|(a, b)| (a - b).powi(2)).sum();
    [squares / clean.len() as f32, prediction.logits.map_or(0.0, |logits| values(&logits)[4])]
}

/// Writes until the reader goes away.
pub fn feed(data: &dyn Examples, file: ModelFile, seed: u64, commit: &str, out: &mut impl Write) -> Result<()> {
    let network = Network::new(file, Box::new(Simd));
    let (card, random) = (&network.card, &mut Random::new(&[seed, network.card.pictures_seen]));
    let mut lesson = Lesson::draw(data, card, random);
    let fields: Vec<_> =
        record(data, card, &lesson)?.into_iter().map(|(name, kind, shape, _)| (name, kind, shape)).collect();
    let helpers = side_task::heads(&card.architecture, data.marks());
    let layers = card.layers().into_iter().map(|(layer, _)| format!("{layer}.weight"));
    let header = json!({
        "commit": commit,
        "fields": fields,
        "answer": known_answer(&network, &lesson),
        "helpers": helpers.iter().map(|(name, shape)| (name, shape.inputs, shape.outputs)).collect::<Vec<_>>(),
        "hidden": layers.filter(|name| optimiser::is_hidden(name)).collect::<Vec<_>>(),
        "constants": {
            "sharpness": AttentionShape::cosine(HEAD_WIDTH).sharpness(), "probe": denoising::PROBE_WEIGHT,
            "emphasis": distillation::EMPHASIS, "faint": distillation::FAINT, "addressing": addressing::WEIGHT,
        },
    });
    let mut bytes = format!("{header}\n").into_bytes();
    loop {
        record(data, card, &lesson)?.iter().for_each(|field| bytes.extend(&field.3));
        if out.write_all(&bytes).is_err() {
            return Ok(());
        }
        bytes.clear();
        lesson = Lesson::draw(data, card, random);
    }
}
