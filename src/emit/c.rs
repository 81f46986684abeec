//! A lowered function as C.

use super::lower::Function;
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
    (Op::Ctz, "ctz(uint64_t x, int width)", "int n = 0;\n    while (n < width && !(x >> n & 1)) n++;\n    return n;"),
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
        _ => format!("{}int{}_t", if scalar.is_signed() { "" } else { "u" }, scalar.bits()),
    }
}

fn literal(value: Value) -> String {
    let scalar = value.scalar;
    if scalar.is_float() {
        let text = match value.float() {
            float if float.is_nan() => "NAN".to_owned(),
            float if float.is_infinite() => format!("{}INFINITY", if float < 0.0 { "-" } else { "" }),
            float if scalar == Scalar::F32 => return format!("({:?}f)", float as f32),
            float => format!("{float:?}"),
        };
        return format!("({}){text}", type_name(scalar));
    }
    match value.int() {
        _ if scalar == Scalar::Bool => value.is_true().to_string(),
        int if int == scalar.least() && int < 0 => format!("INT{}_MIN", scalar.bits()),
        int if scalar.bits() == 64 => format!("{}INT64_C({int})", if scalar.is_signed() { "" } else { "U" }),
        int => format!("{int}{}", if scalar == Scalar::U32 { "u" } else { "" }),
    }
}

pub fn write(function: &Function) -> String {
    let Function { arena, name, .. } = function;
    let numbers: FxHashMap<Id, usize> = function.body.iter().copied().zip(1..).collect();
    let word = |id: Id| {
        arena
            .value(id)
            .map(literal)
            .or_else(|| Some(format!("t{}", numbers.get(&id)?)))
            .unwrap_or_else(|| arena.name(id).to_owned())
    };
    let list = |ids: &[Id], text: &dyn Fn(Id) -> String| ids.iter().map(|&id| text(id)).collect::<Vec<_>>().join(", ");
    let mut text = "#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n\n".to_owned();
    for (op, head, body) in HELPERS.iter().filter(|(op, ..)| {
        function.body.iter().any(|&id| arena.op(id) == *op && (*op != Op::MulHi || arena.scalar(id).bits() == 64))
    }) {
        let guard = format!("PLEAT_{}", op.spelling().to_uppercase());
        let _ = writeln!(
            text,
            "#ifndef {guard}\n#define {guard}\nstatic uint64_t pleat_{head} {{\n    {body}\n}}\n#endif\n"
        );
    }
    let calls = function.body.iter().filter(|&&id| arena.op(id) == Op::Call);
    let prototype = |&id: &Id| {
        format!(
            "{} {}({});\n\n",
            type_name(arena.scalar(id)),
            word(arena.arg(id, 0)),
            list(&arena.args(id)[1..], &|arg| type_name(arena.scalar(arg)))
        )
    };
    text.extend(calls.map(prototype).collect::<BTreeSet<_>>());
    let (result, is_single) = (type_name(arena.scalar(function.results[0])), function.results.len() == 1);
    let parameter = |&(id, element): &(Id, Option<Scalar>)| {
        element.map_or_else(
            || format!("{} {}", type_name(arena.scalar(id)), word(id)),
            |element| format!("const {} *{}", type_name(element), word(id)),
        )
    };
    let parameters: Vec<String> = function
        .parameters
        .iter()
        .map(parameter)
        .chain((!is_single).then(|| format!("{result} out[{}]", function.results.len())))
        .collect();
    let has_floats = function.body.iter().any(|&id| arena.scalar(id).is_float());
    let _ = writeln!(
        text,
        "// {}{}",
        function.text,
        if has_floats { "\n// Compile with -ffp-contract=off, so that nothing is fused." } else { "" }
    );
    let _ = writeln!(
        text,
        "{} {name}({}) {{",
        if is_single { &result } else { "void" },
        if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") }
    );
    for &id in &function.body {
        let args: Vec<String> = arena.args(id).iter().map(|&arg| word(arg)).collect();
        let _ = writeln!(
            text,
            "    {} {} = {};",
            type_name(arena.scalar(id)),
            word(id),
            operation(arena.op(id), arena.scalar(id), arena.scalar(arena.arg(id, 0)), &args)
        );
    }
    for (at, &id) in function.results.iter().enumerate() {
        let _ = if is_single {
            writeln!(text, "    return {};", word(id))
        } else {
            writeln!(text, "    out[{at}] = {};", word(id))
        };
    }
    text + "}\n"
}

fn operation(op: Op, result: Scalar, operand: Scalar, args: &[String]) -> String {
    let (a, b, own, symbol, width) = (&args[0], &args[args.len() - 1], type_name(result), op.spelling(), result.bits());
    // Unsigned arithmetic wraps, as long as it is not promoted to `int`.
    let wrapping = if width == 64 { "(uint64_t)" } else { "(uint32_t)" };
    let library = |name: &str| format!("{name}{}({})", if result == Scalar::F32 { "f" } else { "" }, args.join(", "));
    match op {
        Op::Select => format!("{a} ? {} : {b}", args[1]),
        Op::Index => format!("{a}[{b}]"),
        Op::Call => format!("{a}({})", args[1..].join(", ")),
        Op::Bitcast => format!("(union {{ {} from; {own} to; }}){{{a}}}.to", type_name(operand)),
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
        Op::Not => format!("{}{a}", if result == Scalar::Bool { "!".to_owned() } else { format!("({own})~") }),
        Op::Abs => format!("{a} < 0 ? ({own})-{wrapping}{a} : {a}"),
        Op::Min | Op::Max => format!("{a} {} {b} ? {a} : {b}", if op == Op::Min { '<' } else { '>' }),
        Op::MulHi if width < 64 => {
            format!("({own})(({}int64_t){a} * {b} >> {width})", if result.is_signed() { "" } else { "u" })
        }
        Op::MulHi if result.is_signed() => {
            format!("({own})(pleat_mulhi({a}, {b}) - ({a} < 0 ? {b} : 0) - ({b} < 0 ? {a} : 0))")
        }
        Op::MulHi => format!("pleat_mulhi({a}, {b})"),
        Op::Popcount | Op::Clz | Op::Ctz | Op::BitReverse => format!("({own})pleat_{symbol}({a}, {width})"),
        _ => format!("{a} {symbol} {b}"),
    }
}
