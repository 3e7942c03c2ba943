import json
from pathlib import Path

import pytest

from diffusion_lessons.exercises.cells import PLACEHOLDER, answer_heading
from diffusion_lessons.exercises.grading.notebooks import Cell, read_cells
from diffusion_lessons.exercises.grading.written import written_answers

QUESTION, NEXT = (f"> **Exercise {id} (Explain, 5 min).** Why?\n>\n> $$" for id in ("2.1", "2.10"))
HEADING = answer_heading("2.1")
BLANK = f"{HEADING}\n\n{PLACEHOLDER}"


def text(*sources):
    return [Cell(False, source) for source in sources]


HANDOUT = text("# Title", QUESTION, BLANK, NEXT)


@pytest.mark.parametrize(
    "cells",
    [
        text(QUESTION, f"{HEADING}\n\nBecause.", NEXT, "Another."),
        text(QUESTION, f"{BLANK}\nBecause."),
        text(QUESTION, BLANK, "Because.", "# Title"),
        text(QUESTION, "Because.", NEXT),
        text(f"{QUESTION}\nBecause.", BLANK),
        text(NEXT, "## answer to exercise 2.1: Because."),
        text(f"{HEADING} Because.", f"{HEADING} Because.", BLANK),
        text(f"{answer_heading('2.10')} Another.\n{HEADING} Because."),
        [*text(QUESTION), Cell(True, f"{HEADING}\nBecause."), Cell(True, "x = 1")],
    ],
)
def test_an_answer_is_found_wherever_it_was_typed(cells):
    assert written_answers(cells, HANDOUT)["2.1"] == "Because."


def test_several_cells_and_comments_make_one_answer():
    cells = [*text(f"{HEADING}\n$$\nx\n$$", "Exercise 2.10 agrees."), Cell(True, "# So there.")]
    assert written_answers(cells, HANDOUT)["2.1"] == (
        "$$\nx\n$$\n\nExercise 2.10 agrees.\n\n# So there."
    )


def test_a_blank_answer_differs_from_one_that_cannot_be_found():
    assert written_answers(text(QUESTION, BLANK), HANDOUT) == {"2.1": ""}
    assert written_answers(text("Because."), HANDOUT) == {}


def test_a_stored_handout_has_only_blank_answers():
    stored = Path(__file__).parents[1] / "fixtures" / "assignment-v1" / "student.ipynb"
    cells = read_cells(stored.read_bytes())
    assert set(written_answers(cells, cells).values()) == {""}


def test_a_pasted_photograph_leaves_the_notebook_readable_and_is_pointed_to():
    def answer(picture):
        source = f"{HEADING}\n![proof](data:image/jpeg;base64,{picture * 500_000}) So there."
        notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": source}]})
        return written_answers(read_cells(notebook.encode()), HANDOUT)["2.1"]

    assert answer("Ab+/").endswith("open the notebook to see it) So there.")
    assert answer("Ab+/") != answer("Cd+/")
