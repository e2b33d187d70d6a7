import csv
import zipfile

from python_calamine import CalamineWorkbook

from shm_gui.model.presentation import Column, Table
from shm_gui.storage.table_export import clipboard_text, write_table

TABLE = Table("T", (Column("State"), Column("t")), (("=1+1", -1.23456789012), ('@µ, "x"', None)))


def test_csv_keeps_every_digit_and_disarms_formulas(tmp_path):
    write_table(TABLE, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["State", "t"], ["'=1+1", "-1.23456789012"], ['\'@µ, "x"', ""]]
    assert clipboard_text(TABLE.rows).startswith("'=1+1\t-1.23456789012\n")


def test_a_workbook_holds_text_as_text(tmp_path):
    write_table(TABLE, tmp_path / "t.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "t.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[1] == ["=1+1", -1.23456789012]
    with zipfile.ZipFile(tmp_path / "t.xlsx") as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")
