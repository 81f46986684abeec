//! `--timeout`: a limit on the time of one proof.
//!
//! An outside solver is asked first, and may never answer. So it gets half of the limit for itself,
//! and that time does not count against the embedded prover: asking a solver cannot cost a proof.

use crate::prove::OutsideSolver;
use crate::session::Clock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// A length of time, and the host's clock to measure it on.
#[derive(Clone, Copy, Debug)]
pub struct Timeout {
    pub limit: Duration,
    pub clock: Clock,
}

/// A timeout that is running. It stands between the prover and the outside solver, to time that.
pub struct Deadline<'a> {
    timeout: Timeout,
    start: Duration,
    solver: Option<&'a dyn OutsideSolver>,
    microseconds_in_solver: AtomicU64,
}

impl<'a> Deadline<'a> {
    pub fn start(timeout: Timeout, solver: Option<&'a dyn OutsideSolver>) -> Deadline<'a> {
        Deadline {
            timeout,
            start: (timeout.clock)(),
            solver,
            microseconds_in_solver: AtomicU64::new(0),
        }
    }

    pub fn has_passed(&self) -> bool {
        let time_in_prover = self.elapsed().saturating_sub(self.time_in_solver());
        time_in_prover > self.timeout.limit
    }

    fn elapsed(&self) -> Duration {
        (self.timeout.clock)().saturating_sub(self.start)
    }

    fn time_in_solver(&self) -> Duration {
        Duration::from_micros(self.microseconds_in_solver.load(Ordering::Relaxed))
    }
}

impl OutsideSolver for Deadline<'_> {
    fn run(&self, script: &str, _: Duration) -> Result<String, String> {
        let time_left = (self.timeout.limit / 2).saturating_sub(self.time_in_solver());
        let solver = match self.solver {
            Some(solver) if !time_left.is_zero() => solver,
            _ => return Ok("unknown".to_owned()),
        };

        let asked_at = self.elapsed();
        let answer = solver.run(script, time_left);
        let taken = self.elapsed().saturating_sub(asked_at);
        self.microseconds_in_solver
            .fetch_add(taken.as_micros() as u64, Ordering::Relaxed);
        answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    thread_local! {
        static NOW: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    }

    fn wait(time: Duration) {
        NOW.set(NOW.get() + time);
    }

    /// Uses up all the time that it is given.
    struct SlowSolver;

    impl OutsideSolver for SlowSolver {
        fn run(&self, _: &str, time: Duration) -> Result<String, String> {
            wait(time);
            Ok("timeout".to_owned())
        }
    }

    #[test]
    fn the_solver_gets_half_of_the_limit_and_the_prover_all_of_it() {
        let limit = Duration::from_secs(10);
        let clock = || NOW.get();
        let deadline = Deadline::start(Timeout { limit, clock }, Some(&SlowSolver));

        assert_eq!(deadline.run("", Duration::MAX).unwrap(), "timeout");
        assert_eq!(deadline.run("", Duration::MAX).unwrap(), "unknown");
        assert_eq!(deadline.elapsed(), limit / 2);

        wait(limit);
        assert!(!deadline.has_passed());
        wait(Duration::from_millis(1));
        assert!(deadline.has_passed());
    }
}
