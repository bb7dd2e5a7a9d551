//! Diffusers pipelines, and traces.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use safetensors::SafeTensors;

use crate::Shell;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/diffusers");
const WEIGHTS: &str = "diffusion_pytorch_model.safetensors";

#[test]
fn a_pipeline_and_its_converted_file_draw_the_same_picture() {
    let shell = Shell::new();
    let source = format!("--model|{FIXTURES}/classes|--null-class|2|--labels|cat,dog");
    shell.run(&format!("convert|{source}|--set|steps=4|--out|pets.safetensors"));
    shell.run(&format!("sample|cat AND NOT dog|{source}|--steps|4|--out|folder.png"));
    shell.run("sample|cat AND NOT dog|--model|pets.safetensors|--out|file.png");
    shell.run("sample|dog|--model|pets.safetensors|--out|other.png");
    let [folder, file, other] = ["folder.png", "file.png", "other.png"].map(|name| shell.picture(name));
    assert_eq!(file.dimensions(), (20, 8));
    assert!(folder.iter().zip(file.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    assert_ne!(file, other);

    shell.refuses("sample|cat|--model|pets.safetensors|--null-class|0|--out|no.png", "--null-class");
    shell.refuses(&format!("sample|0 AND 1|--model|{FIXTURES}/classes|--null-class|none|--out|no.png"), "--null-class");
    shell.refuses("train|--init|pets.safetensors|--out|no.safetensors|--steps|1", "distill it first");
}

#[test]
fn a_peft_adapter_is_read_from_its_folder_or_converted() {
    let shell = Shell::new();
    let sample = |with: &str, out: &str| {
        shell.run(&format!("sample|1 @mine|--model|{FIXTURES}/classes|--with|mine={with}|--steps|3|--out|{out}"));
        shell.picture(out)
    };
    shell.run(&format!("convert|--model|{FIXTURES}/peft|--bits|16|--out|one.safetensors"));
    shell.run(&format!("sample|1|--model|{FIXTURES}/classes|--steps|3|--out|plain.png"));
    let folder = sample(&format!("{FIXTURES}/peft"), "folder.png");
    assert_ne!(folder, shell.picture("plain.png"));
    assert_eq!(folder, sample(&format!("{FIXTURES}/peft/adapter_model.safetensors"), "weights.png"));
    assert!(folder.iter().zip(sample("one.safetensors", "one.png").iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
    shell.refuses("sample|1|--model|one.safetensors|--out|no.png", "this is an adapter");
}

#[test]
fn an_imported_teacher_is_distilled_with_no_pictures_and_its_student_has_its_labels() {
    let shell = Shell::new();
    shell.run(&format!("convert|--model|{FIXTURES}/classes|--null-class|2|--labels|Cat,0|--out|pets.safetensors"));
    let line = "distill|--teacher|pets.safetensors|--batch|4|--out";
    assert!(shell.run(&format!("{line}|whole.safetensors|--steps|4")).contains("64 of the teacher's pictures"));
    shell.run("sample|Cat OR 0|--model|whole.safetensors|--steps|2|--out|student.png");

    // Its pictures are the teacher's own, of each label in turn, and one that is lost is drawn again.
    shell.run("sample|0|--model|pets.safetensors|--steps|20|--solver|dpmpp-2m|--seed|3|--out|teacher.png");
    fs::remove_file(shell.path("whole.pictures/00003.png")).unwrap();
    shell.run("distill|--teacher|pets.safetensors|--out|whole.safetensors|--resume|--steps|6");
    assert_eq!(shell.read("whole.pictures/00003.png"), shell.read("teacher.png"));
    shell.refuses(&format!("{line}|no.safetensors|--images|whole.pictures"), "draws its own pictures");
}

#[test]
fn a_trace_holds_each_step_as_the_solver_took_it() {
    let shell = Shell::new();
    let line = format!("sample||--model|{FIXTURES}/grey|--steps|3|--solver|ddim|--out|a.png|--trace|a.safetensors");
    shell.run(&line);
    shell.run(&format!("{line}|--animation|b.png"));
    let bytes = shell.read("a.safetensors");
    let tensors = SafeTensors::deserialize(&bytes).unwrap();
    let views = ["samples", "denoised", "sigmas"].map(|name| tensors.tensor(name).unwrap());
    assert_eq!(views.each_ref().map(|view| view.shape()), [&[3, 12, 12, 1][..], &[3, 12, 12, 1], &[3]]);
    let [samples, denoised, sigmas] = views.map(|view| bytemuck::pod_collect_to_vec::<u8, f32>(view.data()));
    for at in 0..2 * 144 {
        let next = denoised[at] + (samples[at] - denoised[at]) * sigmas[at / 144 + 1] / sigmas[at / 144];
        assert!((samples[at + 144] - next).abs() < 1e-4);
    }
    for (pixel, value) in shell.picture("a.png").pixels().zip(&denoised[2 * 144..]) {
        assert!((f32::from(pixel[1]) - 127.5 * (value + 1.0)).abs() < 0.51);
    }

    fs::copy(format!("{FIXTURES}/old/{WEIGHTS}"), shell.path("a.safetensors")).unwrap();
    shell.refuses(&line, "Conjoin did not write it");
    shell.refuses("sample||--out|a.png|--trace|a.npz", ".safetensors");
}

#[test]
fn a_folder_that_cannot_be_used_is_refused_by_the_name_of_the_file() {
    let (shell, line) = (Shell::new(), "sample||--model|theirs|--out|a.png");
    let write = |name: &str, text: &str| fs::write(shell.path("theirs").join(name), text).unwrap();
    fs::create_dir(shell.path("theirs")).unwrap();
    for name in ["config.json", "scheduler_config.json"] {
        shell.refuses(line, &format!("/{name} or {name}"));
        write(name, &format!("\u{feff}{}", fs::read_to_string(format!("{FIXTURES}/old/{name}")).unwrap()));
    }
    write("diffusion_pytorch_model.bin", "PK");
    shell.refuses(line, "pickle, such as diffusion_pytorch_model.bin");
    write(WEIGHTS, "version https://git-lfs.github.com/spec/v1\n");
    shell.refuses(line, &format!("{WEIGHTS} is a Git LFS pointer"));
    write(
        "model_index.json",
        r#"{ "text_encoder": ["transformers", "CLIPTextModel"], "safety_checker": [null, null] }"#,
    );
    shell.refuses(line, "model_index.json lists text_encoder, and");
    shell.refuses(&format!("sample||--model|{FIXTURES}/old/{WEIGHTS}|--out|a.png"), "whole folder");
}

/// Serves each fixture as the Hub serves a repository, and returns its address.
fn start_hub() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = request[0].split(' ').nth(1).unwrap().replace("/someone", "").replace("/resolve/main", "");
            let (status, body) = fs::read(format!("{FIXTURES}{path}")).map_or((404, Vec::new()), |body| (200, body));
            let head = format!("HTTP/1.1 {status} Answer\r\ncontent-length: {}\r\n\r\n", body.len());
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    address
}

#[test]
fn a_name_is_downloaded_once_and_draws_what_its_folder_does() {
    let (shell, hub) = (Shell::new(), start_hub());
    let sample = |name: &str, hub: &str| {
        let mut command = shell.command(&format!("sample||--model|someone/{name}|--steps|2|--out|name.png"));
        let output = command.env("HF_HOME", shell.path("cache")).env("HF_ENDPOINT", hub).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    for name in ["old", "grey"] {
        shell.run(&format!("sample||--model|{FIXTURES}/{name}|--steps|2|--out|folder.png"));
        // The second address has no such model.
        for hub in [hub.clone(), format!("{hub}/empty")] {
            let (succeeded, printed) = sample(name, &hub);
            assert!(succeeded, "{printed}");
            assert_eq!(shell.read("name.png"), shell.read("folder.png"));
        }
    }
    let (succeeded, printed) = sample("nothing", &hub);
    assert!(!succeeded && printed.contains("someone/nothing: it has no unet/config.json"), "{printed}");
}
