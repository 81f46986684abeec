//! Bit-blasting: each term of a formula becomes a word of wires, and each operation a circuit.
//!
//! `x + y < x` on 8 bits becomes 16 inputs, an adder and a comparator, with one wire that is true
//! exactly where the formula is.
//!
//! An operation with no circuit, such as `exp`, is an uninterpreted function. Its result is a word
//! of new inputs, and Ackermann's reduction adds what makes it a function: for two uses `f(a)` and
//! `f(b)`, the condition that `a == b` implies `f(a) == f(b)`. An outline treats the costly
//! operations in the same way.
//!
//! Invariant: if the formula holds for some input, all of the conditions can hold. The converse is
//! true only where nothing was left uninterpreted, so a solution has to be checked on the terms.

use super::float::{Format, Unpacked, magnitude};
use super::words::{complement, constant, resize, sign_bit, top, with_top};
use super::{Bit, Bits, Circuit};
use crate::prove::term::{Formula, Kind, Node, Sign, Term, Terms};
use rustc_hash::FxHashMap;

/// Uses of one function are related in pairs, so each is related to only this many before it.
const RELATED_USES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Multipliers, dividers and float arithmetic are uninterpreted. What cannot hold then,
    /// cannot hold at all.
    Outline,
    /// Every operation that has a circuit gets it.
    Full,
}

/// A formula as a circuit.
#[derive(Default)]
pub struct Blasted {
    pub circuit: Circuit,
    /// The wires that have to be true: what is known of the functions, and the formula itself.
    pub conditions: Bits,
    pub inputs: Vec<InputWord>,
}

/// The wires of one input of the formula.
pub struct InputWord {
    pub number: usize,
    pub bits: Bits,
}

/// The circuit for `formula`. `gives_up` is asked after each term, with the number of gates.
pub fn blast(
    formula: &Formula,
    detail: Detail,
    gives_up: impl Fn(usize) -> bool,
) -> Option<Blasted> {
    let mut blaster = Blaster {
        terms: &formula.terms,
        detail,
        out: Blasted::default(),
        words: vec![Bits::new(); formula.terms.size()],
        uses: FxHashMap::default(),
        remainders: FxHashMap::default(),
    };
    for term in formula.cone() {
        blaster.add(term);
        if gives_up(blaster.out.circuit.gates().len()) {
            return None;
        }
    }

    let holds = blaster.words[formula.root.index()][0];
    blaster.out.conditions.push(holds);
    Some(blaster.out)
}

/// An operation at one choice of widths.
#[derive(PartialEq, Eq, Hash)]
struct Function {
    kind: Kind,
    operand_width: u32,
    result_width: u32,
}

struct Blaster<'a> {
    terms: &'a Terms,
    detail: Detail,
    out: Blasted,
    /// The wires of each term, by its index.
    words: Vec<Bits>,
    /// The uses so far of each costly function.
    uses: FxHashMap<Function, Vec<Term>>,
    /// The uninterpreted remainder for each pair of `f64` magnitudes.
    remainders: FxHashMap<Bits, Bits>,
}

impl Blaster<'_> {
    /// Gives `term` its wires. Its operands have theirs.
    fn add(&mut self, term: Term) {
        let node = &self.terms[term];
        let is_uninterpreted = match self.detail {
            Detail::Outline => node.kind.is_costly(),
            Detail::Full => node.kind.is_uninterpreted(),
        };
        self.words[term.index()] = if is_uninterpreted {
            self.out.circuit.inputs(node.width as usize)
        } else {
            self.operation(node)
        };

        // With a full circuit these conditions follow from the gates, but a solver would take
        // long to find them.
        if node.kind.is_costly() {
            self.relate_to_earlier_uses(term);
            self.bound_division(term);
        }
    }

    fn relate_to_earlier_uses(&mut self, term: Term) {
        let node = &self.terms[term];
        let function = Function {
            kind: node.kind,
            operand_width: self.terms.width(node.args[0]),
            result_width: node.width,
        };
        let mut uses = self.uses.remove(&function).unwrap_or_default();
        for &earlier in uses.iter().rev().take(RELATED_USES) {
            self.relate(term, earlier);
        }
        uses.push(term);
        self.uses.insert(function, uses);
    }

    /// Adds the condition that two uses of a function agree where their operands do.
    fn relate(&mut self, a: Term, b: Term) {
        let node = &self.terms[a];
        let circuit = &mut self.out.circuit;
        let results_agree = circuit.equal(&self.words[a.index()], &self.words[b.index()]);

        let mut other_args = self.terms[b].args.clone();
        self.demand_if_operands_agree(node, &other_args, results_agree);
        if node.kind.is_commutative() {
            other_args.swap(0, 1);
            self.demand_if_operands_agree(node, &other_args, results_agree);
        }
    }

    fn demand_if_operands_agree(&mut self, node: &Node, other_args: &[Term], demanded: Bit) {
        let circuit = &mut self.out.circuit;
        let reads_floats = node.kind.is_float_arithmetic() || matches!(node.kind, Kind::Library(_));

        let mut agreements = Bits::new();
        for (own, other) in node.args.iter().zip(other_args) {
            let own = &self.words[own.index()];
            let other = &self.words[other.index()];
            let agree = if reads_floats {
                circuit.float_same(own, other)
            } else {
                circuit.equal(own, other)
            };
            agreements.push(agree);
        }
        let all_agree = circuit.all(&agreements);
        self.out.conditions.push(circuit.or(!all_agree, demanded));
    }

    /// Adds, in absolute values, that a quotient or a remainder is at most the dividend, and that
    /// a remainder is zero or below the divisor.
    fn bound_division(&mut self, term: Term) {
        let node = &self.terms[term];
        let (Kind::Div(sign) | Kind::Rem(sign)) = node.kind else {
            return;
        };
        let circuit = &mut self.out.circuit;
        let result = circuit.absolute(sign, &self.words[term.index()]);
        let dividend = circuit.absolute(sign, &self.words[node.args[0].index()]);
        let divisor = circuit.absolute(sign, &self.words[node.args[1].index()]);

        let exceeds_dividend = circuit.less(Sign::Unsigned, &dividend, &result);
        self.out.conditions.push(!exceeds_dividend);

        if matches!(node.kind, Kind::Rem(_)) {
            let is_below_divisor = circuit.less(Sign::Unsigned, &result, &divisor);
            let is_zero = !circuit.any(&result);
            let is_bounded = circuit.or(is_below_divisor, is_zero);
            self.out.conditions.push(is_bounded);
        }
    }

    fn operation(&mut self, node: &Node) -> Bits {
        let circuit = &mut self.out.circuit;
        let width = node.width as usize;
        let operand = |position: usize| match node.args.get(position) {
            Some(arg) => self.words[arg.index()].as_slice(),
            None => &[],
        };
        let a = operand(0);
        let b = operand(1);

        match node.kind {
            Kind::Const(bits) => constant(bits.into(), width),
            Kind::Input(number) => self.input(number, width),

            Kind::Not => complement(a),
            Kind::And => circuit.bitwise(a, b, Circuit::and),
            Kind::Or => circuit.bitwise(a, b, Circuit::or),
            Kind::Xor => circuit.bitwise(a, b, Circuit::xor),
            Kind::Add => circuit.add(a, b),
            Kind::Sub if a.iter().all(|&bit| bit == Bit::FALSE) => circuit.negate(b),
            Kind::Sub => circuit.subtract(a, b),
            Kind::Mul => circuit.multiply(a, b),
            Kind::MulHigh(sign) => circuit.multiply_wide(sign, a, b).split_off(width),
            Kind::ProductFits => vec![circuit.product_fits(a, b)],
            Kind::Div(sign) => circuit.divide(sign, a, b).quotient,
            Kind::Rem(sign) => circuit.divide(sign, a, b).remainder,
            Kind::Shl => circuit.shift_left(a, modulo_width(b)),
            Kind::Shr(sign) => {
                let fill = sign_bit(a, sign);
                circuit.shift_right(a, modulo_width(b), fill).word
            }
            Kind::Eq => vec![circuit.equal(a, b)],
            Kind::Less(sign) => vec![circuit.less(sign, a, b)],
            Kind::Select => circuit.select(a[0], b, operand(2)),
            Kind::Extend(sign) => resize(a, sign, width),
            Kind::Truncate | Kind::Binomial(1) => a[..width].to_vec(),
            Kind::OfBits(function) => function.circuit(circuit, a),

            Kind::FNeg => with_top(magnitude(a), !top(a)),
            Kind::FAbs => with_top(magnitude(a), Bit::FALSE),
            Kind::FLess => vec![circuit.float_less(a, b)],
            Kind::FEq => vec![circuit.float_equal(a, b)],
            Kind::FSame => vec![circuit.float_same(a, b)],
            Kind::IsNan => vec![circuit.is_nan(a)],
            Kind::IsInf => vec![circuit.is_infinite(a)],
            Kind::FWhole(rounding) => circuit.round_to_whole(rounding, a),
            Kind::FromInt(sign) => circuit.int_to_float(sign, a, Format::of(width)),
            Kind::ToInt(sign) => circuit.float_to_int(sign, a, width),
            Kind::FRem => self.float_remainder(node),
            Kind::FAdd | Kind::FMul | Kind::FDiv | Kind::Fma | Kind::FSqrt | Kind::FConvert => {
                self.rounded_operation(node)
            }

            Kind::Binomial(_) | Kind::Library(_) | Kind::ComplexLibrary(..) | Kind::ToReal => {
                unreachable!("{:?} has no circuit", node.kind)
            }
        }
    }

    fn input(&mut self, number: usize, width: usize) -> Bits {
        let bits = self.out.circuit.inputs(width);
        self.out.inputs.push(InputWord {
            number,
            bits: bits.clone(),
        });
        bits
    }

    fn float_remainder(&mut self, node: &Node) -> Bits {
        let circuit = &mut self.out.circuit;
        let format = Format::of(node.width as usize);
        let a = &self.words[node.args[0].index()];
        let b = &self.words[node.args[1].index()];
        if node.width < 64 {
            let x = circuit.unpack(a);
            let y = circuit.unpack(b);
            let reduced = circuit.reduced_magnitude(&x, &y, format);
            return circuit.float_remainder(a, b, &reduced);
        }

        // An `f64` would take 2,098 rows of subtractors. So its reduced magnitude is
        // uninterpreted, and is known only to be below the divisor's.
        let reduced = self
            .remainders
            .entry([magnitude(a), magnitude(b)].concat())
            .or_insert_with(|| circuit.inputs(format.magnitude_bits()));
        let is_below_divisor = circuit.less(Sign::Unsigned, reduced, magnitude(b));
        let divisor_is_zero = circuit.is_zero(b);
        let is_bounded = circuit.or(is_below_divisor, divisor_is_zero);
        self.out.conditions.push(is_bounded);
        circuit.float_remainder(a, b, reduced)
    }

    /// A float operation that unpacks its operands, computes, and rounds.
    fn rounded_operation(&mut self, node: &Node) -> Bits {
        let circuit = &mut self.out.circuit;
        let format = Format::of(node.width as usize);
        let mut operands = Vec::new();
        for arg in &node.args {
            operands.push(circuit.unpack(&self.words[arg.index()]));
        }

        let unrounded = match (node.kind, &operands[..]) {
            (Kind::FAdd, [x, y]) => circuit.sum(x, y, format),
            (Kind::FMul, [x, y]) => circuit.product(x, y),
            (Kind::FDiv, [x, y]) => circuit.quotient(x, y),
            (Kind::FSqrt, [x]) => circuit.square_root(x),
            (Kind::FConvert, [x]) => x.clone(),
            (Kind::Fma, [x, y, z]) => {
                let product = circuit.product(x, y);
                circuit.sum(&product, z, format)
            }
            (kind, _) => unreachable!("{kind:?} does not round"),
        };
        let rounded = circuit.round(&unrounded, format);

        // Sorted, so that the order of commutative operands does not change the gates.
        let mut bypasses = self.bypasses(node, &operands);
        bypasses.sort();
        let circuit = &mut self.out.circuit;
        let mut result = magnitude(&rounded).to_vec();
        for bypass in bypasses {
            let applies = circuit.and(bypass.condition, !unrounded.is_nan);
            result = circuit.select(applies, &bypass.magnitude, &result);
        }
        with_top(&result, top(&rounded))
    }

    /// The cases in which the result has an operand's magnitude, such as `x + 0` and `x * 1`.
    fn bypasses(&mut self, node: &Node, operands: &[Unpacked]) -> Vec<Bypass> {
        let circuit = &mut self.out.circuit;
        let one = Format::of(node.width as usize).power_of_two(0);
        let magnitude_of = |position: usize| magnitude(&self.words[node.args[position].index()]);
        let gives = |position: usize, condition: Bit| Bypass {
            magnitude: magnitude_of(position).to_vec(),
            condition,
        };

        match (node.kind, operands) {
            (Kind::FAdd, [x, y]) => vec![gives(0, y.is_zero), gives(1, x.is_zero)],
            (Kind::FMul, _) => {
                let y_is_one = circuit.equal(magnitude_of(1), &one);
                let x_is_one = circuit.equal(magnitude_of(0), &one);
                vec![gives(0, y_is_one), gives(1, x_is_one)]
            }
            (Kind::FDiv, _) => {
                let y_is_one = circuit.equal(magnitude_of(1), &one);
                vec![gives(0, y_is_one)]
            }
            (Kind::Fma, [x, y, z]) => {
                let y_is_one = circuit.equal(magnitude_of(1), &one);
                let x_is_one = circuit.equal(magnitude_of(0), &one);
                vec![
                    gives(0, circuit.and(y_is_one, z.is_zero)),
                    gives(1, circuit.and(x_is_one, z.is_zero)),
                    gives(2, circuit.or(x.is_zero, y.is_zero)),
                ]
            }
            (Kind::FConvert, _) if self.terms.width(node.args[0]) == node.width => {
                vec![gives(0, Bit::TRUE)]
            }
            _ => Vec::new(),
        }
    }
}

/// A way around the rounding: under `condition`, the result has this magnitude. The rounding
/// gives the same, but to see that a solver would follow every subnormal through two shifters.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Bypass {
    magnitude: Bits,
    condition: Bit,
}

/// A shift count modulo its own width, which is a power of two.
fn modulo_width(count: &[Bit]) -> &[Bit] {
    &count[..count.len().ilog2() as usize]
}
