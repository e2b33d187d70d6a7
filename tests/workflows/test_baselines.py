import pytest

from shm_gui import __version__
from shm_gui.model.contents import Known
from shm_gui.model.errors import InputError, NotReady
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows import baselines, states
from shm_gui.workflows.analyses import run
from shm_gui.workflows.diagnosis import WELCH_SETTINGS, WelchSettings, plan_diagnosis
from shm_gui.workflows.exchange import import_exchange


@pytest.fixture
def campaign(exchange_file, tmp_path):
    with Campaign.open(tmp_path / "first.shm", create=True) as campaign:
        import_exchange(campaign, exchange_file())
        baselines.create_baseline(campaign, "Spring", range(1, 31))
        yield campaign


def diagnose(campaign):
    return run(campaign, plan_diagnosis(campaign.contents()))


def test_a_result_records_what_stands_behind_it_and_is_not_recomputed(campaign, monkeypatch):
    first = diagnose(campaign)
    assert (first.record.baseline, first.record.software_version) == ("Spring", __version__)
    assert ("Significance α", "0.3") in first.record.settings
    monkeypatch.setattr(Campaign, "read", lambda *_, **__: pytest.fail("samples were read"))
    assert diagnose(campaign).record == first.record
    campaign.put(WELCH_SETTINGS, WelchSettings(alpha=0.05, score_count=5))
    assert len(diagnose(campaign).result.cells) == 10


def test_excluding_a_baseline_trial_changes_the_result(campaign):
    before = diagnose(campaign).result.states[0].tests.t
    campaign.exclude([3])
    assert (diagnose(campaign).result.states[0].tests.t != before).all()


def test_a_retired_baseline_keeps_its_results_and_can_come_back(campaign):
    diagnose(campaign)
    baselines.retire_baseline(campaign, campaign.contents().active_baseline)
    with pytest.raises(NotReady):
        diagnose(campaign)
    assert len(campaign.contents().results) == 1
    baselines.activate_baseline(campaign, campaign.contents().baselines[0])
    assert not campaign.contents().active_baseline.retired


def test_a_reused_baseline_gives_the_same_tests_without_its_source(
    campaign, exchange_file, tmp_path
):
    expected = diagnose(campaign).result.states[-1].tests.t
    with Campaign.open(tmp_path / "second.shm", create=True) as second:
        import_exchange(second, exchange_file())
        second.delete_trials(range(1, 31))
        baselines.reuse_baseline(second, campaign.path, *baselines.baselines_in(campaign.path))
        campaign.path.unlink()
        result = diagnose(second).result
    assert result.baseline == "Spring from first"
    assert result.states[-1].tests.t == pytest.approx(expected)


def test_unlike_trials_make_no_baseline(campaign, exchange_file, tmp_path):
    slow = exchange_file("slow.npz", sample_rate_hz=1e6)
    with Campaign.temporary() as second:
        import_exchange(second, slow)
        with pytest.raises(InputError, match="sample rate"):
            baselines.reuse_baseline(second, campaign.path, campaign.contents().active_baseline)
    import_exchange(campaign, slow)
    with pytest.raises(InputError, match=r"Trial 51 does not match.*sample rate"):
        baselines.create_baseline(campaign, "Mixed", range(45, 60))
    with pytest.raises(InputError, match="already a baseline"):
        baselines.create_baseline(campaign, "Spring", range(1, 9))


def test_a_mark_follows_a_renamed_state_and_goes_with_a_deleted_one(campaign):
    states.mark_states(campaign, ["changed"], Known.DAMAGED)
    states.rename_state(campaign, "changed", "cracked")
    assert campaign.contents().states["cracked"].known == Known.DAMAGED
    states.delete_trials(campaign, range(41, 51))
    states.move_trials(campaign, [40], "cracked")
    assert campaign.contents().states["cracked"].known == Known.UNKNOWN
