//! The `conjoin` command, run as its users run it.

mod cli {
    mod adapters;
    mod figures;
    mod imports;
    mod safety;
    mod storybook;
    mod version_1;
}

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use conjoin::networks::ModelFile;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

/// A folder to run commands in. In a command line, `|` separates the arguments.
struct Shell(TempDir);

impl Shell {
    fn new() -> Self {
        Self(tempdir().unwrap())
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_conjoin"));
        command.current_dir(&self.0).args(line.split('|'));
        command
    }

    /// All that it printed.
    fn exits(&self, status: i32, line: &str) -> String {
        let Output { status: found, stdout, stderr } = self.command(line).output().unwrap();
        let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert_eq!(found.code(), Some(status), "{line}\n{printed}");
        printed
    }

    fn run(&self, line: &str) -> String {
        self.exits(0, line)
    }

    /// It must exit with 2, and name the cause.
    fn refuses(&self, line: &str, cause: &str) {
        let printed = self.exits(2, line);
        assert!(printed.contains(cause), "{line}\n{printed}");
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    fn picture(&self, name: &str) -> image::RgbImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgb8()
    }

    /// Red pictures and blue ones, in folders of those names.
    fn add_pictures(&self) {
        for (label, colour) in [("red", [220, 30, 30]), ("blue", [30, 30, 220])] {
            let folder = self.0.path().join("pictures").join(label);
            fs::create_dir_all(&folder).unwrap();
            for index in 0..10 {
                let picture = image::RgbImage::from_pixel(30, 24, image::Rgb(colour.map(|level| level + index)));
                picture.save(folder.join(format!("{index}.png"))).unwrap();
            }
        }
    }
}

#[test]
fn a_seed_gives_the_same_picture_for_any_count_and_from_its_png() {
    let shell = Shell::new();
    assert!(
        shell
            .run("sample|red cube left of sphere|--steps|4|--seed|5|--count|3|--out|three")
            .contains("method grounded")
    );
    shell.run("sample|red cube left of sphere|--steps|4|--seed|6|--out|one.png");
    shell.run("sample|--from|three/0006.png|--out|again.png");
    assert_eq!(shell.picture("one.png").dimensions(), (128, 128));
    assert_eq!(shell.read("one.png"), shell.read("three/0006.png"));
    assert_eq!(shell.read("one.png"), shell.read("again.png"));
    assert_ne!(shell.picture("one.png"), shell.picture("three/0005.png"));

    shell.run("sample|red|--steps|3|--solver|dpmpp-2m|--best-of|2|--count|2|--out|sheet.png");
    shell.run("sample|--from|sheet.png|--out|again.png");
    assert_eq!(shell.read("sheet.png"), shell.read("again.png"));
}

#[test]
fn best_of_keeps_the_same_pictures_on_any_number_of_threads() {
    let shell = Shell::new();
    let sheets = ["1", "2", "3"].map(|threads| {
        let mut command = shell.command("sample|red left of blue|--steps|3|--best-of|5|--count|2|--out|sheet.png");
        assert!(command.env("CONJOIN_THREADS", threads).output().unwrap().status.success());
        shell.read("sheet.png")
    });
    assert!(sheets.iter().all(|sheet| *sheet == sheets[0]));
}

#[test]
fn bad_input_exits_2_with_its_cause_and_overwrites_nothing() {
    let shell = Shell::new();
    fs::write(shell.0.path().join("kept.png"), "mine").unwrap();
    for (arguments, cause) in [
        ("red cbue", "did you mean `cube`"),
        ("red left of blue AND blue left of red", "blue left of red"),
        ("red|--steps|0", "steps must be"),
        ("red|--guidance|NaN", "guidance must be"),
        ("red|--count|0", "count must be"),
        ("red|--seed|-1", "--seed"),
        ("red|--model|gone.safetensors", "there is no file gone.safetensors"),
        ("red|--model|kept.png", "model file"),
        ("--from|kept.png", "not a readable PNG"),
    ] {
        let printed = shell.exits(2, &format!("sample|{arguments}|--out|kept.png"));
        assert!(printed.contains(cause), "{arguments}: {printed}");
    }
    assert_eq!(shell.read("kept.png"), b"mine");
    assert_eq!(fs::read_dir(&shell.0).unwrap().count(), 1);
}

#[test]
fn parse_render_readouts_and_mixtures_write_what_they_say() {
    let shell = Shell::new();
    assert_eq!(shell.run("parse|a RED cube & !blue"), "red cube AND NOT blue\n");

    let truth: Value = serde_json::from_str(&shell.run("render|--seed|3|--out|scene.png")).unwrap();
    assert!(truth["objects"][0]["colour"].is_string());
    assert_eq!(shell.picture("scene.png").dimensions(), (64, 64));

    shell.run("sample|red AND NOT cube|--method|sum|--steps|3|--out|x.png|--readouts|why");
    let readouts = shell.json("why/0000-readouts.json");
    assert_eq!([&readouts["steps"], &readouts["lifts"]].map(|list| list.as_array().unwrap().len()), [3, 2]);
    assert_eq!(shell.picture("why/0000-terms.png").dimensions(), (3 * 130 - 2, 2 * 130 - 2));

    let mixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("models/mixtures/independent.json");
    shell.run(&format!("sample|a AND b|--model|{}|--count|50|--out|points.csv", mixture.display()));
    let table = String::from_utf8(shell.read("points.csv")).unwrap();
    assert!(table.starts_with("x,y\n") && table.lines().count() == 51);
}

#[test]
fn a_killed_run_resumes_to_the_same_weights() {
    let shell = Shell::new();
    shell.add_pictures();
    let train = "train|--images|pictures|--size|16|--batch|7|--default-steps|1|--steps|12";
    shell.run(&format!("{train}|--out|whole.safetensors"));
    assert!(shell.exits(2, &format!("{train}|--out|whole.safetensors")).contains("--resume"));

    let mut run =
        shell.command(&format!("{train}|--interval|0|--out|killed.safetensors")).stderr(Stdio::null()).spawn().unwrap();
    while !shell.0.path().join("killed.checkpoint").exists() && run.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    run.kill().unwrap();
    assert!(!run.wait().unwrap().success());
    let resume = "train|--images|pictures|--resume|--out|killed.safetensors";
    assert!(shell.command(resume).env("CONJOIN_THREADS", "1").output().unwrap().status.success());
    let weights = |name| ModelFile::from_bytes(&shell.read(name)).unwrap().weights;
    assert!(weights("killed.safetensors") == weights("whole.safetensors"));
}

#[test]
fn a_run_keeps_its_rate_and_a_finished_one_takes_new_defaults() {
    let shell = Shell::new();
    let train = "train|--init|scenes|--batch|1|--steps|1|--default-steps|1";
    assert!(shell.exits(2, &format!("{train}|--rate|0|--out|a.safetensors")).contains("--rate"));
    assert!(shell.exits(2, &format!("{train}|--default-unplaced-guidance|101|--out|a.safetensors")).contains("101"));
    assert!(shell.exits(2, &format!("{train}|--default-placed-sigma|nan|--out|a.safetensors")).contains("noise level"));
    shell.run(&format!("{train}|--rate|1e-20|--out|a.safetensors"));
    shell.run("train|--resume|--steps|2|--out|a.safetensors");
    shell.run("train|--resume|--default-guidance|1|--default-unplaced-guidance|7|--out|a.safetensors");

    // So low a rate leaves the weights as they were, but for their rounding to 16 bits.
    shell.run("convert|--model|scenes|--bits|16|--out|shipped.safetensors");
    for (expression, guidance) in [("red cube", 7), ("red cube at (0.5, 0.5)", 1)] {
        let sample = format!("sample|{expression}|--method|sum|--steps|3");
        shell.run(&format!("{sample}|--model|a.safetensors|--out|trained{guidance}.png"));
        shell.run(&format!("{sample}|--model|shipped.safetensors|--guidance|{guidance}|--out|shipped{guidance}.png"));
        assert!(shell.picture(&format!("trained{guidance}.png")) == shell.picture(&format!("shipped{guidance}.png")));
    }
}

#[test]
fn a_folder_of_any_size_trains_distils_samples_and_is_judged() {
    let shell = Shell::new();
    shell.add_pictures();
    let printed = shell
        .run("train|--images|pictures|--size|17|--batch|8|--steps|120|--default-steps|8|--out|teacher.safetensors");
    assert!(printed.contains("blue (10), red (10)") && printed.contains("AND has no example"), "{printed}");
    shell.run("distill|--images|pictures|--teacher|teacher.safetensors|--batch|4|--steps|120|--default-steps|8|--out|student.safetensors");
    shell.run("sample|blue|--model|student.safetensors|--out|blue.png");
    let picture = shell.picture("blue.png");
    assert_eq!(picture.dimensions(), (17, 17));
    assert!(picture[(8, 8)][2] > 150 && picture[(8, 8)][0] < 100, "{:?}", picture[(8, 8)]);

    shell.run("eval|--model|student.safetensors|--images|pictures|--tasks|10|--out|found");
    let results = shell.json("found/results.json");
    assert_eq!([&results["classifier"]["allLabelsRight"], &results["rows"][0]["accuracy"]], [1.0, 1.0]);
    assert_eq!(
        results["classifier"]["balanced"][1],
        serde_json::json!({ "label": "red", "accuracy": 1.0, "readable": true })
    );
    assert_eq!(results["nearness"]["samples"]["pictures"], 10);
    assert!(shell.run("sample|red AND blue|--model|student.safetensors|--out|both.png").contains("write red OR blue"));
    assert!(shell.exits(2, "eval|--model|student.safetensors").contains("--images"));

    shell.run("train|--images|pictures|--size|128|--batch|1|--steps|1|--default-steps|1|--out|large.safetensors");
    assert!(shell.exits(2, "train|--images|pictures|--size|129|--out|no.safetensors").contains("16..=128"));
    fs::write(shell.0.path().join("pictures/red/3.png"), "broken").unwrap();
    assert!(shell.exits(2, "train|--images|pictures|--out|no.safetensors").contains("3.png"));
    assert!(!shell.0.path().join("no.checkpoint").exists());
}

#[test]
fn pictures_with_no_labels_and_of_any_shape_train_an_unconditional_model() {
    let shell = Shell::new();
    shell.add_pictures();
    let train = "train|--images|pictures/red|--batch|4|--steps|1|--default-steps|1";
    assert!(shell.run(&format!("{train}|--out|own.safetensors")).contains("unconditional"));
    assert!(
        shell
            .run(&format!("{train}|--size|16x40|--out|tall.safetensors"))
            .contains("10 pictures of another shape are kept whole")
    );
    for (name, size) in [("own", (30, 24)), ("tall", (16, 40))] {
        shell.run(&format!("sample||--model|{name}.safetensors|--out|{name}.png"));
        assert_eq!(shell.picture(&format!("{name}.png")).dimensions(), size);
    }
}

#[test]
fn eval_scores_no_label_that_its_classifier_cannot_read() {
    let shell = Shell::new();
    shell.add_pictures();
    // Every picture is there twice, and only one of each pair is "lucky".
    for (label, index) in ["red", "blue"].into_iter().flat_map(|label| (0..10).map(move |index| (label, index))) {
        fs::create_dir_all(shell.path(&format!("pictures/{label}/lucky"))).unwrap();
        let [from, to] = ["", "lucky/"].map(|folder| shell.path(&format!("pictures/{label}/{folder}{index}.png")));
        fs::copy(from, to).unwrap();
    }
    shell.run("train|--images|pictures|--size|16|--batch|2|--steps|1|--default-steps|1|--out|a.safetensors");
    let printed =
        shell.run("eval|--model|a.safetensors|--images|pictures|--tasks|2|--expression|red|--expression|red AND lucky");
    assert!(printed.contains("| red |") && printed.contains("Not scored: red AND lucky"), "{printed}");
}
