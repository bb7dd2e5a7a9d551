//! `conjoin sample`

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{models, parse, readouts};
use crate::expression::Expression;
use crate::job::{Job, MAX_SEED, Report};
use crate::model::Model;
use crate::picture::{Picture, Recipe};
use crate::sampling::Options;
use crate::{files, wait};

pub const MAX_PICTURES: usize = 10_000;
const DEFAULT_POINTS: usize = 2000;

#[derive(clap::Args)]
pub struct Arguments {
    /// Concepts joined by AND, OR, NOT, MEAN and IN. An empty one samples unconditionally
    #[arg(required_unless_present = "from")]
    expression: Option<String>,
    /// Make this PNG again, from the recipe inside it
    #[arg(long, value_name = "FILE.png", conflicts_with_all = ["expression", "seed", "count", "Options"])]
    from: Option<PathBuf>,
    /// A shipped model's name, a model file or a mixture file [default: scenes]
    #[arg(long, value_name = "NAME|FILE")]
    model: Option<String>,
    /// The first picture's seed; the others follow on
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: u64,
    /// Pictures [default: 1], or points from a mixture [default: 2000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    count: Option<usize>,
    #[command(flatten)]
    options: Options,
    /// One PNG (a sheet, if there are several pictures), a folder of one PNG a picture, or a table of a mixture's points
    #[arg(long, value_name = "FILE.png|DIR|FILE.csv")]
    out: PathBuf,
    /// Also write each concept's guidance term, strength, interference and lift to this folder
    #[arg(long, value_name = "DIR")]
    readouts: Option<PathBuf>,
}

/// Where pictures go.
pub enum Destination<'a> {
    Sheet(&'a Path),
    Folder(&'a Path),
}

impl<'a> Destination<'a> {
    pub fn new(out: &'a Path) -> Result<Self> {
        let shown = out.display();
        let is_folder = out.is_dir() || out.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
        let extension = out.extension().map(|extension| extension.to_string_lossy());
        if !is_folder && files::has_extension(out, "png") {
            return Ok(Self::Sheet(out));
        } else if !is_folder && extension.is_some_and(|extension| extension.chars().all(char::is_alphabetic)) {
            bail!("pictures are written as PNG: end --out {shown} in .png, or in / for a folder");
        }
        ensure!(!out.is_file(), "--out {shown} is a file, and not a folder or a .png");
        Ok(Self::Folder(out))
    }

    /// Each picture comes with its seed, and the seeds are consecutive.
    pub fn write(&self, pictures: Vec<(u64, Picture, Option<Recipe>)>) -> Result<()> {
        match self {
            Self::Folder(folder) => pictures.iter().try_for_each(|(seed, picture, recipe)| {
                files::write(&folder.join(format!("{seed:04}.png")), &picture.to_png(recipe.as_ref()))
            }),
            Self::Sheet(path) => {
                let recipe = pictures[0].2.clone().map(|first| first.of_sheet(pictures.len()));
                let cells: Vec<_> = pictures.into_iter().map(|(_, picture, _)| picture).collect();
                let columns = cells.len().isqrt().max(8);
                files::write(path, &Picture::sheet(&cells, columns).to_png(recipe.as_ref()))
            }
        }
    }
}

pub fn seeds(first: u64, count: usize) -> Result<std::ops::Range<u64>> {
    ensure!((1..=MAX_PICTURES).contains(&count), "count must be from 1 to {MAX_PICTURES}, not {count}");
    ensure!(first <= MAX_SEED + 1 - count as u64, "every seed must be from 0 to {MAX_SEED}");
    Ok(first..first + count as u64)
}

pub fn run(mut arguments: Arguments) -> Result<()> {
    let recipe = arguments.from.clone().map(|path| adopt_recipe(&mut arguments, &path)).transpose()?;
    let model = models::load(arguments.model.as_deref().unwrap_or(models::DEFAULT))?;
    let expression = parse(arguments.expression.as_deref().unwrap_or_default(), &model)?;
    if let Some(recipe) = recipe {
        arguments.options = recipe.options(&model, &expression);
        recipe.difference(&model).inspect(|difference| eprintln!("note: {difference}"));
    }
    if model.card().is_some() {
        pictures(&arguments, &model, &expression)
    } else {
        points(&arguments, &model, &expression)
    }
}

fn adopt_recipe(arguments: &mut Arguments, path: &Path) -> Result<Recipe> {
    let recipe = Recipe::from_png(&files::read(path)?).with_context(|| path.display().to_string())?;
    if arguments.model.is_none() {
        let name = models::shipped_with_hash(&recipe.model).with_context(|| {
            let (path, hash) = (path.display(), recipe.model.escape_debug());
            format!("{path} was made by the model with SHA-256 {hash}, which is not built in: give it with --model")
        })?;
        arguments.model = Some(name.into());
    }
    arguments.expression = Some(recipe.expression.clone());
    (arguments.seed, arguments.count) = (recipe.seed, Some(recipe.count));
    Ok(recipe)
}

fn announce(
    Report { expression, sampled, notes, settings, passes, .. }: &Report,
    count: usize,
    noun: &str,
    out: &Path,
) {
    let plural = if count == 1 { "" } else { "s" };
    eprintln!(
        "wrote {count} {noun}{plural} to {}: method {}, {passes} passes a {noun}",
        out.display(),
        settings.method
    );
    if sampled != expression {
        eprintln!("the first was sampled as: {sampled}");
    }
    notes.iter().for_each(|note| eprintln!("note: {note}"));
}

fn pictures(arguments: &Arguments, model: &Model, expression: &Expression) -> Result<()> {
    let destination = Destination::new(&arguments.out)?;
    let seeds = seeds(arguments.seed, arguments.count.unwrap_or(1))?;
    ensure!(!arguments.readouts.as_deref().is_some_and(Path::is_file), "--readouts must be a folder, and not a file");
    let (mut pictures, mut reports) = (Vec::new(), Vec::new());
    // Nothing is written until every seed has been sampled.
    for seed in seeds {
        let mut job = Job::new(model, expression, arguments.options, seed, 1)?;
        pictures.push((seed, wait(job.picture())?, Some(job.recipe())));
        reports.push(job.report());
    }
    destination.write(pictures)?;
    if let Some(folder) = &arguments.readouts {
        reports.iter().try_for_each(|report| readouts::write(model, expression, report, folder))?;
    }
    announce(&reports[0], reports.len(), "picture", &arguments.out);
    Ok(())
}

fn points(arguments: &Arguments, model: &Model, expression: &Expression) -> Result<()> {
    let out = &arguments.out;
    ensure!(files::has_extension(out, "csv"), "a mixture gives points: end --out {} in .csv", out.display());
    ensure!(arguments.readouts.is_none(), "--readouts draws pictures, and a mixture has none");
    let count = arguments.count.unwrap_or(DEFAULT_POINTS);
    let mut job = Job::new(model, expression, arguments.options, arguments.seed, count)?;
    let mut table = String::from("x,y\n");
    for [x, y] in wait(job.finish())?.as_chunks().0 {
        writeln!(table, "{x},{y}")?;
    }
    files::write(out, table.as_bytes())?;
    announce(&job.report(), count, "point", out);
    Ok(())
}
