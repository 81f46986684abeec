//! Instruction selection: the LLVM instructions, or the call, for one operation.
//!
//! LLVM's integer types have no sign, so the instruction has: `/` is `sdiv` on `i32` and `udiv` on `u32`.
//! Each function here adds its lines, and returns the name of the value.

use super::{Writer, extension, type_name};
use crate::emit::function::Instruction;
use crate::ir::{FloatOp, Id, IntOp, Scalar};

/// A function to call.
enum Callee<'a> {
    /// One that follows C's calling convention.
    C(&'a str),
    /// One of LLVM's own, by what follows `llvm.` in its name.
    Intrinsic(&'a str),
    /// The same, with a last argument that says whether an edge case is poison. pleat defines them all.
    IntrinsicWithFlag(&'a str),
}

impl Writer<'_> {
    pub(super) fn compute(&mut self, id: Id) -> String {
        let arena = self.arena;
        let args = arena.args(id);
        match Instruction::of(arena, id) {
            Instruction::Select => {
                let operands: Vec<String> = args.iter().map(|&arg| self.typed(arg)).collect();
                self.assign(&format!("select {}", operands.join(", ")))
            }
            Instruction::Load => self.load(arena.scalar(id), args[0], args[1]),
            Instruction::Call => {
                self.call(Callee::C(arena.name(args[0])), arena.scalar(id), &args[1..])
            }
            Instruction::Bitcast => self.cast("bitcast", args[0], arena.scalar(id)),
            Instruction::Convert => self.convert(args[0], arena.scalar(id)),
            Instruction::Int(op) => self.on_integers(op, id),
            Instruction::Float(op) => self.on_floats(op, id),
        }
    }

    fn on_integers(&mut self, op: IntOp, id: Id) -> String {
        use IntOp::*;
        let a = self.arena.arg(id, 0);
        let scalar = self.arena.scalar(a);
        let by_sign = |signed, unsigned| if scalar.is_signed() { signed } else { unsigned };
        match op {
            Add => self.binary("add", id),
            Sub => self.binary("sub", id),
            Mul => self.binary("mul", id),
            Div => self.binary(by_sign("sdiv", "udiv"), id),
            Rem => self.binary(by_sign("srem", "urem"), id),
            And => self.binary("and", id),
            Or => self.binary("or", id),
            Xor => self.binary("xor", id),
            Shl => self.binary("shl", id),
            Shr => self.binary(by_sign("ashr", "lshr"), id),
            Eq => self.binary("icmp eq", id),
            Ne => self.binary("icmp ne", id),
            Lt => self.binary(by_sign("icmp slt", "icmp ult"), id),
            Le => self.binary(by_sign("icmp sle", "icmp ule"), id),
            Gt => self.binary(by_sign("icmp sgt", "icmp ugt"), id),
            Ge => self.binary(by_sign("icmp sge", "icmp uge"), id),
            Neg => self.assign(&format!("sub {} 0, {}", type_name(scalar), self.value(a))),
            Not => self.assign(&format!("xor {}, -1", self.typed(a))),
            Min => self.intrinsic(by_sign("smin", "umin"), id),
            Max => self.intrinsic(by_sign("smax", "umax"), id),
            Popcount => self.intrinsic("ctpop", id),
            BitReverse => self.intrinsic("bitreverse", id),
            Abs => self.intrinsic_with_flag("abs", id),
            Clz => self.intrinsic_with_flag("ctlz", id),
            Ctz => self.intrinsic_with_flag("cttz", id),
            MulHi => self.upper_half_of_product(by_sign("sext", "zext"), id),
            Pow | FloorDiv | Mod | AddSat | SubSat | Rotl | Rotr | Sign => {
                unreachable!("lowering writes {op:?} out")
            }
        }
    }

    fn on_floats(&mut self, op: FloatOp, id: Id) -> String {
        use FloatOp::*;
        let name = self.arena.op(id).spelling();
        match op {
            Add => self.binary("fadd", id),
            Sub => self.binary("fsub", id),
            Mul => self.binary("fmul", id),
            Div => self.binary("fdiv", id),
            Rem => self.binary("frem", id),
            // A NaN fails each "ordered" comparison, and passes the "unordered" `!=`.
            Eq => self.binary("fcmp oeq", id),
            Ne => self.binary("fcmp une", id),
            Lt => self.binary("fcmp olt", id),
            Le => self.binary("fcmp ole", id),
            Gt => self.binary("fcmp ogt", id),
            Ge => self.binary("fcmp oge", id),
            Neg => self.assign(&format!("fneg {}", self.typed(self.arena.arg(id, 0)))),
            Abs => self.intrinsic("fabs", id),
            Pow => self.intrinsic("pow", id),
            Round => self.intrinsic("nearbyint", id),
            Fma | Sqrt | Floor | Ceil | Trunc | Copysign => self.intrinsic(name, id),
            Exp | Exp2 | Log | Log2 | Sin | Cos => self.intrinsic(name, id),
            Tan | Atan | Asin | Acos | Atan2 | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh => {
                self.library_call(name, id)
            }
            Log10 | Log1p | Expm1 | Cbrt | Hypot | Erf => self.library_call(name, id),
            Min | Max | Sign | IsNan | IsInf => unreachable!("lowering writes {op:?} out"),
        }
    }

    fn binary(&mut self, opcode: &str, id: Id) -> String {
        let left = self.typed(self.arena.arg(id, 0));
        let right = self.value(self.arena.arg(id, 1));
        self.assign(&format!("{opcode} {left}, {right}"))
    }

    fn upper_half_of_product(&mut self, widening: &str, id: Id) -> String {
        let width = self.arena.scalar(id).bits();
        let wide = format!("i{}", 2 * width);
        let left = self.typed(self.arena.arg(id, 0));
        let right = self.typed(self.arena.arg(id, 1));
        let left = self.assign(&format!("{widening} {left} to {wide}"));
        let right = self.assign(&format!("{widening} {right} to {wide}"));
        let product = self.assign(&format!("mul {wide} {left}, {right}"));
        let upper = self.assign(&format!("lshr {wide} {product}, {width}"));
        self.assign(&format!("trunc {wide} {upper} to i{width}"))
    }

    fn load(&mut self, element: Scalar, array: Id, index: Id) -> String {
        // `getelementptr` takes a narrow index as signed.
        let index_type = self.arena.scalar(index);
        let index = if index_type.is_unsigned() && index_type.bits() < 64 {
            format!("i64 {}", self.cast("zext", index, Scalar::U64))
        } else {
            self.typed(index)
        };
        let ty = type_name(element);
        let address = self.assign(&format!(
            "getelementptr {ty}, ptr {}, {index}",
            self.value(array)
        ));
        self.assign(&format!("load {ty}, ptr {address}"))
    }

    fn convert(&mut self, value: Id, to: Scalar) -> String {
        let from = self.arena.scalar(value);
        if from.is_float() && to.is_int() {
            let conversion = if to.is_signed() { "fptosi" } else { "fptoui" };
            let name = format!("{conversion}.sat.{}.{from}", type_name(to));
            return self.call(Callee::Intrinsic(&name), to, &[value]);
        }
        let widens = from.bits() < to.bits();
        let opcode = match (from.is_float(), to.is_float()) {
            (true, _) if widens => "fpext",
            (true, _) => "fptrunc",
            (false, true) if from.is_signed() => "sitofp",
            (false, true) => "uitofp",
            (false, false) if !widens => "trunc",
            (false, false) if from.is_signed() => "sext",
            (false, false) => "zext",
        };
        self.cast(opcode, value, to)
    }

    /// It takes no instruction between two types that LLVM does not tell apart.
    fn cast(&mut self, opcode: &str, value: Id, to: Scalar) -> String {
        let ty = type_name(to);
        if type_name(self.arena.scalar(value)) == ty {
            return self.value(value);
        }
        self.assign(&format!("{opcode} {} to {ty}", self.typed(value)))
    }

    fn library_call(&mut self, name: &str, id: Id) -> String {
        let result = self.arena.scalar(id);
        let ending = if result == Scalar::F32 { "f" } else { "" };
        self.call(
            Callee::C(&format!("{name}{ending}")),
            result,
            self.arena.args(id),
        )
    }

    fn intrinsic(&mut self, name: &str, id: Id) -> String {
        let result = self.arena.scalar(id);
        self.call(
            Callee::Intrinsic(&overloaded(name, result)),
            result,
            self.arena.args(id),
        )
    }

    fn intrinsic_with_flag(&mut self, name: &str, id: Id) -> String {
        let result = self.arena.scalar(id);
        let name = overloaded(name, result);
        self.call(
            Callee::IntrinsicWithFlag(&name),
            result,
            self.arena.args(id),
        )
    }

    /// Calls a function, and declares it.
    fn call(&mut self, callee: Callee, result: Scalar, args: &[Id]) -> String {
        let attribute = |scalar: Scalar| match callee {
            Callee::C(_) => extension(scalar),
            Callee::Intrinsic(_) | Callee::IntrinsicWithFlag(_) => "",
        };
        let mut types = Vec::new();
        let mut operands = Vec::new();
        for &arg in args {
            let scalar = self.arena.scalar(arg);
            let ty = format!("{} {}", type_name(scalar), attribute(scalar));
            operands.push(format!("{ty}{}", self.value(arg)));
            types.push(ty.trim_end().to_owned());
        }
        if let Callee::IntrinsicWithFlag(_) = callee {
            operands.push("i1 false".to_owned());
            types.push("i1".to_owned());
        }

        let name = match callee {
            Callee::C(name) => name.to_owned(),
            Callee::Intrinsic(name) | Callee::IntrinsicWithFlag(name) => format!("llvm.{name}"),
        };
        let head = format!("{}{} @{name}", attribute(result), type_name(result));
        self.declarations
            .insert(format!("{head}({})", types.join(", ")));
        self.assign(&format!("call {head}({})", operands.join(", ")))
    }
}

/// An intrinsic that works on several types has the type in its name: `ctpop.i32`, `sqrt.f64`.
fn overloaded(name: &str, scalar: Scalar) -> String {
    let kind = if scalar.is_float() { 'f' } else { 'i' };
    format!("{name}.{kind}{}", scalar.bits())
}
