"""The results of a whole class, and what they show."""

from collections import Counter
from dataclasses import dataclass

from ..assignments import Assignment
from ..exercise import Exercise
from .results import Result


@dataclass(frozen=True)
class CommonMistake:
    exercise: Exercise
    diagnosis: str
    students: int

    @property
    def message(self) -> str:
        """Empty for a general diagnosis, whose message differs from student to student."""
        known = {mistake.name: mistake.message for mistake in self.exercise.mistakes}
        return known.get(self.diagnosis, "")


@dataclass(frozen=True)
class Gradebook:
    """What `grade` found. Printing it gives a few lines for the instructor."""

    assignment: Assignment
    results: list[Result]
    warnings: list[str]

    @property
    def out_of(self) -> float:
        return sum(exercise.points for exercise in self.assignment.exercises)

    @property
    def flagged(self) -> list[Result]:
        return [result for result in self.results if result.notes or result.flags]

    def count(self, exercise: Exercise, status: str) -> int:
        return sum(result.scores[exercise.id].status == status for result in self.results)

    def mean(self, exercise: Exercise) -> float | None:
        points = [result.scores[exercise.id].points for result in self.results]
        return None if None in points else sum(filter(None, points)) / len(points)

    def common_mistakes(self) -> list[CommonMistake]:
        """The commonest first."""
        mistakes = [
            CommonMistake(exercise, diagnosis, students)
            for exercise in self.assignment.exercises
            for diagnosis, students in Counter(
                result.scores[exercise.id].diagnosis for result in self.results
            ).items()
            if diagnosis
        ]
        return sorted(mistakes, key=lambda mistake: -mistake.students)

    def __str__(self) -> str:
        lines = [f"Students graded: {len(self.results)}. See grades.csv and summary.html."]
        if self.flagged:
            lines.append(f"Rows with a note for you to read: {len(self.flagged)}.")
        if unmarked := sum(result.unmarked for result in self.results):
            lines.append(
                f"Written answers to mark: {unmarked}. Read marking.html, fill in marks.csv, "
                "and grade again. Until then the totals leave them out."
            )
        return "\n".join([*lines, *self.warnings])
