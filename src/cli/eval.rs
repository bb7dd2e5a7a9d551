//! `conjoin eval`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::images::ImageArguments;
use super::{eval_labels, models, parse, print};
use crate::evaluation::suite::Suite;
use crate::evaluation::tally::{self, Examiner, Judged};
use crate::evaluation::verdicts;
use crate::expression::Expression;
use crate::files;
use crate::picture::{self, Picture};
use crate::random::Random;
use crate::sampling::Options;
use crate::worlds::AnyVocabulary;
use crate::worlds::labels::folder::Folder;
use crate::worlds::scenes::table::{Cell, Results};
use crate::worlds::scenes::tasks::Family;
use crate::worlds::scenes::truth::SceneJudge;
use crate::worlds::scenes::{judge, scene};
use crate::worlds::storybook::adapter_table;
use crate::worlds::storybook::table::{self, Row, Way};
use crate::worlds::storybook::tasks::Topic;
use crate::worlds::storybook::themes::Theme;
use crate::worlds::storybook::truth::PageJudge;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: models::Source,
    #[command(flatten)]
    images: ImageArguments,
    /// Measure this expression, on consecutive seeds, in place of the usual tasks. It may be given several times
    #[arg(long, value_name = "EXPR", conflicts_with_all = ["only", "concepts"])]
    expression: Vec<String>,
    /// What the judge asks of each --expression's pictures, in its place. An expression with `@` needs one
    #[arg(long, value_name = "EXPR", requires = "expression")]
    expect: Option<String>,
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
    /// For a model of sentences: only these topics
    #[arg(long, value_name = "TOPIC", value_delimiter = ',', conflicts_with_all = ["expression", "verdicts"])]
    topics: Vec<Topic>,
    /// For a model of sentences: only these ways to put a task
    #[arg(long, value_name = "WAY", value_delimiter = ',', conflicts_with_all = ["expression", "verdicts"])]
    ways: Vec<Way>,
    /// For the storybook: measure its three adapters, alone and together. --concepts chooses how many at once
    #[arg(long, conflicts_with_all = ["expression", "verdicts", "topics", "ways", "only"])]
    adapters: bool,
    /// Measure the model's own verdicts against the judge's, on pictures half of which fail
    #[arg(long, conflicts_with_all = ["expression", "only", "concepts"])]
    verdicts: bool,
    /// Without --method, each kind of task is measured under the methods that suit it
    #[command(flatten)]
    options: Options,
    /// Also write results.json, results.md, each picture's verdict and sheets of consecutive seeds here, and measure variety and quality
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// What `--out` gets.
struct Findings {
    json: Vec<u8>,
    table: String,
    sheets: Vec<(String, Picture)>,
    pictures: Vec<Judged>,
}

pub fn run(mut arguments: Arguments) -> Result<()> {
    for name in Theme::ALL.map(Theme::name).into_iter().filter(|_| arguments.adapters) {
        if arguments.model.companions().all(|(given, _)| given != name) {
            arguments.model.with.push(name.into());
        }
    }
    let Arguments { model, images, tasks, seed, only, options, out, .. } = &arguments;
    let load = &|| models::load(model);
    let model = &load()?;
    let [height, size, _] = model.shape().context("a mixture has no pictures to judge")?;
    let expressions = arguments.expression.iter().map(|text| parse(text, model)).collect::<Result<Vec<_>>>()?;
    let expected = arguments.expect.as_deref().map(|text| parse(text, model)).transpose()?;
    ensure!(
        expected.as_ref().map_or(expressions.iter().all(Expression::is_plain), Expression::is_plain),
        "the judge knows the model's concepts, and nothing of `@`: say in those what the pictures should show, with --expect"
    );
    options.resolve(&model.defaults)?;
    let folder = images.to_judge([size, height], &model.vocabulary)?;
    let is_scenes = judge::can_read([size, height]) && model.vocabulary == scene::vocabulary().into();
    let lexicon = if let AnyVocabulary::Storybook(book) = &model.vocabulary { Some(&*book.lexicon) } else { None };
    ensure!(folder.is_some() || is_scenes || lexicon.is_some(), "the judge reads scenes, and this model draws others");
    let is_own_size = model.sized([options.height, options.width])?.canvas.is_none();
    ensure!(is_own_size, "the judge reads pictures of the model's own size: leave out --width and --height");
    if lexicon.is_some() {
        let is_plain = only.is_empty() && (arguments.concepts.is_empty() || arguments.adapters) && !arguments.verdicts;
        ensure!(is_plain, "a model of sentences takes --topics and --ways, and not --only, --concepts or --verdicts");
    } else {
        ensure!(
            arguments.topics.is_empty() && arguments.ways.is_empty(),
            "--topics and --ways are for a model of sentences"
        );
    }
    ensure!(is_scenes || only.iter().all(|&kind| kind == Family::Mixed), "a model of labels takes only `--only mixed`");
    if let Some(out) = out {
        check_folder(out)?;
    }

    let (expected, thorough) = (expected.as_ref(), out.is_some());
    let suite = &Suite { model, load, options: *options, tasks: *tasks, seed: *seed, thorough, expected };
    let findings = if arguments.adapters {
        adapters_table(suite, &arguments.concepts)?
    } else if arguments.verdicts {
        agreement(suite, folder.as_ref())?
    } else if is_scenes && expressions.is_empty() {
        scene_table(suite, &arguments)?
    } else if lexicon.is_some() && expressions.is_empty() {
        storybook_table(suite, &arguments)?
    } else {
        let pages = lexicon.map(PageJudge);
        let judge = pages.as_ref().map_or(&SceneJudge as &dyn Examiner, |pages| pages);
        tallies(suite, expressions, &arguments, folder.as_ref(), judge)?
    };
    if let Some(out) = out {
        files::write(&out.join("results.json"), &findings.json)?;
        files::write(&out.join("results.md"), findings.table.as_bytes())?;
        let lines = findings.pictures.iter().map(|picture| Ok(serde_json::to_string(picture)? + "\n"));
        if !findings.pictures.is_empty() {
            files::write(&out.join("verdicts.jsonl"), lines.collect::<Result<String>>()?.as_bytes())?;
        }
        findings.sheets.iter().try_for_each(|(name, sheet)| files::write(&out.join(name), &sheet.to_png(None)))?;
    }
    print(findings.table.trim_end())
}

/// Refuses, before any work is done, a folder in which the results would replace something that `eval` did not write.
fn check_folder(out: &Path) -> Result<()> {
    let results = out.join("results.json");
    files::check_writable(&results)?;
    let json = files::read(&results).ok().and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
    let is_ours = json.is_some_and(|json| json["model"].is_string() && json["rows"].is_array());
    let is_output = |path: &PathBuf| {
        ["results.json", "results.md", "verdicts.jsonl"].iter().any(|name| path.ends_with(name))
            || (files::has_extension(path, "png") && !files::read(path).is_ok_and(|png| picture::is_ours(&png)))
    };
    let mut present = std::fs::read_dir(out)?.filter_map(|entry| Some(entry.ok()?.path()));
    match present.find(|path| !is_ours && is_output(path)) {
        Some(path) => {
            bail!("{} holds {}, which `eval` did not write: choose another --out", out.display(), path.display())
        }
        None => Ok(()),
    }
}

fn scene_table(suite: &Suite, Arguments { only, concepts, .. }: &Arguments) -> Result<Findings> {
    let mut cells = Cell::all(suite.options.method);
    cells.retain(|cell| only.is_empty() || only.contains(&cell.family));
    cells.retain(|cell| concepts.is_empty() || concepts.contains(&cell.concepts));
    ensure!(!cells.is_empty(), "no task of those kinds has that many concepts");
    let results = Results::measure(suite, &cells)?;
    let sheets = results.sheets().map(|(name, sheet)| (name, sheet.clone())).collect();
    let (json, table) = (serde_json::to_vec_pretty(&results)?, results.table());
    Ok(Findings { json, table, sheets, pictures: results.rows.into_iter().flat_map(|row| row.pictures).collect() })
}

fn storybook_table(suite: &Suite, Arguments { topics, ways, .. }: &Arguments) -> Result<Findings> {
    fn or_all<Choice: clap::ValueEnum>(chosen: &[Choice]) -> &[Choice] {
        if chosen.is_empty() { Choice::value_variants() } else { chosen }
    }
    let cells = or_all(topics).iter().flat_map(|&topic| or_all(ways).iter().map(move |&way| (topic, way)));
    let rows =
        cells.filter_map(|(topic, way)| Row::measure(suite, topic, way).transpose()).collect::<Result<Vec<_>>>()?;
    ensure!(!rows.is_empty(), "none of those topics can be put in those ways");
    let json = serde_json::to_vec_pretty(&described(suite, json!({ "rows": rows }))?)?;
    let sheets = rows.iter().map(|row| (format!("{}.png", row.name()), row.sheet.clone())).collect();
    let table = table::table(&rows, suite.tasks);
    Ok(Findings { json, table, sheets, pictures: rows.into_iter().flat_map(|row| row.pictures).collect() })
}

fn adapters_table(suite: &Suite, counts: &[usize]) -> Result<Findings> {
    let rows = adapter_table::Row::all(suite, counts)?;
    ensure!(!rows.is_empty(), "there are three adapters: --concepts may be 1, 2 or 3");
    let json = serde_json::to_vec_pretty(&described(suite, json!({ "rows": rows }))?)?;
    let sheets = rows.iter().map(|row| (format!("{}.png", row.name()), row.sheet.clone())).collect();
    let table = adapter_table::table(&rows);
    Ok(Findings { json, table, sheets, pictures: rows.into_iter().flat_map(|row| row.pictures).collect() })
}

fn agreement(suite: &Suite, folder: Option<&Folder>) -> Result<Findings> {
    let of_scenes = |(name, family): (&str, Family)| {
        let question = |task: u64| family.question(task % 2 == 1, &mut Random::new(&[suite.seed.into(), task]));
        suite.agreement(name, &(0..suite.tasks).map(question).collect::<Vec<_>>(), &SceneJudge)
    };
    let rows = match folder {
        Some(folder) => vec![eval_labels::agreement(suite, folder)?],
        None => Family::QUESTIONED.into_iter().map(of_scenes).collect::<Result<_>>()?,
    };
    let json = serde_json::to_vec_pretty(&described(suite, json!({ "rows": rows }))?)?;
    Ok(Findings { json, table: verdicts::table(&rows), sheets: Vec::new(), pictures: Vec::new() })
}

/// Some findings, with what was measured and how.
fn described(suite: &Suite, mut findings: serde_json::Value) -> Result<serde_json::Value> {
    let Suite { model, options, tasks, seed, .. } = suite;
    (findings["model"], findings["settings"]) = (json!(model.hash), json!(options.resolve(&model.defaults)?));
    (findings["tasks"], findings["seed"]) = (json!(tasks), json!(seed));
    if let Some(expected) = suite.expected {
        findings["expected"] = json!(expected.canonical());
    }
    if !model.companions().is_empty() {
        findings["with"] = json!(model.companions());
    }
    Ok(findings)
}

/// The user's own expressions or, with none, tasks read off the folder.
fn tallies(
    suite: &Suite,
    expressions: Vec<Expression>,
    arguments: &Arguments,
    folder: Option<&Folder>,
    judge: &dyn Examiner,
) -> Result<Findings> {
    let Suite { model, tasks, .. } = *suite;
    let settings = suite.options.resolve(&model.defaults)?;
    let (rows, mut json, table) = match folder {
        Some(folder) => {
            eval_labels::judge(suite, folder, &expressions, &arguments.concepts, !arguments.only.is_empty())?
        }
        None => {
            let groups = expressions.into_iter().map(|it| (it.canonical(), vec![it; tasks as usize])).collect();
            let rows = suite.tally(groups, judge)?;
            let table = format!("{}\nMethod {}.", tally::table(&rows), settings.method);
            (rows, json!({ "classifier": null }), table)
        }
    };
    json["rows"] = json!(rows);
    let (sheets, pictures): (_, Vec<_>) =
        rows.into_iter().zip(1..).map(|(row, number)| ((format!("row-{number}.png"), row.sheet), row.pictures)).unzip();
    let pictures = pictures.into_iter().flatten().collect();
    Ok(Findings { json: serde_json::to_vec_pretty(&described(suite, json)?)?, table, sheets, pictures })
}
