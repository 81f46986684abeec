"""Holds pleat against NumPy and SymPy.

    numpy_oracle.py PLEAT CHECK FIRST-SEED LAST-SEED

CHECK is the name of a function in CHECKS. Each fault is printed, and the exit status is 1 if there was one.
"""

import cmath
import itertools
import math
import random
import re
import sys
import warnings
from pathlib import Path

import numpy as np
import sympy

sys.path.insert(0, str(Path(__file__).parents[2] / "examples"))
from sympy_kernel import Pleat, PleatError

TYPES = {
    "bool": np.bool_, "i8": np.int8, "i16": np.int16, "i32": np.int32, "i64": np.int64, "u8": np.uint8,
    "u16": np.uint16, "u32": np.uint32, "u64": np.uint64, "f16": np.float16, "f32": np.float32, "f64": np.float64,
    "complex64": np.complex64, "complex128": np.complex128,
}
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.1, 0.5, -2.5, 7.0, 1e-7, 300.5, math.inf, -math.inf, math.nan]
faults = []


def value_of(answer):
    """The NumPy scalar that a `value` object names."""
    kind = TYPES[answer["type"]]
    text = re.sub(r"(?<=\d)f(32|64)", "", answer["value"])
    if kind is np.bool_:
        return kind(text == "true")
    # Python's own `1.0-0.0j` would lose the sign of that zero.
    parts = re.fullmatch(r"(?:complex\d+\()?([^(]+?\d)([+-].*)j\)?", text)
    if parts and not parts[1].endswith("e"):
        return kind(complex(float(parts[1]), float(parts[2])))
    return kind(eval(text, {**TYPES, "inf": math.inf, "nan": math.nan}))


def literal(value):
    """A NumPy scalar as text that pleat reads in any dialect."""
    if isinstance(value, np.complexfloating):
        return f"complex({float(value.real)!r}, {float(value.imag)!r})"
    return repr(value.item())


def agree(found, expected, tolerance=0.0):
    """Whether two numbers are the same, down to the sign of a zero, or else within `tolerance` of each other."""
    if np.iscomplexobj(found) or np.iscomplexobj(expected):
        is_near = np.abs(found - expected) < tolerance * np.abs(expected) < math.inf
        return is_near or all(agree(part(found), part(expected), tolerance) for part in (np.real, np.imag))
    if not isinstance(found, np.floating):
        return int(found) == expected
    found, expected = float(found), float(expected)
    if found == expected:
        return math.copysign(1, found) == math.copysign(1, expected)
    return (math.isnan(found) and math.isnan(expected)) or abs(found - expected) < tolerance * abs(expected) < math.inf


def tolerance_of(kind):
    return 64 * float(np.finfo(kind).eps) if issubclass(kind, np.inexact) else 0.0


def random_value(rng, kind):
    if kind is np.bool_:
        return kind(rng.random() < 0.5)
    if issubclass(kind, np.complexfloating):
        return kind(complex(rng.choice(FLOATS), rng.choice(FLOATS)))
    if issubclass(kind, np.floating):
        return kind(rng.choice([*FLOATS, rng.uniform(-9, 9)]))
    limits = np.iinfo(kind)
    choices = [0, 1, 2, 3, 7, 70, -1, -4, limits.min, limits.max, rng.randint(limits.min, limits.max)]
    return kind(rng.choice([choice for choice in choices if choice >= limits.min]))


def at(values):
    return "at " + ", ".join(f"{name} = {literal(value)}" for name, value in values.items())


class Expressions:
    """Random Python text, of which NumPy can evaluate every part."""

    OPERATORS = ("+", "-", "*", "/", "//", "%") * 2 + ("<", "<=", "==", "!=", ">", "&", "|", "^", "<<", ">>")
    CALLS = (
        "abs({})", "-{}", "~{}", "({}) ** 2", "np.floor({})", "np.ceil({})", "np.sign({})", "np.sqrt({})",
        "np.round({})", "np.float32({})", "math.floor({})", "math.fabs({})", "float({})", "np.square({})",
        "np.maximum({}, {})", "np.minimum({}, {})", "np.fmod({}, {})", "np.clip({}, {}, {})", "np.clip({}, -300, 300)",
        "np.where({} < {}, {}, {})[()]", "np.isfinite({})", "np.logical_xor({}, {})",
    )
    # Python gives one operand, whatever its type, so pleat agrees only where they have one type.
    CHOICES = ("min({0}, {1})", "max({0}, {1})", "({0} if {2} else {1})", "(({0}) and ({1}))", "(({0}) or ({1}))")

    def __init__(self, rng, values):
        self.rng = rng
        self.values = values

    def evaluate(self, text):
        return eval(text, {"np": np, "math": math, **self.values})

    def make(self, depth):
        if depth == 0:
            return self.rng.choice([*self.values, *self.values, "2", "3", "-4", "0.5", "0.1"])
        while True:
            parts = [self.make(self.rng.randrange(depth)) for _ in range(4)]
            try:
                text = self.combine(parts)
                value = self.evaluate(text)
            except (ArithmeticError, TypeError, ValueError):
                continue
            if type(value) is not int or abs(value) < 100:
                return text

    def combine(self, parts):
        form = self.rng.randrange(10)
        if form < 6:
            text = f"{parts[0]} {self.rng.choice(self.OPERATORS)} {parts[1]}"
            return f"({text})" if form < 3 else text
        if form < 9:
            return self.rng.choice(self.CALLS).format(*(f"({part})" for part in parts))
        if type(self.evaluate(parts[0])) is not type(self.evaluate(parts[1])):
            raise TypeError
        return self.rng.choice(self.CHOICES).format(*(f"({part})" for part in parts))


def python_dialect(pleat, seeds):
    """The Python dialect gives NumPy's types and values."""
    refused = 0
    for seed in seeds:
        rng = random.Random(seed)
        names = {name: rng.choice(["i8", "i32", "i64", "u8", "u32", "f32", "f64", "f64"]) for name in "abc"}
        values = {name: random_value(rng, TYPES[ty]) for name, ty in names.items()}
        expressions = Expressions(rng, values)
        text = expressions.make(3)
        expected = expressions.evaluate(text)
        pleat.ask("; ".join(f"{name}: {ty}" for name, ty in names.items()))
        try:
            found = value_of(pleat.ask(f":eval {text.replace('[()]', '')} {at(values)}"))
        except PleatError:
            refused += 1
            continue
        # Which zero NumPy's maximum picks depends on the processor.
        is_either_zero = found == 0 == expected and re.search("imum|clip", text)
        has_its_type = not isinstance(expected, np.generic) or found.dtype == expected.dtype
        if not has_its_type or not (agree(found, expected) or is_either_zero):
            faults.append(f"seed {seed}: {text} with {values}: {found!r}, not {expected!r}")
    print(f"{refused} of {len(seeds)} refused")
    if refused > len(seeds) / 20:
        faults.append("too many were refused")


def sympy_output(pleat, seeds):
    """What SymPy prints for a function and its derivative has SymPy's value."""
    x, y = sympy.symbols("x y", positive=True)
    leaves = [x, y, x * y, x + 2, sympy.Rational(3, 7), sympy.pi, sympy.E, x**2 + y**2]
    functions = [
        sympy.exp, sympy.sin, sympy.cos, sympy.tanh, sympy.cosh, sympy.atan, sympy.asinh, sympy.erf, sympy.Abs,
        lambda u: sympy.sqrt(1 + u**2), lambda u: sympy.log(2 + u**2), lambda u: (1 + u**2) ** sympy.Rational(-3, 2),
        lambda u: sympy.atan2(u, x), lambda u: sympy.Piecewise((u, x < y), (y / 3, True)), lambda u: sympy.Max(u, y),
    ]
    for seed in seeds:
        rng = random.Random(seed)
        first, second, third = (rng.choice(functions)(rng.choice(leaves)) for _ in range(3))
        turn = rng.choice([1, sympy.exp(sympy.I * x * y), sympy.sqrt(x + sympy.I * y), (x + sympy.I) ** 3])
        whole = turn * rng.choice(functions)(first - second / 3) + third
        point = {x: rng.uniform(0.2, 1.2), y: rng.uniform(0.2, 1.2)}
        for expression in (whole, whole.diff(x)):
            found = value_of(pleat.ask(f":eval {expression} at x = {point[x]!r}, y = {point[y]!r}"))
            expected = complex(expression.subs(point).evalf())
            if not cmath.isclose(found, expected, rel_tol=1e-9, abs_tol=1e-12):
                faults.append(f"seed {seed}: {expression} at {point}: {found}, not {expected}")


def functions(pleat, seeds):
    """The library's functions have NumPy's values, on their branch cuts and at infinity too."""
    edges = [*FLOATS, 89.0, -89.0, 710.0, 3e38, 1e-39, -1.7e308]
    rng = random.Random(seeds.start)
    scattered = [rng.choice([-1, 1]) * 2 ** rng.uniform(-30, 30) for _ in seeds]
    hyperbolic = ["sinh", "cosh", "tanh"]
    inverse = ["arcsin", "arccos", "arcsinh", "arccosh", "arctanh"]
    of_reals = [*hyperbolic, *inverse, "log10", "log1p", "expm1", "cbrt"]
    of_complex = [*hyperbolic, "exp", "log", "sqrt", "sin", "cos", "tan", "angle"]
    cases = []
    for kind in (np.float16, np.float32, np.float64):
        cases += [(name, [kind(a)]) for name in of_reals for a in edges + scattered]
        cases += [(name, [kind(a), kind(b)]) for name in ("arctan2", "hypot") for a in FLOATS for b in FLOATS]
    for kind, a, b in itertools.product((np.complex64, np.complex128), edges, edges):
        cases += [(name, [kind(complex(a, b))]) for name in of_complex]

    for name, operands in cases:
        expected = getattr(np, name)(*operands)
        texts = ", ".join(f"{operand.dtype.name}({literal(operand)})" for operand in operands)
        found = value_of(pleat.ask(f":eval {name}({texts})"))
        if np.isnan(expected) and np.iscomplexobj(expected):
            # Beside a NaN, C99 leaves the sign of the other part open.
            found, expected = (type(z)(complex(abs(z.real), abs(z.imag))) for z in (found, expected))
        is_tiny = abs(expected) < np.finfo(expected.dtype).tiny and abs(found - expected) < abs(expected) / 2
        if found.dtype != expected.dtype or not (is_tiny or agree(found, expected, tolerance_of(type(expected)))):
            faults.append(f"{name}({texts}): {found!r}, not {expected!r}")


ON_ALL = "a + b; a - b; a * b; a / b; -a; abs(a); a == b; a != 0 ? b : c; bool(a); complex64(a)"
ON_REALS = "a % b; min(a, b); max(a, b); sign(a); clamp(a, b, c); a < b; i8(a); u32(a); i64(a); u64(a); f16(a); f32(a)"
ON_INTEGERS = """a ** 3; floordiv(a, b); mod(a, b); mulhi(a, b); a << b; a >> u8(b); ~a & b ^ c; popcount(a); clz(a);
    ctz(a); rotl(a, b); bitreverse(a); add_sat(a, b); sub_sat(a, b); i64(a) < u64(b)"""
ON_FLOATS = "fma(a, b, c); lerp(a, b, c); floor(a); round(a); fract(a); copysign(a, 0.5 - abs(c)) * 0.1; isinf(a); sqrt(a)"
ON_COMPLEX = "conj(a); real(a) + imag(b); a ** 3; complex(imag(a), real(b)); a * 2.5j"
INEXACT_ON_FLOATS = "a ** b; erf(a); atan2(a, b); asinh(a); exp2(a); hypot(a, b)"
INEXACT_ON_COMPLEX = "abs(a); sqrt(a); log(a)"


def emitted(pleat, seeds):
    """`:emit python` gives pleat's values, on scalars and on arrays."""
    pleat.ask(":dialect pleat")
    rng = random.Random(seeds.start)
    for ty, kind in list(TYPES.items())[1:]:
        if issubclass(kind, np.integer):
            exact, inexact = [ON_ALL, ON_REALS, ON_INTEGERS], ""
        elif issubclass(kind, np.floating):
            exact, inexact = [ON_ALL, ON_REALS, ON_FLOATS], INEXACT_ON_FLOATS
        else:
            exact, inexact = [ON_ALL, ON_COMPLEX], INEXACT_ON_COMPLEX
        pleat.ask(f"a, b, c: {ty}")
        for text in filter(None, ";".join([*exact, inexact]).split(";")):
            is_inexact = text in inexact.split(";") or (text == " abs(a)" and ty.startswith("complex"))
            names = [name for name in "abc" if re.search(rf"\b{name}\b", text)]
            inputs = [{name: random_value(rng, kind) for name in names} for _ in seeds]
            function = pleat.compile([text])
            columns = function(**{name: np.array([one[name] for one in inputs]) for name in names})
            for values, in_array in zip(inputs, columns):
                expected = value_of(pleat.ask(f":eval {text} {at(values)}"))
                for found in (function(**values), in_array):
                    tolerance = tolerance_of(kind) if is_inexact else 0.0
                    if type(found) is not type(expected) or not agree(found, expected, tolerance):
                        faults.append(f"{text} at {values}: {found!r}, not {expected!r}")

    pleat.ask("t: f32[]; i, j: i32; lambda: f32; f: fn(f32) -> f32; v: f32x2")
    function = pleat.compile(["i < 2 ? t[i, j] : f(lambda)", "v.yx"])
    table = np.arange(6).reshape(2, 3)
    chosen, swapped = function(i=[1, 5], j=2, t=table, v_lambda_=4, v_0=1, v_1=2, f=np.sqrt)
    if list(chosen) != [5, 2] or swapped != (2, 1):
        faults.append(f"a guarded read gives {chosen}, and a swizzle {swapped}")


CHECKS = {check.__name__: check for check in (python_dialect, sympy_output, functions, emitted)}

if __name__ == "__main__":
    program, check, first, last = sys.argv[1:]
    warnings.simplefilter("ignore")
    with Pleat(program) as session:
        CHECKS[check](session, range(int(first), int(last)))
    print(*faults[:20], f"{len(faults)} faults", sep="\n")
    sys.exit(bool(faults))
