//! Scalarization: each node becomes a list of scalar nodes, one for each lane.
//!
//! For `v: f32x2`, `v.yx * 2.0` becomes `v_1 * 2.0` and `v_0 * 2.0`. Moving lanes costs no code.

use super::Lowering;
use crate::emit::Target;
use crate::emit::names::Role;
use crate::ir::derived::Machine;
use crate::ir::{Arena, Id, Ids, Op, Scalar, Swizzle, Type};
use crate::syntax::print;
use smallvec::smallvec;

/// The lanes of a node, or why it cannot be emitted.
type Lanes = Result<Ids, &'static str>;

const UNFIT_READ: &str = "an array needs scalar elements, and a function real scalars";

impl Lowering {
    /// The lanes of `id`, whose operands have the lanes `operands`.
    pub(super) fn node(&mut self, source: &Arena, id: Id, operands: &[&[Id]]) -> Lanes {
        let node = source[id];
        let count = usize::from(node.ty.lanes);
        if let Some(value) = source.value(id) {
            return Ok(smallvec![self.constant(value); count]);
        }
        let lanes = match node.op {
            Op::Var => self.variables(source.name(id), node.ty),
            Op::Field if self.is_named(operands[0]) => self.variables(&print(source, id), node.ty),
            Op::Field => return Err(UNFIT_READ),
            Op::Index => self.element(node.ty, operands)?,
            Op::Call => self.call(node.ty, operands)?,
            Op::Recurrence => self.recurrence(source.name(id), node.ty.scalar, operands)?,
            Op::Splat => smallvec![operands[0][0]; count],
            Op::Vec => operands.concat().into(),
            Op::Swizzle => {
                let picked = Swizzle(node.detail).lanes(node.ty.lanes);
                picked.map(|lane| operands[0][usize::from(lane)]).collect()
            }
            Op::Any => smallvec![self.reduce(Op::Or, operands[0])],
            Op::All => smallvec![self.reduce(Op::And, operands[0])],
            Op::Dot => smallvec![self.dot(operands[0], operands[1])],
            _ => self.lane_by_lane(source, id, operands),
        };
        Ok(lanes)
    }

    fn lane_by_lane(&mut self, source: &Arena, id: Id, operands: &[&[Id]]) -> Ids {
        let node = source[id];
        let mut lanes = Ids::new();
        for lane in 0..usize::from(node.ty.lanes) {
            let args: Ids = operands.iter().map(|lanes| lanes[lane]).collect();
            lanes.push(match node.op {
                Op::MixedCompare => self.compare_exactly(node.comparison(), args[0], args[1]),
                op => self.apply(op, node.ty.scalar, &args),
            });
        }
        lanes
    }

    /// Whether these are the lanes of an array, a record or a function that has a name.
    fn is_named(&self, lanes: &[Id]) -> bool {
        matches!(lanes, &[only] if self.arena.op(only) == Op::Var)
    }

    /// A variable for each lane of what is called `name`.
    fn variables(&mut self, name: &str, ty: Type) -> Ids {
        if !ty.is_vector() {
            return smallvec![self.variable(name, ty)];
        }
        let mut lanes = Ids::new();
        for lane in 0..ty.lanes {
            lanes.push(self.variable(&format!("{name}.{lane}"), ty.lane()));
        }
        lanes
    }

    fn variable(&mut self, name: &str, ty: Type) -> Id {
        if ty.scalar.is_complex() && !self.keeps_complex() {
            let part_type = ty.scalar.part().into();
            let real = self.variable(&format!("{name}.re"), part_type);
            let imaginary = self.variable(&format!("{name}.im"), part_type);
            return self.arena.node(Op::Complex, ty, &[real, imaginary]);
        }
        let role = if ty.lanes > 0 {
            Role::Value
        } else {
            Role::Array
        };
        let spelling = self.names.spelling(name, &role);
        self.arena.variable(&spelling, ty)
    }

    /// `a[i, j]`, or `a[i][j]`, whose `a[i]` has no node: its lanes are `a` and `i`.
    fn element(&mut self, ty: Type, operands: &[&[Id]]) -> Lanes {
        let path: Ids = operands.concat().into();
        if ty.lanes == 0 {
            return Ok(path);
        }
        if ty.is_vector() {
            return Err(UNFIT_READ);
        }
        if self.target == Target::Python {
            return Ok(smallvec![self.arena.node(Op::Index, ty, &path)]);
        }

        let array = path[0];
        let index = self.flat_index(array, &path[1..]);
        if !ty.scalar.is_complex() {
            return Ok(smallvec![self.arena.node(Op::Index, ty, &[array, index])]);
        }
        // As in C and NumPy, the two parts of each element lie side by side.
        let index = self.cast(index, Scalar::I64);
        let real = self.with(Op::Mul, index, 2);
        let imaginary = self.with(Op::Add, real, 1);
        let part_type = ty.scalar.part().into();
        let parts = [real, imaginary].map(|at| self.arena.node(Op::Index, part_type, &[array, at]));
        Ok(smallvec![self.arena.node(Op::Complex, ty, &parts)])
    }

    /// Row-major order: `a[i, j]` is `a[i * a_size2 + j]`, where `a_size2` is a parameter.
    fn flat_index(&mut self, array: Id, indices: &[Id]) -> Id {
        let mut flat = indices[0];
        for (&index, dimension) in indices[1..].iter().zip(2..) {
            let name = format!("{}.size{dimension}", self.arena.name(array));
            let size = self.variable(&name, Scalar::I64.into());
            let rows = self.cast(flat, Scalar::I64);
            let start = self.op(Op::Mul, &[rows, size]);
            let offset = self.cast(index, Scalar::I64);
            flat = self.op(Op::Add, &[start, offset]);
        }
        flat
    }

    fn call(&mut self, ty: Type, operands: &[&[Id]]) -> Lanes {
        let can_pass = |scalar: Scalar| !scalar.is_complex() || self.keeps_complex();
        let is_plain = |lanes: &&[Id]| lanes.len() == 1 && can_pass(self.arena.scalar(lanes[0]));
        let gives_plain = ty.lanes == 1 && can_pass(ty.scalar);
        if !gives_plain || !operands.iter().all(is_plain) || !self.is_named(operands[0]) {
            return Err(UNFIT_READ);
        }
        Ok(smallvec![self.arena.node(Op::Call, ty, &operands.concat())])
    }

    /// `{start, +, step}<L>` is `start + step * L`, where the iteration `L` is a parameter.
    fn recurrence(&mut self, loop_name: &str, scalar: Scalar, operands: &[&[Id]]) -> Lanes {
        if !scalar.is_int() || operands.len() != 2 {
            return Err("a recurrence has to be of integers, with one step");
        }
        let spelling = self.names.spelling(loop_name, &Role::Loop);
        let iteration = self.arena.variable(&spelling, Scalar::U64.into());
        let count = self.cast(iteration, scalar);

        let mut lanes = Ids::new();
        for (&start, &step) in operands[0].iter().zip(operands[1]) {
            let gained = self.op(Op::Mul, &[step, count]);
            lanes.push(self.op(Op::Add, &[start, gained]));
        }
        Ok(lanes)
    }

    fn dot(&mut self, left: &[Id], right: &[Id]) -> Id {
        let mut products = Ids::new();
        for (&a, &b) in left.iter().zip(right) {
            products.push(self.op(Op::Mul, &[a, b]));
        }
        self.reduce(Op::Add, &products)
    }

    /// Joins `lanes` by `op`, from left to right.
    fn reduce(&mut self, op: Op, lanes: &[Id]) -> Id {
        let mut joined = lanes[0];
        for &lane in &lanes[1..] {
            joined = self.op(op, &[joined, lane]);
        }
        joined
    }
}
