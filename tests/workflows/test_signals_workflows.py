from dataclasses import replace

import numpy as np
import pytest

from shm_gui.model.contents import ACTIVE_BASELINE
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Channel, Kind, Layout, Phase, Role, pitch_catch
from shm_gui.model.presentation import Tone
from shm_gui.storage.campaign import Campaign, Shot
from shm_gui.workflows import signals_wiring as wiring
from shm_gui.workflows.opening import open_data
from shm_gui.workflows.signals import Against, Browse, browse
from shm_gui.workflows.signals_figure import View
from shm_gui.workflows.signals_quality import (
    check_quality,
    quality_answer,
    quality_table,
)

LAYOUT = Layout(Kind.GUIDED, 2e6, 1000, (pitch_catch(0, [1, 2], drive=True),))
TIME_US = np.arange(1000) / 2


def packet(centre_us):
    return np.exp(-(((TIME_US - centre_us) / 20) ** 2)) * np.cos(
        0.2 * np.pi * (TIME_US - centre_us)
    )


CLEAN = np.stack([packet(150), 0.5 * packet(250), 10 * packet(50)])


def noisy(seed, rms=1e-3):
    return CLEAN + np.random.default_rng(seed).normal(0, rms, CLEAN.shape)


def add(campaign, state, samples, layout=LAYOUT):
    return campaign.add_trial(state, layout, [Shot(0, samples, "scope")])


@pytest.fixture
def campaign():
    with Campaign.temporary() as campaign:
        members = [add(campaign, "intact", noisy(seed)) for seed in range(20)]
        campaign.put(ACTIVE_BASELINE, campaign.add_baseline("intact", members))
        yield campaign


def show(campaign, trial_ids, **options):
    contents = campaign.contents()
    trials = tuple(contents.trial_by_id[each] for each in trial_ids)
    return browse(campaign, contents, Browse(trials, **options))


def judge(campaign):
    return check_quality(campaign, campaign.contents())


def test_one_channel_shows_the_stored_samples(campaign):
    figure = show(campaign, [1, 2], channel=1).figure
    assert (figure.title, figure.x_label, figure.y_label) == (
        "PZT1 to PZT3",
        "Time (µs)",
        "Signal (V)",
    )
    assert [each.name for each in figure.series] == ["Trial 1", "Trial 2"]
    assert figure.series[1].x == pytest.approx(TIME_US)
    assert np.array_equal(figure.series[1].y, noisy(1)[1])
    assert show(campaign, [1], channel=2).figure.title == "Drive of PZT1"


def test_stacked_sensors_lie_on_named_lanes_that_do_not_overlap(campaign):
    figure = show(campaign, [1]).figure
    (top, first), (bottom, second) = figure.y_ticks
    assert (first, second) == ("PZT2", "PZT3")
    assert f"{top - bottom:g} V apart" in figure.y_label
    assert figure.series[1].y - bottom == pytest.approx(noisy(0)[1])
    assert figure.series[1].y.max() < figure.series[0].y.min()
    assert [s.name for s in show(campaign, [1], stacked=False).figure.series] == ["PZT2", "PZT3"]


def test_envelope_and_spectrum_peak_where_the_packet_is(campaign):
    (envelope,) = show(campaign, [1], channel=1, view=View.ENVELOPE).figure.series
    assert envelope.x[envelope.y.argmax()] == pytest.approx(250, abs=2)
    (spectrum,) = show(campaign, [1], channel=1, view=View.SPECTRUM).figure.series
    assert spectrum.x[spectrum.y.argmax()] == pytest.approx(100)


def test_the_difference_leaves_the_echo_and_compensation_removes_a_gain(campaign):
    echo = 0.05 * packet(350)
    plain, louder = (add(campaign, "later", gain * (CLEAN + echo)) for gain in (1, 1.2))

    def left(trial, against):
        return show(campaign, [trial], channel=0, against=against).figure.series[0].y

    assert left(plain, Against.DIFFERENCE) == pytest.approx(echo, abs=1e-3)
    assert left(louder, Against.DIFFERENCE).max() == pytest.approx(0.2, abs=1e-3)
    assert left(louder, Against.COMPENSATED) == pytest.approx(echo, abs=5e-3)
    overlay = show(campaign, [plain], channel=0, against=Against.OVERLAY).figure.series
    assert {each.name: each.y for each in overlay}["Baseline"] == pytest.approx(CLEAN[0], abs=1e-3)


def test_what_is_not_drawn_is_said(campaign):
    other = add(campaign, "short", CLEAN[:, :500], replace(LAYOUT, sample_count=500))
    browsed = show(campaign, [*range(1, 21), other], channel=0)
    assert len(browsed.figure.series) == 12
    assert "12 of 20 trials" in browsed.note
    assert "Not shown: 1 trial" in browsed.note
    with pytest.raises(InputError, match="length 500 samples against 1,000"):
        show(campaign, [other], against=Against.DIFFERENCE)


@pytest.mark.parametrize("against", Against)
@pytest.mark.parametrize("view", View)
def test_over_range_and_dead_channels_can_be_viewed_every_way(campaign, view, against):
    samples = noisy(99)
    samples[0, 300:303], samples[1] = np.inf, 0
    browsed = show(campaign, [add(campaign, "bad", samples)], view=view, against=against)
    assert "Over-range" in browsed.note
    marks = [each.x.tolist() for each in browsed.figure.series if each.name == "Over range"]
    assert marks == ([[150]] if view == View.WAVEFORM else [])
    assert all(np.isnan(each.y).sum() <= 3 for each in browsed.figure.series)


def test_a_vibration_record_gets_an_averaged_spectrum(campaign):
    layout = Layout(Kind.VIBRATION, 200.0, 40_000, (Phase((Channel("Axle", "g"),)),))
    record = add(campaign, "run", np.random.default_rng(0).normal(size=(1, 40_000)), layout)
    figure = show(campaign, [record], view=View.SPECTRUM).figure
    assert (figure.x_label, figure.y_label) == ("Frequency (Hz)", "Spectrum (g per √Hz)")
    assert np.mean(figure.series[0].y ** 2) == pytest.approx(1 / 100, rel=0.03)


def test_records_of_different_length_and_level_share_a_figure(campaign):
    phases = (Phase((Channel("Across", "g"), Channel("Up", "g"))),)
    records = [
        add(
            campaign,
            "run",
            CLEAN[:2, :count] + [[0], [9.81]],
            Layout(Kind.VIBRATION, 200.0, count, phases),
        )
        for count in (1000, 600)
    ]
    browsed = show(campaign, records)
    assert {(len(each.x), len(each.y)) for each in browsed.figure.series} == {(600, 600)}
    assert "shortest" in browsed.note
    assert browsed.figure.series[1].y.max() < browsed.figure.series[0].y.min()


def test_each_fault_is_named_with_its_path(campaign):
    over, dead, clipped = noisy(30), noisy(31), noisy(32).clip(-0.6, 0.6)
    over[1, 5], dead[0] = np.inf, 0.1
    for samples in (over, dead, clipped, noisy(33, 1e-2), noisy(4)):
        add(campaign, "intact", samples)
    campaign.add_trial("intact", LAYOUT, [Shot(0, CLEAN[:1], "scope", [0])])
    judged = judge(campaign)
    assert [each.findings for each in judged.trials] == [()] * 20 + [
        ("Over range: PZT1 to PZT3",),
        ("Constant: PZT1 to PZT2",),
        ("Clipped: PZT1 to PZT2",),
        ("Noisy: PZT1 to PZT2 and PZT1 to PZT3",),
        ("Copy of trial 5",),
        ("Unfinished",),
    ]
    assert judged.trials[20].faulty_channel == (0, 1)
    expected_db = 20 * np.log10(CLEAN[:2].std(axis=1).mean() / 1e-3)
    assert judged.trials[0].snr_db == pytest.approx(expected_db, abs=1)
    assert quality_answer(judged).headline == "5 of 25 trials to look at"

    campaign.exclude(judged.flagged)
    assert quality_answer(judge(campaign)).tone == Tone.GOOD
    assert quality_table(judge(campaign)).rows[24][-1] == "Excluded; Copy of trial 5"


def test_a_copy_counts_as_the_original_once_that_is_excluded(campaign):
    add(campaign, "intact", noisy(4))
    campaign.exclude([5])
    assert not judge(campaign).flagged


def test_only_new_trials_are_measured_again(campaign):
    before = judge(campaign)
    new = add(campaign, "later", noisy(50))
    after = check_quality(campaign, campaign.contents(), before).measured
    assert [each for each in after if after[each] is not before.measured.get(each)] == [new]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("aluminium-repeats", ["Over"]), ("pipe", ["Copy"] * 9), ("composite", [])],
)
def test_measured_files_show_their_known_faults_and_no_others(shared_data, name, expected):
    with open_data(shared_data / "guided" / f"{name}.npz") as campaign:
        assert [text[:4] for each in judge(campaign).trials for text in each.findings] == expected


def test_wiring_is_described_for_all_alike_trials_and_keeps_their_samples():
    phases = (Phase((Channel("CH1"), Channel("CH2"), Channel("CH3"))),) * 2
    with Campaign.temporary() as campaign:
        for start_s in (0.0, 1e-7):
            shots = [Shot(phase, CLEAN, "scope") for phase in (0, 1)]
            campaign.add_trial("new", Layout(Kind.GUIDED, 2e6, 1000, phases, start_s), shots)
        assert list(wiring.trials_by_wiring(campaign.contents())) == [phases]
        drives = [(0, 0), (1, 0)]
        wiring.rewire(campaign, {1, 2}, lambda old: wiring.with_connection(old, drives, Role.DRIVE))
        wiring.rewire(campaign, {1, 2}, lambda old: wiring.wired_in_turn(old, 3))
        first, second = campaign.contents().trials
        assert (first.layout.start_time_s, second.layout.start_time_s) == (0, 1e-7)
        assert [second.layout.path_name(1, sensor) for sensor in (0, 1)] == [
            "PZT2 to PZT1 (CH2)",
            "PZT2 to PZT3 (CH3)",
        ]
        assert np.array_equal(campaign.read([first], 1)[0], CLEAN[1:])
    forgotten = wiring.with_connection(first.layout.phases, [(1, 1)], None)
    assert forgotten[1].channels[1] == Channel("CH2")


def test_a_phase_keeps_at_least_one_sensor():
    with pytest.raises(InputError, match="at least one"):
        wiring.with_connection((pitch_catch(0, [1]),), [(0, 0)], Role.DRIVE)
