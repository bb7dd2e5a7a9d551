//! What a long job owes its user: word of its progress, and a clean stop at Ctrl-C.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

/// What shells report of a program that Ctrl-C ended.
pub const INTERRUPTED_STATUS: u8 = 130;
const BAR_CELLS: usize = 16;
/// A job that ends sooner shows no progress.
const FIRST_REPORT: Duration = Duration::from_secs(1);
const BAR_INTERVAL: Duration = Duration::from_millis(250);
const LINE_INTERVAL: Duration = Duration::from_secs(15);

static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// A job that stopped at Ctrl-C, with what it kept.
#[derive(Debug, thiserror::Error)]
#[error("stopped: {0}")]
pub struct Interrupted(pub String);

/// From now on the first Ctrl-C, or request to terminate, only sets [`is_interrupted`]. A second ends the program.
pub fn catch_interrupts() -> std::io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED_STATUS.into(), IS_INTERRUPTED.clone())?;
        signal_hook::flag::register(signal, IS_INTERRUPTED.clone())?;
    }
    Ok(())
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

/// A bar on a terminal, and otherwise a plain line now and then.
pub struct Meter {
    is_terminal: bool,
    next: Mutex<Instant>,
}

impl Meter {
    pub fn start() -> Self {
        Self { is_terminal: std::io::stderr().is_terminal(), next: Mutex::new(Instant::now() + FIRST_REPORT) }
    }

    /// Whether to `show` something now. Of several threads that ask, one is told so.
    pub fn is_due(&self) -> bool {
        let (mut next, now) = (self.next.lock().expect("reading a clock does not panic"), Instant::now());
        let is_due = now >= *next;
        if is_due {
            *next = now + if self.is_terminal { BAR_INTERVAL } else { LINE_INTERVAL };
        }
        is_due
    }

    /// `done` is the share of the job that took `seconds`. `before` and `after` stand around it.
    pub fn show(&self, done: f64, seconds: f64, [before, after]: [&str; 2]) {
        eprint!("{}", self.report(done.min(1.0), seconds, [before, after]));
    }

    fn report(&self, done: f64, seconds: f64, [before, after]: [&str; 2]) -> String {
        let left = (seconds * (1.0 - done) / done).round() as u64;
        let line = format!(
            "{before}  {:.1}%  {after}ETA {}:{:02}:{:02}",
            100.0 * done,
            left / 3600,
            left / 60 % 60,
            left % 60
        );
        if !self.is_terminal {
            return line + "\n";
        }
        let full = (done * BAR_CELLS as f64) as usize;
        format!("\r{}{} {line}\x1b[K", "█".repeat(full), "░".repeat(BAR_CELLS - full))
    }

    /// Takes the bar away, so that a message can be printed.
    pub fn clear(&self) {
        if self.is_terminal {
            eprint!("\r\x1b[K");
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_a_bar_and_a_log_gets_lines() {
        let report = |is_terminal| {
            Meter { is_terminal, next: Instant::now().into() }.report(0.25, 1241.0, ["step 5", "loss 0.1  "])
        };
        assert_eq!(report(false), "step 5  25.0%  loss 0.1  ETA 1:02:03\n");
        assert_eq!(report(true), "\r████░░░░░░░░░░░░ step 5  25.0%  loss 0.1  ETA 1:02:03\x1b[K");
    }
}
