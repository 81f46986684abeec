//! Builds a rule's two sides as typed expressions, for one choice of sizes and lanes.
//!
//! The nodes are built in order, sources first. NIR's values are bare bits, so each source is first converted to the
//! type that its opcode reads, with the same bits. Then the opcode's definition in `rules/nir.defs` is applied.
//! `('iand', ('fneg', 'a@32'), 1)` takes the bits of the float `-a`, and masks them as an integer.

use super::logic::{all_lanes, folded};
use super::templates::{self, PARAMETERS};
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Arena, Id, Ids, Op, Scalar, Type, Value};
use crate::mesa::inference::{NodeFacts, matched_lanes, source_ports};
use crate::mesa::nir::{Base, Flag, Opcode, Port, Trait, partial};
use crate::mesa::notation::{Literal, NodeIndex, Transform};
use crate::rule::with_sign;

/// The choices that a translation has to make, and that the rule leaves open.
#[derive(Clone, Copy)]
pub struct Reading {
    /// `Int` or `Uint`, for integers whose sign no opcode cares about.
    pub signedness: Base,
    /// Whether values that are only passed on, as by `('bcsel', c, a, a)`, are floats and not integers.
    pub passes_floats: bool,
    /// Whether a float zero in the search becomes a variable that stands for both `0.0` and `-0.0`.
    pub has_either_zero: bool,
    /// Whether a variable may be some lanes of a longer vector, as in NIR. In pleat's expressions it is a whole value.
    pub has_hidden_lanes: bool,
}

impl Reading {
    pub const PLAIN: Reading = Reading {
        signedness: Base::Int,
        passes_floats: false,
        has_either_zero: false,
        has_hidden_lanes: false,
    };
}

/// A node of the replacement of which more lanes are read than it has, as `a` in `(('vec2', a, a), a)`.
#[derive(Clone, Debug)]
pub struct MissingLanes {
    pub at: NodeIndex,
    /// The name of the variable that stands for what is read there.
    pub filler: String,
}

pub struct Builder<'a> {
    pub transform: &'a Transform,
    pub facts: &'a [NodeFacts],
    sizes: &'a [u32],
    pub reading: Reading,
    pub arena: Arena,
    /// The expression of each node. A boolean of any size may be a `bool`.
    pub values: Vec<Id>,
    /// The operands of each node, as its opcode reads them.
    pub operands: Vec<Ids>,
    /// For each variable that stands for either zero, the condition that it is one.
    pub zero_conditions: Vec<Id>,
    /// The first such node, if there is any.
    pub missing_lanes: Option<MissingLanes>,
}

impl<'a> Builder<'a> {
    /// Builds every node.
    pub fn run(
        transform: &'a Transform,
        facts: &'a [NodeFacts],
        sizes: &'a [u32],
        reading: Reading,
    ) -> Result<Builder<'a>> {
        let mut builder = Builder {
            transform,
            facts,
            sizes,
            reading,
            arena: Arena::default(),
            values: Vec::new(),
            operands: Vec::new(),
            zero_conditions: Vec::new(),
            missing_lanes: None,
        };
        for (at, node) in transform.nodes.iter().enumerate() {
            // An error from a template has its place in the template, which the user never sees.
            let span = node.span;
            builder
                .push_node(at)
                .map_err(|error| Diagnostic { span, ..error })?;
        }
        Ok(builder)
    }

    fn push_node(&mut self, at: NodeIndex) -> Result<()> {
        let mut operands = Ids::new();
        let whole = if let Some(opcode) = self.facts[at].opcode {
            operands = self.read_sources(at, opcode);
            self.operation(at, opcode, &operands)?
        } else if let Some(literal) = self.transform.nodes[at].literal() {
            self.literal(at, literal)
        } else {
            self.variable(at)
        };

        let value = self.lanes_read(at, whole);
        self.values.push(value);
        self.operands.push(operands);
        Ok(())
    }

    /// Builds the operation at `at` again, on its sources' present values.
    pub fn rebuild(&mut self, at: NodeIndex) -> Result<()> {
        if let Some(opcode) = self.facts[at].opcode {
            let operands = self.read_sources(at, opcode);
            let whole = self.operation(at, opcode, &operands)?;
            self.values[at] = self.lanes_read(at, whole);
        }
        Ok(())
    }

    fn signedness(&self, at: NodeIndex) -> Base {
        self.facts[at].signedness.unwrap_or(self.reading.signedness)
    }

    fn held_as(&self, at: NodeIndex) -> Base {
        let can_be_float = self.sizes[at] >= 16;
        match self.facts[at].held_as {
            None if self.reading.passes_floats && can_be_float => Base::Float,
            Some(Base::Float) if can_be_float => Base::Float,
            Some(Base::Bool) => Base::Bool,
            _ => self.signedness(at),
        }
    }

    fn literal(&mut self, at: NodeIndex, literal: Literal) -> Id {
        let size = self.sizes[at];
        let value = match literal {
            Literal::Bool(value) => Value::from_bool(value),
            Literal::Int(value) => Value::from_int(Base::Int.scalar(size), value),
            Literal::Float(value) => Value::from_float(Base::Float.scalar(size), value),
        };
        let constant = self.arena.constant(value, self.facts[at].lanes);

        if self.reading.has_either_zero
            && self.transform.is_in_search(at)
            && literal.is_float_zero()
        {
            self.either_zero(constant)
        } else {
            constant
        }
    }

    /// A new variable that equals `zero`, and so may have either sign.
    fn either_zero(&mut self, zero: Id) -> Id {
        let name = format!("zero{}", self.zero_conditions.len() + 1);
        let variable = self.arena.variable(&name, self.arena.ty(zero));
        let is_zero = self.arena.apply(Op::Eq, &[variable, zero]);
        self.zero_conditions
            .push(all_lanes(&mut self.arena, is_zero));
        variable
    }

    /// The whole variable at `at`, before any swizzle.
    pub fn variable(&mut self, at: NodeIndex) -> Id {
        let name = self.transform.nodes[at].variable_name().unwrap_or_default();
        let lanes = if self.reading.has_hidden_lanes {
            matched_lanes(self.transform, self.facts, at)
        } else {
            self.most_lanes_read(name)
        };
        let scalar = self.held_as(at).scalar(self.sizes[at]);
        self.arena
            .variable(name, Type::new(scalar, lanes.unwrap_or(1)))
    }

    fn most_lanes_read(&self, name: &str) -> Option<u8> {
        let nodes = self.transform.search_nodes().iter().zip(self.facts);
        let uses = nodes.filter(|(node, _)| node.variable_name() == Some(name));
        uses.map(|(_, facts)| facts.lanes).max()
    }

    /// The sources of the operation at `at`, each with the type that the opcode reads.
    fn read_sources(&mut self, at: NodeIndex, opcode: &Opcode) -> Ids {
        let is_on_booleans = self.is_on_booleans(at, opcode);
        let mut operands = Ids::new();
        for (source, port) in source_ports(&self.transform.nodes[at], opcode) {
            let base = if is_on_booleans {
                Base::Bool
            } else {
                self.base_read(at, opcode, source, port)
            };
            operands.push(self.read_as(source, base));
        }
        operands
    }

    /// Whether the operation only combines or passes on booleans. Then `iand` can stay a `&` of two `bool`s.
    fn is_on_booleans(&self, at: NodeIndex, opcode: &Opcode) -> bool {
        if !opcode.is(Trait::Logic) && opcode.result.base.is_some() {
            return false;
        }
        source_ports(&self.transform.nodes[at], opcode)
            .filter(|(_, port)| port.size.is_none())
            .all(|(source, _)| self.arena.scalar(self.values[source]) == Scalar::Bool)
    }

    /// How the operation at `at` reads one source.
    fn base_read(&self, at: NodeIndex, opcode: &Opcode, source: NodeIndex, port: Port) -> Base {
        let promises_no_signed_wrap = self.transform.nodes[at].has(Flag::NoSignedWrap);
        // Where the sign makes no difference, keeping the source's own saves a conversion.
        let takes_either_sign = opcode.is(Trait::Signless) && self.sizes[source] > 1;
        match port.base {
            None => self.held_as(at),
            Some(Base::Int | Base::Uint) if promises_no_signed_wrap => Base::Int,
            Some(Base::Int | Base::Uint) if takes_either_sign => self.signedness(source),
            Some(base) => base,
        }
    }

    /// The bits of the node at `at`, as `base`. pleat has no integer of one bit, so that is widened to eight.
    pub fn read_as(&mut self, at: NodeIndex, base: Base) -> Id {
        let value = self.values[at];
        let held = self.arena.ty(value);
        let size = self.sizes[at].max(8);
        let wanted = Type::new(base.scalar(size), held.lanes);
        if held == wanted {
            return value;
        }

        // Every conversion goes by way of an integer.
        let signed = Type::new(Base::Int.scalar(size), held.lanes);
        let integer = if held.scalar == Scalar::Bool {
            self.boolean_bits(at, base, signed)
        } else if held.scalar.is_float() && wanted.scalar.is_int() {
            self.bitcast(value, wanted)
        } else if held.scalar.is_float() {
            self.bitcast(value, signed)
        } else {
            value
        };

        match base {
            Base::Float => self.bitcast(integer, wanted),
            Base::Bool => folded(&mut self.arena, Op::Cast, wanted, &[integer]),
            Base::Int | Base::Uint => {
                let converted = with_sign(&mut self.arena, integer, wanted.scalar);
                // `with_sign` may build a conversion again with the other sign. The pattern then has the new one, so
                // that is the one which a flag such as `is_used_once` has to ask about.
                if integer == value && !self.arena.is_sign_cast(converted) {
                    self.values[at] = converted;
                }
                converted
            }
        }
    }

    /// The `bool` at `at` as an integer of type `ty`. True has all its bits set: it is -1, or 1 as one unsigned bit.
    fn boolean_bits(&mut self, at: NodeIndex, base: Base, ty: Type) -> Id {
        let zero_or_one = folded(&mut self.arena, Op::Cast, ty, &[self.values[at]]);
        if self.sizes[at] > 1 || base == Base::Int {
            folded(&mut self.arena, Op::Neg, ty, &[zero_or_one])
        } else {
            zero_or_one
        }
    }

    /// The same bits as `ty`. A bitcast of a bitcast becomes one, or none.
    fn bitcast(&mut self, id: Id, ty: Type) -> Id {
        let id = self.arena.under_sign_casts(id);
        match self.arena.as_op(id, Op::Bitcast) {
            Some([inner]) => self.arena.reinterpret(inner, ty.scalar),
            None => folded(&mut self.arena, Op::Bitcast, ty, &[id]),
        }
    }

    /// The name in `rules/nir.defs` of the operation at `at`: `i2f32` for an `i2f` of 32 bits.
    pub fn function(&self, at: NodeIndex, opcode: &Opcode) -> String {
        if opcode.is_unsized_conversion {
            format!("{}{}", opcode.function, self.sizes[at])
        } else {
            opcode.function.to_owned()
        }
    }

    fn operation(&mut self, at: NodeIndex, opcode: &Opcode, operands: &[Id]) -> Result<Id> {
        let template = self.template(&self.function(at, opcode), operands)?;
        let result = templates::build(&mut self.arena, &template, operands)?;
        let result = self.arena.under_sign_casts(result);

        // A definition may compute with more or fewer bits than the node has.
        let size = self.sizes[at];
        let scalar = self.arena.scalar(result);
        if !scalar.is_int() || scalar.bits() == size {
            Ok(result)
        } else if size == 1 {
            templates::build(&mut self.arena, "i2i1(a)", &[result])
        } else {
            Ok(self.arena.cast(result, Base::Uint.scalar(size)))
        }
    }

    /// The call of `function`, or what NIR gives instead if a constant index lies past the end of the value.
    fn template(&mut self, function: &str, operands: &[Id]) -> Result<String> {
        if let Some(instead) = partial::past_the_end(function)
            && let Some(condition) = partial::undefined_when(function)
        {
            let is_past_the_end = templates::build(&mut self.arena, condition, operands)?;
            if self.arena.int_value(is_past_the_end) == Some(1) {
                return Ok(instead.to_owned());
            }
        }
        let parameters = PARAMETERS[..operands.len()].join(", ");
        Ok(format!("{function}({parameters})"))
    }

    /// How to read both sides so that they have one type: as the search is held, if the replacement can be.
    pub fn common_base(&self) -> Base {
        let search = self.arena.scalar(self.values[self.transform.search]);
        let replacement = self.arena.scalar(self.values[self.transform.replacement()]);
        if search == Scalar::Bool && replacement == Scalar::Bool {
            Base::Bool
        } else if search.is_float() {
            Base::Float
        } else if search.is_unsigned() {
            Base::Uint
        } else {
            Base::Int
        }
    }
}
