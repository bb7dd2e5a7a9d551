//! `conjoin sample`'s options for figures: any scale, captions, the denoising as an animation, and the "Why" view.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::outputs::{columns_for, write_png};
use super::trace;
use crate::expression::Expression;
use crate::figure::{self, MARGIN};
use crate::job::{Job, Report};
use crate::model::Model;
use crate::picture::Picture;
use crate::sampling::verdict::{Outcome, Verdict};
use crate::{files, wait};

const MAX_SCALE: f32 = 64.0;
const MAX_MEGAPIXELS: usize = 250;
const MAX_FRAMES: usize = 50;
const WHY_COLUMNS: usize = 8;
/// A caption gets this much room, however small the pictures are.
const MIN_CAPTION_WIDTH: usize = 320;

#[derive(clap::Args)]
pub struct Exports {
    /// Enlarge every picture this many times. A whole number keeps the pixels sharp
    #[arg(long, value_name = "TIMES", default_value_t = 1.0, allow_negative_numbers = true)]
    scale: f32,
    /// Write the expression above the pictures, each one's seed under it, and the settings below
    #[arg(long)]
    captions: bool,
    /// Also write the first picture's denoising, as an animated PNG: the noisy picture beside the model's guess
    #[arg(long, value_name = "FILE.png")]
    animation: Option<PathBuf>,
    /// Also write why the first picture came out so: what each concept added to the guess, from step to step
    #[arg(long, value_name = "FILE.png")]
    why: Option<PathBuf>,
    /// Also write the first picture's path as arrays, for a notebook: samples, denoised and sigmas
    #[arg(long, value_name = "FILE.safetensors")]
    pub trace: Option<PathBuf>,
}

/// One step of sampling, as pictures.
struct Moment {
    step: usize,
    noisy: Picture,
    guess: Picture,
    terms: Vec<Picture>,
}

/// The figure under its expression, and over its settings.
fn titled(body: Picture, report: &Report, key: &str) -> Picture {
    let (settings, width) = (report.settings, body.width.max(MIN_CAPTION_WIDTH));
    let title = if report.expression.is_empty() { "(no concept)" } else { &report.expression };
    let foot = format!("{key}Method {}, {} steps, guidance {}.", settings.method, settings.steps, settings.guidance);
    figure::page(&[figure::text(title, width), body, figure::text(&foot, width)])
}

/// `room` is the longest of the captions that are set beside it.
fn with_caption(picture: Picture, caption: &str, room: &str) -> Picture {
    let caption = figure::text(caption, picture.width.max(figure::width_of(room)));
    figure::column(&[picture, caption], 2)
}

impl Exports {
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.animation.iter().chain(&self.why).chain(&self.trace).cloned()
    }

    pub fn are_plain(&self) -> bool {
        self.scale == 1.0 && !self.captions && self.paths().next().is_none()
    }

    /// `--out` has `pictures` in each file, of this width and height. `concepts` is how many the expression has.
    pub fn check(&self, size: [usize; 2], pictures: usize, concepts: usize) -> Result<()> {
        ensure!(self.scale > 0.0 && self.scale <= MAX_SCALE, "--scale must be above 0, and at most {MAX_SCALE}");
        for path in self.animation.iter().chain(&self.why) {
            ensure!(files::has_extension(path, "png"), "figures are written as PNG: end {} in .png", path.display());
        }
        let cells = [
            Some(pictures),
            self.animation.as_ref().map(|_| 2 * MAX_FRAMES),
            self.why.as_ref().map(|_| (1 + concepts) * WHY_COLUMNS),
        ];
        let cell: usize = size.map(|side| figure::scaled_side(side, self.scale)).iter().product();
        let megapixels = (cell * cells.into_iter().flatten().max().unwrap_or(1)).div_ceil(1_000_000);
        ensure!(
            megapixels <= MAX_MEGAPIXELS,
            "a file would have {megapixels} megapixels, and the limit is {MAX_MEGAPIXELS}: lower --scale or --count"
        );
        Ok(())
    }

    /// Pictures of consecutive seeds as one. `first` is the report of the first.
    pub fn sheet(&self, pictures: &[Picture], first: &Report) -> Picture {
        let caption = |index: usize| format!("seed {}", first.seed + index as u64);
        let cell = |(index, picture)| match figure::scaled(picture, self.scale) {
            picture if self.captions => {
                with_caption(picture, &caption(index), &format!("{} ", caption(pictures.len() - 1)))
            }
            picture => picture,
        };
        let sheet =
            Picture::sheet(&pictures.iter().enumerate().map(cell).collect::<Vec<_>>(), columns_for(pictures.len()));
        if self.captions { titled(sheet, first, "") } else { sheet }
    }

    /// Samples the kept candidate again, and keeps at most `most` of its steps, the last among them.
    fn replay(
        &self,
        model: &Model,
        expression: &Expression,
        report: &Report,
        most: usize,
    ) -> Result<(Vec<Moment>, Job)> {
        let (mut job, steps) = (Job::kept(model, expression, report)?, report.settings.steps);
        let pixels = model.pixels().expect("it has drawn a picture");
        let mut moments = Vec::new();
        for step in 1..=steps {
            wait(job.step())?;
            if !(steps - step).is_multiple_of(steps.div_ceil(most)) {
                continue;
            }
            let [_, height, width, _] = job.preview(true).dims();
            let draw = |values: &[f32], level: &dyn Fn(f32) -> f32| {
                figure::scaled(
                    &Picture::new(width, values[..height * width * 3].iter().map(|&it| level(it))),
                    self.scale,
                )
            };
            let show =
                |noisy| anyhow::Ok(draw(&wait(job.run().read(&job.preview(noisy)))?, &|value| pixels.decode(value)));
            let terms = wait(job.readout())?.terms.iter().map(|term| draw(term, &|value| 0.5 + value / 2.0)).collect();
            moments.push(Moment { step, noisy: show(true)?, guess: show(false)?, terms });
        }
        Ok((moments, job))
    }

    fn write_animation(&self, path: &Path, moments: Vec<Moment>, report: &Report) -> Result<()> {
        let frame = |Moment { step, noisy, guess, .. }| {
            if !self.captions {
                return figure::row(&[noisy, guess], MARGIN);
            }
            let room = format!("step {}", report.settings.steps);
            let pair = [with_caption(noisy, &format!("step {step}"), &room), with_caption(guess, "guess", &room)];
            titled(figure::row(&pair, MARGIN), report, &format!("Seed {}. ", report.seed))
        };
        files::write(path, &figure::animation(&moments.into_iter().map(frame).collect::<Vec<_>>()))
    }

    fn write_why(&self, path: &Path, (moments, mut job): (Vec<Moment>, Job), report: &Report) -> Result<()> {
        let room = report.settings.steps.to_string();
        let width = moments[0].guess.width.max(figure::width_of(&room));
        let cells = |of: &dyn Fn(&Moment) -> Picture| {
            moments.iter().map(|moment| figure::column(&[of(moment), figure::blank(width, 0)], 0)).collect()
        };
        let mut rows = vec![
            ("step".into(), cells(&|moment| figure::text(&moment.step.to_string(), width))),
            ("guess".into(), cells(&|moment| moment.guess.clone())),
        ];
        for (index, Verdict { concept, outcome, .. }) in wait(job.sampled_verdicts())?.into_iter().enumerate() {
            let outcome = match outcome {
                Outcome::Holds => "present",
                Outcome::Fails => "absent",
                Outcome::Unsure => "unsure",
            };
            rows.push((format!("{concept} ({outcome})"), cells(&|moment| moment.terms[index].clone())));
        }
        let key = format!(
            "A concept's row is what it added to the guess; grey is nothing. In brackets is the model's own \
             opinion of it in the finished picture. Seed {}. ",
            report.seed
        );
        write_png(path, &titled(figure::named_rows(&rows), report, &key), None)
    }

    /// Writes the trace, the animation and the "Why" view of the picture that `report` is of, if they were asked for.
    pub fn write(&self, model: &Model, expression: &Expression, report: &Report) -> Result<()> {
        self.trace.iter().try_for_each(|path| trace::write(path, model, expression, report))?;
        if let Some(path) = &self.animation {
            self.write_animation(path, self.replay(model, expression, report, MAX_FRAMES)?.0, report)?;
        }
        self.why
            .iter()
            .try_for_each(|path| self.write_why(path, self.replay(model, expression, report, WHY_COLUMNS)?, report))
    }
}
