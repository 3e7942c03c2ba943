"""CSV that a spreadsheet shows as it was written."""

import csv
import re
from collections.abc import Iterable, Sequence
from io import StringIO

FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
NUMBER_OR_DATE = re.compile(r"\d[\d\s.,:/eE+%-]*|true|false", re.IGNORECASE)
SAFE_INTEGER = re.compile(r"[1-9]\d{0,10}")
# Where the separator is a semicolon, a spreadsheet starts a new cell after each one.
SPLIT_FORMULA = re.compile(rf"(?<=[;\t\r\n])(?=\"*{FORMULA.pattern})")


def as_text(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would run, round, or read as a date."""
    altered = NUMBER_OR_DATE.fullmatch(text) and not SAFE_INTEGER.fullmatch(text)
    text = SPLIT_FORMULA.sub("'", text)
    return f"'{text}" if altered or FORMULA.match(text) else text


def as_number(points: float | None) -> str:
    return "" if points is None else f"{round(points, 4):.10g}"


def as_csv(rows: Iterable[Sequence[str]], delimiter: str = ",") -> str:
    text = StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def encoded(text: str) -> bytes:
    """Excel misreads accented names without a byte order mark, so they bring one."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", errors="replace")
