"""Every kind of result that the product has, in the order of the report."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any

from shm_gui.model.contents import Contents, ResultRecord
from shm_gui.model.errors import NotReady
from shm_gui.model.presentation import Section
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.analyses import Analysis, Method

# Imported on demand, because together they load every analysis.
_VIEWS = ("diagnosis_views", "locate_views", "modes_views", "bogie_views", "classifier_views")


def methods() -> list[Method[Any]]:
    return [each for name in _VIEWS for each in import_module(f".{name}", __package__).METHODS]


def default_analyses(contents: Contents) -> Iterator[Analysis[Any]]:
    """The analyses that this campaign has the data for."""
    for method in methods():
        with suppress(NotReady):
            yield from method.defaults(contents)


def saved_sections(campaign: Campaign, record: ResultRecord) -> Sequence[Section]:
    """A saved result as the report would show it, without recomputing anything."""
    for method in methods():
        if method.kind == record.kind and (
            saved := campaign.load_result(record.kind, record.subject, method.result_type)
        ):
            return method.sections(saved[1])
    return ()
