//! Scheduling: puts a function's operations in order, with a branch around each read that a choice guards.
//!
//! An operation with no read under it cannot fail, so all those come first. For `i < n ? a[i] : 0` that is the
//! comparison; the choice then becomes an `if`, with the read inside. What an arm computes is gone after the branch.

use super::guards::reading;
use crate::ir::{Arena, Id, Op};
use rustc_hash::FxHashSet;

/// A read that several branches share is written in each. The code may grow to this many times the operations.
const MOST_GROWTH: usize = 64;

#[derive(Clone, Copy, Debug)]
pub enum Statement {
    Compute(Id),
    /// Starts the first arm of this choice.
    If(Id),
    /// Ends its first arm, and starts the second.
    Else(Id),
    /// Ends its second arm. The choice has its value from here on.
    End(Id),
}

enum Task {
    /// Makes this node available, and all that it needs in any case.
    Provide(Id),
    /// Its first operand is available; for anything but a choice, all are.
    Operation(Id),
    Branch(Id),
    Write(Statement),
}

struct Scheduler<'a> {
    arena: &'a Arena,
    /// What has a read under it, and has no value here.
    missing: FxHashSet<Id>,
    /// What each open arm has computed.
    arms: Vec<Vec<Id>>,
    tasks: Vec<Task>,
    statements: Vec<Statement>,
}

pub fn schedule(arena: &Arena, results: &[Id]) -> Result<Vec<Statement>, String> {
    let nodes = arena.walk_all(results);
    let missing = reading(arena, &nodes);
    let is_plain_operation = |id: &Id| !arena.args(*id).is_empty() && !missing.contains(id);
    let statements = nodes
        .iter()
        .copied()
        .filter(is_plain_operation)
        .map(Statement::Compute)
        .collect();
    let tasks = results.iter().rev().copied().map(Task::Provide).collect();
    let mut scheduler = Scheduler {
        arena,
        missing,
        arms: Vec::new(),
        tasks,
        statements,
    };
    while let Some(task) = scheduler.tasks.pop() {
        scheduler.run(task);
        if scheduler.statements.len() > MOST_GROWTH * nodes.len() {
            return Err(format!(
                "its guarded reads would make the code more than the limit of {MOST_GROWTH} times as long"
            ));
        }
    }
    Ok(scheduler.statements)
}

impl Scheduler<'_> {
    fn run(&mut self, task: Task) {
        match task {
            Task::Provide(id) => self.plan(self.always_needed(id)),
            Task::Operation(id) if !self.missing.contains(&id) => {}
            Task::Operation(id) => {
                self.tasks.push(Task::Branch(id));
                // What both arms need is computed before the branch.
                if let Some([_, then, otherwise]) = self.arena.as_op(id, Op::Select) {
                    self.plan(self.needed_by_both(then, otherwise));
                }
            }
            Task::Branch(id) => match self.arena.as_op(id, Op::Select) {
                Some([_, then, otherwise])
                    if self.missing.contains(&then) || self.missing.contains(&otherwise) =>
                {
                    self.tasks.extend([
                        Task::Write(Statement::End(id)),
                        Task::Provide(otherwise),
                        Task::Write(Statement::Else(id)),
                        Task::Provide(then),
                        Task::Write(Statement::If(id)),
                    ]);
                }
                _ => self.write(Statement::Compute(id)),
            },
            Task::Write(statement) => self.write(statement),
        }
    }

    fn plan(&mut self, nodes: Vec<Id>) {
        self.tasks
            .extend(nodes.into_iter().rev().map(Task::Operation));
    }

    fn needed_by_both(&self, first: Id, second: Id) -> Vec<Id> {
        let by_second: FxHashSet<Id> = self.always_needed(second).into_iter().collect();
        if by_second.is_empty() {
            return Vec::new();
        }
        let mut needed = self.always_needed(first);
        needed.retain(|id| by_second.contains(id));
        needed
    }

    /// The missing nodes that evaluating `root` reaches past no guard, operands first.
    fn always_needed(&self, root: Id) -> Vec<Id> {
        let mut found = FxHashSet::default();
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            if self.missing.contains(&id) && found.insert(id) {
                match self.arena.as_op(id, Op::Select) {
                    Some([condition, _, _]) => pending.push(condition),
                    None => pending.extend(self.arena.args(id)),
                }
            }
        }
        let mut found: Vec<Id> = found.into_iter().collect();
        found.sort_unstable();
        found
    }

    fn write(&mut self, statement: Statement) {
        self.statements.push(statement);
        if let Statement::Else(_) | Statement::End(_) = statement {
            self.missing.extend(self.arms.pop().unwrap_or_default());
        }
        match statement {
            Statement::If(_) | Statement::Else(_) => self.arms.push(Vec::new()),
            Statement::Compute(id) | Statement::End(id) => {
                self.missing.remove(&id);
                if let Some(arm) = self.arms.last_mut() {
                    arm.push(id);
                }
            }
        }
    }
}
