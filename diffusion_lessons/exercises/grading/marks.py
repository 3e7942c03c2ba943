"""marks.csv, where an instructor marks written answers. Grading only ever adds rows to it."""

import csv
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from ...pipeline.files import replacing
from ..exercise import Exercise
from .results import Result, Score
from .spreadsheets import as_csv, as_number, as_text, encoded
from .submissions import Student

COLUMNS = ("student", "id", "exercise", "version", "out_of", "mark", "comment")
LABEL = "Exercise "  # A spreadsheet would turn a bare 2.10 into 2.1, or into a date.


@dataclass(frozen=True)
class Mark:
    place: str
    student: Student
    exercise: str
    version: str
    points: float | None
    comment: str

    def is_for(self, student: Student) -> bool:
        if self.student.id:
            return self.student.id == _plain(student.id)
        return self.student.name == _plain(student.name)


class Marks:
    """Reading the file checks all of it, so a slip stops `grade` before anything is written."""

    def __init__(self, path: Path, exercises: Sequence[Exercise]) -> None:
        self.path = path
        self.out_of = {exercise.id: exercise.points for exercise in exercises}
        try:
            self.text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
            self.text = self.text if self.text.strip() else as_csv([COLUMNS])
            self.delimiter = max(",;\t", key=self.text.splitlines()[0].count)
            self.rows = list(self._read())
        except (UnicodeDecodeError, csv.Error) as error:
            raise ValueError(f'{path} cannot be read: save it as "CSV UTF-8". {error}') from None

    def _read(self) -> Iterator[Mark]:
        lines = csv.reader(StringIO(self.text, newline=""), delimiter=self.delimiter, strict=True)
        self.header = [name.strip().lower() for name in next(lines)]
        if missing := [name for name in COLUMNS if name not in self.header]:
            raise ValueError(f"the first row of {self.path} lacks: {', '.join(missing)}")
        for number, line in enumerate(lines, 2):
            place = f"{self.path.name}, row {number}"
            if any(line[len(self.header) :]):
                raise ValueError(f"{place} has too many cells: quote any cell that holds a comma")
            row = dict.fromkeys(COLUMNS, "") | dict(zip(self.header, line, strict=False))
            exercise = _plain(row["exercise"]).removeprefix(LABEL)
            points = _points(row["mark"], self.out_of.get(exercise, float("inf")), place)
            student = Student(_plain(row["student"]), _plain(row["id"]))
            yield Mark(place, student, exercise, row["version"].strip(), points, row["comment"])

    def apply(self, results: Sequence[Result]) -> list[str]:
        """Put the marks into the results. Returns a warning for each mark that was not used."""
        warnings = []
        marked: dict[tuple[Student, str], Mark] = {}
        for row in self.rows:
            if row.points is None and not row.comment.strip():
                continue
            owners = [result for result in results if row.is_for(result.student)]
            if len(owners) != 1 or row.exercise not in self.out_of:
                warnings.append(f"{row.place} was not used: it fits no one student and exercise.")
                continue
            score = owners[0].scores[row.exercise]
            if row.version not in ("", version_of(score)):
                warnings.append(f"{row.place} was not used: that answer has since changed.")
                continue
            score.comment = row.comment.strip() or score.comment
            if row.points is not None:
                first = marked.setdefault((owners[0].student, row.exercise), row)
                if first.points != row.points:
                    raise ValueError(f"{first.place} and {row.place} mark one answer differently")
                score.points, score.status = row.points, "marked"
        return warnings

    def add_rows(self, results: Sequence[Result]) -> None:
        """Add a blank row for each answer that needs a mark and has no row yet."""
        added = []
        for exercise, out_of in self.out_of.items():
            rows = [row for row in self.rows if row.exercise == exercise]
            for result in results:
                score, student = result.scores[exercise], result.student
                version = version_of(score)
                if score.points is None and not any(
                    row.version == version and row.is_for(student) for row in rows
                ):
                    names = as_text(student.name), as_text(student.id), LABEL + exercise
                    cells = dict(zip(COLUMNS, [*names, version, as_number(out_of)], strict=False))
                    added.append([cells.get(name, "") for name in self.header])
        if added or not self.path.exists():
            ending = "" if self.text.endswith("\n") else "\r\n"
            with replacing(self.path) as file:
                file.write(encoded(self.text + ending + as_csv(added, self.delimiter)))


def version_of(score: Score) -> str:
    """Ties a mark to the text that was marked, so that a new hand-in is marked anew."""
    return "v" + hashlib.sha256(score.text.encode(errors="replace")).hexdigest()[:8]


def _plain(text: str) -> str:
    return text.replace("'", "").strip()


def _points(text: str, out_of: float, place: str) -> float | None:
    if not text.strip():
        return None
    try:
        points = float(text.replace(",", "."))
    except ValueError:
        points = float("nan")
    if not 0 <= points <= out_of:
        raise ValueError(f"{place}: the mark {text!r} must be a number from 0 to {out_of:g}")
    return points
