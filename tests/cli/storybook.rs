//! Sentences, and pictures larger than the model's own.

use safetensors::SafeTensors;

use crate::Shell;

#[test]
fn any_model_draws_a_larger_picture_that_its_png_draws_again() {
    let shell = Shell::new();
    shell.run("sample|red cube IN (0, 0, 0.5, 1)|--width|200|--height|130|--steps|2|--why|why.png|--out|wide.png");
    shell.run("sample|--from|wide.png|--out|again.png");
    assert_eq!(shell.picture("wide.png").dimensions(), (200, 130));
    assert_eq!(shell.read("wide.png"), shell.read("again.png"));

    let mut alone = shell.command("sample|--from|wide.png|--out|alone.png");
    assert!(alone.env("CONJOIN_THREADS", "1").output().unwrap().status.success());
    assert_eq!(shell.read("wide.png"), shell.read("alone.png"));

    shell.refuses("sample|cube|--width|2049|--out|no.png", "to 2048, not 2049");
    shell.refuses("sample|cube|--width|256|--method|grounded|--out|no.png", "use logic");
    shell.refuses("sample|cube|--corrector|attend-and-excite|--out|no.png", "reads sentences");
    let crowd = "red AND green AND blue AND cube AND sphere";
    shell.refuses(&format!("sample|{crowd}|--width|2048|--height|512|--out|no.png"), "room for 5 predictions");
}

#[test]
fn a_storybook_is_painted_trained_sampled_and_judged() {
    let shell = Shell::new();
    assert!(shell.run("render|--world|storybook|--out|page.png").contains("\"caption\""));
    shell.run("train|--world|storybook|--steps|1|--batch|2|--default-steps|1|--out|book.safetensors");

    shell.refuses("train|--init|book.safetensors|--only|memry|--out|no.safetensors", "no layer whose name starts");
    shell.run("train|--init|book.safetensors|--only|memory|--steps|2|--batch|2|--out|memory.safetensors");
    let [before, after] = ["book", "memory"].map(|name| shell.read(&format!("{name}.safetensors")));
    let [before, after] = [&before, &after].map(|bytes| SafeTensors::deserialize(bytes).unwrap());
    let changed: Vec<_> = before.iter().filter(|(name, old)| after.tensor(name).unwrap() != *old).collect();
    assert!(!changed.is_empty() && changed.iter().all(|(name, _)| name.starts_with("memory.")));

    shell.refuses("convert|--model|scenes|--sharpen|2|--out|no.safetensors", "a model that has a memory");
    shell.run("convert|--model|memory.safetensors|--sharpen|2|--bits|16|--out|sharp.safetensors");
    let sharp = shell.read("sharp.safetensors");
    let [plain, sharp] = [after, SafeTensors::deserialize(&sharp).unwrap()].map(|file| {
        let bias = file.tensor("memory.keys.bias").unwrap();
        half::f16::from_le_bytes(bias.data().as_chunks().0[53]).to_f32()
    });
    assert!(plain > 0.0 && sharp == 2.0 * plain, "{plain} and {sharp}");

    let book = "--model|book.safetensors";
    let printed = shell.run(&format!("sample|A puppy, grinning! AND NOT night|{book}|--width|192|--out|dog.png"));
    assert!(printed.contains("read `puppy` as `dog`") && printed.contains("`grinning`"), "{printed}");
    shell.refuses(&format!("sample|xyzzy|{book}|--out|no.png"), "try dog");

    // A model that has learned nothing draws nothing.
    shell.run(&format!("eval|{book}|--topics|two,not-time|--tasks|1|--first-sigma|20|--out|results"));
    let rows = shell.json("results/results.json")["rows"].as_array().unwrap().clone();
    assert_eq!(rows.len(), 6);
    assert!(rows.iter().all(|row| row["accuracy"] == 0.0));
    assert!(shell.run(&format!("eval|{book}|--expression|two dogs|--tasks|1")).contains("| two dogs | 0.0 |"));
}
