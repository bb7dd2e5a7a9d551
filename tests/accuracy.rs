//! Seeded evaluations of the shipped `scenes` model, which fail on a worse one.
//!
//! The floors are some points under its figures on these tasks, as rounding differs between processors.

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

/// Its row, over seeds 0 to 39. `logic` leaves every operator to the sampler, where `grounded` settles them first.
fn assert_holds(floor: f32, method: &str, expression: &str) -> Vec<String> {
    let row = eval(&["--expression", expression, "--method", method, "--tasks", "40"]).remove(0);
    assert_at_least(floor, &row[1], &row);
    row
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
        ("sum", &[("positions", 96.0), ("unplaced", 88.0), ("relations", 58.0)][..]),
        ("grounded", &[("placed", 96.0), ("relations", 96.0), ("mixed", 95.0)]),
        ("joint", &[("only", 77.0)]),
    ] {
        let kinds: Vec<_> = floors.iter().map(|(kind, _)| *kind).collect();
        let rows = eval(&["--concepts", "3", "--tasks", "40", "--method", method, "--only", &kinds.join(",")]);
        assert_eq!(rows.len(), floors.len());
        for (row, (kind, floor)) in rows.iter().zip(floors) {
            assert_eq!([&row[0].to_lowercase(), &row[2]], [kind, method]);
            assert_at_least(*floor, &row[3], row);
        }
    }
}
