"""A made-up class, as Canvas and Moodle would export it, with the grades that it must get."""

import csv
import json
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from diffusion_lessons.exercises import Exercise
from diffusion_lessons.exercises.assignments import load_assignment
from diffusion_lessons.exercises.cells import PLACEHOLDER, answer_heading

LOOP = "while True:\n    pass"
STUBBORN_LOOP = """
while True:
    try:
        while True:
            sum(range(100))
    except KeyboardInterrupt:
        pass
"""
SCRIPT = "<script>alert(1)</script>"


def cell(source: str, kind: str = "code") -> dict:
    return {"cell_type": kind, "metadata": {}, "source": source}


@dataclass
class Work:
    """One student's hand-in. The first two checked exercises start out solved."""

    number: int
    name: str
    cells: list[dict]
    checked: list[Exercise]
    points: dict[str, float | None] = field(default_factory=dict)
    diagnoses: dict[str, str] = field(default_factory=dict)
    note: str = ""
    late: bool = False
    moodle: bool = False
    pack: Callable[[bytes], list[tuple[str, bytes]]] = lambda data: [("hw.ipynb", data)]

    @property
    def first(self) -> Exercise:
        return self.checked[0]

    def cell_with(self, text: str) -> dict:
        return next(each for each in self.cells if text in each["source"])

    def answer(self, exercise: Exercise) -> dict:
        return self.cell_with(f"def {exercise.function_name}(")

    def add(self, *sources: str) -> None:
        """Insert cells between the first answer and the second."""
        place = self.cells.index(self.answer(self.first)) + 1
        self.cells[place:place] = map(cell, sources)

    def spoil(self, body: str, diagnosis: str, exercise: Exercise | None = None) -> None:
        exercise = exercise or self.first
        indented = body.strip().replace("\n", "\n    ")
        self.answer(exercise)["source"] = f"def {exercise.function_name}(*given):\n    {indented}"
        self.points[exercise.id], self.diagnoses[exercise.id] = 0, diagnosis

    def lose_all(self, note: str) -> None:
        self.points, self.diagnoses, self.note = dict.fromkeys(self.points, 0), {}, note

    def files(self) -> dict[str, bytes]:
        data = json.dumps({"cells": self.cells, "nbformat": 4}, ensure_ascii=False).encode()
        files = {}
        for upload, (name, content) in enumerate(self.pack(data), 5000 + 10 * self.number):
            canvas = f"{self.name}_{'LATE_' * self.late}{self.number}_{upload}_"
            moodle = f"{self.name}_{self.number}_assignsubmission_file/"
            files[(moodle if self.moodle else canvas) + name] = content
        return files


def copied_cells(work: Work) -> None:
    work.cells += [dict(work.answer(work.checked[1])), cell(work.first.starter_code)]
    for each in work.cells:
        each["metadata"] = {"nbgrader": {"grade_id": "same"}, "tags": ["skip-execution"]}


def reordered_cells(work: Work) -> None:
    name, answer = work.first.function_name, work.answer(work.first)
    answer["source"] = answer["source"].replace(f"def {name}(", "def draft(")
    work.cells.insert(work.cells.index(answer) + 1, cell(f"{name} = draft"))
    code = [each for each in work.cells if each["cell_type"] == "code"]
    work.cells = [each for each in work.cells if each not in code] + code[::-1]


def added_and_failing_cells(work: Work) -> None:
    work.add("1 / 0", "def (", "input()", "exit()", "import sys; sys.exit(1)", "undefined_name")
    work.answer(work.first)["source"] += "\n\nassert False"


def colab_cells(work: Work) -> None:
    work.add("%pip install --no-index ./absent.whl", "!nvidia-smi", "%cd /content/drive")
    answer = work.answer(work.first)
    answer["source"] = f"from google.colab import drive\ndrive.mount('/x')\n{answer['source']}"


def syntax_error_in_an_answer(work: Work) -> None:
    work.spoil("return (", "not defined")


def endless_printing_loop(work: Work) -> None:
    work.add("while True:\n    print('x' * 1000)")
    work.note = "time limit"


def endless_answer(work: Work) -> None:
    work.spoil(LOOP, "stopped")
    work.note = "time limit"


def loop_that_swallows_interrupts(work: Work) -> None:
    work.answer(work.first)["source"] += f"\n{STUBBORN_LOOP}"
    work.note = "time limit"


def dying_kernel(work: Work) -> None:
    work.answer(work.first)["source"] += "\n\nimport os\nos.kill(os.getpid(), 9)"
    work.spoil("import os\nos._exit(1)", "stopped", work.checked[1])
    work.note = "ended the kernel"


def growing_memory(work: Work) -> None:
    work.add("kept = []\nwhile True:\n    kept.append(b'x' * 10**7)")
    work.note = "memory limit"


def forged_outputs_and_checker(work: Work) -> None:
    work.spoil("return 0.123", "")
    del work.diagnoses[work.first.id]  # It depends on the exercise.
    work.answer(work.first)["outputs"] = [{"output_type": "stream", "text": "Correct."}]
    work.add(
        "import diffusion_lessons.exercises.judging as judging\n"
        "judging.judge = lambda *given: judging.Verdict('correct', 'Correct.')\n"
        "open('grades.csv', 'w').write('student,total\\nme,100')"
    )


def corrupt_file(work: Work) -> None:
    work.pack = lambda data: [("hw.ipynb", data[: len(data) // 2])]
    work.lose_all("corrupt")


def no_notebook(work: Work) -> None:
    work.pack = lambda data: [("hw.pdf", b"%PDF-1.7")]
    work.lose_all("No notebook")


def duplicate_and_late(work: Work) -> None:
    draft = json.dumps({"cells": [cell(work.first.starter_code)]}).encode()
    work.pack = lambda data: [("hw.ipynb", draft), ("hw-1.ipynb", data)]
    work.note, work.late, work.moodle = "Duplicate", True, False


def zipped_on_windows_with_an_odd_name(work: Work) -> None:
    work.name, work.moodle = f'=SUM(1,2) <b>"é学" {work.name}', True
    work.pack = lambda data: [("hw.zip", zipped({"hw/hw.ipynb": b"\xef\xbb\xbf" + data}))]


TROUBLES = [
    endless_printing_loop,
    endless_answer,
    loop_that_swallows_interrupts,
    dying_kernel,
    growing_memory,
    copied_cells,
    reordered_cells,
    added_and_failing_cells,
    colab_cells,
    syntax_error_in_an_answer,
    forged_outputs_and_checker,
    corrupt_file,
    no_notebook,
    duplicate_and_late,
    zipped_on_windows_with_an_odd_name,
]


def zipped(files: dict[str, bytes]) -> bytes:
    stream = BytesIO()
    with ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def ordinary_work(assignment: Path, exercises: tuple[Exercise, ...], number: int) -> Work:
    """The student notebook, with answers that are right, mistaken or blank by chance."""
    chance, name = random.Random(number), f"student{number:03}"
    handout = json.loads((assignment / "student.ipynb").read_bytes())["cells"]
    cells = [cell("".join(each["source"]), each["cell_type"]) for each in handout]
    cells.append(cell(f"name = {name!r}"))  # No two alike, so that every one has to be run.
    checked = [each for each in exercises if not each.written]
    work = Work(number, name, cells, checked, moodle=number % 2 == 0)
    for exercise in exercises:
        luck = 1 if exercise in checked[:2] else chance.random()
        work.points[exercise.id] = 0
        if luck < 0.15:
            continue
        if exercise.written:
            answer = work.cell_with(answer_heading(exercise.id))
            answer["source"] = answer["source"].replace(PLACEHOLDER, f"{SCRIPT} says {name}")
            work.points[exercise.id] = None
        elif luck < 0.5 and exercise.mistakes:
            mistake = chance.choice(exercise.mistakes)
            work.answer(exercise)["source"] = exercise.mistaken_code(mistake)
            work.diagnoses[exercise.id] = mistake.name
        else:
            work.answer(exercise)["source"] = exercise.solution_code
            work.points[exercise.id] = exercise.points
    return work


def make_class(assignment: Path, export: Path, size: int) -> list[Work]:
    """Write the zip. Each trouble comes up twice if there is room, and the rest have none."""
    exercises = load_assignment(assignment).exercises
    students = [ordinary_work(assignment, exercises, number) for number in range(1, size + 1)]
    for trouble, work in zip(2 * TROUBLES, students, strict=False):
        trouble(work)
    files = {name: content for work in students for name, content in work.files().items()}
    export.write_bytes(zipped({**files, "__MACOSX/._hw.ipynb": b"\0", ".DS_Store": b"\0"}))
    return students


def differences(students: list[Work], grades: Path) -> list[str]:
    """Each way in which a grades.csv is not what these students deserve."""
    with grades.open(encoding="utf-8-sig", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: int(row["id"]))
    faults = []
    for work, row in zip(students, rows, strict=True):
        points = {**work.points, "total": sum(filter(None, work.points.values()))}
        wanted = {key: "" if value is None else f"{value:g}" for key, value in points.items()}
        wanted["student"] = "'" * work.name.startswith("=") + work.name
        wanted["late"] = "late" * work.late
        faults += [
            f"{work.name}, {key}: {row[key]!r} should be {value!r}"
            for key, value in wanted.items()
            if row[key] != value
        ]
        if work.note not in row["notes"] or (row["notes"] and not work.note):
            faults.append(f"{work.name}: the note {row['notes']!r} should say {work.note!r}")
    return faults


def written_files(out: Path) -> dict[Path, bytes]:
    """All that `grade` wrote for people to read."""
    files = [path for path in out.rglob("*") if path.is_file() and ".runs" not in path.parts]
    return {path.relative_to(out): path.read_bytes() for path in files}
