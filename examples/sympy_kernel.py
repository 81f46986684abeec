"""Sends a SymPy kernel through pleat, and runs what comes back with NumPy.

    python3 examples/sympy_kernel.py [PATH-TO-PLEAT]

The kernel is Helmholtz's, exp(ikr) / 4πr, with its six second derivatives.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import Any, Self

import numpy as np
import sympy


class PleatError(Exception):
    """pleat refused a statement."""


class Pleat:
    """A pleat process that answers each line with one JSON object."""

    def __init__(self, program: str = "pleat", dialect: str = "python") -> None:
        command = [program, "--dialogue", "--quiet", "--dialect", dialect]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def ask(self, line: str) -> dict[str, Any]:
        """The answer to the last statement of `line`. It raises if any of them failed."""
        assert self.process.stdin and self.process.stdout
        print(line.replace("\n", " "), file=self.process.stdin, flush=True)
        reply: dict[str, Any] = json.loads(self.process.stdout.readline())
        for answer in [*reply.get("earlier", []), reply]:
            if answer["kind"] == "error":
                raise PleatError(answer["message"])
        return reply

    def compile(self, expressions: list[str]) -> Callable[..., Any]:
        """One NumPy function for all the expressions. It takes their variables by name."""
        code = self.ask(f":emit python --name=kernel {', '.join(expressions)}")["text"]
        namespace: dict[str, Callable[..., Any]] = {}
        exec(code, namespace)  # noqa: S102 - running the emitted code is the point
        return namespace["kernel"]


def main(program: str = "pleat") -> None:
    k, x, y, z = sympy.symbols("k x y z", real=True)
    r = sympy.sqrt(x**2 + y**2 + z**2)
    green = sympy.exp(sympy.I * k * r) / (4 * sympy.pi * r)
    kernel = [green] + [green.diff(*pair) for pair in combinations_with_replacement([x, y, z], 2)]

    with Pleat(program) as pleat:
        pleat.ask("k, x, y, z: f64")
        names = []
        for number, expression in enumerate(kernel):
            simplified = pleat.ask(str(expression))
            print(f"{simplified['ops_before']} operations -> {simplified['ops_after']}")
            names.append(f"result{number}")
            pleat.ask(f"{names[-1]} = _")
        function = pleat.compile(names)

    points = np.random.default_rng(0).uniform(0.5, 2.0, (3, 1000))
    found = function(k=1.5, x=points[0], y=points[1], z=points[2])
    expected = sympy.lambdify([k, x, y, z], kernel)(1.5, *points)
    np.testing.assert_allclose(found, expected, rtol=1e-9)
    print(f"{len(kernel)} results agree with SymPy at {points.shape[1]} points")


if __name__ == "__main__":
    main(*sys.argv[1:])
