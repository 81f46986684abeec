//! The command line.

use crate::diagnostic::Span;
use crate::ir::{Assumption, Assumptions};
use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser};

/// An expression workbench: it infers the types, simplifies, and shows every rewrite.
///
/// With no script, pleat is a prompt on a terminal, and runs its standard input otherwise.
#[derive(Debug, Parser)]
#[command(
    name = "pleat",
    version,
    after_help = "Exit status: 0 if all went well; 1 if a statement failed or something claimed is wrong; 2 for a wrong call or a file that cannot be read."
)]
pub struct Flags {
    /// Scripts to run; `-` is standard input
    #[arg(value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    files: Vec<String>,
    /// Statements to run
    #[arg(short = 'e', long = "execute", value_name = "STATEMENTS", allow_hyphen_values = true)]
    statements: Vec<String>,
    /// One JSON object a line for each answer or failure
    #[arg(long, global = true)]
    pub json: bool,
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
    /// Load rules, to be tried before the built-in ones
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    pub rules: Vec<String>,
    /// Start with nothing but constant folding
    #[arg(long)]
    pub no_builtin_rules: bool,
    /// Turn on the rules that ask for these options
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub option: Vec<String>,
    /// Start the stepper on each expression
    #[arg(long)]
    pub step: bool,
    /// When to use colour; NO_COLOR turns `auto` off
    #[arg(long, value_name = "WHEN", default_value = "auto", global = true)]
    pub color: ColorChoice,
}

/// Something to run.
#[derive(Debug)]
pub enum Input {
    File(String),
    Statements(String),
    Stdin,
}

fn assumption(name: &str) -> Result<Assumption, String> {
    crate::syntax::assumption(name.trim(), Span::default()).map_err(|error| error.full_message())
}

impl Flags {
    /// The flags, and the scripts in the order in which they were named. A wrong call ends the process.
    pub fn read() -> (Flags, Vec<Input>) {
        let matches = Flags::command().get_matches();
        let flags = Flags::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        let positions = |name: &str| matches.indices_of(name).into_iter().flatten();
        let files = flags.files.iter().map(|path| if path == "-" { Input::Stdin } else { Input::File(path.clone()) });
        let statements = flags.statements.iter().cloned().map(Input::Statements);
        let mut inputs: Vec<(usize, Input)> =
            positions("files").zip(files).chain(positions("statements").zip(statements)).collect();
        inputs.sort_by_key(|(position, _)| *position);
        (flags, inputs.into_iter().map(|(_, input)| input).collect())
    }

    pub fn assumptions(&self) -> Assumptions {
        self.assume
            .iter()
            .chain(self.fast_math.then_some(&Assumption::RealMath))
            .fold(Assumptions::NONE, |all, &one| all | one)
    }
}
