#!/usr/bin/env python3
"""Finds the rules that the default engine lacks on a file of expressions, and ranks them by how often they would fire.

The file has one expression a line, after any declarations. `:best` goes on from the default engine's result, each of
its steps is given to `:generalize`, and each rule that comes of that is then tried on the whole file. The output is a
file of rules, with the counts in its comments.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Answer = dict[str, Any]
SEARCH_STEPS = {"search", "mba"}
# A longer rewrite is too special to be a rule.
LONGEST_LEFT_SIDE = 80


@dataclass(frozen=True)
class Rewrite:
    declarations: str
    before: str
    after: str


@dataclass
class Ranked:
    rule: str
    firings: int
    operations_saved: int


def answers(pleat: list[str], statements: list[str]) -> list[Answer]:
    """The last answer to each line."""
    script = "".join(f"{statement}\n" for statement in statements)
    done = subprocess.run([*pleat, "--dialogue"], input=script, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stdout + done.stderr)
    return [json.loads(line) for line in done.stdout.splitlines()]


def rewrites(pleat: list[str], lines: list[str]) -> Iterator[Rewrite]:
    """What the search does to the default engine's results."""
    for line, answer in zip(lines, answers(pleat, [f":reset; {line}; :best _" for line in lines]), strict=True):
        declarations = line.rpartition(";")[0]
        for step in answer.get("steps", []):
            if step["rule"] in SEARCH_STEPS and len(step["before"]) <= LONGEST_LEFT_SIDE:
                yield Rewrite(declarations, step["before"], step["after"])


def generalized(pleat: list[str], found: list[Rewrite]) -> list[str]:
    """A proved rule for each rewrite that has one, without those that differ only in their names."""
    statements = [f":reset; {one.declarations}; :generalize {one.before} => {one.after}" for one in found]
    rules: dict[str, str] = {}
    for answer in answers(pleat, statements):
        if answer["kind"] == "generalize" and answer["verdict"] == "proved":
            rules.setdefault(with_numbered_variables(answer), answer["rule"])
    return list(rules.values())


def with_numbered_variables(answer: Answer) -> str:
    numbers = {name: str(number) for number, name in enumerate(answer["types"][0]["variables"])}
    claim: str = answer["rule"].partition(": ")[2]
    return re.sub(r"\w+", lambda word: f"${numbers[word[0]]}" if word[0] in numbers else word[0], claim)


def operations_left(results: list[Answer]) -> int:
    return sum(answer.get("ops_after", 0) for answer in results)


def ranked(pleat: list[str], lines: list[str], rules: list[str]) -> list[Ranked]:
    without = operations_left(answers([*pleat, "--quiet"], lines))
    ranks = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "one.rules")
        for rule in rules:
            file.write_text(f"{rule}\n", encoding="utf-8")
            name = rule.split()[1].rstrip(":")
            results = answers([*pleat, "--rules", str(file)], lines)
            firings = sum(step["rule"] == name for answer in results for step in answer.get("steps", []))
            ranks.append(Ranked(rule, firings, without - operations_left(results)))
    useful = [rank for rank in ranks if rank.operations_saved > 0]
    return sorted(useful, key=lambda rank: (-rank.firings, -rank.operations_saved))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--pleat", default="target/release/pleat")
    parser.add_argument("--budget", default="standard", choices=["quick", "standard", "thorough"])
    parser.add_argument("--every", type=int, default=1, help="search only every Nth line; all lines are counted")
    options = parser.parse_args()
    try:
        code = [line.partition("#")[0].strip() for line in options.file.read_text(encoding="utf-8-sig").splitlines()]
        lines = [line for line in code if line]
        searching = [options.pleat, "--budget", options.budget]
        found = list(dict.fromkeys(rewrites(searching, lines[:: max(options.every, 1)])))
        ranks = ranked([options.pleat], lines, generalized([options.pleat], found))
    except (OSError, UnicodeError) as error:
        sys.exit(str(error))
    print(f"# {len(lines)} expressions gave {len(found)} rewrites, and those {len(ranks)} rules that gain.")
    for number, rank in enumerate(ranks, 1):
        print(f"\n# Firings: {rank.firings}. Operations saved: {rank.operations_saved}.")
        print(rank.rule.replace(":", f"-{number}:", 1))


if __name__ == "__main__":
    main()
