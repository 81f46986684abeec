//! A statement in, an answer out: what the user has declared and set, and the commands that work on it.

pub mod answer;
mod arguments;
pub mod checking;
mod clock;
pub mod commands;
mod givens;
mod host;
mod input;
mod loading;
mod replay;
mod scope;
mod settings;
mod statements;
mod teaching;
mod verifying;

pub use answer::{Answer, Report};
pub use host::{Host, NoFiles};
pub use input::Typed;
pub use settings::{BUDGETS, Settings, ValueStyle};

use crate::diagnostic::{Cancel, Diagnostic, Result};
use crate::rewrite::{RuleId, RuleSet, Stepper};
use crate::rule::MAIN_PASS;
use crate::syntax::{RawStatement, Splitter};
use rustc_hash::{FxHashMap, FxHashSet};
use scope::Scope;
use std::rc::Rc;

/// Where statements come from.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// A file's path, or empty for what is typed or piped in.
    pub name: Rc<str>,
    /// The pass that a rule goes into, if not the main one.
    pass: Option<String>,
}

impl Source {
    pub fn file(name: &str) -> Source {
        Source {
            name: name.into(),
            pass: None,
        }
    }

    fn pass(&self) -> &str {
        self.pass.as_deref().unwrap_or(MAIN_PASS)
    }
}

/// Takes each report as soon as it is made, with the session that made it.
pub type Sink<'a> = &'a mut dyn FnMut(&Session, Report);

#[derive(Clone)]
pub struct Session {
    pub settings: Settings,
    pub rules: RuleSet,
    pub cancel: Cancel,
    pub solver: Option<std::sync::Arc<dyn crate::prove::OutsideSolver + Send>>,
    scope: Scope,
    /// The last expression, and what `_` was before it.
    last_simplified: Option<(RawStatement, Option<scope::LastResult>)>,
    stepper: Option<Stepper>,
    /// The types that the stepper's undeclared variables were given.
    stepping_assumed: answer::Assumed,
    breakpoints: FxHashSet<RuleId>,
    /// How often each rule has fired.
    fired: FxHashMap<RuleId, usize>,
    /// Those of the statement in hand.
    warnings: Vec<Diagnostic>,
    /// The files that are being run, outermost first.
    loading: Vec<String>,
    /// The settings and rules that `:reset` goes back to.
    start: Option<(Settings, RuleSet)>,
    host: Rc<dyn Host>,
}

impl Session {
    pub fn new(settings: Settings, rules: RuleSet, host: Rc<dyn Host>) -> Session {
        Session {
            settings,
            rules,
            cancel: Cancel::default(),
            scope: Scope::default(),
            solver: None,
            last_simplified: None,
            stepper: None,
            stepping_assumed: Vec::new(),
            breakpoints: FxHashSet::default(),
            fired: FxHashMap::default(),
            warnings: Vec::new(),
            loading: Vec::new(),
            start: None,
            host,
        }
    }

    /// Cuts input into statements the way that this session's commands need.
    pub fn splitter() -> Splitter {
        Splitter::new(|name| commands::find(name).is_some_and(commands::Command::takes_expression))
    }

    /// Makes the present settings and rules those that `:reset` goes back to.
    pub fn mark_start(&mut self) {
        self.start = Some((self.settings.clone(), self.rules.clone()));
    }

    /// How many steps in the stepper is, if it is running.
    pub fn stepping_depth(&self) -> Option<usize> {
        self.stepper.as_ref().map(Stepper::depth)
    }

    /// Runs one statement. One that loads a file makes a report for each statement there.
    pub fn run(&mut self, statement: &RawStatement, source: &mut Source, sink: Sink) {
        let answer = match self.execute(statement, source) {
            Ok(Answer::Load(path)) => self.load(&path, sink).map_err(|error| Diagnostic {
                span: statement.span(),
                ..error
            }),
            answer => answer,
        };
        self.report(statement, source, answer, sink);
    }

    fn report(
        &mut self,
        statement: &RawStatement,
        source: &Source,
        answer: Result<Answer>,
        sink: Sink,
    ) {
        let warnings = self.take_warnings();
        sink(
            self,
            Report {
                statement: statement.clone(),
                source: source.name.clone(),
                answer,
                warnings,
            },
        );
    }

    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    fn warn(&mut self, warning: Diagnostic) {
        if self
            .warnings
            .iter()
            .all(|earlier| earlier.message != warning.message)
        {
            self.warnings.push(warning);
        }
    }

    /// Changes the rules, and tells the stepper.
    fn change_rules<T>(&mut self, change: impl FnOnce(&mut RuleSet) -> T) -> T {
        if let Some(stepper) = &mut self.stepper {
            stepper.notice_new_rules();
        }
        change(&mut self.rules)
    }
}
