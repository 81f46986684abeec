//! The expression at one point of a trace, with what its names stand for and with a part marked.
//!
//! ```text
//! t * t + t
//! where t = a * b + c * d + e * f
//! ```

use super::narration::is_conversion;
use crate::diagnostic::{Span, excerpt};
use crate::ir::{Arena, Id};
use crate::rewrite::{Abbreviated, Step, Trace, mention};
use crate::syntax::{Abbreviation, Place, Printed, print_abbreviated, print_definition};
use crate::typing::Findings;
use std::rc::Rc;

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub expression: Printed,
    /// False if the step has changed only what a name stands for.
    pub is_expression_new: bool,
    /// Each comes after those that it uses.
    pub definitions: Vec<Definition>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Rc<str>,
    pub value: Printed,
    pub news: News,
}

/// What a definition tells someone who has read the earlier steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    Introduced,
    Rewritten,
    Unchanged,
}

impl Definition {
    /// "where t = ", or "now t = ".
    pub fn opening(&self) -> String {
        format!("{} {} = ", self.keyword(), self.name)
    }

    pub fn keyword(&self) -> &'static str {
        match self.news {
            News::Introduced | News::Unchanged => "where",
            News::Rewritten => "now",
        }
    }
}

impl Snapshot {
    /// `input`, with the conversions that typing put in marked.
    pub fn typed(
        arena: &Arena,
        input: Id,
        names: &[Abbreviation],
        findings: &Findings,
    ) -> Snapshot {
        Snapshot::marking(arena, input, names, |_, id| is_conversion(findings, id))
    }

    /// The expression after `step`, with the change marked.
    pub fn after(arena: &Arena, step: &Step) -> Snapshot {
        let (node, place) = step.changed;
        let names = step.names_after();
        let mut snapshot = Snapshot::marking(arena, step.context, names, |own_place, id| {
            id == node && place.is_none_or(|place| place == own_place)
        });
        // The printer may have moved the part out of its place, into a `let`.
        if !snapshot.has_marks() {
            snapshot = Snapshot::marking(arena, step.context, names, |_, id| id == node);
        }
        if let Some(renaming) = &step.renaming {
            snapshot.compare_with(arena, names, &renaming.before);
        }
        if !step.is_whole {
            add_ellipses(&mut snapshot.expression);
        }
        snapshot
    }

    fn marking(
        arena: &Arena,
        root: Id,
        names: &[Abbreviation],
        is_marked: impl Fn(Place, Id) -> bool,
    ) -> Snapshot {
        let definition = |one: &Abbreviation| Definition {
            name: one.name.clone(),
            value: print_definition(arena, one.part, names, &is_marked),
            news: News::Introduced,
        };
        Snapshot {
            expression: print_abbreviated(arena, root, names, &is_marked),
            is_expression_new: true,
            definitions: names.iter().map(definition).collect(),
        }
    }

    pub fn has_marks(&self) -> bool {
        let values = self.definitions.iter().map(|one| &one.value);
        let mut lines = values.chain([&self.expression]);
        lines.any(|line| !line.marks.is_empty())
    }

    /// The definitions that someone who has read the earlier steps lacks.
    pub fn news(&self) -> impl Iterator<Item = &Definition> {
        let all = self.definitions.iter();
        all.filter(|one| one.news != News::Unchanged)
    }

    /// Finds out which lines read as they did in `earlier`. `names` are those of this snapshot.
    fn compare_with(&mut self, arena: &Arena, names: &[Abbreviation], earlier: &Abbreviated) {
        let unmarked = |_, _| false;
        let has_same_names = *names == *earlier.names;
        for definition in &mut self.definitions {
            let reads_alike = |old: &Abbreviation| {
                let old_value = print_definition(arena, old.part, &earlier.names, unmarked);
                old_value.text == definition.value.text
            };
            let mut namesakes = earlier.names.iter();
            definition.news = match namesakes.find(|one| one.name == definition.name) {
                None => News::Introduced,
                Some(old) if has_same_names || reads_alike(old) => News::Unchanged,
                Some(_) => News::Rewritten,
            };
            if definition.news == News::Unchanged {
                definition.value.marks.clear();
            }
        }
        if self.news().next().is_none() {
            return;
        }
        let old_expression = print_abbreviated(arena, earlier.root, &earlier.names, unmarked);
        if old_expression.text == self.expression.text {
            self.is_expression_new = false;
            self.expression.marks.clear();
        }
    }
}

/// The names with which `trace` starts.
pub fn first_names(trace: &Trace) -> &[Abbreviation] {
    trace.steps.kept.first().map_or(&[], Step::names_before)
}

/// The part that `step` rewrote, cut to fit in a sentence.
pub fn old_part(arena: &Arena, step: &Step) -> String {
    spelt_out(arena, step.before, step.names_before())
}

/// What that part became.
pub fn new_part(arena: &Arena, step: &Step) -> String {
    spelt_out(arena, step.after, step.names_after())
}

/// The name of a rewritten part would not tell its two forms apart, so only the parts in it are abbreviated.
fn spelt_out(arena: &Arena, part: Id, names: &[Abbreviation]) -> String {
    let mut others = names.to_vec();
    others.retain(|one| one.part != part);
    excerpt(&mention(arena, part, &others))
}

/// The result of `trace`, whose full text is `whole`, with a `let` for the named parts if that is shorter.
pub fn result(trace: &Trace, whole: &str) -> String {
    if let Some(last) = trace.steps.kept.last()
        && let Some(renaming) = &last.renaming
        && renaming.after.root == trace.result
    {
        let with_lets = renaming.after.with_lets(&trace.arena);
        if with_lets.len() < whole.len() {
            return with_lets;
        }
    }
    whole.to_owned()
}

/// Shows that `printed` is only the part around a change.
fn add_ellipses(printed: &mut Printed) {
    const OPENING: &str = "… ";
    printed.text = format!("{OPENING}{} …", printed.text);
    for mark in &mut printed.marks {
        *mark = Span::new(mark.start + OPENING.len(), mark.end + OPENING.len());
    }
}
