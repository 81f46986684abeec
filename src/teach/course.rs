//! The built-in lessons, and which of them comes next.

use super::lesson::Lesson;
use super::progress::Progress;

#[derive(Debug)]
pub struct BuiltIn {
    /// Progress files hold this, so it stays when the lesson moves or its title changes.
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! lessons {
    ($($number:literal $name:literal)*) => {
        &[$(BuiltIn { name: $name, text: include_str!(concat!("../../lessons/", $number, "-", $name, ".lesson")) }),*]
    };
}

pub const LESSONS: &[BuiltIn] = lessons! {
    "01" "folding"
    "02" "types"
    "03" "canonical-form"
    "04" "value-numbering"
    "05" "strength-reduction"
    "06" "signedness"
    "07" "division"
    "08" "overflow"
    "09" "floats"
    "10" "known-bits"
    "11" "induction"
    "12" "order-and-proofs"
    "13" "basic-blocks"
    "14" "control-flow"
    "15" "dataflow"
    "16" "ssa"
    "17" "constants"
    "18" "loops"
    "19" "memory"
    "20" "searching"
};

/// The position of the lesson with this number or name.
pub fn find(word: &str) -> Option<usize> {
    let by_number = word
        .parse::<usize>()
        .ok()
        .and_then(|number| number.checked_sub(1))
        .filter(|&at| at < LESSONS.len());
    by_number.or_else(|| {
        LESSONS
            .iter()
            .position(|lesson| lesson.name.eq_ignore_ascii_case(word))
    })
}

/// The lesson to go on with: the one left halfway, else the next unfinished one, else one with an open exercise.
pub fn next(progress: &Progress) -> Option<usize> {
    let last = progress.last.as_deref().and_then(find).unwrap_or(0);
    let onward = || (0..LESSONS.len()).map(|step| (last + step) % LESSONS.len());
    let standing = |at: usize| progress.standing(LESSONS[at].name);
    let has_open_exercise = |&at: &usize| {
        let solved = standing(at).solved;
        Lesson::read(LESSONS[at].text)
            .is_ok_and(|lesson| lesson.exercises().any(|one| !solved.contains(&one.name)))
    };
    (standing(last).after.is_some().then_some(last))
        .or_else(|| onward().find(|&at| !standing(at).finished))
        .or_else(|| (0..LESSONS.len()).find(has_open_exercise))
}
