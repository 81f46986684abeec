#!/usr/bin/env python3
"""Draws the README's picture, docs/trace.svg, from what pleat prints.

Usage: scripts/trace_picture.py [PLEAT], where PLEAT is a built binary. Without it, cargo builds one.
"""

import os
import re
import subprocess
import sys
from html import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TYPED = [
    "x: f32; n: i16; abs(fromreal(n)) * 1.0 + x * (3 - 2)",
    "k: i8; :prove k / 2 => k >> 1",
]
COLUMNS = 88
CHARACTER, LINE, MARGIN = 8.4, 19, 18
BACKGROUND, INK, FAINT = "#16191d", "#e4e6ea", "#9aa2ad"
COLOURS = {
    "31": "#ff8b84",
    "32": "#7ddc91",
    "33": "#f0c674",
    "34": "#8fb4ff",
    "35": "#dca4f5",
    "36": "#72d3e6",
}
ESCAPE = re.compile(r"\x1b\[([0-9;]*)m")


def answer(pleat: list[str], statements: str) -> list[str]:
    """The coloured lines that pleat answers with."""
    done = subprocess.run(
        [*pleat, "--color", "always", "-e", statements],
        cwd=ROOT,
        env={**os.environ, "COLUMNS": str(COLUMNS)},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    # A refuted claim sets the exit status too, so an error shows only on standard error.
    if done.stderr or not done.stdout:
        sys.exit(f"pleat did not answer `{statements}`:\n{done.stderr}")
    return done.stdout.splitlines()


def drawn(line: str, row: int) -> str:
    """One line. Each word is pinned to its column, since the reader's font may be of any width."""
    shapes, column, y = [], 0, MARGIN + LINE * row + 14
    pieces = ["0", *ESCAPE.split(line)]
    for style, text in zip(pieces[::2], pieces[1::2], strict=True):
        codes = style.split(";")
        plain = FAINT if "2" in codes else INK
        colour = next((COLOURS[code] for code in codes if code in COLOURS), plain)
        weight = ' font-weight="bold"' if "1" in codes else ""
        for word in re.finditer(r"\S+", text):
            x = MARGIN + CHARACTER * (column + word.start())
            width = CHARACTER * len(word[0])
            if set(word[0]) == {"‾"}:
                box = f'x="{x:.1f}" y="{y - 14}" width="{width:.1f}" height="2"'
                shapes.append(f'<rect {box} fill="{colour}"/>')
            else:
                place = f'x="{x:.1f}" y="{y}" textLength="{width:.1f}"'
                content = escape(word[0])
                shapes.append(f'<text {place} fill="{colour}"{weight}>{content}</text>')
        column += len(text)
    return "".join(shapes)


def main() -> None:
    pleat = [str(Path(path).resolve()) for path in sys.argv[1:2]]
    if not pleat:
        subprocess.run(["cargo", "build"], cwd=ROOT, check=True)
        pleat = [str(ROOT / "target" / "debug" / "pleat")]
    lines: list[str] = []
    for statements in TYPED:
        lines += [f"\x1b[2m» \x1b[0m{statements}", *answer(pleat, statements), ""]
    lines.pop()
    longest = max(len(ESCAPE.sub("", line)) for line in lines)
    width = round(2 * MARGIN + CHARACTER * longest)
    height = 2 * MARGIN + LINE * len(lines)
    svg = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"',
        f' viewBox="0 0 {width} {height}" role="img" font-size="14"',
        ' font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace">',
        "<title>pleat simplifies an expression in steps, and refutes a claim</title>",
        f'<rect width="{width}" height="{height}" rx="8" fill="{BACKGROUND}"/>',
        *(drawn(line, row) for row, line in enumerate(lines) if line),
        "</svg>\n",
    ]
    (ROOT / "docs" / "trace.svg").write_text("\n".join(svg), encoding="utf-8")


if __name__ == "__main__":
    main()
