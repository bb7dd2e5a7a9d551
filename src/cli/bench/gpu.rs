//! What `conjoin bench` adds on a GPU: a row for each tile, and a check of every kernel.

use std::time::Instant;

use anyhow::{Result, ensure};

use super::{Arguments, Engine, compare, expression, time};
use crate::cli::{models, print};
use crate::kernels::cpu::Simd;
use crate::kernels::gpu::{Tile, Wgsl};
use crate::kernels::{Kernels, Stock, cases};
use crate::wait;

pub fn run(arguments: &Arguments, mut engines: Vec<Engine>) -> Result<()> {
    let (kernels, setup) = wait(Wgsl::start())?;
    let adapter = setup.adapter.get_info();
    let kind = if adapter.device_type == wgpu::DeviceType::Cpu { ", a software adapter" } else { "" };
    print(&format!("WGSL runs on {} ({}{kind}).\n", adapter.name, adapter.backend))?;
    let engine = |tile| -> Engine { (format!("WGSL, {tile}"), Box::new(kernels.clone().with_tile(tile))) };
    engines.extend(Tile::all().map(engine));
    compare(arguments, engines)?;

    let model = models::load_network(&arguments.model, Box::new(kernels.clone()))?;
    let (expression, started) = (expression(&model.vocabulary, 3), Instant::now());
    let work = async || _ = time(&model, &expression, arguments.steps);
    let tile = wait(kernels.tune(work, || started.elapsed().as_secs_f64()))?;
    print(&format!("\nA page would choose the {tile}."))?;
    check(&kernels)
}

fn check(kernels: &Wgsl) -> Result<()> {
    let errors = wait(cases::compare_tiles(kernels, &Stock(Simd.device())))?;
    let wrong = errors.iter().filter(|(_, error)| error.is_nan() || *error >= cases::TOLERANCE);
    let wrong: Vec<_> = wrong.map(|(name, error)| format!("{name}: off by {error}")).collect();
    ensure!(wrong.is_empty(), "these kernels disagree with plain burn on the CPU:\n{}", wrong.join("\n"));
    let (count, largest) = (errors.len(), errors.iter().map(|(_, error)| *error).fold(0.0, f32::max));
    print(&format!(
        "All {count} kernel cases agree with plain burn on the CPU, within {largest:.1e} of the largest value."
    ))
}
