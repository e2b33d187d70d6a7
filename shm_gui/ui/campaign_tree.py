"""The tree of states, trials, baselines and saved results."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem

from shm_gui.model.contents import Baseline, Contents, Known, ResultRecord, State, Trial
from shm_gui.model.layout import Kind
from shm_gui.model.presentation import Tone
from shm_gui.model.wording import counted, minute
from shm_gui.ui.actions import BASELINE_MENU, TRIAL_MENU, fill_menu
from shm_gui.ui.document import Document
from shm_gui.ui.theme import icon
from shm_gui.ui.widgets.basics import tooltip

_KNOWN_ICONS = {
    Known.UNKNOWN: ("folder-outline", Tone.PLAIN),
    Known.HEALTHY: ("check-circle-outline", Tone.GOOD),
    Known.DAMAGED: ("alert-octagon-outline", Tone.BAD),
}
_NOUNS = {Kind.GUIDED: "Trial", Kind.VIBRATION: "Record", Kind.FEATURES: "Table"}
# A longer state is listed in pages, so that opening it is quick.
_TRIALS_PER_PAGE = 200


@dataclass(frozen=True)
class _Row:
    key: Hashable
    value: Any
    """A state, a page of trials, a trial, a baseline or a result's record."""
    text: str
    note: str = ""
    tip: str = ""
    icon: tuple[str, Tone] | None = None


class _Item(QTreeWidgetItem):
    row: _Row | None = None

    @property
    def value(self) -> Any:
        return self.row and self.row.value

    @property
    def trials(self) -> tuple[Trial, ...]:
        value = self.value
        if isinstance(value, State):
            return value.trials
        return (value,) if isinstance(value, Trial) else value if isinstance(value, tuple) else ()

    def below(self) -> list["_Item"]:
        return [
            each for at in range(self.childCount()) if isinstance(each := self.child(at), _Item)
        ]


def _state_row(state: State) -> _Row:
    facts = [
        counted(state.record_count, "record"),
        "" if state.known == Known.UNKNOWN else f"known {state.known}",
        "simulated" if state.simulated else "",
    ]
    tip = f"{state.name}\n{', '.join(filter(None, facts))}"
    usable = sum(trial.usable for trial in state.trials)
    note = (
        f"{usable}/{len(state.trials)}" if usable < len(state.trials) else f"{state.record_count:,}"
    )
    return _Row(state.name, state, state.name, note, tip, _KNOWN_ICONS[state.known])


def _trial_rows(trials: tuple[Trial, ...]) -> Iterable[_Row]:
    if len(trials) > _TRIALS_PER_PAGE:
        for start in range(0, len(trials), _TRIALS_PER_PAGE):
            page = trials[start : start + _TRIALS_PER_PAGE]
            yield _Row(("page", start), page, f"{page[0].id} to {page[-1].id}", str(len(page)))
        return
    for trial in trials:
        note = "unfinished" if not trial.whole else "excluded" if trial.excluded else ""
        warmth = "" if trial.temperature_c is None else f"{trial.temperature_c:.1f} °C"
        tip = f"{trial.origin}\n{minute(trial.recorded_at)}  {warmth}"
        text = f"{_NOUNS[trial.layout.kind]} {trial.id}"
        yield _Row(
            trial.id, trial, text, note or warmth, tip, ("cancel", Tone.DOUBT) if note else None
        )


def _baseline_row(baseline: Baseline, contents: Contents) -> _Row:
    active = baseline == contents.active_baseline
    trials = counted(len(baseline.trial_ids), "trial")
    return _Row(
        baseline.id,
        baseline,
        baseline.name,
        "active" if active else "retired" if baseline.retired else "",
        f"{baseline.name}\n{trials}, {minute(baseline.created_at)}",
        ("archive-outline" if baseline.retired else "anchor", Tone.PLAIN if active else Tone.MUTED),
    )


def _result_row(record: ResultRecord) -> _Row:
    text = f"{record.kind.replace('_', ' ').replace('-', ' ').capitalize()}: {record.subject}"
    tip = f"{text}\n{minute(record.created_at)}. Double-click to view."
    return _Row(
        (record.kind, record.subject), record, text, "", tip, ("chart-box-outline", Tone.PLAIN)
    )


class CampaignTree(QTreeWidget):
    result_opened = Signal(ResultRecord)
    baseline_chosen = Signal()

    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__(columnCount=2)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self._document: Document | None = None
        self._quiet = False
        self.setAccessibleName("Campaign")
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(1, self.fontMetrics().horizontalAdvance("excluded") + 8)
        self.states, self.baselines, self.results = map(
            self._heading, ("States", "Baselines", "Saved results")
        )
        self._trial_menu = fill_menu(QMenu(self), (*TRIAL_MENU, "", "new-baseline"), actions)
        self._baseline_menu = fill_menu(
            QMenu(self), (*BASELINE_MENU, "", "new-baseline", "reuse-baseline"), actions
        )
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._open_menu)
        self.itemExpanded.connect(self._expanded)
        self.itemSelectionChanged.connect(self._picked)
        self.itemActivated.connect(self._activated)

    def follow(self, document: Document | None) -> None:
        self._document = None
        for heading in (self.states, self.baselines, self.results):
            heading.takeChildren()
        self._document = document
        if document:
            document.changed.connect(self._update)
            document.selection_changed.connect(self._show_selection)
            self._update()

    @property
    def selected_baseline(self) -> Baseline | None:
        return next((each.value for each in self.baselines.below() if each.isSelected()), None)

    def sizeHint(self) -> QSize:
        return QSize(230, 400)

    def _heading(self, text: str) -> _Item:
        item = _Item(self, [text])
        font = self.font()
        font.setBold(True)
        item.setFont(0, font)
        item.setFlags(Qt.ItemFlag.ItemIsEnabled)
        item.setExpanded(True)
        return item

    def _update(self) -> None:
        assert self._document
        contents = self._document.contents
        self._quiet = True
        self._fill(self.states, map(_state_row, contents.states.values()))
        self._fill(self.baselines, (_baseline_row(each, contents) for each in contents.baselines))
        self._fill(self.results, map(_result_row, contents.results))
        self._quiet = False
        self._show_selection()

    def _fill(self, parent: _Item, rows: Iterable[_Row]) -> None:
        """Items that stay are kept, and with them what is open, selected and scrolled to."""
        wanted = {row.key: row for row in rows}
        items = {}
        for item in parent.below():
            if item.row and item.row.key in wanted:
                items[item.row.key] = item
            else:
                parent.removeChild(item)
        for place, (key, row) in enumerate(wanted.items()):
            item = items.get(key) or _Item()
            if parent.child(place) is not item:
                if key in items:
                    parent.removeChild(item)
                parent.insertChild(place, item)
            if item.row != row:
                self._describe(item, row)

    def _describe(self, item: _Item, row: _Row) -> None:
        item.row = row
        item.setText(0, row.text)
        item.setText(1, row.note)
        item.setFirstColumnSpanned(not row.note)
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        item.setToolTip(0, tooltip(row.tip))
        item.setIcon(0, icon(*row.icon) if row.icon else QIcon())
        if isinstance(row.value, State | tuple):
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            if item.childCount():
                self._fill(item, _trial_rows(item.trials))

    def _expanded(self, item: _Item) -> None:
        if item.trials:
            self._fill(item, _trial_rows(item.trials))

    def _selected_ids(self) -> set[int]:
        chosen = (item for item in self.selectedItems() if isinstance(item, _Item))
        return {trial.id for item in chosen for trial in item.trials}

    def _picked(self) -> None:
        if self._document and not self._quiet:
            self._document.select(self._selected_ids())
            self.baseline_chosen.emit()

    def _show_selection(self) -> None:
        assert self._document
        ids = {trial.id for trial in self._document.selection}
        if ids != self._selected_ids():
            self._quiet = True
            self.clearSelection()
            self._select_within(self.states, ids)
            self._quiet = False
            if chosen := self.selectedItems():
                self.scrollToItem(chosen[0])

    def _select_within(self, parent: _Item, ids: set[int]) -> None:
        for item in parent.below():
            inside = [trial.id in ids for trial in item.trials]
            if all(inside):
                item.setSelected(True)
            elif any(inside):
                item.setExpanded(True)
                self._select_within(item, ids)

    def _activated(self, item: _Item) -> None:
        if isinstance(item.value, ResultRecord):
            self.result_opened.emit(item.value)

    def _open_menu(self, point: QPoint) -> None:
        item = self.itemAt(point)
        if isinstance(item, _Item) and self.results not in (item, item.parent()):
            menu = (
                self._baseline_menu if self.baselines in (item, item.parent()) else self._trial_menu
            )
            menu.popup(self.viewport().mapToGlobal(point))
