//! Seeded evaluations of the shipped models, which fail on worse ones.
//!
//! The floors are some points under their figures on these tasks, as rounding differs between processors.

use std::process::Command;

/// The cells of each row of the table that `conjoin eval` prints.
fn eval(arguments: &[&str]) -> Vec<Vec<String>> {
    let output = Command::new(env!("CARGO_BIN_EXE_conjoin")).arg("eval").args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let table = String::from_utf8(output.stdout).unwrap();
    let rows = table.lines().take_while(|line| line.starts_with('|')).skip(2);
    rows.map(|row| row.trim_matches('|').split('|').map(|cell| cell.trim().to_owned()).collect()).collect()
}

fn assert_at_least(floor: f32, percent: &str, row: &[String]) {
    assert!(percent.parse::<f32>().unwrap() >= floor, "under {floor}%: {row:?}");
}

/// Its row, over seeds 0 to 99. `logic` leaves every operator to the sampler, where `grounded` settles them first.
fn assert_holds(floor: f32, method: &str, expression: &str) -> Vec<String> {
    let row = eval(&["--expression", expression, "--method", method, "--tasks", "100"]).remove(0);
    assert_at_least(floor, &row[1], &row);
    row
}

#[test]
fn three_placed_objects_are_in_their_places() {
    let placed = "red cube at (0.25, 0.6) AND blue sphere at (0.7, 0.3) AND yellow cylinder at (0.65, 0.75)";
    assert_holds(90.0, "grounded", placed);
}

#[test]
fn not_keeps_a_colour_out() {
    assert_holds(90.0, "grounded", "cube AND NOT red");
    assert_holds(85.0, "grounded", "(red OR blue) AND NOT red");
}

#[test]
fn the_samplers_not_keeps_a_colour_off_a_placed_object() {
    assert_holds(90.0, "logic", "sphere at (0.5, 0.5) AND NOT red sphere at (0.5, 0.5)");
}

#[test]
fn the_samplers_or_gives_each_side_its_share() {
    let row = assert_holds(90.0, "logic", "red cube at (0.5, 0.5) OR blue sphere at (0.5, 0.5)");
    let shares: Vec<_> = row[4].split("; ").map(|side| side.rsplit(' ').next().unwrap()).collect();
    assert_eq!(shares.len(), 2);
    shares.iter().for_each(|share| assert_at_least(30.0, share, &row));
}

#[test]
fn the_samplers_masks_confine_their_colours() {
    assert_holds(87.0, "logic", "red IN (0, 0, 0.5, 1) AND blue IN (0.5, 0, 1, 1)");
}

#[test]
fn grounding_keeps_a_shape_out_when_nothing_is_asked_for() {
    assert_holds(95.0, "grounded", "NOT cube");
}

#[test]
fn every_kind_of_task_keeps_its_accuracy() {
    for (method, floors) in [
        ("sum", &[("positions", 96.0), ("placed", 96.0), ("unplaced", 88.0), ("relations", 58.0)][..]),
        ("grounded", &[("placed", 96.0), ("unplaced", 96.0), ("relations", 96.0), ("mixed", 95.0)]),
        ("joint", &[("only", 92.0)]),
    ] {
        let kinds: Vec<_> = floors.iter().map(|(kind, _)| *kind).collect();
        let rows = eval(&["--concepts", "3", "--tasks", "60", "--method", method, "--only", &kinds.join(",")]);
        assert_eq!(rows.len(), floors.len());
        for (row, (kind, floor)) in rows.iter().zip(floors) {
            assert_eq!([&row[0].to_lowercase(), &row[2]], [kind, method]);
            assert_at_least(*floor, &row[3], row);
        }
    }
}

#[test]
fn the_storybook_draws_what_sentences_name() {
    let rows = eval(&["--model", "storybook", "--topics", "one,two", "--ways", "sentence,summed", "--tasks", "60"]);
    assert_eq!(rows.len(), 4);
    for (row, floors) in rows.iter().zip([[93.0, 95.0], [90.0, 93.0], [91.0, 93.0], [83.0, 88.0]]) {
        assert_at_least(floors[0], &row[2], row);
        assert_at_least(floors[1], &row[4], row);
    }
}

#[test]
fn the_written_sentences_are_measured_though_one_is_refused() {
    let row = eval(&["--model", "storybook", "--topics", "written", "--ways", "sentence", "--tasks", "100"]).remove(0);
    assert_at_least(90.0, &row[2], &row);
    assert_at_least(92.0, &row[4], &row);
}

#[test]
fn three_merged_adapters_all_show() {
    let merged = eval(&["--model", "storybook", "--adapters", "--concepts", "3", "--tasks", "30"]).remove(0);
    assert_eq!(merged[1], "Merge");
    assert_at_least(80.0, &merged[2], &merged);
}
