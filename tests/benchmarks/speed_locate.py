"""The bandwidth, fusion, and the Locate workspace."""

import tempfile
from itertools import permutations
from pathlib import Path as FilePath

import numpy as np
from harness import SHM_GUI, process, race, within
from kde_diffusion import kde1d
from window_harness import running_window, watch

from shm_gui.analysis.density.bandwidth import CELLS, improved_sheather_jones
from shm_gui.analysis.location.fusion import fuse
from shm_gui.analysis.location.geometry import Mesh, Path, Waves
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.plate_demos import write_hole_demo


def bandwidth_row(count, size):
    random = np.random.default_rng(0)
    samples = [
        random.normal(0, 1, size) + 20 * (np.arange(size) < size * 4 // 30) for _ in range(count)
    ]
    limits = [(each.start, each.start + each.span) for each in improved_sheather_jones(samples)]

    def agree(ours, theirs):
        # Where t = T(t) has several roots, the peer's solver may stop at any of them.
        return np.isclose(ours, theirs, rtol=0.01).mean() >= 0.9

    return race(
        f"Improved Sheather–Jones, {count} × {size:,}",
        lambda: [each.bandwidth for each in improved_sheather_jones(samples)],
        {
            "kde-diffusion": lambda: [
                kde1d(s, CELLS, at)[2] for s, at in zip(samples, limits, strict=True)
            ]
        },
        agree,
        2,
        repeats=9,
    )


def fusion_row():
    ring = [(x / 10, y / 10) for x in (1, 3, 5) for y in (1, 3, 5) if (x, y) != (3, 3)]
    paths = [Path("", *ends) for ends in permutations(ring, 2)]
    waves, mesh = Waves(5400, 5400, 300e3, 17e-6), Mesh((0, 0), (0.6, 0.6), 1e-3)
    times_s = np.linspace(0, 300e-6, 2000)
    tables = np.array(
        [
            np.exp(-0.5 * ((times_s - waves.time_of_flight_s(p, 0.2, 0.2)) / 2e-6) ** 2)
            for p in paths
        ]
    )

    def path_by_path():
        distances = {p: np.hypot(mesh.x_m - p[0], mesh.y_m - p[1]) / 5400 for p in ring}
        image = np.zeros((601, 601))
        for path, table in zip(paths, tables, strict=True):
            flight_s = distances[path.actuator] + distances[path.sensor] - path.length_m / 5400
            image += np.interp(flight_s, times_s, table)
        return image

    return race(
        "Fusing 56 paths on 601 × 601 nodes",
        lambda: fuse(paths, times_s, tables, waves, mesh),
        {"numpy.interp": path_by_path},
        lambda ours, theirs: np.allclose(ours, theirs, atol=2e-3 * theirs.max()),
        3,
    )


def window_rows(path):
    with running_window() as window:
        watch(window, lambda: window.files.open_path(path))
        elapsed_s, stall_s = watch(window, lambda: window.request("locate"))
        workspace = window.workspaces["locate"]
        assert workspace.runner.result.result.findings
        yield within("Image of demo hole, computed and drawn", elapsed_s, 2)
        yield within("Longest stall while opening Locate", stall_s, 0.05)
        _, stall_s = watch(window, lambda: window.document.select_state("Hole at 30 dB"))
        yield within("Longest stall while locating", stall_s, 0.05)
        _, stall_s = watch(window, lambda: workspace.paths.table.view.selectRow(3))
        yield within("Longest stall on choosing a path", stall_s, 0.05)


def rows():
    yield bandwidth_row(56, 30)
    yield bandwidth_row(1, 100_000)
    yield fusion_row()
    with tempfile.TemporaryDirectory() as folder:
        path = FilePath(folder) / "hole.shm"
        with Campaign.open(path, create=True) as campaign:
            write_hole_demo(campaign)
        elapsed_s, peak_mb, _ = process(*SHM_GUI, "locate", path, "--state", "Hole at 20 dB")
        yield within("shm-gui locate on demo hole", elapsed_s, memory=f"{peak_mb:.0f} MB")
        yield from window_rows(path)
