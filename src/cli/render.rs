//! `conjoin render`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::outputs::{self, Destination, columns_for, write_png};
use super::print;
use crate::cores;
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
    let (destination, seeds) = (Destination::new(&out)?, outputs::seeds(seed, count)?);
    outputs::check(&destination.paths(seeds.clone()), &[])?;
    let scenes: Vec<_> = seeds.map(|seed| (seed, Scene::random(&mut Random::new(&[seed])))).collect();
    let draw = |(_, scene): &(u64, Scene)| Picture::new(SIZE, render(scene, SIZE));
    match destination {
        Destination::Sheet(path) => {
            write_png(path, &Picture::sheet(&cores::map(&scenes, draw), columns_for(count)), None)?
        }
        Destination::Folder(_) => {
            let written = cores::map(&scenes, |scene| write_png(&destination.path_of(scene.0), &draw(scene), None));
            written.into_iter().collect::<Result<()>>()?;
        }
    }
    for (seed, scene) in scenes {
        let objects = scene.objects.iter().map(|object| {
            let centre = object.centre.map(|axis| (f64::from(axis) * 1e4).round() / 1e4);
            json!({ "colour": COLOURS[object.colour], "shape": SHAPES[object.shape], "centre": centre })
        });
        print(&json!({ "seed": seed, "objects": objects.collect::<Vec<_>>() }).to_string())?;
    }
    Ok(())
}
