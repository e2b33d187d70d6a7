from PySide6.QtCore import Qt

from shm_gui.model.contents import Known
from shm_gui.ui.dialogs.known_states import KnownStatesDialog
from shm_gui.ui.dialogs.new_baseline import NewBaselineDialog


def test_a_dropped_pipe_campaign_gives_tables_rates_and_roc(user, shared_data):
    user.drop(shared_data / "guided/pipe.npz")
    diagnose = user.workspace
    user.click(diagnose.header.hint_button)
    user.click(user.dialog(NewBaselineDialog).create_button)
    assert len(diagnose.states.table.rows) == 27
    assert [row[:2] for row in diagnose.tests.table.rows] == [
        (phase, score) for phase in (1, 2) for score in (1, 2, 3)
    ]
    user.click_tab("Welch tests")
    user.click_row(diagnose.tests, 4)
    assert user.clicks <= 5
    assert "phase 2, score 2" in diagnose.scores.figure.title.lower()
    assert user.coloured_pixels(diagnose.scores) > 500
    assert user.coloured_pixels(diagnose.densities) > 500
    user.click_tab("Normality")
    assert user.coloured_pixels(diagnose.normality) > 20

    user.click_tab("Rates")
    user.click(diagnose.rates.hint_button)
    dialog = user.dialog(KnownStatesDialog)
    for first, last, known in ((1, 21, Known.HEALTHY), (22, 27, Known.DAMAGED)):
        user.click_row(dialog.states, first)
        user.click_row(dialog.states, last, Qt.KeyboardModifier.ShiftModifier)
        user.click(dialog.buttons[known])
    user.click(dialog.done_button)
    rows = diagnose.rates.table.table.rows
    assert {(row[2] + row[3], row[4] + row[5]) for row in rows if row[0] in (1, 2)} == {(21, 6)}
    user.click_tab("ROC")
    assert user.coloured_pixels(diagnose.roc.figure) > 500
    user.click_tab("Baselines")
    for figure in (diagnose.baselines.scree, diagnose.baselines.loading):
        assert user.coloured_pixels(figure) > 200
