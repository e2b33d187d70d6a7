"""A campaign that a release saved opens, whole, in every later release."""

import shutil
import zlib
from pathlib import Path

import pytest

from shm_gui.model.contents import DETAILS, Known
from shm_gui.storage.campaign import Campaign
from shm_gui.storage.campaign_schema import FORMAT_VERSION
from shm_gui.workflows.catalogue import saved_sections
from tests.fixtures.named_values import KEYS

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(params=[False, True], ids=["writable", "read-only"])
def campaign(request, tmp_path):
    path = Path(shutil.copy(FIXTURES / "format-1.shm", tmp_path))
    with Campaign.open(path, read_only=request.param) as opened:
        yield opened


def test_every_format_has_a_fixture():
    found = {path.name for path in FIXTURES.glob("*.shm")}
    assert found == {f"format-{version + 1}.shm" for version in range(FORMAT_VERSION)}


def test_format_1_keeps_its_trials_and_samples(campaign):
    contents = campaign.contents()
    assert {name: state.record_count for name, state in contents.states.items()} == {
        "Before": 22,
        "Später": 5,
        "=Hole": 5,
        "Nominal": 8,
        "Weak": 8,
        "Run": 2,
        "Usual rows": 40,
        "Odd rows": 40,
    }
    assert [trial.id for trial in contents.trials if not trial.usable] == [22, 33]
    checksum = 0
    for trial in contents.trials:
        for phase in range(len(trial.layout.phases) * trial.whole):
            checksum = zlib.crc32(campaign.read([trial], phase, role=None).astype("<f8"), checksum)
    assert checksum == 82215392


def test_format_1_keeps_its_baselines_and_settings(campaign):
    contents = campaign.contents()
    baselines = [(each.name, len(each.trial_ids), each.retired) for each in contents.baselines]
    assert baselines == [("Early", 10, True), ("Whole", 22, False)]
    assert contents.active_baseline.name == "Whole"
    assert contents.states["=Hole"].known == Known.DAMAGED
    assert contents.get(DETAILS).operator == "Zoë"
    decoded = {key.name: contents.get(key) for key in KEYS}
    assert len(contents.values) == 21 and contents.values.keys() <= decoded.keys()
    assert decoded["capture_open_run"].plan.state == "Stopped"


def test_format_1_shows_every_saved_result(campaign):
    shown = {
        (record.kind, record.subject): saved_sections(campaign, record)[0]
        for record in campaign.contents().results
    }
    assert [kind for kind, _ in shown] == [
        *("bogie", "classifier", "diagnosis", "location", "location", "modes", "modes")
    ]
    assert all(section.parts for section in shown.values())
    assert "(365, 270) mm" in shown["location", "=Hole"].answers[0].headline
    assert shown["diagnosis", "Whole"].answers[0].headline == "1 of 2 states damaged"
