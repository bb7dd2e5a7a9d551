//! The picture book as training pictures, painted as they are needed, and the network that learns them.

use std::ops::Range;

use super::caption::{Caption, Thing};
use super::encoding::{self, Window};
use super::flaws::render_flawed;
use super::kinds::{Colour, Kind};
use super::render::render;
use super::scene::{SIZE, Scene, random_window};
use super::vocabulary::Storybook;
use super::wording::{WORDS, say};
use super::{addresses, probe};
use crate::networks::{Architecture, Card, Condition, Pixels};
use crate::random::Random;
use crate::sampling::{Defaults, Method};
use crate::training::curriculum::{Band, Curriculum};
use crate::training::examples::{Example, Examples, Mark, Probe};
use crate::training::presets::Preset;

/// The shares of pictures that have no caption, and that are windows of a larger canvas.
const UNCAPTIONED: f32 = 0.1;
const WINDOWS: f32 = 0.2;

/// Below this noise level things are in plain sight, so a drill may have more unnamed ones than the prior would.
const PLAIN_SIGMA: f32 = 5.0;
/// The noise levels at which flaws form, and can still be mended.
const FLAW_SIGMAS: Range<f32> = 0.8..12.0;

pub struct Pages;

/// The words that captions have, with the lexicon that a new model starts with.
pub fn vocabulary() -> Storybook {
    let lexicon = serde_json::from_str(include_str!("lexicon.json")).expect("the lexicon is valid");
    Storybook { words: WORDS.iter().map(|&word| word.into()).collect(), lexicon }
}

/// A caption, and a scene in which it holds.
pub fn page(random: &mut Random) -> (Caption, Scene) {
    let caption = if random.chance(UNCAPTIONED) { Caption::default() } else { Caption::random(random) };
    let window = if random.chance(WINDOWS) { random_window(random) } else { Window::default() };
    let scene = Scene::given(&caption, window, random);
    (caption, scene)
}

fn condition(caption: &Caption, window: Window, random: &mut Random) -> Condition {
    let mut condition = encoding::condition(&say(caption, random), WORDS.len());
    condition.summary.extend(window.features());
    condition
}

/// Each thing's kind and colour, and which mention names it.
fn marks(caption: &Caption, thing: &Thing) -> impl Iterator<Item = Mark> {
    let centre = thing.centre();
    let colours = Kind::all().len();
    let mention = caption.mentions.iter().position(|mention| mention.fits(thing));
    let seen = [Some(thing.kind.0), thing.colour.map(|colour| colours + colour as usize)];
    let named = [mention.map(|_| 0), mention.filter(|_| caption.tie.is_some()).map(|mention| 1 + mention)];
    let seen = seen.into_iter().flatten().map(move |channel| Mark { centre, channel, named: false });
    let named = named.into_iter().flatten().map(move |channel| colours + Colour::ALL.len() + channel);
    seen.chain(named.map(move |channel| Mark { centre, channel, named: true }))
}

fn example(caption: &Caption, scene: &Scene, random: &mut Random) -> Example {
    Example {
        pixels: render(scene),
        condition: condition(caption, scene.window, random),
        marks: scene.things.iter().flat_map(|thing| marks(caption, thing)).collect(),
        addresses: addresses::of(scene),
        ..Example::default()
    }
}

impl Examples for Pages {
    fn card(&self, preset: Preset) -> Card {
        let architecture = Architecture {
            widths: vec![96, 128],
            blocks: vec![2, 5, 2],
            attention: 4,
            shared: 3,
            embedding: 128,
            reader: [128, 2],
            expansion: 384,
            patch: 8,
            memory: Some(addresses::shape()),
            ..preset.architecture([SIZE; 2], encoding::alphabet(WORDS.len()))
        };
        Card {
            architecture,
            vocabulary: vocabulary().into(),
            pixels: Pixels { ground: 0.61, spread: 0.48 },
            sampling: Defaults {
                steps: 20,
                guidance: 2.0,
                method: Method::Logic,
                sigmas: [120.0, 0.3],
                tuned: Default::default(),
                lift_sigmas: vec![0.6],
            },
            pictures_seen: 0,
            origins: Vec::new(),
        }
    }

    fn draw(&self, random: &mut Random) -> Example {
        let (caption, scene) = page(random);
        let planted = random.chance(0.5);
        let mut asked = if planted { probe::read_off(&scene, random) } else { probe::blind(random) };
        if planted && random.chance(0.5) {
            asked = probe::near_miss(&asked, random);
        }
        let probe = Probe { condition: condition(&asked, scene.window, random), holds: scene.shows(&asked), planted };
        Example { probe, ..example(&caption, &scene, random) }
    }

    /// Each sentence of a sum sees the others' things, and has no word for them.
    fn drill(&self, sigma: f32, random: &mut Random) -> Option<Example> {
        let forgets = sigma < PLAIN_SIGMA && random.chance(0.4);
        let is_flawed = FLAW_SIGMAS.contains(&sigma) && random.chance(0.5);
        (forgets || is_flawed).then(|| {
            let (mut caption, scene) = page(random);
            if forgets {
                caption.mentions.truncate(random.below(2));
                caption.tie = None;
            }
            let flawed = is_flawed.then(|| render_flawed(&caption, &scene, random));
            Example { flawed, ..example(&caption, &scene, random) }
        })
    }

    fn marks(&self) -> usize {
        Kind::all().len() + Colour::ALL.len() + 5
    }

    fn probe_spacing(&self) -> usize {
        4
    }

    /// Mostly the levels that decide what is where. The highest decide the sky, and the lowest keep edges clean.
    fn curriculum(&self, _: &Card) -> Curriculum {
        let band = |share, centre, spread| Band { share, centre, spread };
        Curriculum {
            bands: vec![band(0.62, 2.1, 0.85), band(0.1, 4.0, 0.6), band(0.28, 0.2, 0.8)],
            detail: 30.0,
            floor: 0.6,
        }
    }
}
