# PyInstaller's description of the self-contained application. installer/package.py runs it.
import os
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

root = Path(SPECPATH).parent
analysis = Analysis(
    [str(root / "main.py")],
    pathex=[str(root)],
    # Commands, workspaces, readers and VISA back ends are imported by name.
    hiddenimports=[*collect_submodules("shm_gui"), *collect_submodules("pyvisa_py")],
    datas=[
        (str(root / "resources"), "shm_gui/resources"),
        (str(root / "docs"), "shm_gui/docs"),
        *copy_metadata("pyvisa"),
        *copy_metadata("pyvisa-py"),
    ],
    excludes=["tkinter", "matplotlib", "pandas", "pyqtgraph.examples", "pyqtgraph.opengl"],
)
archive = PYZ(analysis.pure)
# Windows needs two programs: one with a console for the commands, and one without for the window.
consoles = {"shm-gui": True, "shm-gui-window": False} if os.name == "nt" else {"shm-gui": True}
programs = [
    EXE(
        archive,
        analysis.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=str(root / "build" / "shm-gui.ico") if os.name == "nt" else None,
    )
    for name, console in consoles.items()
]
COLLECT(*programs, analysis.binaries, analysis.datas, name="shm-gui")
