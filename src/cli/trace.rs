//! `conjoin sample --trace`: one picture's path from noise, as arrays. `docs/formats.md` describes the file.

use std::path::Path;

use anyhow::{Result, ensure};
use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::expression::Expression;
use crate::job::{Job, Report};
use crate::model::Model;
use crate::networks::archive::Format;
use crate::{files, wait};

pub const FORMAT: Format = Format { kind: "trace", version: 1, upgrade: |_, _| Ok(()) };
const MAX_MEGABYTES: usize = 1000;

pub fn check(path: &Path, job: &Job) -> Result<()> {
    ensure!(files::has_extension(path, "safetensors"), "end --trace {} in .safetensors", path.display());
    let values = 2 * job.report().settings.steps * job.run().samples().dims()[1..].iter().product::<usize>();
    let megabytes = (values * size_of::<f32>()).div_ceil(1_000_000);
    ensure!(
        megabytes <= MAX_MEGABYTES,
        "the trace would take {megabytes} MB, and the limit is {MAX_MEGABYTES}: lower --steps"
    );
    Ok(())
}

/// Samples the kept candidate again.
pub fn write(path: &Path, model: &Model, expression: &Expression, report: &Report) -> Result<()> {
    let mut job = Job::kept(model, expression, report)?;
    let ([_, height, width, channels], steps) = (job.run().samples().dims(), report.settings.steps);
    let (mut samples, mut denoised, mut sigmas) = (Vec::new(), Vec::new(), Vec::new());
    while !job.is_done() {
        sigmas.push(job.run().sigma());
        samples.extend(&wait(job.run().read(job.run().samples()))?[..height * width * channels]);
        wait(job.step())?;
        denoised.extend(&wait(job.run().read(job.run().denoised()))?[..height * width * channels]);
    }
    let pictures = [steps, height, width, channels];
    let arrays =
        [("samples", &samples, &pictures[..]), ("denoised", &denoised, &pictures), ("sigmas", &sigmas, &[steps])];
    let views = arrays.map(|(name, values, shape)| {
        (
            name,
            TensorView::new(Dtype::F32, shape.into(), bytemuck::cast_slice::<f32, _>(values))
                .expect("each step is there"),
        )
    });
    files::write(path, &FORMAT.assemble(&serde_json::json!({ "report": report }), views))
}
