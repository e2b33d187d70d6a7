"""The `shm-gui` command. With no command it opens the window."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from shm_gui import __version__
from shm_gui.model.errors import InputError

# Only the command that is asked for is imported, so that each starts quickly.
COMMANDS = {
    "demo": ("demo", "write a simulated campaign"),
    "import": ("import_", "create or extend a campaign from files"),
    "export": ("export", "write a campaign's trials as an exchange .npz"),
    "inspect": ("inspect", "describe a campaign or a waveform file"),
    "capture": ("capture", "record trials from the bench"),
    "diagnose": ("diagnose", "judge every state against a baseline"),
    "locate": ("locate", "find where the damage is"),
    "modes": ("modes", "identify natural frequencies and damping"),
    "classify": ("classify", "label records after training on known states"),
    "report": ("report", "write a PDF report"),
    "backup": ("backup", "write a verified copy of a campaign"),
    "self-test": ("self_test", "check that this installation works"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See “{self.prog} --help”.")


def _run_command(name: str, words: Sequence[str]) -> int:
    module_name, summary = COMMANDS[name]
    command = import_module(f"shm_gui.commands.{module_name}")
    parser = _Parser(f"shm-gui {name}", description=f"{summary[0].upper()}{summary[1:]}.")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    command.configure(parser)
    return int(command.run(parser.parse_args(words)) or 0)


def _open_window(words: Sequence[str]) -> int:
    listing = "\n".join(f"  {name:<11}{summary}" for name, (_, summary) in COMMANDS.items())
    parser = _Parser(
        "shm-gui",
        usage="%(prog)s [CAMPAIGN]\n       %(prog)s COMMAND ...",
        description="Structural health monitoring. With no command, the window opens.",
        epilog=f"commands (each has --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("campaign", nargs="?", type=Path, metavar="CAMPAIGN", help="a .shm file")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    if words and not words[0].startswith("-") and not Path(words[0]).exists():
        parser.error(f"{words[0]}: is neither a command nor a file")
    path = parser.parse_args(words).campaign
    from shm_gui.ui.launch import open_window

    return open_window(path)


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    try:
        if words and words[0] in COMMANDS:
            return _run_command(words[0], words[1:])
        return _open_window(words)
    except InputError as error:
        print("shm-gui:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; Python would complain again on flushing.
        sys.stdout = None
        return 0
    except KeyboardInterrupt:
        return 130
