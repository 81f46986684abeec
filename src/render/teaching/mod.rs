//! What lessons say, and the marks that students get.

pub mod grades;
pub mod lesson;
mod prose;
pub mod sheet;
pub mod spreadsheet;
