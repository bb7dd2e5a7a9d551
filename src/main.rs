// Training frees and takes megabytes at every step, and the system allocator pays for each with page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    conjoin::cli::main()
}
