"""Reads a table's numbers, with either decimal mark and with thousands set apart."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
THOUSANDS = re.compile(r"[1-9]\d{0,2}(([,. \u00a0\u202f'])\d{3})+(?!\d)")
_DECIMALS = re.compile(r"([.,])(\d{1,2}|\d{4,})$")


def decimal_mark(rows: Iterable[Mapping[str, str]], columns: Sequence[str]) -> str:
    """Empty where no cell shows it: `1,005` alone may be a thousand and five."""
    cells = (row[name] for row in rows for name in columns if name in row)
    return next((found[1] for cell in cells if (found := _DECIMALS.search(cell))), "")


def read_number(cells: Mapping[str, str], name: str, mark: str = "") -> float:
    """Raises ValueError, in words that name the column."""
    if not (written := cells.get(name)):
        raise ValueError(f"`{name}` has no value")
    text = written.replace("\N{MINUS SIGN}", "-")
    if (grouped := THOUSANDS.match(text)) and grouped[2] not in (mark or ".", ","):
        text = text.replace(grouped[2], "")
    elif grouped and grouped[2] == "," != mark:
        if not mark:
            raise ValueError(f"`{name}` is '{text}', which may be thousands or a decimal")
        text = text.replace(",", "")
    if not (NUMBER.fullmatch(text) and math.isfinite(value := float(text.replace(",", ".")))):
        raise ValueError(f"`{name}` is '{written}', which is not a plain number")
    return value
