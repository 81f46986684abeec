//! A lowered function as C.

use super::lower::Function;
use super::schedule::Statement;
use crate::ir::{Id, Op, Scalar, Value};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fmt::Write;

/// What C has no operator for, each on `width` bits held in 64. Guards let several functions share a file.
const HELPERS: [(Op, &str, &str); 5] = [
    (
        Op::Popcount,
        "popcount(uint64_t x, int width)",
        "uint64_t n = 0;\n    while (width--) n += x >> width & 1;\n    return n;",
    ),
    (
        Op::Clz,
        "clz(uint64_t x, int width)",
        "uint64_t n = 0;\n    while (width-- && !(x >> width & 1)) n++;\n    return n;",
    ),
    (
        Op::Ctz,
        "ctz(uint64_t x, int width)",
        "int n = 0;\n    while (n < width && !(x >> n & 1)) n++;\n    return n;",
    ),
    (
        Op::BitReverse,
        "bitreverse(uint64_t x, int width)",
        "uint64_t y = 0;\n    for (; width--; x >>= 1) y = y << 1 | (x & 1);\n    return y;",
    ),
    (
        Op::MulHi,
        "mulhi(uint64_t a, uint64_t b)",
        "uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;\n    uint64_t middle = a1 * b0 + (a0 * b0 >> 32);\n    return a1 * b1 + (middle >> 32) + ((a0 * b1 + (uint32_t)middle) >> 32);",
    ),
];

pub fn type_name(scalar: Scalar) -> String {
    match scalar {
        Scalar::Bool => "bool".to_owned(),
        Scalar::F16 => "_Float16".to_owned(),
        Scalar::F32 => "float".to_owned(),
        Scalar::F64 => "double".to_owned(),
        _ => format!(
            "{}int{}_t",
            if scalar.is_signed() { "" } else { "u" },
            scalar.bits()
        ),
    }
}

fn literal(value: Value) -> String {
    let scalar = value.scalar;
    if scalar.is_float() {
        let text = match value.float() {
            float if float.is_nan() => "NAN".to_owned(),
            float if float.is_infinite() => {
                format!("{}INFINITY", if float < 0.0 { "-" } else { "" })
            }
            float if scalar == Scalar::F32 => return format!("({:?}f)", float as f32),
            float => format!("{float:?}"),
        };
        return format!("({}){text}", type_name(scalar));
    }
    match value.int() {
        _ if scalar == Scalar::Bool => value.is_true().to_string(),
        int if int == scalar.least() && int < 0 => format!("INT{}_MIN", scalar.bits()),
        int if scalar.bits() == 64 => format!(
            "{}INT64_C({int})",
            if scalar.is_signed() { "" } else { "U" }
        ),
        int => format!("{int}{}", if scalar == Scalar::U32 { "u" } else { "" }),
    }
}

pub fn write(function: &Function) -> String {
    let mut text = "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n\n".to_owned();
    write_declarations(function, &mut text);
    function
        .comments
        .iter()
        .for_each(|comment| _ = writeln!(text, "// {comment}"));
    if function
        .operations()
        .any(|id| function.arena.scalar(id).is_float())
    {
        text += "// Compile with -ffp-contract=off, so that nothing is fused.\n";
    }
    let _ = writeln!(text, "{} {{", signature(function));
    let mut body = Body {
        function,
        words: FxHashMap::default(),
        temporaries: 0,
        depth: 1,
        text,
    };
    function
        .body
        .iter()
        .for_each(|&statement| body.write(statement));
    match function.results[..] {
        [only] => body.line(format!("return {};", body.word(only))),
        _ => function
            .results
            .iter()
            .enumerate()
            .for_each(|(at, &id)| body.line(format!("out[{at}] = {};", body.word(id)))),
    }
    body.text + "}\n"
}

/// The helpers that the function needs, and the prototypes of the user's functions.
fn write_declarations(function: &Function, text: &mut String) {
    let arena = &function.arena;
    for (op, head, body) in HELPERS {
        if function
            .operations()
            .any(|id| arena.op(id) == op && (op != Op::MulHi || arena.scalar(id).bits() == 64))
        {
            let guard = format!("PLEAT_{}", op.spelling().to_uppercase());
            let _ = writeln!(
                text,
                "#ifndef {guard}\n#define {guard}\nstatic uint64_t pleat_{head} {{\n    {body}\n}}\n#endif\n"
            );
        }
    }
    let prototype = |id: Id| {
        let types = arena.args(id)[1..]
            .iter()
            .map(|&arg| type_name(arena.scalar(arg)))
            .collect();
        format!(
            "{} {}({});\n\n",
            type_name(arena.scalar(id)),
            arena.name(arena.arg(id, 0)),
            parameter_list(types)
        )
    };
    let calls = function.operations().filter(|&id| arena.op(id) == Op::Call);
    text.extend(calls.map(prototype).collect::<BTreeSet<_>>());
}

fn parameter_list(parameters: Vec<String>) -> String {
    if parameters.is_empty() {
        "void".to_owned()
    } else {
        parameters.join(", ")
    }
}

fn signature(function: &Function) -> String {
    let Function {
        arena,
        name,
        results,
        ..
    } = function;
    let parameter = |&(id, element): &(Id, Option<Scalar>)| match element {
        Some(element) => format!("const {} *{}", type_name(element), arena.name(id)),
        None => format!("{} {}", type_name(arena.scalar(id)), arena.name(id)),
    };
    let mut parameters: Vec<String> = function.parameters.iter().map(parameter).collect();
    let mut result = type_name(arena.scalar(results[0]));
    if results.len() > 1 {
        parameters.push(format!("{result} out[{}]", results.len()));
        result = "void".to_owned();
    }
    format!("{result} {name}({})", parameter_list(parameters))
}

struct Body<'a> {
    function: &'a Function,
    /// The temporary that holds each operation's value here.
    words: FxHashMap<Id, String>,
    temporaries: usize,
    depth: usize,
    text: String,
}

impl Body<'_> {
    fn word(&self, id: Id) -> String {
        let arena = &self.function.arena;
        arena
            .value(id)
            .map(literal)
            .or_else(|| self.words.get(&id).cloned())
            .unwrap_or_else(|| arena.name(id).to_owned())
    }

    fn line(&mut self, line: String) {
        const DEEPEST_INDENT: usize = 16;
        let _ = writeln!(
            self.text,
            "{}{line}",
            "    ".repeat(self.depth.min(DEEPEST_INDENT))
        );
    }

    /// The declaration of a new temporary for `id`.
    fn declare(&mut self, id: Id) -> String {
        self.temporaries += 1;
        self.words
            .insert(id, format!("{}{}", self.function.prefix, self.temporaries));
        format!(
            "{} {}",
            type_name(self.function.arena.scalar(id)),
            self.word(id)
        )
    }

    fn write(&mut self, statement: Statement) {
        let arena = &self.function.arena;
        match statement {
            Statement::Compute(id) => {
                let args: Vec<String> = arena.args(id).iter().map(|&arg| self.word(arg)).collect();
                let value = operation(
                    arena.op(id),
                    arena.scalar(id),
                    arena.scalar(arena.arg(id, 0)),
                    &args,
                );
                let declaration = self.declare(id);
                self.line(format!("{declaration} = {value};"));
            }
            Statement::If(choice) => {
                let declaration = self.declare(choice);
                self.line(format!("{declaration};"));
                self.line(format!("if ({}) {{", self.word(arena.arg(choice, 0))));
                self.depth += 1;
            }
            Statement::Else(choice) => {
                self.end_arm(choice, 1, "} else {");
                self.depth += 1;
            }
            Statement::End(choice) => self.end_arm(choice, 2, "}"),
        }
    }

    fn end_arm(&mut self, choice: Id, position: usize, closing: &str) {
        let value = self.word(self.function.arena.arg(choice, position));
        self.line(format!("{} = {value};", self.word(choice)));
        self.depth -= 1;
        self.line(closing.to_owned());
    }
}

fn operation(op: Op, result: Scalar, operand: Scalar, args: &[String]) -> String {
    let (a, b, own, symbol, width) = (
        &args[0],
        &args[args.len() - 1],
        type_name(result),
        op.spelling(),
        result.bits(),
    );
    // Unsigned arithmetic wraps, as long as it is not promoted to `int`.
    let wrapping = if width == 64 {
        "(uint64_t)"
    } else {
        "(uint32_t)"
    };
    let library = |name: &str| {
        format!(
            "{name}{}({})",
            if result == Scalar::F32 { "f" } else { "" },
            args.join(", ")
        )
    };
    match op {
        Op::Select => format!("{a} ? {} : {b}", args[1]),
        Op::Index => format!("{a}[{b}]"),
        Op::Call => format!("{a}({})", args[1..].join(", ")),
        Op::Bitcast => format!(
            "(union {{ {} from; {own} to; }}){{{a}}}.to",
            type_name(operand)
        ),
        Op::Cast if operand.is_float() && result.is_int() => {
            let [least, greatest] = [Value::least(result), Value::greatest(result)].map(literal);
            format!(
                "{a} != {a} ? 0 : {a} <= {}.0 ? {least} : {a} >= {}.0 ? {greatest} : ({own}){a}",
                result.least(),
                result.greatest() + 1
            )
        }
        Op::Cast => format!("({own}){a}"),
        _ if op.is_comparison() => format!("{a} {symbol} {b}"),
        Op::Add | Op::Sub | Op::Mul | Op::Div if result.is_float() => format!("{a} {symbol} {b}"),
        Op::Neg if result.is_float() => format!("-{a}"),
        Op::Abs if result.is_float() => library(if args.len() == 2 { "hypot" } else { "fabs" }),
        Op::Rem | Op::Pow | Op::Round if result.is_float() => library(if op == Op::Rem {
            "fmod"
        } else if op == Op::Pow {
            "pow"
        } else {
            "nearbyint"
        }),
        _ if result.is_float() => library(symbol),
        Op::Add | Op::Sub | Op::Mul => format!("({own})({wrapping}{a} {symbol} {wrapping}{b})"),
        Op::Shl => format!("({own})({wrapping}{a} << {b})"),
        Op::Neg => format!("({own})-{wrapping}{a}"),
        Op::Not => format!(
            "{}{a}",
            if result == Scalar::Bool {
                "!".to_owned()
            } else {
                format!("({own})~")
            }
        ),
        Op::Abs => format!("{a} < 0 ? ({own})-{wrapping}{a} : {a}"),
        Op::Min | Op::Max => format!(
            "{a} {} {b} ? {a} : {b}",
            if op == Op::Min { '<' } else { '>' }
        ),
        Op::MulHi if width < 64 => {
            format!(
                "({own})(({}int64_t){a} * {b} >> {width})",
                if result.is_signed() { "" } else { "u" }
            )
        }
        Op::MulHi if result.is_signed() => {
            format!("({own})(pleat_mulhi({a}, {b}) - ({a} < 0 ? {b} : 0) - ({b} < 0 ? {a} : 0))")
        }
        Op::MulHi => format!("pleat_mulhi({a}, {b})"),
        Op::Popcount | Op::Clz | Op::Ctz | Op::BitReverse => {
            format!("({own})pleat_{symbol}({a}, {width})")
        }
        _ => format!("{a} {symbol} {b}"),
    }
}
