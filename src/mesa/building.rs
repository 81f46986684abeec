//! Builds a rule's two sides as expressions, for one choice of sizes.

use super::helpers::{self, Helper};
use super::inference::{Facts, holder};
use super::lanes::matched_lanes;
use super::opcodes::{Opcode, past_the_end, undefined_when};
use super::options::Formula;
use super::templates::{self, PARAMETERS};
use super::transform::{At, Base, Form, Literal, Transform};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval;
use crate::ir::{Arena, Id, Ids, Op, Scalar, Swizzle, Type, Value};
use crate::rule::with_sign;

/// The choices that NIR does not have to make, since its values have no types.
#[derive(Clone, Copy)]
pub struct Reading {
    /// For integers whose sign no opcode cares about.
    pub is_signed: bool,
    /// For values that are only passed on.
    pub passes_floats: bool,
    /// Whether a zero in the search is a variable that stands for both of them.
    pub has_either_zero: bool,
    /// Whether a variable may be some lanes of a longer vector, as in NIR. In pleat's expressions it is a whole value.
    pub has_hidden_lanes: bool,
}

pub struct Builder<'a> {
    pub transform: &'a Transform,
    pub facts: &'a [Facts],
    sizes: &'a [u32],
    reading: Reading,
    pub arena: Arena,
    /// By node. A boolean of any size may be a `bool`.
    pub values: Vec<Id>,
    /// By node, the operands as its opcode reads them.
    pub operands: Vec<Ids>,
    /// What the variables that stand for a zero have to meet.
    pub zeros: Vec<Id>,
    /// The first node of the replacement that is read wider than it is, and the variable that stands for the rest.
    pub widened: Option<(At, String)>,
}

impl<'a> Builder<'a> {
    pub fn run(
        transform: &'a Transform,
        facts: &'a [Facts],
        sizes: &'a [u32],
        reading: Reading,
    ) -> Result<Builder<'a>> {
        let (arena, values, operands, zeros, widened) = Default::default();
        let mut builder = Builder {
            transform,
            facts,
            sizes,
            reading,
            arena,
            values,
            operands,
            zeros,
            widened,
        };
        for (at, node) in transform.nodes.iter().enumerate() {
            let operands = builder.operands_of(at);
            let whole = match (&node.form, facts[at].opcode) {
                (_, Some(opcode)) => builder.operation(at, opcode, &operands),
                (Form::Literal(literal), _) => Ok(builder.literal(at, *literal)),
                _ => Ok(builder.variable(at)),
            };
            let value = whole.map(|whole| builder.lanes_read(at, whole));
            builder.values.push(value.map_err(|error| Diagnostic {
                span: node.span,
                ..error
            })?);
            builder.operands.push(operands);
        }
        Ok(builder)
    }

    /// Builds the operation at `at` again, on its sources' present values.
    pub fn rebuild(&mut self, at: At) -> Result<()> {
        let Some(opcode) = self.facts[at].opcode else {
            return Ok(());
        };
        let operands = self.operands_of(at);
        let whole = self.operation(at, opcode, &operands)?;
        self.values[at] = self.lanes_read(at, whole);
        Ok(())
    }

    fn integer_base(&self, at: At) -> Base {
        if self.facts[at].is_signed.unwrap_or(self.reading.is_signed) {
            Base::Int
        } else {
            Base::Uint
        }
    }

    fn held_as(&self, at: At) -> Base {
        match self.facts[at].held_as {
            None if self.reading.passes_floats && self.sizes[at] >= 16 => Base::Float,
            Some(Base::Float) if self.sizes[at] >= 16 => Base::Float,
            Some(Base::Bool) => Base::Bool,
            _ => self.integer_base(at),
        }
    }

    fn literal(&mut self, at: At, literal: Literal) -> Id {
        let (size, lanes) = (self.sizes[at], self.facts[at].lanes);
        let value = match literal {
            Literal::Bool(value) => Value::from_bool(value),
            Literal::Int(value) => Value::from_int(holder(Base::Int, size, 1).scalar, value),
            Literal::Float(value) => Value::from_float(holder(Base::Float, size, 1).scalar, value),
        };
        let constant = self.arena.constant(value, lanes);
        if !(self.reading.has_either_zero
            && at <= self.transform.search
            && literal == Literal::Float(0.0))
        {
            return constant;
        }
        let zero = self.arena.variable(
            &format!("zero{}", self.zeros.len() + 1),
            self.arena.ty(constant),
        );
        let is_zero = self.arena.apply(Op::Eq, &[zero, constant]);
        let is_zero = self.over_lanes(Op::All, is_zero);
        self.zeros.push(is_zero);
        zero
    }

    fn variable(&mut self, at: At) -> Id {
        let name = self.transform.nodes[at].variable();
        let lanes = if self.reading.has_hidden_lanes {
            matched_lanes(self.transform, self.facts, at)
        } else {
            let uses = self
                .transform
                .searched()
                .iter()
                .zip(self.facts)
                .filter(|(node, _)| node.variable() == name);
            uses.map(|(_, own)| own.lanes).max()
        };
        let ty = holder(self.held_as(at), self.sizes[at], lanes.unwrap_or(1));
        self.arena.variable(name.unwrap_or_default(), ty)
    }

    /// The lanes of `whole` that the user of the node at `at` reads.
    fn lanes_read(&mut self, at: At, whole: Id) -> Id {
        let ty = self.arena.ty(whole);
        let node = &self.transform.nodes[at];
        let is_replicated = self.facts[at]
            .opcode
            .is_some_and(|opcode| opcode.result.lanes.is_none())
            && !ty.is_vector();
        let source = |lane: u8| match node.swizzle[..] {
            _ if is_replicated => 0,
            [] => lane,
            [only] if node.opcode().is_some() => only,
            _ => node.swizzle.get(usize::from(lane)).copied().unwrap_or(0),
        };
        let mut lanes: Vec<u8> = (0..self.facts[at].lanes).map(source).collect();
        if !self.reading.has_hidden_lanes {
            lanes
                .iter_mut()
                .filter(|lane| **lane >= ty.lanes)
                .for_each(|lane| *lane = 0);
        }
        let read = Type::new(ty.scalar, lanes.len() as u8);
        if lanes.iter().copied().eq(0..ty.lanes) {
            return whole;
        }
        if ty.is_vector() && lanes.len() <= 4 && lanes.iter().all(|&lane| lane < ty.lanes.min(4)) {
            return self
                .arena
                .detailed(Op::Swizzle, read, Swizzle::new(lanes).0, &[whole]);
        }
        let parts: Ids = lanes
            .iter()
            .map(|&lane| self.lane(at, whole, lane))
            .collect();
        if read.is_vector() {
            self.arena.node(Op::Vec, read, &parts)
        } else {
            parts[0]
        }
    }

    /// Past the lanes that a variable matched, NIR reads lane 0 of the vector that they came from, which may hold anything.
    /// Past those of an instruction there is nothing to read.
    fn lane(&mut self, at: At, whole: Id, lane: u8) -> Id {
        let ty = self.arena.ty(whole);
        if lane >= ty.lanes {
            let name = match self.transform.nodes[at].variable() {
                Some(name) => format!("{name}_lane0"),
                None => "no_lane".to_owned(),
            };
            let hidden = self.arena.variable(&name, ty.lane());
            if at > self.transform.search {
                self.widened.get_or_insert((at, name));
            }
            hidden
        } else if ty.is_vector() {
            self.arena
                .detailed(Op::Swizzle, ty.lane(), Swizzle::new([lane]).0, &[whole])
        } else {
            whole
        }
    }

    fn operands_of(&mut self, at: At) -> Ids {
        let (node, Some(opcode)) = (&self.transform.nodes[at], self.facts[at].opcode) else {
            return Ids::new();
        };
        let sources = || node.sources().iter().copied().zip(&opcode.sources);
        let mut of_any_size = sources().filter(|(_, port)| port.size.is_none());
        let stays_boolean = (opcode.is("logic") || opcode.result.base.is_none())
            && of_any_size
                .all(|(source, _)| self.arena.scalar(self.values[source]) == Scalar::Bool);
        let operand = |(source, port): (At, &super::opcodes::Port)| {
            let base = match port.base {
                _ if stays_boolean => Base::Bool,
                None => self.held_as(at),
                Some(Base::Int | Base::Uint) if node.has("no_signed_wrap") => Base::Int,
                Some(Base::Int | Base::Uint) if opcode.is("signless") && self.sizes[source] > 1 => {
                    self.integer_base(source)
                }
                Some(base) => base,
            };
            self.read_as(source, base)
        };
        sources().map(operand).collect()
    }

    /// The node's bits, as `base`. An integer of one bit is widened to eight.
    pub fn read_as(&mut self, at: At, base: Base) -> Id {
        let (mut id, size) = (self.values[at], self.sizes[at]);
        let own = self.arena.ty(id);
        let (wanted, int) = (
            holder(base, size.max(8), own.lanes),
            holder(Base::Int, size.max(8), own.lanes),
        );
        if own == wanted {
            return id;
        }
        if own.scalar == Scalar::Bool {
            id = self.folded(Op::Cast, int, &[id]);
            if size > 1 || base == Base::Int {
                id = self.folded(Op::Neg, int, &[id]);
            }
        } else if own.scalar.is_float() {
            id = self.bitcast(id, if wanted.scalar.is_int() { wanted } else { int });
        }
        match base {
            Base::Float => self.bitcast(id, wanted),
            Base::Bool => self.folded(Op::Cast, wanted, &[id]),
            _ => {
                let signed = with_sign(&mut self.arena, id, wanted.scalar);
                // A helper has to ask about the conversion that stands in the pattern.
                if id == self.values[at] && !self.arena.is_sign_cast(signed) {
                    self.values[at] = signed;
                }
                signed
            }
        }
    }

    fn bitcast(&mut self, id: Id, ty: Type) -> Id {
        let id = self.arena.under_sign_casts(id);
        match self.arena.as_op(id, Op::Bitcast) {
            Some([inner]) => self.arena.reinterpret(inner, ty.scalar),
            None => self.folded(Op::Bitcast, ty, &[id]),
        }
    }

    fn folded(&mut self, op: Op, ty: Type, operands: &[Id]) -> Id {
        let id = self.arena.node(op, ty, operands);
        eval::fold(&mut self.arena, id).map_or(id, |(literal, _)| literal)
    }

    pub fn function(&self, at: At, opcode: &Opcode) -> String {
        if opcode.is("converts") {
            format!("{}{}", opcode.function, self.sizes[at])
        } else {
            opcode.function.to_owned()
        }
    }

    fn operation(&mut self, at: At, opcode: &Opcode, operands: &[Id]) -> Result<Id> {
        let function = self.function(at, opcode);
        let mut call = format!("{function}({})", PARAMETERS[..operands.len()].join(", "));
        if let (Some(text), Some(condition)) = (past_the_end(&function), undefined_when(&function))
        {
            let is_past = templates::build(&mut self.arena, condition, operands)?;
            if self.arena.int_value(is_past) == Some(1) {
                text.clone_into(&mut call);
            }
        }
        let result = templates::build(&mut self.arena, &call, operands)?;
        let (result, size) = (self.arena.under_sign_casts(result), self.sizes[at]);
        match self.arena.scalar(result) {
            scalar if !scalar.is_int() || scalar.bits() == size => Ok(result),
            _ if size == 1 => templates::build(&mut self.arena, "i2i1(a)", &[result]),
            _ => Ok(self.arena.cast(result, holder(Base::Uint, size, 1).scalar)),
        }
    }

    /// `Op::All` or `Op::Any` of a condition's lanes.
    pub fn over_lanes(&mut self, op: Op, condition: Id) -> Id {
        if self.arena.ty(condition).is_vector() {
            self.folded(op, Type::BOOL, &[condition])
        } else {
            condition
        }
    }

    /// How both sides are read, so that they have one type.
    pub fn common_base(&self) -> Base {
        let roots = [self.transform.search, self.transform.replacement()];
        let [left, right] = roots.map(|root| self.arena.scalar(self.values[root]));
        match left {
            Scalar::Bool if right == Scalar::Bool => Base::Bool,
            _ if left.is_float() => Base::Float,
            _ if left.is_unsigned() => Base::Uint,
            _ => Base::Int,
        }
    }

    /// The two sides, with one type.
    pub fn sides(&mut self) -> (Id, Id) {
        let base = self.common_base();
        [self.transform.search, self.transform.replacement()]
            .map(|root| self.read_as(root, base))
            .into()
    }

    /// What `#` and the helpers ask. With `is_about_values`, only what bears on the rule's truth.
    pub fn conditions(&mut self, is_about_values: bool) -> Result<Vec<Id>> {
        let mut conditions = Vec::new();
        for (at, node) in self.transform.searched().iter().enumerate() {
            if let Form::Variable { is_constant, .. } = &node.form
                && self.facts[at].is_tested
            {
                let helpers = node.conditions.iter().filter_map(|name| Helper::find(name));
                let must_be_constant =
                    *is_constant || helpers.clone().any(|helper| helper.needs_constant);
                // Any value can be a constant, and a free term in its place would only waste the search's inputs.
                let (variable, is_given) = (self.variable(at), must_be_constant && is_about_values);
                let is_constant = if is_given {
                    self.arena.int(Type::BOOL, 1)
                } else {
                    self.arena.node(Op::IsConst, Type::BOOL, &[variable])
                };
                conditions.extend(must_be_constant.then_some(is_constant));
                for helper in helpers.filter(|helper| !(is_about_values && helper.is_about_shape()))
                {
                    conditions.push(self.test(at, helper, is_constant)?);
                }
            } else if node.opcode().is_some() && !is_about_values {
                // pleat's operations carry no such flag, so analysis has to show what it promises.
                if node.has("no_unsigned_wrap") {
                    let wraps = self.wraps(at, Base::Uint)?;
                    let wraps = self.over_lanes(Op::Any, wraps);
                    conditions.push(self.folded(Op::Not, Type::BOOL, &[wraps]));
                }
                for test in node
                    .conditions
                    .iter()
                    .filter_map(|name| helpers::on_operation(name))
                {
                    let operation = self.arena.under_sign_casts(self.values[at]);
                    conditions.push(templates::build(&mut self.arena, test, &[operation])?);
                }
            }
        }
        Ok(conditions)
    }

    /// `is_constant` stands for `const(a)`, which is about the variable itself, however the test reads its bits.
    fn test(&mut self, at: At, helper: &Helper, is_constant: Id) -> Result<Id> {
        let (base, test) = helper.test(self.facts[at].used_as.unwrap_or(Base::Uint));
        let variable = self.variable(at);
        let value = if helper.is_about_shape() {
            variable
        } else {
            self.read_as(at, base)
        };
        let holds = templates::build(&mut self.arena, test, &[value])?;
        let holds = self.arena.transform(holds, |arena, _, id| {
            if arena.op(id) == Op::IsConst {
                is_constant
            } else {
                id
            }
        });
        Ok(self.over_lanes(
            if helper.name == helpers::ANY_LANE {
                Op::Any
            } else {
                Op::All
            },
            holds,
        ))
    }

    pub fn options(&mut self, formula: &Formula) -> Id {
        match formula {
            Formula::Option(name) => {
                let name = self.arena.intern(name);
                self.arena.detailed(Op::OptionIsOn, Type::BOOL, name, &[])
            }
            Formula::Not(inner) => {
                let inner = self.options(inner);
                self.folded(Op::Not, Type::BOOL, &[inner])
            }
            Formula::All(parts) | Formula::Any(parts) => {
                let is_all = matches!(formula, Formula::All(_));
                let parts: Vec<Id> = parts.iter().map(|part| self.options(part)).collect();
                let joined = join(
                    &mut self.arena,
                    if is_all { Op::LogicAnd } else { Op::LogicOr },
                    parts,
                );
                joined.unwrap_or_else(|| self.arena.int(Type::BOOL, is_all.into()))
            }
        }
    }
}

/// `parts` joined by `&&` or `||`, without the constants that change nothing. `None` if that leaves none.
pub fn join(arena: &mut Arena, op: Op, parts: impl IntoIterator<Item = Id>) -> Option<Id> {
    let decisive = i128::from(op == Op::LogicOr);
    let mut kept = Vec::new();
    for part in parts {
        match arena.int_value(part) {
            Some(truth) if truth == decisive => return Some(part),
            None if !kept.contains(&part) => kept.push(part),
            _ => {}
        }
    }
    kept.into_iter()
        .reduce(|joined, part| arena.apply(op, &[joined, part]))
}
