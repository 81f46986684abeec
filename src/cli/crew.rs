//! Shares a search out among all cores, and shows how far it is.

use crate::search::Crew;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// A search that is over sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(300);

pub struct AllCores {
    start: Instant,
    /// It shows on standard error, and only if that is a terminal.
    bar: OnceLock<ProgressBar>,
}

impl AllCores {
    pub fn new() -> AllCores {
        AllCores {
            start: Instant::now(),
            bar: OnceLock::new(),
        }
    }
}

impl Crew for AllCores {
    fn share(&self, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        (0..tasks).into_par_iter().with_max_len(1).for_each(task);
    }

    fn report(&self, percent: u64, status: &str) {
        if self.start.elapsed() < PATIENCE {
            return;
        }
        let bar = self.bar.get_or_init(|| {
            let style =
                ProgressStyle::with_template("  searching {bar:24} {pos}% of the budget  {msg}");
            ProgressBar::new(100).with_style(style.expect("the template is well formed"))
        });
        bar.set_position(percent);
        if bar.message() != status {
            bar.set_message(status.to_owned());
        }
    }
}

impl Drop for AllCores {
    fn drop(&mut self) {
        if let Some(bar) = self.bar.get() {
            bar.finish_and_clear();
        }
    }
}
