//! A lowered function as LLVM's IR.

use super::lower::Function;
use super::schedule::Statement;
use crate::ir::{Arena, Id, Op, Scalar, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fmt::Write;

fn type_name(scalar: Scalar) -> String {
    match scalar {
        Scalar::F16 => "half".to_owned(),
        Scalar::F32 => "float".to_owned(),
        Scalar::F64 => "double".to_owned(),
        _ => format!("i{}", scalar.bits()),
    }
}

/// What C's calling convention asks of a narrow integer.
fn extension(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::I8 | Scalar::I16 => "signext ",
        Scalar::Bool | Scalar::U8 | Scalar::U16 => "zeroext ",
        _ => "",
    }
}

fn literal(value: Value) -> String {
    match value.scalar {
        Scalar::Bool => value.is_true().to_string(),
        Scalar::F16 => format!("0xH{:04X}", value.bits),
        scalar if scalar.is_float() => format!("0x{:016X}", value.float().to_bits()),
        scalar => scalar.signed().wrap(value.int()).to_string(),
    }
}

struct Writer<'a> {
    arena: &'a Arena,
    words: FxHashMap<Id, String>,
    lines: Vec<String>,
    declarations: BTreeSet<String>,
    prefix: &'a str,
    /// The label of the block in hand.
    block: String,
    /// For each open branch, its number, and the value and last block of its first arm once that has ended.
    branches: Vec<(usize, String)>,
}

pub fn write(function: &Function) -> String {
    let arena = &function.arena;
    let (words, lines, declarations, block, branches) = Default::default();
    let mut writer = Writer {
        arena,
        words,
        lines,
        declarations,
        prefix: &function.prefix,
        block,
        branches,
    };
    function
        .body
        .iter()
        .for_each(|&statement| writer.write(statement));
    let (scalar, is_single) = (
        arena.scalar(function.results[0]),
        function.results.len() == 1,
    );
    for (at, &id) in function.results.iter().enumerate().filter(|_| !is_single) {
        let value = if scalar == Scalar::Bool {
            format!(
                "i8 {}",
                writer.line(format!("zext {} to i8", writer.typed(id)))
            )
        } else {
            writer.typed(id)
        };
        let place = writer.line(format!(
            "getelementptr i8, ptr %out, i64 {}",
            at * scalar.bits().div_ceil(8) as usize
        ));
        writer.lines.push(format!("store {value}, ptr {place}"));
    }
    let parameter = |&(id, element): &(Id, Option<Scalar>)| {
        element.map_or_else(
            || {
                format!(
                    "{} {}",
                    type_name(arena.scalar(id)),
                    extension(arena.scalar(id))
                )
            },
            |_| "ptr ".to_owned(),
        ) + &writer.word(id)
    };
    let parameters: Vec<String> = function
        .parameters
        .iter()
        .map(parameter)
        .chain((!is_single).then(|| "ptr %out".to_owned()))
        .collect();
    let (result, returned) = if is_single {
        (
            format!("{}{}", extension(scalar), type_name(scalar)),
            writer.typed(function.results[0]),
        )
    } else {
        ("void".to_owned(), "void".to_owned())
    };
    let mut text: String = function
        .comments
        .iter()
        .map(|comment| format!("; {comment}\n"))
        .collect();
    let _ = writeln!(
        text,
        "define {result} @{}({}) {{",
        function.name,
        parameters.join(", ")
    );
    for line in &writer.lines {
        let _ = writeln!(
            text,
            "{}{line}",
            if line.ends_with(':') { "" } else { "  " }
        );
    }
    let _ = writeln!(text, "  ret {returned}\n}}");
    writer
        .declarations
        .iter()
        .for_each(|declaration| _ = writeln!(text, "declare {declaration}"));
    text
}

impl Writer<'_> {
    fn write(&mut self, statement: Statement) {
        match statement {
            Statement::Compute(id) => {
                let word = self.operation(id);
                self.words.insert(id, word);
            }
            Statement::If(choice) => {
                let number = self.lines.len() + 1;
                let condition = self.typed(self.arena.arg(choice, 0));
                self.lines.push(format!(
                    "br {condition}, label %then.{number}, label %else.{number}"
                ));
                self.start_block(format!("then.{number}"));
                self.branches.push((number, String::new()));
            }
            Statement::Else(choice) => {
                let (number, _) = self.branches.pop().unwrap_or_default();
                let incoming = self.end_arm(self.arena.arg(choice, 1), number);
                self.start_block(format!("else.{number}"));
                self.branches.push((number, incoming));
            }
            Statement::End(choice) => {
                let (number, first) = self.branches.pop().unwrap_or_default();
                let second = self.end_arm(self.arena.arg(choice, 2), number);
                self.start_block(format!("end.{number}"));
                let word = self.line(format!(
                    "phi {} {first}, {second}",
                    type_name(self.arena.scalar(choice))
                ));
                self.words.insert(choice, word);
            }
        }
    }

    fn start_block(&mut self, label: String) {
        self.lines.push(format!("{label}:"));
        self.block = label;
    }

    /// Jumps to the end of a branch, and returns what the phi there takes from this arm.
    fn end_arm(&mut self, value: Id, branch: usize) -> String {
        self.lines.push(format!("br label %end.{branch}"));
        format!("[{}, %{}]", self.word(value), self.block)
    }

    fn word(&self, id: Id) -> String {
        self.arena
            .value(id)
            .map(literal)
            .or_else(|| self.words.get(&id).cloned())
            .unwrap_or_else(|| format!("%{}", self.arena.name(id)))
    }

    fn typed(&self, id: Id) -> String {
        format!("{} {}", type_name(self.arena.scalar(id)), self.word(id))
    }

    /// Adds an instruction, and returns the name of its value.
    fn line(&mut self, instruction: String) -> String {
        let name = format!("%{}{}", self.prefix, self.lines.len() + 1);
        self.lines.push(format!("{name} = {instruction}"));
        name
    }

    /// A call of `callee` on `args`, with a last argument that says whether some input is poison if `has_flag`.
    fn call(&mut self, callee: &str, result: Scalar, args: &[Id], has_flag: bool) -> String {
        let extended = |scalar: Scalar| {
            if callee.starts_with("llvm.") {
                ""
            } else {
                extension(scalar)
            }
        };
        let types: Vec<String> = args
            .iter()
            .map(|&arg| self.arena.scalar(arg))
            .map(|scalar| format!("{} {}", type_name(scalar), extended(scalar)))
            .chain(has_flag.then(|| "i1 ".to_owned()))
            .collect();
        let values = args
            .iter()
            .map(|&arg| self.word(arg))
            .chain(["false".to_owned()]);
        let operands: Vec<String> = types
            .iter()
            .zip(values)
            .map(|(ty, value)| format!("{ty}{value}"))
            .collect();
        let head = format!("{}{} @{callee}", extended(result), type_name(result));
        self.declarations.insert(format!(
            "{head}({})",
            types
                .iter()
                .map(|ty| ty.trim_end())
                .collect::<Vec<_>>()
                .join(", ")
        ));
        self.line(format!("call {head}({})", operands.join(", ")))
    }

    fn operation(&mut self, id: Id) -> String {
        let (arena, args) = (self.arena, self.arena.args(id));
        let (op, result, operand) = (arena.op(id), arena.scalar(id), arena.scalar(args[0]));
        let (ty, sign, a, b) = (
            type_name(result),
            if operand.is_signed() { "s" } else { "u" },
            self.typed(args[0]),
            self.word(args[args.len() - 1]),
        );
        let suffix = |scalar: Scalar| {
            if scalar.is_float() {
                scalar.to_string()
            } else {
                type_name(scalar)
            }
        };
        let intrinsic = |writer: &mut Self, name: &str, has_flag: bool| {
            writer.call(
                &format!("llvm.{name}.{}", suffix(result)),
                result,
                args,
                has_flag,
            )
        };
        let library = |writer: &mut Self, name: &str| {
            writer.call(
                &format!("{name}{}", if result == Scalar::F32 { "f" } else { "" }),
                result,
                args,
                false,
            )
        };
        let name = format!("{op:?}").to_lowercase();
        let instruction = match op {
            Op::Select => format!(
                "select {a}, {}, {}",
                self.typed(args[1]),
                self.typed(args[2])
            ),
            Op::Call => return self.call(arena.name(args[0]), result, &args[1..], false),
            Op::Index => {
                let is_narrow =
                    arena.scalar(args[1]).is_unsigned() && arena.scalar(args[1]).bits() < 64;
                let index = if is_narrow {
                    format!(
                        "i64 {}",
                        self.line(format!("zext {} to i64", self.typed(args[1])))
                    )
                } else {
                    self.typed(args[1])
                };
                format!(
                    "load {ty}, ptr {}",
                    self.line(format!(
                        "getelementptr {ty}, ptr {}, {index}",
                        self.word(args[0])
                    ))
                )
            }
            Op::Cast | Op::Bitcast if type_name(operand) == ty => return b,
            Op::Bitcast => format!("bitcast {a} to {ty}"),
            Op::Cast if operand.is_float() && result.is_int() => {
                return self.call(
                    &format!(
                        "llvm.fpto{}i.sat.{ty}.{operand}",
                        if result.is_signed() { "s" } else { "u" }
                    ),
                    result,
                    args,
                    false,
                );
            }
            Op::Cast => {
                let kind = match (
                    operand.is_float(),
                    result.is_float(),
                    operand.bits() < result.bits(),
                ) {
                    (true, _, is_wider) => (if is_wider { "fpext" } else { "fptrunc" }).to_owned(),
                    (_, true, _) => format!("{sign}itofp"),
                    (_, _, true) => (if operand.is_signed() { "sext" } else { "zext" }).to_owned(),
                    _ => "trunc".to_owned(),
                };
                format!("{kind} {a} to {ty}")
            }
            _ if op.is_comparison() && operand.is_float() => {
                format!(
                    "fcmp {}{name} {a}, {b}",
                    if op == Op::Ne { "u" } else { "o" }
                )
            }
            _ if op.is_comparison() => {
                format!(
                    "icmp {}{name} {a}, {b}",
                    if matches!(op, Op::Eq | Op::Ne) {
                        ""
                    } else {
                        sign
                    }
                )
            }
            Op::Add | Op::Sub | Op::Mul | Op::Div | Op::Rem if result.is_float() => {
                format!("f{name} {a}, {b}")
            }
            Op::Neg if result.is_float() => format!("fneg {a}"),
            Op::Abs if args.len() == 2 => return library(self, "hypot"),
            Op::Tan | Op::Atan => return library(self, &name),
            Op::Abs | Op::Round if result.is_float() => {
                return intrinsic(
                    self,
                    if op == Op::Abs { "fabs" } else { "nearbyint" },
                    false,
                );
            }
            _ if result.is_float() => return intrinsic(self, &name, false),
            Op::Neg => format!("sub {ty} 0, {b}"),
            Op::Not => format!("xor {a}, -1"),
            Op::Div | Op::Rem => format!("{sign}{name} {a}, {b}"),
            Op::Shr => format!(
                "{}shr {a}, {b}",
                if operand.is_signed() { "a" } else { "l" }
            ),
            Op::Min | Op::Max => return intrinsic(self, &format!("{sign}{name}"), false),
            Op::Abs | Op::Clz | Op::Ctz => {
                return intrinsic(
                    self,
                    if op == Op::Abs {
                        "abs"
                    } else if op == Op::Clz {
                        "ctlz"
                    } else {
                        "cttz"
                    },
                    true,
                );
            }
            Op::Popcount | Op::BitReverse => {
                return intrinsic(
                    self,
                    if op == Op::Popcount { "ctpop" } else { &name },
                    false,
                );
            }
            Op::MulHi => {
                let (wide, widen) = (
                    format!("i{}", 2 * result.bits()),
                    if operand.is_signed() { "sext" } else { "zext" },
                );
                let [a, b] = [args[0], args[1]]
                    .map(|arg| self.line(format!("{widen} {} to {wide}", self.typed(arg))));
                let product = self.line(format!("mul {wide} {a}, {b}"));
                format!(
                    "trunc {wide} {} to {ty}",
                    self.line(format!("lshr {wide} {product}, {}", result.bits()))
                )
            }
            _ => format!("{name} {a}, {b}"),
        };
        self.line(instruction)
    }
}
