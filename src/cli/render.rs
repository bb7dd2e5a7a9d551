//! `conjoin render`

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::data::World;
use super::outputs::{self, Destination, columns_for, write_png};
use super::print;
use crate::picture::Picture;
use crate::random::Random;
use crate::worlds::scenes::render::render;
use crate::worlds::scenes::scene::{COLOURS, SHAPES, SIZE, Scene};
use crate::worlds::storybook;
use crate::worlds::storybook::caption::Caption;
use crate::worlds::storybook::encoding::Word;
use crate::worlds::storybook::themes::{self, Theme};
use crate::worlds::storybook::wording::{WORDS, say};
use crate::{cores, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// Which pictures to paint
    #[arg(long, value_enum, default_value_t)]
    world: World,
    /// Paint storybook pictures with what these adapters learn. In a folder, each has its caption in a file beside it
    #[arg(long, value_enum, value_delimiter = ',', conflicts_with = "world")]
    theme: Vec<Theme>,
    /// The side of a picture of scenes, in pixels. The shipped model's is 128 [default: 64]
    #[arg(long, value_name = "PX", conflicts_with = "theme", value_parser = clap::value_parser!(u16).range(16..=128))]
    size: Option<u16>,
    /// The first scene's seed; the others follow on
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// One PNG (a sheet, if there are several scenes), or a folder of one PNG a scene
    #[arg(long, value_name = "FILE.png|DIR")]
    out: PathBuf,
}

/// Prints each scene's ground truth as a line of JSON, or a themed picture's caption.
pub fn run(Arguments { world, theme, size, seed, count, out }: Arguments) -> Result<()> {
    ensure!(size.is_none() || matches!(world, World::Scenes), "the storybook has one size: leave out --size");
    let (destination, seeds) = (Destination::new(&out)?, outputs::seeds(seed, count)?);
    outputs::check(&destination.paths(seeds.clone()), &[])?;
    let caption_of = |seed: u64| destination.path_of(seed).with_extension("txt");
    let has_captions = !theme.is_empty() && matches!(destination, Destination::Folder(_));
    if let Some(path) = seeds.clone().map(caption_of).find(|path| has_captions && path.exists()) {
        bail!("{} exists: remove it, or choose another --out", path.display());
    }
    let seeds: Vec<_> = seeds.collect();
    let draw = |&seed: &u64| match world {
        _ if !theme.is_empty() => themes::page(&theme, &mut Random::new(&[seed])),
        World::Scenes => scene(seed, size.map_or(SIZE, usize::from)),
        World::Storybook => page(seed),
    };
    let truths = match destination {
        Destination::Sheet(path) => {
            let (pictures, truths): (Vec<_>, Vec<_>) = cores::map(&seeds, draw).into_iter().unzip();
            write_png(path, &Picture::sheet(&pictures, columns_for(count)), None)?;
            truths
        }
        Destination::Folder(_) => {
            let write = |seed: &u64| {
                let (picture, truth) = draw(seed);
                if has_captions {
                    files::write(&caption_of(*seed), truth.as_bytes())?;
                }
                write_png(&destination.path_of(*seed), &picture, None).map(|()| truth)
            };
            cores::map(&seeds, write).into_iter().collect::<Result<_>>()?
        }
    };
    truths.iter().try_for_each(|truth| print(truth))
}

fn scene(seed: u64, size: usize) -> (Picture, String) {
    let scene = Scene::random(&mut Random::new(&[seed]));
    let objects = scene.objects.iter().map(|object| {
        let centre = object.centre.map(|axis| (f64::from(axis) * 1e4).round() / 1e4);
        json!({ "colour": COLOURS[object.colour], "shape": SHAPES[object.shape], "centre": centre })
    });
    let truth = json!({ "seed": seed, "objects": objects.collect::<Vec<_>>() });
    (Picture::new(size, render(&scene, size)), truth.to_string())
}

/// The caption is as the network reads it, with `+` after a plural.
fn page(seed: u64) -> (Picture, String) {
    let random = &mut Random::new(&[seed]);
    let caption = Caption::random(random);
    let scene = storybook::scene::Scene::given(&caption, Default::default(), random);
    let spelt = |Word { index, plural }| format!("{}{}", WORDS[index], if plural { "+" } else { "" });
    let things = scene.things.iter().map(|thing| json!({ "thing": thing.describe(), "centre": thing.centre() }));
    let truth = json!({
        "seed": seed,
        "caption": say(&caption, random).into_iter().map(spelt).collect::<Vec<_>>().join(" "),
        "things": things.collect::<Vec<_>>(),
        "place": scene.places[0].word(),
        "time": scene.times[0].word(),
    });
    (Picture::new(storybook::scene::SIZE, storybook::render::render(&scene)), truth.to_string())
}
