//! Takes the loads and calls out of an expression, from left to right, and leaves a pure one over their results.
//!
//! `a[i] + f(x)` becomes `t1 = a[i]; t2 = f(x)`, and then `t1 + t2`.
//!
//! Invariant: a load or a call runs only where C would run it. One behind `&&`, `||` or `?` gets a block of its own.

use super::c_lowering::{is_assignment, macro_value};
use super::lowering::Lowering;
use super::parser::{DEEPEST_NESTING, parse_expression};
use crate::diagnostic::{Diagnostic, Result, Span, counted};
use crate::ir::{Declared, Id, Ids, Op, Scalar, Type};
use crate::program::block::{End, Statement, Var};
use crate::syntax::{Dialect, Foreign, Form, Ref, Symbol, Tree};
use crate::typing::{CFunction, function_names, is_built_in};
use rustc_hash::FxHashMap;

/// An expression as it was written.
pub(super) struct Parsed {
    pub tree: Tree,
    pub root: Ref,
    /// For each node, whether a load, a call or an assignment is under it.
    effects: Vec<bool>,
}

impl Parsed {
    pub fn has_effect(&self, at: Ref) -> bool {
        self.effects[at.index()]
    }
}

/// An element of an array.
pub(super) struct Place {
    pub address: Id,
    pub element: Declared,
}

impl<'a> Lowering<'a> {
    pub fn parse(&mut self, span: Span) -> Result<Parsed> {
        let mut tree = Tree::default();
        let root = parse_expression(self.code, self.source.dialect, span, &mut tree)?;
        let mut effects: Vec<bool> = Vec::with_capacity(tree.size());
        let mut uses = vec![0; tree.size()];
        uses[root.index()] = 1;
        for at in tree.refs() {
            let node = &tree[at];
            let is_effect = self.element_type(&tree, at).is_some()
                || self.callee(&tree, at).is_some()
                || is_assignment(&tree, at);
            effects.push(is_effect || node.args.iter().any(|arg| effects[arg.index()]));
            for arg in &node.args {
                uses[arg.index()] += 1;
            }
        }
        if let Some(at) = tree
            .refs()
            .find(|at| effects[at.index()] && (uses[at.index()] != 1 || !tree[root].is_verbatim))
        {
            let error = Diagnostic::new(
                tree[at].span,
                "an expression with `let` cannot load or call",
            );
            return Err(error.help("give the load or the call a statement of its own"));
        }
        Ok(Parsed {
            tree,
            root,
            effects,
        })
    }

    /// The name as the text has it, with the dots that were hidden from the parser.
    fn written_name<'t>(&self, tree: &'t Tree, symbol: Symbol, span: Span) -> &'t str
    where
        'a: 't,
    {
        let name = tree.name(symbol);
        let written = self.source.text(span).trim_start_matches(['(', ' ', '\n']);
        written
            .get(..name.len())
            .filter(|own| own.replace('.', "_") == name)
            .unwrap_or(name)
    }

    /// The function of the program that is called at `at`, if one is.
    pub fn callee<'t>(&self, tree: &'t Tree, at: Ref) -> Option<&'t str>
    where
        'a: 't,
    {
        let symbol = tree[at].form.callee()?;
        let name = self.written_name(tree, symbol, tree[at].span);
        self.surroundings.signatures.get(name).map(|_| name)
    }

    /// The type of what is loaded at `at`, if that is a subscript of an array and not of a vector.
    fn element_type(&self, tree: &Tree, at: Ref) -> Option<Declared> {
        if !matches!(tree[at].form, Form::Subscript) {
            return None;
        }
        let base = tree[at].args[0];
        let declared = match tree[base].form {
            Form::Name(symbol) => {
                self.type_if_subscripted(self.written_name(tree, symbol, tree[base].span))?
            }
            Form::Call(_) | Form::Foreign(_, Foreign::Call(_)) => self.surroundings.signatures
                [self.callee(tree, base)?]
            .result
            .clone()?,
            _ => self.element_type_within_limit(tree, base)?,
        };
        match declared {
            Declared::Array(element) => Some((*element).clone()),
            _ => None,
        }
    }

    /// The same for the base of a subscript. No type has more dimensions than the limit on nesting.
    fn element_type_within_limit(&self, tree: &Tree, at: Ref) -> Option<Declared> {
        let bases = std::iter::successors(Some(at), |&own| {
            matches!(tree[own].form, Form::Subscript).then(|| tree[own].args[0])
        });
        if bases.take(DEEPEST_NESTING + 1).count() > DEEPEST_NESTING {
            return None;
        }
        self.element_type(tree, at)
    }

    /// The type of a name before `[`. An input of a bare block that was not declared is an array of `i32`.
    fn type_if_subscripted(&self, name: &str) -> Option<Declared> {
        if let Some(&variable) = self.scope.get(name) {
            return Some(self.function.declared(variable).clone());
        }
        if !self.is_bare_block() {
            return None;
        }
        let declared = self.surroundings.declarations.get(name).cloned();
        declared.or(Some(Declared::Array(
            Declared::Value(Scalar::I32.into()).into(),
        )))
    }

    /// Does `work` one level deeper.
    pub fn nested<T>(
        &mut self,
        span: Span,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == DEEPEST_NESTING {
            let message = format!(
                "loads, calls and their guards may nest {DEEPEST_NESTING} levels, and these pass that limit"
            );
            return Err(Diagnostic::new(span, message));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Emits the loads and calls under `root`, and adds what is left of it to `pure`.
    pub fn pure_part(&mut self, parsed: &Parsed, root: Ref, pure: &mut Tree) -> Result<Ref> {
        enum Task {
            Enter(Ref),
            Copy(Ref),
        }
        let tree = &parsed.tree;
        let mut copies = FxHashMap::<Ref, Ref>::default();
        let mut tasks = vec![Task::Enter(root)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter(at) if copies.contains_key(&at) => {}
                Task::Enter(at) => {
                    match self.nested(tree[at].span, |own| own.effect(parsed, at))? {
                        Some(result) => {
                            copies.insert(at, self.leaf(result, tree[at].span, pure));
                        }
                        None => {
                            tasks.push(Task::Copy(at));
                            tasks.extend(tree[at].args.iter().rev().map(|&arg| Task::Enter(arg)));
                        }
                    }
                }
                Task::Copy(at) => {
                    let args: Vec<Ref> = tree[at].args.iter().map(|arg| copies[arg]).collect();
                    copies.insert(at, self.copy_node(tree, at, &args, pure)?);
                }
            }
        }
        Ok(copies[&root])
    }

    fn copy_node(&mut self, tree: &Tree, at: Ref, args: &[Ref], pure: &mut Tree) -> Result<Ref> {
        let span = tree[at].span;
        if let Some(formula) = self.surroundings.formulas.called_at(tree, at) {
            if let Some(free) = formula.free_variable() {
                let error = Diagnostic::new(
                    span,
                    format!(
                        "`{}` uses the variable `{free}` of the prompt",
                        formula.name
                    ),
                );
                return Err(error.help("make that a parameter, to call it in a program"));
            }
            self.function.expanded.push(formula.text.clone());
            return formula.instantiate(pure, args, span);
        }
        let is_c = self.source.dialect == Dialect::C;
        let is_known = |name: &str| is_built_in(name) || (is_c && CFunction::named(name).is_some());
        match tree[at].form {
            Form::Name(symbol) if is_c && !self.scope.contains_key(tree.name(symbol)) => {
                match macro_value(tree, symbol) {
                    Some(literal) => Ok(pure.push(Form::Literal(literal.clone()), &[], span)),
                    None => Err(self.undeclared(tree.name(symbol), span)),
                }
            }
            Form::Name(symbol) => self.name(self.written_name(tree, symbol, span), span, pure),
            Form::Call(symbol) | Form::Foreign(_, Foreign::Call(symbol))
                if !is_known(tree.name(symbol)) =>
            {
                let name = self.written_name(tree, symbol, span);
                self.missing_callee = Some(name.to_owned());
                let own_names = self.surroundings.signatures.keys().cloned();
                let known = own_names.chain(function_names().map(|own| own.to_string()));
                Err(Diagnostic::new(span, format!("unknown function `{name}`"))
                    .suggest(name, known))
            }
            Form::Recurrence(_) => Err(Diagnostic::new(
                span,
                "a program has loops, and no recurrences",
            )),
            ref form => Ok(pure.push_foreign(form, tree, args, span)),
        }
    }

    /// If the node at `at` needs statements, emits them and returns the variable that has its value.
    fn effect(&mut self, parsed: &Parsed, at: Ref) -> Result<Option<Var>> {
        if !parsed.has_effect(at) {
            return Ok(None);
        }
        let node = &parsed.tree[at];
        let guards_effect = node.args.iter().skip(1).any(|&arg| parsed.has_effect(arg));
        let is_select = match node.form {
            Form::Foreign(_, Foreign::SizeOf) => {
                let error = Diagnostic::new(node.span, "here `sizeof` takes a type or a variable");
                return Err(error.help("write the type, as in `sizeof(int)`"));
            }
            Form::Operator(op) | Form::Foreign(_, Foreign::Operator(op)) => op == Op::Select,
            Form::Call(symbol) | Form::Foreign(_, Foreign::Call(symbol)) => {
                parsed.tree.name(symbol) == Op::Select.spelling() && node.args.len() == 3
            }
            _ => false,
        };

        let result = if let Some(name) = self.callee(&parsed.tree, at) {
            let has_none = || Diagnostic::new(node.span, format!("`{name}` returns no value"));
            self.call(parsed, at)?.ok_or_else(has_none)?
        } else if self.element_type(&parsed.tree, at).is_some() {
            let Place { address, element } = self.address(parsed, at)?;
            let target = self.temporary(element);
            self.emit(Statement::Load { target, address });
            target
        } else if is_assignment(&parsed.tree, at) {
            self.assignment_value(parsed, at)?
        } else if guards_effect && is_select {
            self.guarded_choice(parsed, at)?
        } else if guards_effect && matches!(node.form, Form::Operator(Op::LogicAnd | Op::LogicOr)) {
            self.guarded_logic(parsed, at)?
        } else {
            return Ok(None);
        };
        Ok(Some(result))
    }

    /// The element that the subscript at `at` names.
    pub fn address(&mut self, parsed: &Parsed, at: Ref) -> Result<Place> {
        let node = &parsed.tree[at];
        let base = &parsed.tree[node.args[0]];
        if let Form::Name(symbol) = base.form
            && let name = self.written_name(&parsed.tree, symbol, base.span)
            && !self.scope.contains_key(name)
            && let Some(declared) = self.type_if_subscripted(name)
        {
            self.input(name, &declared, base.span)?;
        }
        let array = self.value(parsed, node.args[0], None)?;
        let Declared::Array(element) = self.function.type_of(array) else {
            let error = Diagnostic::new(
                base.span,
                "only an array has elements that can be stored or pointed at",
            );
            return Err(error.help("an array has a type like `i32[]`"));
        };
        let [_, index] = node.args[..] else {
            let error = Diagnostic::new(node.span, "an array of a program takes one index");
            return Err(error.help("lay the rows end to end, and write `a[i * n + j]`"));
        };
        let index = self.integer(parsed, index, "an index")?;
        let address = self
            .function
            .arena
            .node(Op::Index, Type::AGGREGATE, &[array, index]);
        Ok(Place {
            address,
            element: (*element).clone(),
        })
    }

    /// Emits the call at `at`, and returns the variable for its result if it has one.
    pub fn call(&mut self, parsed: &Parsed, at: Ref) -> Result<Option<Var>> {
        let node = &parsed.tree[at];
        let name = self
            .callee(&parsed.tree, at)
            .expect("the caller has seen a call here");
        let signature = &self.surroundings.signatures[name];
        if node.args.len() != signature.parameters.len() {
            let wanted = counted(signature.parameters.len(), "argument");
            return Err(Diagnostic::new(
                node.span,
                format!("`{name}` takes {wanted}, not {}", node.args.len()),
            ));
        }
        let mut arguments = Ids::new();
        for (&arg, parameter) in node.args.iter().zip(&signature.parameters) {
            arguments.push(self.value(parsed, arg, Some(parameter))?);
        }
        let target = signature
            .result
            .clone()
            .map(|result| self.temporary(result));
        self.emit(Statement::Call {
            target,
            callee: name.into(),
            arguments,
        });
        Ok(target)
    }

    /// `c ? a[i] : 0` becomes `if c { t1 = a[i]; t2 = t1 } else { t2 = 0 }`.
    fn guarded_choice(&mut self, parsed: &Parsed, at: Ref) -> Result<Var> {
        let args = &parsed.tree[at].args;
        let fork = self.new_fork();
        let join = self.new_block();
        self.branch(parsed, args[0], fork)?;

        // The two arms decide the type together, so neither can assign the result before both are read.
        let mut pure = Tree::default();
        self.start(fork.then);
        let first = self.pure_part(parsed, args[1], &mut pure)?;
        let first_block = self.open_block();
        self.close(End::Jump(join));
        self.start(fork.otherwise);
        let second = self.pure_part(parsed, args[2], &mut pure)?;
        let second_block = self.open_block();
        self.start(join);

        let values = self.typed_alike(&pure, [first, second])?;
        let target = self.temporary(self.function.type_of(values[0]));
        for (block, value) in [first_block, second_block].into_iter().zip(values) {
            self.function
                .append(block, Statement::Assign { target, value });
        }
        Ok(target)
    }

    /// `p && a[i] > 0` as a value: a branch on it, with `true` on one side and `false` on the other.
    fn guarded_logic(&mut self, parsed: &Parsed, at: Ref) -> Result<Var> {
        let fork = self.new_fork();
        let join = self.new_block();
        self.branch(parsed, at, fork)?;
        let target = self.temporary(Declared::Value(Type::BOOL));

        self.start(fork.then);
        let value = self.function.arena.int(Type::BOOL, 1);
        self.emit(Statement::Assign { target, value });
        self.close(End::Jump(join));
        self.start(fork.otherwise);
        let value = self.function.arena.int(Type::BOOL, 0);
        self.emit(Statement::Assign { target, value });
        self.start(join);
        Ok(target)
    }
}
