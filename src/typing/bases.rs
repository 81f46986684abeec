//! Notes the base of each literal of a tree, for the printer.

use crate::ir::{Base, Bases, Role, Scalar};
use crate::syntax::{Foreign, Form, Number, Ref, Tree};

pub(super) fn written_in(tree: &Tree) -> Bases {
    let mut bases = Bases::default();
    let mut is_operand = vec![false; tree.size()];
    for user in tree.refs() {
        for (position, &operand) in tree[user].args.iter().enumerate() {
            let role = match tree[user].form {
                Form::Operator(op) | Form::Foreign(_, Foreign::Operator(op)) => {
                    Role::of(op, position)
                }
                _ => Role::Number,
            };
            note(tree, operand, role, &mut bases);
            is_operand[operand.index()] = true;
        }
    }
    for root in tree.refs().filter(|at| !is_operand[at.index()]) {
        note(tree, root, Role::Number, &mut bases);
    }
    bases
}

#[inline]
fn note(tree: &Tree, at: Ref, role: Role, bases: &mut Bases) {
    let Form::Literal(literal) = &tree[at].form else {
        return;
    };
    match &literal.number {
        &Number::Int(value) => bases.note_integer(value, role, Base::Decimal),
        &Number::Bits(value, base) => bases.note_integer(value, role, base),
        Number::Float(digits) if literal.number.is_hex_float() => {
            bases.note_hex_float(literal.number.value(Scalar::F64).float(), digits);
        }
        Number::Float(_) | Number::Imaginary(_) | Number::Complex(_) => {}
    }
}
