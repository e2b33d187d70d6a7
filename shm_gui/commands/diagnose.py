"""`shm-gui diagnose`."""

import argparse
from pathlib import Path
from typing import Any

from shm_gui.analysis.conditioning import Conditioning
from shm_gui.analysis.verdict.settings import VerdictSettings
from shm_gui.commands.console import add_setting_options, emit, terminal_progress, with_options
from shm_gui.workflows import verdict_views
from shm_gui.workflows.baselines import named_baseline
from shm_gui.workflows.diagnosis import (
    CONDITIONING,
    VERDICT_SETTINGS,
    WELCH_SETTINGS,
    Diagnosis,
    StateDiagnosis,
    WelchSettings,
    plan_diagnosis,
)
from shm_gui.workflows.diagnosis_views import state_table
from shm_gui.workflows.opening import open_data
from shm_gui.workflows.verdicts import PathFigures
from shm_gui.workflows.welch_views import welch_table


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a campaign or an exchange .npz")
    parser.add_argument(
        "--baseline", metavar="STATE", help="a state or a saved baseline; default: the active one"
    )
    add_setting_options(parser, VerdictSettings, WelchSettings, Conditioning)


def run(arguments: argparse.Namespace) -> None:
    with terminal_progress() as progress, open_data(arguments.data, progress) as campaign:
        contents = campaign.contents()
        diagnosis = plan_diagnosis(
            contents,
            named_baseline(contents, arguments.baseline),
            with_options(contents.get(WELCH_SETTINGS), arguments),
            with_options(contents.get(CONDITIONING), arguments),
            with_options(contents.get(VERDICT_SETTINGS), arguments),
        ).compute(campaign, progress)
    emit(
        arguments,
        {
            "baseline": diagnosis.baseline,
            "simulated": contents.simulated,
            "notes": diagnosis.notes,
            "false_alarm_rate": diagnosis.verdicts.settings.false_alarm_rate,
            "baseline_reported_trials": diagnosis.verdicts.baseline_reports,
            "states": {state.name: _state(diagnosis, state) for state in diagnosis.states},
        },
        [
            *(["Simulated data."] if contents.simulated else []),
            *map(verdict_views.answer, diagnosis.states),
            state_table(diagnosis),
            verdict_views.report_table(diagnosis),
            *(
                verdict_views.path_table(diagnosis, state)
                for state in diagnosis.states
                if state.verdict.paths
            ),
            *(welch_table(diagnosis, state) for state in diagnosis.states),
        ],
    )


def _state(diagnosis: Diagnosis, state: StateDiagnosis) -> dict[str, Any]:
    tests, found = state.tests, state.verdict
    return {
        "verdict": found.verdict,
        "reason": found.reason,
        "ground": found.ground,
        "change": found.change,
        "t2_change": found.t2_change,
        "paths": _paths(diagnosis, found.paths) if found.paths else [],
        "reported_trials": found.reports,
        "trials": len(state.rows),
        "notes": state.notes,
        "tests": [
            {
                "phase": phase + 1,
                "score": score + 1,
                "t": float(tests.t[cell]),
                "dof": int(tests.dof[cell]),
                "p": float(tests.p[cell]),
            }
            for cell, (phase, score) in enumerate(diagnosis.cells)
            if tests is not None
        ],
    }


def _paths(diagnosis: Diagnosis, paths: PathFigures) -> list[dict[str, Any]]:
    figures = ("change", "peak_s", "gain", "delay_s", "stretch")
    return [
        {"path": diagnosis.verdicts.path_names[path]}
        | (
            {name: float(getattr(paths, name)[path]) for name in figures}
            if paths.judged[path]
            else {"fault": paths.conditions[path]}
        )
        for path in verdict_views.ranked_paths(paths)
    ]
