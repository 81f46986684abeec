//! Takes in definitions: one at the prompt, or a file of them.

use super::library::Linked;
use crate::diagnostic::{Diagnostic, Result, Span, counted, listed};
use crate::program::bril::{self, Notation};
use crate::program::reader::{self, Definition, Formula, Source};
use crate::program::{Function, Program};
use crate::session::{self, Answer, Session, Sink};
use crate::syntax::{self, Dialect, Opening, RawStatement, Statement, Tree, c_tokens};
use crate::typing::is_built_in;
use std::rc::Rc;

/// The functions of a file, and the form that they came in.
pub struct ProgramFile {
    pub program: Program,
    /// `None` for pleat's own language.
    pub notation: Option<Notation>,
}

/// All of a file as one statement, so that an error can point into it.
fn whole(text: &str) -> RawStatement {
    RawStatement {
        lines: text.into(),
        range: 0..text.len(),
        line: 1,
        comment: String::new(),
        fault: None,
    }
}

/// The one definition that `text` is, if it is one. The error is for text that starts as a function or a block does.
fn definition(text: &str, dialect: Dialect) -> Result<Option<(Source, Definition)>> {
    if dialect == Dialect::C && c_tokens::starts_function(text) && text.contains('{') {
        let source = Source::in_dialect(text, dialect);
        return Ok(reader::parse(&source)?.pop().map(|only| (source, only)));
    }
    let is_program = matches!(
        syntax::opening(text.trim_start()),
        Some(Opening::Function | Opening::Block)
    );
    if !is_program && !text.contains('=') {
        return Ok(None);
    }
    let source = Source::new(text);
    let mut definitions = match reader::parse(&source) {
        Ok(definitions) => definitions,
        Err(error) if is_program => return Err(error),
        Err(_) => return Ok(None),
    };
    if definitions.len() > 1 {
        return Err(Diagnostic::new(
            Span::default(),
            "each definition needs a line of its own, or a `;` after it",
        ));
    }
    Ok(definitions.pop().map(|only| (source, only)))
}

impl Session {
    /// Runs a statement that is none of the language of expressions, if it is one of programs. If not, the answer is
    /// the `error` that it got as an expression.
    pub(in crate::session) fn program_statement(
        &mut self,
        text: &str,
        error: Diagnostic,
    ) -> Result<Answer> {
        let Some((source, definition)) = definition(text, self.settings.dialect)? else {
            if self.settings.dialect != Dialect::Pleat {
                return Err(error);
            }
            return Err(reader::misplaced(text).unwrap_or(error));
        };
        if self.settings.dialect != Dialect::Pleat
            && matches!(definition, Definition::Formula { .. })
        {
            let message = "a function of one expression is written in pleat's language";
            let help = "define it under `:dialect pleat`; any dialect can then call it";
            return Err(Diagnostic::new(Span::new(0, text.len()), message).help(help));
        }
        let name = self.define(&source, &definition, text)?;
        match definition {
            Definition::Function(outline) if outline.outputs.is_some() => {
                self.optimize_block(outline.name)
            }
            _ => Ok(Answer::Done(format!("defined {name}"))),
        }
    }

    /// Defines the function or the block that `text` is, without a word, and links it.
    pub fn define_program(&mut self, text: &str) -> Result<Linked> {
        let Some((source, found @ Definition::Function(_))) = definition(text, Dialect::Pleat)?
        else {
            return Err(Diagnostic::new(
                Span::new(0, text.len()),
                "expected a function or a block",
            ));
        };
        let name = self.define(&source, &found, text)?;
        self.take_warnings();
        self.library
            .link(&name, Span::new(0, text.len()), &self.scope.declarations)
    }

    /// Declares the inputs of a bare block, so that another block reads them at the same types.
    pub fn declare_inputs(&mut self, function: &Function) {
        for &input in function
            .parameters
            .iter()
            .filter(|_| function.outputs.is_some())
        {
            self.scope
                .declare(function.arena.name(input), function.declared(input).clone());
        }
    }

    /// Returns the name that was defined.
    fn define(&mut self, source: &Source, definition: &Definition, text: &str) -> Result<String> {
        match definition {
            Definition::Function(outline) => {
                for warning in
                    self.library
                        .define(source, outline, text, &self.scope.declarations)?
                {
                    self.warn(warning);
                }
                Ok(source.text(outline.name).to_owned())
            }
            Definition::Formula {
                name,
                parameters,
                value,
            } => {
                let formula =
                    Formula::read(source, *name, parameters, *value, &self.library.formulas)?;
                let name = formula.name.clone();
                self.library.forget(&name);
                self.library
                    .formulas
                    .0
                    .insert(name.clone(), Rc::new(formula));
                Ok(name)
            }
        }
    }

    /// The error for an expression that calls a function of statements, if `tree` does.
    pub(in crate::session) fn check_calls_no_program(&self, tree: &Tree) -> Result<()> {
        if self.library.names().next().is_none() {
            return Ok(());
        }
        for at in tree.refs() {
            if let Some(symbol) = tree[at].form.callee()
                && let name = tree.name(symbol)
                && self.library.has(name)
                && !self.scope.has(name)
                && !is_built_in(name)
            {
                let error = Diagnostic::new(
                    tree[at].span,
                    format!("`{name}` has statements, so it is no part of an expression"),
                );
                return Err(error.help(format!(
                    "run it with `:call {name}(…)`, or call it from a `block {{ … }}`"
                )));
            }
        }
        Ok(())
    }

    /// `:load` of a Bril file.
    pub(in crate::session) fn load_bril(
        &mut self,
        path: &str,
        text: &str,
        notation: Notation,
        sink: Sink,
    ) -> Answer {
        let Some(program) = self.read_bril(path, text, notation, sink) else {
            return Answer::Nothing;
        };
        self.library.define_all(&program);
        let names = program.names();
        match names.len() {
            1..=8 => Answer::Done(format!("defined {}", listed(names, "and"))),
            count => Answer::Done(format!("defined {}", counted(count, "function"))),
        }
    }

    fn read_bril(
        &mut self,
        path: &str,
        text: &str,
        notation: Notation,
        sink: Sink,
    ) -> Option<Program> {
        let text = text.trim_start_matches('\u{feff}');
        match bril::read(text, notation) {
            Ok(program) => Some(program),
            Err(error) => {
                self.report(&whole(text), &session::Source::file(path), Err(error), sink);
                None
            }
        }
    }

    /// Reads a file that holds only a program. Errors and warnings go to `sink`, and after an error there is no program.
    pub fn read_program(&mut self, path: &str, text: &str, sink: Sink) -> Option<ProgramFile> {
        if let Some(notation) = Notation::of(text) {
            return Some(ProgramFile {
                program: self.read_bril(path, text, notation, sink)?,
                notation: Some(notation),
            });
        }
        let statements = self.own_splitter().split(text);
        for statement in &statements {
            if let Ok(Some((source, Definition::Function(outline)))) =
                definition(statement.text(), self.settings.dialect)
                && outline.outputs.is_none()
            {
                self.library
                    .announce(source.text(outline.name), outline.signature());
            }
        }

        let file = session::Source::file(path);
        let mut defined = Vec::new();
        for statement in &statements {
            let taken = self.take_in(statement, &defined);
            let has_failed = taken.is_err();
            defined.extend(taken.iter().flatten().map(|name| (name.clone(), statement)));
            self.report(statement, &file, taken.map(|_| Answer::Nothing), sink);
            if has_failed {
                return None;
            }
        }

        let mut linked = Program::default();
        let mut program = Program::default();
        for (name, statement) in defined {
            if let Err(error) = self.library.link_into(
                &mut linked,
                &name,
                Span::default(),
                &self.scope.declarations,
            ) {
                self.report(statement, &file, Err(error), sink);
                return None;
            }
            program.define(linked.callee(&name).clone());
        }
        Some(ProgramFile {
            program,
            notation: None,
        })
    }

    /// One statement of such a file. It returns the name of a function or a block.
    fn take_in(
        &mut self,
        statement: &RawStatement,
        earlier: &[(String, &RawStatement)],
    ) -> Result<Option<String>> {
        if let Some(fault) = &statement.fault {
            return Err(fault.clone());
        }
        let text = statement.text();
        if let Some((source, definition)) = definition(text, self.settings.dialect)? {
            let name = self.define(&source, &definition, text)?;
            let Definition::Function(outline) = definition else {
                return Ok(None);
            };
            if outline.outputs.is_some() && earlier.iter().any(|(other, _)| *other == name) {
                return Err(Diagnostic::new(
                    outline.name,
                    "a program may have only one bare block",
                ));
            }
            return Ok(Some(name));
        }
        let Ok(Statement::Declaration { names, declared }) =
            syntax::parse_statement(text, &mut Tree::default())
        else {
            let error = Diagnostic::new(
                statement.span(),
                "expected a function, a block or a declaration",
            );
            return Err(reader::misplaced(text).unwrap_or(error));
        };
        for (name, _) in names {
            self.scope.declare(name, declared.clone());
        }
        Ok(None)
    }
}

impl ProgramFile {
    /// `program`, in the form that this file came in.
    pub fn write_alike(&self, program: &Program) -> std::result::Result<String, String> {
        match self.notation {
            Some(notation) => bril::write(program, notation),
            None => Ok(program
                .functions()
                .iter()
                .map(|own| input_declarations(own))
                .collect::<String>()
                + &program.text()),
        }
    }
}

/// A bare block's text does not have the types of its inputs, so they go before it.
fn input_declarations(function: &Function) -> String {
    let inputs = function
        .parameters
        .iter()
        .filter(|_| function.outputs.is_some());
    inputs
        .map(|&input| {
            format!(
                "{}: {}\n",
                function.arena.name(input),
                function.declared(input)
            )
        })
        .collect()
}
