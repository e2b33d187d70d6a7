import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from shm_gui.analysis.rbf.training import RbfSettings
from shm_gui.model.errors import InputError, NotReady
from shm_gui.model.presentation import Tone
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows import classifier, classifier_figures, classifier_views
from shm_gui.workflows.analyses import run
from shm_gui.workflows.classifier import CHOICE, Choice, named_choice, plan_classification
from tests.feature_tables import add_rows, cloud


@pytest.fixture
def campaign():
    with Campaign.temporary() as made:
        yield made


def classified(campaign, *train, **rules):
    contents = campaign.contents()
    choice = named_choice(contents, train) if train else None
    result = run(campaign, plan_classification(contents, choice, RbfSettings(**rules))).result
    classifier_views.sections(result)
    return result


def test_a_saved_model_labels_new_data_without_training_again(tmp_path, monkeypatch):
    with Campaign.open(tmp_path / "a.shm", create=True) as campaign:
        add_rows(campaign, "old", cloud(120))
        assert "nothing else" in classifier_views.answer(classified(campaign)).detail
    monkeypatch.setattr(classifier, "train", lambda *_, **__: pytest.fail("trained again"))
    with Campaign.open(tmp_path / "a.shm") as campaign:
        add_rows(campaign, "same", cloud(60, seed=1))
        add_rows(campaign, "moved", cloud(60, 9, seed=2))
        result = classified(campaign)
    assert result.predicted()["moved"] == ["novel"] * 60
    assert result.predicted()["same"].count("old") >= 55
    assert classifier_views.state_table(result).tones == (Tone.GOOD, Tone.BAD)
    assert classifier_views.answer(result).headline == "“moved” is novel"


def test_more_training_rows_give_a_new_model(campaign):
    add_rows(campaign, "old", cloud(80))
    add_rows(campaign, "new", cloud(20, 8, seed=1))
    assert set(classified(campaign).predicted()["new"]) == {"novel"}
    add_rows(campaign, "old", cloud(80, 8, seed=2))
    assert classified(campaign).predicted()["new"].count("old") >= 18


def test_a_minority_of_novel_rows_is_not_passed_over(campaign):
    add_rows(campaign, "old", cloud(200))
    add_rows(campaign, "new", np.vstack([cloud(80, seed=1), cloud(20, 9, seed=2)]))
    assert classifier_views.state_table(classified(campaign)).rows[0][1] == "Partly novel"


def test_states_that_differ_by_chance_cannot_be_told_apart(campaign):
    for seed, (name, shift) in enumerate({"a": 0, "b": 0, "c": 5, "new": 5}.items()):
        add_rows(campaign, name, cloud(60, shift, seed=seed))
    assert (
        "cannot be told apart" in classifier_views.answer(classified(campaign, "a", "b")).headline
    )
    result = classified(campaign, "c", "a")
    assert "“new” is closest to “c”" in classifier_views.answer(result).headline
    assert result.predicted()["new"].count("c") >= 57


def test_no_fault_is_named_when_half_the_labels_are_wrong(campaign):
    for step in range(6):
        add_rows(campaign, f"loss {step}", cloud(60, step, seed=step))
    add_rows(campaign, "new", cloud(5, 3, seed=9))
    result = classified(campaign, *(f"loss {step}" for step in range(6)))
    assert 0.35 < classifier_views.balanced_accuracy(result) < 0.6
    assert classifier_views.state_table(result).rows[0][1] == "Cannot tell"


def test_gaps_copies_and_idle_columns_are_named(campaign):
    old = np.c_[cloud(60), np.full(60, 7.0), np.full(60, np.nan)]
    old[4, 0], old[50:] = np.nan, old[:10]
    new = np.c_[cloud(3, seed=1), [7.0, 7.0, 8.0], [1, 2, 3]]
    new[1, 1] = np.inf
    add_rows(campaign, "old", old)
    add_rows(campaign, "new", new)
    result = classified(campaign)
    assert result.predicted() == {"new": ["old", None, "novel"]}
    notes = " ".join(result.notes)
    for words in (
        "left out: f5",
        "as novel: f4",
        "training: row 5 and 55",
        "judged: row 2",
        "9 dup",
    ):
        assert words in notes
    assert classifier_views.row_table(result, "new").rows[1][:4] == (2, "not judged", "no", None)


def test_columns_are_matched_by_name(campaign):
    add_rows(campaign, "old", cloud(100))
    add_rows(campaign, "turned", cloud(100)[:9, ::-1], ["f3", "f2", "f1"])
    add_rows(campaign, "short", cloud(2)[:, :2])
    result = classified(campaign)
    assert result.predicted() == {"turned": ["old"] * 9, "short": [None, None]}
    assert "Rows of “short” lack the column f3." in result.notes


def test_an_unticked_feature_has_no_say(campaign):
    add_rows(campaign, "old", cloud(100, features=2))
    add_rows(campaign, "new", cloud(30, 9, features=2, seed=1))
    campaign.put(CHOICE, Choice(ignored=("f1",)))
    assert classified(campaign).predicted()["new"].count("old") >= 28
    campaign.put(CHOICE, Choice(ignored=("f1", "f2")))
    with pytest.raises(InputError, match="unticked"):
        classified(campaign)


def test_the_map_shows_what_a_choice_on_it_gives(campaign):
    add_rows(campaign, "old", cloud(100, features=2))
    result = classified(campaign, error_share=0)
    figure = classifier_figures.error_map_figure(result)
    assert figure.image.categories[2] == "No errors"
    assert figure.image.at(figure.series[0].x[0], figure.series[0].y[0]) == 2
    for region in range(3):
        row, column = np.argwhere(figure.image.values == region)[0]
        place = figure.x_ticks[column][0], figure.y_ticks[row][0]
        sigma, penalty = classifier_figures.map_cell(result.search.errors, *place)
        fit = classified(campaign, error_share=0, sigma=sigma, regularisation=penalty).fit
        assert (fit.training_errors == 0) + (fit.errors_row_left_out == 0) == region


@settings(max_examples=60)
@given(
    table=arrays(
        float,
        st.tuples(st.just(3), st.integers(3, 14), st.integers(1, 3)),
        elements=st.floats(-1e100, 1e100) | st.sampled_from([0, 1, 2, np.nan]),
    ),
    train=st.sampled_from(["a", "ab", "abc"]),
)
def test_any_table_gives_a_label_for_each_whole_row_or_is_refused(table, train):
    with Campaign.temporary() as campaign:
        for name, rows in zip("abc", table, strict=True):
            add_rows(campaign, name, rows)
        try:
            result = classified(campaign, *train)
        except InputError as error:
            assert any(cause in str(error) for cause in ("constant", "at least 3", "is empty"))
            return
    for name, rows in list(zip("abc", table, strict=True))[len(train) :]:
        whole = np.isfinite(rows[:, result.columns]).all(axis=1)
        assert [label is not None for label in result.predicted()[name]] == whole.tolist()


def test_too_little_data_is_named(campaign):
    with pytest.raises(NotReady, match="Import"):
        classified(campaign)
    add_rows(campaign, "old", cloud(2))
    with pytest.raises(InputError, match="“old” has 2 rows"):
        classified(campaign)
