//! Tells the command which commit it is built from, for the cards of the models that it writes.

use std::path::Path;
use std::process::Command;

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8(output.stdout).ok()?.trim().into())
}

fn main() {
    println!("cargo::rerun-if-env-changed=CONJOIN_COMMIT");
    // A packager may name the commit. A copy of the source inside another project's checkout has none.
    let is_set = |name| std::env::var_os(name).is_some();
    if is_set("CONJOIN_COMMIT") || !is_set("CARGO_FEATURE_CLI") || !Path::new(".git").exists() {
        return;
    }
    if let Some((commit, log)) =
        git(&["rev-parse", "--short", "HEAD"]).zip(git(&["rev-parse", "--git-path", "logs/HEAD"]))
    {
        println!("cargo::rustc-env=CONJOIN_COMMIT={commit}");
        println!("cargo::rerun-if-changed={log}");
    }
}
