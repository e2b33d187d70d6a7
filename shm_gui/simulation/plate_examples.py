"""Ready-made plates for the demos and the virtual bench."""

from shm_gui.model.geometry import Material, Setup
from shm_gui.simulation.plate import Damage, TimeBase

_ALUMINIUM = Material("Aluminium", 70e9, 0.33, 2700.0)

BENCH_PLATE = Setup(
    plate_size_m=(0.6, 0.6),
    thickness_m=1.5e-3,
    material=_ALUMINIUM,
    transducer_xy_m=((0.15, 0.15), (0.45, 0.15), (0.45, 0.45), (0.15, 0.45)),
    burst_frequency_hz=300e3,
    burst_cycles=5.0,
)
BENCH_TIME_BASE = TimeBase(5e6, 1000)
BENCH_DAMAGE = Damage(0.36, 0.27, 0.012)
