"""Runs one of Mesa's rule files with a stand-in for `nir_algebraic`, and writes down its rules.

The arguments are the rule file and the file for the answer. The answer is a JSON object with either `error`, or `passes`
and the signatures of the `opcodes`.
"""

from __future__ import annotations

import ast
import enum
import importlib
import json
import os
import sys
import traceback
import types
from typing import Any

PART_LIMIT = 20_000


class Placed(tuple):  # type: ignore[type-arg]
    """A tuple that knows the line on which it was made."""

    line = 0


class IgnoresExact(tuple):  # type: ignore[type-arg]
    """What `ignore_exact(...)` makes."""


class When(str):
    """What `when(...)` makes."""


class TestStatus(enum.Enum):
    """What Mesa's own tests expect of a rule."""

    PASS = 0
    XFAIL = 1
    UNSUPPORTED = 2


def place(line: int, value: Any) -> Any:
    """Gives `line` to a tuple, or to the tuples of a list, that have none."""
    if type(value) is tuple:
        value = Placed(value)
        value.line = line
    elif type(value) is list:
        value[:] = [place(line, item) if type(item) is tuple else item for item in value]
    return value


class Placer(ast.NodeTransformer):
    """Sends each tuple through `place`, and each result of a call or a sum outside a function."""

    def __init__(self) -> None:
        self.depth = 0

    def placed(self, node: ast.expr) -> ast.expr:
        arguments = [ast.Constant(node.lineno), node]
        return ast.copy_location(ast.Call(ast.Name("_pleat_place", ast.Load()), arguments, []), node)

    def visit(self, node: ast.AST) -> ast.AST:
        is_function = isinstance(node, ast.FunctionDef)
        self.depth += is_function
        self.generic_visit(node)
        self.depth -= is_function
        if isinstance(node, ast.Tuple) and isinstance(node.ctx, ast.Load):
            return self.placed(node)
        if isinstance(node, (ast.Call, ast.BinOp)) and self.depth == 0:
            return self.placed(node)
        return node


def spell(value: Any, parts: list[None]) -> str:
    """`value` as Python text. `parts` counts what has been written."""
    parts.append(None)
    if len(parts) > PART_LIMIT:
        raise ValueError(f"a rule passes the limit of {PART_LIMIT} parts")
    if isinstance(value, (tuple, list)):
        name = "ignore_exact" if isinstance(value, IgnoresExact) else ""
        return name + "(" + ", ".join(spell(part, parts) for part in value) + ")"
    if isinstance(value, str):
        quoted = repr(" ".join(value.split()))
        return f"when({quoted})" if isinstance(value, When) else quoted
    if isinstance(value, (int, float, TestStatus)):
        return str(value)
    return f"<{type(value).__name__}>"


def stand_in(path: str, passes: list[dict[str, Any]]) -> types.ModuleType:
    """A `nir_algebraic` that adds each pass to `passes`, and generates no C."""

    class AlgebraicPass:
        def __init__(self, pass_name: str, transforms: Any, *_: Any, **__: Any) -> None:
            here = line_in(path, traceback.extract_stack()) or 0
            rules = [{"line": getattr(rule, "line", here), "text": spell(rule, [])} for rule in transforms]
            passes.append({"name": str(pass_name), "rules": rules})

        def render(self) -> str:
            return ""

        render_tests = render

    module = types.ModuleType("nir_algebraic")
    vars(module).update(
        AlgebraicPass=AlgebraicPass,
        TestStatus=TestStatus,
        TransformCondExpr=When,
        ignore_exact=lambda *parts: IgnoresExact(parts),
    )
    return module


def line_in(path: str, frames: traceback.StackSummary) -> int | None:
    """The line of the innermost frame that is in the rule file."""
    return next((frame.lineno for frame in reversed(frames) if frame.filename == path), None)


def signatures() -> dict[str, list[tuple[str, int]]]:
    """For each opcode of the `nir_opcodes` beside the file, the type and lanes of each source and of the result."""
    try:
        opcodes = importlib.import_module("nir_opcodes").opcodes
        return {
            name: [*zip(opcode.input_types, opcode.input_sizes), (opcode.output_type, opcode.output_size)]
            for name, opcode in opcodes.items()
        }
    except Exception:  # noqa: BLE001
        # A file that needs the module has failed already. Old ones do without it.
        return {}


def run(path: str) -> dict[str, Any]:
    """Executes the file as Mesa's build does."""
    passes: list[dict[str, Any]] = []
    sys.modules["nir_algebraic"] = stand_in(path, passes)
    folder = os.path.dirname(path)
    sys.path.insert(0, folder)
    try:
        with open(path, "rb") as file:
            source = file.read()
        sys.argv = [path]
        # Drivers' files ask where Mesa's modules are; the main file asks where its output goes.
        for flag, value in [("--out", os.devnull), ("--import-path", folder)]:
            if f"'{flag}'".encode() in source.replace(b'"', b"'"):
                sys.argv += [flag, value]
        tree = ast.fix_missing_locations(Placer().visit(ast.parse(source, path)))
        code = compile(tree, path, "exec", dont_inherit=True)  # type: ignore[call-overload]
        exec(code, {"__name__": "__main__", "__file__": path, "_pleat_place": place})  # noqa: S102
    except BaseException as error:  # noqa: BLE001
        if not (isinstance(error, SystemExit) and not error.code):
            return {"error": explain(path, error)}
    return {"passes": passes, "opcodes": signatures()}


def explain(path: str, error: BaseException) -> str:
    """What went wrong, to follow the file's name."""
    if isinstance(error, ModuleNotFoundError) and error.name == "nir_opcodes":
        return "needs Mesa's nir_opcodes.py, which is not in its folder"
    if isinstance(error, SyntaxError) and error.filename == path:
        return f"is not Python 3 on line {error.lineno}: {error.msg}"
    line = line_in(path, traceback.extract_tb(error.__traceback__))
    return f"raised {type(error).__name__}{f' on line {line}' if line else ''}: {error}"


def main() -> None:
    _, path, answer_path = sys.argv
    answer = run(path)
    with open(answer_path, "w", encoding="utf-8") as file:
        json.dump(answer, file)


if __name__ == "__main__":
    main()
