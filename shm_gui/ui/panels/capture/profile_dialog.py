"""Describing a bench: addresses, wiring and limits."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from shm_gui.instruments.link import discover
from shm_gui.instruments.profile import BenchProfile
from shm_gui.instruments.virtual.bench import VirtualModels
from shm_gui.model.errors import InputError
from shm_gui.model.presentation import Tone
from shm_gui.model.wording import counted
from shm_gui.ui.dialogs.prompts import tie_to_document
from shm_gui.ui.document import Document
from shm_gui.ui.jobs import Job
from shm_gui.ui.panels.capture.session import LANE
from shm_gui.ui.theme import SPACING
from shm_gui.ui.widgets.banners import MessageBar
from shm_gui.ui.widgets.basics import Item, button, column, label, row, tooltip
from shm_gui.ui.widgets.settings_form import SettingsForm
from shm_gui.workflows.bench_profiles import delete_profile, save_profile

_ADDRESSES = {
    "scope_address": "Oscilloscope",
    "generator_address": "Generator",
    "switch_address": "Matrix",
}
_ADDRESS_TIP = (
    "The instrument's IP address or host name, with :port for a raw socket, or a VISA name "
    "such as GPIB0::9::INSTR."
)


class ProfileDialog(QDialog):
    """With `models` it edits the virtual bench, which has no name and no addresses."""

    saved = Signal(object, object)
    """The profile and the models. A real bench has been saved, or deleted, by then."""

    def __init__(
        self,
        parent: QWidget,
        document: Document,
        profile: BenchProfile,
        models: VirtualModels | None,
    ) -> None:
        super().__init__(parent)
        tie_to_document(self, document, "Virtual bench" if models else "Bench profile")
        self._jobs = document.jobs
        self._search_job: Job | None = None
        self._old_name = profile.name
        self.message = MessageBar()
        self.limits = SettingsForm(profile)
        self.wiring = SettingsForm(profile.wiring)
        self.limits.form.setRowVisible(self.limits.titles[-1], models is None)  # The VISA library.
        self.models = SettingsForm(models) if models else None
        self.buttons = QDialogButtonBox()
        self.save_button = self.buttons.addButton("Save", QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.buttons.accepted.connect(self._save)
        self.buttons.rejected.connect(self.reject)
        instruments = self.models or self._address_form(profile)
        left = column(label("Instruments", scale=1.1), instruments, self.limits, None)
        right = column(label("Wiring", scale=1.1), self.wiring, None)
        sides = row((left, 3), (right, 2))
        sides.setSpacing(4 * SPACING)
        self.setLayout(column(sides, self.message, self.buttons, margin=2 * SPACING))

    def _address_form(self, profile: BenchProfile) -> Item:
        form = QFormLayout()
        self.name = QLineEdit(profile.name, maxLength=60, placeholderText="Such as the room")
        form.addRow("Name", self.name)
        self.addresses: dict[str, QComboBox] = {}
        for field, title in _ADDRESSES.items():
            box = self.addresses[field] = QComboBox(editable=True, minimumContentsLength=30)
            box.setToolTip(tooltip(_ADDRESS_TIP))
            box.setEditText(getattr(profile, field))
            if editor := box.lineEdit():
                editor.setPlaceholderText("IP address or VISA name")
            form.addRow(title, box)
        self.search_button = button(
            "Search",
            self._search,
            "magnify",
            "Looks on USB and GPIB, and broadcasts on the network",
        )
        form.addRow("", row(self.search_button, None))
        self.delete_button = button("Delete", self._delete)
        self.buttons.addButton(self.delete_button, QDialogButtonBox.ButtonRole.ResetRole)
        self.delete_button.setVisible(bool(profile.name))
        return form

    def done(self, result: int) -> None:
        if self._search_job:
            self._search_job.drop()
        super().done(result)

    def _search(self) -> None:
        backend = self.limits.settings.backend
        self.search_button.setEnabled(False)
        self.message.say("Searching…", Tone.PLAIN)
        self._search_job = self._jobs.submit(
            "", lambda _: discover(backend), self._found, self._not_found, lane=LANE
        )

    def _found(self, addresses: tuple[str, ...]) -> None:
        for box in self.addresses.values():
            typed = box.currentText()
            box.clear()
            box.addItems(addresses)
            box.setEditText(typed)
        advice = "Pick them from the lists." if addresses else "Type the addresses instead."
        self.message.say(f"Found {counted(len(addresses), 'instrument')}. {advice}", Tone.PLAIN)
        self.search_button.setEnabled(True)

    def _not_found(self, message: str) -> None:
        self.message.say(message)
        self.search_button.setEnabled(True)

    def _save(self) -> None:
        self.buttons.setFocus()  # This ends any edit that is under way.
        if self.limits.message.isVisible() or self.wiring.message.isVisible():
            return  # A refused value must not be saved as the old one unnoticed.
        profile = replace(self.limits.settings, wiring=self.wiring.settings)
        if self.models is None:
            addresses = {field: box.currentText().strip() for field, box in self.addresses.items()}
            profile = replace(profile, name=self.name.text().strip(), **addresses)
            try:
                save_profile(profile, self._old_name)
            except InputError as error:
                self.message.say(str(error))
                return
        self.saved.emit(profile, self.models and self.models.settings)
        self.accept()

    def _delete(self) -> None:
        try:
            delete_profile(self._old_name)
        except InputError as error:
            self.message.say(str(error))
            return
        self.saved.emit(self.limits.settings, None)
        self.accept()
