import json
import shutil

import pytest
from typer.testing import CliRunner

import diffusion_lessons as dl
from benchmarks.made_up_class import cell
from diffusion_lessons.cli import app
from diffusion_lessons.exercises.assignments import load_assignment
from diffusion_lessons.exercises.catalogue import exercise_ids
from diffusion_lessons.exercises.grading.execution import Run, Runner
from diffusion_lessons.exercises.grading.notebooks import Cell
from diffusion_lessons.exercises.grading.results import verdict_on
from diffusion_lessons.exercises.grading.sandbox import Ending, Sandbox
from diffusion_lessons.exercises.keys import make_key


def test_the_whole_books_solutions_earn_every_point_and_its_starters_none(bubblewrap, tmp_path):
    made = dl.assign(tmp_path / "hw", exercises=exercise_ids())
    (tmp_path / "class").mkdir()
    for name, source in [("blank", "student"), ("copy", "solution"), ("solved", "solution")]:
        shutil.copy(tmp_path / "hw" / f"{source}.ipynb", tmp_path / "class" / f"{name}.ipynb")
    blank, copy, solved = dl.grade(tmp_path / "hw", tmp_path / "class", tmp_path / "out").results

    assert {score.status for score in blank.scores.values()} == {"not attempted"}
    assert solved.total == sum(each.points for each in made.exercises if not each.written)
    assert solved.unmarked == sum(each.written for each in made.exercises)
    assert solved.notes == solved.problems == blank.notes == blank.problems == []
    assert blank.flags == ["Nothing was attempted: this may be the wrong file."]
    assert copy.flags == ["The same file came from solved."]
    assert "solved" not in (tmp_path / "out/feedback/copy.html").read_text().split("<h2>")[0]


def test_the_command_without_a_sandbox_on_a_renamed_answer(assignment, tmp_path):
    first = load_assignment(assignment).exercises[0]
    renamed = first.solution_code.replace(first.function_name, "mine")
    sources = [first.starter_code, renamed, "from diffusion_lessons import check"]
    cells = [*map(cell, sources), cell(f"check({first.id!r}, mine)")]
    (tmp_path / "student001.ipynb").write_text(json.dumps({"cells": cells}))
    paths = [assignment, tmp_path / "student001.ipynb", "--out", tmp_path / "out"]
    ran = CliRunner().invoke(app, ["grade", *map(str, paths), "--sandbox", "none"])
    assert "Students graded: 1" in ran.output
    assert (tmp_path / "out/grades.csv").read_text().splitlines()[1].startswith("student001,1,0,")


def test_a_checked_answer_counts_after_its_name_is_reused(bubblewrap, assignment, tmp_path):
    loaded = load_assignment(assignment)
    own = loaded.exercises[-1]
    later = "import diffusion_lessons as dl\ndl.check('half_life', half_life)\nhalf_life = 6.6"
    run = Runner(loaded, Sandbox(), 20, tmp_path).run(
        [Cell(True, own.solution_code), Cell(True, later)]
    )
    assert verdict_on(own, make_key(own, loaded.seed), run)


def test_sleeping_and_many_endless_statements_leave_time_for_the_answers(
    bubblewrap, assignment, tmp_path
):
    loaded = load_assignment(assignment)
    first = loaded.exercises[0]
    sources = [first.solution_code, "import time; time.sleep(1000)", "while True: pass\n" * 4]
    run = Runner(loaded, Sandbox(), 1, tmp_path).run([Cell(True, each) for each in sources])
    assert list(run.stopped) == ["cell 2/0", *(f"cell 3/{index}" for index in range(4))]
    assert verdict_on(first, make_key(first, loaded.seed), run)


def test_an_exercise_that_needs_an_outside_file_stops_the_grading(
    bubblewrap, own_exercise, tmp_path
):
    (tmp_path / "half.txt").write_text("0.5")
    outside = f"math.log(float(open({str(tmp_path / 'half.txt')!r}).read()))"
    (tmp_path / "own.py").write_text(own_exercise.read_text().replace("math.log(0.5)", outside))
    dl.assign(tmp_path / "hw", exercises=[tmp_path / "own.py"])
    with pytest.raises(ValueError, match=r"(?s)own fails in the sandbox.*FileNotFoundError"):
        dl.grade(tmp_path / "hw", tmp_path / "hw/student.ipynb", tmp_path / "out")
    assert not (tmp_path / "out/grades.csv").exists()


@pytest.mark.parametrize(
    "reply",
    ["Correct.", "[" * 100_000, '{"status": "correct"}', '{"outcomes": [], "calls": []}', "1"],
    ids=range(5),
)
def test_a_made_up_reply_earns_nothing(assignment, reply):
    first = load_assignment(assignment).exercises[0]
    assert not verdict_on(first, make_key(first, 1), Run({f"answer {first.id}": reply}))


@pytest.mark.parametrize(
    ("output", "exceeded", "failure"),
    [
        (b"\xff\n[]\n", None, "did not start"),
        (b'{"event": "ready"}\n{"event": {}, "step": 3}', None, "too many times"),
        (b'{"event": "ready"}', "time", "ran out of time"),
    ],
)
def test_a_run_that_never_finishes_is_given_up_and_not_kept(
    assignment, tmp_path, monkeypatch, output, exceeded, failure
):
    monkeypatch.setattr(Sandbox, "run", lambda *given: Ending(output, "", exceeded))
    assert failure in Runner(load_assignment(assignment), Sandbox(), 1, tmp_path).run([]).failure
    assert not list(tmp_path.iterdir())


def test_bad_arguments_and_a_missing_sandbox_write_nothing(assignment, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match="above 0"):
        dl.grade(assignment, tmp_path, tmp_path / "out", cell_seconds=0)
    with pytest.raises(ValueError, match="folder of their own"):
        dl.grade(assignment, tmp_path, tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OSError, match="--sandbox none"):
        dl.grade(assignment, assignment / "student.ipynb", tmp_path / "out")
    assert not list(tmp_path.iterdir())
