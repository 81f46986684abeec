//! The lints on Mesa's rules: cycles among them, and rules that an earlier one repeats or hides.

use super::Subject;
use crate::diagnostic::Cancel;
use crate::mesa::{self, Overlap};
use crate::rewrite::{Lint, LintKind};
use crate::rule::RuleInfo;
use std::collections::BTreeMap;

/// One rule of a pass.
struct Member {
    /// Its position among the subjects.
    subject: usize,
    entry: mesa::Entry,
}

/// The lints on Mesa's rules among `subjects`. It also fills in each one's preemptions.
pub fn tuple_lints(subjects: &mut [Subject], cancel: &Cancel) -> Vec<Lint> {
    let mut lints = Vec::new();
    for pass in passes(subjects) {
        lints.extend(cycles(subjects, &pass, cancel));
        lints.extend(overlaps(subjects, pass));
    }
    lints.sort_by_key(|lint| lint.rules.last().copied());
    lints
}

/// Mesa's rules, grouped by file and pass: only rules that run together can get in each other's way.
fn passes(subjects: &[Subject]) -> Vec<Vec<Member>> {
    let mut passes = BTreeMap::<(&str, &str), Vec<Member>>::new();
    for (subject, Subject { info, .. }) in subjects.iter().enumerate() {
        if let Some(entry) = entry_of(info) {
            let pass = passes.entry((&info.file, &info.pass)).or_default();
            pass.push(Member { subject, entry });
        }
    }
    passes.into_values().collect()
}

fn entry_of(info: &RuleInfo) -> Option<mesa::Entry> {
    let dialect = info.dialect.as_ref()?;
    let transform = mesa::read(&info.text, 0).ok()?;
    mesa::Entry::new(&info.name, transform, dialect)
}

fn cycles(subjects: &[Subject], pass: &[Member], cancel: &Cancel) -> Vec<Lint> {
    let entries: Vec<&mesa::Entry> = pass.iter().map(|member| &member.entry).collect();
    let rule_and_name = |position: usize| {
        let subject = &subjects[pass[position].subject];
        (subject.rule, &*subject.info.name)
    };

    let mut lints = Vec::new();
    for cycle in mesa::cycles(&entries, cancel) {
        lints.push(Lint::cycle(cycle.into_iter().map(rule_and_name)));
    }
    lints
}

fn overlaps(subjects: &mut [Subject], pass: Vec<Member>) -> Vec<Lint> {
    let mut earlier_rules = mesa::Earlier::default();
    let mut lints = Vec::new();
    for Member { subject, entry } in pass {
        let rivalry = earlier_rules.push(subject, entry);
        subjects[subject].preemptions = rivalry.preemptions;
        if let Some((earlier, overlap)) = rivalry.overlap {
            lints.push(overlap_lint(
                &subjects[earlier],
                &subjects[subject],
                overlap,
            ));
        }
    }
    lints
}

fn overlap_lint(earlier: &Subject, later: &Subject, overlap: Overlap) -> Lint {
    let first = &earlier.info.name;
    let name = &later.info.name;
    let kind = match overlap {
        Overlap::Exact | Overlap::Renamed => LintKind::Duplicate,
        Overlap::Shadowed => LintKind::Shadowed,
    };
    let message = match overlap {
        Overlap::Exact => format!("{name} is {first} again, word for word"),
        Overlap::Renamed => {
            format!("{name} is {first} again, but for names and the order of operands")
        }
        Overlap::Shadowed => {
            format!("{name} is never reached: {first} comes first, and takes all that it matches")
        }
    };
    Lint {
        rules: vec![earlier.rule, later.rule],
        kind,
        message,
    }
}
