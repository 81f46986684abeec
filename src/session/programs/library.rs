//! The functions of a session.
//!
//! A call names its callee, so a later definition replaces an earlier one for its callers too. A function is read again
//! from its text if a callee's types have changed since, or if a callee was not yet defined.

use crate::diagnostic::{Diagnostic, Result, Span, excerpt};
use crate::program::passes::Pass;
use crate::program::reader::{
    self, Definition, Formulas, Lowered, Outline, Refusal, Source, Surroundings,
};
use crate::program::{Function, Program, Signature};
use crate::session::answer::Assumed;
use crate::syntax::Dialect;
use crate::typing::{Declarations, is_built_in};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

#[derive(Clone, Debug)]
struct Entry {
    /// `None` while it waits for a function that it calls.
    function: Option<Rc<Function>>,
    /// What each function that it calls took and gave when it was read.
    expects: Vec<(Rc<str>, Signature)>,
    /// Its definition. One that came as Bril has none.
    text: Option<Rc<str>>,
    dialect: Dialect,
    assumed: Assumed,
}

#[derive(Clone, Debug, Default)]
pub struct Library {
    entries: BTreeMap<Rc<str>, Entry>,
    signatures: FxHashMap<String, Signature>,
    pub formulas: Formulas,
    /// The function or block that was defined last.
    last: Option<Rc<str>>,
    /// Whether no expression has been simplified since then.
    pub is_latest: bool,
    pub disabled: BTreeSet<Pass>,
    pub breakpoints: BTreeSet<Pass>,
    /// The path of each Bril file that was loaded.
    pub loaded: Vec<String>,
}

/// A function, with all that it calls.
pub struct Linked {
    pub program: Program,
    pub function: Rc<Function>,
    pub assumed: Assumed,
}

impl Library {
    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    pub fn last(&self) -> Option<Rc<str>> {
        self.last.clone()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(|name| &**name)
    }

    pub fn forget(&mut self, name: &str) {
        self.entries.remove(name);
        self.signatures.remove(name);
        self.formulas.0.remove(name);
        self.last.take_if(|last| **last == *name);
    }

    /// The statements that define it all again, but for what came as Bril.
    pub fn definitions(&self) -> Vec<String> {
        let mut texts: Vec<String> = self
            .formulas
            .in_order()
            .map(|formula| formula.text.clone())
            .collect();
        let functions = self
            .entries
            .iter()
            .filter(|(name, _)| self.signatures.contains_key(&***name));
        let mut functions: Vec<_> = functions
            .filter_map(|(name, entry)| {
                Some((name, entry.dialect.script_for(entry.text.as_ref()?)))
            })
            .collect();
        functions.sort_by_key(|(name, _)| Some(*name) == self.last.as_ref());
        texts.extend(functions.into_iter().map(|(_, text)| text));
        texts
    }

    fn lower(
        &self,
        source: &Source,
        outline: &Outline,
        declarations: &Declarations,
    ) -> std::result::Result<Lowered, Refusal> {
        reader::lower(
            source,
            outline,
            Surroundings {
                signatures: &self.signatures,
                formulas: &self.formulas,
                declarations,
            },
        )
    }

    fn expectations(&self, function: &Function) -> Vec<(Rc<str>, Signature)> {
        let callees: BTreeSet<Rc<str>> = function.callees().into_iter().collect();
        callees
            .into_iter()
            .map(|name| (name.clone(), self.signatures[&*name].clone()))
            .collect()
    }

    fn insert(&mut self, name: &str, entry: Entry) {
        self.formulas.0.remove(name);
        self.entries.insert(name.into(), entry);
        self.last = Some(name.into());
        self.is_latest = true;
    }

    /// Makes a function's types known ahead of its definition, so that those above it in a file can call it.
    pub fn announce(&mut self, name: &str, signature: Signature) {
        self.signatures.insert(name.to_owned(), signature);
    }

    /// Defines a function or a block, and returns the warnings. A function may wait for one that it calls.
    pub fn define(
        &mut self,
        source: &Source,
        outline: &Outline,
        text: &str,
        declarations: &Declarations,
    ) -> Result<Vec<Diagnostic>> {
        let name = source.text(outline.name);
        let is_function = outline.outputs.is_none();
        let earlier = if is_function {
            self.signatures.insert(name.to_owned(), outline.signature())
        } else {
            self.signatures.remove(name)
        };

        let mut entry = Entry {
            function: None,
            expects: Vec::new(),
            text: Some(text.into()),
            dialect: source.dialect,
            assumed: Vec::new(),
        };
        let warnings = match self.lower(source, outline, declarations) {
            Ok(Lowered {
                function,
                assumed,
                warnings,
            }) => {
                entry.expects = self.expectations(&function);
                entry.function = Some(Rc::new(function));
                entry.assumed = assumed;
                warnings
            }
            Err(Refusal {
                mut error,
                missing_callee: Some(callee),
            }) if is_function => {
                error
                    .help
                    .get_or_insert(format!("`{name}` can be used once `{callee}` is defined"));
                vec![error]
            }
            Err(Refusal { error, .. }) => {
                self.signatures.remove(name);
                self.signatures
                    .extend(earlier.map(|signature| (name.to_owned(), signature)));
                return Err(error);
            }
        };
        if earlier.is_none() && is_built_in(name) {
            self.read_again_later();
        }
        self.insert(name, entry);
        Ok(warnings)
    }

    /// Has each function read again when it is next used, since a name in it may mean something else now.
    fn read_again_later(&mut self) {
        for entry in self
            .entries
            .values_mut()
            .filter(|entry| entry.text.is_some())
        {
            entry.function = None;
        }
    }

    /// Defines the functions of a Bril program. Its `main` is the one that commands mean, if it has one.
    pub fn define_all(&mut self, program: &Program) {
        for function in program.functions() {
            self.announce(&function.name, function.signature());
        }
        for function in program.functions().iter().chain(program.find("main")) {
            let entry = Entry {
                function: Some(function.clone()),
                expects: self.expectations(function),
                text: None,
                dialect: Dialect::Pleat,
                assumed: Vec::new(),
            };
            self.insert(&function.name, entry);
        }
    }

    /// The function `name` as it is among today's definitions. Errors point at `span`.
    fn current(&self, name: &str, span: Span, declarations: &Declarations) -> Result<Rc<Function>> {
        let Some(entry) = self.entries.get(name) else {
            return Err(self.unknown(name, span));
        };
        let changed = entry
            .expects
            .iter()
            .find(|(callee, expected)| self.signatures.get(&**callee) != Some(expected));
        let text = match (&entry.function, changed, &entry.text) {
            (Some(function), None, _) => return Ok(function.clone()),
            (_, _, Some(text)) => text,
            _ => {
                return Err(Diagnostic::new(
                    span,
                    format!("a function that `{name}` calls has gone, or has other types now"),
                ));
            }
        };

        let source = Source::in_dialect(text, entry.dialect);
        let Some(Definition::Function(outline)) = reader::parse(&source)?.pop() else {
            unreachable!("the text was read as a function before")
        };
        match self.lower(&source, &outline, declarations) {
            Ok(lowered) => Ok(Rc::new(lowered.function)),
            Err(Refusal { error, .. }) => {
                let message = format!(
                    "in `{name}`, at `{}`: {}",
                    excerpt(error.span.of(text)),
                    error.message
                );
                Err(Diagnostic {
                    message,
                    span,
                    ..error
                })
            }
        }
    }

    fn unknown(&self, name: &str, span: Span) -> Diagnostic {
        if self.formulas.0.contains_key(name) {
            let error = Diagnostic::new(
                span,
                format!("`{name}` is a function of one expression, and has no statements"),
            );
            return error.help(format!(
                "use it in an expression, as in `{name}(x)`, or define it with `fn`"
            ));
        }
        let error = Diagnostic::new(span, format!("there is no function `{}`", excerpt(name)));
        error
            .help("define one with `fn`, or `:load` a file")
            .suggest(name, self.names())
    }

    /// The function `name` with all that it can reach.
    pub fn link(&self, name: &str, span: Span, declarations: &Declarations) -> Result<Linked> {
        let mut program = Program::default();
        self.link_into(&mut program, name, span, declarations)?;
        let function = program.callee(name).clone();
        Ok(Linked {
            program,
            function,
            assumed: self.entries[name].assumed.clone(),
        })
    }

    /// Adds the function `name` to `program`, with all that it can reach.
    pub fn link_into(
        &self,
        program: &mut Program,
        name: &str,
        span: Span,
        declarations: &Declarations,
    ) -> Result<()> {
        let mut pending: Vec<Rc<str>> = vec![name.into()];
        while let Some(next) = pending.pop() {
            if program.find(&next).is_none() {
                let function = self.current(&next, span, declarations)?;
                pending.extend(function.callees());
                program.define(function);
            }
        }
        Ok(())
    }
}
