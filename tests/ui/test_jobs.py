import threading
import time

import pytest

from shm_gui.model.errors import InputError
from shm_gui.ui.jobs import Jobs
from shm_gui.ui.runner import Runner, Task
from shm_gui.ui.widgets.panel import Panel


def endless(progress):
    while True:
        progress(0.5, "Spinning")
        time.sleep(0.001)


def fail_with(error):
    def work(_progress):
        raise error

    return work


@pytest.fixture
def jobs(qapp):
    jobs = Jobs()
    yield jobs
    jobs.shut_down()


def test_every_job_ends_exactly_once_on_the_gui_thread(qtbot, jobs, caplog):
    endings = []

    def submit(name, work):
        def note(how):
            return lambda *told: endings.append((name, how, threading.current_thread().name, *told))

        return jobs.submit(name, work, note("done"), note("failed"), note("cancelled"))

    submit("good", lambda _: threading.current_thread() is threading.main_thread())
    submit("bad", fail_with(InputError("No such state.")))
    submit("bug", fail_with(KeyError("oops")))
    submit("dropped", endless).drop()
    submit("long", endless).cancel()
    qtbot.waitUntil(lambda: not jobs.running)
    bug, *rest = sorted(endings, key=lambda ending: ending[0] != "bug")
    assert sorted(rest) == [
        ("bad", "failed", "MainThread", "No such state."),
        ("good", "done", "MainThread", False),
        ("long", "cancelled", "MainThread"),
    ]
    assert "Unexpected error: KeyError" in bug[-1] and "Traceback" in caplog.text


def test_the_jobs_strip_shows_progress_and_cancels(qtbot, user):
    cancelled = []
    user.window.jobs.submit("Long work", endless, on_cancel=lambda: cancelled.append(True))
    row = user.window.jobs_panel.rows[0]
    qtbot.waitUntil(lambda: row.title.text() == "Long work: Spinning" and row.bar.value() == 50)
    user.click(row.cancel)
    assert cancelled == [True]


def test_cancel_is_heard_at_once_even_inside_a_long_call(qtbot, jobs):
    started, release, endings = threading.Event(), threading.Event(), []
    job = jobs.submit(
        "Long call",
        lambda _: (started.set(), release.wait(10)),
        endings.append,
        on_cancel=lambda: endings.append("cancelled"),
    )
    assert started.wait(10)
    job.cancel()
    qtbot.waitUntil(lambda: bool(endings))
    assert not job.future.done()
    release.set()
    qtbot.waitUntil(lambda: not jobs.running)
    assert endings == ["cancelled"]


def test_a_superseded_result_is_dropped_even_if_it_finishes_last(qtbot, user, exchange_file):
    user.drop(exchange_file())
    release, started, wanted, shown = threading.Event(), threading.Event(), ["slow"], []

    def plan(_contents):
        name = wanted[0]

        def work(_campaign, _progress):
            started.set()
            assert name == "quick" or release.wait(10)
            return name

        return Task(name, work)

    runner = Runner(
        user.workspace, user.window.document, "T", plan, shown.append, [Panel("p", "P")]
    )
    runner.update()
    assert started.wait(10)
    wanted[0] = "quick"
    runner.update()
    qtbot.waitUntil(lambda: bool(shown))
    release.set()
    user.settle()
    assert shown == ["quick"]


def test_closing_mid_job_ends_every_thread_and_keeps_pending_edits(user, exchange_file, command):
    user.drop(exchange_file())
    document = user.window.document
    user.window.jobs.submit("Long work", endless)
    document.edit("slow", lambda campaign: (time.sleep(0.1), campaign.relabel([1], "last-minute")))
    user.window.close()
    assert not [each for each in threading.enumerate() if each.name.startswith(("pool", "writer"))]
    assert command("inspect", document.campaign.path)["states"]["last-minute"] == 1
