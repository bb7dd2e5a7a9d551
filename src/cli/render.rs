//! `conjoin render`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::print;
use super::sample::{Destination, seeds};
use crate::picture::Picture;
use crate::random::Random;
use crate::worlds::scenes::render::render;
use crate::worlds::scenes::scene::{COLOURS, SHAPES, SIZE, Scene};

#[derive(clap::Args)]
pub struct Arguments {
    /// The first scene's seed; the others follow on
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[arg(long, value_name = "N", default_value_t = 1)]
    count: usize,
    /// One PNG (a sheet, if there are several scenes), or a folder of one PNG a scene
    #[arg(long, value_name = "FILE.png|DIR")]
    out: PathBuf,
}

/// Prints each scene's ground truth as a line of JSON.
pub fn run(Arguments { seed, count, out }: Arguments) -> Result<()> {
    let destination = Destination::new(&out)?;
    let scenes: Vec<_> = seeds(seed, count)?.map(|seed| (seed, Scene::random(&mut Random::new(&[seed])))).collect();
    destination
        .write(scenes.iter().map(|(seed, scene)| (*seed, Picture::new(SIZE, render(scene, SIZE)), None)).collect())?;
    for (seed, scene) in scenes {
        let objects = scene.objects.iter().map(|object| {
            let centre = object.centre.map(|axis| (f64::from(axis) * 1e4).round() / 1e4);
            json!({ "colour": COLOURS[object.colour], "shape": SHAPES[object.shape], "centre": centre })
        });
        print(&json!({ "seed": seed, "objects": objects.collect::<Vec<_>>() }).to_string())?;
    }
    Ok(())
}
