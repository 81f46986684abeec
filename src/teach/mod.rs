//! Lessons, exercises, progress and grading. `docs/teaching.md` describes the files that they are kept in.

mod answers;
mod attempt;
pub mod course;
mod exercise;
mod grading;
mod judge;
mod lesson;
mod mark;
mod progress;
mod question;

pub use answers::Answers;
pub use attempt::{Attempt, Response};
pub use exercise::{Exercise, Fault, Origin};
pub use grading::{Score, check, grade};
pub use judge::Judge;
pub use lesson::{Lesson, Part};
pub use mark::{Evidence, Mark, Outcome};
pub use progress::{Progress, Unusable};
pub use question::Question;
