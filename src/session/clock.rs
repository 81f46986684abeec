//! `--timeout`: a clock on one proof.
//!
//! An outside solver is asked first, and may never answer. So it gets half of the time for itself, and the clock of the
//! embedded prover stands still meanwhile: asking a solver cannot cost a proof.

use crate::prove::OutsideSolver;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

pub struct Clock<'a> {
    start: Instant,
    timeout: Duration,
    solver: Option<&'a dyn OutsideSolver>,
    microseconds_in_solver: AtomicU64,
}

impl<'a> Clock<'a> {
    pub fn start(timeout: Duration, solver: Option<&'a dyn OutsideSolver>) -> Clock<'a> {
        Clock {
            start: Instant::now(),
            timeout,
            solver,
            microseconds_in_solver: AtomicU64::new(0),
        }
    }

    pub fn has_run_out(&self) -> bool {
        self.start.elapsed().saturating_sub(self.time_in_solver()) > self.timeout
    }

    fn time_in_solver(&self) -> Duration {
        Duration::from_micros(self.microseconds_in_solver.load(Ordering::Relaxed))
    }
}

impl OutsideSolver for Clock<'_> {
    fn run(&self, script: &str, _: Duration) -> Result<String, String> {
        let left = (self.timeout / 2).saturating_sub(self.time_in_solver());
        let Some(solver) = self.solver.filter(|_| !left.is_zero()) else {
            return Ok("unknown".to_owned());
        };
        let asked = Instant::now();
        let answer = solver.run(script, left);
        self.microseconds_in_solver
            .fetch_add(asked.elapsed().as_micros() as u64, Ordering::Relaxed);
        answer
    }
}
