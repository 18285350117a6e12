#!/usr/bin/env python3
"""Rewrites src/hot_code.ld from the functions that reports on the project's own logs run. It needs Linux and valgrind."""

import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target/hot_code"))
PROGRAM = TARGET / "release/clinescope"
LOGS = (
    "examples/logs/*",
    "tests/fixtures/recorded/*/",
    "tests/fixtures/cases/causes/*/",
    "tests/fixtures/cases/formats/export-*/*.md",
    "tests/fixtures/cases/formats/stream-*/*.jsonl",
)
HEADER = """\
/* Written by tests/bench/hot_code.py: the functions that a report runs, the most used first.
   Side by side, they take fewer page faults to load. A name that is out of date does no harm. */
SECTIONS { .text.hot : {
  *crt*.o(.text)
"""
FOOTER = "} } INSERT BEFORE .text;\n"


def build() -> None:
    with_symbols = {**os.environ, "CARGO_PROFILE_RELEASE_STRIP": "false", "CARGO_TARGET_DIR": str(TARGET)}
    subprocess.run(["cargo", "build", "--release", "--bin", "clinescope"], cwd=ROOT, env=with_symbols, check=True)


def own_symbols() -> set[str]:
    return set(subprocess.check_output(["nm", "--defined-only", "--just-symbols", PROGRAM], text=True).split())


def functions_run(log: Path) -> set[str]:
    with tempfile.NamedTemporaryFile("r") as profile:
        options = ["--quiet", "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile.name}"]
        command = ["valgrind", "--tool=callgrind", *options, PROGRAM, log, "--advice"]
        subprocess.run(command, capture_output=True, check=True)
        return set(re.findall(r"^fn=([^'\n]+)", profile.read(), re.MULTILINE))


def without_hashes(symbol: str) -> str:
    """A pattern that still fits after the compiler or a crate has changed."""
    return re.sub(r"(?<=17h)[0-9a-f]{16}E.*|(?<=Cs)[0-9A-Za-z]+(?=_)|\.\d+$", "*", symbol)


def main() -> None:
    build()
    symbols = own_symbols()
    uses: Counter[str] = Counter()
    for log in (log for pattern in LOGS for log in ROOT.glob(pattern)):
        uses.update({without_hashes(name) for name in functions_run(log) & symbols})
    lines = "".join(f"  *(.text*.{name})\n" for name in sorted(uses, key=lambda name: (-uses[name], name)))
    (ROOT / "src/hot_code.ld").write_text(HEADER + lines + FOOTER)


if __name__ == "__main__":
    main()
