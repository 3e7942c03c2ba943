"""One made-up student for each trouble, graded for real."""

import json
import shutil
from types import SimpleNamespace

import pytest

import diffusion_lessons as dl
from benchmarks.made_up_class import (
    SCRIPT,
    TROUBLES,
    differences,
    make_class,
    written_files,
    zipped,
)
from diffusion_lessons.exercises.grading.sandbox import Sandbox

LIMITS = {"cell_seconds": 2, "memory_gb": 1}


@pytest.fixture(scope="module")
def course(bubblewrap, assignment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    export, out = folder / "class.zip", folder / "grades"
    students = make_class(assignment, export, len(TROUBLES))
    book = dl.grade(assignment, export, out, **LIMITS)
    results = {int(result.student.id): result for result in book.results}
    return SimpleNamespace(export=export, out=out, students=students, book=book, results=results)


def test_every_grade_and_note_is_as_expected(course):
    assert differences(course.students, course.out / "grades.csv") == []


def test_each_mistake_is_named_and_counted(course):
    for work in course.students:
        scores = course.results[work.number].scores
        assert {id: scores[id].diagnosis for id in work.diagnoses} == work.diagnoses
    commonest = course.book.common_mistakes()[0]
    made = [work.diagnoses.get(commonest.exercise.id) for work in course.students]
    assert made.count(commonest.diagnosis) == commonest.students > 1
    assert commonest.diagnosis in (course.out / "summary.html").read_text()


def test_what_students_wrote_stays_text(course):
    pages = [path.read_text() for path in course.out.rglob("*.html")]
    assert len(pages) == len(TROUBLES) + 2
    assert not any(SCRIPT in page or "<b>" in page for page in pages)
    assert "&lt;script&gt;" in (course.out / "marking.html").read_text()


def test_gradescope_gets_the_same_points(course):
    work = course.students[1]
    results = json.loads((course.out / "gradescope/student002_2/results.json").read_text())
    points = [work.points[exercise.id] for exercise in work.checked]
    assert [test["score"] for test in results["tests"]] == points
    assert results["score"] == sum(points)
    assert "time limit" in results["tests"][0]["output"]


def test_a_fresh_grading_writes_the_same_feedback(course, assignment, tmp_path):
    files = course.students[7].files() | course.students[10].files()
    (tmp_path / "some.zip").write_bytes(zipped(files))
    dl.grade(assignment, tmp_path / "some.zip", tmp_path / "grades", **LIMITS)
    again = written_files(tmp_path / "grades" / "feedback")
    assert len(again) == 2
    assert again.items() <= written_files(course.out / "feedback").items()


def test_marks_reach_the_totals_without_running_anything_again(
    course, assignment, tmp_path, monkeypatch
):
    out = tmp_path / "grades"
    shutil.copytree(course.out, out)
    marks = (out / "marks.csv").read_bytes().replace(b",,\r\n", b",0.5,Half way\r\n")
    (out / "marks.csv").write_bytes(marks)
    monkeypatch.setattr(Sandbox, "verify", lambda self: None)
    monkeypatch.setattr(Sandbox, "run", None)
    book = dl.grade(assignment, course.export, out, **LIMITS)

    assert "to mark" in str(course.book) and "to mark" not in str(book)
    for before, after in zip(course.book.results, book.results, strict=True):
        assert after.total == before.total + 0.5 * before.unmarked
    assert (out / "marks.csv").read_bytes() == marks
    assert (out / "earlier/grades-1.csv").read_bytes() == (course.out / "grades.csv").read_bytes()
    assert any("Half way" in path.read_text() for path in (out / "feedback").iterdir())
