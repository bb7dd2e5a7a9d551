//! `conjoin sample`

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};

use super::exports::Exports;
use super::outputs::{self, Destination, POINTS_HEADER, write_png};
use super::readouts::Readouts;
use super::{models, parse, readouts, trace};
use crate::expression::Expression;
use crate::job::{Best, Job, Report};
use crate::model::Model;
use crate::picture::{Picture, Recipe};
use crate::sampling::{Options, Settings};
use crate::terminal::{self, Interrupted, Meter};
use crate::{cores, device, files, wait};

const DEFAULT_POINTS: usize = 2000;
/// The pixels that the network predicts at once, over all threads. It bounds the memory that sampling takes.
const MAX_PIXELS_AT_ONCE: usize = 1 << 24;
/// Each thread has its own copy of the networks, so this bounds their memory too.
const MAX_WEIGHTS_AT_ONCE: usize = 300_000_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// Concepts joined by AND, OR, NOT, MEAN and IN. An empty one samples unconditionally
    #[arg(required_unless_present = "from")]
    expression: Option<String>,
    /// Make this PNG again, from the recipe inside it
    #[arg(long, value_name = "FILE.png", conflicts_with_all = ["expression", "seed", "count", "Options"])]
    from: Option<PathBuf>,
    #[command(flatten)]
    model: models::Source,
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
    #[command(flatten)]
    exports: Exports,
}

impl Arguments {
    fn inputs(&self) -> Vec<&Path> {
        let models = self.model.companions().map(|(_, file)| file).chain([self.model.name()]);
        self.from.as_deref().into_iter().chain(models.map(Path::new)).collect()
    }

    /// The outcomes of `count` pieces of work. A model cannot pass between threads, so each loads its own.
    fn on_threads<Outcome: Send>(
        &self,
        model: &Model,
        threads: usize,
        count: usize,
        work: impl Fn(&Model, usize) -> Result<Outcome> + Sync,
    ) -> Result<Vec<Outcome>> {
        if threads.min(count) == 1 {
            return (0..count).map(|index| work(model, index)).collect();
        }
        let work = |model: &Result<Model>, index| work(model.as_ref().map_err(|error| anyhow!("{error:#}"))?, index);
        cores::map_with(threads, 0..count, || models::load(&self.model), work).into_iter().collect()
    }
}

/// The progress of jobs of equal length, on any number of threads.
struct Batch {
    meter: Meter,
    started: Instant,
    jobs: usize,
    steps_done: AtomicUsize,
    has_failed: AtomicBool,
}

impl Batch {
    fn start(jobs: usize) -> Self {
        Self { meter: Meter::start(), started: Instant::now(), jobs, steps_done: 0.into(), has_failed: false.into() }
    }

    fn is_stopped(&self) -> bool {
        terminal::is_interrupted() || self.has_failed.load(Ordering::Relaxed)
    }

    /// Takes a job's steps until `end`, or until the batch is stopped.
    fn advance(&self, job: &mut Job, end: usize, mut readouts: Option<&mut Readouts>) -> Result<()> {
        while job.progress()[0] < end && !self.is_stopped() {
            wait(job.step())?;
            readouts.iter_mut().try_for_each(|readouts| readouts.observe(job))?;
            let (done, all) = (1 + self.steps_done.fetch_add(1, Ordering::Relaxed), self.jobs * job.progress()[1]);
            if self.meter.is_due() {
                let seconds = self.started.elapsed().as_secs_f64();
                self.meter.show(done as f64 / all as f64, seconds, [&format!("step {done} of {all}"), ""]);
            }
        }
        Ok(())
    }
}

pub fn run(mut arguments: Arguments) -> Result<()> {
    let recipe = arguments.from.clone().map(|path| adopt_recipe(&mut arguments, &path)).transpose()?;
    let model = models::load(&arguments.model)?;
    let expression = parse(arguments.expression.as_deref().unwrap_or_default(), &model)?;
    if let Some(recipe) = recipe {
        arguments.options = recipe.options(&model, &expression);
        recipe.difference(&model).inspect(|difference| eprintln!("note: {difference}"));
    }
    if model.shape().is_some() {
        pictures(&arguments, &model, &expression)
    } else {
        points(&arguments, &model, &expression)
    }
}

fn adopt_recipe(arguments: &mut Arguments, path: &Path) -> Result<Recipe> {
    let recipe = Recipe::from_png(&files::read(path)?).with_context(|| path.display().to_string())?;
    if arguments.model.given.is_none() {
        let name = models::shipped_with_hash(&recipe.model).with_context(|| {
            let (path, hash) = (path.display(), recipe.model.escape_debug());
            format!("{path} was made by the model with SHA-256 {hash}, which is not built in: give it with --model")
        })?;
        arguments.model.given = Some(name.into());
    }
    for (name, hash) in &recipe.with {
        if arguments.model.companions().all(|(given, _)| !given.eq_ignore_ascii_case(name)) {
            let shipped = models::shipped_with_hash(hash).with_context(|| {
                let (path, name, hash) = (path.display(), name.escape_debug(), hash.escape_debug());
                format!("{path} was made with @{name}, whose file has SHA-256 {hash}: give it with --with {name}=FILE")
            })?;
            arguments.model.with.push(format!("{name}={shipped}"));
        }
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

/// Refuses what would fail or do harm later, and returns how many threads to sample on.
fn prepare(
    arguments: &Arguments,
    expression: &Expression,
    destination: Destination,
    seeds: Range<u64>,
    first: &Job,
) -> Result<usize> {
    let ([particles, height, width, _], concepts) = (first.run().samples().dims(), first.report().concepts.len());
    let in_a_file = if matches!(destination, Destination::Sheet(_)) { seeds.clone().count() } else { 1 };
    arguments.exports.trace.iter().try_for_each(|path| trace::check(path, first))?;
    arguments.exports.check([width, height], in_a_file, concepts)?;
    ensure!(!arguments.readouts.as_deref().is_some_and(Path::is_file), "--readouts must be a folder, and not a file");
    let readouts =
        arguments.readouts.iter().flat_map(|folder| seeds.clone().flat_map(|seed| readouts::paths(folder, seed)));
    let paths = destination.paths(seeds.clone()).into_iter().chain(arguments.exports.paths()).chain(readouts);
    outputs::check(&paths.collect::<Vec<_>>(), &arguments.inputs())?;
    let copies = MAX_WEIGHTS_AT_ONCE / (first.model().weights() + first.model().companion_weights(expression));
    Ok((MAX_PIXELS_AT_ONCE / ((1 + concepts) * particles * height * width)).min(copies).clamp(1, device::lanes()))
}

fn pictures(arguments: &Arguments, model: &Model, expression: &Expression) -> Result<()> {
    let Arguments { options, exports, out, .. } = arguments;
    let (destination, count) = (Destination::new(out)?, arguments.count.unwrap_or(1));
    let seeds = outputs::seeds(arguments.seed, count)?;
    let first = Job::new(model, expression, *options, seeds.start, 1)?;
    let threads = prepare(arguments, expression, destination, seeds.clone(), &first)?;

    terminal::catch_interrupts()?;
    let (batch, Settings { steps, best_of, .. }) = (Batch::start(count), first.report().settings);
    // The threads share the seeds, unless candidates would keep more of them at work. Windows share themselves.
    let by_candidate = count < threads.min(best_of) && first.windows() == 1;
    let entry = |model: &Model, seed: u64, candidate: usize| -> Result<Option<Best>> {
        let mut twin = Job::new(model, expression, *options, seed, 1)?;
        twin.turn_to(candidate);
        batch.advance(&mut twin, (candidate + 1) * steps, None)?;
        Ok(twin.entry().cloned())
    };
    // A picture for a folder is written at once, and one for a sheet is kept. There is nothing once the batch stops.
    let draw = |model: &Model, seed: u64| -> Result<Option<(Report, Option<Picture>)>> {
        let mut job = Job::new(model, expression, *options, seed, 1)?;
        if by_candidate {
            let entries = arguments.on_threads(model, threads, best_of, |model, index| entry(model, seed, index));
            entries?.into_iter().map_while(|entry| entry).for_each(|entry| job.adopt(entry.values, entry.lifts));
        }
        let mut observed = (arguments.readouts.is_some() && best_of == 1).then(Readouts::default);
        batch.advance(&mut job, best_of * steps, observed.as_mut())?;
        if !job.is_done() {
            return Ok(None);
        }
        let (picture, report) = (wait(job.picture())?, job.report());
        let mut kept = Some(picture);
        if let Some(picture) = kept.take_if(|_| matches!(destination, Destination::Folder(_))) {
            write_png(&destination.path_of(seed), &exports.sheet(&[picture], &report), Some(&job.recipe()))?;
        }
        match (&arguments.readouts, observed) {
            (Some(folder), Some(observed)) => observed.write(&mut job, &report, folder)?,
            (Some(folder), None) => readouts::write_by_replay(model, expression, &report, folder)?,
            (None, _) => {}
        }
        Ok(Some((report, kept)))
    };
    let work = |model: &Model, index: usize| {
        let outcome = if batch.is_stopped() { Ok(None) } else { draw(model, seeds.start + index as u64) };
        outcome.inspect_err(|_| batch.has_failed.store(true, Ordering::Relaxed))
    };
    let outcomes = arguments.on_threads(model, if by_candidate { 1 } else { threads }, count, work);
    drop(batch);
    let outcomes = outcomes?;

    let mut written = outcomes.iter().flatten().count();
    // The seeds of a sheet are consecutive, so it ends before the first that was not finished.
    let (reports, cells): (Vec<_>, Vec<_>) = outcomes.into_iter().map_while(|outcome| outcome).unzip();
    if let Destination::Sheet(path) = destination {
        written = reports.len();
        if let Some(report) = reports.first() {
            let sheet = exports.sheet(&cells.into_iter().flatten().collect::<Vec<_>>(), report);
            write_png(path, &sheet, Some(&first.recipe().of_sheet(written)))?;
        }
    }
    if written < count {
        let next = seeds.start + reports.len() as u64;
        let kept =
            format!("{written} of {count} pictures are kept in {}; the first seed missing is {next}", out.display());
        return Err(Interrupted(kept).into());
    }
    exports.write(model, expression, &reports[0])?;
    announce(&reports[0], count, "picture", out);
    Ok(())
}

fn points(arguments: &Arguments, model: &Model, expression: &Expression) -> Result<()> {
    let out = &arguments.out;
    ensure!(files::has_extension(out, "csv"), "a mixture gives points: end --out {} in .csv", out.display());
    ensure!(arguments.readouts.is_none(), "--readouts draws pictures, and a mixture has none");
    ensure!(
        arguments.exports.are_plain(),
        "--scale, --captions, --animation, --why and --trace are for pictures, and a mixture has none"
    );
    let count = arguments.count.unwrap_or(DEFAULT_POINTS);
    let mut job = Job::new(model, expression, arguments.options, arguments.seed, count)?;
    outputs::check(std::slice::from_ref(out), &arguments.inputs())?;
    let [_, steps] = job.progress();
    Batch::start(1).advance(&mut job, steps, None)?;
    let mut table = String::from(POINTS_HEADER);
    for [x, y] in wait(job.finish())?.as_chunks().0 {
        writeln!(table, "{x},{y}")?;
    }
    files::write(out, table.as_bytes())?;
    announce(&job.report(), count, "point", out);
    Ok(())
}
