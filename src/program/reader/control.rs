//! Lowers each kind of statement. Those that steer control become blocks and edges here.

use super::effects::Parsed;
use super::lowering::{Exits, Lowering};
use super::outline::{Kind, Line};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Declared, Id, Op};
use crate::program::block::{BlockId, End, Statement, Var};
use crate::syntax::{Foreign, Form, Ref, Tree};
use rustc_hash::FxHashSet;

/// Where a condition leads.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    pub then: BlockId,
    pub otherwise: BlockId,
}

impl<'a> Lowering<'a> {
    /// Makes a block for each label, and for each line number that a `goto` names.
    pub fn make_labels(&mut self, lines: &[&Line]) -> Result<()> {
        let source = self.source;
        let mut targets = FxHashSet::default();
        for line in lines {
            match line.kind {
                Kind::Goto(label) => targets.extend([source.text(label)]),
                Kind::IfGoto {
                    then, otherwise, ..
                } => {
                    targets.extend(
                        [then]
                            .into_iter()
                            .chain(otherwise)
                            .map(|label| source.text(label)),
                    );
                }
                _ => {}
            }
        }
        let mut names = FxHashSet::default();
        for line in lines {
            let (span, name) = match line.kind {
                Kind::Label(span) => (span, source.text(span).to_owned()),
                Kind::Number(span) if targets.contains(source.text(span)) => {
                    (span, format!("L{}", source.text(span)))
                }
                _ => continue,
            };
            if !names.insert(name.clone()) {
                return Err(Diagnostic::new(
                    span,
                    format!("two blocks are labelled `{name}`"),
                ));
            }
            self.function.reserve_label(&name);
            let block = self.function.add_named_block(name.into(), End::Removed);
            self.labels.insert(source.text(span), block);
        }
        Ok(())
    }

    pub fn labelled(&self, span: Span) -> Result<BlockId> {
        let name = self.source.text(span);
        let unknown = || {
            Diagnostic::new(span, format!("there is no label `{name}`"))
                .suggest(name, self.labels.keys())
        };
        self.labels.get(name).copied().ok_or_else(unknown)
    }

    /// Lowers some statements. If they `give_value`, an expression at their end is returned, as in Rust.
    pub fn body(&mut self, lines: &'a [Line], give_value: bool) -> Result<()> {
        for (position, line) in lines.iter().enumerate() {
            self.line(line, give_value && position + 1 == lines.len())?;
        }
        Ok(())
    }

    fn line(&mut self, line: &'a Line, gives_value: bool) -> Result<()> {
        match &line.kind {
            Kind::Label(name) | Kind::Number(name) => {
                if let Some(&block) = self.labels.get(self.source.text(*name)) {
                    self.start(block);
                }
            }
            Kind::Goto(label) => self.close(End::Jump(self.labelled(*label)?)),
            Kind::IfGoto {
                condition,
                then,
                otherwise,
            } => self.if_goto(*condition, *then, *otherwise)?,
            Kind::If {
                condition,
                then,
                otherwise,
            } => self.if_else(*condition, then, otherwise.as_deref(), gives_value)?,
            Kind::While { condition, body } => self.while_loop(*condition, body)?,
            Kind::For {
                counter,
                start,
                end,
                body,
            } => self.for_loop(*counter, *start, *end, body)?,
            Kind::Break => self.close(End::Jump(self.innermost_loop(line.span)?.after)),
            Kind::Continue => self.close(End::Jump(self.innermost_loop(line.span)?.again)),
            Kind::Return(value) => self.give_back(*value, line.span)?,
            Kind::Print(values) => self.print(values)?,
            Kind::Free(array) => self.free(*array)?,
            Kind::Assign(assignment) => self.assignment(assignment, line.span)?,
            Kind::Store {
                element,
                operator,
                value,
            } => self.store(*element, *operator, *value)?,
            Kind::Expression(value) if gives_value => self.give_back(Some(*value), line.span)?,
            Kind::Expression(value) => self.call_statement(*value)?,
            Kind::Scope(lines) => self.scope(lines)?,
            Kind::Declare(local) => self.declare_local(local)?,
            Kind::Loop(own) => self.c_loop(own)?,
            Kind::Effect(value) => self.effect_statement(*value)?,
        }
        Ok(())
    }

    fn innermost_loop(&self, span: Span) -> Result<Exits> {
        let outside = || {
            Diagnostic::new(
                span,
                format!("`{}` is outside any loop", self.source.text(span)),
            )
        };
        self.exits.last().copied().ok_or_else(outside)
    }

    fn give_back(&mut self, value: Option<Span>, span: Span) -> Result<()> {
        let name = self.function.name.clone();
        if self.is_bare_block() {
            return Err(Diagnostic::new(span, "a bare block does not return")
                .help("name its results after `live`"));
        }
        let returned = match (value, self.function.result.clone()) {
            (None, None) => None,
            (Some(value), Some(result)) => {
                let parsed = self.parse(value)?;
                Some(self.value(&parsed, parsed.root, Some(&result))?)
            }
            (None, Some(result)) => {
                return Err(Diagnostic::new(
                    span,
                    format!("`{name}` has to return a value of type {result}"),
                ));
            }
            (Some(value), None) => {
                let error = Diagnostic::new(value, format!("`{name}` returns no value"));
                return Err(
                    error.help("give the type of its result after the parameters, as in `-> i32`")
                );
            }
        };
        self.close(End::Return(returned));
        Ok(())
    }

    /// Ends the open block with a jump to `target`, if a block is open.
    fn jump_if_open(&mut self, target: BlockId) {
        if self.current.is_some() {
            self.close(End::Jump(target));
        }
    }

    pub fn new_fork(&mut self) -> Fork {
        Fork {
            then: self.new_block(),
            otherwise: self.new_block(),
        }
    }

    pub fn branch_on(&mut self, condition: Span, fork: Fork) -> Result<()> {
        let parsed = self.parse(condition)?;
        self.branch(&parsed, parsed.root, fork)
    }

    /// Ends the open block with a branch. Where `&&` or `||` guards a load or a call, each side gets a branch of its
    /// own, which is called *short-circuit* or *jumping* code.
    pub fn branch(&mut self, parsed: &Parsed, at: Ref, fork: Fork) -> Result<()> {
        // C makes an `int` of a comparison, which is true just where the comparison is.
        let at = match parsed.tree[at].form {
            Form::Foreign(_, Foreign::Promotion) => parsed.tree[at].args[0],
            _ => at,
        };
        let node = &parsed.tree[at];
        if let Form::Operator(op @ (Op::LogicAnd | Op::LogicOr)) = node.form
            && parsed.has_effect(node.args[1])
        {
            let second = self.new_block();
            let first_fork = match op {
                Op::LogicAnd => Fork {
                    then: second,
                    ..fork
                },
                _ => Fork {
                    otherwise: second,
                    ..fork
                },
            };
            self.nested(node.span, |own| {
                own.branch(parsed, node.args[0], first_fork)
            })?;
            self.start(second);
            return self.nested(node.span, |own| own.branch(parsed, node.args[1], fork));
        }
        let condition = self.condition(parsed, at)?;
        self.close(End::Branch {
            condition,
            then: fork.then,
            otherwise: fork.otherwise,
        });
        Ok(())
    }

    fn if_goto(&mut self, condition: Span, then: Span, otherwise: Option<Span>) -> Result<()> {
        let then = self.labelled(then)?;
        if let Some(otherwise) = otherwise {
            return self.branch_on(
                condition,
                Fork {
                    then,
                    otherwise: self.labelled(otherwise)?,
                },
            );
        }
        let otherwise = self.new_block();
        self.branch_on(condition, Fork { then, otherwise })?;
        self.start(otherwise);
        Ok(())
    }

    fn if_else(
        &mut self,
        condition: Span,
        then: &'a [Line],
        otherwise: Option<&'a [Line]>,
        gives_value: bool,
    ) -> Result<()> {
        let fork = self.new_fork();
        self.branch_on(condition, fork)?;
        self.start(fork.then);
        self.body(then, gives_value && otherwise.is_some())?;
        let Some(otherwise) = otherwise else {
            self.start(fork.otherwise);
            return Ok(());
        };

        let mut join = None;
        if self.current.is_some() {
            let block = self.new_block();
            self.close(End::Jump(block));
            join = Some(block);
        }
        self.start(fork.otherwise);
        self.body(otherwise, gives_value)?;
        if let Some(join) = join {
            self.start(join);
        }
        Ok(())
    }

    fn while_loop(&mut self, condition: Span, body: &'a [Line]) -> Result<()> {
        let header = self.new_block();
        self.start(header);
        let is_endless = self.source.text(condition).trim_matches(['(', ')']) == "true";
        let after = self.new_block();
        if !is_endless {
            self.leave_unless(condition, after)?;
        }
        self.exits.push(Exits {
            after,
            again: header,
        });
        self.body(body, false)?;
        self.exits.pop();
        self.jump_if_open(header);
        if !is_endless || self.is_jumped_to(after, header) {
            self.start(after);
        }
        Ok(())
    }

    /// A loop's test at its top: goes to `after` if `condition` fails, and else on in a new block.
    pub fn leave_unless(&mut self, condition: Span, after: BlockId) -> Result<()> {
        let fork = Fork {
            then: self.new_block(),
            otherwise: after,
        };
        self.branch_on(condition, fork)?;
        self.start(fork.then);
        Ok(())
    }

    /// Whether a block from `first` on, in the order of the text, leads to `target`.
    pub fn is_jumped_to(&self, target: BlockId, first: BlockId) -> bool {
        let later = self.order.iter().rev().take_while(|&&block| block != first);
        later.chain([&first]).any(|&block| {
            self.function.blocks[block]
                .end
                .successors()
                .contains(&target)
        })
    }

    fn for_loop(&mut self, name: Span, start: Span, end: Span, body: &'a [Line]) -> Result<()> {
        let [first, limit] = self.range(start, end)?;
        let ty = self.function.arena.ty(first);
        let text = self.source.text(name);
        super::assignments::check_name(text, name)?;
        let limit = self.fixed(limit, body);
        let counter = self.counter(text, Declared::Value(ty));
        self.emit(Statement::Assign {
            target: counter,
            value: first,
        });

        let header = self.new_block();
        self.start(header);
        let Fork {
            then,
            otherwise: after,
        } = self.new_fork();
        let condition = self.function.arena.apply(Op::Lt, &[counter, limit]);
        self.close(End::Branch {
            condition,
            then,
            otherwise: after,
        });
        self.start(then);

        let again = self.new_block();
        let hidden = self.scope.insert(text.to_owned(), counter);
        self.exits.push(Exits { after, again });
        self.counters.push(counter);
        self.body(body, false)?;
        self.counters.pop();
        self.exits.pop();
        match hidden {
            Some(outer) => self.scope.insert(text.to_owned(), outer),
            None => self.scope.remove(text),
        };

        if self.is_jumped_to(again, then) {
            self.start(again);
        }
        if self.current.is_some() {
            let one = self.function.arena.int(ty, 1);
            let value = self.function.arena.apply(Op::Add, &[counter, one]);
            self.emit(Statement::Assign {
                target: counter,
                value,
            });
            self.close(End::Jump(header));
        }
        self.start(after);
        Ok(())
    }

    /// The two ends of a range, in the type in which they meet.
    fn range(&mut self, start: Span, end: Span) -> Result<[Id; 2]> {
        let mut tree = Tree::default();
        let parsed = self.parse(start)?;
        let low = self.pure_part(&parsed, parsed.root, &mut tree)?;
        let parsed = self.parse(end)?;
        let high = self.pure_part(&parsed, parsed.root, &mut tree)?;
        let ends = self.typed_alike(&tree, [low, high])?;

        let ty = self.function.arena.ty(ends[0]);
        if !ty.scalar.is_int() || ty.is_vector() {
            return Err(Diagnostic::new(
                start.to(end),
                format!("a range is of integers, not of {ty}"),
            ));
        }
        Ok(ends)
    }

    /// A range's end is evaluated once, so it gets a temporary unless nothing in `body` can change it.
    fn fixed(&mut self, limit: Id, body: &[Line]) -> Id {
        let function = &self.function;
        let is_assigned = || self.assigns(body, function.arena.name(limit));
        if function.arena.is_literal(limit) || (function.is_variable(limit) && !is_assigned()) {
            return limit;
        }
        let target = self.temporary(self.function.type_of(limit));
        self.emit(Statement::Assign {
            target,
            value: limit,
        });
        target
    }

    /// Whether `lines` assign `name`, or have a label by which control may come back from where anything did.
    fn assigns(&self, lines: &[Line], name: &str) -> bool {
        lines.iter().any(|line| match &line.kind {
            Kind::Assign(assignment) => self.source.text(assignment.name) == name,
            Kind::If {
                then, otherwise, ..
            } => {
                self.assigns(then, name)
                    || otherwise
                        .as_ref()
                        .is_some_and(|own| self.assigns(own, name))
            }
            Kind::While { body, .. } | Kind::For { body, .. } => self.assigns(body, name),
            Kind::Label(_) | Kind::Number(_) => true,
            _ => false,
        })
    }

    /// The variable for a loop's counter. It gets a name of its own if another variable has the one in the text.
    fn counter(&mut self, name: &str, declared: Declared) -> Var {
        let old = self.old_counters.get(name).copied();
        if let Some(old) = old
            && *self.function.declared(old) == declared
            && !self.counters.contains(&old)
        {
            return old;
        }
        let is_taken =
            old.is_some() || self.assigned.contains(name) || self.declarations.contains_key(name);
        let counter = if is_taken {
            self.function.declare_like(name, declared)
        } else {
            self.function.declare(name, declared)
        };
        self.register(counter);
        self.old_counters.insert(name.to_owned(), counter);
        counter
    }
}
