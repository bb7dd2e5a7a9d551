//! The samplers against exact answers, on mixtures whose scores have closed forms.

use super::{Corrector, Options, Solver};
use crate::composition::Composition;
use crate::concept::Concept;
use crate::expression::Form;
use crate::job::Job;
use crate::kernels::Kernels;
use crate::kernels::cpu::Simd;
use crate::model::{Kind, Model};
use crate::random::Random;
use crate::wait;
use crate::worlds::mixtures::Mixture;
use crate::worlds::mixtures::analysis::{self, Grid};

const INDEPENDENT: &str = include_str!("../../models/mixtures/independent.json");
const NOISY: &str = include_str!("../../models/mixtures/noisy.json");
const ENTANGLED: &str = include_str!("../../models/mixtures/entangled.json");
/// Three well separated labelled clusters.
const THREE: &str = r#"{"components": [
    {"mean": [-2, 0], "std": 0.2, "weight": 1, "labels": ["a"]},
    {"mean": [2, 0], "std": 0.2, "weight": 1, "labels": ["b"]},
    {"mean": [0, 3], "std": 0.2, "weight": 1, "labels": ["c"]}]}"#;
const GRID: Grid = Grid { reach: 4.0, cells: 200 };

pub(super) fn scenes() -> Model {
    Model::network(include_bytes!("../../models/scenes.safetensors"), Box::new(Simd)).unwrap()
}

pub(super) fn job(model: &Model, text: &str, options: Options, seed: u64, count: usize) -> Job {
    Job::new(model, &model.parse(text).unwrap(), options, seed, count).unwrap()
}

fn sample(json: &str, text: &str, options: Options, count: usize) -> Vec<f32> {
    wait(job(&Model::mixture(json).unwrap(), text, options, 0, count).finish()).unwrap()
}

pub(super) fn steps(steps: usize) -> Options {
    Options { steps: Some(steps), ..Options::default() }
}

/// The mean and variance of weighted values.
fn moments(weighted: impl Iterator<Item = (f32, f32)> + Clone) -> [f32; 2] {
    let sum = |power| weighted.clone().map(|(x, weight)| f64::from(weight * x.powi(power))).sum::<f64>();
    [sum(1) / sum(0), sum(2) / sum(0) - (sum(1) / sum(0)).powi(2)].map(|moment| moment as f32)
}

fn moments_of_x(points: &[f32]) -> [f32; 2] {
    moments(points.iter().step_by(2).map(|&x| (x, 1.0)))
}

pub(super) fn assert_within(tolerance: f32, actual: &[f32], expected: &[f32], name: &str) {
    assert_eq!(actual.len(), expected.len());
    for (index, (a, b)) in actual.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance, "{name}: value {index} is {a}, and should be {b}");
    }
}

fn a_and_b(json: &str) -> (Mixture, Form, Composition) {
    let mixture = Mixture::from_json(json).unwrap();
    let form = Model::mixture(json).unwrap().parse("a AND b").unwrap().lower();
    let composition = Composition::new(&form, [1, 1, 2]);
    (mixture, form, composition)
}

#[test]
fn the_known_moments_of_each_mixture_are_reproduced() {
    for (name, json, expected) in [
        ("independent", INDEPENDENT, [[1.00, 0.09], [1.00, 0.09], [1.00, 0.09], [1.00, 0.09]]),
        ("noisy", NOISY, [[0.00, 1.02], [0.00, 1.02], [0.51, 0.76], [0.60, 0.67]]),
        ("entangled", ENTANGLED, [[-1.00, 0.09], [0.00, 1.09], [0.10, 1.12], [0.13, 1.15]]),
    ] {
        let (mixture, form, composition) = a_and_b(json);
        let [conjunction, product] = [mixture.conjunction(&form, GRID), mixture.product(&composition, 1.0, GRID)]
            .map(|shares| moments(GRID.points().map(|[x, _]| x).zip(shares).collect::<Vec<_>>().into_iter()));
        let [stochastic, deterministic] = [Solver::Ancestral, Solver::Ddim].map(|solver| {
            moments_of_x(&sample(json, "a AND b", Options { solver: Some(solver), ..Options::default() }, 20_000))
        });
        let actual = [conjunction, product, stochastic, deterministic];
        println!("{name}: {actual:.3?}");
        assert_within(0.05, actual.as_flattened(), expected.as_flattened(), name);
    }
}

#[test]
fn correctors_remove_the_bias_that_noise_causes() {
    let mean = |corrector, options| {
        let [mean, variance] =
            moments_of_x(&sample(NOISY, "a AND b", Options { corrector: Some(corrector), ..options }, 20_000));
        println!("{corrector}: {mean:.3}, {variance:.3}");
        mean
    };
    assert!(mean(Corrector::FeynmanKac, Options::default()).abs() < 0.1);
    // Langevin moves cannot cross between the modes once the noise is low, so they remove only part of it.
    assert!(mean(Corrector::Langevin, steps(300)) < mean(Corrector::None, steps(300)) - 0.05);
}

#[test]
fn deterministic_solvers_converge_at_their_order() {
    let gaussian = r#"{"components": [{"mean": [1, -2], "std": 0.5, "weight": 1}]}"#;
    let model = Model::mixture(gaussian).unwrap();
    let error = |solver, count| {
        let mut job = job(&model, "", Options { solver: Some(solver), ..steps(count) }, 0, 100);
        let start = wait(job.run().read(job.run().samples())).unwrap();
        // The probability flow of a Gaussian scales each point's offset with the total standard deviation.
        let scale = 0.5 / 0.5f32.hypot(model.defaults.sigmas[0]);
        let exact = start.iter().zip([1.0, -2.0].iter().cycle()).map(|(start, mean)| mean + (start - mean) * scale);
        exact.zip(wait(job.finish()).unwrap()).map(|(exact, found)| (exact - found).abs()).sum::<f32>()
    };
    for (solver, order) in [(Solver::Ddim, 1.0), (Solver::Dpmpp2m, 2.0)] {
        let found = (error(solver, 51) / error(solver, 101)).log2();
        println!("{solver}: order {found:.2}");
        assert!((found - order).abs() < 0.15, "{solver} has order {found}");
    }
}

/// Checks a step's composed prediction against a formula over `[D(∅), D(c₁), …]`, each predicted in a batch of its own.
fn assert_composes(model: &Model, text: &str, guidance: f32, seed: u64, formula: impl Fn(&[f32]) -> f32) {
    let options = Options { guidance: Some(guidance), method: Some(super::Method::Sum), ..steps(6) };
    let mut job = job(model, text, options, seed, 1);
    (0..seed % 5).for_each(|_| wait(job.step()).unwrap());
    let (samples, sigma) = (job.run().samples().clone(), job.run().sigma());
    let predict = |concepts: &[Concept]| {
        let mut rows = wait(Simd.download(&model.denoiser(concepts).denoise(&samples, sigma, false).denoised)).unwrap();
        rows.split_off(rows.len() / (1 + concepts.len()) * concepts.len())
    };
    let concepts = model.parse(text).unwrap().concepts();
    let rows: Vec<_> = [predict(&[])]
        .into_iter()
        .chain(concepts.iter().map(|concept| predict(std::slice::from_ref(concept))))
        .collect();
    let [low, high] = model.denoiser(&[]).clip();
    let at = |index: usize| formula(&rows.iter().map(|row| row[index]).collect::<Vec<_>>()).clamp(low, high);
    wait(job.step()).unwrap();
    let actual = wait(job.run().read(job.run().denoised())).unwrap();
    assert_within(2e-5, &actual, &(0..actual.len()).map(at).collect::<Vec<_>>(), text);
}

#[test]
fn composition_is_the_papers_equations() {
    for (model, [a, b]) in
        [(Model::mixture(NOISY).unwrap(), ["a", "b"]), (scenes(), ["red cube", "blue at (0.3, 0.6)"])]
    {
        for seed in 0..6 {
            let random = &mut Random::new(&[seed]);
            let (w, u, v) = (random.between(0.0, 5.0), random.between(-2.0, 2.0), random.between(-2.0, 2.0));
            // Classifier-free guidance, Eq. 11, Eq. 15, and the mean.
            assert_composes(&model, a, w, seed, |d| (1.0 - w) * d[0] + w * d[1]);
            let weighted = format!("{a} :{u} AND {b} :{v}");
            assert_composes(&model, &weighted, w, seed, |d| d[0] + w * (u * (d[1] - d[0]) + v * (d[2] - d[0])));
            assert_composes(&model, &format!("{a} AND NOT {b}"), w, seed, |d| d[0] + w * (d[1] - d[2]));
            assert_composes(&model, &format!("MEAN({a}, {b})"), w, seed, |d| d[0] + w * ((d[1] + d[2]) / 2.0 - d[0]));
        }
    }
}

#[test]
fn the_order_of_terms_changes_nothing() {
    let model = scenes();
    let mut terms = ["red cube :1.5", "NOT green", "blue left of cube", "(cyan OR yellow)", "sphere IN (0, 0, 0.5, 1)"];
    for method in [super::Method::Sum, super::Method::Grounded] {
        let options = Options { method: Some(method), ..steps(4) };
        let draw = |terms: &[&str]| wait(job(&model, &terms.join(" AND "), options, 3, 1).finish()).unwrap();
        let first = draw(&terms);
        for seed in 0..5 {
            Random::new(&[seed]).shuffle(&mut terms);
            assert_within(1e-5, &draw(&terms), &first, &terms.join(" AND "));
        }
    }
}

#[test]
fn a_points_noise_does_not_depend_on_the_count() {
    assert_eq!(sample(NOISY, "a AND b", steps(30), 3), sample(NOISY, "a AND b", steps(30), 500)[..6]);
}

/// The share of points at each of `THREE`'s clusters.
fn cluster_shares(text: &str, options: Options) -> [f32; 3] {
    let points = sample(THREE, text, options, 4000);
    let near = |[x, y]: [f32; 2]| points.as_chunks().0.iter().filter(|[a, b]| (a - x).hypot(b - y) < 1.0).count();
    [[-2.0, 0.0], [2.0, 0.0], [0.0, 3.0]].map(|mean| near(mean) as f32 / 4000.0)
}

#[test]
fn or_is_an_even_mixture_and_best_of_keeps_what_holds() {
    assert_within(0.04, &cluster_shares("a OR b", steps(200)), &[0.5, 0.5, 0.0], "OR");
    assert_within(
        0.04,
        &cluster_shares("a OR (b OR c)", steps(200)),
        &cluster_shares("(c OR b) OR a", steps(200)),
        "order",
    );
    // With no guidance a third of the candidates hold, so the best of eight does but for (2/3)⁸.
    let unguided = Options { guidance: Some(0.0), best_of: Some(8), ..steps(50) };
    assert_within(0.02, &cluster_shares("b", unguided)[1..2], &[1.0 - (2.0f32 / 3.0).powi(8)], "best-of");
}

#[test]
fn combinations_with_no_meaning_are_refused_by_name() {
    let model = scenes();
    let or = "red at (0.5, 0.5) OR blue at (0.5, 0.5)";
    let with =
        |solver, corrector| Options { solver, corrector, method: Some(super::Method::Sum), ..Options::default() };
    for (text, options, names) in [
        (or, with(Some(Solver::Ddim), None), ["OR", "ddim"]),
        (or, with(None, Some(Corrector::FeynmanKac)), ["OR", "feynman-kac"]),
        ("red IN (0, 0, 0.5, 1)", with(None, Some(Corrector::FeynmanKac)), ["IN", "feynman-kac"]),
        ("red", with(Some(Solver::Dpmpp2m), Some(Corrector::FeynmanKac)), ["dpmpp-2m", "feynman-kac"]),
        ("red", Options { particles: Some(2), ..Options::default() }, ["particles", "feynman-kac"]),
    ] {
        let error = Job::new(&model, &model.parse(text).unwrap(), options, 0, 1).err().unwrap().to_string();
        assert!(names.iter().all(|name| error.contains(name)), "{error}");
    }
}

#[test]
fn only_a_sum_with_no_position_takes_the_unplaced_guidance() {
    use super::Method::{Grounded, Sum};
    let mut model = scenes();
    (model.defaults.guidance, _) = (1.5, model.defaults.tuned.insert("unplaced_guidance".into(), 4.0));
    model.defaults.tuned.insert("related_guidance".into(), 3.0);
    for (text, method, guidance, expected) in [
        ("red cube AND NOT blue", Sum, None, 4.0),
        ("red cube AND NOT blue left of green", Sum, None, 3.0),
        ("red cube AND blue at (0.5, 0.5)", Sum, None, 1.5),
        ("red cube", Grounded, None, 1.5),
        ("red cube", Sum, Some(2.0), 2.0),
    ] {
        let options = Options { method: Some(method), guidance, ..Options::default() };
        assert_eq!(job(&model, text, options, 0, 1).report().settings.guidance, expected, "{text}, {method}");
    }
}

#[test]
fn sampling_starts_lower_only_under_a_layout() {
    use super::Method::{Grounded, Sum};
    let mut model = scenes();
    (model.defaults.sigmas[0], _) = (20.0, model.defaults.tuned.insert("placed_sigma".into(), 4.0));
    for (text, method, expected) in [
        ("red cube at (0.3, 0.5) AND blue at (0.7, 0.5)", Sum, 20.0),
        ("red cube left of blue sphere", Grounded, 4.0),
        ("red cube left of blue sphere", Sum, 20.0),
        ("red cube at (0.3, 0.5) AND blue", Sum, 20.0),
        ("cube AND NOT red", Grounded, 4.0),
        ("", Grounded, 20.0),
    ] {
        let options = Options { method: Some(method), ..Options::default() };
        assert_eq!(job(&model, text, options, 0, 1).run().sigma(), expected, "{text}, {method}");
    }
}

#[test]
fn extra_passes_are_reported() {
    let passes = |options| job(&scenes(), "red at (0.3, 0.5) AND blue at (0.7, 0.5)", options, 0, 1).report().passes;
    assert_eq!(passes(steps(10)), 3 * 10);
    assert_eq!(passes(Options { corrector: Some(Corrector::Langevin), ..steps(10) }), 3 * (10 + 4 * 9));
    assert_eq!(passes(Options { corrector: Some(Corrector::FeynmanKac), ..steps(10) }), 3 * 10 * 4);
    assert_eq!(
        passes(Options { best_of: Some(2), ..steps(10) }),
        2 * 3 * (10 + 2 * scenes().defaults.lift_sigmas.len())
    );
}

#[test]
fn readouts_show_boxes_that_do_not_interfere_and_what_holds() {
    let model = scenes();
    let options = Options { method: Some(super::Method::Sum), ..Options::default() };
    let mut boxed = job(&model, "red IN (0, 0, 0.5, 1) AND blue IN (0.5, 0, 1, 1)", options, 0, 1);
    wait(boxed.step()).unwrap();
    let readout = wait(boxed.run().readout()).unwrap();
    assert_within(1e-5, &readout.cosines.concat(), &[1.0, 0.0, 0.0, 1.0], "cosines");
    assert!(readout.strengths.iter().all(|&strength| strength > 0.0));

    let mut placed = job(&model, "red cube at (0.3, 0.5) AND blue sphere at (0.7, 0.5) :-1", options, 0, 1);
    let lifts = wait(placed.lifts()).unwrap();
    assert!(lifts[0] > 0.0 && lifts[1] < 0.0, "{lifts:?}");
}

#[test]
fn the_labs_maps_are_exact_where_the_answer_is_known() {
    let grid = Grid { reach: 1.5, cells: 16 };
    let range =
        |map: Vec<f32>| map.iter().copied().fold(f32::MIN, f32::max) - map.iter().copied().fold(f32::MAX, f32::min);
    let dependence = |json| range(a_and_b(json).0.dependence(a_and_b(json).2.concepts.try_into().unwrap(), 1.0, grid));
    assert!(dependence(INDEPENDENT) < 1e-4 && dependence(NOISY) > 0.3);

    let curl = |swirl| {
        let (mixture, _, composition) = a_and_b(INDEPENDENT);
        let mut model = Model::mixture(INDEPENDENT).unwrap();
        model.kind = Kind::Mixture(Mixture { swirl, ..mixture }.into());
        analysis::curl(&*model.denoiser(&composition.concepts), &composition, 1.0, 1.0, grid)
    };
    // Two concepts each add (−y, x) / (2 + r²), whose curl is 4 / (2 + r²)².
    let exact: Vec<_> = grid.points().map(|[x, y]| 8.0 / (2.0 + x * x + y * y).powi(2)).collect();
    assert_within(0.01, &curl(1.0), &exact, "curl");
    assert_within(0.01, &curl(0.0), &vec![0.0; exact.len()], "no curl");

    let mut corner = vec![0.0; 256];
    corner[0] = 1.0;
    assert!(grid.distance(&[grid.points().next().unwrap()], &corner) < 1e-6);
}
