#!/usr/bin/env python3
"""Compares pleat with LLVM's opt on a file of expressions: the instructions left, and the time taken.

The file has one expression a line, after any declarations. Both sides are written by `:emit llvm`, so both keep
pleat's exact meaning, and neither is given an assumption.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 5
MODES = {"with the trace": [], "with the trace as JSON": ["--json"], "with --quiet": ["--quiet"]}


def emitted(pleat: list[str], lines: list[str], simplifies: bool) -> str:
    """One module with a function for each line, as typed or as simplified."""
    statements = []
    for number, line in enumerate(lines):
        setting, _, expression = line.rpartition(";")
        emit = f":emit llvm --name=f{number}"
        statements.append(f"{setting}; {expression}; {emit}" if simplifies else f"{setting}; {emit} {expression}")
    command = [*pleat, "--quiet", "--json"]
    done = subprocess.run(command, input="\n".join(statements), capture_output=True, text=True, check=False)
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    for answer in answers:
        if answer["kind"] == "error":
            sys.exit(f"expression {answer['line']}: {answer['message']}")
    module = [line for answer in answers if answer["kind"] == "emit" for line in answer["text"].splitlines()]
    declarations = sorted({line for line in module if line.startswith("declare")})
    return "\n".join([line for line in module if not line.startswith("declare")] + declarations) + "\n"


def instructions(module: str) -> int:
    return len(re.findall(r"^  %\S+ = (?!bitcast|freeze)", module, re.MULTILINE))


def least_time(command: list[str]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--pleat", default="target/release/pleat")
    parser.add_argument("--opt", default="opt")
    parser.add_argument("--engine", default="greedy", choices=["greedy", "saturate"])
    options = parser.parse_args()
    pleat = [options.pleat, "--engine", options.engine]
    try:
        code = [line.partition("#")[0].strip() for line in options.file.read_text(encoding="utf-8-sig").splitlines()]
        lines = [line for line in code if line]
        before, after = emitted(pleat, lines, False), emitted(pleat, lines, True)
        with tempfile.TemporaryDirectory() as folder:
            module = Path(folder, "module.ll")
            module.write_text(before, encoding="utf-8")
            opt = [options.opt, "-S", str(module)]
            optimized = subprocess.run([*opt, "-O3"], capture_output=True, text=True, check=True).stdout
            theirs = least_time([*opt, "-passes=instcombine<no-verify-fixpoint>", "-disable-verify"])
        ours = {mode: least_time([*pleat, *flags, str(options.file)]) for mode, flags in MODES.items()}
    except (OSError, UnicodeError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    left, left_by_opt = instructions(after), instructions(optimized)
    print(f"{len(lines)} expressions, {instructions(before)} instructions")
    print(f"left by pleat: {left}, by opt -O3: {left_by_opt}, ratio {left / max(left_by_opt, 1):.2f}")
    for mode, seconds in ours.items():
        print(f"{mode}, pleat is {theirs / seconds:.2f} times as fast as opt -passes=instcombine")


if __name__ == "__main__":
    main()
