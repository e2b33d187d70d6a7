"""`shm-gui classify`."""

import argparse
from pathlib import Path
from typing import Any

from shm_gui.analysis.rbf.training import RbfSettings
from shm_gui.commands.console import add_setting_options, emit, terminal_progress, with_options
from shm_gui.model.contents import Contents
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Kind
from shm_gui.model.presentation import Answer, Table
from shm_gui.model.progress import Progress
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows import classifier_views as views
from shm_gui.workflows.classifier import RBF_SETTINGS, Choice, named_choice, plan_classification
from shm_gui.workflows.opening import open_data

Output = tuple[dict[str, Any], list[str | Answer | Table]]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="a campaign, an exchange .npz or a feature table"
    )
    parser.add_argument(
        "--train",
        nargs="+",
        action="extend",
        required=True,
        metavar="STATE",
        help="the states to learn; with only one, every other record is like it or novel",
    )
    parser.add_argument(
        "--method",
        choices=("auto", "density-1d", "density-2d", "rbf"),
        default="auto",
        help="auto chooses by cross-validation for acceleration records, and is rbf for other data",
    )
    add_setting_options(parser, RbfSettings)


def run(arguments: argparse.Namespace) -> None:
    with terminal_progress() as progress, open_data(arguments.data, progress) as campaign:
        contents = campaign.contents()
        choice = named_choice(contents, arguments.train)
        if choice.kind == Kind.VIBRATION and arguments.method != "rbf":
            data, readable = _by_vibration(campaign, choice, arguments.method, progress)
        elif arguments.method in ("auto", "rbf"):
            settings = with_options(contents.get(RBF_SETTINGS), arguments)
            data, readable = _by_rbf(campaign, contents, choice, settings, progress)
        else:
            raise InputError(
                f"{arguments.method} needs acceleration records, and “{choice.train[0]}” holds "
                "none. Use --method rbf."
            )
    marks = ["Simulated data."] if contents.simulated else []
    emit(arguments, {"simulated": contents.simulated, **data}, [*marks, *readable])


def _by_vibration(campaign: Campaign, choice: Choice, method: Any, progress: Progress) -> Output:
    from shm_gui.workflows import bogie, bogie_views

    result = bogie.classify_records(campaign, choice.train, method, progress)
    answer, accuracy = bogie_views.answer(result), result.found.accuracy
    data = {
        "method": result.found.method,
        "held_out_accuracy": accuracy.share if accuracy else None,
        "answer": f"{answer.headline}. {answer.detail}",
        "notes": result.notes,
        "states": {name: {"predicted": labels} for name, labels in result.predicted().items()},
    }
    findings = [bogie_views.state_answer(result, state) for state in result.new_states]
    return data, [*findings, answer, *result.notes]


def _by_rbf(
    campaign: Campaign,
    contents: Contents,
    choice: Choice,
    settings: RbfSettings,
    progress: Progress,
) -> Output:
    analysis = plan_classification(contents, choice, settings, whole_map=False)
    result = analysis.compute(campaign, progress)
    answer, fit, predicted = views.answer(result), result.fit, result.predicted()
    data = {
        "method": "rbf",
        "answer": f"{answer.headline}. {answer.detail}",
        "held_out_accuracy": None if result.one_class else views.balanced_accuracy(result),
        "told_apart": views.told_apart(result),
        "notes": result.notes,
        "model": {
            "sigma": fit.classifier.sigma,
            "lambda": fit.classifier.regularisation,
            "rows": int(fit.confusion.sum()),
            "centres": len(set(fit.classifier.centres.tolist())),
            "allowed_errors": result.search.errors.allowed,
            "training_errors": fit.training_errors,
            "errors_row_left_out": fit.errors_row_left_out,
            "errors_row_and_gaussian_left_out": fit.errors_both_left_out,
        },
        "states": {
            state.name: {"predicted": predicted[state.name], "extrapolated": state.extrapolated}
            for state in result.states
        },
    }
    return data, [answer, views.state_table(result), views.model_table(result)]
