"""From a class's export to its grades."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
from tqdm import tqdm

from ..assignments import load_assignment
from ..exercise import Exercise
from ..keys import Key, make_key
from .execution import Run, Runner
from .gradebook import Gradebook
from .marks import Marks
from .notebooks import Cell, read_cells
from .reports import write_reports
from .results import Result, assess, verdict_on
from .sandbox import Sandbox
from .submissions import Submission, read_submissions


def grade(
    assignment: str | Path,
    submissions: str | Path,
    out: str | Path,
    *,
    sandbox: str = "bubblewrap",
    cell_seconds: float = 20,
    memory_gb: float = 2,
    jobs: int | None = None,
    progress_bar: bool = False,
) -> Gradebook:
    """Grade a folder, a zip or one notebook, and write the grades and the feedback to `out`.

    `assignment` is a folder that `assign` wrote. Marks entered in `out`/marks.csv are kept, and
    a second call adds them to the totals without running the notebooks again.
    """
    if not (cell_seconds > 0 and 0 < memory_gb < 1e6 and (jobs is None or jobs > 0)):
        raise ValueError("the time limit, the memory limit and the number of jobs must be above 0")
    folder, export, out = Path(assignment), Path(submissions), Path(out)
    if out.resolve() == export.resolve():
        raise ValueError("write the grades to a folder of their own, not among the submissions")
    loaded = load_assignment(folder)
    exercises, handout = loaded.exercises, _handout(folder)
    walls = Sandbox(sandbox, memory_gb, private=(folder, export, out))
    walls.verify()
    Marks(out / "marks.csv", exercises)  # A slip in it is better found before the long part.
    handed_in = read_submissions(export, partial(_mentions, exercises), ignored=(folder, out))

    keys = {each.id: make_key(each, loaded.seed) for each in exercises if not each.written}
    runner = Runner(loaded, walls, cell_seconds, cache=out / ".runs")
    _try_solutions(runner, keys)

    def run(submission: Submission) -> Run:
        return runner.run(submission.cells) if submission.cells and keys else Run()

    with ThreadPoolExecutor(jobs or _default_jobs(memory_gb)) as pool:
        try:
            runs = tqdm(
                pool.map(run, handed_in), "Grading", len(handed_in), disable=not progress_bar
            )
            pairs = zip(runs, handed_in, strict=True)
            results = [assess(each, ran, exercises, keys, handout) for ran, each in pairs]
        finally:
            walls.cancelled.set()  # So that Ctrl-C does not wait for the rest of the class.
            pool.shutdown(cancel_futures=True)

    _flag_identical_files(handed_in, results)
    marks = Marks(out / "marks.csv", exercises)
    book = Gradebook(loaded, results, warnings=marks.apply(results))
    marks.add_rows(results)
    write_reports(book, out)
    return book


def _handout(folder: Path) -> tuple[Cell, ...]:
    path = folder / "student.ipynb"
    try:
        return read_cells(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} {error}") from None


def _mentions(exercises: Sequence[Exercise], cells: Sequence[Cell]) -> bool:
    signs = [each.function_name or f"Exercise {each.id}" for each in exercises]
    return any(sign in cell.source for cell in cells for sign in signs)


def _try_solutions(runner: Runner, keys: Mapping[str, Key]) -> None:
    """A fault in the set-up must stop the grading, not give the whole class 0."""
    checked = [each for each in runner.assignment.exercises if not each.written]
    run = runner.run([Cell(True, each.solution_code) for each in checked])
    if run.failure:
        raise OSError(f"notebooks cannot be run in the sandbox. {run.failure}")
    for exercise in checked:
        if not (verdict := verdict_on(exercise, keys[exercise.id], run)):
            causes = "\n".join([str(verdict), *run.errors.values()])
            raise ValueError(
                f"the solution of Exercise {exercise.id} fails in the sandbox, so nothing was "
                f"graded. It may need higher limits, or a file that is outside.\n{causes}"
            )


def _default_jobs(memory_gb: float) -> int:
    fit_in_memory = int(psutil.virtual_memory().total / 1e9 / (memory_gb + 1))
    return max(1, min(psutil.cpu_count() or 1, fit_in_memory))


def _flag_identical_files(submissions: Sequence[Submission], results: Sequence[Result]) -> None:
    groups = defaultdict(list)
    for submission, result in zip(submissions, results, strict=True):
        if submission.cells:
            groups[submission.digest].append(result)
    for group in groups.values():
        for result in group:
            if others := [str(other.student) for other in group if other is not result]:
                more = f" and {len(others) - 3} more" if len(others) > 3 else ""
                result.flags.append(f"The same file came from {', '.join(others[:3])}{more}.")
