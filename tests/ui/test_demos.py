import pytest

from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.start_page import StartPage
from shm_gui.ui.widgets.panel import AnswerPanel


@pytest.mark.parametrize(
    ("demo", "headline"),
    [
        ("demo-plate", "Mass 9: damaged"),
        ("demo-hole", "Damage at (200, 200) mm"),
        ("demo-bogie", "“Run C” looks like “Spring 1 −20 %”"),
    ],
)
def test_one_click_opens_a_demo_on_its_answer(user, demo, headline):
    user.click(user.window.findChild(StartPage).buttons[demo])
    (header,) = (each for each in user.workspace.findChildren(AnswerPanel) if each.isVisible())
    assert header.answer.headline.text() == headline
    views = user.workspace.findChildren(FigureView)
    shown = [view for view in views if not view.visibleRegion().isEmpty()]
    assert shown and all(user.coloured_pixels(view) > 200 for view in shown)
