//! `conjoin bench`

#[cfg(feature = "gpu")]
mod gpu;

use std::time::Instant;

use anyhow::Result;

use super::{models, print};
use crate::expression::Expression;
use crate::job::Job;
use crate::kernels::cpu::Simd;
use crate::kernels::{Kernels, Stock};
use crate::model::Model;
use crate::sampling::{Method, Options};
use crate::wait;
use crate::worlds::AnyVocabulary;

const CONCEPTS: [usize; 3] = [1, 3, 8];

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: models::Source,
    /// Timings of each cell of the table, which shows their median
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=1000))]
    rounds: u16,
    /// Steps in each timing
    #[arg(long, value_name = "N", default_value_t = 10)]
    steps: usize,
}

type Engine = (String, Box<dyn Kernels>);

/// As many distinct concepts as the vocabulary has, up to `count`.
fn expression(vocabulary: &AnyVocabulary, count: usize) -> Expression {
    Expression::all(vocabulary.examples().into_iter().take(count).map(Expression::Concept).collect())
}

/// Milliseconds a step, with the wait for the finished picture shared among the steps.
fn time(model: &Model, expression: &Expression, steps: usize) -> Result<f64> {
    let options = Options { steps: Some(steps), method: Some(Method::Sum), ..Options::default() };
    let (mut job, started) = (Job::new(model, expression, options, 0, 1)?, Instant::now());
    wait(job.finish())?;
    Ok(1000.0 * started.elapsed().as_secs_f64() / steps as f64)
}

pub fn run(arguments: Arguments) -> Result<()> {
    let cpu: [Engine; 2] = [
        ("CPU, SIMD kernels".into(), Box::new(Simd)),
        ("CPU, burn's stock operations".into(), Box::new(Stock(Simd.device()))),
    ];
    #[cfg(feature = "gpu")]
    return gpu::run(&arguments, cpu.into());
    #[cfg(not(feature = "gpu"))]
    {
        eprintln!("note: this build has no GPU backend; build with --features gpu to time the WGSL kernels as well");
        compare(&arguments, cpu.into())
    }
}

/// Prints the table of step times.
fn compare(&Arguments { ref model, rounds, steps }: &Arguments, engines: Vec<Engine>) -> Result<()> {
    let load = |(name, kernels)| Ok((name, models::load_network(model, kernels)?));
    let engines = engines.into_iter().map(load).collect::<Result<Vec<(String, _)>>>()?;
    for (_, model) in &engines {
        wait(model.verify())?;
    }
    let expressions = CONCEPTS.map(|count| expression(&engines[0].1.vocabulary, count));
    // Interleaved, so that a change in the machine's load falls on every engine alike.
    let mut timings = vec![CONCEPTS.map(|_| Vec::new()); engines.len()];
    for _ in 0..rounds {
        for (column, expression) in expressions.iter().enumerate() {
            for ((_, model), timings) in engines.iter().zip(&mut timings) {
                timings[column].push(time(model, expression, steps)?);
            }
        }
    }
    let counts = expressions.map(|expression| expression.concepts().len().to_string());
    print(&format!("| Milliseconds a step, by concepts | {} |\n|---|---|---|---|", counts.join(" | ")))?;
    for ((name, _), timings) in engines.iter().zip(timings) {
        let median =
            |mut times: Vec<f64>| format!("{:.2}", times.select_nth_unstable_by(rounds as usize / 2, f64::total_cmp).1);
        print(&format!("| {name} | {} |", timings.map(median).join(" | ")))?;
    }
    Ok(())
}
