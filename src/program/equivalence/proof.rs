//! Proves that two functions without loops do the same, as claims about expressions.
//!
//! Under the condition that the first does not fail, there is one claim for each thing that can be seen: that the second
//! does not fail, each result, each element that either stores to, and what is printed. For that a variable stands for
//! the number of a line, so one claim covers all lines. A counterexample is turned into an input, and run.

use super::symbolic::{Behaviour, Executor};
use super::testing::{Comparison, compare};
use super::world::{Obstacle, Symbol, World};
use super::{Judgement, Pair};
use crate::eval::{Environment, Evaluation, Lanes};
use crate::ir::{Assumptions, Declared, Id, Op, Scalar, Type, Value};
use crate::program::function::Function;
use crate::program::interpret::{Datum, Input, Limits};
use crate::prove::{self, Counterexample, Method, Verdict};
use crate::rule::TypedClaim;
use std::collections::BTreeMap;

/// The lengths of arrays within which a counterexample is asked for, so that it can be run and read.
const LENGTHS: [i128; 2] = [8, 1 << 16];

struct Side {
    results: Vec<Symbol>,
    behaviour: Behaviour,
}

/// A proof or a refutation.
pub fn attempt(pair: Pair, settings: &prove::Settings) -> Result<Judgement, Obstacle> {
    let mut world = World::new(pair.left)?;
    let left = execute(&mut world, pair, pair.left)?;
    let right = execute(&mut world, pair, pair.right)?;
    let claims = claims(&mut world, &left, &right)?;
    let condition = world.not(left.behaviour.fails);

    let mut method = Method::Structure;
    for sides in claims.into_iter().filter(|[one, other]| one != other) {
        let outcome = ask(&world, sides, condition, settings);
        match outcome.verdict {
            Verdict::Proved => method = method.max(outcome.method.unwrap_or(method)),
            Verdict::Refuted => return refute(pair, &mut world, sides, condition, settings),
            Verdict::Unknown => {
                return Err("the prover found no input on which the first comes to its end");
            }
            _ => return Err("the prover could not decide it within its budget"),
        }
    }
    Ok(Judgement {
        verdict: Verdict::Proved,
        method: Some(method),
        difference: None,
        message: String::new(),
    })
}

fn ask(
    world: &World,
    [left, right]: [Id; 2],
    condition: Id,
    settings: &prove::Settings,
) -> prove::Outcome {
    let condition = Some(condition).filter(|&own| world.arena.int_value(own) != Some(1));
    prove::prove(
        &[TypedClaim::new(world.arena.clone(), left, right, condition)],
        Assumptions::NONE,
        settings,
    )
}

fn execute(world: &mut World, pair: Pair, function: &Function) -> Result<Side, Obstacle> {
    let arguments = world.arguments.clone();
    let always = world.truth(true);
    let mut executor = Executor::new(world, pair.program);
    let results = executor.call(function, &arguments, always)?;
    Ok(Side {
        results,
        behaviour: executor.behaviour,
    })
}

/// The pairs of expressions that have to be equal.
fn claims(world: &mut World, left: &Side, right: &Side) -> Result<Vec<[Id; 2]>, Obstacle> {
    let mut claims = vec![[left.behaviour.fails, right.behaviour.fails]];
    for (one, other) in left.results.iter().zip(&right.results) {
        match (*one, *other) {
            (Symbol::Value(one), Symbol::Value(other)) => claims.push([one, other]),
            (Symbol::Pointer(one), Symbol::Pointer(other)) => {
                claims.extend([[one.array, other.array], [one.offset, other.offset]])
            }
            _ => return Err("the results have different types"),
        }
    }
    for store in left.behaviour.stores.iter().chain(&right.behaviour.stores) {
        let ty = world.arena.ty(store.action.value);
        claims.push(
            [left, right].map(|side| world.load(&side.behaviour.stores, store.action.address, ty)),
        );
        world.check_size()?;
    }

    let mut layouts = Vec::new();
    let [mut one, mut other] =
        [left, right].map(|side| printed_line(world, &side.behaviour, &mut layouts));
    let fields: Vec<Field> = one.keys().chain(other.keys()).copied().collect();
    for field in fields {
        let blank = field.blank(world);
        claims.push([&mut one, &mut other].map(|line| line.remove(&field).unwrap_or(blank)));
    }
    claims.dedup();
    Ok(claims)
}

/// A part of a printed line.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Field {
    /// Which list of types the line has, from 1, or 0 if there is no such line.
    Layout,
    Value {
        position: usize,
        ty: Type,
    },
}

impl Field {
    /// Its value in a line that does not have it.
    fn blank(self, world: &mut World) -> Id {
        match self {
            Field::Layout => world.number(0),
            Field::Value { ty, .. } => world.arena.constant(Value::zero(ty.scalar), ty.lanes),
        }
    }
}

/// Each field of the line whose number the variable `line` has.
fn printed_line(
    world: &mut World,
    behaviour: &Behaviour,
    layouts: &mut Vec<Vec<Type>>,
) -> BTreeMap<Field, Id> {
    let line = world.arena.variable("line", Scalar::I32.into());
    let one = world.number(1);
    let mut count = world.number(0);
    let mut fields = BTreeMap::new();
    for print in &behaviour.prints {
        let types: Vec<Type> = print
            .action
            .iter()
            .map(|&value| world.arena.ty(value))
            .collect();
        let layout = layouts
            .iter()
            .position(|known| *known == types)
            .unwrap_or(layouts.len());
        let mut values = vec![(Field::Layout, world.number(layout + 1))];
        values.extend(print.action.iter().enumerate().map(|(position, &value)| {
            (
                Field::Value {
                    position,
                    ty: types[position],
                },
                value,
            )
        }));
        layouts.push(types);

        let is_next = world.equal(count, line);
        let is_it = world.and(print.condition, is_next);
        for (field, value) in values {
            let earlier = fields
                .get(&field)
                .copied()
                .unwrap_or_else(|| field.blank(world));
            fields.insert(field, world.choose(is_it, value, earlier));
        }
        let next = world.arena.apply(Op::Add, &[count, one]);
        count = world.choose(print.condition, next, count);
    }
    fields
}

/// Finds an input for a claim that is false, and runs it.
fn refute(
    pair: Pair,
    world: &mut World,
    sides: [Id; 2],
    condition: Id,
    settings: &prove::Settings,
) -> Result<Judgement, Obstacle> {
    for longest in LENGTHS {
        let mut bounded = condition;
        for (_, length) in world.lengths.clone() {
            let limit = world.arena.int(Scalar::I64.into(), longest);
            let is_short = world.arena.apply(Op::Le, &[length, limit]);
            bounded = world.and(bounded, is_short);
        }
        let outcome = ask(world, sides, bounded, settings);
        if let Some(input) = outcome
            .counterexample
            .and_then(|found| input_of(pair.left, world, &found))
            && let Comparison::Different(difference) =
                compare(pair, &input, Limits::default().instructions)
        {
            return Ok(Judgement::refuted(difference, outcome.method));
        }
    }
    Err("the prover sees a difference, but found no input small enough to run that shows it")
}

/// The input that a counterexample describes. What it leaves open is zero.
fn input_of(function: &Function, world: &World, counterexample: &Counterexample) -> Option<Input> {
    let arena = &world.arena;
    let zero = |ty: Type| Lanes::from_elem(Value::zero(ty.scalar), ty.lanes.into());
    let nodes: Vec<Id> = arena.ids_from(0).collect();
    let mut environment = Environment::default();
    for &variable in nodes.iter().filter(|&&id| arena.op(id) == Op::Var) {
        let observed = counterexample
            .inputs
            .iter()
            .find(|own| own.expression == arena.name(variable));
        environment.variables.insert(
            variable,
            observed.map_or(zero(arena.ty(variable)), |own| {
                Lanes::from_slice(&own.lanes)
            }),
        );
    }
    let evaluation = Evaluation::run(arena, &nodes, &environment).ok()?;
    let number = |id: Id| usize::try_from(evaluation.value(id)[0].int()).ok();
    let datum = |id: Id| Datum::Value(Lanes::from_slice(evaluation.value(id)));

    let mut input = Input::default();
    for (position, &argument) in world.arguments.iter().enumerate() {
        let argument = match (argument, function.declared(function.parameters[position])) {
            (Symbol::Value(value), _) => datum(value),
            (Symbol::Pointer(address), Declared::Array(element))
                if number(address.array) == Some(position) =>
            {
                let &(_, length) = world.lengths.iter().find(|(own, _)| *own == position)?;
                let mut elements =
                    vec![Datum::Value(zero(element.node_type())); number(length).unwrap_or(0)];
                for read in world
                    .reads
                    .iter()
                    .filter(|read| number(read.address.array) == Some(position))
                {
                    if let Some(element) =
                        number(read.address.offset).and_then(|offset| elements.get_mut(offset))
                    {
                        *element = datum(read.value);
                    }
                }
                Datum::Pointer(input.memory.add(elements))
            }
            (Symbol::Pointer(address), _) => input.arguments.get(number(address.array)?)?.clone(),
        };
        input.arguments.push(argument);
    }
    Some(input)
}
