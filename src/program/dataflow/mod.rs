//! Dataflow analysis: what holds at the start (IN) and at the end (OUT) of each block, on every run.
//!
//! `solver.rs` is the one algorithm, and each other file is a problem for it. Four are over sets, and share `sets.rs`.
//!
//! | Problem | Direction | Paths | Facts |
//! | --- | --- | --- | --- |
//! | `live.rs` | backward | some | variables that may still be read |
//! | `reaching.rs` | forward | some | assignments whose values may still be there |
//! | `expressions.rs`: available | forward | all | expressions that have been computed |
//! | `expressions.rs`: busy | backward | all | expressions that will be computed |
//! | `constants.rs` | forward | all | the value of each variable |
//! | `ranges.rs` | forward | all | the bounds of each integer |

mod constants;
mod expressions;
mod live;
mod ranges;
mod reaching;
mod sets;
mod solver;

pub use solver::{Direction, Row, Solution};

use super::function::Function;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Live,
    Reaching,
    Available,
    Busy,
    Constants,
    Ranges,
}

impl Kind {
    pub const NAMED: [(&str, Kind); 6] = [
        ("live", Kind::Live),
        ("reaching", Kind::Reaching),
        ("available", Kind::Available),
        ("busy", Kind::Busy),
        ("constants", Kind::Constants),
        ("ranges", Kind::Ranges),
    ];

    /// The error says which limit the tables would pass.
    pub fn solve(self, function: &Function) -> Result<Solution, String> {
        match self {
            Kind::Live => solver::solve(function, &mut live::problem(function)),
            Kind::Reaching => solver::solve(function, &mut reaching::problem(function)?),
            Kind::Available => solver::solve(
                function,
                &mut expressions::problem(function, Direction::Forward)?,
            ),
            Kind::Busy => solver::solve(
                function,
                &mut expressions::problem(function, Direction::Backward)?,
            ),
            Kind::Constants => solver::solve(function, &mut constants::Constants::new(function)),
            Kind::Ranges => solver::solve(function, &mut ranges::Ranges::new(function)),
        }
    }
}
