//! One sweep: a post-order walk of the expression, which visits each node after its operands.
//!
//! The walk keeps its own stack, with a frame for each node between the root and the present site. So depth costs no
//! recursion, and the walk can stop anywhere and be copied. When a node is replaced, its frame starts again on the
//! new node, and skips the operands that are settled.
//!
//! A part with several uses is rewritten once, in a scope that sees none of the guards around it, since the result has
//! to be right at every use. In `c ? t + 1 : t`, `t` is simplified without knowing `c`. Each use is then *revisited*
//! under its own guards, only to see whether they fix its value.

use super::guards::Guard;
use super::promises::Promises;
use crate::diagnostic::Cancel;
use crate::eval;
use crate::ir::{Id, Ids, Op, Table};
use crate::rewrite::rules::Plan;
use crate::rewrite::workspace::{Site, Workspace};

#[derive(Clone, Debug)]
pub struct Walk {
    pub(super) root: Id,
    pub(super) stack: Vec<Frame>,
    /// The uses of each node when the sweep began.
    input_uses: Table<u32>,
    /// What each shared part of the sweep's input has become.
    pub(super) shared_results: Table<Option<Id>>,
    /// Whether any of those differs from what it was.
    pub(super) has_changed_shared_part: bool,
    promises: Promises,
    is_first_sweep: bool,
    needs_another_sweep: bool,
    cancel: Cancel,
}

/// A node on the way from the root to the present site.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub node: Id,
    /// The node's operands. Those before `next` are done, and stand here as what they became.
    pub operands: Ids,
    pub next: usize,
    pub role: Role,
    pub origin: Origin,
    /// Whether `node` has been rebuilt on the finished operands.
    is_rebuilt: bool,
    /// Whether the frame opened a scope that hides the guards around it.
    has_own_scope: bool,
    /// The guard on the operand at `next`, while its scope is open.
    guard: Option<Guard>,
}

/// Which uses of its node a frame stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// One use.
    Single,
    /// Every use of this part of the sweep's input.
    Shared(Id),
    /// One use of a shared part that is done, in a place where more is known.
    Revisit,
}

/// Where a frame's node comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// The user wrote it, and their promises cover it.
    Promised,
    /// It was there when the sweep began.
    Input,
    /// A step of this sweep made it.
    Rewritten,
}

impl Walk {
    /// The start of the first sweep, over what the user wrote.
    pub fn over_input(work: &mut Workspace, root: Id, cancel: Cancel) -> Walk {
        let mut walk = Walk {
            root,
            stack: Vec::with_capacity(16),
            input_uses: Table::default(),
            shared_results: Table::default(),
            has_changed_shared_part: false,
            promises: Promises::default(),
            is_first_sweep: true,
            needs_another_sweep: false,
            cancel,
        };
        let origin = if Promises::are_made(work) {
            Origin::Promised
        } else {
            Origin::Input
        };
        walk.reset(work, origin);
        walk
    }

    /// Starts a later sweep, over `root`.
    pub fn start_sweep(&mut self, work: &mut Workspace, root: Id) {
        self.root = root;
        self.is_first_sweep = false;
        self.reset(work, Origin::Input);
    }

    fn reset(&mut self, work: &mut Workspace, origin: Origin) {
        work.sweep += 1;
        work.knowledge.refresh();
        work.uses.recount(&work.arena, self.root);

        self.input_uses.clone_from(work.uses.counts());
        self.shared_results.clear();
        self.has_changed_shared_part = false;
        self.stack.clear();
        self.needs_another_sweep = false;
        self.push(work, self.root, Role::Single, origin);
    }

    /// Notes that no sweep will follow.
    pub fn finish(&mut self) {
        self.needs_another_sweep = false;
    }

    /// The whole expression, between two sweeps.
    pub fn root(&self) -> Id {
        self.root
    }

    pub fn depth(&self) -> usize {
        self.stack.len()
    }

    pub fn is_first_sweep(&self) -> bool {
        self.is_first_sweep
    }

    pub fn needs_another_sweep(&self) -> bool {
        self.needs_another_sweep
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_set()
    }

    pub fn is_revisiting(&self) -> bool {
        self.stack
            .last()
            .is_some_and(|frame| frame.role == Role::Revisit)
    }

    /// Walks on to the next node whose operands are done. `None` at the end of the sweep.
    pub fn next_site(&mut self, work: &mut Workspace, plan: &Plan) -> Option<Site> {
        while !self.is_cancelled() {
            let frame = self.stack.last()?;
            if frame.next < frame.operands.len() {
                self.descend(work, plan);
            } else if !frame.is_rebuilt {
                self.rebuild(work);
            } else {
                return Some(self.site());
            }
        }
        None
    }

    fn site(&self) -> Site {
        let frame = self.top();
        let user = match &self.stack[..] {
            [.., user, _] if frame.role == Role::Single => Some(user.node),
            _ => None,
        };
        Site {
            node: frame.node,
            user,
            copies: self.copies(),
        }
    }

    /// How many uses the top frame stands for.
    fn copies(&self) -> u32 {
        match self.top().role {
            Role::Shared(input) => self.input_uses[input],
            Role::Single | Role::Revisit => 1,
        }
    }

    /// Puts `after` at the present site. The walk goes on with its operands.
    pub fn replace_site(&mut self, work: &mut Workspace, after: Id) {
        let copies = self.copies();
        let frame = self.top_mut();
        work.uses.replace(&work.arena, frame.node, after, copies);
        work.knowledge.carry_over(&work.arena, frame.node, after);

        frame.node = after;
        frame.operands = work.arena.operands(after);
        frame.next = 0;
        frame.origin = Origin::Rewritten;
        frame.is_rebuilt = false;
        self.needs_another_sweep = true;
    }

    /// Leaves the node at the present site as it is, and hands it to its user.
    pub fn leave_site(&mut self, work: &mut Workspace) {
        let Some(frame) = self.stack.pop() else {
            return;
        };
        work.settled_in[frame.node] = work.sweep;
        if frame.has_own_scope {
            work.knowledge.leave();
        }

        if let Role::Shared(input) = frame.role {
            // The user takes up this operand again, and finds the result.
            self.shared_results[input] = Some(frame.node);
            self.has_changed_shared_part |= frame.node != input;
        } else if self.stack.is_empty() {
            self.root = frame.node;
        } else {
            self.finish_operand(work, frame.node);
        }
    }

    /// Takes up the next operand of the top frame.
    fn descend(&mut self, work: &mut Workspace, plan: &Plan) {
        let frame = self.top();
        let operand = frame.operands[frame.next];
        let mut origin = frame.origin;
        let is_leaf = work.arena.args(operand).is_empty();
        let is_unmatched_leaf = is_leaf && !plan.matches_leaves;

        let is_constant = is_unmatched_leaf && work.arena.op(operand) == Op::Const;
        let is_settled = origin == Origin::Rewritten && !is_leaf && work.is_settled(operand);
        if is_constant || is_settled {
            return self.finish_operand(work, operand);
        }

        if let Some(guard) = self.next_guard(work) {
            if let Some(value) = work.arena.value(guard.condition) {
                if value.is_true() != guard.truth {
                    // The operand does not matter, and folding its user will drop it.
                    return self.finish_operand(work, operand);
                }
            } else if !work.arena.ty(guard.condition).is_vector() {
                self.enter_guard(work, guard);
            } else if origin == Origin::Promised {
                // A fact is about all lanes, and the promise covers only those that the condition chooses.
                origin = Origin::Input;
            }
        }

        if is_unmatched_leaf {
            self.visit_variable(work, operand, origin);
        } else if origin != Origin::Rewritten && self.input_uses[operand] > 1 {
            self.visit_shared(work, operand, origin);
        } else {
            self.push(work, operand, Role::Single, origin);
        }
    }

    /// The guards that the present site may rely on, innermost first.
    pub fn guards(&self) -> Vec<Guard> {
        let mut guards = Vec::new();
        for frame in self.stack.iter().rev() {
            guards.extend(frame.guard);
            if frame.has_own_scope {
                break;
            }
        }
        guards
    }

    /// The guard on the top frame's next operand.
    fn next_guard(&mut self, work: &Workspace) -> Option<Guard> {
        let frame = self.top();
        let op = work.arena.op(frame.node);
        let of_evaluation = Guard::of_evaluation(op, &frame.operands, frame.next);
        let of_other_side = Guard::of_other_side(&work.arena, op, &frame.operands, frame.next);
        if self.is_first_sweep && of_other_side.is_some() {
            // This sweep states promises, which that guard must not confine. So the next has to use it.
            self.needs_another_sweep = true;
            return of_evaluation;
        }
        of_evaluation.or(of_other_side)
    }

    fn enter_guard(&mut self, work: &mut Workspace, guard: Guard) {
        let frame = self.top_mut();
        if frame.guard.is_none() {
            frame.guard = Some(guard);
            work.knowledge.enter_guarded();
            work.knowledge
                .assume(&work.arena, guard.condition, guard.truth);
        }
    }

    /// A variable is a site only where the facts leave it one value.
    fn visit_variable(&mut self, work: &mut Workspace, variable: Id, origin: Origin) {
        if origin == Origin::Promised {
            Promises::state_of_leaf(work, variable);
        }
        let knowledge = &mut work.knowledge;
        let is_known = knowledge.has_statements()
            && knowledge.facts(&work.arena, variable).constant().is_some();
        // Under a guard, the first sweep lets a law go first: `p && !p` needs no step to `p && !true`.
        let waits = is_known && self.is_first_sweep && knowledge.has_scoped_statements();
        self.needs_another_sweep |= waits;
        if is_known && !waits {
            self.push(work, variable, Role::Single, origin);
        } else {
            self.finish_operand(work, variable);
        }
    }

    fn visit_shared(&mut self, work: &mut Workspace, input: Id, origin: Origin) {
        let Some(result) = self.shared_results[input] else {
            return self.push(work, input, Role::Shared(input), origin);
        };
        if origin == Origin::Promised {
            self.promises.state_again(work, input);
        }
        if work.knowledge.has_scoped_statements() && !work.arena.is_literal(result) {
            self.push(work, result, Role::Revisit, Origin::Rewritten);
        } else {
            self.finish_operand(work, result);
        }
    }

    fn push(&mut self, work: &mut Workspace, node: Id, role: Role, origin: Origin) {
        let has_own_scope = matches!(role, Role::Shared(_)) && work.knowledge.is_in_scope();
        if has_own_scope {
            work.knowledge.enter_shared();
        }
        let operands = work.arena.operands(node);
        let next = if role == Role::Revisit {
            operands.len()
        } else {
            0
        };
        self.stack.push(Frame {
            node,
            operands,
            next,
            role,
            origin,
            is_rebuilt: false,
            has_own_scope,
            guard: None,
        });
    }

    /// Gives the top frame the result of its next operand.
    fn finish_operand(&mut self, work: &mut Workspace, result: Id) {
        let frame = self.top_mut();
        frame.operands[frame.next] = result;
        frame.next += 1;
        if frame.guard.is_some() {
            frame.guard = None;
            work.knowledge.leave();
        }
    }

    /// Rebuilds the top frame's node on its simplified operands.
    fn rebuild(&mut self, work: &mut Workspace) {
        let copies = self.copies();
        let frame = self.top_mut();
        let old = frame.node;
        if work.arena.args(old) != &frame.operands[..] {
            let new = eval::rebuild(&mut work.arena, old, &frame.operands);
            work.uses
                .rebuild(&work.arena, old, &frame.operands, new, copies);
            work.knowledge.carry_over(&work.arena, old, new);
            frame.node = new;
            frame.operands = work.arena.operands(new);
            frame.next = frame.operands.len();
        }
        frame.is_rebuilt = true;

        if frame.origin == Origin::Promised {
            let rebuilt = frame.node;
            self.promises.state(work, old, rebuilt);
        }
    }

    fn top(&self) -> &Frame {
        self.stack.last().expect("the walk is at a site")
    }

    fn top_mut(&mut self) -> &mut Frame {
        self.stack.last_mut().expect("the walk is at a site")
    }
}
