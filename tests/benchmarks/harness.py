"""What the benchmarks share. A module `speed_*.py` has `rows()`, which yields `Row`s."""

import gc
import subprocess
import sys
import time
import tracemalloc
from dataclasses import dataclass
from pathlib import Path

SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
SHM_GUI = [sys.executable, "-c", "from shm_gui.cli import main; raise SystemExit(main())"]


@dataclass
class Row:
    work: str
    measured: str
    target: str = ""
    met: bool | None = None
    memory: str = ""


def timed(work):
    gc.collect()
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def added_mb(work):
    """The peak of what Python and NumPy allocate during the work."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def seconds(value):
    return f"{value:.2f} s" if value >= 1 else f"{value * 1e3:.3g} ms"


def race(work, ours, peers, agree, target, repeats=3, memory=True):
    """Time us and each peer in turn, best of `repeats`, against the fastest peer.

    `peers` maps names to functions. `agree(our result, a peer's result)` must hold for each.
    """
    runners = {"ours": ours, **peers}
    best, results = dict.fromkeys(runners, float("inf")), {}
    for _ in range(repeats):
        for name, runner in runners.items():
            elapsed, results[name] = timed(runner)
            best[name] = min(best[name], elapsed)
    for name in peers:
        assert agree(results["ours"], results[name]), f"{work}: {name} gives another answer"
    results.clear()
    peer = min(peers, key=best.get)
    ratio = best[peer] / best["ours"]
    return Row(
        work,
        f"{ratio:.1f}× {peer} ({seconds(best['ours'])} against {seconds(best[peer])})",
        f"{target:g}×",
        ratio >= target,
        f"{added_mb(ours):.0f} MB against {added_mb(peers[peer]):.0f} MB" if memory else "",
    )


def within(work, elapsed_s, limit_s=None, memory=""):
    """A time against a limit, if it has one."""
    if limit_s is None:
        return Row(work, seconds(elapsed_s), memory=memory)
    return Row(work, seconds(elapsed_s), seconds(limit_s), elapsed_s <= limit_s, memory)


def process(*words):
    """Run a whole process. Returns its time, its peak resident MB and its standard output."""
    # A small parent measures it, since a child's peak starts from the size of its parent.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "code = subprocess.call(sys.argv[1:]); elapsed = time.perf_counter() - start;"
        "print(elapsed, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3,"
        " file=sys.stderr); sys.exit(code)"
    )
    done = subprocess.run(
        [sys.executable, "-c", measure, *map(str, words)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    elapsed_s, peak_mb = map(float, done.stderr.split()[-2:])
    return elapsed_s, peak_mb, done.stdout
