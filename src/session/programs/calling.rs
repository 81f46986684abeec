//! `:call`: reads the arguments, runs the function, and says what came of it.

use super::findings::{Call, Finding};
use crate::diagnostic::{Diagnostic, Result, Span, counted, excerpt, listed};
use crate::eval::{fold_all, literal_lanes};
use crate::ir::{Declared, Scalar, Type, Value};
use crate::program::Function;
use crate::program::interpret::{Datum, Input, Memory, Run, Stop, run};
use crate::session::arguments::{Arguments, Word};
use crate::session::{Answer, Session};
use crate::syntax::Tree;
use crate::typing::Setting;

pub(super) fn call(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let linked = session.function_argument(arguments)?;
    let function = &*linked.function;
    let input = read_arguments(session, arguments, function)?;
    let run = run(
        &linked.program,
        function,
        input.clone(),
        session.settings.limits,
        &session.cancel,
    );
    let values = run
        .ending
        .as_ref()
        .map_err(|stop| stopped(session, stop, &run, arguments.span()))?;

    let text = |memory: &Memory, datum: &Datum| memory.text(datum, function.language);
    let name = |variable| function.arena.name(variable).to_owned();
    let outputs = function.outputs.iter().flatten().zip(values);
    let mut variables: Vec<(String, String)> = outputs
        .map(|(&output, value)| (name(output), text(&run.memory, value)))
        .collect();
    for (&parameter, argument) in function.parameters.iter().zip(&input.arguments) {
        let at_end = text(&run.memory, argument);
        if at_end != text(&input.memory, argument) {
            variables.push((name(parameter), at_end));
        }
    }
    let result = function
        .result
        .as_ref()
        .map(|ty| (text(&run.memory, &values[0]), ty.to_string()));
    Ok(Finding::Call(Call {
        printed: run.printed,
        result,
        variables,
        executed: run.executed,
    })
    .into())
}

fn stopped(session: &Session, stop: &Stop, run: &Run, span: Span) -> Diagnostic {
    let limits = session.settings.limits;
    match stop {
        Stop::Error(message) => {
            let error = Diagnostic::new(span, message);
            match &run.printed[..] {
                [] => error,
                [.., last] => error.help(format!(
                    "it had printed {}, the last being `{}`",
                    counted(run.printed.len(), "line"),
                    excerpt(last)
                )),
            }
        }
        Stop::OutOfInstructions => {
            let error = Diagnostic::new(
                span,
                format!(
                    "the run passes the budget of {} instructions",
                    limits.instructions
                ),
            );
            error.help("if it does end, raise that with `:set instructions N`")
        }
        Stop::OutOfDepth => {
            let error = Diagnostic::new(
                span,
                format!(
                    "the run passes the budget of {} nested calls, its call depth",
                    limits.call_depth
                ),
            );
            error.help("if it does end, raise that with `:set depth N`")
        }
        Stop::OutOfRoom(message) => Diagnostic::new(span, message),
        Stop::Interrupted => Diagnostic::new(span, "interrupted"),
    }
}

impl Session {
    /// The arguments in `text`, written as for `:call`.
    pub fn read_input(&mut self, text: &str, function: &Function) -> Result<Input> {
        read_arguments(self, &mut Arguments::new(text, 0, "(A, B, …)"), function)
    }
}

/// Reads `(A, B, …)`. An argument may be named, as in `x = 1`.
fn read_arguments(
    session: &mut Session,
    arguments: &mut Arguments,
    function: &Function,
) -> Result<Input> {
    let names: Vec<&str> = function
        .parameters
        .iter()
        .map(|&own| function.arena.name(own))
        .collect();
    let start = arguments.position();
    let wrong_count = |end: usize| {
        let parameters = function
            .parameters
            .iter()
            .zip(&names)
            .map(|(&own, name)| format!("{name}: {}", function.declared(own)));
        let error = Diagnostic::new(
            Span::new(start, end),
            format!(
                "`{}` takes {}",
                function.name,
                counted(names.len(), "argument")
            ),
        );
        if names.is_empty() {
            error
        } else {
            error.help(format!("they are {}", listed(parameters, "and")))
        }
    };

    let mut reader = Reader {
        session,
        names: &names,
        given: vec![None; names.len()],
        memory: Memory::default(),
    };
    if !arguments.is_at_end() {
        arguments.require("(")?;
        while !arguments.symbol(")") {
            let position = reader
                .next_position(arguments)
                .ok_or_else(|| wrong_count(arguments.text.len()))?;
            reader.given[position] = Some(reader.datum(
                arguments,
                function.declared(function.parameters[position]),
                function,
            )?);
            if !arguments.rest().starts_with(')') {
                arguments.require(",")?;
            }
        }
    }
    arguments.end()?;
    let given = reader
        .given
        .into_iter()
        .collect::<Option<_>>()
        .ok_or_else(|| wrong_count(arguments.text.len()))?;
    Ok(Input {
        arguments: given,
        memory: reader.memory,
    })
}

struct Reader<'a> {
    session: &'a mut Session,
    names: &'a [&'a str],
    given: Vec<Option<Datum>>,
    memory: Memory,
}

impl Reader<'_> {
    /// The position of the parameter that `word` names.
    fn position_of(&self, word: Option<Word>) -> Option<usize> {
        let word = word?;
        self.names.iter().position(|name| *name == word.text)
    }

    /// Reads `NAME =` if that comes next, and returns which parameter the argument is for.
    fn next_position(&self, arguments: &mut Arguments) -> Option<usize> {
        let mut ahead = *arguments;
        if let Some(position) = self.position_of(ahead.label())
            && ahead.symbol("=")
        {
            *arguments = ahead;
            return Some(position);
        }
        self.given.iter().position(Option::is_none)
    }

    fn datum(
        &mut self,
        arguments: &mut Arguments,
        declared: &Declared,
        function: &Function,
    ) -> Result<Datum> {
        let Declared::Array(element) = declared else {
            return self.value(arguments, declared.node_type());
        };
        // The name of an earlier parameter passes the very same array.
        let mut ahead = *arguments;
        if let Some(position) = self.position_of(ahead.label())
            && let Some(same) = &self.given[position]
            && function.declared(function.parameters[position]) == declared
        {
            *arguments = ahead;
            return Ok(same.clone());
        }
        if !arguments.symbol("[") {
            return Err(arguments.expected("an array, such as `[1, 2, 3]`"));
        }
        let mut elements = Vec::new();
        while !arguments.symbol("]") {
            elements.push(self.datum(arguments, element, function)?);
            if !arguments.rest().starts_with(']') {
                arguments.require(",")?;
            }
        }
        Ok(Datum::Pointer(self.memory.add(elements)))
    }

    fn value(&mut self, arguments: &mut Arguments, ty: Type) -> Result<Datum> {
        if ty == Scalar::U32.into()
            && let Some(character) = arguments.character()
        {
            return Ok(Datum::Value(
                [Value::from_int(ty.scalar, u32::from(character).into())].into(),
            ));
        }
        let mut tree = Tree::default();
        let root = arguments.element(&mut tree)?;
        let span = tree[root].span;
        let input = self.session.inline_names(tree, &[root])?;
        let mut typed = self.session.typed(&input, Setting::default(), |typer| {
            typer.root_meeting(input.roots[0], ty)
        })?;

        let arena = &mut typed.arena;
        let own = arena.ty(typed.roots);
        if own.scalar.promote(ty.scalar) != ty.scalar || (own.is_vector() && own.lanes != ty.lanes)
        {
            return Err(Diagnostic::new(
                span,
                format!("this has the type {own}, where {ty} is needed"),
            ));
        }
        let converted = arena.cast(typed.roots, ty.scalar);
        let converted = arena.broadcast(converted, ty.lanes);
        let folded = fold_all(arena, converted);
        let lanes = literal_lanes(arena, folded)
            .ok_or_else(|| Diagnostic::new(span, "an argument has to be a constant"))?;
        Ok(Datum::Value(lanes))
    }
}
