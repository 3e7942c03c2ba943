"""The files that grading writes. All that students wrote goes into them as text."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...pipeline.files import replacing
from ..exercise import Exercise
from .gradebook import Gradebook
from .results import Result
from .spreadsheets import as_csv, as_number, as_text, encoded
from .submissions import Student

PAGES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
PAGES.filters["number"] = as_number


def write_reports(book: Gradebook, out: Path) -> None:
    names = file_names([result.student for result in book.results])
    _write_grades(book, out)
    for page in ("summary.html", "marking.html"):
        _write(out / page, PAGES.get_template(page).render(book=book, names=names))
    for result in book.results:
        name = names[result.student]
        feedback = PAGES.get_template("feedback.html").render(book=book, result=result)
        _write(out / "feedback" / f"{name}.html", feedback)
        results = _gradescope(result, book.assignment.exercises)
        _write(out / "gradescope" / name / "results.json", json.dumps(results, indent=2))


def file_names(students: Sequence[Student]) -> dict[Student, str]:
    """Names that are safe in a path, and that differ even where the case of letters is ignored."""
    plain = {each: re.sub(r"\W+", "_", str(each)).strip("_")[:50] for each in students}
    uses = Counter(name.casefold() for name in plain.values())

    def unique(student: Student, name: str) -> str:
        if name and uses[name.casefold()] == 1:
            return name
        return f"{name}_{hashlib.sha256(repr(student).encode()).hexdigest()[:8]}"

    return {student: unique(student, name) for student, name in plain.items()}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(errors="replace"))


def _write_grades(book: Gradebook, out: Path) -> None:
    ids = [exercise.id for exercise in book.assignment.exercises]
    rows = [["student", *ids, "total", "id", "late", "unmarked", "notes"]]
    for result in book.results:
        points = [*(result.scores[each].points for each in ids), result.total]
        rows.append(
            [
                as_text(result.student.name),
                *map(as_number, points),
                as_text(result.student.id),
                "late" if result.late else "",
                str(result.unmarked),
                as_text(" ".join([*result.notes, *result.flags])),
            ]
        )
    path, table = out / "grades.csv", encoded(as_csv(rows))
    if path.exists() and (earlier := path.read_bytes()) != table:
        # It may hold the instructor's own edits, or another class.
        copies = (out / "earlier" / f"grades-{number}.csv" for number in count(1))
        with replacing(next(copy for copy in copies if not copy.exists())) as file:
            file.write(earlier)
    with replacing(path) as file:
        file.write(table)


def _gradescope(result: Result, exercises: Sequence[Exercise]) -> dict[str, object]:
    """Written answers with no mark are left to Gradescope's manual grading."""
    tests = [
        {
            "name": f"Exercise {exercise.id}: {exercise.title}",
            "score": score.points,
            "max_score": exercise.points,
            "output": "\n".join(filter(None, [score.message, score.example, score.comment])),
            "output_format": "text",
        }
        for exercise in exercises
        if (score := result.scores[exercise.id]).status == "marked" or not exercise.written
    ]
    return {
        "score": result.total,
        "output": "\n".join([*result.notes, *result.problems]),
        "output_format": "text",
        "visibility": "after_due_date",  # The feedback shows inputs that the grading uses.
        "tests": tests,
    }
