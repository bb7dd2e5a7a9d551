//! NOT, OR and weights against exact answers, on mixtures whose probabilities have closed forms.

use super::tests::{assert_within, job, scenes, steps};
use super::verdict::Outcome;
use super::{Corrector, Method, Options, Run, Solver};
use crate::composition::{Composition, Logic};
use crate::job::Job;
use crate::model::Model;
use crate::wait;

/// `a` is the right half and `b` the top half, so they are independent at every noise level.
const SQUARE: &str = r#"{"components": [
    {"mean": [-1, -1], "std": 0.2, "weight": 1},
    {"mean": [1, -1], "std": 0.2, "weight": 1, "labels": ["a"]},
    {"mean": [-1, 1], "std": 0.2, "weight": 1, "labels": ["b"]},
    {"mean": [1, 1], "std": 0.2, "weight": 1, "labels": ["a", "b"]}]}"#;
/// The same corners, whose labels exclude each other.
const CLASSES: &str = r#"{"components": [
    {"mean": [-1, -1], "std": 0.2, "weight": 4},
    {"mean": [1, -1], "std": 0.2, "weight": 1, "labels": ["a"]},
    {"mean": [-1, 1], "std": 0.2, "weight": 3, "labels": ["b"]},
    {"mean": [1, 1], "std": 0.2, "weight": 2, "labels": ["c"]}]}"#;
const POINTS: usize = 3000;
const THIRD: f32 = 1.0 / 3.0;

fn by(method: Method) -> Options {
    Options { method: Some(method), ..steps(150) }
}

/// The share of the points near each corner, in the order of the components.
fn corners(points: &[f32]) -> [f32; 4] {
    let near = |[x, y]: [f32; 2]| points.as_chunks().0.iter().filter(|[a, b]| (a - x).hypot(b - y) < 0.9).count();
    [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(|corner| near(corner) as f32 / POINTS as f32)
}

fn shares(json: &str, text: &str, options: Options) -> [f32; 4] {
    corners(&wait(job(&Model::mixture(json).unwrap(), text, options, 0, POINTS).finish()).unwrap())
}

#[test]
fn not_of_a_class_that_another_rules_out_changes_nothing() {
    let model = Model::mixture(CLASSES).unwrap();
    let points = |text| wait(job(&model, text, by(Method::Logic), 0, 50).finish()).unwrap();
    assert_eq!(points("a AND NOT b"), points("a"));
}

#[test]
fn logic_samples_the_exact_conditional_of_a_formula() {
    for (json, text, expected) in [
        (SQUARE, "a OR b", [0.0, THIRD, THIRD, THIRD]),
        (SQUARE, "NOT a", [0.5, 0.0, 0.5, 0.0]),
        (SQUARE, "a AND NOT b", [0.0, 1.0, 0.0, 0.0]),
        (SQUARE, "NOT (a AND b)", [THIRD, THIRD, THIRD, 0.0]),
        (SQUARE, "a OR NOT b", [THIRD, THIRD, 0.0, THIRD]),
        (CLASSES, "a OR b", [0.0, 0.25, 0.75, 0.0]),
        (CLASSES, "NOT b", [4.0 / 7.0, 1.0 / 7.0, 0.0, 2.0 / 7.0]),
        (CLASSES, "a OR b OR c", [0.0, 1.0 / 6.0, 0.5, THIRD]),
    ] {
        assert_within(0.035, &shares(json, text, by(Method::Logic)), &expected, text);
    }
    // With a head, nothing is tracked, so any solver will do.
    let deterministic = Options { solver: Some(Solver::Dpmpp2m), ..by(Method::Logic) };
    assert_within(0.035, &shares(SQUARE, "a OR b", deterministic), &[0.0, THIRD, THIRD, THIRD], "dpmpp-2m");
}

#[test]
fn guidance_makes_a_mixture_draw_both_sides_and_logic_does_not() {
    let both = |method| shares(SQUARE, "a OR b", Options { guidance: Some(2.5), ..by(method) })[3];
    let [sum, logic] = [Method::Sum, Method::Logic].map(both);
    assert!(sum > 0.75 && logic < 0.5, "{sum} and {logic}");
}

#[test]
fn tracked_densities_stand_in_for_a_head() {
    let model = Model::mixture(SQUARE).unwrap();
    let logic = Logic { has_head: false, can_track: true, prior: &|_| 0.5, excludes: &|_, _| false };
    for (text, expected) in [("a OR b", [0.0, THIRD, THIRD, THIRD]), ("NOT a", [0.5, 0.0, 0.5, 0.0])] {
        let (form, settings) = (model.parse(text).unwrap().lower(), steps(400).resolve(&model.defaults).unwrap());
        let composition = Composition::with(Some(logic), &form, [1, 1, 2]);
        assert!(composition.tracks() && !composition.reads_head());
        let mut run = Run::new(model.denoiser(&form.concepts()), composition, settings, 0.002, 0, POINTS);
        while !run.is_done() {
            wait(run.step()).unwrap();
        }
        assert_within(0.07, &corners(&wait(run.read(run.samples())).unwrap()), &expected, text);
    }
}

#[test]
fn a_negative_weight_is_a_plain_push_under_logic_too() {
    let model = Model::mixture(SQUARE).unwrap();
    let points = |text, method| wait(job(&model, text, by(method), 0, 20).finish()).unwrap();
    assert_eq!(points("(a AND b) :-0.2", Method::Logic), points("a :-0.2 AND b :-0.2", Method::Sum));
}

#[test]
fn verdicts_come_from_the_probabilities() {
    let model = Model::mixture(SQUARE).unwrap();
    let verdicts = wait(job(&model, "a AND NOT b", by(Method::Logic), 0, 1).verdicts()).unwrap();
    let summary: Vec<_> = verdicts.iter().map(|it| (&*it.concept, it.outcome, it.wanted, it.lift > 0.0)).collect();
    assert_eq!(summary, [("a", Outcome::Holds, Some(true), true), ("b", Outcome::Fails, Some(false), false)]);

    let either = wait(model.opinions(&model.parse("a OR b").unwrap().lower(), &[1.0, -1.0, -1.0, -1.0])).unwrap();
    let wanted: Vec<_> = either.iter().flat_map(|it| &it.verdicts).map(|verdict| verdict.wanted).collect();
    assert_eq!(wanted, [Some(true), None, Some(true), Some(true)]);

    let on_the_border = wait(model.opinions(&model.parse("a").unwrap().lower(), &[0.0, 1.0])).unwrap();
    let verdict = &on_the_border[0].verdicts[0];
    assert!(verdict.outcome == Outcome::Unsure && (verdict.probability.unwrap() - 0.5).abs() < 0.01, "{verdict:?}");
}

#[test]
fn a_weight_of_zero_changes_nothing_and_a_faint_one_next_to_nothing() {
    let model = scenes();
    for method in [Method::Sum, Method::Logic, Method::Grounded] {
        let draw = |text: &str| {
            let mut job = job(&model, text, Options { method: Some(method), ..steps(4) }, 2, 1);
            (wait(job.finish()).unwrap(), job.report().settings)
        };
        for (plain, with) in [
            ("red cube", "red cube AND blue at (0.3, 0.3) :W"),
            ("red at (0.6, 0.6)", "red at (0.6, 0.6) OR blue :W"),
            ("MEAN(red, cube)", "MEAN(red, cube, NOT blue :W)"),
            ("red IN (0, 0, 0.6, 1)", "red IN (0, 0, 0.6, 1) AND blue :W IN (0, 0, 1, 1)"),
        ] {
            let (pixels, settings) = draw(plain);
            for (weight, tolerance) in [("0", 0.0), ("0.0001", 0.01), ("-0.0001", 0.01)] {
                let text = with.replace('W', weight);
                let (found, found_settings) = draw(&text);
                assert_eq!(found_settings, settings, "{text}, {method}");
                assert_within(tolerance, &found, &pixels, &format!("{text}, {method}"));
            }
        }
    }
}

#[test]
fn a_box_under_a_pixel_is_refused_and_a_constant_not_is_noted() {
    let model = scenes();
    let start = |text, options| Job::new(&model, &model.parse(text).unwrap(), options, 0, 1);
    for text in ["red IN (0.5, 0, 0.505, 1)", "(red IN (0, 0, 0.5, 1)) IN (0.5, 0, 1, 1)"] {
        assert!(start(text, Options::default()).err().unwrap().to_string().contains("smaller than a pixel"), "{text}");
    }
    let resampled = Options { corrector: Some(Corrector::FeynmanKac), ..by(Method::Logic) };
    assert!(start("cube AND NOT red", resampled).unwrap().report().notes[0].contains("constant weight"));
}
