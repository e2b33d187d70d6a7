"""What the commands share: output, progress, and options made from settings."""

import argparse
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import msgspec

from shm_gui.model.presentation import Answer, Table
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.settings import described, value_type

S = TypeVar("S")


def emit(
    arguments: argparse.Namespace, data: Mapping[str, Any], readable: Iterable[str | Answer | Table]
) -> None:
    """Print `data` if --json was given, and otherwise the readable parts."""
    if arguments.json:
        import json

        print(json.dumps(msgspec.to_builtins(data, enc_hook=lambda array: array.tolist())))
    else:
        text = "\n\n".join(map(_text, readable))
        # A Windows pipe has no α or µ.
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "replace").decode(encoding))


def _text(part: str | Answer | Table) -> str:
    if isinstance(part, str):
        return part
    if isinstance(part, Answer):
        return f"{part.headline.rstrip('.')}. {part.detail}".strip()
    lines = [[column.title.replace("\n", " ") for column in part.columns]]
    lines += [
        [each.text(cell) for each, cell in zip(part.columns, row, strict=True)] for row in part.rows
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    words = [any(isinstance(row[at], str) for row in part.rows) for at in range(len(widths))]
    body = [
        "  ".join(
            text.ljust(width) if left else text.rjust(width)
            for text, width, left in zip(line, widths, words, strict=True)
        ).rstrip()
        for line in lines
    ]
    return "\n".join(filter(None, [part.title, *(body if part.rows else []), part.note]))


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """A line on standard error, if that is a terminal, which is wiped at the end."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    next_time, last_step = time.monotonic() + 0.3, "Working"

    def show(fraction: float, step: str = "", /) -> None:
        nonlocal next_time, last_step
        last_step = step or last_step
        if time.monotonic() >= next_time:
            next_time = time.monotonic() + 0.1
            print(f"\r{fraction:4.0%} {last_step:<60.60}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print(f"\r{'':<66}\r", end="", file=sys.stderr, flush=True)


def add_setting_options(parser: argparse.ArgumentParser, *classes: type) -> None:
    """An option for each declared setting, named like its field and in SI units."""
    for settings in classes:
        for name, info in described(settings).items():
            kind, _ = value_type(settings, name)
            options: dict[str, Any] = {"type": kind}
            if kind is bool:
                options = {"action": argparse.BooleanOptionalAction}
            elif info.choices:
                options["choices"] = [value for value, _ in info.choices if value is not None]
            flag = f"--{name.replace('_', '-')}"
            parser.add_argument(flag, help=info.tip.replace("%", "%%"), **options)


def with_options(settings: S, arguments: argparse.Namespace) -> S:
    """The settings, overridden by those of their options that were given."""
    given = {name: getattr(arguments, name, None) for name in described(settings)}
    return replace(settings, **{name: value for name, value in given.items() if value is not None})  # type: ignore[type-var]
