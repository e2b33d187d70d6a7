import itertools
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from shm_gui.model.contents import DETAILS, Details
from shm_gui.model.errors import Cancelled, InputError
from shm_gui.model.layout import Kind, Layout, Role, pitch_catch
from shm_gui.storage import campaign_database, campaign_samples
from shm_gui.storage.campaign import Campaign, Shot
from shm_gui.storage.campaign_copy import save_copy

LAYOUT = Layout(Kind.GUIDED, 1e6, 500, (pitch_catch(0, [1, 2], drive=True), pitch_catch(1, [2])))
SAMPLES = np.random.default_rng(0).normal(size=(4, 500)).astype(np.float32)


def add(campaign, state="a"):
    return campaign.add_trial(state, LAYOUT, [Shot(0, SAMPLES[:3], "x"), Shot(1, SAMPLES[3:], "x")])


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "Prüfung № 1 #?%20.shm"
    with Campaign.open(path, create=True) as campaign:
        add(campaign)
    return path


def test_a_trial_is_whole_when_its_last_shot_is_in_whatever_the_order():
    shots = [
        Shot(0, SAMPLES[[2, 0]], "x", [2, 0], 20.0),
        Shot(0, SAMPLES[[1]], "x", [1], 22.0),
        Shot(1, SAMPLES[3:], "x", temperature_c=21.0),
    ]
    for first, second, third in itertools.permutations(shots):
        with Campaign.temporary() as campaign:
            trial_id = campaign.add_trial("a", LAYOUT, [first])
            assert not campaign.add_shot(trial_id, second)
            assert not campaign.contents().usable(Kind.GUIDED)
            with pytest.raises(ValueError, match="no free place"):
                campaign.add_shot(trial_id, second)
            assert campaign.add_shot(trial_id, third)
            trials = campaign.contents().usable(Kind.GUIDED)
            assert trials[0].temperature_c == 21.0
            assert (campaign.read(trials, 0)[0] == SAMPLES[:2]).all()
            assert (campaign.read(trials, 0, role=Role.DRIVE)[0] == SAMPLES[2]).all()
            assert (campaign.read(trials, 1)[0] == SAMPLES[3]).all()


def test_any_span_of_a_long_record_reads_back_in_full_precision(monkeypatch):
    monkeypatch.setattr(campaign_samples, "_VALUES_PER_BLOCK", 210)
    fine = SAMPLES.astype(float) + 1e-12
    with Campaign.temporary() as campaign:
        add(campaign)
        campaign.add_trial("a", LAYOUT, [Shot(0, fine[:3], "x"), Shot(1, fine[3:], "x")])
        for span in (range(500), range(69, 71), range(70, 351)):
            read = campaign.read(campaign.contents().trials, span=span)
            assert (read == np.array([SAMPLES, fine])[:, :2, span]).all()


def test_a_flipped_bit_is_caught_on_reading_and_copying_but_not_on_opening(path, tmp_path):
    content = bytearray(path.read_bytes())
    content[content.index(SAMPLES[0].tobytes()) + 5] ^= 1
    path.write_bytes(content)
    with Campaign.open(path) as campaign:
        trials = campaign.contents().trials
        with pytest.raises(InputError, match="trial 1 fails its checksum"):
            campaign.read(trials)
        with pytest.raises(InputError, match="trial 1 fails its checksum"):
            save_copy(campaign, tmp_path / "copy.shm")
    assert not list(tmp_path.glob("*copy*"))


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("time,volts"), "not a campaign"),
        (lambda path: path.write_bytes(b""), "not a campaign"),
        (lambda path: run_sql(path, "PRAGMA application_id = 7"), "not a campaign"),
        (lambda path: run_sql(path, "PRAGMA user_version = 99"), "newer release"),
        (lambda path: run_sql(path, "PRAGMA user_version = 0"), "corrupt"),
        (lambda path: run_sql(path, "DROP TABLE baseline"), "corrupt"),
        (lambda path: run_sql(path, "UPDATE layout SET json = '{'"), "corrupt"),
        (lambda path: path.write_bytes(path.read_bytes()[:40000]), "corrupt"),
    ],
)
def test_a_foreign_newer_or_corrupt_file_is_refused_by_name_and_untouched(path, spoil, cause):
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(InputError, match=cause) as refusal, Campaign.open(path) as campaign:
        campaign.contents()
    assert path.name in str(refusal.value)
    assert path.read_bytes() == before


def test_an_older_format_is_migrated_even_in_a_read_only_file(path, monkeypatch):
    steps = (*campaign_database.MIGRATIONS, "UPDATE trial SET state = 'migrated';")
    monkeypatch.setattr(campaign_database, "MIGRATIONS", steps)
    monkeypatch.setattr(campaign_database, "FORMAT_VERSION", len(steps))
    before = path.read_bytes()
    with Campaign.open(path, read_only=True) as campaign:
        assert list(campaign.contents().states) == ["migrated"]
    assert path.read_bytes() == before
    with Campaign.open(path) as campaign:
        assert list(campaign.contents().states) == ["migrated"]
    assert path.read_bytes() != before


def test_a_read_only_file_opens_for_review(path):
    path.chmod(0o444)
    before = path.read_bytes()
    with Campaign.open(path) as campaign:
        assert campaign.read_only
        assert (campaign.read(campaign.contents().trials)[0] == SAMPLES[:2]).all()
        campaign.put(DETAILS, Details(notes="for now"))
        assert campaign.contents().get(DETAILS).notes == "for now"
        with pytest.raises(InputError, match="read-only"):
            add(campaign)
    assert path.read_bytes() == before


def test_opening_recovers_the_journal_of_a_crash(path):
    crash = (
        "import os, sqlite3, sys; c = sqlite3.connect(sys.argv[1]);"
        "c.execute('PRAGMA cache_size = 1'); c.execute('UPDATE trial SET state = 1');"
        "c.execute('UPDATE waveform SET samples = zeroblob(3000000)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", crash, path], check=True)
    journal = path.with_name(f"{path.name}-journal")
    assert journal.stat().st_size
    with Campaign.open(path, read_only=True) as campaign:
        (trial,) = campaign.contents().trials
        assert trial.state == "a"
        assert (campaign.read([trial])[0] == SAMPLES[:2]).all()
    assert not journal.exists()


def test_a_full_disk_is_named_and_leaves_the_campaign_intact(path):
    with Campaign.open(path) as campaign:
        with campaign.database.reading() as connection:
            connection.execute("PRAGMA max_page_count = 1")
        saved = [1]
        with pytest.raises(InputError, match="disk is full"):
            while len(saved) < 100:
                saved.append(add(campaign))
        assert [trial.id for trial in campaign.contents().trials] == saved


def test_a_cancelled_transaction_leaves_nothing(path):
    with Campaign.open(path) as campaign:
        with pytest.raises(Cancelled), campaign.transaction():
            add(campaign, "b")
            raise Cancelled
        assert list(campaign.contents().states) == ["a"]


def test_any_change_can_be_undone_and_redone(path):
    def change(campaign):
        campaign.add_baseline("b", [add(campaign, "'); DROP TABLE trial; --")])
        campaign.exclude([1])
        campaign.relabel([1], "c")
        campaign.put(DETAILS, Details("plate"))

    with Campaign.open(path) as campaign:
        before = campaign.contents()
        _, revision = campaign.revise(change)
        after = campaign.contents()
        assert len(after.trials) == 2
        for undo, expected in ((True, before), (False, after), (True, before)):
            campaign.restore(revision, undo=undo)
            assert campaign.contents() == expected


def test_a_file_removed_while_open_refuses_writes_and_can_be_rescued(path, tmp_path):
    with Campaign.open(path) as campaign:
        path.unlink()
        with pytest.raises(InputError, match="moved or removed"):
            add(campaign)
        save_copy(campaign, tmp_path / "rescued.shm")
    with Campaign.open(tmp_path / "rescued.shm") as rescued:
        assert (rescued.read(rescued.contents().trials)[0] == SAMPLES[:2]).all()


def test_a_copy_stands_alone_and_leaves_deleted_trials_behind(path, tmp_path):
    secret = np.full((4, 500), 1234.5678, np.float32)
    with Campaign.open(path) as campaign:
        shots = [Shot(0, secret[:3], "x"), Shot(1, secret[3:], "x")]
        campaign.delete_trials([campaign.add_trial("b", LAYOUT, shots)])
        save_copy(campaign, tmp_path / "copy.shm")
        contents = campaign.contents()
        with pytest.raises(InputError, match="open campaign"):
            save_copy(campaign, path)
    assert secret[0, :20].tobytes() not in (tmp_path / "copy.shm").read_bytes()
    with Campaign.open(shutil.move(tmp_path / "copy.shm", tmp_path / "moved.shm")) as copy:
        assert copy.contents() == contents
