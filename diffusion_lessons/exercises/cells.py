"""The cells of an assignment's two notebooks, with the metadata that nbgrader reads."""

from typing import Any

from . import markdown
from .catalogue import exercise_ids
from .exercise import Exercise
from .keys import make_key

Cell = dict[str, Any]
PLACEHOLDER = "YOUR ANSWER HERE"
PRACTICE_SEED = 0


def answer_heading(exercise_id: str) -> str:
    """The line by which a written answer is found."""
    return f"**Answer to Exercise {exercise_id}.**"


def cell(kind: str, name: str, source: str, **metadata: Any) -> Cell:
    """A "code" or "markdown" cell, as a notebook's file stores it."""
    unrun: Cell = {"execution_count": None, "outputs": []} if kind == "code" else {}
    lines = source.splitlines(keepends=True)
    name = name.replace(".", "_")
    return {"cell_type": kind, "id": name, "metadata": metadata, "source": lines, **unrun}


def graded_cell(
    kind: str, name: str, source: str, *, solution: bool = False, points: float | None = None
) -> Cell:
    """A cell that nbgrader treats as an answer, as a test if it has only points, or as fixed."""
    made = cell(kind, name, source)
    made["metadata"]["nbgrader"] = {
        "schema_version": 3,
        "grade_id": made["id"],
        "solution": solution,
        "locked": not solution,
        "task": False,
        "grade": points is not None,
    } | ({} if points is None else {"points": points})
    return made


def check_call(exercise: Exercise, seed: int | None = None) -> str:
    """The code that checks an answer. It carries a key if the book lacks the exercise."""
    arguments = f'"{exercise.id}", {exercise.function_name}'
    if exercise.id in exercise_ids():
        return f"dl.check({arguments}{'' if seed is None else f', seed={seed}'})"
    key = make_key(exercise, PRACTICE_SEED if seed is None else seed)
    return f'dl.check(\n    {arguments},\n    key="{key.packed()}",\n)'


def student_cells(exercise: Exercise) -> list[Cell]:
    """The question, a place for the answer, and the check."""
    question = markdown.statement(exercise)
    if exercise.written:
        return _cells(exercise, question, PLACEHOLDER)
    return _cells(exercise, question, exercise.starter_code, check_call(exercise))


def solution_cells(exercise: Exercise, seed: int) -> list[Cell]:
    """The same cells, with all that students must not get between nbgrader's markers."""
    question = markdown.statement(exercise)
    if exercise.written:
        text = markdown.written_solution(exercise)
        return _cells(
            exercise, question, f"<!-- BEGIN SOLUTION -->\n\n{text}\n\n<!-- END SOLUTION -->"
        )
    if exercise.bug:  # nbgrader can only leave a blank, so the faulty code joins the question.
        question += f"\n\n{markdown.code_block(exercise.starter_code)}"
    hidden = f"### BEGIN HIDDEN TESTS\nassert {check_call(exercise, seed)}\n### END HIDDEN TESTS"
    return _cells(exercise, question, exercise.marked_code, f"{check_call(exercise)}\n{hidden}")


def _cells(exercise: Exercise, question: str, answer: str, check: str = "") -> list[Cell]:
    name, points = f"ex-{exercise.id}", exercise.points
    asked = graded_cell("markdown", f"{name}-question", question)
    if exercise.written:
        answer = f"{answer_heading(exercise.id)}\n\n{answer}"
        return [
            asked,
            graded_cell("markdown", f"{name}-answer", answer, solution=True, points=points),
        ]
    return [
        asked,
        graded_cell("code", f"{name}-answer", answer, solution=True),
        graded_cell("code", f"{name}-check", check, points=points),
    ]
