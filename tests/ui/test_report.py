import io
from dataclasses import replace

import pytest
from pypdf import PdfReader

from shm_gui import __version__
from shm_gui.model.contents import DETAILS, Details
from shm_gui.model.presentation import Answer, Column, Section, Table, Tone
from shm_gui.storage.campaign import Campaign
from shm_gui.ui.report import dialog as dialog_module
from shm_gui.ui.report.dialog import ReportDialog
from shm_gui.ui.report.pdf import Printer
from shm_gui.workflows import classifier
from shm_gui.workflows.report import Findings, Report, gather_report
from tests.feature_tables import add_rows, cloud

PLAIN = Report("Bridge", (), (), (), None, "", (), False)


def pages_of(source):
    return [" ".join(page.extract_text().split()) for page in PdfReader(source).pages]


def printed(**changes):
    printer = Printer(replace(PLAIN, **changes))
    fractions = list(printer.steps())
    assert fractions == sorted(fractions)
    return pages_of(io.BytesIO(printer.content))


@pytest.fixture
def simulated(tmp_path):
    with Campaign.open(tmp_path / "a.shm", create=True) as campaign:
        add_rows(campaign, "old", cloud(60), simulated=True)
        add_rows(campaign, "<i>new</i>", cloud(20, 9), simulated=True)
    return tmp_path / "a.shm"


def test_the_command_runs_what_is_missing_and_leaves_the_file_alone(
    qapp, command, exchange_file, tmp_path
):
    path, pdf = tmp_path / "pipe.shm", tmp_path / "pipe.pdf"
    command("import", path, exchange_file())
    with Campaign.open(path) as campaign:
        campaign.exclude([2, 3, 4, 9])
        campaign.put(DETAILS, Details("Pipe 7", "Ana", "Look again in May."))
    before = path.read_bytes()
    count = command("report", path, "-o", pdf, "--operator", "Bo")["pages"]
    first, *rest = pages = pages_of(pdf)
    assert len(pages) == count
    assert path.read_bytes() == before
    for words in ("Pipe 7", "Bo", "Look again in May.", "1 of 2 states damaged", "positions"):
        assert words in first
    assert "“before”, is taken as healthy" in first
    for words in ("300 samples at 2 MHz", "26 trials", "2–4, 9", "Welch", "0.3", __version__):
        assert words in " ".join(rest)
    assert "Simulated" not in " ".join(pages)


def test_bad_input_leaves_no_file(qapp, command, simulated, tmp_path):
    Campaign.open(tmp_path / "empty.shm", create=True).close()
    for source, target, cause in (
        (simulated, simulated, "ends in .pdf"),
        (simulated, tmp_path / "no" / "a.pdf", "does not exist"),
        (tmp_path / "empty.shm", tmp_path / "a.pdf", "nothing to report"),
    ):
        assert cause in command("report", source, "-o", target, fails=True)
    assert not [each for each in tmp_path.iterdir() if each.suffix == ".pdf"]


def test_a_current_result_is_reused_and_a_stale_one_is_not(simulated, monkeypatch):
    with Campaign.open(simulated) as campaign:
        assert gather_report(campaign).findings[0].answers[0].tone == Tone.BAD
        with monkeypatch.context() as patched:
            patched.setattr(classifier, "read_features", lambda *_: pytest.fail("computed again"))
            gather_report(campaign)
        campaign.exclude([2])
        assert gather_report(campaign).findings[0].answers[0].tone == Tone.PLAIN


def test_an_analysis_that_fails_is_reported_as_not_done():
    with Campaign.temporary() as campaign:
        add_rows(campaign, "old", cloud(2))
        (answer,) = gather_report(campaign).findings[0].answers
    assert answer.headline.startswith("Not done") and "has 2 rows" in answer.detail


def test_many_findings_leave_room_for_the_notes(qapp):
    answers = tuple(Answer(f"Crack {number}", "Long. " * 40, Tone.BAD) for number in range(40))
    first = printed(findings=(Findings("Location", answers),), notes="Ground the fleet.")[0]
    listed = first.count("Crack")
    assert "Ground the fleet." in first
    assert listed >= 5 and f"{40 - listed} more findings, of which {40 - listed} call" in first


def test_long_notes_and_large_tables_lose_nothing(qapp):
    notes = "\n".join(f"line{number}." for number in range(150))
    columns = tuple(Column(f"head{number}.") for number in range(15))
    rows = tuple(tuple(f"r{row}c{column}." for column in range(15)) for row in range(70))
    pages = printed(notes=notes, chapters=(Section("Wide", (), (Table("All", columns, rows),)),))
    words = set(" ".join(pages).split())
    assert words >= {*notes.split(), *(cell for row in rows for cell in row)}
    assert all("head0." in page for page in pages if "c0." in page)
    (contents,) = (number for number, page in enumerate(pages, 1) if "Contents" in page)
    assert f"1 Wide {contents}" in pages[contents - 1]


def test_the_dialog_writes_a_marked_report_and_keeps_what_was_typed(
    user, simulated, tmp_path, monkeypatch
):
    paths = iter([tmp_path / "gone" / "a.pdf", tmp_path / "a.pdf"])
    monkeypatch.setattr(dialog_module, "ask_save_path", lambda *_: next(paths))
    user.drop(simulated)
    user.do("report")
    dialog = user.dialog(ReportDialog)
    user.qtbot.waitUntil(dialog.save_button.isEnabled, timeout=60_000)
    user.qtbot.keyClicks(dialog.structure, "<b>Span & pier</b>")
    dialog.notes.setPlainText("Ещё раз")
    for said in ("does not exist", "Wrote"):
        user.click(dialog.save_button)
        user.qtbot.waitUntil(dialog.save_button.isEnabled, timeout=60_000)
        assert said in dialog.message.detail.text()
    pages = pages_of(tmp_path / "a.pdf")
    for words in ("<b>Span & pier</b>", "Ещё раз", "100 % of “<i>new</i>”", "Boundary"):
        assert words in pages[0]
    assert all("Simulated data" in page for page in pages)

    user.qtbot.keyClicks(dialog.operator, "Ana")
    user.click(dialog.close_button)
    assert user.window.document.contents.get(DETAILS).operator == "Ana"


def test_one_click_writes_a_report_beside_the_campaign_and_notes_update_it(user, simulated):
    user.drop(simulated)
    path = user.window.document.campaign.path
    earlier = path.with_name(f"{path.stem} report.pdf")
    earlier.write_bytes(b"signed")
    user.do("report")
    dialog = user.dialog(ReportDialog)
    user.qtbot.waitUntil(dialog.open_button.isEnabled, timeout=60_000)
    (written,) = set(path.parent.glob("*.pdf")) - {earlier}
    assert "Boundary" in pages_of(written)[0] and dialog.open_button.text() == "Open the report"

    user.qtbot.keyClicks(dialog.operator, "Ana Ruiz")
    assert dialog.open_button.text() == "Update the report"
    user.click(dialog.open_button)
    user.qtbot.waitUntil(dialog.open_button.isEnabled, timeout=60_000)
    assert "Ana Ruiz" in pages_of(written)[0] and earlier.read_bytes() == b"signed"


def test_cancelling_while_pages_are_drawn_writes_nothing(user, simulated, tmp_path):
    user.drop(simulated)
    dialog = ReportDialog(user.window, user.window.document)
    dialog.open()
    dialog.bar.valueChanged.connect(lambda value: value > 20 and dialog.close_button.click())
    with user.qtbot.waitSignal(dialog.rejected, timeout=60_000):
        dialog.write(tmp_path / "a.pdf")
    user.settle()
    assert not (tmp_path / "a.pdf").exists()
