//! Walks an expression from its leaves up, and rewrites each node until nothing applies.
//!
//! The walk keeps its own stack, so it does not recurse on depth, and can stop after any step, be copied and go on.
//! Sweeps repeat until one changes nothing. The first is over what the user wrote, and takes in their promises.

use super::moves::{self, Move};
use super::rules::{RuleId, RuleSet};
use super::uses::Uses;
use super::workspace::{Site, Workspace};
use crate::analysis::Knowledge;
use crate::diagnostic::Cancel;
use crate::eval::{self, Hazard};
use crate::ir::{Arena, Assumption, Assumptions, Id, Ids, Op, Scalar, Table};
use crate::rule::View;
use crate::syntax::Place;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

/// How many of the latest steps are kept, to name the rules of a loop.
const STEPS_REMEMBERED: usize = 256;
const MOST_HAZARDS: usize = 10;
/// Just under a power of two: past that, the tables would double and no longer fit in 4 GB.
pub const MOST_NODES_MADE: usize = 16_000_000;

#[derive(Clone, Debug)]
pub struct Engine {
    pub work: Workspace,
    cancel: Cancel,
    root: Id,
    stack: Vec<Frame>,
    pass: usize,
    pub stays_in_main_pass: bool,
    /// The uses of each node when the sweep began.
    input_uses: Table<u32>,
    /// What each shared part of the sweep's input has become.
    results: Table<Option<Id>>,
    /// Each operation that the user wrote, on its simplified operands.
    promised: Table<Option<Id>>,
    is_over_written: bool,
    needs_sweep: bool,
    earlier_roots: Vec<Visit>,
    pub steps: usize,
    pub most_nodes: usize,
    pub is_out_of_room: bool,
    latest_rules: VecDeque<RuleId>,
    /// The cheapest node of each cycle, where rewriting stops.
    frozen: FxHashSet<Id>,
    /// The rules that were found to undo each other.
    pub looping: BTreeSet<RuleId>,
    /// The first operations whose folding met something that C leaves undefined.
    pub hazards: Vec<(Id, Hazard)>,
}

/// A node that rewriting passed through.
#[derive(Clone, Copy, Debug)]
struct Visit {
    node: Id,
    operations: i64,
    step: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// It stands for one use of its node.
    Single,
    /// It stands for every use of this part of the input, and so relies on no guard around it.
    Shared(Id),
    /// One use of a shared part that is done, in a place where more is known.
    Revisit,
}

#[derive(Clone, Debug)]
struct Frame {
    node: Id,
    /// The node's operands; those before `next` are done.
    args: Ids,
    next: usize,
    role: Role,
    /// Whether the node is still the one of the sweep's input.
    is_input: bool,
    is_promised: bool,
    is_ready: bool,
    has_own_scope: bool,
    /// Whether the scope of the operand at `next` is open.
    is_in_guard: bool,
    visits: SmallVec<[Visit; 2]>,
}

impl Engine {
    pub fn new(
        arena: Arena,
        root: Id,
        knowledge: Knowledge,
        assumptions: Assumptions,
        cancel: Cancel,
    ) -> Engine {
        let assumptions = assumptions.implied();
        let work = Workspace {
            arena,
            knowledge,
            uses: Uses::default(),
            costs: super::Costs::OPERATIONS,
            case_rules: None,
            assumptions,
            explains: false,
            settled_in: Table::default(),
            sweep: 0,
            postulates: None,
        };
        let mut engine = Engine {
            work,
            cancel,
            root,
            stack: Vec::with_capacity(8),
            pass: 0,
            stays_in_main_pass: false,
            input_uses: Table::default(),
            results: Table::default(),
            promised: Table::default(),
            is_over_written: true,
            needs_sweep: false,
            earlier_roots: Vec::new(),
            steps: 0,
            most_nodes: MOST_NODES_MADE,
            is_out_of_room: false,
            latest_rules: VecDeque::with_capacity(32),
            frozen: FxHashSet::default(),
            looping: BTreeSet::new(),
            hazards: Vec::new(),
        };
        engine.start_sweep();
        engine
    }

    /// Starts a sweep over `root`, which equals the expression so far. It is not the user's, so it promises nothing new.
    pub fn restart(&mut self, root: Id) {
        (self.root, self.pass, self.is_over_written) = (root, 0, false);
        self.earlier_roots.clear();
        self.start_sweep();
    }

    pub fn forget_steps(&mut self) {
        self.steps = 0;
        self.latest_rules.clear();
        self.frozen.clear();
        self.looping.clear();
        self.hazards.clear();
    }

    fn start_sweep(&mut self) {
        let work = &mut self.work;
        work.sweep += 1;
        work.knowledge.refresh();
        work.uses = Uses::of(&work.arena, self.root);
        self.input_uses.clone_from(work.uses.counts());
        self.results.clear();
        self.stack.clear();
        self.needs_sweep = false;
        let is_promised = self.is_over_written
            && !work
                .assumptions
                .without(Assumption::NoSignedZero)
                .is_empty();
        self.push(self.root, Role::Single, true, is_promised);
    }

    /// The optimizer's next move, which is not made yet.
    pub fn next_move(&mut self, rules: &RuleSet) -> Option<Move> {
        loop {
            while let Some(site) = self.next_site(rules) {
                let found = match self.stack.last().map(|frame| frame.role) {
                    _ if !self.frozen.is_empty() && self.frozen.contains(&site.node) => None,
                    Some(Role::Revisit) => moves::by_facts(&mut self.work, rules, site, self.pass),
                    _ => moves::first(&mut self.work, rules, site, self.pass),
                };
                // After a change, each node above it is made anew.
                let still_to_make = if found.is_some() || self.needs_sweep {
                    self.stack.len()
                } else {
                    0
                };
                if self.work.arena.size() + still_to_make > self.most_nodes {
                    self.is_out_of_room = true;
                    return None;
                }
                if found.is_some() {
                    return found;
                }
                self.leave_site();
            }
            if self.cancel.is_set() || !self.continue_after_sweep(rules) {
                return None;
            }
        }
    }

    /// Every move at the present site.
    pub fn all_moves(&mut self, rules: &RuleSet, site: Site) -> Vec<Move> {
        match self.stack.last().map(|frame| frame.role) {
            Some(Role::Revisit) => moves::by_facts(&mut self.work, rules, site, 0)
                .into_iter()
                .collect(),
            _ => moves::all(&mut self.work, rules, site),
        }
    }

    /// Starts the next sweep, of this pass or of the next, if there is one to make.
    fn continue_after_sweep(&mut self, rules: &RuleSet) -> bool {
        let has_learnt = self.is_over_written && self.work.knowledge.has_statements();
        let visit = self.visit(self.root);
        let repeated = self
            .earlier_roots
            .iter()
            .find(|earlier| earlier.node == visit.node && earlier.step < visit.step)
            .copied();
        if let Some(earlier) = repeated {
            self.looping.extend(self.rules_since(earlier.step));
        }
        self.earlier_roots.push(visit);
        if repeated.is_some() || !(self.needs_sweep || has_learnt) {
            self.needs_sweep = false;
            if self.stays_in_main_pass || self.pass + 1 >= rules.plan().ordinary_passes() {
                self.earlier_roots.clear();
                return false;
            }
            self.pass += 1;
            self.earlier_roots.clear();
        }
        self.is_over_written = false;
        self.start_sweep();
        true
    }

    /// Walks on to the next node whose operands are done. `None` at the end of the sweep.
    pub fn next_site(&mut self, rules: &RuleSet) -> Option<Site> {
        loop {
            let frame = self.stack.last().filter(|_| !self.cancel.is_set())?;
            if frame.next < frame.args.len() {
                self.descend(rules);
            } else if !frame.is_ready {
                self.gather_operands();
            } else {
                let user = self
                    .stack
                    .iter()
                    .rev()
                    .nth(1)
                    .filter(|_| frame.role == Role::Single)
                    .map(|user| user.node);
                return Some(Site {
                    node: frame.node,
                    user,
                    copies: self.copies(frame),
                });
            }
        }
    }

    fn copies(&self, frame: &Frame) -> u32 {
        if let Role::Shared(input) = frame.role {
            self.input_uses[input]
        } else {
            1
        }
    }

    /// Makes a move at the present site.
    pub fn apply(&mut self, made: &Move) {
        let Some(mut frame) = self.stack.pop() else {
            return;
        };
        let (before, after, copies) = (frame.node, made.proposal.after, self.copies(&frame));
        frame.visits.push(self.visit(before));
        let hazard = made
            .proposal
            .hazard
            .filter(|hazard| hazard.warning().is_some() && self.hazards.len() < MOST_HAZARDS);
        self.hazards.extend(hazard.map(|hazard| (before, hazard)));
        let work = &mut self.work;
        work.uses.replace(&work.arena, before, after, copies);
        work.knowledge.carry_over(&work.arena, before, after);
        (frame.node, frame.args, frame.next) = (after, work.arena.operands(after), 0);
        (frame.is_input, frame.is_promised, frame.is_ready) = (false, false, false);
        self.stack.push(frame);
        if self.latest_rules.len() == STEPS_REMEMBERED {
            self.latest_rules.pop_front();
        }
        self.latest_rules.push_back(made.rule);
        self.steps += 1;
        self.needs_sweep = true;
    }

    /// Leaves the node at the present site as it is.
    pub fn leave_site(&mut self) {
        let Some(frame) = self.stack.pop() else {
            return;
        };
        self.work.settled_in[frame.node] = self.work.sweep;
        if frame.has_own_scope {
            self.work.knowledge.leave();
        }
        match frame.role {
            Role::Shared(input) => self.results[input] = Some(frame.node),
            _ if self.stack.is_empty() => self.root = frame.node,
            _ => self.finish_operand(frame.node),
        }
    }

    fn push(&mut self, node: Id, role: Role, is_input: bool, is_promised: bool) {
        let has_own_scope = matches!(role, Role::Shared(_)) && self.work.knowledge.is_in_scope();
        if has_own_scope {
            self.work.knowledge.enter_shared();
        }
        let args = self.work.arena.operands(node);
        let next = if role == Role::Revisit { args.len() } else { 0 };
        self.stack.push(Frame {
            node,
            args,
            next,
            role,
            is_input,
            is_promised,
            is_ready: false,
            has_own_scope,
            is_in_guard: false,
            visits: SmallVec::new(),
        });
    }

    fn finish_operand(&mut self, result: Id) {
        let Some(frame) = self.stack.last_mut() else {
            return;
        };
        frame.args[frame.next] = result;
        frame.next += 1;
        if std::mem::take(&mut frame.is_in_guard) {
            self.work.knowledge.leave();
        }
    }

    /// Takes up the next operand of the top frame.
    fn descend(&mut self, rules: &RuleSet) {
        let Some(frame) = self.stack.last_mut() else {
            return;
        };
        let (work, operand, is_input) = (&mut self.work, frame.args[frame.next], frame.is_input);
        let (op, is_leaf) = (
            work.arena.op(frame.node),
            work.arena.args(operand).is_empty(),
        );
        let is_constant = work.arena.op(operand) == Op::Const && !rules.plan().matches_leaves;
        if is_constant || (!is_input && !is_leaf && work.is_settled(operand)) {
            return self.finish_operand(operand);
        }
        let view = View::of(op).op;
        let is_logic =
            matches!(view, Op::And | Op::Or) && work.arena.scalar(operand) == Scalar::Bool;
        // Each side of `&` or `|` matters only where the other has not decided. But both are evaluated, so their
        // promises hold outside any such guard, and the sweep that takes those in has to do without.
        self.needs_sweep |= is_logic && self.is_over_written;
        let by_value =
            (is_logic && !self.is_over_written).then(|| (1 - frame.next, view == Op::And));
        let guard = op.guard_of(frame.next).map(|truth| (0, truth)).or(by_value);
        let mut is_promised = frame.is_promised;
        if let Some((position, truth)) = guard {
            let condition = frame.args[position];
            match work.arena.value(condition) {
                Some(value) if value.is_true() != truth => return self.finish_operand(operand),
                Some(_) => {}
                // A lane's condition says nothing of the other lanes.
                None if work.arena.ty(condition).is_vector() => is_promised = false,
                None if frame.is_in_guard => {}
                None => {
                    work.knowledge.enter_guarded();
                    work.knowledge.assume(&work.arena, condition, truth);
                    frame.is_in_guard = true;
                }
            }
        }
        if is_leaf && !rules.plan().matches_leaves {
            if is_promised {
                work.knowledge
                    .promise(&work.arena, operand, work.assumptions);
            }
            if !work.knowledge.has_statements()
                || work
                    .knowledge
                    .facts(&work.arena, operand)
                    .constant()
                    .is_none()
            {
                return self.finish_operand(operand);
            }
        }
        let is_shared =
            is_input && self.input_uses[operand] > 1 && (!is_leaf || rules.plan().matches_leaves);
        match self.results[operand] {
            _ if !is_shared => self.push(operand, Role::Single, is_input, is_promised),
            None => self.push(operand, Role::Shared(operand), true, is_promised),
            Some(result) => {
                if is_promised {
                    self.renew_promises(operand);
                }
                if self.work.knowledge.has_scoped_statements()
                    && !self.work.arena.is_literal(result)
                {
                    self.push(result, Role::Revisit, false, false);
                } else {
                    self.finish_operand(result);
                }
            }
        }
    }

    /// States the promises of the shared part `input` where it is used, as far as a fixed amount of work goes.
    fn renew_promises(&mut self, input: Id) {
        const MOST_NODES: usize = 32;
        let work = &mut self.work;
        let (mut reached, mut at): (SmallVec<[Id; MOST_NODES]>, _) =
            (smallvec::smallvec![input], 0);
        while let Some(&id) = reached.get(at).filter(|_| reached.len() < MOST_NODES) {
            let unguarded = work
                .arena
                .args(id)
                .iter()
                .enumerate()
                .filter(|&(position, _)| work.arena.op(id).guard_of(position).is_none());
            reached.extend(
                unguarded
                    .map(|(_, &arg)| arg)
                    .filter(|&arg| work.arena.op(arg) != Op::Const)
                    .take(MOST_NODES),
            );
            at += 1;
        }
        for &id in reached.iter().rev() {
            if let Some(promised) = if work.arena.op(id) == Op::Var {
                Some(id)
            } else {
                self.promised[id]
            } {
                work.knowledge
                    .promise(&work.arena, promised, work.assumptions);
            }
        }
    }

    /// Rebuilds the top frame's node on its simplified operands.
    fn gather_operands(&mut self) {
        let copies = self.stack.last().map_or(1, |frame| self.copies(frame));
        let Some(frame) = self.stack.last_mut() else {
            return;
        };
        let (old, work) = (frame.node, &mut self.work);
        if work.arena.args(old) != &frame.args[..] {
            frame.node = eval::rebuild(&mut work.arena, old, &frame.args);
            work.uses
                .rebuild(&work.arena, old, &frame.args, frame.node, copies);
            work.knowledge.carry_over(&work.arena, old, frame.node);
            frame.args = work.arena.operands(frame.node);
            frame.next = frame.args.len();
        }
        if frame.is_promised {
            work.knowledge
                .promise(&work.arena, frame.node, work.assumptions);
            self.promised[old] = Some(frame.node);
        }
        frame.is_ready = true;
        let recent = &frame.visits[frame.visits.len().saturating_sub(STEPS_REMEMBERED)..];
        if let Some(start) = recent.iter().position(|visit| visit.node == frame.node) {
            self.frozen.extend(
                recent[start..]
                    .iter()
                    .min_by_key(|visit| visit.operations)
                    .map(|visit| visit.node),
            );
            let since = recent[start].step;
            self.looping.extend(self.rules_since(since));
        }
    }

    fn visit(&self, node: Id) -> Visit {
        Visit {
            node,
            operations: self.work.uses.operations(),
            step: self.steps,
        }
    }

    /// The rules of the latest steps, from step number `step` on.
    pub fn rules_since(&self, step: usize) -> Vec<RuleId> {
        self.latest_rules
            .iter()
            .rev()
            .take(self.steps - step)
            .copied()
            .collect()
    }

    /// The operand positions that lead to the present site, as the expression is written.
    pub fn path(&self) -> Rc<[u32]> {
        let users = self.stack.iter().take(self.stack.len().saturating_sub(1));
        users
            .filter(|frame| !self.work.arena.op(frame.node).is_invisible())
            .map(|frame| frame.next as u32)
            .collect()
    }

    /// The whole expression now.
    pub fn whole(&mut self) -> Id {
        self.context(None, usize::MAX).0
    }

    /// The expression `levels` above the present site with `replacement` there, the node that then stands at the
    /// site, and its place. A shared part stands in several, and has none.
    pub fn context(&mut self, replacement: Option<Id>, levels: usize) -> (Id, Id, Option<Place>) {
        let arena = &mut self.work.arena;
        // Parts of the input that the sweep has not reached already count as using what a shared part became.
        let mut current = FxHashMap::<Id, Id>::default();
        let (mut below, mut marked, mut place) = (None, None, None);
        for (depth, frame) in self
            .stack
            .iter()
            .rev()
            .enumerate()
            .take(levels.saturating_add(1))
        {
            let mut args = frame.args.clone();
            for (position, arg) in args.iter_mut().enumerate().skip(frame.next) {
                *arg = match below {
                    Some(below) if position == frame.next => below,
                    _ if frame.is_input => {
                        brought_up_to_date(arena, *arg, &self.results, &mut current)
                    }
                    _ => *arg,
                };
            }
            let node = replacement
                .filter(|_| depth == 0)
                .unwrap_or_else(|| eval::rebuild(arena, frame.node, &args));
            if depth == 0
                || (place.is_none()
                    && arena.op(frame.node).is_invisible()
                    && arena.is_literal(node))
            {
                marked = Some((node, matches!(frame.role, Role::Shared(_))));
            } else if place.is_none() {
                place = Some((node, frame.next));
            }
            if let Role::Shared(input) = frame.role {
                current.insert(input, node);
            }
            below = Some(node);
        }
        let (marked, is_shared) = marked.unwrap_or((self.root, false));
        (
            below.unwrap_or(self.root),
            marked,
            (!is_shared).then_some(place),
        )
    }
}

fn brought_up_to_date(
    arena: &mut Arena,
    root: Id,
    results: &Table<Option<Id>>,
    current: &mut FxHashMap<Id, Id>,
) -> Id {
    for id in arena.walk_until(&[root], |id| {
        results[id].is_some() || current.contains_key(&id)
    }) {
        let args: Ids = arena
            .args(id)
            .iter()
            .map(|&arg| results[arg].unwrap_or_else(|| current[&arg]))
            .collect();
        current.insert(id, eval::rebuild(arena, id, &args));
    }
    results[root].unwrap_or_else(|| current[&root])
}
