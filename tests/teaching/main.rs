//! Lessons, exercises, grading, handouts and pictures, through the `pleat` command.

mod exercises;
mod grading;
mod handouts;
mod home;
mod lessons;
#[cfg(target_os = "linux")]
mod programs;
mod progress;
mod trees;
