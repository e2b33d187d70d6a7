"""The plate editor: size, material, burst and transducers. Every change can be undone."""

from typing import cast

from PySide6.QtWidgets import QWidget

from shm_gui.analysis.materials import material_presets
from shm_gui.model.contents import SETUP
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Point, Setup
from shm_gui.model.layout import Kind
from shm_gui.model.presentation import Tone
from shm_gui.ui.document import Document
from shm_gui.ui.panels.signals.transducers import PlateDrawing, TransducerList
from shm_gui.ui.widgets.banners import MessageBar
from shm_gui.ui.widgets.basics import Chooser, row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.settings_form import SettingsForm
from shm_gui.workflows.plate_setup import MOST_TRANSDUCERS, with_transducers
from shm_gui.workflows.plate_setup_queries import setup_queries
from shm_gui.workflows.plate_setup_values import PlateValues

_MATERIAL_ROW = 3
_MOST_QUERIES = 3


class PlateEditor(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__("plate", "Plate")
        self._document = document
        # The editor runs ahead of the file, so that quick changes build on one another.
        self._setup = document.contents.setup
        self._unsaved = 0
        self.form = SettingsForm(PlateValues.of(self._setup))
        self.material = Chooser("Material")
        self.form.form.insertRow(_MATERIAL_ROW, "Material", self.material)
        self.setTabOrder(cast(QWidget, self.form.findChild(QWidget, "thickness_m")), self.material)
        self.drawing = PlateDrawing()
        self.transducers = TransducerList()
        self.queries = MessageBar()
        self.set_content(row(self.form, (self.transducers, 1)), (self.drawing, 1), self.queries)
        writable = not document.campaign.read_only
        self.form.setEnabled(writable)
        self.drawing.editable = self.transducers.editable = writable
        self.form.changed.connect(self._values_edited)
        self.material.activated.connect(self._material_chosen)
        for source in (self.drawing, self.transducers):
            source.placed.connect(self._place)
        self.transducers.refused.connect(self.message.say)
        document.changed.connect(self._load)
        self._show()

    def _load(self) -> None:
        if self._unsaved:
            return
        if (stored := self._document.contents.setup) != self._setup:
            self._setup = stored
            self.form.show_settings(PlateValues.of(stored))
        self._show()

    def _show(self) -> None:
        setup = self._setup
        if len(setup.transducer_xy_m) > MOST_TRANSDUCERS:
            self.show_hint(f"The editor takes plates of up to {MOST_TRANSDUCERS} transducers.")
            return
        self.show_content()
        materials = dict.fromkeys([*material_presets().values(), *filter(None, [setup.material])])
        self.material.set_choices([(None, "Unknown"), *((each, each.name) for each in materials)])
        self.material.choose(setup.material)
        self.drawing.show_setup(setup)
        self.transducers.show_setup(setup)
        layouts = {
            id(each.layout): each.layout for each in self._document.contents.usable(Kind.GUIDED)
        }
        queries = setup_queries(setup, list(layouts.values()))
        self.queries.say("\n".join(queries[:_MOST_QUERIES]), Tone.DOUBT)

    def _material_chosen(self) -> None:
        self.form.show_settings(self.form.settings.made_of(self.material.value))
        self._values_edited(self.form.settings)

    def _values_edited(self, values: PlateValues) -> None:
        try:
            self._store("change the plate", values.applied_to(self._setup))
        except InputError as error:
            self.message.say(f"Not saved. {error}")

    def _place(self, text: str, xy_m: list[Point]) -> None:
        try:
            self._store(text, with_transducers(self._setup, xy_m))
        except InputError as error:
            self.message.say(str(error))

    def _store(self, text: str, setup: Setup) -> None:
        self.message.hide()
        if setup != self._setup:
            self._setup = setup
            self._unsaved += 1
            self._document.edit(
                text, lambda campaign: campaign.put(SETUP, setup), self._saved, self._not_saved
            )
        self._show()

    def _saved(self, _: object = None) -> None:
        self._unsaved -= 1
        self._load()

    def _not_saved(self, message: str) -> None:
        self.message.say(message)
        self._saved()
