"""Prints the speed table: `python tests/benchmarks [NAME ...]`, where NAME picks speed_NAME.py."""

import subprocess
import sys
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent


def print_rows(name):
    for row in import_module(f"speed_{name}").rows():
        verdict = {True: "met", False: "**missed**", None: ""}[row.met]
        cells = (row.work, row.measured, f"{row.target} {verdict}".strip(), row.memory)
        print("|", " | ".join(cells), "|", flush=True)


if sys.argv[1:2] == ["--one"]:
    print_rows(sys.argv[2])
else:
    names = sys.argv[1:] or sorted(each.stem[6:] for each in HERE.glob("speed_*.py"))
    print("| Work | Measured | Target | Peak memory |\n|---|---|---|---|", flush=True)
    # A process each, so that one benchmark's libraries and heap do not weigh on the next.
    codes = [subprocess.call([sys.executable, HERE, "--one", name]) for name in names]
    sys.exit(any(codes))
