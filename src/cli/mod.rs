//! The `conjoin` command. Every failure exits with status 2, and a stop at Ctrl-C with 130.

mod bench;
mod convert;
mod data;
mod eval;
mod eval_labels;
mod exports;
mod feed;
mod hub;
mod images;
mod models;
mod origin;
mod outputs;
mod pipeline;
mod readouts;
mod render;
mod sample;
mod trace;
mod train;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Parser;

use crate::expression::Expression;
use crate::model::Model;
use crate::terminal::{INTERRUPTED_STATUS, Interrupted};

/// Composable Diffusion: sample pictures that satisfy several concepts at once
#[derive(Parser)]
#[command(name = "conjoin", version)]
enum Command {
    /// Sample an expression, such as "red cube AND NOT blue"
    Sample(sample::Arguments),
    /// Print an expression's canonical form
    Parse {
        #[arg(allow_hyphen_values = true)]
        expression: String,
        #[command(flatten)]
        model: models::Source,
    },
    /// Render random scenes, with their ground truth
    Render(render::Arguments),
    /// Train a model or an adapter, on rendered pictures or on a folder of your own
    Train(train::Arguments),
    /// Train a small model to predict what a larger one does
    Distill(train::distill::Arguments),
    /// Write a model, a diffusers pipeline or an adapter as one compact file
    Convert(convert::Arguments),
    /// Stream training examples to scripts/accelerator
    #[command(hide = true)]
    Feed(feed::Arguments),
    /// Measure how often a model's pictures satisfy their expressions
    Eval(eval::Arguments),
    /// Time a sampling step on this machine
    Bench(bench::Arguments),
}

/// Parses, with carets under the cause of an error.
fn parse(text: &str, model: &Model) -> Result<Expression> {
    model.parse(text).map_err(|error| anyhow!(error.render(text)))
}

/// Prints a line; unlike `println!`, it does not panic when the reader has gone.
fn print(text: &str) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Sample(arguments) => sample::run(arguments),
        Command::Parse { expression, model } => {
            let model = models::load(&model)?;
            print(&parse(&expression, &model)?.canonical())
        }
        Command::Render(arguments) => render::run(arguments),
        Command::Train(arguments) => train::run(arguments),
        Command::Distill(arguments) => train::distill::run(arguments),
        Command::Convert(arguments) => convert::run(arguments),
        Command::Feed(arguments) => feed::run(arguments),
        Command::Eval(arguments) => eval::run(arguments),
        Command::Bench(arguments) => bench::run(arguments),
    }
}

pub fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<Interrupted>() => {
            eprintln!("{error}");
            ExitCode::from(INTERRUPTED_STATUS)
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
