//! Lowering: turns nested statements into a graph of basic blocks, in one pass over the text.
//!
//! One block is open at a time, and statements are added to it. A block ends at a jump, and a new one starts at each
//! *leader*: a label, the target of a jump, or what follows a jump. `while c { S }` becomes
//!
//! ```text
//! B1: if c goto B2 else goto B3      B2: S; goto B1      B3: …
//! ```
//!
//! This file has the state, and what comes before and after the statements.

use super::c_lowering::Scopes;
use super::formula::Formulas;
use super::outline::{Kind, Line, Outline, PhiInput};
use super::parser::Source;
use super::{MOST_STATEMENTS, assigned};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Declared, Scalar};
use crate::program::block::{BlockId, ENTRY, End, Site, Statement, Var};
use crate::program::function::{Function, Language, Signature};
use crate::program::graph::{Graph, check_is_tractable};
use crate::typing::Declarations;
use rustc_hash::{FxHashMap, FxHashSet};

/// What a function may refer to.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub signatures: &'a FxHashMap<String, Signature>,
    pub formulas: &'a Formulas,
    /// The types of a bare block's inputs.
    pub declarations: &'a Declarations,
}

/// A function, and what was noticed in reading it.
#[derive(Clone, Debug)]
pub struct Lowered {
    pub function: Function,
    /// The inputs of a bare block that were not declared, with the types that they were given.
    pub assumed: Vec<(String, Scalar)>,
    pub warnings: Vec<Diagnostic>,
}

/// Why there is no function.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub error: Diagnostic,
    /// The name that it calls, if all that is known to be wrong is that no function has it yet.
    pub missing_callee: Option<String>,
}

/// Where `break` and `continue` lead.
#[derive(Clone, Copy)]
pub(super) struct Exits {
    pub after: BlockId,
    pub again: BlockId,
}

/// A place where the text reads a variable.
pub(super) struct Read {
    pub name: String,
    pub block: BlockId,
    pub span: Span,
}

/// A phi whose inputs are read last, since they may be assigned further down.
pub(super) struct PendingPhi<'a> {
    pub site: Site,
    pub inputs: &'a [PhiInput],
    pub span: Span,
}

pub(super) struct Lowering<'a> {
    pub source: &'a Source,
    /// The same text with `s_2` for each name like `s.2`, which is no expression.
    pub code: &'a str,
    pub surroundings: Surroundings<'a>,
    pub function: Function,
    /// The open block. After a jump there is none.
    pub current: Option<BlockId>,
    /// The blocks in the order of the text.
    pub order: Vec<BlockId>,
    pub labels: FxHashMap<&'a str, BlockId>,
    pub exits: Vec<Exits>,
    pub phis: Vec<PendingPhi<'a>>,
    /// The variable that each name of the text stands for here.
    pub scope: FxHashMap<String, Var>,
    pub scopes: Scopes,
    /// The type of each variable, by its own name.
    pub declarations: Declarations,
    /// The names that are parameters, or that some statement assigns.
    pub assigned: FxHashSet<&'a str>,
    /// The counters of the `for` loops that are open, and those of loops that have ended.
    pub counters: Vec<Var>,
    pub old_counters: FxHashMap<String, Var>,
    /// Variables that the text reads above their first assignment, so that their types are guesses.
    pub guessed: FxHashSet<Var>,
    /// A guess that turned out wrong.
    pub correction: Option<(String, Declared)>,
    pub missing_callee: Option<String>,
    pub reads: Vec<Read>,
    /// A temporary that turned out not to be needed, so that the next can have its number.
    pub spare_temporary: Option<Var>,
    /// How deeply the load, call or choice in hand is nested in others.
    pub depth: usize,
    pub assumed: Vec<(String, Scalar)>,
    pub warnings: Vec<Diagnostic>,
}

/// The function that `outline` describes.
pub fn lower(
    source: &Source,
    outline: &Outline,
    surroundings: Surroundings,
) -> std::result::Result<Lowered, Refusal> {
    /// Each wrong guess at a type costs one more pass over the text.
    const MOST_CORRECTIONS: usize = 64;

    let lines = outline.all_lines();
    let assigned = assigned_names(source, outline, &lines);
    let code = without_dots(source, &assigned, surroundings);
    let mut known_types = Vec::new();
    loop {
        let mut lowering = Lowering::new(source, &code, outline, surroundings, assigned.clone());
        let error = match lowering.definition(outline, &lines, &known_types) {
            Ok(()) => {
                let Lowering {
                    function,
                    assumed,
                    warnings,
                    ..
                } = lowering;
                return Ok(Lowered {
                    function,
                    assumed,
                    warnings,
                });
            }
            Err(error) => error,
        };
        match lowering.correction {
            Some(correction) if known_types.len() < MOST_CORRECTIONS => {
                known_types.push(correction)
            }
            _ => {
                return Err(Refusal {
                    error,
                    missing_callee: lowering.missing_callee,
                });
            }
        }
    }
}

fn assigned_names<'a>(
    source: &'a Source,
    outline: &Outline,
    lines: &[&Line],
) -> FxHashSet<&'a str> {
    let mut names: FxHashSet<&str> = outline
        .parameters
        .iter()
        .map(|own| source.text(own.name))
        .collect();
    for line in lines {
        if let Kind::Assign(assignment) = &line.kind {
            names.insert(source.text(assignment.name));
        }
    }
    names.extend(
        outline
            .outputs
            .iter()
            .flatten()
            .map(|&name| source.text(name)),
    );
    names
}

/// The text with `_` for the dots of each known name, so that the grammar of expressions takes it for one word.
fn without_dots(
    source: &Source,
    variables: &FxHashSet<&str>,
    surroundings: Surroundings,
) -> String {
    let is_known =
        |name: &str| variables.contains(name) || surroundings.signatures.contains_key(name);
    let is_in_name =
        |character: char| character.is_alphanumeric() || matches!(character, '_' | '.');
    let mut code = String::with_capacity(source.code.len());
    for run in source
        .code
        .split_inclusive(|character| !is_in_name(character))
    {
        for part in run.split_inclusive("..") {
            // In `v.2.x`, the name is `v.2`.
            let mut name =
                part.trim_end_matches(|character| !is_in_name(character) || character == '.');
            while let Some((shorter, _)) = name.rsplit_once('.')
                && !is_known(name)
            {
                name = shorter;
            }
            code += &name.replace('.', "_");
            code += &part[name.len()..];
        }
    }
    code
}

impl<'a> Lowering<'a> {
    fn new(
        source: &'a Source,
        code: &'a str,
        outline: &Outline,
        surroundings: Surroundings<'a>,
        assigned: FxHashSet<&'a str>,
    ) -> Lowering<'a> {
        let mut function = Function::new(source.text(outline.name), Language::Pleat);
        function.result = outline.result.clone();
        function.outputs = outline.outputs.as_ref().map(|_| Vec::new());
        // A temporary must not take a name that the text uses further down.
        let words = source
            .text(outline.span)
            .split(|character: char| !character.is_alphanumeric() && character != '_');
        for word in words
            .filter(|word| word.starts_with('t') || word.contains('_'))
            .chain(assigned.iter().copied())
        {
            function.arena.intern(word);
        }
        Lowering {
            source,
            code,
            surroundings,
            function,
            current: None,
            order: Vec::new(),
            labels: FxHashMap::default(),
            exits: Vec::new(),
            phis: Vec::new(),
            scope: FxHashMap::default(),
            scopes: Scopes::default(),
            declarations: Declarations::default(),
            assigned,
            counters: Vec::new(),
            old_counters: FxHashMap::default(),
            guessed: FxHashSet::default(),
            correction: None,
            missing_callee: None,
            reads: Vec::new(),
            spare_temporary: None,
            depth: 0,
            assumed: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub fn is_bare_block(&self) -> bool {
        self.function.outputs.is_some()
    }

    fn definition(
        &mut self,
        outline: &'a Outline,
        lines: &[&Line],
        known_types: &[(String, Declared)],
    ) -> Result<()> {
        if lines.len() > MOST_STATEMENTS {
            let message = format!(
                "a function may have {MOST_STATEMENTS} statements, and this one passes that limit"
            );
            return Err(Diagnostic::new(outline.name, message));
        }
        for parameter in &outline.parameters {
            let name = self.source.text(parameter.name);
            if self.scope.contains_key(name) {
                return Err(Diagnostic::new(
                    parameter.name,
                    format!("two parameters are called `{name}`"),
                ));
            }
            super::assignments::check_name(name, parameter.name)?;
            let variable = self.introduce(name, parameter.declared.clone());
            self.function.parameters.push(variable);
        }
        for (name, declared) in known_types {
            self.introduce(name, declared.clone());
        }

        let entry = self.new_block();
        self.start(entry);
        self.make_labels(lines)?;
        self.body(&outline.body, outline.result.is_some())?;
        let last = self.end_of_text(outline)?;

        self.bypass_empty_blocks();
        self.name_blocks();
        self.complete_phis()?;

        let graph = Graph::of(&self.function);
        if self.function.result.is_some() && last.is_some_and(|last| graph.is_reachable(last)) {
            let error = Diagnostic::new(
                outline.end,
                format!("`{}` can reach its end without a value", self.function.name),
            );
            return Err(error.help("end each path with `return`"));
        }
        check_is_tractable(&self.function, outline.name)?;
        assigned::check(&mut self.function, &graph, &self.reads)?;
        self.function.reorder(&self.order);
        Ok(())
    }

    /// Ends the block that is open at the closing brace, and returns it.
    fn end_of_text(&mut self, outline: &Outline) -> Result<Option<BlockId>> {
        let mut end = End::Return(None);
        if let Some(names) = &outline.outputs {
            let mut outputs = Vec::new();
            for &name in names {
                let output = self.output(name)?;
                if outputs.contains(&output) {
                    return Err(Diagnostic::new(name, "this variable is listed twice"));
                }
                outputs.push(output);
            }
            self.function.outputs = Some(outputs.clone());
            end = End::Exit(outputs);
        }
        let last = self.current.take();
        if let Some(last) = last {
            self.function.blocks[last].end = end;
            self.function.blocks[last].falls_through = true;
        }
        Ok(last)
    }

    fn output(&mut self, span: Span) -> Result<Var> {
        let name = self.source.text(span);
        if let Some(&variable) = self.scope.get(name) {
            return Ok(variable);
        }
        match self.surroundings.declarations.get(name) {
            Some(declared) => self.input(name, declared, span),
            None => {
                let message = format!("`{name}` is live at the end, but the block never names it");
                let error = Diagnostic::new(span, message);
                Err(error.suggest(name, self.scope.keys()))
            }
        }
    }

    /// A block with no name yet. It joins the order when it is started.
    pub fn new_block(&mut self) -> BlockId {
        self.function.add_named_block("".into(), End::Removed)
    }

    /// Opens `block`. If another is open, control falls through from that one.
    pub fn start(&mut self, block: BlockId) {
        if let Some(open) = self.current {
            self.function.blocks[open].end = End::Jump(block);
            self.function.blocks[open].falls_through = true;
        }
        self.current = Some(block);
        self.order.push(block);
    }

    /// The open block. What follows a jump starts one that nothing leads to.
    pub fn open_block(&mut self) -> BlockId {
        if let Some(open) = self.current {
            return open;
        }
        let block = self.new_block();
        self.start(block);
        block
    }

    pub fn emit(&mut self, statement: Statement) {
        let block = self.open_block();
        self.function.append(block, statement);
    }

    /// Ends the open block.
    pub fn close(&mut self, end: End) {
        let block = self.open_block();
        self.function.blocks[block].end = end;
        self.current = None;
    }

    /// Takes out the blocks that were made for a join and in which the text has nothing.
    fn bypass_empty_blocks(&mut self) {
        let blocks = &mut self.function.blocks;
        let mut leads_to = blocks.table(None);
        // A block falls into the next one, so going backwards sees the end of each chain first.
        for &id in self.order[1..].iter().rev() {
            let block = &blocks[id];
            if let End::Jump(next) = block.end
                && block.falls_through
                && block.is_empty()
                && block.name.is_empty()
            {
                leads_to[id] = Some(leads_to[next].unwrap_or(next));
            }
        }
        self.order.retain(|&id| leads_to[id].is_none());
        let mut edges_into = blocks.table(0);
        for id in blocks.ids() {
            if leads_to[id].is_some() {
                blocks[id].end = End::Removed;
            }
            for target in blocks[id].end.targets_mut() {
                *target = leads_to[*target].unwrap_or(*target);
                edges_into[*target] += 1;
            }
        }

        // A label at the very start names the entry, unless something jumps to it.
        if let End::Jump(first) = blocks[ENTRY].end
            && blocks[ENTRY].falls_through
            && blocks[ENTRY].is_empty()
            && edges_into[first] == 1
            && blocks[first].phis.is_empty()
        {
            blocks.0.swap(ENTRY.0, first.0);
            blocks[first].end = End::Removed;
            self.order.retain(|&id| id != first);
            for block in self
                .labels
                .values_mut()
                .chain(self.reads.iter_mut().map(|read| &mut read.block))
            {
                if *block == first {
                    *block = ENTRY;
                }
            }
        }
    }

    fn name_blocks(&mut self) {
        for (position, &block) in self.order.iter().enumerate() {
            if self.function.blocks[block].name.is_empty() {
                self.function.blocks[block].name = self.function.unused_label(position);
            }
        }
    }
}
