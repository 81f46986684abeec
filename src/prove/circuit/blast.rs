//! Turns a formula into a circuit.

use super::rounding::{Format, Number, size};
use super::words::{complement, constant, resize, top};
use super::{Bit, Bits, Circuit};
use crate::prove::term::{Formula, Kind, Node, Sign, Term, Terms};
use rustc_hash::FxHashMap;

/// Uses of one operation are compared in pairs, so only this many of them are.
const RELATED_USES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Multipliers, dividers and float arithmetic are unknown functions. What cannot hold then, cannot hold at all.
    Outline,
    Full,
}

pub struct Blasted {
    pub circuit: Circuit,
    /// The formula, and what is known of its unknown functions.
    pub conditions: Bits,
    pub inputs: Vec<(usize, Bits)>,
    /// The bits of each term, by its index.
    words: Vec<Bits>,
    /// The unknown remainder of each pair of sizes.
    remainders: FxHashMap<Bits, Bits>,
}

/// The circuit for `formula`, unless `gives_up` says so of some number of gates.
pub fn blast(
    formula: &Formula,
    detail: Detail,
    gives_up: impl Fn(usize) -> bool,
) -> Option<Blasted> {
    let terms = &formula.terms;
    let mut blasted = Blasted {
        circuit: Circuit::default(),
        conditions: Bits::new(),
        inputs: Vec::new(),
        words: vec![Bits::new(); terms.size()],
        remainders: FxHashMap::default(),
    };
    let mut uses = FxHashMap::<(Kind, u32, u32), Vec<Term>>::default();
    for term in formula.cone() {
        let node = &terms[term];
        let is_costly = node.kind.multiplies_integers() || node.kind.is_float_arithmetic();
        let is_unknown = node.kind.is_uninterpreted() || is_costly && detail == Detail::Outline;
        blasted.words[term.index()] = if is_unknown {
            blasted.circuit.inputs(node.width as usize)
        } else {
            blasted.operation(node)
        };
        if is_unknown || is_costly {
            let earlier = uses
                .entry((node.kind, terms.width(node.args[0]), node.width))
                .or_default();
            earlier
                .iter()
                .rev()
                .take(RELATED_USES)
                .for_each(|&other| blasted.relate(terms, term, other));
            earlier.push(term);
            blasted.bound(term, node);
        }
        if gives_up(blasted.circuit.gates().len()) {
            return None;
        }
    }
    blasted
        .conditions
        .push(blasted.words[formula.root.index()][0]);
    Some(blasted)
}

impl Blasted {
    /// Notes that two uses of an operation agree where their operands do.
    fn relate(&mut self, terms: &Terms, a: Term, b: Term) {
        let (kind, words, circuit) = (terms[a].kind, &self.words, &mut self.circuit);
        let agree = circuit.equal(&words[a.index()], &words[b.index()]);
        let reads_floats = kind.is_float_arithmetic() || matches!(kind, Kind::Library(_));
        let same = if reads_floats {
            Circuit::float_same
        } else {
            Circuit::equal
        };
        let mut operands = terms[b].args.clone();
        for swapped in 0..=usize::from(kind.is_commutative()) {
            operands.swap(0, swapped);
            let pairs = terms[a].args.iter().zip(&operands);
            let equalities: Bits = pairs
                .map(|(a, b)| same(circuit, &words[a.index()], &words[b.index()]))
                .collect();
            let same_operands = circuit.all(&equalities);
            self.conditions.push(circuit.or(!same_operands, agree));
        }
    }

    /// Notes bounds that are plain to see, and hard to find in a divider's gates.
    fn bound(&mut self, term: Term, node: &Node) {
        let (circuit, result) = (&mut self.circuit, &self.words[term.index()]);
        if let (Kind::Div(sign) | Kind::Rem(sign), [a, b]) = (node.kind, &node.args[..]) {
            let [result, a, b] =
                [result, &self.words[a.index()], &self.words[b.index()]].map(|word| {
                    circuit.negate_if(
                        if sign == Sign::Signed {
                            top(word)
                        } else {
                            Bit::FALSE
                        },
                        word,
                    )
                });
            self.conditions
                .push(!circuit.less(Sign::Unsigned, &a, &result));
            if node.kind == Kind::Rem(sign) {
                let cases = [
                    circuit.less(Sign::Unsigned, &result, &b),
                    !circuit.any(&result),
                ];
                self.conditions.push(circuit.any(&cases));
            }
        }
    }

    fn operation(&mut self, node: &Node) -> Bits {
        let (circuit, width) = (&mut self.circuit, node.width as usize);
        let [a, b, c] = [0, 1, 2].map(|at| {
            node.args
                .get(at)
                .map_or(&[][..], |arg| &self.words[arg.index()])
        });
        let count = &b[..b.len().max(1).ilog2() as usize];
        match node.kind {
            Kind::Const(bits) => constant(bits.into(), width),
            Kind::Input(number) => {
                let bits = circuit.inputs(width);
                self.inputs.push((number, bits.clone()));
                bits
            }
            Kind::Not => complement(a),
            Kind::And => circuit.bitwise(a, b, Circuit::and),
            Kind::Or => circuit.bitwise(a, b, Circuit::or),
            Kind::Xor => circuit.bitwise(a, b, Circuit::xor),
            Kind::Add => circuit.add(a, b),
            Kind::Sub if a.iter().all(|&bit| bit == Bit::FALSE) => circuit.negate_if(Bit::TRUE, b),
            Kind::Sub => circuit.subtract(a, b),
            Kind::Mul => circuit.multiply(a, b),
            Kind::MulHigh(sign) => circuit.multiply_wide(sign, a, b).split_off(width),
            Kind::ProductFits => {
                let product = circuit.multiply_wide(Sign::Signed, a, b);
                vec![circuit.equal(
                    &product,
                    &resize(&product[..a.len()], Sign::Signed, product.len()),
                )]
            }
            Kind::Div(sign) | Kind::Rem(sign) => {
                let [quotient, remainder] = circuit.divide(sign, a, b);
                if node.kind == Kind::Div(sign) {
                    quotient
                } else {
                    remainder
                }
            }
            Kind::Shl => circuit.shift_left(a, count),
            Kind::Shr(sign) => {
                circuit
                    .shift_right(
                        a,
                        count,
                        if sign == Sign::Signed {
                            top(a)
                        } else {
                            Bit::FALSE
                        },
                    )
                    .0
            }
            Kind::Eq => vec![circuit.equal(a, b)],
            Kind::Less(sign) => vec![circuit.less(sign, a, b)],
            Kind::Select => circuit.select(a[0], b, c),
            Kind::Extend(sign) => resize(a, sign, width),
            Kind::Truncate | Kind::Binomial(1) => a[..width].to_vec(),
            Kind::Popcount => {
                // The order does not matter, so the same bits in another order can share the gates.
                let mut bits = a.to_vec();
                bits.sort();
                circuit.popcount(&bits)
            }
            Kind::Clz => circuit.leading_zeros(a),
            Kind::Reverse => a.iter().rev().copied().collect(),
            Kind::FNeg => [size(a), &[!top(a)]].concat(),
            Kind::FAbs => [size(a), &[Bit::FALSE]].concat(),
            Kind::FLess => vec![circuit.float_less(a, b)],
            Kind::FEq => vec![circuit.float_equal(a, b)],
            Kind::FSame => vec![circuit.float_same(a, b)],
            Kind::IsNan => vec![circuit.is_nan(a)],
            Kind::IsInf => vec![circuit.is_infinite(a)],
            Kind::FWhole(op) => circuit.round_to_whole(op, a),
            Kind::FromInt(sign) => circuit.int_to_float(sign, a, Format::of(width)),
            Kind::ToInt(sign) => circuit.float_to_int(sign, a, width),
            // An `f64` remainder would take 2,098 rows of subtractors, so only its special cases are spelled out.
            Kind::FRem if width == 64 => {
                let reduced = self
                    .remainders
                    .entry([size(a), size(b)].concat())
                    .or_insert_with(|| circuit.inputs(63));
                let cases = [
                    circuit.less(Sign::Unsigned, reduced, size(b)),
                    circuit.is_zero(b),
                ];
                self.conditions.push(circuit.any(&cases));
                circuit.float_remainder(a, b, reduced)
            }
            Kind::FRem => {
                let [x, y] = [a, b].map(|float| circuit.unpack(float));
                let reduced = circuit.reduced_size(&x, &y, Format::of(width));
                circuit.float_remainder(a, b, &reduced)
            }
            _ => self.rounded_operation(node),
        }
    }

    fn rounded_operation(&mut self, node: &Node) -> Bits {
        let (circuit, format) = (&mut self.circuit, Format::of(node.width as usize));
        let numbers: Vec<_> = node
            .args
            .iter()
            .map(|arg| circuit.unpack(&self.words[arg.index()]))
            .collect();
        let exact = match (node.kind, &numbers[..]) {
            (Kind::FAdd, [x, y]) => circuit.sum(x, y, format),
            (Kind::FMul, [x, y]) => circuit.product(x, y),
            (Kind::FDiv, [x, y]) => circuit.quotient(x, y),
            (Kind::FSqrt, [x]) => circuit.square_root(x),
            (Kind::FConvert, [x]) => x.clone(),
            (Kind::Fma, [x, y, z]) => {
                let product = circuit.product(x, y);
                circuit.sum(&product, z, format)
            }
            (kind, _) => unreachable!("{kind:?} has no circuit"),
        };
        let rounded = circuit.round(&exact, format);
        let mut result = size(&rounded).to_vec();
        let mut shortcuts = self.neutral_cases(node, &numbers);
        shortcuts.sort();
        for (operand, applies) in shortcuts {
            let applies = self.circuit.and(applies, !exact.nan);
            result = self.circuit.select(applies, &operand, &result);
        }
        [result, vec![top(&rounded)]].concat()
    }

    /// Operands' sizes, and when each is the result's. The rounding gives the same, but to see that a solver would have
    /// to follow every subnormal through two shifters.
    fn neutral_cases(&mut self, node: &Node, numbers: &[Number]) -> Vec<(Bits, Bit)> {
        let (circuit, format) = (&mut self.circuit, Format::of(node.width as usize));
        let sizes: Vec<&[Bit]> = node
            .args
            .iter()
            .map(|arg| size(&self.words[arg.index()]))
            .collect();
        let is_one = |circuit: &mut Circuit, at: usize| {
            circuit.equal(sizes[at], &format.power(format.bias()))
        };
        let cases = match (node.kind, numbers) {
            (Kind::FAdd, [x, y]) => vec![y.zero, x.zero],
            (Kind::FMul, _) => vec![is_one(circuit, 1), is_one(circuit, 0)],
            (Kind::FDiv, _) => vec![is_one(circuit, 1)],
            (Kind::Fma, [x, y, z]) => {
                let [first, second] = [1, 0].map(|at| is_one(circuit, at));
                vec![
                    circuit.and(first, z.zero),
                    circuit.and(second, z.zero),
                    circuit.or(x.zero, y.zero),
                ]
            }
            (Kind::FConvert, _) if sizes[0].len() + 1 == node.width as usize => vec![Bit::TRUE],
            _ => Vec::new(),
        };
        sizes.iter().map(|size| size.to_vec()).zip(cases).collect()
    }
}
