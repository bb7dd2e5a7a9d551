//! `conjoin eval`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::images::ImageArguments;
use super::{eval_labels, models, parse, print};
use crate::evaluation::suite::{Cell, Suite};
use crate::evaluation::tally::{self, SceneJudge};
use crate::expression::Expression;
use crate::files;
use crate::picture::Picture;
use crate::sampling::Options;
use crate::worlds::labels::folder::Folder;
use crate::worlds::scenes::scene;
use crate::worlds::scenes::tasks::Family;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: models::Source,
    #[command(flatten)]
    images: ImageArguments,
    /// Measure this expression, on consecutive seeds, in place of the usual tasks. It may be given several times
    #[arg(long, value_name = "EXPR", conflicts_with_all = ["only", "concepts"])]
    expression: Vec<String>,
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

/// What `--out` gets.
struct Findings {
    json: Vec<u8>,
    table: String,
    sheets: Vec<(String, Picture)>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { model, images, tasks, seed, only, options, out, .. } = &arguments;
    let model = &models::load(model)?;
    let [height, size, _] = model.shape().context("a mixture has no pictures to judge")?;
    let expressions = arguments.expression.iter().map(|text| parse(text, model)).collect::<Result<Vec<_>>>()?;
    options.resolve(&model.defaults)?;
    let folder = images.to_judge([size, height], &model.vocabulary)?;
    let is_scenes = size == scene::SIZE && model.vocabulary == scene::vocabulary().into();
    ensure!(folder.is_some() || is_scenes, "the judge reads scenes, and this model draws others");
    ensure!(is_scenes || only.is_empty(), "--only chooses among the tasks for scenes");
    if let Some(out) = out {
        files::folder_for(&out.join("results.json"))?;
    }

    let suite = &Suite { model, options: *options, tasks: *tasks, seed: *seed, thorough: out.is_some() };
    let findings = if is_scenes && expressions.is_empty() {
        scene_table(suite, &arguments)?
    } else {
        tallies(suite, expressions, &arguments.concepts, folder.as_ref())?
    };
    if let Some(out) = out {
        files::write(&out.join("results.json"), &findings.json)?;
        files::write(&out.join("results.md"), findings.table.as_bytes())?;
        findings.sheets.iter().try_for_each(|(name, sheet)| files::write(&out.join(name), &sheet.to_png(None)))?;
    }
    print(findings.table.trim_end())
}

fn scene_table(suite: &Suite, Arguments { only, concepts, .. }: &Arguments) -> Result<Findings> {
    let mut cells = Cell::all(suite.options.method);
    cells.retain(|cell| only.is_empty() || only.contains(&cell.family));
    cells.retain(|cell| concepts.is_empty() || concepts.contains(&cell.concepts));
    ensure!(!cells.is_empty(), "no task of those kinds has that many concepts");
    let results = suite.run(&cells)?;
    let sheets = results.sheets().map(|(name, sheet)| (name, sheet.clone())).collect();
    Ok(Findings { json: serde_json::to_vec_pretty(&results)?, table: results.table(), sheets })
}

/// The user's own expressions or, with none, tasks read off the folder.
fn tallies(suite: &Suite, expressions: Vec<Expression>, counts: &[usize], folder: Option<&Folder>) -> Result<Findings> {
    let Suite { model, tasks, seed, .. } = *suite;
    let settings = suite.options.resolve(&model.defaults)?;
    let (rows, mut json, table) = match folder {
        Some(folder) => eval_labels::judge(suite, folder, &expressions, counts)?,
        None => {
            let groups = expressions.into_iter().map(|it| (it.canonical(), vec![it; tasks as usize])).collect();
            let rows = suite.tally(groups, &SceneJudge)?;
            let table = format!("{}\nMethod {}.", tally::table(&rows), settings.method);
            (rows, json!({ "classifier": null }), table)
        }
    };
    let common = [
        ("model", json!(model.hash)),
        ("settings", json!(settings)),
        ("tasks", tasks.into()),
        ("seed", seed.into()),
        ("rows", json!(rows)),
    ];
    common.into_iter().for_each(|(key, value)| json[key] = value);
    Ok(Findings {
        json: serde_json::to_vec_pretty(&json)?,
        table,
        sheets: rows.into_iter().zip(1..).map(|(row, number)| (format!("row-{number}.png"), row.sheet)).collect(),
    })
}
