"""Subspace identification against pyOMA-2, KOMA and strid, each giving every order's poles."""

import json
import logging
import os
import sys
import warnings

import numpy as np
from harness import SHARED_DATA, SHM_GUI, process, race

from shm_gui.analysis.modal.ssi import segment_poles
from tests.modal_structures import modal_response

os.environ["TQDM_DISABLE"] = "1"
RATE_HZ = 100.0
# Answers are compared at a modest order, since the highest split modes at random.
COMPARED_ORDER = 16
TIMBER = SHARED_DATA / "vibration" / "timber-building.npz"
PYOMA_SCRIPT = """
import json, sys
import numpy as np
from pyoma2.algorithms import SSI
from pyoma2.setup import SingleSetup
data = np.load(sys.argv[1])
setup = SingleSetup(data["accelerations"][0].T.astype(float), float(data["sample_rate_hz"]))
setup.detrend_data()
setup.decimate_data(q=10)
ssi = SSI(name="ssi", br=30, ordmax=50, step=2)
setup.add_algorithms(ssi)
setup.run_by_name("ssi")
poles = ssi.result.Fn_poles[:, -1]
print(json.dumps({"modes": [{"frequency_hz": f} for f in poles[np.isfinite(poles)].tolist()]}))
"""


def ours(segments, rows, orders):
    poles = segment_poles(segments, rows, RATE_HZ, orders)
    kept = poles[poles.order == COMPARED_ORDER]
    return np.split(kept.frequency_hz, np.searchsorted(kept.segment, range(1, len(segments))))


def with_pyoma(signals, rows, orders, method):
    from pyoma2.functions import ssi

    logging.disable(logging.INFO)
    hankel, _ = ssi.build_hank(signals, signals, rows, method)
    observability, a, c, _ = ssi.SSI_fast(hankel, rows, orders[-1], step=2)
    poles = ssi.SSI_poles(observability, a, c, orders[-1], 1 / RATE_HZ, step=2, HC=False)[0]
    return poles[:, COMPARED_ORDER // 2]


def with_pyoma_class(signals, rows, orders):
    """As its manual does it. That also rejects and labels poles."""
    from pyoma2.algorithms import SSI
    from pyoma2.setup import SingleSetup

    logging.disable(logging.INFO)
    setup, ssi = (
        SingleSetup(signals.T, RATE_HZ),
        SSI(name="ssi", br=rows, ordmax=orders[-1], step=2),
    )
    setup.add_algorithms(ssi)
    setup.run_by_name("ssi")
    return ssi.result.Fn_poles[:, COMPARED_ORDER // 2]


def with_koma(signals, rows, orders):
    from koma.oma import covssi

    poles, _ = covssi(signals.T, RATE_HZ, rows, orders, showinfo=False, return_flat=False)
    return np.abs(poles[orders.index(COMPARED_ORDER)]) / (2 * np.pi)


def with_strid(signals, rows, orders):
    import strid

    system = strid.CovarianceDrivenStochasticSID(signals, RATE_HZ)
    modes = [strid.Mode.find_modes_from_ss(*system.perform(n, rows)[:2], RATE_HZ) for n in orders]
    for cached in (system._Y, system._T):
        cached.cache_clear()
    return np.abs([mode.eigenvalue for mode in modes[orders.index(COMPARED_ORDER)]]) / (2 * np.pi)


def nearest(found_hz, wanted_hz):
    found_hz = np.asarray(found_hz)
    return found_hz[np.nanargmin(np.abs(found_hz[:, None] - wanted_hz), axis=0)]


def ssi_race(work, shape, true_hz, rows, highest, target, only=""):
    count, channels, samples = shape
    rng, orders = np.random.default_rng(0), range(2, highest + 1, 2)
    shapes = rng.normal(size=(channels, len(true_hz)))
    segments = np.array(
        [modal_response(true_hz, 0.02, shapes, RATE_HZ, samples, rng) for _ in range(count)]
    )

    def each(peer, *options):
        return lambda: [peer(signals, rows, orders, *options) for signals in segments]

    def agree(first, second):
        ratios = [
            nearest(a, true_hz) / nearest(b, true_hz) for a, b in zip(first, second, strict=True)
        ]
        return (np.median(np.abs(np.log(ratios)), axis=0) < 0.005).all()

    peers = {
        "pyOMA-2's default": each(with_pyoma_class),
        "pyOMA-2, cov": each(with_pyoma, "cov"),
        "pyOMA-2, cov_R": each(with_pyoma, "cov_R"),
        "KOMA": each(with_koma),
        "strid": each(with_strid),
    }
    peers = {only: peers[only]} if only else peers
    return race(work, lambda: ours(segments, rows, orders), peers, agree, target)


def first_modes(*words):
    modes = json.loads(process(*words)[2])["modes"]
    return nearest([mode["frequency_hz"] for mode in modes], [1.882, 2.422, 2.687])


def rows():
    warnings.simplefilter("ignore")
    long = ("SSI, 8 × 200,000, orders 2–60", (1, 8, 200_000), [3, 7, 12, 18, 25, 33], 40, 60)
    yield ssi_race(*long, 3)
    yield ssi_race(*long, 30, "pyOMA-2's default")
    yield ssi_race("SSI, 200 × 2 × 4,000, orders 2–20", (200, 2, 4000), [7, 12], 20, 20, 4)
    if TIMBER.exists():
        yield race(
            "`modes` on the timber building, whole process",
            lambda: first_modes(*SHM_GUI, "modes", TIMBER, "--json"),
            {"a pyOMA-2 script": lambda: first_modes(sys.executable, "-c", PYOMA_SCRIPT, TIMBER)},
            lambda first, second: np.allclose(first, second, rtol=0.005),
            3,
            memory=False,
        )
