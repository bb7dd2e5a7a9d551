//! No command loses work or files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use conjoin::training::Checkpoint;

use crate::Shell;

const SMALL: &str = "--images|pictures|--size|16|--batch|2|--default-steps|1";
const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/version-1");
const MIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/mixtures/independent.json");

/// A command that runs until it is stopped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Running {
    /// Returns once it has printed a line of progress that `is_awaited`.
    fn start(shell: &Shell, line: &str, is_awaited: impl Fn(&str) -> bool) -> Self {
        let mut child = shell.command(line).env("CONJOIN_THREADS", "2").stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.contains("ETA") && is_awaited(&line)), "{line} ended too soon");
        Self(child)
    }

    /// Sends what Ctrl-C does, and returns the last words.
    #[cfg(unix)]
    fn interrupt(mut self) -> String {
        let kill = format!("kill -INT {}", self.0.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let printed = std::io::read_to_string(self.0.stderr.take().unwrap()).unwrap();
        assert_eq!(self.0.wait().unwrap().code(), Some(130), "{printed}");
        printed
    }
}

fn trained() -> Shell {
    let shell = Shell::new();
    shell.add_pictures();
    shell.run(&format!("train|{SMALL}|--steps|1|--out|a.safetensors"));
    shell
}

fn steps_of(shell: &Shell, checkpoint: &str) -> u64 {
    Checkpoint::from_bytes(&shell.read(checkpoint)).unwrap().progress.steps
}

#[test]
fn a_teacher_is_never_overwritten() {
    let shell = trained();
    let before = shell.read("a.safetensors");
    for rest in ["a.safetensors", "a.safetensors|--resume", "pictures/../a.safetensors|--resume"] {
        shell.refuses(
            &format!("distill|--images|pictures|--teacher|a.safetensors|--out|{rest}"),
            "overwrite the teacher",
        );
    }
    assert!(shell.read("a.safetensors") == before);
}

#[test]
fn a_second_run_with_the_same_out_is_refused() {
    let shell = Shell::new();
    shell.add_pictures();
    let train = format!("train|{SMALL}|--minutes|10|--out|a.safetensors");
    let first = Running::start(&shell, &train, |_| true);
    shell.refuses(&train, "another run is writing a.safetensors");
    shell.refuses("train|--images|pictures|--resume|--out|./a.safetensors", "another run");
    drop(first);
    shell.run(&format!("train|{SMALL}|--steps|1|--out|a.safetensors"));
}

#[test]
fn a_run_resumes_only_with_what_it_began_with() {
    let shell = trained();
    let resume = "--images|pictures|--resume|--steps|2|--out";
    shell.run(&format!("distill|{SMALL}|--teacher|a.safetensors|--steps|1|--out|b.safetensors"));
    shell.run(&format!("train|{SMALL}|--seed|1|--steps|1|--out|c.safetensors"));
    shell.refuses(&format!("train|{resume}|b.safetensors"), "this run is a distillation");
    shell.refuses(&format!("distill|--teacher|c.safetensors|{resume}|b.safetensors"), "another teacher");
    shell.refuses(&format!("distill|--teacher|c.safetensors|{resume}|a.safetensors"), "has no teacher");
    shell.refuses(&format!("train|--crop|{resume}|a.safetensors"), "without --crop");

    fs::copy(shell.path("a.safetensors"), shell.path("c.safetensors")).unwrap();
    shell.refuses(&format!("train|{resume}|c.safetensors"), "c.safetensors has been replaced");

    let [first, aside, moved] = ["pictures/red/0.png", "0.png", "pictures/blue/a.png"].map(|name| shell.path(name));
    let resume = format!("train|{resume}|a.safetensors");
    fs::rename(&first, &aside).unwrap();
    shell.refuses(&resume, "20 pictures, and there are now 19");
    fs::copy(shell.path("pictures/red/1.png"), &first).unwrap();
    shell.refuses(&resume, "other pictures");
    fs::remove_file(&first).unwrap();
    fs::copy(&aside, &moved).unwrap();
    shell.refuses(&resume, "some had other labels");
    assert_eq!(steps_of(&shell, "a.checkpoint"), 1);

    fs::rename(&moved, &first).unwrap();
    fs::rename(shell.path("pictures"), shell.path("moved")).unwrap();
    shell.run(&resume.replace("pictures", "moved"));
    assert_eq!(steps_of(&shell, "a.checkpoint"), 2);
}

#[test]
fn a_checkpoint_of_version_1_resumes() {
    let shell = Shell::new();
    let copy = |from: &str, to: &str| fs::copy(Path::new(FIXTURES).join(from), shell.path(to)).unwrap();
    let resume = format!("train|--images|{FIXTURES}/pictures|--resume|--steps|403|--out|old.safetensors");
    copy("labels.checkpoint", "old.checkpoint");
    copy("scenes.safetensors", "old.safetensors");
    shell.refuses(&resume, "has been replaced");
    copy("labels.safetensors", "old.safetensors");
    shell.run(&resume);
    assert_eq!(steps_of(&shell, "old.checkpoint"), 403);
    // Three steps could not have taught it this.
    shell.run("sample|blue|--model|old.safetensors|--out|blue.png");
    let [red, _, blue] = shell.picture("blue.png")[(8, 8)].0;
    assert!(blue > 150 && red < 100, "{red}, {blue}");
}

#[test]
fn only_conjoins_own_output_is_replaced() {
    let shell = Shell::new();
    let (sample, points) = ("sample|red|--steps|1", format!("sample|a|--model|{MIXTURE}|--count|20"));
    fs::create_dir(shell.path("mine")).unwrap();
    image::RgbImage::new(4, 4).save(shell.path("mine/0001.png")).unwrap();
    let mine = shell.read("mine/0001.png");
    for (name, text) in
        [("mine/metadata.csv", "file_name,hat\n"), ("mine/plot.csv", "x,y\n1.5,2\n"), ("mine/0000-readouts.json", "{}")]
    {
        fs::write(shell.path(name), text).unwrap();
    }
    for line in [
        format!("{sample}|--count|2|--out|mine"),
        format!("{sample}|--out|mine/0001.png"),
        format!("{sample}|--out|new.png|--readouts|mine"),
        format!("{sample}|--out|new.png|--why|mine/0001.png"),
        format!("{points}|--out|mine/metadata.csv"),
        format!("{points}|--out|mine/plot.csv"),
        "render|--count|2|--out|mine".into(),
    ] {
        shell.refuses(&line, "Conjoin did not write it");
    }
    assert!(shell.read("mine/0001.png") == mine && fs::read_dir(shell.path("mine")).unwrap().count() == 4);
    shell.refuses(&format!("{sample}|--out|new.png|--why|./new.png"), "written twice");

    for seed in [1, 0] {
        shell.run(&format!("render|--seed|{seed}|--count|2|--out|ours"));
        shell.run(&format!("{sample}|--count|2|--out|ours|--readouts|ours|--animation|film.png"));
        shell.run(&format!("{points}|--seed|{seed}|--out|points.csv"));
    }
    for out in ["ours", "ours/../ours/0000.png"] {
        shell.refuses(&format!("sample|--from|ours/0000.png|--out|{out}"), "also this command's input");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_is_finished() {
    let shell = trained();
    let sample = "sample|red|--model|a.safetensors|--steps|20";
    let has_finished_some = |line: &str| line.split(' ').nth(1).unwrap().parse::<usize>().unwrap() > 100;
    let stop = |out: &str| {
        let printed =
            Running::start(&shell, &format!("{sample}|--count|10000|--out|{out}"), has_finished_some).interrupt();
        printed.split(' ').nth(1).unwrap().parse::<usize>().unwrap()
    };
    assert_eq!(stop("folder"), fs::read_dir(shell.path("folder")).unwrap().count());
    let kept = stop("sheet.png");
    shell.run(&format!("{sample}|--count|{kept}|--out|whole.png"));
    assert!(shell.read("sheet.png") == shell.read("whole.png"));

    let train = format!("train|{SMALL}|--steps|1000000|--out|b.safetensors");
    let printed = Running::start(&shell, &train, |_| true).interrupt();
    let steps = steps_of(&shell, "b.checkpoint");
    assert!(steps > 0 && printed.contains(&format!("step {steps} is saved")), "{printed}");
    shell.run(&format!("train|--images|pictures|--resume|--steps|{}|--out|b.safetensors", steps + 1));
}

/// Each of these jobs would take hours.
#[test]
fn an_out_that_cannot_be_written_fails_at_once() {
    let shell = trained();
    fs::write(shell.path("file"), "").unwrap();
    fs::write(shell.path("b.sheets"), "").unwrap();
    let long = "n".repeat(300);
    for (command, outs) in [
        ("sample|red|--steps|2000|--count|10000", ["file/a.png".into(), "file/a/".into(), format!("{long}.png")]),
        (
            "train|--minutes|600|--interval|36000",
            ["file/a.safetensors".into(), "b.safetensors".into(), format!("{long}.safetensors")],
        ),
    ] {
        outs.iter().for_each(|out| shell.refuses(&format!("{command}|--out|{out}"), "cannot"));
    }
    shell.refuses("render|--count|10000|--out|file/a.png", "cannot create the folder file");
}

#[test]
fn sheets_among_the_pictures_are_left_out() {
    let shell = Shell::new();
    shell.add_pictures();
    shell.run(&format!("train|{SMALL}|--steps|1|--out|pictures/a.safetensors"));
    assert!(shell.path("pictures/a.sheets/step-000001.png").exists());
    let printed = shell.run("train|--images|pictures|--resume|--steps|2|--out|pictures/a.safetensors");
    assert!(printed.contains("20 pictures") && printed.contains("2 labels") && !printed.contains("note"), "{printed}");
}

#[test]
fn a_job_of_hours_gives_an_estimate_and_a_large_batch_is_cut_into_parts() {
    let shell = trained();
    let job = "sample|red|--model|a.safetensors|--steps|2000|--best-of|64|--count|10000|--out|long";
    Running::start(&shell, job, |line| line.contains(" of 1280000000 ") && !line.contains("ETA 0:"));
    shell.refuses("sample|red|--count|10000|--scale|64|--out|huge.png", "megapixels");
    shell.refuses("train|--batch|1025|--out|b.safetensors", "1..=1024");

    let progress = Checkpoint::from_bytes(&shell.read("a.checkpoint")).unwrap().progress;
    assert!(conjoin::training::parts(&progress.card, 1024) >= 5);
}
