"""A student's result: the judgement, made outside the sandbox, of what the notebook sent back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..exercise import Exercise
from ..judging import Verdict, judge
from ..keys import Key
from ..running import BLANK_ERROR, Attempt
from .execution import Run, answer_step
from .notebooks import Cell
from .submissions import Student, Submission
from .written import written_answers

MOST_PROBLEMS = 20


@dataclass
class Score:
    """One exercise of one student. `points` is None until a person has marked a written answer."""

    points: float | None
    status: str
    message: str = ""
    diagnosis: str = ""
    example: str = ""
    text: str = ""
    comment: str = ""


@dataclass
class Result:
    """One row of the gradebook. The student sees `notes` and `problems`, but not `flags`."""

    student: Student
    late: bool
    file: str
    scores: dict[str, Score]
    notes: list[str]
    problems: list[str]
    flags: list[str] = field(default_factory=list)

    @property
    def total(self) -> float:
        return sum(score.points or 0 for score in self.scores.values())

    @property
    def unmarked(self) -> int:
        return sum(score.points is None for score in self.scores.values())


def assess(
    submission: Submission,
    run: Run,
    exercises: Sequence[Exercise],
    keys: Mapping[str, Key],
    handout: Sequence[Cell],
) -> Result:
    texts = written_answers(submission.cells, handout)
    scores = {}
    for exercise in exercises:
        if not submission.cells:
            scores[exercise.id] = Score(0, "not attempted", "There was no notebook to grade.")
        elif exercise.written:
            scores[exercise.id] = _written_score(texts.get(exercise.id))
        else:
            verdict = verdict_on(exercise, keys[exercise.id], run)
            points = exercise.points if verdict else 0
            scores[exercise.id] = Score(points, **vars(verdict))
    stops = [f"{_place(step)} {cause}." for step, cause in run.stopped.items()][:MOST_PROBLEMS]
    notes = [*submission.notes, *dict.fromkeys(stops), *filter(None, [run.failure])]
    untouched = submission.cells and all(each.status == "not attempted" for each in scores.values())
    flags = ["Nothing was attempted: this may be the wrong file."] if untouched else []
    return Result(
        submission.student, submission.late, submission.file, scores, notes, _problems(run), flags
    )


def verdict_on(exercise: Exercise, key: Key, run: Run) -> Verdict:
    step, name = answer_step(exercise), exercise.function_name
    if step in run.stopped:
        return Verdict("wrong", f"`{name}` {run.stopped[step]}.", "stopped")
    if step in run.errors:
        return Verdict("wrong", f"`{name}` could not be run.", "error", run.errors[step])
    if step not in run.answers:
        return Verdict("wrong", f"The notebook was stopped before `{name}` was tried.", "stopped")
    if not run.answers[step]:
        message = f"There is no function `{name}`. Its cell is missing, or has an error."
        return Verdict("wrong", message, "not defined")
    try:
        return judge(key, Attempt.from_json(run.answers[step]))
    except (ValueError, TypeError, RuntimeError):
        return Verdict("wrong", f"The results of `{name}` could not be read.", "unreadable")


def _written_score(text: str | None) -> Score:
    if text is None:
        return Score(None, "not found", "This answer's heading is not in the notebook.")
    if not text:
        return Score(0, "not attempted", "Not attempted.")
    return Score(None, "written", text=text)


def _place(step: str) -> str:
    kind, _, name = step.partition("/")[0].partition(" ")
    return f"{'Exercise' if kind == 'answer' else 'Cell'} {name}"


def _problems(run: Run) -> list[str]:
    """The first error in each cell. The others mostly follow from it."""
    first: dict[str, str] = {}
    for step, error in run.errors.items():
        if step.startswith("cell") and error != BLANK_ERROR:
            first.setdefault(_place(step), error)
    return [f"{place}: {error}" for place, error in first.items()][:MOST_PROBLEMS]
