//! `conjoin distill`

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::{RunArguments, USUAL_PLAN};
use crate::cli::pipeline::Classes;
use crate::cli::{models, outputs};
use crate::evaluation::suite::Suite;
use crate::expression::Expression;
use crate::job::Job;
use crate::model::{self, Model};
use crate::networks::{ModelFile, diffusers};
use crate::picture::Recipe;
use crate::sampling::{Options, Solver};
use crate::terminal::{self, Interrupted, Meter};
use crate::training::source::Source;
use crate::worlds::AnyVocabulary;
use crate::worlds::labels::catalogue::Catalogue;
use crate::worlds::labels::folder::SIDES;
use crate::{files, wait};

/// An imported teacher draws this many pictures at least, and at most.
const DRAWINGS: [usize; 2] = [64, 20_000];
/// How often the student is to see each of them.
const SHOWINGS: usize = 200;
/// With `--minutes`, drawing stops once it has taken this share.
const DRAWING_SHARE: f64 = 0.5;
/// Between two looks at the clock.
const ROUND: usize = 32;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The model to learn from: one of Conjoin's, or a diffusers pipeline, which needs no --images
    #[arg(long, value_name = "NAME|FILE|DIR")]
    teacher: String,
    /// For a diffusers teacher, the class that was trained to mean "no class" [default: none]
    #[arg(long, value_name = "N|none", value_parser = crate::cli::pipeline::null_class)]
    null_class: Option<crate::cli::pipeline::NullClass>,
    #[command(flatten)]
    run: RunArguments,
}

pub fn run(Arguments { teacher, null_class, run: mut arguments }: Arguments) -> Result<()> {
    ensure!(!files::are_same(Path::new(&teacher), &arguments.out), "--out would overwrite the teacher: choose another");
    let teacher = models::Source { classes: Classes { null_class, labels: None }, ..models::Source::of(&teacher) };
    let bytes = teacher.bytes()?;
    let source = Source { teacher: Some(model::hash(&bytes)), ..Source::default() };
    if !diffusers::KIND.0.matches(&bytes) {
        let file = ModelFile::from_bytes(&bytes).with_context(|| teacher.name().to_owned())?;
        let begun = arguments.start(&source)?;
        return arguments.run(begun, source, Some(file), None);
    }

    ensure!(
        !arguments.images.are_given() && arguments.world.is_none(),
        "an imported teacher draws its own pictures: leave out --images and --world"
    );
    let (model, begun) = (models::load(&teacher)?, arguments.start(&source)?);
    let [height, width, _] = model.shape().expect("it draws pictures");
    if begun.1.card().is_none() && SIDES.contains(&width) && SIDES.contains(&height) {
        arguments.size = arguments.size.or(Some([width, height]));
    }
    let drawn_before = begun.1.source().and_then(|source| source.pictures.as_ref()).map(|pictures| pictures.count);
    let showings =
        arguments.steps.unwrap_or(USUAL_PLAN.0).saturating_mul(arguments.batch.unwrap_or(USUAL_PLAN.1).into());
    let minutes = arguments.minutes.filter(|_| drawn_before.is_none());
    let count =
        if minutes.is_some() { DRAWINGS[1] } else { (showings as usize / SHOWINGS).clamp(DRAWINGS[0], DRAWINGS[1]) };
    let (folder, started) = (arguments.out.with_extension("pictures"), Instant::now());
    let seconds = minutes.map_or(f64::INFINITY, |minutes| 60.0 * DRAWING_SHARE * minutes);
    let drawn = draw(&model, &teacher, &folder, drawn_before.unwrap_or(count), seconds)?;
    if let Some(minutes) = minutes {
        arguments.minutes =
            Some((minutes - started.elapsed().as_secs_f64() / 60.0).max((1.0 - DRAWING_SHARE) * minutes));
    }
    drop(model);
    arguments.run(begun, source, None, Some(drawn))
}

/// Fills a folder with the teacher's pictures, of each label in turn. Those that are there already are kept.
///
/// An imported network takes tens of times as long for one prediction as the student does for a lesson. So the student
/// learns from its finished pictures, each under ever new noise, and not from its predictions.
fn draw(model: &Model, source: &models::Source, folder: &Path, count: usize, seconds: f64) -> Result<Catalogue> {
    let AnyVocabulary::Labels(labels) = &model.vocabulary else { unreachable!("an imported model has labels") };
    let (concepts, started) = (labels.concepts(), Instant::now());
    let least = DRAWINGS[0].max(2 * concepts.len());
    let paths: Vec<PathBuf> = (0..count.max(least)).map(|seed| folder.join(format!("{seed:05}.png"))).collect();
    outputs::check(&paths, &[])?;
    let options = Options { steps: Some(20), solver: Some(Solver::Dpmpp2m), ..Options::default() };
    let suite =
        Suite { model, load: &|| models::load(source), options, tasks: 0, seed: 0, thorough: false, expected: None };
    let draw_one = |model: &Model, &seed: &usize, _| {
        let label = concepts.get(seed % concepts.len().max(1)).cloned().map(Expression::from);
        let mut job = Job::new(model, &Expression::all(label.into_iter().collect()), options, seed as u64, 1)?;
        let present = files::read(&paths[seed]).ok().and_then(|png| Recipe::from_png(&png).ok());
        if present != Some(job.recipe()) && !terminal::is_interrupted() {
            outputs::write_png(&paths[seed], &wait(job.picture())?, Some(&job.recipe()))?;
        }
        Ok(())
    };

    terminal::catch_interrupts()?;
    let (meter, mut done) = (Meter::start(), 0);
    while done < paths.len() && (done < least || started.elapsed().as_secs_f64() < seconds) {
        let round: Vec<_> = (done..paths.len().min(done + ROUND.max(done / 16))).collect();
        suite.each(&round, draw_one)?;
        if terminal::is_interrupted() {
            return Err(
                Interrupted(format!("the same command goes on from the pictures in {}", folder.display())).into()
            );
        }
        let elapsed = started.elapsed().as_secs_f64();
        done += round.len();
        if meter.is_due() {
            let share = (done as f64 / paths.len() as f64).max(elapsed / seconds);
            meter.show(share, elapsed, [&format!("the teacher has drawn {done} pictures"), ""]);
        }
    }
    meter.clear();
    eprintln!("the student learns from {done} of the teacher's pictures, which are in {}", folder.display());
    Ok(Catalogue::of_classes(paths[..done].to_vec(), labels.labels.clone()))
}
