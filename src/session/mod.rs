//! A statement in, an answer out: what the user has declared and set, and the commands that work on it.
//!
//! An expression goes from [`Session::run`] through `statements` (parse it), `input` (resolve its
//! names and type it) and `simplifying` (rewrite it), and comes back as an [`Answer`].

pub mod answer;
mod arguments;
pub mod checking;
pub mod commands;
pub mod completion;
mod dialects;
mod givens;
mod host;
mod input;
mod last_result;
mod loading;
pub mod programs;
mod replay;
mod rule_files;
mod scope;
mod settings;
mod simplifying;
mod statements;
mod teaching;
mod tuples;
pub mod untyping;
mod warnings;

pub use answer::{Answer, Report};
pub use host::{Clock, Host, NoFiles};
pub use input::Typed;
pub use settings::{BUDGETS, Engine, Settings, ValueStyle};

use crate::diagnostic::{Cancel, Diagnostic, Result, Span};
use crate::program;
use crate::prove::OutsideSolver;
use crate::rewrite::{RuleId, RuleSet};
use crate::rule::MAIN_PASS;
use crate::syntax::{RawStatement, Splitter};
use commands::{Command, Stepping};
use rustc_hash::{FxHashMap, FxHashSet};
use scope::Scope;
use statements::LastExpression;
use std::rc::Rc;
use std::sync::Arc;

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

    fn is_file(&self) -> bool {
        !self.name.is_empty()
    }

    fn pass(&self) -> &str {
        self.pass.as_deref().unwrap_or(MAIN_PASS)
    }
}

/// Takes each report as soon as it is made, with the session that made it.
pub type Sink<'a> = &'a mut dyn FnMut(&Session, Report);

/// All that lasts from one statement to the next.
#[derive(Clone)]
pub struct Session {
    pub settings: Settings,
    pub rules: RuleSet,
    pub cancel: Cancel,
    pub solver: Option<Arc<dyn OutsideSolver + Send>>,
    scope: Scope,
    library: programs::Library,
    last_expression: Option<LastExpression>,
    stepping: Option<Stepping>,
    /// At most one of the two steppers is running.
    program_stepper: Option<program::stepper::Stepper>,
    breakpoints: FxHashSet<RuleId>,
    /// Whether a trace has said what the dialect assumes.
    has_told_of_dialect: bool,
    /// How often each rule has fired.
    fired: FxHashMap<RuleId, usize>,
    /// Those of the statement in hand.
    warnings: Vec<Diagnostic>,
    /// The files that are being run, outermost first.
    loading: Vec<String>,
    /// The files whose rules are named after their lines, in the order in which they were loaded.
    numbered_files: Vec<String>,
    start: Option<Start>,
    host: Rc<dyn Host>,
}

/// What `:reset` goes back to.
#[derive(Clone)]
struct Start {
    settings: Settings,
    rules: RuleSet,
    numbered_files: Vec<String>,
}

impl Session {
    pub fn new(settings: Settings, rules: RuleSet, host: Rc<dyn Host>) -> Session {
        Session {
            settings,
            rules,
            cancel: Cancel::default(),
            solver: None,
            scope: Scope::default(),
            library: programs::Library::default(),
            last_expression: None,
            stepping: None,
            program_stepper: None,
            breakpoints: FxHashSet::default(),
            has_told_of_dialect: false,
            fired: FxHashMap::default(),
            warnings: Vec::new(),
            loading: Vec::new(),
            numbered_files: Vec::new(),
            start: None,
            host,
        }
    }

    /// Cuts input into statements. A command goes on over several lines only if it takes an expression.
    pub fn splitter() -> Splitter {
        Splitter::new(|name| commands::find(name).is_some_and(Command::takes_expression))
    }

    /// The same for input that starts in this session's dialect.
    pub fn own_splitter(&self) -> Splitter {
        let mut splitter = Session::splitter();
        splitter.dialect = self.settings.dialect;
        splitter
    }

    /// Runs one statement. One that loads a file makes a report for each statement there.
    pub fn run(&mut self, statement: &RawStatement, source: &mut Source, sink: Sink) {
        let mut answer = self.execute(statement, source);
        if let Ok(Answer::Load(path)) = &answer {
            let loaded = self.load(path, sink);
            answer = loaded.map_err(|error| moved_to(statement.span(), error));
        }
        self.report(statement, source, answer, sink);
    }

    fn report(
        &mut self,
        statement: &RawStatement,
        source: &Source,
        answer: Result<Answer>,
        sink: Sink,
    ) {
        let report = Report {
            statement: statement.clone(),
            source: source.name.clone(),
            answer,
            warnings: self.take_warnings(),
        };
        sink(self, report);
    }

    /// Makes the present settings and rules those that `:reset` goes back to.
    pub fn mark_start(&mut self) {
        self.start = Some(Start {
            settings: self.settings.clone(),
            rules: self.rules.clone(),
            numbered_files: self.numbered_files.clone(),
        });
    }

    /// Forgets all that statements have done since the start.
    fn reset(&mut self) {
        let start = self.start.clone().unwrap_or_else(|| Start {
            settings: Settings::default(),
            rules: RuleSet::new(self.rules.has_built_ins()),
            numbered_files: Vec::new(),
        });
        *self = Session {
            cancel: self.cancel.clone(),
            solver: self.solver.take(),
            loading: std::mem::take(&mut self.loading),
            numbered_files: start.numbered_files,
            start: self.start.take(),
            ..Session::new(start.settings, start.rules, self.host.clone())
        };
    }

    /// The rules, for changing them. The stepper is told that its moves are out of date.
    fn rules_mut(&mut self) -> &mut RuleSet {
        if let Some(stepping) = &mut self.stepping {
            stepping.stepper.notice_new_rules();
        }
        &mut self.rules
    }
}

/// `error`, pointing at `span`: for an error in text that is not the statement's own.
fn moved_to(span: Span, error: Diagnostic) -> Diagnostic {
    Diagnostic { span, ..error }
}
