//! Lowers the statements that stay inside one block: assignments, phis, stores, calls and `print`.

use super::lowering::{Lowering, PendingPhi, Read};
use super::mistakes::foreign_statement;
use super::outline::{Assigned, Assignment, PhiInput};
use crate::diagnostic::{Diagnostic, Result, Span, listed};
use crate::ir::{Declared, Id, Ids, Op};
use crate::program::block::{BlockId, Phi, Site, Statement, Var};
use crate::syntax::{self, Form, Tree};
use std::collections::BTreeMap;
use std::sync::Arc;

/// An error if an expression could not refer to a variable called `name`.
pub(super) fn check_name(name: &str, span: Span) -> Result<()> {
    if syntax::is_reserved(name) {
        return Err(Diagnostic::new(
            span,
            format!("`{name}` is a reserved word, and cannot name a variable"),
        ));
    }
    Ok(())
}

impl<'a> Lowering<'a> {
    pub fn assignment(&mut self, assignment: &'a Assignment, span: Span) -> Result<()> {
        let statement = match &assignment.source {
            Assigned::Phi(inputs) => return self.phi(assignment, inputs, span),
            Assigned::Expression(value) => return self.assign_expression(assignment, *value),
            Assigned::Undefined(declared) => {
                Statement::Undefine(self.target(assignment, declared.clone())?)
            }
            Assigned::Allocation { element, length } => {
                let parsed = self.parse(*length)?;
                let length = self.integer(&parsed, parsed.root, "a length")?;
                let target = self.target(assignment, Declared::Array(Arc::new(element.clone())))?;
                Statement::Allocate { target, length }
            }
            Assigned::Address(element) => {
                let parsed = self.parse(*element)?;
                let value = self.address(&parsed, parsed.root)?.address;
                Statement::Assign {
                    target: self.target(assignment, self.function.type_of(value))?,
                    value,
                }
            }
        };
        self.emit(statement);
        Ok(())
    }

    /// The type that the assigned value has to get, if that is known yet.
    fn wanted(&self, assignment: &Assignment) -> Option<Declared> {
        let variable = self.scope.get(self.source.text(assignment.name));
        let settled = variable.filter(|variable| !self.guessed.contains(variable));
        assignment
            .declared
            .clone()
            .or_else(|| Some(self.function.declared(*settled?).clone()))
    }

    fn assign_expression(&mut self, assignment: &Assignment, text: Span) -> Result<()> {
        let parsed = self.parse(text)?;
        let value = match assignment.operator {
            None => self.value(&parsed, parsed.root, self.wanted(assignment).as_ref())?,
            Some(op) => {
                let mut tree = Tree::default();
                let old = self.name(
                    self.source.text(assignment.name),
                    assignment.name,
                    &mut tree,
                )?;
                let operand = self.pure_part(&parsed, parsed.root, &mut tree)?;
                let root = tree.push(
                    Form::Operator(op),
                    &[old, operand],
                    assignment.name.to(text),
                );
                let value = self.typed(&tree, root, None)?;
                match self.wanted(assignment) {
                    Some(wanted) => self.converted(value, &wanted, tree[root].span)?,
                    None => value,
                }
            }
        };
        let target = self.target(assignment, self.function.type_of(value))?;
        let is_fresh = assignment.operator.is_none() && parsed.has_effect(parsed.root);
        self.assign(target, value, is_fresh);
        Ok(())
    }

    /// Emits `target = value`. If the statement in hand has just loaded or called, its value `is_fresh`.
    pub fn assign(&mut self, target: Var, value: Id, is_fresh: bool) {
        // `x = a[i]` needs no temporary between the load and the assignment.
        let block = self.open_block();
        if is_fresh
            && let Some(last @ (Statement::Load { .. } | Statement::Call { .. })) =
                self.function.blocks[block].statements.last_mut()
            && let Some(own) = last.target_mut().filter(|own| **own == value)
        {
            *own = target;
            self.spare_temporary = Some(value);
        } else {
            self.emit(Statement::Assign { target, value });
        }
    }

    /// The variable that an assignment gives a value of type `declared`. The first assignment makes it.
    fn target(&mut self, assignment: &Assignment, declared: Declared) -> Result<Var> {
        let span = assignment.name;
        let name = self.source.text(span);
        if let Some(written) = assignment
            .declared
            .as_ref()
            .filter(|&written| *written != declared)
        {
            return Err(Diagnostic::new(
                span,
                format!("`{name}` is declared as {written}, and is assigned {declared}"),
            ));
        }
        let Some(&variable) = self.scope.get(name) else {
            check_name(name, span)?;
            return Ok(self.introduce(name, declared));
        };
        if self.counters.contains(&variable) {
            let error = Diagnostic::new(
                span,
                format!("`{name}` counts a `for` loop, and cannot be assigned"),
            );
            return Err(error.help("use `while` for a loop that moves its own counter"));
        }

        let was_guessed = self.guessed.remove(&variable);
        let own = self.function.declared(variable);
        if *own == declared {
            return Ok(variable);
        }
        let error = Diagnostic::new(
            span,
            format!("`{name}` has the type {own}, and cannot also be {declared}"),
        );
        if was_guessed {
            self.correction = Some((name.to_owned(), declared));
        }
        Err(error.help("a variable has one type, from its first assignment"))
    }

    fn phi(&mut self, assignment: &Assignment, inputs: &'a [PhiInput], span: Span) -> Result<()> {
        let block = self.open_block();
        let own = &self.function.blocks[block];
        if !own.statements.is_empty() || own.name.is_empty() {
            return Err(Diagnostic::new(
                span,
                "a phi has to come right after a label, or after another phi",
            ));
        }
        let declared = match self.wanted(assignment) {
            Some(wanted) => wanted,
            None => self.type_of_first_known(inputs, span)?,
        };
        let target = self.target(assignment, declared)?;
        let phis = &mut self.function.blocks[block].phis;
        if phis.iter().any(|phi| phi.target == target) {
            return Err(Diagnostic::new(
                assignment.name,
                "another phi of this block assigns this variable",
            ));
        }
        let site = Site {
            block,
            position: phis.len(),
        };
        phis.push(Phi {
            target,
            inputs: BTreeMap::new(),
        });
        self.phis.push(PendingPhi { site, inputs, span });
        Ok(())
    }

    /// The type of a phi's first input that is a variable from above, or else of its first literal.
    fn type_of_first_known(&mut self, inputs: &[PhiInput], span: Span) -> Result<Declared> {
        for input in inputs {
            if let Some(&variable) = self.scope.get(self.source.text(input.value)) {
                return Ok(self.function.declared(variable).clone());
            }
        }
        for input in inputs {
            if !self.assigned.contains(self.source.text(input.value)) {
                let value = self.phi_input(input.value, None)?;
                return Ok(self.function.type_of(value));
            }
        }
        let error = Diagnostic::new(span, "no input of this phi has a type yet");
        Err(error.help("give the type, as in `x: i32 = phi(…)`"))
    }

    fn phi_input(&mut self, span: Span, wanted: Option<&Declared>) -> Result<Id> {
        let parsed = self.parse(span)?;
        if !parsed.has_effect(parsed.root) {
            let value = self.value(&parsed, parsed.root, wanted)?;
            if self.function.is_atom(value) {
                return Ok(value);
            }
        }
        Err(Diagnostic::new(
            span,
            "a phi takes variables and literals of its own type",
        ))
    }

    /// Gives each phi its inputs, which must be one for each predecessor.
    pub fn complete_phis(&mut self) -> Result<()> {
        if self.phis.is_empty() {
            return Ok(());
        }
        let mut predecessors = self.function.blocks.table(Vec::<BlockId>::new());
        for block in self.function.block_ids() {
            for successor in self.function.blocks[block].end.successors() {
                predecessors[successor].push(block);
            }
        }
        let order = self.order.iter();
        let by_name: BTreeMap<_, _> = order
            .map(|&block| (self.function.blocks[block].name.clone(), block))
            .collect();

        for PendingPhi { site, inputs, span } in std::mem::take(&mut self.phis) {
            let target = self.function.blocks[site.block].phis[site.position].target;
            let declared = self.function.declared(target).clone();
            let mut values = BTreeMap::new();
            for input in inputs {
                let label = self.source.text(input.label);
                let Some(&from) = by_name.get(label) else {
                    return Err(Diagnostic::new(
                        input.label,
                        format!("there is no block `{label}`"),
                    ));
                };
                self.current = Some(from);
                values.insert(from, self.phi_input(input.value, Some(&declared))?);
            }
            if values.len() != inputs.len() || !values.keys().eq(&predecessors[site.block]) {
                let names = predecessors[site.block]
                    .iter()
                    .map(|&from| self.function.label(from));
                let error = Diagnostic::new(
                    span,
                    "a phi needs one input for each block that leads to it",
                );
                return Err(error.help(format!("here those are: {}", listed(names, "and"))));
            }
            self.function.blocks[site.block].phis[site.position].inputs = values;
        }
        Ok(())
    }

    pub fn store(&mut self, element: Span, operator: Option<Op>, text: Span) -> Result<()> {
        let parsed = self.parse(element)?;
        let place = self.address(&parsed, parsed.root)?;
        let address = place.address;
        let parsed = self.parse(text)?;
        let value = match operator {
            None => self.value(&parsed, parsed.root, Some(&place.element))?,
            Some(op) => {
                let target = self.temporary(place.element.clone());
                self.emit(Statement::Load { target, address });
                let mut tree = Tree::default();
                let old = self.leaf(target, element, &mut tree);
                let operand = self.pure_part(&parsed, parsed.root, &mut tree)?;
                let root = tree.push(Form::Operator(op), &[old, operand], element.to(text));
                self.typed(&tree, root, Some(&place.element))?
            }
        };
        self.emit(Statement::Store { address, value });
        Ok(())
    }

    pub fn print(&mut self, texts: &[Span]) -> Result<()> {
        let mut values = Ids::new();
        for &text in texts {
            let parsed = self.parse(text)?;
            let value = self.value(&parsed, parsed.root, None)?;
            if let Declared::Array(_) = self.function.type_of(value) {
                return Err(Diagnostic::new(text, "`print` takes values, not arrays")
                    .help("print the elements in a loop"));
            }
            values.push(value);
        }
        self.emit(Statement::Print(values));
        Ok(())
    }

    pub fn free(&mut self, text: Span) -> Result<()> {
        let parsed = self.parse(text)?;
        let array = self.value(&parsed, parsed.root, None)?;
        if !matches!(self.function.type_of(array), Declared::Array(_)) {
            return Err(Diagnostic::new(text, "only an array can be freed"));
        }
        self.emit(Statement::Free(array));
        Ok(())
    }

    /// An expression that stands alone has to be a call.
    pub fn call_statement(&mut self, text: Span) -> Result<()> {
        if let Some(error) = foreign_statement(self.source.text(text), text) {
            return Err(error);
        }
        let parsed = self.parse(text)?;
        if self.callee(&parsed.tree, parsed.root).is_some() {
            self.call(&parsed, parsed.root)?;
            return Ok(());
        }
        self.value(&parsed, parsed.root, None)?;
        let error = Diagnostic::new(text, "nothing is done with this value");
        Err(error.help("assign it, print it or return it"))
    }

    /// Notes that the text reads the variable of this name here.
    pub fn note_read(&mut self, name: &str, span: Span) {
        let block = self.open_block();
        self.reads.push(Read {
            name: name.to_owned(),
            block,
            span,
        });
    }
}
