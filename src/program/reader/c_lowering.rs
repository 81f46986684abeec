//! Lowers what C has and pleat's language lacks: scopes, its three loops, and assignments inside expressions.
//!
//! `a[k++] = x` becomes `t1 = k; k = k + 1; a[t1] = x`. Each declaration is a variable of its own, so
//! one that hides another gets a new name, such as `i_2`.

use super::control::Fork;
use super::effects::Parsed;
use super::lowering::{Exits, Lowering};
use super::outline::{Line, Local, Loop, Start};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval;
use crate::ir::{Declared, Id, Op, Scalar, Type, Value};
use crate::program::block::{End, Statement, Var};
use crate::syntax::{Annotation, Dialect, Fallback, Foreign, Form, Literal, Ref, Symbol, Tree};
use rustc_hash::FxHashMap;

/// An initializer sets each element by a statement of its own.
const LONGEST_INITIALIZED: i128 = 4096;

/// The block structure of a function in C.
#[derive(Default)]
pub(super) struct Scopes {
    /// The names that each open scope has declared, innermost last, and what each had stood for.
    open: Vec<FxHashMap<String, Option<Var>>>,
    /// A variable whose scope has ended, by its name in the text. The next `int i` can have it again.
    ended: FxHashMap<String, Var>,
}

/// Whether the node at `at` assigns.
pub(super) fn is_assignment(tree: &Tree, at: Ref) -> bool {
    matches!(
        tree[at].form,
        Form::Foreign(_, Foreign::Assign(_) | Foreign::PostAssign(_))
    )
}

/// The value of `symbol`, if that is a macro such as `INT_MAX`.
pub(super) fn macro_value(tree: &Tree, symbol: Symbol) -> Option<&Literal> {
    tree.annotations
        .iter()
        .find_map(|(own, annotation, _)| match annotation {
            Annotation::Fallback(Fallback::Constant(literal)) if *own == symbol => Some(literal),
            _ => None,
        })
}

impl<'a> Lowering<'a> {
    pub fn scope(&mut self, lines: &'a [Line]) -> Result<()> {
        self.scopes.open.push(FxHashMap::default());
        self.body(lines, false)?;
        for (name, hidden) in self.scopes.open.pop().unwrap_or_default() {
            let own = match hidden {
                Some(outer) => self.scope.insert(name.clone(), outer),
                None => self.scope.remove(&name),
            };
            self.scopes.ended.extend(own.map(|own| (name, own)));
        }
        Ok(())
    }

    pub fn declare_local(&mut self, local: &Local) -> Result<()> {
        let target = self.local_variable(local)?;
        match (&local.start, &local.declared) {
            (Start::Unset, _) => {}
            (Start::Array { length, elements }, Declared::Array(element)) => {
                self.local_array(target, element, *length, elements.as_deref())?;
            }
            (Start::Array { .. }, _) => unreachable!("only an array has a length"),
            (&Start::Value(text), _) => {
                let parsed = self.parse(text)?;
                let value = self.value(&parsed, parsed.root, Some(&local.declared))?;
                self.assign(target, value, self.is_load_or_call(&parsed, parsed.root));
            }
        }
        Ok(())
    }

    /// Makes the variable that the name of `local` stands for until its scope ends.
    fn local_variable(&mut self, local: &Local) -> Result<Var> {
        let name = self.source.text(local.name);
        let declared = local.declared.clone();
        let variable = match self.scopes.ended.remove(name) {
            Some(old) if *self.function.declared(old) == declared => old,
            _ if self.declarations.contains_key(name) => self.function.declare_like(name, declared),
            _ => self.function.declare(name, declared),
        };
        self.register(variable);

        let hidden = self.scope.insert(name.to_owned(), variable);
        let innermost = self
            .scopes
            .open
            .last_mut()
            .expect("a function's body is a scope");
        if innermost.insert(name.to_owned(), hidden).is_some() {
            return Err(Diagnostic::new(
                local.name,
                format!("`{name}` is declared twice in this scope"),
            ));
        }
        Ok(variable)
    }

    /// As in C, the elements that an initializer leaves out are zero.
    fn local_array(
        &mut self,
        target: Var,
        element: &Declared,
        length: Option<Span>,
        elements: Option<&[Span]>,
    ) -> Result<()> {
        let given = elements.unwrap_or_default();
        let length_node = match length {
            Some(text) => {
                let parsed = self.parse(text)?;
                let node = self.integer(&parsed, parsed.root, "a length")?;
                eval::fold_all(&mut self.function.arena, node)
            }
            None => self
                .function
                .arena
                .int(Scalar::I32.into(), given.len() as i128),
        };
        self.emit(Statement::Allocate {
            target,
            length: length_node,
        });
        if elements.is_none() {
            return Ok(());
        }

        let allowed = given.len() as i128..=LONGEST_INITIALIZED;
        let known = self.function.arena.int_value(length_node);
        let Some(count) = known.filter(|count| allowed.contains(count)) else {
            let message = format!(
                "an array with an initializer needs a constant length that holds its elements, up to the limit of {LONGEST_INITIALIZED}"
            );
            return Err(Diagnostic::new(length.unwrap_or_else(|| given[0]), message));
        };
        for position in 0..count {
            let value = match given.get(position as usize) {
                Some(&text) => {
                    let parsed = self.parse(text)?;
                    self.value(&parsed, parsed.root, Some(element))?
                }
                None => self
                    .function
                    .arena
                    .constant(Value::zero(element.node_type().scalar), 1),
            };
            let index = self.function.arena.int(Scalar::I32.into(), position);
            let address = self
                .function
                .arena
                .node(Op::Index, Type::AGGREGATE, &[target, index]);
            self.emit(Statement::Store { address, value });
        }
        Ok(())
    }

    pub fn c_loop(&mut self, own: &'a Loop) -> Result<()> {
        let is_always = |span: &Span| matches!(self.source.text(*span), "1" | "true");
        let condition = own.condition.filter(|span| !is_always(span));
        let top = self.new_block();
        self.start(top);
        let after = self.new_block();
        if let Some(condition) = condition.filter(|_| own.is_tested_first) {
            self.leave_unless(condition, after)?;
        }

        let has_tail = !own.step.is_empty() || !own.is_tested_first;
        let again = if has_tail { self.new_block() } else { top };
        self.exits.push(Exits { after, again });
        self.body(&own.body, false)?;
        self.exits.pop();
        if has_tail && self.is_jumped_to(again, top) {
            self.start(again);
        }

        if self.current.is_some() {
            self.body(&own.step, false)?;
            match condition.filter(|_| !own.is_tested_first) {
                Some(condition) => self.branch_on(
                    condition,
                    Fork {
                        then: top,
                        otherwise: after,
                    },
                )?,
                None => self.close(End::Jump(top)),
            }
        }
        if self.is_jumped_to(after, top) {
            self.start(after);
        }
        Ok(())
    }

    /// An expression whose value nobody uses.
    pub fn effect_statement(&mut self, text: Span) -> Result<()> {
        let parsed = self.parse(text)?;
        let root = parsed.root;
        match parsed.tree[root].form {
            Form::Foreign(_, Foreign::PostAssign(op)) => {
                self.assign_inside(&parsed, root, Some(op))?;
            }
            Form::Foreign(_, Foreign::Assign(op)) => {
                self.assign_inside(&parsed, root, op)?;
            }
            _ if self.callee(&parsed.tree, root).is_some() => {
                self.call(&parsed, root)?;
            }
            _ => {
                self.value(&parsed, root, None)?;
            }
        }
        Ok(())
    }

    /// Emits the assignment at `at`, and returns a variable that has its value.
    pub fn assignment_value(&mut self, parsed: &Parsed, at: Ref) -> Result<Var> {
        let node = &parsed.tree[at];
        let value = match node.form {
            Form::Foreign(_, Foreign::PostAssign(op)) => {
                let destination = self.destination(parsed, node.args[0])?;
                let present = self.present_value(&destination);
                let before = self.copied(present);
                let after = self.combined(before, op, parsed, at, &destination.declared)?;
                self.put(&destination, after, false);
                before
            }
            Form::Foreign(_, Foreign::Assign(op)) => self.assign_inside(parsed, at, op)?,
            _ => unreachable!("the caller has seen an assignment here"),
        };
        if self.function.is_variable(value) {
            return Ok(value);
        }
        Ok(self.copied(value))
    }

    /// Emits `a = b` or `a += b`, and returns what `a` then is.
    fn assign_inside(&mut self, parsed: &Parsed, at: Ref, op: Option<Op>) -> Result<Id> {
        let args = &parsed.tree[at].args;
        let destination = self.destination(parsed, args[0])?;
        let value = match op {
            None => self.value(parsed, args[1], Some(&destination.declared))?,
            Some(op) => {
                let before = self.present_value(&destination);
                self.combined(before, op, parsed, at, &destination.declared)?
            }
        };
        let is_fresh = op.is_none() && self.is_load_or_call(parsed, args[1]);
        Ok(self.put(&destination, value, is_fresh))
    }

    /// `before op b`, for the assignment `a op= b` at `at`, as a `declared`.
    fn combined(
        &mut self,
        before: Var,
        op: Op,
        parsed: &Parsed,
        at: Ref,
        declared: &Declared,
    ) -> Result<Id> {
        let node = &parsed.tree[at];
        let mut tree = Tree::default();
        let left = self.leaf(before, parsed.tree[node.args[0]].span, &mut tree);
        let right = self.pure_part(parsed, node.args[1], &mut tree)?;
        let form = Form::Foreign(Dialect::C, Foreign::Operator(op));
        let root = tree.push(form, &[left, right], node.span);
        self.typed(&tree, root, Some(declared))
    }

    fn destination(&mut self, parsed: &Parsed, at: Ref) -> Result<Destination> {
        let node = &parsed.tree[at];
        let Form::Name(symbol) = node.form else {
            let place = self.address(parsed, at)?;
            return Ok(Destination {
                node: place.address,
                declared: place.element,
                span: node.span,
            });
        };
        let name = parsed.tree.name(symbol);
        let Some(&variable) = self.scope.get(name) else {
            return Err(self.undeclared(name, node.span));
        };
        Ok(Destination {
            node: variable,
            declared: self.function.declared(variable).clone(),
            span: node.span,
        })
    }

    pub fn undeclared(&self, name: &str, span: Span) -> Diagnostic {
        Diagnostic::new(span, format!("`{name}` is not declared in this function"))
            .help("a function sees only its parameters and its own variables")
            .suggest(name, self.scope.keys())
    }

    /// A variable that has what `destination` holds now.
    fn present_value(&mut self, destination: &Destination) -> Var {
        let address = destination.node;
        if self.function.is_variable(address) {
            let name = self.function.arena.name(address).to_owned();
            self.note_read(&name, destination.span);
            return address;
        }
        let target = self.temporary(destination.declared.clone());
        self.emit(Statement::Load { target, address });
        target
    }

    fn is_load_or_call(&self, parsed: &Parsed, at: Ref) -> bool {
        matches!(parsed.tree[at].form, Form::Subscript) || self.callee(&parsed.tree, at).is_some()
    }

    /// Assigns or stores `value`, and returns a node that has it afterwards.
    fn put(&mut self, destination: &Destination, value: Id, is_fresh: bool) -> Id {
        let address = destination.node;
        if self.function.is_variable(address) {
            self.assign(address, value, is_fresh);
            return address;
        }
        self.emit(Statement::Store { address, value });
        value
    }

    /// A new temporary that has `value`.
    fn copied(&mut self, value: Id) -> Var {
        let target = self.temporary(self.function.type_of(value));
        self.emit(Statement::Assign { target, value });
        target
    }
}

/// The left side of an assignment.
struct Destination {
    /// A variable, or the address of an element.
    node: Id,
    declared: Declared,
    span: Span,
}
