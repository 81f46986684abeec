"""A small rule file in Mesa's notation, with one rule of each kind that `pleat check` reports.

pleat check examples/mesa/algebraic.py
"""

import nir_algebraic  # type: ignore[import-not-found]

a, b, c = "a", "b", "c"

optimizations: list[tuple[object, ...]] = [
    (("iadd", a, 0), a),
    (("imul", a, "#b(is_pos_power_of_two)"), ("ishl", a, ("find_lsb", b)), "!options->keep_products"),
    (("fsat", a), ("fmin", ("fmax", a, 0.0), 1.0), "options->lower_fsat"),
    (("~fsub", ("fadd", a, b), b), a),
    (("fneg", ("fsqrt(is_used_once)", "a(is_a_number_lt_zero)")), float("nan")),
    # Right until the sum wraps.
    (("ushr", ("iadd", a, a), 1), a),
    # Wrong for 0.0, which the subtraction leaves positive.
    (("fsub", 0.0, a), ("fneg", a)),
    # Rounds twice.
    (("fdiv", a, 3.0), ("fmul", a, 1 / 3), "options->lower_thirds"),
    (("~f2f32", ("f2f16", "a@32")), a),
    # Wrong only for a divisor of zero.
    (("udiv", a, a), 1),
    # The first of these takes the one constant for which the second is wrong.
    (("umin", a, 0), 0),
    (("umin", ("iand", a, 1), "#b"), ("iand", a, 1)),
    # The first rule again, and a case of it.
    (("iadd", a, 0), a),
    (("iadd", 0, ("ineg", b)), ("ineg", b)),
]

for op in ["iand", "ior"]:
    optimizations += [((op, a, a), a)]

late_optimizations = [
    (("iadd", a, ("ineg", b)), ("isub", a, b)),
]

print(nir_algebraic.AlgebraicPass("tidy", optimizations).render())
print(nir_algebraic.AlgebraicPass("tidy_late", late_optimizations).render())
