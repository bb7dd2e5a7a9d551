use super::excite::Excitement;
use crate::job::Job;
use crate::kernels::cpu::Simd;
use crate::model::Model;
use crate::networks::tests::with_random_weights;
use crate::networks::{Architecture, Card};
use crate::random::Random;
use crate::sampling::{Corrector, Options};
use crate::training::examples::Examples;
use crate::training::presets::Preset;
use crate::wait;
use crate::worlds::storybook::caption::{Caption, Mention};
use crate::worlds::storybook::encoding::Window;
use crate::worlds::storybook::examples::Pages;
use crate::worlds::storybook::kinds::Kind;
use crate::worlds::storybook::render::render;
use crate::worlds::storybook::scene::Scene;

/// A small network that reads sentences, with random weights.
fn model() -> Model {
    let card = Pages.card(Preset::Small);
    let architecture =
        Architecture { widths: vec![16, 32], embedding: 16, reader: [16, 1], expansion: 32, ..card.architecture };
    Model::network(&with_random_weights(Card { architecture, ..card }).to_bytes(16), Box::new(Simd)).unwrap()
}

fn job(model: &Model, text: &str, options: Options) -> Job {
    Job::new(model, &model.parse(text).unwrap(), Options { steps: Some(2), ..options }, 1, 1).unwrap()
}

#[test]
fn each_key_word_has_a_map_that_covers_the_picture() {
    for (sides, cells) in [([128, 128], [8, 8]), ([150, 200], [10, 13])] {
        let options = Options { height: Some(sides[0]), width: Some(sides[1]), ..Options::default() };
        let mut job = job(&model(), "a red puppy in the snow AND NOT a cat AND dawn", options);
        let picture = wait(job.picture()).unwrap();
        assert_eq!([picture.height(), picture.width], sides);
        let maps = wait(job.attention()).unwrap();
        let mut words: Vec<_> = maps.iter().map(|map| &*map.word).collect();
        words.sort();
        assert_eq!(words, ["cat", "dawn", "dog", "red", "snow"]);
        for map in &maps {
            assert_eq!(([map.height, map.width], map.values.len()), (cells, cells[0] * cells[1]));
            assert!(map.values.contains(&1.0) && map.values.iter().all(|&value| value > 0.0 && value <= 1.0));
        }
        assert_ne!(maps[0].values, maps[1].values);
    }
}

#[test]
fn exciting_lowers_its_loss() {
    let (model, text) = (model(), "a dog and a cat AND a pig");
    let options =
        Options { corrector: Some(Corrector::AttendAndExcite), first_sigma: Some(20.0), ..Options::default() };
    let job = job(&model, text, options);
    let excitement = Excitement::of(&model, &model.parse(text).unwrap(), job.report().settings).unwrap().unwrap();
    let before = job.run().samples();
    let after = wait(excitement.moved(&model, before.clone(), 20.0)).unwrap();
    let [before, after] =
        [before, &after].map(|it| wait(excitement.loss(&model, it, 20.0)).unwrap().into_scalar::<f32>());
    assert!(after < before, "{before} to {after}");
}

#[test]
fn a_things_word_looks_at_that_thing() {
    let model = Model::network(include_bytes!("../../models/storybook.safetensors"), Box::new(Simd)).unwrap();
    let (random, mut hits) = (&mut Random::new(&[1]), 0);
    for (one, other) in Kind::all().zip(Kind::all().cycle().skip(20)) {
        let caption = Caption { mentions: vec![Mention::of(one), Mention::of(other)], ..Caption::default() };
        let scene = Scene::given(&caption, Window::default(), random);
        let sample: Vec<_> = render(&scene).into_iter().map(|pixel| model.pixels().unwrap().encode(pixel)).collect();
        let text = format!("a {} and a {}", one.facts().word, other.facts().word);
        let maps = wait(super::word_maps(&model, &model.parse(&text).unwrap().concepts(), &sample)).unwrap();
        let peak = maps[0].values.iter().position(|&value| value == 1.0).unwrap();
        let peak = [peak % 8, peak / 8].map(|cell| (cell as f32 + 0.5) / 8.0);
        let centre = scene.things.iter().find(|thing| thing.kind == one).unwrap().centre();
        hits += usize::from((0..2).all(|axis| (peak[axis] - centre[axis]).abs() <= 3.0 / 16.0));
    }
    assert!(hits >= 48, "{hits} of 53");
}
