"""Builds the self-contained application in dist/, tests it, and packs it for this system."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from shm_gui import __version__
from shm_gui.model.paths import RESOURCES

INSTALLER = Path(__file__).resolve().parent
BUILD, DIST = INSTALLER.parent / "build", INSTALLER.parent / "dist"
APPLICATION = DIST / "shm-gui"


def draw_windows_icon() -> None:
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader = QImageReader(str(RESOURCES / "shm-gui.svg"))
    reader.setScaledSize(QSize(256, 256))
    if not reader.read().save(str(BUILD / "shm-gui.ico")):
        raise SystemExit(f"The icon could not be drawn: {reader.errorString()}")


def main() -> None:
    BUILD.mkdir(exist_ok=True)
    draw_windows_icon()
    freeze = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN"]
    folders = [f"--workpath={BUILD}", f"--distpath={DIST}"]
    subprocess.run([*freeze, *folders, INSTALLER / "shm-gui.spec"], check=True)
    # Away from the checkout, so that only what was packed can be found.
    with tempfile.TemporaryDirectory() as elsewhere:
        subprocess.run([APPLICATION / "shm-gui", "self-test"], cwd=elsewhere, check=True)
    if os.name == "nt":
        subprocess.run(["iscc", f"/DVersion={__version__}", INSTALLER / "shm-gui.iss"], check=True)
        return
    for name in ("shm-gui.desktop", "shm-gui.svg", "shm-gui-mime.xml"):
        shutil.copy(RESOURCES / name, APPLICATION)
    shutil.copy(INSTALLER / "install.sh", APPLICATION)
    archive = DIST / f"shm-gui-{__version__}-{sys.platform}-{platform.machine()}"
    print("Built", shutil.make_archive(str(archive), "gztar", DIST, APPLICATION.name))


if __name__ == "__main__":
    main()
