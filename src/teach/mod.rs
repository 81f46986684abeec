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
mod self_check;

pub use answers::Answers;
pub use attempt::{Attempt, Response};
pub use exercise::{Exercise, Fault, Origin};
pub use grading::{Grading, Score};
pub use judge::Judge;
pub use lesson::{Lesson, Part};
pub use mark::{Evidence, Mark, Outcome};
pub use progress::{Progress, Unusable};
pub use question::Question;
pub use self_check::check;
