"""`shm-gui import`."""

import argparse
from dataclasses import replace
from pathlib import Path

from shm_gui.commands.console import add_setting_options, emit, terminal_progress, with_options
from shm_gui.model.contents import by_state
from shm_gui.model.errors import InputError, NotReady
from shm_gui.model.presentation import Column, Table
from shm_gui.model.progress import part
from shm_gui.model.wording import counted
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.import_edits import whole_number
from shm_gui.workflows.import_plan import ImportSettings, Plan, Use
from shm_gui.workflows.import_proposal import propose, with_new_settings
from shm_gui.workflows.import_sources import survey
from shm_gui.workflows.import_views import channels_table, files_table, plan_answer, plan_notes
from shm_gui.workflows.importing import carry_out
from shm_gui.workflows.opening import open_or_create


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("campaign", type=Path, metavar="CAMPAIGN")
    add("paths", type=Path, nargs="+", metavar="PATH", help="files or folders")
    add("--state", metavar="NAME", help="put every trial into this state")
    add("--match", default="*", metavar="PATTERN", help="take only such files from folders")
    add("--channels", nargs="+", metavar="NAME", help="keep only these channels or variables")
    add("--drive", metavar="NAME", help="the channel that holds the excitation, or “none”")
    add("--pzt", nargs="+", default=[], metavar="NAME=N", help="channels' transducer numbers")
    add("--again", action="store_true", help="also take files that were imported before")
    add("--dry-run", action="store_true", help="show the proposal and import nothing")
    add_setting_options(parser, ImportSettings)


def run(arguments: argparse.Namespace) -> None:
    try:
        _import(arguments)
    except NotReady as error:
        raise InputError(f"{str(error).rstrip('.')} with --{error.action}.") from error


def _import(arguments: argparse.Namespace) -> None:
    with terminal_progress() as progress:
        found = survey(arguments.paths, arguments.match, part(progress, 0, 0.5))
        if arguments.dry_run:
            path = arguments.campaign
            with (
                Campaign.open(path, read_only=True)
                if path.exists()
                else Campaign.temporary() as campaign
            ):
                _show_plan(arguments, _adjusted(propose(found, campaign), arguments))
            return
        with open_or_create(arguments.campaign) as campaign:
            plan = _adjusted(propose(found, campaign), arguments)
            imported = carry_out(campaign, plan, part(progress, 0.5, 1))
            contents = campaign.contents()
    added = by_state(contents.trial_by_id[each] for each in imported.trial_ids)
    counts = {
        name: replace(contents.states[name], trials=each).record_count
        for name, each in added.items()
    }
    notes = [*plan_notes(plan), *imported.notes]
    table = Table(
        f"Imported {counted(sum(counts.values()), 'trial')}.",
        (Column("State"), Column("Trials")),
        tuple(counts.items()),
        note="\n".join(notes),
    )
    emit(arguments, {"trials": sum(counts.values()), "states": counts, "notes": notes}, [table])


def _adjusted(plan: Plan, arguments: argparse.Namespace) -> Plan:
    """The proposal, corrected by the options."""
    if arguments.again:
        plan = replace(plan, files=tuple(replace(file, included=True) for file in plan.files))
    if arguments.state is not None:
        plan = plan.with_state(arguments.state)
    plan = with_new_settings(plan, with_options(plan.mapping.settings, arguments))
    if arguments.kind:
        plan = plan.with_settings(replace(plan.mapping.settings, kind=arguments.kind))
    uses = {label: plan.channel(label).use for label in plan.labels()}
    if arguments.channels:
        kept = {label for name in arguments.channels for label in plan.find_labels(name)}
        uses = {
            label: Use.IGNORE if label not in kept else use if use == Use.DRIVE else Use.SENSOR
            for label, use in uses.items()
        }
    if arguments.drive:
        uses = {label: Use.SENSOR if use == Use.DRIVE else use for label, use in uses.items()}
        if arguments.drive != "none":
            uses |= dict.fromkeys(plan.find_labels(arguments.drive), Use.DRIVE)
    channels = {label: replace(plan.channel(label), use=use) for label, use in uses.items()}
    for pair in arguments.pzt:
        name, _, number = pair.rpartition("=")
        for label in plan.find_labels(name):
            channels[label] = replace(channels[label], transducer=whole_number(number))
    return plan.with_channels(channels)


def _show_plan(arguments: argparse.Namespace, plan: Plan) -> None:
    tables = {"files": files_table(plan), "channels": channels_table(plan)}
    data = {
        name: [
            {each.title.lower(): cell for each, cell in zip(table.columns, row, strict=True)}
            for row in table.rows
        ]
        for name, table in tables.items()
    }
    emit(arguments, data, [*tables.values(), plan_answer(plan)])
