//! Seeded evaluations of the shipped `scenes` model, which fail on a worse one.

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

/// Its row, over seeds 0 to 99 with the default settings.
fn assert_holds(floor: f32, expression: &str) -> Vec<String> {
    let row = eval(&["--expression", expression, "--tasks", "100"]).remove(0);
    assert_at_least(floor, &row[1], &row);
    row
}

#[test]
fn three_placed_objects_are_in_their_places() {
    assert_holds(90.0, "red cube at (0.25, 0.6) AND blue sphere at (0.7, 0.3) AND yellow cylinder at (0.65, 0.75)");
}

#[test]
fn not_keeps_a_colour_out() {
    assert_holds(90.0, "cube AND NOT red");
    assert_holds(85.0, "(red OR blue) AND NOT red");
}

#[test]
fn or_gives_each_side_its_share() {
    let row = assert_holds(90.0, "red cube at (0.5, 0.5) OR blue sphere at (0.5, 0.5)");
    let shares: Vec<_> = row[4].split("; ").map(|side| side.rsplit(' ').next().unwrap()).collect();
    assert_eq!(shares.len(), 2);
    shares.iter().for_each(|share| assert_at_least(30.0, share, &row));
}

#[test]
fn boxes_confine_their_colours() {
    assert_holds(85.0, "red IN (0, 0, 0.5, 1) AND blue IN (0.5, 0, 1, 1)");
}

/// The floors are some points under the shipped model's figures on these tasks, as rounding differs between processors.
#[test]
fn every_kind_of_task_keeps_its_accuracy() {
    let floors = [
        ("Positions", "sum", 96.0),
        ("Placed", "sum", 96.0),
        ("Unplaced", "sum", 88.0),
        ("Unplaced", "grounded", 96.0),
        ("Relations", "sum", 58.0),
        ("Relations", "grounded", 96.0),
    ];
    let rows = eval(&["--concepts", "3", "--tasks", "60"]);
    assert_eq!(rows.len(), floors.len());
    for (row, (family, method, floor)) in rows.iter().zip(floors) {
        assert_eq!([&row[0], &row[2]], [family, method]);
        assert_at_least(floor, &row[3], row);
    }
}
