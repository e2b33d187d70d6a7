"""The modes of one state's records, and the user's own picks among its poles."""

from collections.abc import Mapping
from dataclasses import dataclass

from shm_gui import __version__
from shm_gui.analysis.modal.identify import Identification, ModalSettings, identify
from shm_gui.analysis.modal.picking import Picks
from shm_gui.analysis.modal.stabilisation import Mode
from shm_gui.model.contents import Contents, Key
from shm_gui.model.layout import Channel
from shm_gui.model.progress import Progress
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.analyses import Analysis, digest_of
from shm_gui.workflows.bogie_records import read_records, state_records, vibration_states

KIND = "modes"
MODAL_SETTINGS = Key("modal_settings", ModalSettings())
PICKS: Key[Mapping[str, Picks]] = Key("picked_modes", {}, dict[str, Picks])
"""By state."""


@dataclass(frozen=True, eq=False)
class StateModes:
    state: str
    record_count: int
    channels: tuple[Channel, ...]
    found: Identification
    found_digest: str
    """Lets a new pick reuse the poles."""
    picks: Picks
    modes: tuple[Mode, ...]
    """Those that were found, less and plus the user's picks."""


def plan_modes(
    contents: Contents,
    state: str | None = None,
    settings: ModalSettings | None = None,
    picks: Picks | None = None,
) -> Analysis[StateModes]:
    """What is not given is taken from the campaign; the state is then the first with records."""
    name = next(iter(vibration_states(contents))) if state is None else state
    trials = state_records(contents, name)
    settings = settings or contents.get(MODAL_SETTINGS)
    picks = picks or contents.get(PICKS).get(name, Picks())
    unpicked = digest_of(trials, settings, __version__)

    def compute(campaign: Campaign, progress: Progress) -> StateModes:
        saved = campaign.load_result(KIND, name, StateModes)
        if saved and saved[1].found_digest == unpicked:
            found = saved[1].found
        else:
            found = identify(read_records(campaign, trials), settings, progress)
        channels = trials[0].layout.phases[0].sensors
        return StateModes(name, len(trials), channels, found, unpicked, picks, picks.apply(found))

    return Analysis(KIND, name, StateModes, compute, trials, (settings,), depends_on=picks)


def toggle_pole(campaign: Campaign, result: StateModes, pole: int) -> None:
    """Remove the mode that holds this pole, or else add one through it."""
    picks = result.picks.toggled(result.found, pole)
    campaign.put(PICKS, {**campaign.contents().get(PICKS), result.state: picks})


def clear_picks(campaign: Campaign, state: str) -> None:
    kept = campaign.contents().get(PICKS).items()
    campaign.put(PICKS, {name: picks for name, picks in kept if name != state})
