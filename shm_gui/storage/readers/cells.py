"""Numbers as they stand in the cells of a text file or a worksheet."""

import math
import re

Cell = str | float

_MISSING = ("", "-", "--", "NA", "N/A", "n/a", "na", "#N/A", "null", "NULL", "None")
_SIGNS = str.maketrans({"−": "-", "–": "-", "∞": "inf", "D": "E"})
_GROUPED = {
    False: re.compile(r"[-+]?[1-9]\d{0,2}([, '’\xa0\u202f]\d{3})+(\.\d*)?"),
    True: re.compile(r"[-+]?[1-9]\d{0,2}(([ '’\xa0\u202f]\d{3})+(,\d*)?|(\.\d{3})+,\d*)"),
}
# Among decimal commas, "1.234" might be a thousand or might be one.
_MAYBE_GROUPED = re.compile(r"\s*[-+]?[1-9]\d{0,2}\.\d{3}\s*")


def number(cell: Cell, decimal_comma: bool = False) -> float | None:
    """The cell's value: NaN if it is missing, and None if it is text."""
    if not isinstance(cell, str):
        return cell
    value = _plain(cell, decimal_comma)
    if value is not None:
        return value
    cell = cell.strip()
    if cell in _MISSING:
        return math.nan
    cell = cell.translate(_SIGNS)
    if _GROUPED[decimal_comma].fullmatch(cell):
        cell = re.sub(r"[^-\d,]" if decimal_comma else r"[^-\d.]", "", cell)
    return _plain(cell, decimal_comma)


def _plain(cell: str, decimal_comma: bool) -> float | None:
    if "_" in cell or (decimal_comma and "." in cell and _MAYBE_GROUPED.fullmatch(cell)):
        return None
    try:
        return float(cell.replace(",", ".") if decimal_comma else cell)
    except ValueError:
        return None


def text(cell: Cell) -> str:
    """A cell as a label. A worksheet holds the label 3 as the number 3.0."""
    return " ".join(cell.split()) if isinstance(cell, str) else f"{cell:.15g}"
