import numpy as np
import pytest

from shm_gui.model.contents import Known
from shm_gui.ui.dialogs.known_states import KnownStatesDialog
from shm_gui.ui.dialogs.new_baseline import NewBaselineDialog
from tests.wave_packets import Packets, repeats, write_exchange


@pytest.fixture
def diagnose(user, tmp_path):
    plate, random = Packets(), np.random.default_rng(0)
    states = {
        "baseline": repeats(plate.clean(), 20, random),
        "warm": repeats(plate.clean(0.002), 10, random),
        "rewired": repeats(plate.clean()[:, ::-1], 10, random),
        "dented": repeats(plate.clean(scatter=0.1), 10, random),
    }
    states["warm"][3, 0, 0, 5] = np.inf
    temperature_c = [20.0] * 20 + [30.0] * 10 + [20.0] * 20
    user.drop(
        write_exchange(tmp_path / "a.npz", states, plate.rate_hz, temperature_c=temperature_c)
    )
    user.click(user.workspace.header.hint_button)
    user.click(user.dialog(NewBaselineDialog).create_button)
    return user.workspace


def test_the_verdict_heads_the_workspace_with_its_evidence_a_click_away(user, diagnose):
    answer = diagnose.header.answer
    assert answer.headline.text() == "dented: damaged"
    assert diagnose.paths.table.table.rows[0][0] in answer.detail.text()
    history = diagnose.history.figure
    assert user.coloured_pixels(history) > 300
    assert history.figure.right_label == "Temperature (°C)"

    user.click_row(diagnose.paths.table, 2)
    assert diagnose.paths.trace.figure.title.startswith(diagnose.paths.table.table.rows[2][0])
    assert user.coloured_pixels(diagnose.paths.map) > 5000
    assert user.coloured_pixels(diagnose.paths.trace) > 200

    user.click_row(diagnose.states, 1)
    assert answer.headline.text() == "rewired: inconclusive"
    assert "swapped channels" in answer.detail.text()
    user.click_row(diagnose.states, 0)
    assert answer.headline.text() == "warm: healthy"
    assert diagnose.paths.table.table.rows[0][-1] == pytest.approx(0.2, rel=0.05)

    user.click_tab("Reported trials")
    user.click(diagnose.reports.open)
    assert user.window.workspace_name == "signals"
    assert [trial.id for trial in diagnose.document.selection] == [24]


def test_the_roc_plot_shows_the_verdict_beside_the_scores(user, diagnose):
    user.do("mark-known")
    dialog = user.dialog(KnownStatesDialog)
    for row, known in ((1, Known.HEALTHY), (3, Known.DAMAGED)):
        user.click_row(dialog.states, row)
        user.click(dialog.buttons[known])
    user.click(dialog.done_button)
    user.click_tab("ROC")
    names = [series.name for series in diagnose.roc.figure.figure.series]
    assert names[1] == "Verdict (area 1.00)"
    assert names[2].startswith("Score 1")
    assert "finds 1 of 1 damaged, with 0 false alarms" in diagnose.rates.table.table.note
