"""What the Edit and Baseline menus do to the selection. Each can be undone."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from shm_gui.model.contents import Baseline, Known
from shm_gui.model.wording import counted
from shm_gui.ui.dialogs.known_states import KnownStatesDialog
from shm_gui.ui.dialogs.new_baseline import NewBaselineDialog
from shm_gui.ui.dialogs.prompts import ask_choice, ask_text
from shm_gui.ui.document import Document
from shm_gui.ui.preferences import CAMPAIGN_FILES, ask_files
from shm_gui.workflows import baselines, states


class EditActions(QObject):
    def __init__(
        self, window: QWidget, document: Document, chosen_baseline: Callable[[], Baseline | None]
    ) -> None:
        super().__init__(document)
        self._window = window
        self._document = document
        self._chosen_baseline = chosen_baseline
        self.handlers: dict[str, Callable[[], object]] = {
            "undo": document.undo,
            "redo": document.redo,
            "exclude": partial(self._exclude, True),
            "include": partial(self._exclude, False),
            "move": self._move,
            "rename-state": self._rename_state,
            "delete": self._delete,
            **{f"mark-{known}": partial(self._mark, known) for known in Known},
            "mark-known": self._mark_known,
            "new-baseline": self._new_baseline,
            "activate-baseline": self._activate_baseline,
            "rename-baseline": self._rename_baseline,
            "retire-baseline": self._retire_baseline,
            "reuse-baseline": self._reuse_baseline,
        }

    def _selected(self) -> tuple[list[int], str]:
        ids = [trial.id for trial in self._document.selection]
        return ids, counted(len(ids), "trial")

    def _exclude(self, excluded: bool) -> None:
        ids, trials = self._selected()
        text = f"{'excluding' if excluded else 'including'} {trials}"
        self._document.edit(text, lambda campaign: campaign.exclude(ids, excluded))

    def _delete(self) -> None:
        ids, trials = self._selected()
        self._document.edit(f"deleting {trials}", partial(states.delete_trials, trial_ids=ids))

    def _move(self) -> None:
        (ids, trials), document = self._selected(), self._document

        def move(name: str) -> None:
            document.edit(
                f"moving {trials}", partial(states.move_trials, trial_ids=ids, state=name)
            )

        prompt = f"Move {trials} to this state, or type a new name:"
        ask_choice(
            self._window, document, prompt, list(document.contents.states), move, editable=True
        )

    def _rename_state(self) -> None:
        document = self._document
        (name,) = document.selected_states

        def rename(new_name: str) -> None:
            document.edit(
                "renaming a state", partial(states.rename_state, name=name, new_name=new_name)
            )

        ask_text(self._window, document, "New name of the state:", name, rename)

    def _mark(self, known: Known) -> None:
        change = partial(states.mark_states, names=self._document.selected_states, known=known)
        self._document.edit(f"marking states as {known}", change)

    def _mark_known(self) -> None:
        KnownStatesDialog(self._window, self._document).open()

    def _new_baseline(self) -> None:
        NewBaselineDialog(self._window, self._document).open()

    def _baseline(self) -> Baseline:
        baseline = self._chosen_baseline()
        assert baseline
        return baseline

    def _activate_baseline(self) -> None:
        self._document.activate(self._baseline())

    def _rename_baseline(self) -> None:
        baseline, document = self._baseline(), self._document

        def rename(name: str) -> None:
            change = partial(baselines.rename_baseline, baseline=baseline, name=name)
            document.edit("renaming a baseline", change)

        ask_text(self._window, document, "New name of the baseline:", baseline.name, rename)

    def _retire_baseline(self) -> None:
        change = partial(baselines.retire_baseline, baseline=self._baseline())
        self._document.edit("retiring a baseline", change)

    def _reuse_baseline(self) -> None:
        for path in ask_files(self._window, "Reuse a baseline from", CAMPAIGN_FILES):
            self._document.jobs.submit(
                f"Opening {path.name}",
                partial(lambda source, _: baselines.baselines_in(source), path),
                partial(self._choose_reused, path),
            )

    def _choose_reused(self, path: Path, found: list[Baseline]) -> None:
        by_name, document = {baseline.name: baseline for baseline in found}, self._document

        def reuse(name: str) -> None:
            document.long_edit(
                "reusing a baseline",
                lambda campaign, progress: baselines.reuse_baseline(
                    campaign, path, by_name[name], progress
                ),
            )

        if len(by_name) == 1:
            reuse(found[0].name)
        else:
            ask_choice(self._window, document, "The baseline to reuse:", list(by_name), reuse)
