"""Every driver, and which one an instrument needs."""

import re
from typing import TypeVar

from shm_gui.instruments.drivers import keysight, rigol, siglent, tektronix
from shm_gui.instruments.interfaces import Driver, Generator, Oscilloscope
from shm_gui.instruments.link import Link

SCOPES: tuple[type[Oscilloscope], ...] = (
    keysight.InfiniiVision,
    rigol.RigolDs1000z,
    rigol.RigolMso5000,
    rigol.RigolDho,
    tektronix.TektronixMdo,
    tektronix.TektronixMso456,
    tektronix.TektronixTbs2000,
    tektronix.TektronixTbs1000,
    siglent.SiglentSds1000,
    siglent.SiglentSds2000,
)
GENERATORS: tuple[type[Generator], ...] = (
    keysight.Keysight33500,
    rigol.RigolDg1000z,
    tektronix.TektronixAfg,
    siglent.SiglentSdg,
)
SWITCHES = (keysight.Matrix,)

D = TypeVar("D", bound=Driver)


def recognise(link: Link, drivers: tuple[type[D], ...]) -> type[D]:
    """Ask the instrument what it is, and note its model on the link."""
    maker, _, rest = link.query("*IDN?").partition(",")
    link.model = rest.partition(",")[0].strip()[:40]
    identity = f"{maker},{link.model}".upper().replace(" ", "")
    for driver in drivers:
        if re.match(driver.recognises, identity):
            return driver
    raise link.fault(
        f"at {link.address} is not a supported {link.role}",
        "Check that the addresses are not swapped.",
    )
