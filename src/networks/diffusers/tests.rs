//! The fixtures come from `scripts/fixtures/diffusers_models.py`.

use std::path::{Path, PathBuf};

use safetensors::SafeTensors;
use serde_json::{Value, json};

use super::file::FORMAT;
use super::{Header, bundle, convert, peft};
use crate::job::Job;
use crate::kernels::cpu::Simd;
use crate::kernels::{Kernels, Stock};
use crate::model::Model;
use crate::networks::Origin;
use crate::sampling::Options;
use crate::sampling::verdict::Outcome;
use crate::wait;

const FIXTURES: [&str; 5] = ["old", "classes", "grey", "variance", "bare"];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/diffusers").join(name)
}

fn pipeline(name: &str) -> (Header, Vec<u8>) {
    let read = |part: &str, file: &str| {
        std::fs::read(fixture(name).join(if name == "old" { "" } else { part }).join(file)).unwrap()
    };
    let json = |part, file| serde_json::from_slice(&read(part, file)).unwrap();
    let (unet, scheduler) = (json("unet", "config.json"), json("scheduler", "scheduler_config.json"));
    let header = Header { pipeline: json("", "model_index.json"), unet, scheduler, ..Header::default() };
    (header, read("unet", "diffusion_pytorch_model.safetensors"))
}

fn load(name: &str, change: impl FnOnce(&mut Header)) -> Result<Model, String> {
    let (mut header, weights) = pipeline(name);
    change(&mut header);
    Model::network(&bundle(&FORMAT, &header, &weights), Box::new(Simd)).map_err(|error| error.to_string())
}

/// The largest difference from diffusers, over every class at each noise level. Each picture is given twice.
/// All the model's adapters are used.
fn gap(name: &str, model: &Model) -> f32 {
    let bytes = std::fs::read(fixture(name).with_extension("safetensors")).unwrap();
    let tensors = SafeTensors::deserialize(&bytes).unwrap();
    let [samples, sigmas, expected] = ["samples", "sigmas", "denoised"]
        .map(|name| bytemuck::pod_collect_to_vec::<u8, f32>(tensors.tensor(name).unwrap().data()));
    let companions: Vec<_> = model.companions().into_keys().collect();
    let concepts: Vec<_> = model.vocabulary.examples().iter().map(|concept| concept.with(&companions)).collect();
    let [height, width, channels] = model.shape().unwrap();
    let (denoiser, length) = (model.denoiser(&concepts), height * width * channels);
    let mut gaps = Vec::new();
    for ((sample, &sigma), expected) in
        samples.chunks(length).zip(&sigmas).zip(expected.chunks(expected.len() / sigmas.len()))
    {
        let samples = denoiser.kernels().upload(sample.repeat(2), [2, height, width, channels]);
        let actual = wait(denoiser.kernels().download(&denoiser.denoise(&samples, sigma, false).denoised)).unwrap();
        for rows in actual.chunks(actual.len() / 2) {
            gaps.extend(rows[rows.len() - expected.len()..].iter().zip(expected).map(|(a, b)| (a - b).abs()));
        }
    }
    gaps.into_iter().max_by(f32::total_cmp).unwrap()
}

/// The file of PEFT's adapter, after a change to its configuration.
fn peft_file(name: &str, change: impl FnOnce(&mut Value)) -> Vec<u8> {
    let read = |file| std::fs::read(fixture(name).join(file)).unwrap();
    let mut config = serde_json::from_slice(&read(peft::CONFIG)).unwrap();
    change(&mut config);
    bundle(&peft::FORMAT, &peft::Header { config }, &read("adapter_model.safetensors"))
}

fn adapted(name: &str, adapter: Vec<u8>, kernels: impl Fn() -> Box<dyn Kernels> + 'static) -> Result<Model, String> {
    let (header, weights) = pipeline(name);
    let bytes = bundle(&FORMAT, &header, &weights);
    let model = Model::network(&bytes, kernels()).unwrap();
    model.with(&bytes, &[("lora".into(), adapter)], kernels).map_err(|error| error.to_string())
}

fn assert_agrees_with_diffusers(kernels: impl Fn() -> Box<dyn Kernels> + Clone + 'static) {
    for name in ["peft", "peft-patterns"] {
        assert!(gap(name, &load("classes", |_| {}).unwrap()) > 0.05, "{name} changes nothing");
        let gap = gap(name, &adapted("classes", peft_file(name, |_| {}), kernels.clone()).unwrap());
        assert!(gap < 1e-3, "{name}: off by {gap}");
    }
    for name in FIXTURES {
        let (header, weights) = pipeline(name);
        let gap = gap(name, &Model::network(&bundle(&FORMAT, &header, &weights), kernels()).unwrap());
        assert!(gap < 1e-3, "{name}: off by {gap}");
    }
}

#[test]
fn predictions_agree_with_diffusers() {
    assert_agrees_with_diffusers(|| Box::new(Simd));
    assert_agrees_with_diffusers(|| Box::new(Stock(Simd.device())));
}

#[cfg(feature = "gpu")]
#[test]
fn predictions_agree_with_diffusers_on_the_gpu() {
    let (kernels, _) = wait(crate::kernels::gpu::Wgsl::start()).unwrap();
    assert_agrees_with_diffusers(move || Box::new(kernels.clone()));
}

#[test]
fn a_converted_file_predicts_the_same_and_knows_its_answer() {
    for name in FIXTURES {
        let ((header, weights), origin) = (pipeline(name), Origin { commit: "0".into(), command: "convert".into() });
        let converted = wait(convert(&bundle(&FORMAT, &header, &weights), 16, origin, Ok)).unwrap();
        let model = Model::network(&converted, Box::new(Simd)).unwrap();
        assert!(gap(name, &model) < 0.03, "{name}");
        assert!(!model.foreign().unwrap().known_answer().is_empty());
        wait(model.verify()).unwrap();
    }
}

#[test]
fn the_null_class_is_the_unconditional_row_and_the_others_are_the_labels() {
    let labels = Some(vec!["cat".into(), "dog".into()]);
    let named = load("classes", |header| (header.null_class, header.labels) = (Some(1), labels)).unwrap();
    let plain = load("classes", |_| {}).unwrap();
    let rows = |model: &Model, text: &str| {
        let denoiser = model.denoiser(&model.parse(text).unwrap().lower().concepts());
        let denoised = denoiser.denoise(&Simd.upload(vec![0.3; 480], [1, 8, 20, 3]), 1.0, false).denoised;
        wait(Simd.download(&denoised)).unwrap()
    };
    let (null_then_dog, one, two) = (rows(&named, "dog"), rows(&plain, "1"), rows(&plain, "2"));
    assert!(crate::kernels::cases::largest_error(&null_then_dog, &[&one[480..], &two[480..]].concat()) < 1e-5);
}

#[test]
fn without_a_null_class_only_weights_that_add_up_to_one_are_sampled() {
    let model = load("classes", |_| {}).unwrap();
    let start = |text: &str, guidance| {
        let options = Options { guidance, steps: Some(2), ..Options::default() };
        Job::new(&model, &model.parse(text).unwrap(), options, 0, 1).map(drop).map_err(|error| error.to_string())
    };
    for (text, guidance) in [("2", None), ("0 AND 1", Some(0.5)), ("0 :2 AND NOT 1", None)] {
        assert_eq!(start(text, guidance), Ok(()), "{text}");
    }
    for (text, guidance) in
        [("", None), ("2", Some(2.0)), ("0 AND 1", None), ("0 OR 1", None), ("1 IN (0, 0, 0.5, 1)", None)]
    {
        assert!(start(text, guidance).unwrap_err().contains("--null-class"), "{text}");
    }
    let opinions = wait(model.opinions(&model.parse("0 AND 1").unwrap().lower(), &[0.1; 480])).unwrap();
    assert_eq!(opinions[0].verdicts.iter().map(|verdict| verdict.outcome).collect::<Vec<_>>(), [Outcome::Unsure; 2]);
}

#[test]
fn a_grey_model_draws_grey_pictures() {
    let model = load("grey", |_| {}).unwrap();
    let options = Options { steps: Some(3), ..Options::default() };
    let mut job = Job::new(&model, &model.parse("").unwrap(), options, 0, 1).unwrap();
    let picture = wait(job.picture()).unwrap();
    assert_eq!((picture.width, picture.height(), job.preview(false).dims()), (12, 12, [1, 12, 12, 3]));
    assert!(picture.rgb.chunks(3).all(|pixel| pixel == [pixel[0]; 3]));
    assert!(picture.rgb.iter().any(|&level| level != picture.rgb[0]));
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let unet: [(&str, Value); 17] = [
        ("_class_name", json!("UNet2DConditionModel")),
        ("down_block_types", json!(["SkipDownBlock2D", "DownBlock2D"])),
        ("up_block_types", json!(["UpBlock2D"])),
        ("mid_block_type", json!("UNetMidBlock2DCrossAttn")),
        ("time_embedding_type", json!("fourier")),
        ("act_fn", json!("mish")),
        ("class_embed_type", json!("identity")),
        ("resnet_time_scale_shift", json!("spatial")),
        ("in_channels", json!(4)),
        ("out_channels", json!(6)),
        ("sample_size", json!(null)),
        ("sample_size", json!(15)),
        ("sample_size", json!(1 << 20)),
        ("norm_num_groups", json!(3)),
        ("attention_head_dim", json!(64)),
        ("layers_per_block", json!("two")),
        ("block_out_channels", json!([])),
    ];
    for (field, value) in unet {
        let error = load("old", |header| header.unet[field] = value).err().unwrap();
        assert!(error.contains(field), "{field}: {error}");
    }
    let scheduler = [
        ("_class_name", json!("ScoreSdeVeScheduler")),
        ("beta_schedule", json!("laplace")),
        ("prediction_type", json!("flow_prediction")),
        ("thresholding", json!(true)),
        ("trained_betas", json!([0.1, 0.0, 2.0])),
    ];
    for (field, value) in scheduler {
        let error = load("old", |header| header.scheduler[field] = value).err().unwrap();
        assert!(error.contains(field.trim_start_matches("trained_")) && error.contains("scheduler_config"), "{error}");
    }
    type Change = fn(&mut Header);
    let others: [(&str, Change); 8] = [
        ("text_encoder", |header| header.pipeline["text_encoder"] = json!(["transformers", "CLIPTextModel"])),
        ("128 million", |header| header.unet["block_out_channels"] = json!([1024, 2048])),
        ("no \"class_embedding.weight\"", |header| header.unet["num_class_embeds"] = json!(2)),
        ("hold \"mid_block.attentions.0", |header| header.unet["add_attention"] = json!(false)),
        ("\"time_embedding.linear_1.weight\" has shape", |header| header.unet["time_embedding_dim"] = json!(8)),
        ("null class is 0", |header| header.null_class = Some(0)),
        ("1 labels for 0 classes", |header| header.labels = Some(vec!["cat".into()])),
        ("128 MiB", |header| {
            (header.unet["sample_size"], header.unet["block_out_channels"]) = (json!(1024), json!([64, 64]))
        }),
    ];
    for (cause, change) in others {
        let error = load("old", change).err().unwrap();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn an_adapter_that_is_no_plain_lora_of_this_model_is_refused_by_name() {
    let refusal = |name, adapter| adapted(name, adapter, || Box::new(Simd)).err().unwrap();
    let fields = [
        ("use_dora", json!(true)),
        ("peft_type", json!("LOHA")),
        ("init_lora_weights", json!("pissa")),
        ("alpha_pattern", json!({ "^mid.*": 2 })),
    ];
    for (field, value) in fields {
        assert!(refusal("classes", peft_file("peft", |config| config[field] = value)).contains(field), "{field}");
    }
    assert!(refusal("bare", peft_file("peft", |_| {})).contains("an adapter of another model"));
    let weights_alone = std::fs::read(fixture("peft").join("adapter_model.safetensors")).unwrap();
    assert!(refusal("classes", weights_alone).contains(peft::CONFIG));
}

#[test]
fn weights_that_are_not_whole_are_refused() {
    let (header, weights) = pipeline("bare");
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    for (bytes, cause) in [(&pointer[..], "Git LFS pointer"), (&weights[..weights.len() - 1], "cut short")] {
        let error = Model::network(&bundle(&FORMAT, &header, bytes), Box::new(Simd)).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
