//! The warnings that gather while a statement runs, and go out with its report.

use super::Session;
use super::answer::Assumed;
use super::arguments::Word;
use crate::diagnostic::{Diagnostic, Span, closest, excerpt, listed};
use crate::eval::Hazard;
use crate::ir::{Arena, Id};
use crate::rewrite::{MOST_NODES_MADE, RuleId, Trace};
use crate::syntax::{Tree, print};

/// How rewriting was found not to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Endless {
    /// It came back to an earlier expression.
    Cycle,
    /// It was still going when the budget of steps ran out.
    OutOfBudget,
}

impl Session {
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    /// Adds a warning, unless the statement has had the same one.
    pub(super) fn warn(&mut self, warning: Diagnostic) {
        let is_same = |earlier: &Diagnostic| earlier.message == warning.message;
        if !self.warnings.iter().any(is_same) {
            self.warnings.push(warning);
        }
    }

    /// Warns if rules looped, or if rewriting ran out of nodes.
    pub(super) fn warn_if_cut_short(&mut self, trace: &Trace, span: Span) {
        let how = if trace.is_out_of_budget {
            Endless::OutOfBudget
        } else {
            Endless::Cycle
        };
        self.warn_of_loop(&trace.looping, how, span);
        if trace.is_out_of_room {
            self.warn_of_node_limit(span);
        }
    }

    pub(super) fn warn_of_loop(&mut self, looping: &[RuleId], how: Endless, span: Span) {
        if looping.is_empty() {
            return;
        }
        let names = listed(looping.iter().map(|&rule| self.rules.name(rule)), "and");
        let message = match (looping, how) {
            ([_], _) => format!("the rule {names} loops: it goes on without end"),
            (_, Endless::OutOfBudget) => format!("the rules {names} loop: they go on without end"),
            (_, Endless::Cycle) => format!("the rules {names} loop: they undo each other"),
        };
        self.warn(Diagnostic::new(span, message).help("the answer is the best expression so far"));
    }

    pub(super) fn warn_of_node_limit(&mut self, span: Span) {
        let message = format!("rewriting stopped at the limit of {MOST_NODES_MADE} nodes");
        self.warn(Diagnostic::new(span, message).help("the answer is the expression so far"));
    }

    /// Warns of what computing met that C leaves undefined, such as a division by zero.
    pub(super) fn warn_of_hazards(&mut self, arena: &Arena, hazards: &[(Id, Hazard)], span: Span) {
        const MOST_WARNINGS: usize = 10;
        let with_warning = |&(id, hazard): &(Id, Hazard)| Some((id, hazard.warning()?));
        for (id, warning) in hazards.iter().filter_map(with_warning).take(MOST_WARNINGS) {
            let operation = excerpt(&print(arena, id));
            self.warn(Diagnostic::new(span, format!("`{operation}`: {warning}")));
        }
    }

    /// An undeclared variable whose name is nearly a declared one is most likely a slip.
    pub(super) fn warn_of_misspelt_variables(&mut self, assumed: &Assumed, span: Span) {
        const MOST_LOOKED_UP: usize = 3;
        const MOST_COMPARED: usize = 1000;
        let words = assumed.iter().filter(|(name, _)| is_word(name));
        for (name, _) in words.take(MOST_LOOKED_UP) {
            if let Some(known) = closest(name, self.names().take(MOST_COMPARED)) {
                let warning = Diagnostic::new(span, format!("`{name}` is not declared"));
                self.warn(warning.help(format!("did you mean `{known}`?")));
            }
        }
    }

    /// Warns if a command lists a variable that is neither in `tree` nor declared.
    pub(super) fn warn_if_absent(&mut self, variable: Word, tree: &Tree) {
        if tree.has_name(variable.text) || self.scope.declarations.contains_key(variable.text) {
            return;
        }
        let name = excerpt(variable.text);
        let message = format!("the expression has no variable `{name}`");
        let present = tree.symbols().map(|symbol| tree.name(symbol));
        self.warn(Diagnostic::new(variable.span, message).suggest(variable.text, present));
    }
}

/// Short and numbered names, such as `x` and `tmp2`, are close to others on purpose.
fn is_word(name: &str) -> bool {
    const SHORTEST_WORD: usize = 4;
    name.len() >= SHORTEST_WORD && !name.ends_with(|c: char| c.is_ascii_digit())
}
