"""A whole virtual bench: a plate, three instruments and their servers."""

import threading
from dataclasses import dataclass, replace

from shm_gui.instruments.profile import PYVISA_PY, BenchProfile
from shm_gui.instruments.virtual.generators import GENERATORS
from shm_gui.instruments.virtual.matrix import VirtualMatrix
from shm_gui.instruments.virtual.rig import Rig
from shm_gui.instruments.virtual.scopes import SCOPES
from shm_gui.instruments.virtual.server import Server
from shm_gui.model.geometry import Setup
from shm_gui.model.settings import setting


@dataclass(frozen=True)
class VirtualModels:
    scope: str = setting(
        next(iter(SCOPES)),
        "Oscilloscope",
        "The model whose commands the virtual oscilloscope obeys.",
        choices=tuple((name, name) for name in SCOPES),
    )
    generator: str = setting(
        next(iter(GENERATORS)),
        "Generator",
        "The model whose commands the virtual generator obeys.",
        choices=tuple((name, name) for name in GENERATORS),
    )


class VirtualBench:
    """It is cabled as the profile says, and its own `profile` is that one with its addresses."""

    def __init__(
        self, setup: Setup, profile: BenchProfile, models: VirtualModels, seed: int | None = None
    ) -> None:
        self.rig = Rig(setup, profile.wiring, seed)
        self.scope = SCOPES[models.scope](self.rig)
        self.generator = GENERATORS[models.generator](self.rig)
        self.matrix = VirtualMatrix(self.rig)
        lock = threading.Lock()
        self.servers = [Server(each, lock) for each in (self.scope, self.generator, self.matrix)]
        scope, generator, switch = (server.address for server in self.servers)
        self.profile = replace(
            profile,
            scope_address=scope,
            generator_address=generator,
            switch_address=switch,
            backend=PYVISA_PY,
        )

    def close(self) -> None:
        for server in self.servers:
            server.close()
