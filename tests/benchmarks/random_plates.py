"""Random plates with holes, solved by finite differences that share nothing with the product."""

import math
from dataclasses import dataclass

import numpy as np

METALS = {"aluminium": (5440.0, 0.33), "steel": (5370.0, 0.29)}
"""The speed of S0 in a thin plate, and Poisson's ratio."""
CELLS_PER_WAVELENGTH = 16
COURANT = 0.66
SLOWING_PER_C = 2.5e-4


@dataclass(frozen=True)
class State:
    kind: str
    warming_c: float
    holes_m: tuple = ()
    """The x, y and radius of each."""


@dataclass(frozen=True)
class Plate:
    metal: str
    size_m: np.ndarray
    transducers_m: np.ndarray
    frequency_hz: float
    cycles: int
    taper: float
    """The burst's window is taper − (1 − taper) cos: 0.5 is Hann's and 0.54 is Hamming's."""
    states: tuple[State, ...]

    @property
    def cell_m(self):
        return METALS[self.metal][0] / self.frequency_hz / CELLS_PER_WAVELENGTH

    @property
    def step_s(self):
        return COURANT / self.frequency_hz / CELLS_PER_WAVELENGTH


def random_plate(seed):
    """4 to 12 transducers, in turn, on an uneven ring; 100 to 500 kHz; 3 to 10 cycles."""
    random = np.random.default_rng(seed)
    count = (4, 5, 6, 8, 4, 6, 8, 10, 5, 12)[seed % 10]
    metal = str(random.choice(list(METALS)))
    frequency_hz = float(random.choice([100, 150, 200, 200, 250, 250, 300, 300, 400, 500])) * 1e3
    wavelength_m = METALS[metal][0] / frequency_hz
    sides = random.uniform(20, 32) * np.array([1, random.uniform(0.55, 1)])
    size_m = np.round(sides * min(wavelength_m / 0.025, 1) ** -0.3 * min(0.03 / wavelength_m, 1))
    size_m = size_m * wavelength_m
    turns = (np.arange(count) + random.normal(0, random.choice([0, 0.15]), count)) / count
    ring = np.exp(2j * np.pi * (turns + 1 / 8))
    ring = np.c_[ring.real, ring.imag]
    ring /= np.abs(ring).max(axis=1, keepdims=True) ** random.integers(2)
    reach = random.uniform(0.26, 0.36)
    points_m = size_m * (0.5 + reach * ring)

    def hole(kind):
        while True:
            radius_m = np.clip(random.uniform(0.15, 0.5) * wavelength_m, 0.003, 0.012)
            place_m = size_m * random.uniform(0, 1, 2)
            one, other = random.choice(points_m, 2, replace=False)
            if kind == "on a path":
                place_m = one + random.uniform(0.2, 0.8) * (other - one)
            edge_m = min(*place_m, *(size_m - place_m)) - radius_m
            nearest_m = np.hypot(*(points_m - place_m).T).min() - radius_m
            out = np.abs(place_m / size_m - 0.5).max() > reach
            wanted = {
                "inside": not out,
                "on a path": True,
                "near a transducer": nearest_m < 0.035,
                "outside": out and edge_m > 0.03,
                "near an edge": edge_m < 0.03,
            }
            if wanted[kind] and edge_m > 0.01 and nearest_m > 0.015:
                return (*place_m.tolist(), float(radius_m))

    def warming_c():
        return float(random.choice([-1, 1]) * random.uniform(10, 20))

    kinds = "inside", "on a path", "near a transducer", "outside", "near an edge"
    states = [State("baseline", 0), State("healthy", warming_c())]
    states += [State(kind, 0, (hole(kind),)) for kind in kinds]
    states.append(State("inside", warming_c(), (hole("inside"),)))
    two = (hole("inside"),) * 2
    while math.dist(two[0][:2], two[1][:2]) < size_m[0] / 4:
        two = hole("inside"), hole("inside")
    states.append(State("two holes", 0, two))
    cycles, taper = int(random.choice([3, 4, 5, 5, 5, 7, 10])), float(random.choice([0.5, 0.54]))
    return Plate(metal, size_m, points_m, frequency_hz, cycles, taper, tuple(states))


def solve(plate, state):
    """(actuator, sensor, sample) in plane stress with free edges, at every second time step."""
    columns, rows = np.rint(plate.size_m / plate.cell_m).astype(int) + 4
    x_m, y_m = np.meshgrid(*((np.arange(n) - 1.5) * plate.cell_m for n in (columns, rows)))
    solid = (x_m > 0) & (y_m > 0) & (x_m < plate.size_m[0]) & (y_m < plate.size_m[1])
    for x, y, radius in state.holes_m:
        solid &= np.hypot(x_m - x, y_m - y) > radius
    corner, inset = np.divmod(plate.transducers_m / plate.cell_m + 1.5, 1)
    cells = (corner @ [1, columns]).astype(int)[:, None] + [0, 1, columns, columns + 1]
    across, up = np.array([1 - inset, inset]).T
    shares = (up[:, :, None] * across[:, None]).reshape(-1, 4).astype(np.float32)
    duration = plate.cycles + 1.6 * math.hypot(columns, rows) / CELLS_PER_WAVELENGTH
    turn = 2 * np.pi * np.arange(0, duration, plate.frequency_hz * plate.step_s)
    window = plate.taper - (1 - plate.taper) * np.cos(turn / plate.cycles)
    burst = (np.sin(turn) * window * (turn < 2 * np.pi * plate.cycles)).astype(np.float32)
    stiffness = (COURANT * (1 - SLOWING_PER_C * state.warming_c)) ** 2
    grid = solid.astype(np.float32), stiffness, METALS[plate.metal][1], cells, shares, burst
    return np.array([np.delete(_march(*grid, a), a, 0)[:, ::2] for a in range(len(cells))])


def _march(solid, stiffness, poisson, cells, shares, burst, actuator):
    """Velocities and stresses on a staggered grid. Transducers drive and read the dilatation."""
    width, solid = solid.shape[1], solid.ravel()
    here, east, west, north, south, north_east = (
        slice(width + 1 + shift, solid.size - width - 1 + shift)
        for shift in (0, 1, -1, width, -width, width + 1)
    )
    # A node on a free edge has half the mass, and one in the void never moves.
    light_x, light_y = ((solid[here] + solid[n]) * 2 % 3 for n in (east, north))
    normal = stiffness * solid[here]
    shear = normal * (1 - poisson) / 2 * solid[east] * solid[north] * solid[north_east]
    # The faint start keeps the front's tail from becoming denormal numbers, which are slow.
    u, v, xx, yy, xy = 1e-20 * np.random.default_rng(0).random((5, solid.size), np.float32)
    traces = []
    for drive in burst:
        u[here] += light_x * (xx[east] - xx[here] + xy[here] - xy[south])
        v[here] += light_y * (yy[north] - yy[here] + xy[here] - xy[west])
        along, across = normal * (u[here] - u[west]), normal * (v[here] - v[south])
        xx[here] += along + poisson * across
        yy[here] += across + poisson * along
        xy[here] += shear * (u[north] - u[here] + v[east] - v[here])
        for stress in xx, yy:
            stress[cells[actuator]] += shares[actuator] * drive
        traces.append(np.sum((xx[cells] + yy[cells]) * shares, axis=1))
    return np.transpose(traces)
