//! Adapters and second models.

use std::fs;

use crate::Shell;

/// The mean of red less blue.
fn redness(shell: &Shell, name: &str) -> f32 {
    let picture = shell.picture(name);
    picture.pixels().map(|pixel| f32::from(pixel[0]) - f32::from(pixel[2])).sum::<f32>() / picture.pixels().len() as f32
}

#[test]
fn an_adapter_learns_a_folder_and_changes_only_the_terms_that_name_it() {
    let shell = Shell::new();
    shell.add_pictures();
    let train = "train|--adapt|faces|--images|pictures/red|--out|red.safetensors";
    shell.run(&format!("{train}|--steps|150"));
    let sample = |text: &str, with: &str, out: &str| {
        shell.run(&format!("sample|{text}|--model|faces|{with}--count|4|--out|{out}"))
    };
    sample("@red", "--with|red.safetensors|", "adapted.png");
    sample("hat", "--with|red.safetensors|", "unused.png");
    sample("hat", "", "plain.png");
    assert!(redness(&shell, "adapted.png") > 120.0 && redness(&shell, "plain.png") < 60.0);
    assert_eq!(shell.read("unused.png"), shell.read("plain.png"));

    shell.refuses("sample|--from|adapted.png|--out|again.png", "give it with --with red=FILE");
    shell.run("sample|--from|adapted.png|--with|red=red.safetensors|--out|again.png");
    assert_eq!(shell.read("again.png"), shell.read("adapted.png"));
    shell.run(&format!("{train}|--resume|--steps|152"));
    assert!(shell.run("sample|--from|adapted.png|--with|red.safetensors|--out|again.png").contains("another file"));

    shell.refuses("train|--images|pictures/red|--out|red.safetensors|--resume", "this run trains an adapter");
    shell.refuses("sample|@red|--with|red.safetensors|--out|no.png", "an adapter of another model");
    shell.refuses("sample|@red|--model|faces|--out|no.png", "none was given");
    shell.refuses("eval|--model|faces|--with|red.safetensors|--expression|@red", "--expect");
    shell.run("convert|--model|faces|--bits|4|--out|rough.safetensors");
    let line = "sample|@red|--model|rough.safetensors|--with|red.safetensors|--steps|1|--out|rough.png";
    assert!(shell.run(line).contains("trained on other weights"));
}

#[test]
fn captions_are_read_alike_from_files_and_from_a_table() {
    let shell = Shell::new();
    let captions = shell.run("render|--theme|reef|--count|3|--out|reef/");
    let train = |out: &str| {
        let printed =
            shell.run(&format!("train|--adapt|storybook|--images|reef|--steps|1|--batch|2|--out|{out}.safetensors"));
        assert!(printed.contains("can read something of 3 of the 3 pictures"), "{printed}");
        shell.read(&format!("{out}.sheets/step-000001.png"))
    };
    let from_files = train("files");
    let mut table = String::from("\u{feff}file_name,Text\r\n");
    for (index, caption) in captions.lines().enumerate() {
        fs::remove_file(shell.path(&format!("reef/000{index}.txt"))).unwrap();
        table += &format!("000{index}.png,\"{}.\"\r\n", caption.replacen('a', "A", 1));
    }
    fs::write(shell.path("reef/metadata.csv"), table).unwrap();
    assert!(from_files == train("table"));
}

#[test]
fn a_shipped_adapter_needs_only_its_name_and_a_recipe_finds_it() {
    let shell = Shell::new();
    let printed = shell.run("sample|a crab @reef|--model|storybook|--with|reef|--steps|2|--width|192|--out|a.png");
    assert!(!printed.contains("other weights"), "{printed}");
    let mut alone = shell.command("sample|--from|a.png|--out|b.png");
    assert!(alone.env("CONJOIN_THREADS", "1").output().unwrap().status.success());
    assert_eq!(shell.read("a.png"), shell.read("b.png"));
}

#[test]
fn eval_does_not_write_over_results_that_are_not_its_own() {
    let (shell, line) = (Shell::new(), "eval|--expression|red|--tasks|1|--steps|1|--out|results");
    shell.run(line);
    shell.run(line);
    fs::write(shell.path("results/results.json"), r#"{ "mine": 1 }"#).unwrap();
    shell.refuses(line, "which `eval` did not write");
}
