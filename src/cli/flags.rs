//! The command line. The crate clap reads it, and makes `--help` from the comments on these fields.

use super::{check, grade, learn, opt, solver};
use crate::diagnostic::{Span, listed};
use crate::ir::{Assumption, Assumptions};
use crate::prove::Budget;
use crate::render::handout::Format;
use crate::rewrite::{Costs, RuleSet};
use crate::rule::Dialect;
use crate::session::{BUDGETS, Engine, Settings};
use crate::syntax;
use clap::builder::PossibleValue;
use clap::{ArgMatches, ColorChoice, CommandFactory, FromArgMatches, Parser, ValueEnum};
use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::time::Duration;

/// An expression workbench: it infers the types, simplifies, and shows every rewrite.
///
/// With no script, pleat is a prompt on a terminal, and runs its standard input otherwise.
#[derive(Debug, Parser)]
#[command(
    name = "pleat",
    version,
    disable_help_subcommand = true,
    subcommand_value_name = "TASK",
    after_help = "Exit status: 0 if all went well; 1 if a statement failed or something claimed is wrong; 2 for a wrong call or a file that cannot be read."
)]
pub struct Flags {
    #[command(subcommand)]
    pub task: Option<Task>,
    /// Scripts to run; `-` is standard input
    #[arg(value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    files: Vec<String>,
    /// Statements to run
    #[arg(
        short = 'e',
        long = "execute",
        value_name = "STATEMENTS",
        allow_hyphen_values = true
    )]
    statements: Vec<String>,
    /// One JSON object a line for each answer or failure
    #[arg(long, global = true)]
    pub json: bool,
    /// JSON for a program to talk to: exactly one object for each line of input, written at once
    #[arg(long, conflicts_with = "format")]
    pub dialogue: bool,
    /// The language that expressions are read in
    #[arg(long, default_value = "pleat", value_parser = syntax::Dialect::NAMED.map(|(name, _)| name), global = true)]
    dialect: String,
    /// Answers only, one a line, without steps
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// In JSON, the whole expression after each step
    #[arg(long)]
    pub full_steps: bool,
    /// Allow rewrites that need these: no-nan, no-inf, no-signed-zero, real-math, no-overflow, no-undefined
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = assumption, global = true)]
    assume: Vec<Assumption>,
    /// The same as --assume real-math
    #[arg(long, global = true)]
    fast_math: bool,
    /// Load rules, to be tried before the built-in ones. A .py file, such as Mesa's nir_opt_algebraic.py, is executed
    /// with python3
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub rules: Vec<String>,
    /// Start with nothing but constant folding
    #[arg(long)]
    pub no_builtin_rules: bool,
    /// Turn on the rules that ask for these options
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub option: Vec<String>,
    /// Rewrite in order, search by equality saturation, or go on from that as `:best` does
    #[arg(long, default_value = "greedy", value_parser = Engine::NAMED.map(|(name, _)| name))]
    engine: String,
    /// What operations cost, for the late pass and for the searches
    #[arg(long, value_name = "MODEL", default_value = "ops", value_parser = Costs::MODELS)]
    cost: String,
    /// Start the stepper on each expression
    #[arg(long)]
    pub step: bool,
    /// How traces are written
    #[arg(long, default_value = "text", global = true, conflicts_with = "json")]
    pub format: Format,
    /// Put each step of a trace to the prover
    #[arg(long)]
    pub verify: bool,
    /// How much work a proof or a search may take: quick, standard or thorough
    #[arg(long, value_name = "SIZE", default_value = "standard", value_parser = budget, global = true)]
    pub budget: Budget,
    /// Also stop each proof after this many seconds; an outside solver gets half as long again
    #[arg(long, value_name = "SECONDS", value_parser = seconds, global = true)]
    pub timeout: Option<Duration>,
    /// Ask an installed SMT solver first
    #[arg(long, value_name = "NAME", global = true)]
    pub solver: Option<solver::Kind>,
    /// The version of Mesa that tuples are read for, where no nir_opcodes.py tells
    #[arg(long, value_name = "VERSION", default_value = "24", value_parser = Dialect::VERSIONS.map(|(name, _)| name), global = true)]
    mesa: String,
    /// Print a script that completes pleat's flags in this shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<clap_complete::Shell>,
    /// Print the man page
    #[arg(long, exclusive = true)]
    man: bool,
    /// When to use colour; NO_COLOR turns `auto` off
    #[arg(long, value_name = "WHEN", default_value = "auto", global = true)]
    pub color: ColorChoice,
}

#[derive(Debug, clap::Subcommand)]
pub enum Task {
    /// Proves or refutes each rule of some rule files, of Mesa's nir_opt_algebraic.py (which it executes), or of the
    /// built-in rules
    Check(check::Flags),
    /// Optimizes a program in pleat's language or in Bril, and writes it in the same form
    Opt(opt::Flags),
    /// Runs a lesson
    Learn(learn::Flags),
    /// Scores answers to exercises
    Grade(grade::Flags),
}

/// Something to run.
#[derive(Debug)]
pub enum Input {
    File(String),
    Statements(String),
    Stdin,
}

impl ValueEnum for Format {
    fn value_variants<'a>() -> &'a [Format] {
        use Format::{Dot, Html, Latex, Markdown, Text};
        &[Text, Markdown, Latex, Html, Dot]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Format::Text => PossibleValue::new("text"),
            Format::Markdown => PossibleValue::new("markdown").alias("md"),
            Format::Latex => PossibleValue::new("latex").alias("tex"),
            Format::Html => PossibleValue::new("html"),
            Format::Dot => PossibleValue::new("dot"),
        })
    }
}

fn assumption(name: &str) -> Result<Assumption, String> {
    syntax::assumption(name.trim(), Span::default()).map_err(|error| error.full_message())
}

fn budget(name: &str) -> Result<Budget, String> {
    if let Some(&(_, budget)) = BUDGETS.iter().find(|(own, _)| *own == name) {
        return Ok(budget);
    }
    let names = BUDGETS.map(|(name, _)| name);
    Err(format!("write {}", listed(names, "or")))
}

fn seconds(text: &str) -> Result<Duration, String> {
    if let Ok(seconds) = text.parse::<f64>()
        && seconds > 0.0
        && let Ok(duration) = Duration::try_from_secs_f64(seconds)
    {
        return Ok(duration);
    }
    Err("write a number of seconds above 0".to_owned())
}

impl Flags {
    /// The flags, and the scripts in the order in which they were named. A wrong call ends the
    /// process, and so does one that only asks about the command.
    pub fn read() -> (Flags, Vec<Input>) {
        let matches = Flags::command().get_matches();
        let mut flags = Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        flags.json |= flags.dialogue;
        if flags.man || flags.completions.is_some() {
            if let Err(error) = flags.describe_command()
                && error.kind() != ErrorKind::BrokenPipe
            {
                let kind = clap::error::ErrorKind::Io;
                Flags::command().error(kind, error).exit();
            }
            std::process::exit(0);
        }
        let inputs = flags.inputs(&matches);
        (flags, inputs)
    }

    /// Files and `-e` may take turns, and clap keeps them in two lists.
    fn inputs(&self, matches: &ArgMatches) -> Vec<Input> {
        let positions = |name: &str| matches.indices_of(name).into_iter().flatten();
        let mut by_position = BTreeMap::new();
        for (position, path) in positions("files").zip(&self.files) {
            let input = match path.as_str() {
                "-" => Input::Stdin,
                _ => Input::File(path.clone()),
            };
            by_position.insert(position, input);
        }
        for (position, text) in positions("statements").zip(&self.statements) {
            by_position.insert(position, Input::Statements(text.clone()));
        }
        by_position.into_values().collect()
    }

    /// Prints the completions or the man page.
    fn describe_command(&self) -> io::Result<()> {
        let mut text = Vec::new();
        match self.completions {
            Some(shell) => {
                clap_complete::generate(shell, &mut Flags::command(), "pleat", &mut text)
            }
            None => clap_mangen::Man::new(Flags::command()).render(&mut text)?,
        }
        io::stdout().write_all(&text)
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings {
            assumptions: self.assumptions(),
            starts_stepper: self.step,
            is_quiet: self.quiet,
            has_full_steps: self.full_steps,
            abbreviates: !self.json,
            verifies: self.verify,
            budget: self.budget,
            timeout: self.timeout,
            mesa: Dialect::of_version(&self.mesa).unwrap_or_default(),
            ..Settings::default()
        };
        // Rule files, lessons and exercises do not take the caller's dialect.
        if matches!(self.task, None | Some(Task::Opt(_))) {
            settings.set_dialect(syntax::Dialect::from_name(&self.dialect).unwrap_or_default());
        }
        settings
    }

    /// The rules to start with, before any file is loaded.
    pub fn rule_set(&self) -> RuleSet {
        let mut rules = RuleSet::new(!self.no_builtin_rules);
        rules.set_costs(Costs::model(&self.cost).unwrap_or(Costs::OPERATIONS));
        rules
    }

    pub fn engine(&self) -> Engine {
        Engine::from_name(&self.engine).unwrap_or_default()
    }

    fn assumptions(&self) -> Assumptions {
        let mut all = Assumptions::NONE;
        for &assumption in &self.assume {
            all |= assumption;
        }
        if self.fast_math {
            all |= Assumption::RealMath;
        }
        all
    }
}
