//! The expression optimizer on each statement, with what the rest of the program says about it.
//!
//! It gets two kinds of help. The conditions of the branches above become its `given` facts. And it may *look through*
//! variables to their definitions: after `t = x + 1`, it sees `t - x` as `x + 1 - x`. What is left of a definition in
//! the result gets its name back, and the result is taken only if it saves work, counting the definitions that it frees.
//!
//! Invariant: an assumption such as `no-overflow` is a promise about what the user wrote, so it is used once, on each
//! statement as it stands, before any other pass has moved or rewritten it.

use super::log::Rewrites;
use super::numbering::canonical;
use super::work::{Work, some_of};
use crate::eval::substitute;
use crate::ir::{Arena, Assumptions, Id, Ids, Op, Table, Type};
use crate::program::block::{End, Site, Statement, Var};
use crate::program::facts::{Guard, Guards};
use crate::program::function::{Function, copy_with_names, keep_bases};
use crate::program::graph::Shape;
use crate::program::ssa::{Definitions, Expansion, Reach, count_reads};
use crate::rewrite::{self, Detail, Problem, Trace};
use crate::syntax::print;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The most steps of the expression optimizer that are kept for one statement.
const MOST_REWRITES: usize = 64;

struct Context {
    shape: Shape,
    guards: Guards,
    definitions: Definitions,
    readers: Table<usize>,
}

/// One expression of a statement, as the optimizer is to see it.
struct Question {
    site: Site,
    /// Its position among the statement's operands.
    number: usize,
    old: Id,
    expansion: Expansion,
    guards: Vec<Guard>,
    facts: Ids,
    assumptions: Assumptions,
}

/// An expression to put in the place of the old one.
#[derive(Clone, Copy)]
pub struct Form {
    root: Id,
    /// How many of the optimizer's steps lead to it, at most.
    steps: usize,
}

/// The forms of each expression that the optimizer has been given, by its facts and assumptions.
pub type Memo = FxHashMap<(Id, Ids, Assumptions), Rc<[Form]>>;

impl Context {
    fn of(function: &Function) -> Context {
        let shape = Shape::of(function);
        Context {
            guards: Guards::of(function, &shape.graph, &shape.dominators),
            definitions: Definitions::of(function),
            readers: count_reads(function),
            shape,
        }
    }

    /// Each operand of the function, by its place and its position there.
    fn operands(&self, function: &Function) -> Vec<(Site, usize)> {
        let sites = self
            .shape
            .graph
            .order
            .iter()
            .flat_map(|&block| function.sites(block));
        sites
            .flat_map(|site| (0..function.operands(site).len()).map(move |number| (site, number)))
            .collect()
    }
}

pub fn run(work: &mut Work) {
    let mut context = Context::of(&work.function);
    for (site, number) in context.operands(&work.function) {
        drop_zero_offset(work, site);
        for reach in [Reach::Conditions, Reach::Values] {
            if let Some(question) = ask(&mut work.function, &context, site, number, reach) {
                answer(work, &mut context, &question);
            }
        }
    }
}

/// Addresses are no values to the expression optimizer, so their one identity is here.
fn drop_zero_offset(work: &mut Work, site: Site) {
    if let Some(&Statement::Assign { target, value }) = work.function.statement(site)
        && let Some([array, index]) = work.function.arena.as_op(value, Op::Index)
        && work.function.arena.int_value(index) == Some(0)
    {
        work.function.replace(
            site,
            Statement::Assign {
                target,
                value: array,
            },
        );
        work.step("zero-offset", |function| {
            format!(
                "Element 0 of {0} is where {0} points.",
                function.show(array)
            )
        });
    }
}

pub fn run_with_assumptions(work: &mut Work) {
    let mut context = Context::of(&work.function);
    for (site, number) in context.operands(&work.function) {
        let Some(old) = value_at(&work.function, site, number).filter(|_| !work.is_bril()) else {
            continue;
        };
        let question = Question {
            site,
            number,
            old,
            expansion: Expansion {
                root: old,
                replaced: Vec::new(),
            },
            guards: Vec::new(),
            facts: Ids::new(),
            assumptions: work.options.assumptions,
        };
        answer(work, &mut context, &question);
    }
}

/// The operand, or its index if it is an address.
fn value_at(function: &Function, site: Site, number: usize) -> Option<Id> {
    let operand = function.operands(site)[number];
    let value = function
        .arena
        .as_op(operand, Op::Index)
        .map_or(operand, |[_, index]| index);
    (function.arena.ty(value) != Type::AGGREGATE && !function.arena.is_literal(value))
        .then_some(value)
}

fn ask(
    function: &mut Function,
    context: &Context,
    site: Site,
    number: usize,
    reach: Reach,
) -> Option<Question> {
    let old = value_at(function, site, number)?;
    let expansion = context.definitions.expand(function, old, reach);
    let variables = function.variables_in(&[expansion.root]);
    let mut guards = Vec::new();
    let mut facts = Ids::new();
    for guard in context.guards.at(site.block) {
        let fact = guard.fact(function, &context.definitions, reach);
        if function
            .variables_in(&[fact])
            .iter()
            .any(|variable| variables.contains(variable))
        {
            guards.push(guard);
            facts.push(fact);
        }
    }
    // A lone variable is simplified where it is assigned, unless more is known here.
    if function.is_variable(old) && facts.is_empty() {
        return None;
    }
    Some(Question {
        site,
        number,
        old,
        expansion,
        guards,
        facts,
        assumptions: Assumptions::NONE,
    })
}

fn optimize(work: &Work, question: &Question, facts: &[Id], steps: usize) -> Option<Trace> {
    let own = &work.function.arena;
    let mut arena = Arena::default();
    keep_bases(own, &[question.expansion.root], &mut arena);
    let root = copy_with_names(own, question.expansion.root, &mut arena);
    let givens = facts
        .iter()
        .map(|&fact| copy_with_names(own, fact, &mut arena))
        .collect();
    let problem = Problem {
        arena,
        root,
        givens,
        assumptions: question.assumptions,
        cancel: work.options.cancel.clone(),
    };
    let trace = rewrite::simplify(
        problem,
        work.options.rules,
        Detail {
            steps,
            ..Detail::NONE
        },
    )
    .ok()?;
    (trace.result != trace.input).then_some(trace)
}

fn answer(work: &mut Work, context: &mut Context, question: &Question) {
    let forms = forms(work, question);
    let Some(Form { root: new, steps }) = choose(work, context, question, &forms) else {
        return;
    };
    put(&mut work.function, context, question, new);

    // Keeping the optimizer's steps is costly, so it runs again for those that someone will see.
    let shown = if work.log.has_room() {
        optimize(work, question, &question.facts, steps)
    } else {
        None
    };
    let Some(trace) = shown else {
        return work.step("simplify", |_| String::new());
    };
    let result_text = |trace: &Trace| print(&trace.arena, trace.result);
    let needs_facts = optimize(work, question, &[], 0)
        .is_none_or(|without| result_text(&without) != result_text(&trace));
    let rewrites = Rewrites {
        arena: trace.arena,
        steps: trace.steps.kept,
    };
    let rule = rewrites
        .steps
        .first()
        .map_or("simplify", |first| work.options.rules.name(first.rule));
    work.step_with_rewrites(rule, Some(rewrites), |function| {
        note(function, question, needs_facts)
    });
}

/// What the optimizer offers. Bril may be unable to say its result and able to say an earlier form, so it gets those too.
fn forms(work: &mut Work, question: &Question) -> Rc<[Form]> {
    let key = (
        question.expansion.root,
        question.facts.clone(),
        question.assumptions,
    );
    if let Some(known) = work.simplified.get(&key) {
        return known.clone();
    }
    let mut forms = Vec::new();
    let steps = if work.is_bril() { MOST_REWRITES } else { 0 };
    if let Some(trace) = optimize(work, question, &question.facts, steps) {
        let mut offered = vec![Form {
            root: trace.result,
            steps: MOST_REWRITES,
        }];
        for (position, step) in trace
            .steps
            .kept
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, step)| step.is_whole)
        {
            offered.push(Form {
                root: step.context,
                steps: position + 1,
            });
        }
        for form in offered {
            let copied = copy_with_names(&trace.arena, form.root, &mut work.function.arena);
            forms.extend(work.sayable(copied).map(|root| Form { root, ..form }));
        }
    }
    work.simplified.entry(key).or_insert(forms.into()).clone()
}

fn put(function: &mut Function, context: &mut Context, question: &Question, new: Id) {
    let site = question.site;
    for variable in function.reads(site) {
        context.readers[variable] -= 1;
    }
    let mut operand = function.operands(site)[question.number];
    operand = match function.arena.as_op(operand, Op::Index) {
        Some([array, _]) => function.arena.with_args(operand, &[array, new]),
        None => new,
    };
    function.set_operand(site, question.number, operand);
    for variable in function.reads(site) {
        context.readers[variable] += 1;
    }
}

fn note(function: &Function, question: &Question, needs_facts: bool) -> String {
    let mut sentences = Vec::new();
    if needs_facts {
        sentences.extend(
            question
                .guards
                .iter()
                .map(|guard| format!("{}.", guard.describe(function))),
        );
    }
    if !question.expansion.replaced.is_empty() {
        let names = question
            .expansion
            .replaced
            .iter()
            .rev()
            .map(|&(variable, _)| function.show(variable));
        let [old, seen] = [question.old, question.expansion.root].map(|id| function.show(id));
        sentences.push(format!(
            "With {} written out, {old} is {seen}.",
            some_of(names.collect())
        ));
    }
    sentences.join(" ")
}

/// The form that saves the most, with its definitions named again.
fn choose(work: &mut Work, context: &Context, question: &Question, forms: &[Form]) -> Option<Form> {
    let is_own_choice = !work.is_bril() && question.expansion.replaced.is_empty();

    let mut best = None;
    let mut best_saving = 0;
    for &Form { root, steps } in forms {
        let Some(new) = named_again(&mut work.function, question, root) else {
            continue;
        };
        let mut saving = saving(&work.function, context, question, new);
        if is_own_choice || (saving == 0 && work.function.arena.is_literal(new)) {
            saving = saving.max(1);
        }
        if saving > best_saving && !is_only_reordered(&mut work.function.arena, question.old, new) {
            best = Some(Form { root: new, steps });
            best_saving = saving;
        }
    }
    best
}

/// Whether two expressions differ only in the order of commutative operands. Value numbering sees through that anyway.
fn is_only_reordered(arena: &mut Arena, old: Id, new: Id) -> bool {
    let [one, other] = [old, new].map(|root| {
        arena.transform(root, |arena, _, id| {
            canonical(arena, id, arena.operands(id))
        })
    });
    one == other
}

/// `form` with names for the definitions that are still in it, unless it could add an error.
fn named_again(function: &mut Function, question: &Question, form: Id) -> Option<Id> {
    let mut names = FxHashMap::<Id, Var>::default();
    for &(variable, value) in question.expansion.replaced.iter().rev() {
        if !function.is_atom(value) {
            names.insert(value, variable);
        }
    }
    let new = substitute(&mut function.arena, form, |id| names.get(&id).copied());
    if !function.can_fail(question.expansion.root) && !function.can_fail(form) {
        return Some(new);
    }

    // What makes an operation fail is its last operand: the divisor, or the code of a character.
    let arena = &function.arena;
    let risks = |root: Id| -> Vec<(Op, Id)> {
        let failing = arena
            .walk(root)
            .into_iter()
            .filter(|&id| function.operation_can_fail(id));
        failing
            .map(|id| (arena.op(id), arena.args(id).last().copied().unwrap_or(id)))
            .collect()
    };
    let old_risks = risks(question.expansion.root);
    let is_sure_to_fail = old_risks.iter().any(|&(_, cause)| arena.is_literal(cause));
    (!is_sure_to_fail && risks(form).iter().all(|risk| old_risks.contains(risk))).then_some(new)
}

/// The operations that `new` saves, with those of the definitions that nothing would read any more.
fn saving(function: &Function, context: &Context, question: &Question, new: Id) -> isize {
    let site = question.site;
    let is_branch = function.statement(site).is_none()
        && matches!(function.blocks[site.block].end, End::Branch { .. });
    // A branch gets a `!` for free, by swapping its targets.
    let cost = |id: Id| {
        (function.operations(&[id]) - usize::from(is_branch && function.arena.op(id) == Op::Not))
            as isize
    };
    let mut saving = cost(question.old) - cost(new);

    let mut freed = function.variables_in(&[question.old]);
    let still_read = function.variables_in(&[new]);
    let loops = &context.shape.loops;
    for &(variable, _) in question.expansion.replaced.iter().rev() {
        let lost_readers = freed.iter().filter(|&&own| own == variable).count();
        if lost_readers >= context.readers[variable]
            && !still_read.contains(&variable)
            && loops.around(context.definitions.home(variable)) == loops.around(site.block)
            && let Some(value) = context.definitions.value(function, variable)
        {
            saving += function.operations(&[value]) as isize;
            freed.extend(function.variables_in(&[value]));
        }
    }
    saving
}
