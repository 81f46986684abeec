//! Writes a function in pleat's language, as three-address code with labels.
//!
//! Invariant: the text reads back, to a function that does the same.

use super::block::{BlockId, End, Phi, Site, Statement};
use super::function::{Function, copy_expression};
use crate::diagnostic::excerpt;
use crate::ir::{Arena, Declared, Id, Op};
use crate::syntax::{print, print_untyped};

/// Writes the parts of one function.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    function: &'a Function,
    /// Whether `s.2` is written as such, or as the `s` of the source.
    shows_versions: bool,
}

impl Function {
    pub fn writer(&self) -> Writer<'_> {
        Writer {
            function: self,
            shows_versions: true,
        }
    }

    /// A writer that gives each variable its name in the source.
    pub fn source_writer(&self) -> Writer<'_> {
        Writer {
            function: self,
            shows_versions: false,
        }
    }

    /// An expression, cut to fit in a sentence.
    pub fn show(&self, id: Id) -> String {
        self.writer().short(id)
    }

    /// The blocks in the order in which they are written. The end of a bare block has to come last.
    pub fn written_order(&self) -> Vec<BlockId> {
        let mut order = self.block_ids();
        order.sort_by_key(|&block| matches!(self.blocks[block].end, End::Exit(_)));
        order
    }

    /// The whole definition.
    pub fn text(&self) -> String {
        let writer = self.writer();
        let order = self.written_order();
        let has_labels = order.len() > 1;
        let mut lines = vec![format!("{} {{", writer.signature())];
        let mut outputs = self.outputs.as_ref();
        for (position, &id) in order.iter().enumerate() {
            let block = &self.blocks[id];
            if has_labels {
                lines.push(format!("{}:", block.name));
            }
            let mut body = writer.body(id);
            let next = order.get(position + 1).copied();
            match &block.end {
                End::Exit(held_in) => outputs = Some(held_in),
                End::Jump(target) if block.falls_through && next == Some(*target) => {}
                End::Return(None) if block.falls_through && next.is_none() => {}
                end => body.push(writer.end_before(end, next)),
            }
            lines.extend(body.into_iter().map(|line| format!("    {line}")));
        }
        lines.push(format!(
            "}}{}",
            writer.live(outputs.map_or(&[], Vec::as_slice))
        ));
        lines.join("\n")
    }
}

impl Writer<'_> {
    /// What comes after the closing brace: ` live x, y`, or nothing.
    pub fn live_list(self) -> String {
        self.live(self.function.outputs.as_deref().unwrap_or_default())
    }

    fn live(self, outputs: &[Id]) -> String {
        if outputs.is_empty() {
            String::new()
        } else {
            format!(" live {}", self.list(outputs))
        }
    }

    /// What comes before the opening brace.
    pub fn signature(self) -> String {
        let function = self.function;
        if function.outputs.is_some() {
            return "block".to_owned();
        }
        let mut parameters = Vec::new();
        for &parameter in &function.parameters {
            parameters.push(format!(
                "{}: {}",
                self.expression(parameter),
                function.declared(parameter)
            ));
        }
        let result = match &function.result {
            Some(result) => format!(" -> {result}"),
            None => String::new(),
        };
        format!("fn {}({}){result}", function.name, parameters.join(", "))
    }

    /// A block's phis and statements, a line for each.
    pub fn body(self, block: BlockId) -> Vec<String> {
        let block = &self.function.blocks[block];
        let mut lines: Vec<String> = block.phis.iter().map(|phi| self.phi(phi)).collect();
        for statement in &block.statements {
            if *statement != Statement::Gap {
                lines.push(self.statement(statement));
            }
        }
        lines
    }

    pub fn phi(self, phi: &Phi) -> String {
        let mut inputs = Vec::new();
        for (&from, &input) in &phi.inputs {
            inputs.push(format!(
                "{}: {}",
                self.function.label(from),
                self.expression(input)
            ));
        }
        format!(
            "{} = phi({})",
            self.expression(phi.target),
            inputs.join(", ")
        )
    }

    /// The statement or the terminator at `site`.
    pub fn site(self, site: Site) -> String {
        match self.function.statement(site) {
            Some(statement) => self.statement(statement),
            None => self.end(&self.function.blocks[site.block].end),
        }
    }

    pub fn statement(self, statement: &Statement) -> String {
        let action = match statement {
            Statement::Assign { value, .. } => self.expression(*value),
            Statement::Load { address, .. } => self.element(*address),
            Statement::Store { address, value } => {
                format!("{} = {}", self.element(*address), self.untyped(*value))
            }
            Statement::Call {
                callee, arguments, ..
            } => {
                let arguments: Vec<String> =
                    arguments.iter().map(|&own| self.untyped(own)).collect();
                format!("{callee}({})", arguments.join(", "))
            }
            Statement::Print(values) => {
                format!("print {}", self.list(values)).trim_end().to_owned()
            }
            Statement::Allocate { target, length } => {
                let Declared::Array(element) = self.function.declared(*target) else {
                    unreachable!("only an array is allocated")
                };
                format!("alloc<{element}>({})", self.untyped(*length))
            }
            Statement::Free(array) => format!("free {}", self.expression(*array)),
            Statement::Undefine(target) => format!("undef<{}>", self.function.declared(*target)),
            Statement::Gap => String::new(),
        };
        match statement.target() {
            Some(target) => format!("{} = {action}", self.expression(target)),
            None => action,
        }
    }

    pub fn end(self, end: &End) -> String {
        self.end_before(end, None)
    }

    /// A terminator, which leaves out the `else` of a branch if that leads to the `next` block anyway.
    fn end_before(self, end: &End, next: Option<BlockId>) -> String {
        let function = self.function;
        match *end {
            End::Jump(target) => format!("goto {}", function.label(target)),
            End::Branch {
                condition,
                then,
                otherwise,
            } => {
                let mut text = format!(
                    "if {} goto {}",
                    self.expression(condition),
                    function.label(then)
                );
                if next != Some(otherwise) {
                    text += &format!(" else goto {}", function.label(otherwise));
                }
                text
            }
            End::Return(Some(value)) => format!("return {}", self.untyped(value)),
            End::Return(None) => "return".to_owned(),
            End::Exit(ref outputs) if outputs.is_empty() => "end".to_owned(),
            End::Exit(ref outputs) => format!("live {}", self.list(outputs)),
            End::Removed => String::new(),
        }
    }

    fn list(self, ids: &[Id]) -> String {
        let texts: Vec<String> = ids.iter().map(|&id| self.expression(id)).collect();
        texts.join(", ")
    }

    /// The element at an address.
    pub fn element(self, address: Id) -> String {
        match self.function.arena.as_op(address, Op::Index) {
            Some([array, index]) => format!("{}[{}]", self.expression(array), self.untyped(index)),
            None => format!("{}[0]", self.expression(address)),
        }
    }

    pub fn expression(self, id: Id) -> String {
        let function = self.function;
        if function.arena.op(id) == Op::Index {
            return format!("&{}", self.element(id));
        }
        if self.shows_versions {
            return print(&function.arena, id);
        }
        let mut arena = Arena::default();
        let plain = copy_expression(&function.arena, id, &mut arena, |arena, variable| {
            arena.variable(
                function.arena.name(function.origin(variable)),
                function.arena.ty(variable),
            )
        });
        print(&arena, plain)
    }

    /// An expression whose type is clear from where it stands.
    fn untyped(self, id: Id) -> String {
        if self.function.arena.is_literal(id) {
            print_untyped(&self.function.arena, id)
        } else {
            self.expression(id)
        }
    }

    /// An expression, cut to fit in a sentence.
    pub fn short(self, id: Id) -> String {
        excerpt(&self.untyped(id))
    }
}
