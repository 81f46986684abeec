//! Lessons, exercises and grading.
