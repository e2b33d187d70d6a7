import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared_data():
    """Measured data that states no licence, and so lives beside the checkout, not in it."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the measured data is not in ../shared/data")
    return REFERENCE_DATA
