//! Where the command line computes: on every core, or on the GPU with the Cargo feature `gpu`.

use crate::kernels::Kernels;
use crate::kernels::cpu::Simd;

/// How many threads should give the device work at once.
pub fn lanes() -> usize {
    if cfg!(feature = "gpu") { 1 } else { crate::cores::count() }
}

/// Kernels that have gradients.
pub fn training() -> impl Kernels + Sync {
    #[cfg(feature = "gpu")]
    let kernels = crate::kernels::Stock(burn::tensor::Device::wgpu(Default::default()));
    #[cfg(not(feature = "gpu"))]
    let kernels = crate::kernels::cpu::DifferentiableSimd;
    kernels
}

#[cfg(not(feature = "gpu"))]
pub fn sampling() -> Box<dyn Kernels> {
    Box::new(Simd)
}

/// The WGSL kernels, or the CPU's on a machine with no adapter.
#[cfg(feature = "gpu")]
pub fn sampling() -> Box<dyn Kernels> {
    use crate::kernels::gpu::Wgsl;

    fn start() -> Option<Wgsl> {
        let started = crate::wait(Wgsl::start());
        match &started {
            Ok((_, setup)) => eprintln!("sampling on {}", setup.adapter.get_info().name),
            Err(error) => eprintln!("note: sampling on the CPU, as {error}"),
        }
        started.ok().map(|(kernels, _)| kernels)
    }
    thread_local!(static STARTED: std::mem::ManuallyDrop<Option<Wgsl>> = std::mem::ManuallyDrop::new(start()));
    match STARTED.with(|kernels| Option::clone(kernels)) {
        Some(kernels) => Box::new(kernels),
        None => Box::new(Simd),
    }
}
