use serde_json::json;

use super::Model;
use crate::job::Job;
use crate::kernels::Kernels;
use crate::kernels::cases::largest_error;
use crate::kernels::cpu::Simd;
use crate::networks::adapter::{self, FACTORS, Header};
use crate::networks::archive::{Matrices, Matrix};
use crate::networks::{ModelFile, Pixels};
use crate::random::Random;
use crate::sampling::verdict::Outcome;
use crate::sampling::{Corrector, Method, Options};
use crate::wait;

const FACES: &[u8] = include_bytes!("../../models/faces.safetensors");
const SCENES: &[u8] = include_bytes!("../../models/scenes.safetensors");
const STORYBOOK: &[u8] = include_bytes!("../../models/storybook.safetensors");

fn try_with(base: &[u8], others: &[(&str, Vec<u8>)]) -> Result<Model, String> {
    let model =
        str::from_utf8(base).map_or_else(|_| Model::network(base, Box::new(Simd)).ok(), |it| Model::mixture(it).ok());
    let others: Vec<_> = others.iter().map(|(name, bytes)| (name.to_string(), bytes.clone())).collect();
    model.unwrap().with(base, &others, || Box::new(Simd)).map_err(|error| error.to_string())
}

fn with(base: &[u8], others: &[(&str, Vec<u8>)]) -> Model {
    try_with(base, others).unwrap()
}

/// A random change of rank 1 to the last layer: as an adapter's file, and added to the model by hand.
fn change(base: &[u8], seed: u64) -> (Vec<u8>, Vec<u8>) {
    let (mut file, random) = (ModelFile::from_bytes(base).unwrap(), &mut Random::new(&[seed]));
    let head = file.weights.get_mut("head.weight").unwrap();
    let [rows, columns] = head.shape;
    let mut draw = |shape: [usize; 2]| Matrix {
        shape,
        values: (0..shape[0] * shape[1]).map(|_| 0.05 * random.normal()).collect(),
    };
    let factors = [draw([rows, 1]), draw([1, columns])];
    for (at, value) in head.values.iter_mut().enumerate() {
        *value += factors[0].values[at / columns] * factors[1].values[at % columns];
    }
    let matrices: Matrices = FACTORS.map(|ending| format!("head.weight{ending}")).into_iter().zip(factors).collect();
    (adapter::write(&Header::default(), &matrices, 32), file.to_bytes(16))
}

/// The guess after the first step, which starts from the same noise in every model.
fn first_guess(model: &Model, text: &str, guidance: f32) -> Vec<f32> {
    let options = Options { guidance: Some(guidance), method: Some(Method::Sum), ..Options::default() };
    let mut job = Job::new(model, &model.parse(text).unwrap(), options, 3, 1).unwrap();
    wait(job.step()).unwrap();
    wait(Simd.download(job.run().denoised())).unwrap()
}

fn assert_near(found: &[f32], wanted: impl Iterator<Item = f32>, what: &str) {
    let [least, most] = ModelFile::from_bytes(FACES).unwrap().card.pixels.range();
    // A prediction that was clipped says nothing of the sum that it was in.
    let pairs = found
        .iter()
        .zip(wanted)
        .filter(|(found, wanted)| [**found, *wanted].iter().all(|it| (least + 0.05..most - 0.05).contains(it)));
    let mut gaps: Vec<_> = pairs.map(|(found, wanted)| (found - wanted).abs()).collect();
    gaps.sort_by(f32::total_cmp);
    assert!(gaps.len() > found.len() / 4 && gaps[gaps.len() * 9 / 10] < 5e-3, "{what}: {:?}", gaps.last());
}

#[test]
fn a_term_with_an_adapter_is_the_adapted_models_guided_prediction() {
    let ((ink, inked), (wax, waxed)) = (change(FACES, 1), change(FACES, 2));
    let (both, model) = (change(&inked, 2).1, &with(FACES, &[("ink", ink), ("wax", wax)]));
    let alone = |file: &[u8], text, guidance| first_guess(&with(file, &[]), text, guidance);
    assert!(largest_error(&alone(&inked, "", 1.0), &alone(FACES, "", 1.0)) > 0.02);
    for guidance in [0.0, 1.0, 2.5] {
        let [base, ink, wax] =
            [(FACES, ""), (&inked, "hat"), (&waxed, "beard")].map(|(file, text)| alone(file, text, guidance));
        let found = |text| first_guess(model, text, guidance);
        assert_near(&found("hat @ink"), ink.iter().copied(), "one adapter");
        assert_near(&found("@ink"), alone(&inked, "", guidance).into_iter(), "an adapter alone");
        assert_near(&found("hat @wax @ink"), alone(&both, "hat", guidance).into_iter(), "the merge");
        assert_near(
            &found("MEAN(hat @ink, beard @wax)"),
            ink.iter().zip(&wax).map(|(a, b)| (a + b) / 2.0),
            "the composite",
        );
        assert_near(
            &found("hat @ink AND beard @wax"),
            (0..base.len()).map(|at| ink[at] + wax[at] - base[at]),
            "the sum",
        );
    }
}

#[test]
fn another_model_is_brought_to_the_first_ones_pixel_range() {
    let mut file = ModelFile::from_bytes(FACES).unwrap();
    file.card.pixels = Pixels { ground: file.card.pixels.ground - 0.1, ..file.card.pixels };
    let (model, darker) = (with(FACES, &[("darker", file.to_bytes(16))]), with(&file.to_bytes(16), &[]));
    let rows = |model: &Model, text: &str, level: f32| {
        let denoiser = model.denoiser(&model.parse(text).unwrap().lower().concepts());
        let samples = Simd.upload([[level; 768], [level + 0.3; 768]].concat(), [2, 16, 16, 3]);
        wait(Simd.download(&denoiser.denoise(&samples, 0.5, true).denoised)).unwrap()
    };
    let theirs: Vec<_> = rows(&darker, "hat", 0.2).iter().map(|value| value - 0.2).collect();
    let (ours, found) = (rows(&model, "beard", 0.0), rows(&model, "hat @darker AND beard", 0.0));
    let wanted = ours.chunks(2 * 768).zip(theirs.chunks(2 * 768)).flat_map(|(ours, theirs)| [ours, theirs].concat());
    assert!(largest_error(&found, &wanted.collect::<Vec<_>>()) < 1e-4);
}

type Cluster = ([f32; 2], f32, f32);
const BASE: [Cluster; 1] = [([0.0, 0.0], 3.0, 1.0)];
const A: [Cluster; 2] = [([-2.0, 0.0], 0.7, 0.25), ([2.0, 0.0], 0.7, 0.75)];
const B: [Cluster; 2] = [([-2.0, 0.5], 0.7, 0.6), ([2.5, -0.5], 1.0, 0.4)];

fn density(clusters: &[Cluster], [x, y]: [f32; 2]) -> f32 {
    let bell = |&([across, down], std, weight): &Cluster| {
        weight / (std * std) * (-((x - across).powi(2) + (y - down).powi(2)) / (2.0 * std * std)).exp()
    };
    clusters.iter().map(bell).sum()
}

/// The share on the left, and the means of `y` and of `x²`.
fn moments(points: impl Iterator<Item = ([f32; 2], f32)>) -> [f32; 3] {
    let add = |sums: [f32; 4], ([x, y], mass): ([f32; 2], f32)| {
        [sums[0] + mass * f32::from(x < 0.0), sums[1] + mass * y, sums[2] + mass * x * x / 10.0, sums[3] + mass]
    };
    let [left, height, spread, mass] = points.fold([0.0; 4], add);
    [left, height, spread].map(|sum| sum / mass)
}

#[test]
fn the_and_of_two_mixtures_is_their_product_over_the_base_and_the_or_is_their_mean() {
    let file = |clusters: &[Cluster]| {
        let each = clusters.iter().map(|(mean, std, weight)| json!({ "mean": mean, "std": std, "weight": weight }));
        json!({ "components": each.collect::<Vec<_>>() }).to_string().into_bytes()
    };
    let model = &with(&file(&BASE), &[("a", file(&A)), ("b", file(&B))]);
    let product = |at| density(&A, at) * density(&B, at) / density(&BASE, at);
    let mean = |at| density(&A, at) + density(&B, at);
    let cases: [(_, _, _, &dyn Fn([f32; 2]) -> f32); 4] = [
        ("@a AND @b", Corrector::FeynmanKac, 1.0, &product),
        ("@a AND @b", Corrector::FeynmanKac, 3.0, &product),
        ("@a OR @b", Corrector::None, 1.0, &mean),
        ("@a OR @b", Corrector::None, 3.0, &mean),
    ];
    for (text, corrector, guidance, exact) in cases {
        let options = Options { corrector: Some(corrector), guidance: Some(guidance), ..Options::default() };
        let points = wait(Job::new(model, &model.parse(text).unwrap(), options, 0, 6000).unwrap().finish()).unwrap();
        let found = moments(points.as_chunks().0.iter().map(|&point| (point, 1.0)));
        let grid = (0..200 * 200).map(|cell| [cell % 200, cell / 200].map(|step| (step as f32 - 99.5) * 0.08));
        let wanted = moments(grid.map(|at| (at, exact(at))));
        assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.035), "{text}: {found:?} for {wanted:?}");
    }
}

#[test]
fn names_follow_a_concept_or_stand_alone() {
    let others = [("Ink", change(STORYBOOK, 1).0), ("wax", change(STORYBOOK, 2).0), ("solids", SCENES.into())];
    let model = with(STORYBOOK, &others);
    for (typed, canonical) in [
        ("A dog @INK.", "a dog @ink"),
        ("a dog@wax@ink : 0.5", "a dog @ink @wax :0.5"),
        ("a dog : 2 @ink IN (0, 0, 0.5, 1)", "a dog @ink :2 IN (0, 0, 0.5, 1)"),
        ("@wax @ink AND NOT @ink :0.5", "@ink @wax AND NOT @ink :0.5"),
        ("MEAN(a dog @ink, @wax)", "MEAN(a dog @ink, @wax)"),
        ("a dog without a cat @ink", "a dog @ink AND NOT a cat"),
        ("a box @solids OR a dog", "cube @solids OR a dog"),
    ] {
        let expression = model.parse(typed).unwrap_or_else(|error| panic!("{typed}: {error}"));
        assert_eq!((expression.canonical().as_str(), model.parse(canonical)), (canonical, Ok(expression.clone())));
        let options = Options { steps: Some(2), best_of: Some(2), ..Options::default() };
        let mut job = Job::new(&model, &expression, options, 0, 1).unwrap();
        for verdict in wait(job.verdicts()).unwrap().iter().filter(|verdict| verdict.concept.contains('@')) {
            assert_eq!(verdict.outcome, Outcome::Unsure);
        }
        assert!(wait(job.attention()).unwrap().iter().all(|map| !map.concept.contains('@')));
        assert_eq!(wait(job.readout()).unwrap().terms.len(), job.report().concepts.len());
        assert!(job.recipe().with.keys().all(|name| canonical.contains(&format!("@{name}"))));
    }
    for (typed, cause) in [
        ("a dog @imk", "did you mean `@ink`?"),
        ("a dog @paper", "there are @ink, @solids, @wax"),
        ("(a dog AND a cat) @ink", "add `AND @ink`"),
        ("@ink @solids", "@solids is a whole model"),
        ("a dog @solids", "is not a word that this model knows"),
        ("@ink a dog", "put AND or OR before it"),
    ] {
        let message = model.parse(typed).unwrap_err().message;
        assert!(message.contains(cause), "{typed}: {message}");
    }
    let scenes = with(SCENES, &[("ink", change(SCENES, 1).0)]);
    assert!(scenes.parse("ONLY (red cube @ink)").unwrap_err().message.contains("no `@` can stand inside"));
    let options = Options { method: Some(Method::Grounded), ..Options::default() };
    let job = Job::new(&scenes, &scenes.parse("red cube AND @ink").unwrap(), options, 0, 1).unwrap();
    assert!(job.report().sampled.starts_with("red cube at (") && job.report().sampled.ends_with("AND @ink"));
}

#[test]
fn a_label_with_an_at_sign_is_still_a_label() {
    let json = json!({ "components": [{ "mean": [0, 0], "std": 1, "weight": 1, "labels": ["@home", "me@work"] }] });
    let model = with(json.to_string().as_bytes(), &[]);
    assert_eq!(model.parse("@home OR me@work").unwrap().canonical(), r#""@home" OR "me@work""#);
}

#[test]
fn what_does_not_go_with_a_model_is_refused_by_its_name() {
    let ink = change(FACES, 1).0;
    for (others, cause) in [
        (vec![("ink", change(SCENES, 1).0)], "@ink: it is an adapter of another model: its change to \"head.weight\""),
        (vec![("solids", SCENES.into())], "pictures of 128×128, and the first model draws pictures of 16×16"),
        (vec![("ink", ink[..ink.len() - 1].into())], "@ink: the model file is cut short"),
        (vec![("ink", ink.clone()), ("INK", ink.clone())], "two files are named @ink"),
        (vec![("my ink", ink.clone())], "cannot name an adapter"),
    ] {
        let message = try_with(FACES, &others).err().unwrap();
        assert!(message.contains(cause), "{message}");
    }
    assert!(Model::network(&ink, Box::new(Simd)).err().unwrap().to_string().contains("this is an adapter"));
}
