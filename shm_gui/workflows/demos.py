"""The three demo campaigns: simulated trials, then the default analyses."""

from importlib import import_module
from pathlib import Path

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.storage.campaign import Campaign
from shm_gui.storage.files import replacing
from shm_gui.workflows.analyses import run
from shm_gui.workflows.catalogue import default_analyses

_SIMULATIONS = {
    "plate": ("plate_demos", "write_plate_demo"),
    "hole": ("plate_demos", "write_hole_demo"),
    "bogie": ("bogie_demo", "write_bogie_demo"),
}


def write_demo(name: str, path: Path, progress: Progress = no_progress) -> None:
    if path.exists():
        raise InputError(f"{path}: already exists. Choose another name for the demo.")
    module, function = _SIMULATIONS[name]
    fill = getattr(import_module(f"{__package__}.{module}"), function)
    with replacing(path) as draft:
        draft.unlink()
        with Campaign.open(draft, create=True) as campaign, campaign.transaction():
            fill(campaign, part(progress, 0, 0.5))
            analyses = list(default_analyses(campaign.contents()))
            for done, analysis in enumerate(analyses):
                share = 0.5 / len(analyses)
                run(
                    campaign, analysis, part(progress, 0.5 + done * share, 0.5 + (done + 1) * share)
                )
