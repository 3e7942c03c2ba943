from types import SimpleNamespace

import pytest

from diffusion_lessons.exercises.grading.marks import Marks
from diffusion_lessons.exercises.grading.reports import file_names
from diffusion_lessons.exercises.grading.results import Result, Score
from diffusion_lessons.exercises.grading.spreadsheets import as_text
from diffusion_lessons.exercises.grading.submissions import Student

EXERCISES = [SimpleNamespace(id="2.1", points=1), SimpleNamespace(id="2.10", points=2)]


def result(name="=étudiant", id="", text="Because."):
    scores = {"2.1": Score(0, "wrong"), "2.10": Score(None, "written", text=text)}
    return Result(Student(name, id), False, "hw.ipynb", scores, [], [])


def regrade(path, *results):
    marks = Marks(path, EXERCISES)
    warnings = marks.apply(results)
    marks.add_rows(results)
    return warnings


def edit(path, change):
    path.write_bytes(change(path.read_bytes().decode("utf-8-sig")).encode())


@pytest.fixture
def sheet(tmp_path):
    """With one answer, marked 1.5."""
    path = tmp_path / "marks.csv"
    regrade(path, result())
    edit(path, lambda text: text.replace(",,\r\n", ",1.5,Nearly\r\n"))
    return path


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\r\n", "\n").strip(),
        lambda text: text.replace(",", ";").replace("1.5", "1,5"),
        lambda text: text.replace(",", "\t").replace("'", ""),
        lambda text: text.replace("student", "Student ") + ",,,,,,\r\n\r\n",
        lambda text: "".join(f"mine,{line}\r\n" for line in text.splitlines()),
    ],
)
def test_marks_survive_a_spreadsheet_and_a_new_student(sheet, saved):
    edit(sheet, saved)
    before = sheet.read_bytes().decode("utf-8-sig")
    for _ in range(2):
        marked, new = result(), result("student002", "007")
        assert regrade(sheet, marked, new) == []
        assert (marked.total, marked.scores["2.10"].comment, new.unmarked) == (1.5, "Nearly", 1)
    after = sheet.read_bytes().decode("utf-8-sig")
    assert after.startswith(before) and after.count("student002") == 1


def test_a_changed_answer_is_marked_anew(sheet):
    changed = result(text="On second thoughts.")
    [warning] = regrade(sheet, changed)
    assert "row 2" in warning and "changed" in warning
    assert changed.unmarked == 1
    assert [row.points for row in Marks(sheet, EXERCISES).rows] == [1.5, None]


def test_a_row_can_overrule_the_checker_and_a_stray_row_is_reported(sheet):
    edit(sheet, lambda text: text + "=étudiant,,2.1,,,1\r\nnobody,,2.1,,,1\r\n")
    marked = result()
    [warning] = regrade(sheet, marked)
    assert marked.total == 2.5 and "row 4" in warning


def test_namesakes_get_their_own_marks(sheet):
    edit(sheet, lambda text: text + "twin,2,2.10,,,2\r\n")
    twins = result("twin", "1"), result("twin", "2")
    regrade(sheet, *twins)
    assert [twin.total for twin in twins] == [0, 2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace("1.5", "3"), "row 2.*from 0 to 2"),
        (lambda text: text.replace("1.5", "1/2"), "row 2.*'1/2'"),
        (lambda text: text.replace("1.5", "nan"), "row 2"),
        (lambda text: text.replace("1.5", "1,5"), "too many cells"),
        (lambda text: text.replace("mark", "grade"), "lacks: mark"),
        (lambda text: text.replace("Nearly", '"Nearly'), "cannot be read"),
        (lambda text: text + "=étudiant,,2.10,,,1", "row 2 and .*row 3"),
    ],
)
def test_a_slip_is_named_and_the_file_is_left_alone(sheet, change, message):
    edit(sheet, change)
    before = sheet.read_bytes()
    with pytest.raises(ValueError, match=message):
        regrade(sheet, result(), result("student002"))
    assert sheet.read_bytes() == before


def test_another_encoding_is_refused(sheet):
    sheet.write_bytes(sheet.read_text().encode("cp1252"))
    with pytest.raises(ValueError, match="CSV UTF-8"):
        regrade(sheet, result())


@pytest.mark.parametrize("text", ["=1+1", " +1", "-2", "@a", "007", "1e5", "1/2", "TRUE", "1" * 17])
def test_what_a_spreadsheet_would_alter_is_quoted(text):
    assert as_text(text) == f"'{text}"


def test_ordinary_names_are_unchanged_and_a_semicolon_starts_no_formula():
    names = ["student-001", "O'Student, É.", "4711", "1st group", ""]
    assert list(map(as_text, names)) == names
    assert as_text("a;=1+1") == "a;'=1+1"


def test_each_student_gets_a_safe_file_of_their_own():
    students = [Student(name) for name in ["a b", "a_b", "A B", "../..", "", "学" * 200]]
    names = list(file_names(students).values())
    assert len({name.casefold() for name in names}) == len(students)
    assert all(name.replace("_", "").isalnum() and len(name.encode()) < 250 for name in names)
