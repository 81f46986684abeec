//! A program: functions that call each other by name, and the order in which to work on them.

use super::function::Function;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Invariant: each function that one of them calls is here, with the signature that the call expects.
#[derive(Clone, Debug, Default)]
pub struct Program {
    functions: Vec<Rc<Function>>,
    positions: FxHashMap<Rc<str>, usize>,
}

impl Program {
    /// Adds a function, in place of any that has its name.
    pub fn define(&mut self, function: impl Into<Rc<Function>>) {
        let function = function.into();
        match self.positions.get(&function.name) {
            Some(&position) => self.functions[position] = function,
            None => {
                self.positions
                    .insert(function.name.clone(), self.functions.len());
                self.functions.push(function);
            }
        }
    }

    /// In the order in which they were first defined.
    pub fn functions(&self) -> &[Rc<Function>] {
        &self.functions
    }

    pub fn find(&self, name: &str) -> Option<&Rc<Function>> {
        Some(&self.functions[*self.positions.get(name)?])
    }

    /// The function that a call names.
    pub fn callee(&self, name: &str) -> &Rc<Function> {
        self.find(name)
            .expect("a program has each function that it calls")
    }

    /// The functions that `roots` can reach by calls, callees first as far as recursion allows: a postorder of the
    /// call graph.
    pub fn bottom_up(&self, roots: &[Rc<str>]) -> Vec<Rc<str>> {
        enum Task {
            Enter(Rc<str>),
            List(Rc<str>),
        }
        let mut order = Vec::new();
        let mut seen = FxHashSet::default();
        let mut tasks: Vec<Task> = roots.iter().rev().cloned().map(Task::Enter).collect();
        while let Some(task) = tasks.pop() {
            match task {
                Task::List(name) => order.push(name),
                Task::Enter(name) if seen.insert(name.clone()) => {
                    let callees = self.callee(&name).callees();
                    tasks.push(Task::List(name));
                    tasks.extend(callees.into_iter().rev().map(Task::Enter));
                }
                Task::Enter(_) => {}
            }
        }
        order
    }

    pub fn names(&self) -> Vec<Rc<str>> {
        self.functions
            .iter()
            .map(|function| function.name.clone())
            .collect()
    }

    /// The program of only those functions that `roots` can reach.
    pub fn reachable_from(&self, roots: &[Rc<str>]) -> Program {
        let reachable: FxHashSet<Rc<str>> = self.bottom_up(roots).into_iter().collect();
        let mut program = Program::default();
        for function in &self.functions {
            if reachable.contains(&function.name) {
                program.define(function.clone());
            }
        }
        program
    }

    /// All of it in pleat's language.
    pub fn text(&self) -> String {
        let texts: Vec<String> = self
            .functions
            .iter()
            .map(|function| function.text() + "\n")
            .collect();
        texts.join("\n")
    }
}
