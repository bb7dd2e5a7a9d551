//! `conjoin eval`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{models, print};
use crate::data::scene;
use crate::evaluation::suite::{Cell, Suite};
use crate::evaluation::tasks::Family;
use crate::files;
use crate::sampling::Options;

#[derive(clap::Args)]
pub struct Arguments {
    /// A shipped model's name, or a model file
    #[arg(long, value_name = "NAME|FILE", default_value = models::DEFAULT)]
    model: String,
    /// Tasks in each cell of the table
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u64).range(1..=100_000))]
    tasks: u64,
    /// Chooses the tasks. The published figures use 0, so tune on others
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Only these kinds of task
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    only: Vec<Family>,
    /// Only tasks of these numbers of concepts
    #[arg(long, value_name = "N", value_delimiter = ',')]
    concepts: Vec<usize>,
    /// Without --method, unplaced objects and relations are measured under both
    #[command(flatten)]
    options: Options,
    /// Also write results.json, results.md and sheets of consecutive seeds here, and measure variety and quality
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { model, tasks, seed, only, concepts, options, out }: Arguments) -> Result<()> {
    let model = models::load(&model)?;
    let is_scenes = model.card().is_some_and(|card| card.architecture.size == scene::SIZE);
    ensure!(
        is_scenes && model.vocabulary == scene::vocabulary(),
        "the judge reads scenes, and this model draws others"
    );
    let mut cells = Cell::all(options.method);
    cells.retain(|cell| only.is_empty() || only.contains(&cell.family));
    cells.retain(|cell| concepts.is_empty() || concepts.contains(&cell.concepts));
    ensure!(!cells.is_empty(), "no task of those kinds has that many concepts");
    if let Some(folder) = &out {
        files::folder_for(&folder.join("results.json"))?;
    }

    let results = Suite { model: &model, options, tasks, seed, thorough: out.is_some() }.run(&cells)?;
    let table = results.table();
    if let Some(folder) = &out {
        files::write(&folder.join("results.json"), &serde_json::to_vec_pretty(&results)?)?;
        files::write(&folder.join("results.md"), table.as_bytes())?;
        for (name, sheet) in results.sheets() {
            files::write(&folder.join(name), &sheet.to_png(None))?;
        }
    }
    print(table.trim_end())
}
