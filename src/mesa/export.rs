//! Writes expressions and rules as Mesa's tuples.

use super::helpers::{HELPERS, Helper};
use super::inference::infer;
use super::marks::Marking;
use super::opcodes::Opcode;
use super::templates;
use super::transform::{At, Base, Exactness, Form, Literal, Node, Transform};
use super::translate::MARKS;
use crate::diagnostic::{excerpt, listed};
use crate::ir::{Arena, Assumption, Assumptions, Id, Op, Scalar, Swizzle};
use crate::rule::{Dialect, TypedClaim};
use crate::syntax::print;

/// A tuple writes a shared part out at each use.
const NODE_LIMIT: usize = 5_000;
const DEPTH_LIMIT: usize = 200;

type Result<T> = std::result::Result<T, String>;

/// An expression as one tuple.
pub fn expression(arena: &Arena, root: Id) -> Result<String> {
    let mut writer = Writer::new(arena);
    let root = writer.value(root, 0)?;
    Ok(writer.transform.text(root))
}

/// A claim as rules, one for each set of its types that NIR can say in one, and why some types are left out if any are.
pub fn rules(
    typings: &[TypedClaim],
    assuming: Assumptions,
) -> Result<(Vec<Transform>, Option<String>)> {
    let written: Vec<Result<Transform>> = typings
        .iter()
        .filter_map(|claim| rule(claim, assuming).transpose())
        .collect();
    let obstacle = written.iter().find_map(|rule| rule.as_ref().err().cloned());
    let mut sized: Vec<&Transform> = written.iter().flatten().collect();
    if sized.is_empty() {
        return Err(obstacle.unwrap_or_else(|| "its condition is false at every type".to_owned()));
    }
    let texts: Vec<String> = sized.iter().map(ToString::to_string).collect();
    let (mut rules, mut known) = (Vec::<Transform>::new(), Vec::new());
    sized.dedup_by_key(|own| own.to_string());
    for own in sized {
        let mut general = own.clone();
        general.nodes.iter_mut().for_each(|node| node.size = None);
        // The sizes may go if the claim stands for each one that NIR would then allow.
        let is_claimed = |sizes: &Vec<u32>| {
            let mut variant = own.clone();
            variant
                .nodes
                .iter_mut()
                .zip(sizes)
                .for_each(|(node, &size)| node.size = node.size.and(Some(size)));
            texts.contains(&variant.to_string())
        };
        let is_general = infer(&general, &Dialect::default()).is_ok_and(|found| {
            found.sizings.iter().all(|sizes| {
                sizes.contains(&1) && !own.nodes.iter().any(|node| node.size == Some(1))
                    || is_claimed(sizes)
            })
        });
        let chosen = if is_general { general } else { own.clone() };
        if !known.contains(&chosen.to_string()) {
            known.push(chosen.to_string());
            rules.push(chosen);
        }
    }
    Ok((rules, obstacle))
}

/// `None` where the types alone make the condition false.
fn rule(claim: &TypedClaim, assuming: Assumptions) -> Result<Option<Transform>> {
    let mut writer = Writer::new(&claim.arena);
    writer.transform.search = writer.value(claim.left, 0)?;
    let search = writer.transform.search;
    writer.value(claim.right, 0)?;
    let Form::Operation { exactness, .. } = &mut writer.transform.nodes[search].form else {
        return Err("a search in NIR starts with an opcode".to_owned());
    };
    if assuming.has(Assumption::RealMath) {
        *exactness = Exactness::Inexact;
    }
    if let Some(unmarked) = assuming
        .iter()
        .find(|assumption| MARKS.iter().all(|(_, own)| own != assumption))
    {
        return Err(format!("NIR has no mark for {}", unmarked.name()));
    }
    let marking = Marking::everywhere(
        &writer.transform,
        &Dialect::default(),
        assuming.without(Assumption::RealMath),
    );
    writer.transform = marking.applied_to(&writer.transform);
    let (mut arena, mut pending, mut conditions) = (
        claim.arena.clone(),
        Vec::from_iter(claim.condition),
        Vec::new(),
    );
    while let Some(id) = pending.pop() {
        match arena.as_op(id, Op::LogicAnd) {
            Some([first, second]) => pending.extend([second, first]),
            None => conditions.push(crate::eval::fold_all(&mut arena, id)),
        }
    }
    if conditions.iter().any(|&id| arena.int_value(id) == Some(0)) {
        return Ok(None);
    }
    conditions.retain(|&id| arena.int_value(id).is_none());
    writer.place(&mut arena, conditions)?;
    Ok(Some(writer.transform))
}

struct Writer<'a> {
    arena: &'a Arena,
    transform: Transform,
    /// By node, the expression that it stands for.
    origins: Vec<Id>,
}

impl<'a> Writer<'a> {
    fn new(arena: &'a Arena) -> Writer<'a> {
        Writer {
            arena,
            transform: Transform::default(),
            origins: Vec::new(),
        }
    }

    fn push(&mut self, node: Node, origin: Id) -> Result<At> {
        self.origins.push(origin);
        if self.origins.len() > NODE_LIMIT {
            return Err(format!("the tuple passes the limit of {NODE_LIMIT} parts"));
        }
        Ok(self.transform.push(node))
    }

    fn call(&mut self, opcode: &str, sources: Vec<At>, origin: Id) -> Result<At> {
        self.push(
            Node::new(Form::Operation {
                opcode: opcode.to_owned(),
                exactness: Exactness::Plain,
                sources,
            }),
            origin,
        )
    }

    fn literal(&mut self, literal: Literal, origin: Id) -> Result<At> {
        self.push(Node::new(Form::Literal(literal)), origin)
    }

    fn refusal(&self, id: Id) -> String {
        format!(
            "NIR has no opcode for `{}`",
            excerpt(&print(self.arena, id))
        )
    }

    fn value(&mut self, id: Id, depth: usize) -> Result<At> {
        let arena = self.arena;
        let id = arena.under_sign_casts(id);
        let (op, scalar, args) = (arena.op(id), arena.scalar(id), arena.args(id));
        if depth > DEPTH_LIMIT {
            return Err(format!(
                "the tuple passes the limit of {DEPTH_LIMIT} levels"
            ));
        }
        if scalar.is_complex() || args.iter().any(|&arg| arena.scalar(arg).is_complex()) {
            return Err("NIR has no complex numbers".to_owned());
        }
        if let Some(value) = arena.value(id) {
            let literal = match scalar {
                Scalar::Bool => Literal::Bool(value.is_true()),
                _ if scalar.is_float() => Literal::Float(value.float()),
                _ => Literal::Int(value.int()),
            };
            return self.literal(literal, id);
        }
        match op {
            Op::Var if arena.ty(id).lanes > 0 => self.variable(id),
            Op::Bitcast | Op::Splat if arena.op(args[0]) != Op::Const || op == Op::Splat => {
                self.value(args[0], depth + 1)
            }
            Op::Settle | Op::Bitcast => {
                let mut copy = arena.clone();
                let folded = crate::eval::fold_all(&mut copy, id);
                let value = copy.value(folded).ok_or_else(|| self.refusal(id))?;
                self.literal(
                    if scalar.is_float() {
                        Literal::Float(value.float())
                    } else {
                        Literal::Int(value.int())
                    },
                    id,
                )
            }
            Op::Swizzle if arena.op(args[0]) == Op::Var => {
                let at = self.variable(args[0])?;
                self.transform.nodes[at].swizzle = Swizzle(arena[id].detail)
                    .lanes(arena.ty(id).lanes)
                    .collect();
                Ok(at)
            }
            _ => self.operation(id, depth + 1),
        }
    }

    fn variable(&mut self, id: Id) -> Result<At> {
        let name = self.arena.name(id);
        if !name.chars().all(|c| c.is_ascii_alphabetic()) {
            return Err(format!(
                "NIR's variables are named with letters only, and `{name}` is not"
            ));
        }
        let size = (!self.origins.contains(&id)).then(|| self.arena.scalar(id).bits());
        self.push(
            Node {
                size,
                ..Node::new(Form::Variable {
                    name: name.to_owned(),
                    is_constant: false,
                    base: None,
                })
            },
            id,
        )
    }

    fn operation(&mut self, id: Id, depth: usize) -> Result<At> {
        let (arena, node) = (self.arena, self.arena[id]);
        let (op, result, mut args) = (node.op, node.ty.scalar, arena.operands(id));
        let own = args
            .get(usize::from(op == Op::Select))
            .map_or(result, |&arg| arena.scalar(arg));
        // The opcode for floats, for signed integers and for the rest.
        let pick = |names: [&'static str; 3]| {
            names[if own.is_float() {
                0
            } else {
                1 + usize::from(!own.is_signed())
            }]
        };
        let prefix = if own == Scalar::Bool {
            "b"
        } else {
            pick(["f", "i", "u"])
        };
        let bits = own.bits();
        if matches!(op, Op::Gt | Op::Le) {
            args.swap(0, 1);
        }
        let name = match op {
            Op::Cast if result == Scalar::Bool => {
                let sources = vec![
                    self.value(args[0], depth)?,
                    self.literal(
                        if own.is_float() {
                            Literal::Float(0.0)
                        } else {
                            Literal::Int(0)
                        },
                        id,
                    )?,
                ];
                return self.call(pick(["fneu", "ine", "ine"]), sources, id);
            }
            Op::IsNan => {
                args.push(args[0]);
                "fneu".to_owned()
            }
            Op::Clamp => {
                let sources = vec![self.value(args[0], depth)?, self.value(args[1], depth)?];
                let sources = vec![
                    self.call(pick(["fmax", "imax", "umax"]), sources, id)?,
                    self.value(args[2], depth)?,
                ];
                return self.call(pick(["fmin", "imin", "umin"]), sources, id);
            }
            Op::Popcount | Op::Ctz | Op::Clz if op == Op::Ctz || bits != 32 => {
                let count = self.bit_count(id, depth)?;
                return if bits == 32 {
                    Ok(count)
                } else {
                    self.call(&format!("u2u{bits}"), vec![count], id)
                };
            }
            Op::Cast if result.is_float() => format!("{prefix}2f{}", result.bits()),
            Op::Cast if own.is_float() => format!(
                "f2{}{}",
                if result.is_signed() { "i" } else { "u" },
                result.bits()
            ),
            Op::Cast => {
                format!(
                    "{prefix}2{}{}",
                    pick(["", "i", if own == Scalar::Bool { "i" } else { "u" }]),
                    result.bits()
                )
            }
            Op::Vec if args.len() == usize::from(node.ty.lanes) => format!("vec{}", args.len()),
            Op::Dot if own.is_float() && arena.ty(args[0]).lanes == 2 => "fdot2".to_owned(),
            Op::Pack => format!("pack_{}_2x{bits}_split", 2 * bits),
            Op::UnpackLow => format!("unpack_{bits}_2x{}_split_x", bits / 2),
            Op::UnpackHigh => format!("unpack_{bits}_2x{}_split_y", bits / 2),
            Op::BitReverse if bits != 32 => String::new(),
            _ => OPCODES
                .iter()
                .find(|(own, _)| *own == op)
                .map_or("", |&(_, names)| pick(names))
                .to_owned(),
        };
        let opcode = Opcode::find(&name).ok_or_else(|| self.refusal(id))?;
        let mut sources = Vec::new();
        for (&arg, port) in args.iter().zip(&opcode.sources) {
            if port.size == Some(32) && arena.op(arg) == Op::Ctz {
                sources.push(self.bit_count(arg, depth)?);
                continue;
            }
            let at = self.value(arg, depth)?;
            // A shift's count has 32 bits. Only its low ones matter.
            let is_misfit = port.size == Some(32)
                && arena.scalar(arg).bits() != 32
                && arena.op(arg) != Op::Const;
            sources.push(if is_misfit {
                self.call("u2u32", vec![at], id)?
            } else {
                at
            });
        }
        self.call(&name, sources, id)
    }

    /// A count of bits, as NIR's 32-bit result. Its scans give -1 for zero.
    fn bit_count(&mut self, id: Id, depth: usize) -> Result<At> {
        let (op, bits) = (self.arena.op(id), i128::from(self.arena.scalar(id).bits()));
        let top = (op == Op::Clz)
            .then(|| self.literal(Literal::Int(bits - 1), id))
            .transpose()?;
        let operand = vec![self.value(self.arena.arg(id, 0), depth)?];
        let sources = match top {
            Some(top) => vec![top, self.call("ufind_msb", operand, id)?],
            None if op == Op::Ctz => vec![
                self.call("find_lsb", operand, id)?,
                self.literal(Literal::Int(bits), id)?,
            ],
            None => return self.call("bit_count", operand, id),
        };
        self.call(if op == Op::Ctz { "umin" } else { "isub" }, sources, id)
    }

    /// Puts each of a rule's conditions where NIR has a place for it.
    fn place(&mut self, arena: &mut Arena, mut conditions: Vec<Id>) -> Result<()> {
        let options: Vec<String> = conditions
            .iter()
            .filter_map(|&id| options_text(arena, id))
            .collect();
        conditions.retain(|&id| options_text(arena, id).is_none());
        self.transform.condition = (!options.is_empty()).then(|| options.join(" && "));
        let mut take = |arena: &Arena, wanted: Id| {
            let mut parts = vec![wanted];
            while let Some((at, halves)) = parts
                .iter()
                .enumerate()
                .find_map(|(at, &id)| Some((at, arena.as_op::<2>(id, Op::LogicAnd)?)))
            {
                parts.splice(at..=at, halves);
            }
            let is_stated = parts.iter().all(|part| conditions.contains(part));
            conditions.retain(|own| !(is_stated && parts.contains(own)));
            is_stated
        };
        for at in 0..=self.transform.search {
            let origin = self.origins[at];
            let user = self.transform.searched().iter().find_map(|user| {
                Opcode::find(user.opcode()?)?
                    .sources
                    .get(user.sources().iter().position(|&source| source == at)?)
            });
            let (used_as, node) = (
                user.and_then(|port| port.base).unwrap_or(Base::Uint),
                &mut self.transform.nodes[at],
            );
            let mut states = |text: &str| {
                templates::build(arena, text, &[origin]).is_ok_and(|wanted| take(arena, wanted))
            };
            match &mut node.form {
                Form::Variable { is_constant, .. } if node.size.is_some() => {
                    *is_constant = states("const(a)");
                    let scalar = self.arena.scalar(origin);
                    let fits = |helper: &&Helper| {
                        let (base, test) = helper.test(used_as);
                        let has_type = helper.is_about_shape()
                            || super::inference::holder(base, scalar.bits(), 1).scalar == scalar;
                        (*is_constant || !helper.needs_constant)
                            && (has_type && states(test)
                                // NIR's test is the narrower, since it leaves out the least signed value.
                                || helper.name == "is_pos_power_of_two" && states("popcount(a) == 1"))
                    };
                    node.conditions.extend(
                        HELPERS
                            .iter()
                            .find(fits)
                            .map(|helper| helper.name.to_owned()),
                    );
                }
                Form::Operation { .. } if states("used_once(a)") => {
                    node.conditions.push("is_used_once".to_owned())
                }
                _ => {}
            }
        }
        let left: Vec<String> = conditions
            .iter()
            .map(|&id| format!("`{}`", excerpt(&print(arena, id))))
            .collect();
        if left.is_empty() {
            Ok(())
        } else {
            Err(format!("NIR has no helper for {}", listed(left, "and")))
        }
    }
}

/// A condition in C, if it is about options only.
fn options_text(arena: &Arena, id: Id) -> Option<String> {
    let part = |position: usize| options_text(arena, arena.arg(id, position));
    match arena.op(id) {
        Op::OptionIsOn => Some(format!("options->{}", arena.name(id))),
        Op::Not => Some(format!("!{}", part(0)?)),
        op @ (Op::LogicAnd | Op::LogicOr) => {
            Some(format!("({} {} {})", part(0)?, op.spelling(), part(1)?))
        }
        _ => None,
    }
}

/// The opcodes for floats, for signed integers and for the rest. `>` and `<=` swap their operands.
const OPCODES: &[(Op, [&str; 3])] = &[
    (Op::Add, ["fadd", "iadd", "iadd"]),
    (Op::Sub, ["fsub", "isub", "isub"]),
    (Op::Mul, ["fmul", "imul", "imul"]),
    (Op::Div, ["fdiv", "idiv", "udiv"]),
    (Op::Rem, ["", "irem", "umod"]),
    (Op::Mod, ["", "imod", "umod"]),
    (Op::FloorDiv, ["", "", "udiv"]),
    (Op::Pow, ["fpow", "", ""]),
    (Op::Neg, ["fneg", "ineg", "ineg"]),
    (Op::Not, ["inot"; 3]),
    (Op::And, ["iand"; 3]),
    (Op::LogicAnd, ["iand"; 3]),
    (Op::Or, ["ior"; 3]),
    (Op::LogicOr, ["ior"; 3]),
    (Op::Xor, ["ixor"; 3]),
    (Op::Shl, ["ishl"; 3]),
    (Op::Shr, ["", "ishr", "ushr"]),
    (Op::Rotl, ["urol"; 3]),
    (Op::Rotr, ["uror"; 3]),
    (Op::Eq, ["feq", "ieq", "ieq"]),
    (Op::Ne, ["fneu", "ine", "ine"]),
    (Op::Lt, ["flt", "ilt", "ult"]),
    (Op::Gt, ["flt", "ilt", "ult"]),
    (Op::Ge, ["fge", "ige", "uge"]),
    (Op::Le, ["fge", "ige", "uge"]),
    (Op::Select, ["bcsel"; 3]),
    (Op::Abs, ["fabs", "iabs", "mov"]),
    (Op::Min, ["fmin", "imin", "umin"]),
    (Op::Max, ["fmax", "imax", "umax"]),
    (Op::Sign, ["fsign", "isign", ""]),
    (Op::Fma, ["ffma"; 3]),
    (Op::Lerp, ["flrp"; 3]),
    (Op::Sat, ["fsat"; 3]),
    (Op::Sqrt, ["fsqrt"; 3]),
    (Op::Rsqrt, ["frsq"; 3]),
    (Op::Rcp, ["frcp"; 3]),
    (Op::Floor, ["ffloor"; 3]),
    (Op::Ceil, ["fceil"; 3]),
    (Op::Trunc, ["ftrunc"; 3]),
    (Op::Round, ["fround_even"; 3]),
    (Op::Fract, ["ffract"; 3]),
    (Op::Exp2, ["fexp2"; 3]),
    (Op::Log2, ["flog2"; 3]),
    (Op::Sin, ["fsin"; 3]),
    (Op::Cos, ["fcos"; 3]),
    (Op::MulHi, ["", "imul_high", "umul_high"]),
    (Op::AddSat, ["", "iadd_sat", "uadd_sat"]),
    (Op::SubSat, ["", "isub_sat", "usub_sat"]),
    (Op::Popcount, ["bit_count"; 3]),
    (Op::Clz, ["uclz"; 3]),
    (Op::BitReverse, ["bitfield_reverse"; 3]),
];
