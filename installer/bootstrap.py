"""Sets up a private environment in the checkout, then does one task. It needs only pip.

python3 installer/bootstrap.py [CAMPAIGN]    open the application
python3 installer/bootstrap.py test          run the tests
python3 installer/bootstrap.py check         run ruff, mypy and import-linter
python3 installer/bootstrap.py benchmark     time the product against its peers
python3 installer/bootstrap.py package       build the self-contained application
"""

import os
import shutil
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXTRAS = {"test": "test", "check": "check", "benchmark": "test,benchmark", "package": "package"}


def run(*words: object, folder: Path | None = ROOT) -> None:
    if code := subprocess.call([str(word) for word in words], cwd=folder):
        raise SystemExit(code)


def install_system_libraries() -> None:
    """pip cannot supply the libraries that Qt expects of a Linux desktop."""
    sys.path.insert(0, str(ROOT))
    from shm_gui.ui.launch import missing_packages

    packages = missing_packages()
    if packages and shutil.which("apt-get") and (os.geteuid() == 0 or sys.stdin.isatty()):
        print("Installing the system libraries that Qt needs:", *packages, flush=True)
        apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
        subprocess.call([*apt, "update", "-qq"])
        subprocess.call([*apt, "install", "-y", "-qq", *packages])


def prepare(task: str) -> Path:
    """Bring the task's environment up to date, and return its folder of programs."""
    # A packaged build gets exact versions and nothing else, and the peers bring in a great deal.
    home = ROOT / (f"build/{task}-environment" if task in ("package", "benchmark") else ".venv")
    pins = ROOT / "installer" / "constraints.txt"
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    wanted = f"{ROOT}\n{sys.version}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    wanted += pins.read_bytes()
    stamp = home / f"installed-for-{task}"
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print(f"Setting up {home}. The first time takes a minute or two.", flush=True)
        venv.create(home, symlinks=os.name != "nt")
        project = f"{ROOT}[{EXTRAS[task]}]" if task in EXTRAS else ROOT
        # These environments have no pip of their own, and one of them may be the active one.
        with_pip = sys.executable if find_spec("pip") else vars(sys)["_base_executable"]
        run(
            *(with_pip, "-m", "pip", "--python", home, "install", "--quiet"),
            *(("--constraint", pins) if task == "package" else ()),
            *("--editable", project),
        )
        stamp.write_bytes(wanted)
    return programs


def main(words: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        raise SystemExit("shm-gui needs Python 3.11 or later.")
    task, rest = (words[0], words[1:]) if words and words[0] in EXTRAS else ("open", words)
    install_system_libraries()
    programs = prepare(task)
    python = programs / "python"
    if task == "open":
        run(python, ROOT / "main.py", *rest, folder=None)
    elif task == "test":
        # The tests run in a process a core, so more threads would only get in each other's way.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        run(python, "-m", "pytest", "--numprocesses=2", *rest)
    elif task == "check":
        run(programs / "ruff", "check")
        run(programs / "ruff", "format", "--check")
        run(programs / "mypy")
        run(programs / "lint-imports")
    elif task == "benchmark":
        run(python, ROOT / "tests" / "benchmarks", *rest)
    else:
        run(python, ROOT / "installer" / "package.py")


if __name__ == "__main__":
    main(sys.argv[1:])
