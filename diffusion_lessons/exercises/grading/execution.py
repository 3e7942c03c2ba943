"""Running one notebook in the sandbox, and starting again without any step that ends the run."""

import hashlib
import json
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

from ...pipeline.files import replacing
from ..assignments import Assignment
from ..exercise import Exercise
from .notebooks import Cell
from .sandbox import BANK, PACKAGE, Sandbox, library_folders

DRIVER = ["-m", f"{__package__}.driver"]
MAX_RESTARTS = 10  # Besides one for each exercise.
ADDRESS = re.compile(r"\b0x[0-9a-f]{6,}")  # These differ from run to run.
_WRITING = Lock()  # Two students can hand in the same code.


@dataclass
class Run:
    """What a notebook did. A step is "cell 3/0" for a statement, or "answer 2.3"."""

    answers: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    stopped: dict[str, str] = field(default_factory=dict)
    failure: str = ""  # Why the run as a whole did not finish.


def answer_step(exercise: Exercise) -> str:
    return f"answer {exercise.id}"


@dataclass(frozen=True)
class Runner:
    assignment: Assignment
    sandbox: Sandbox
    cell_seconds: float
    cache: Path

    def run(self, cells: Sequence[Cell]) -> Run:
        """Finished runs are kept, so that entering marks or adding a late hand-in is quick."""
        job = {
            "cells": _in_running_order(cells, self._checked),
            "answers": {answer_step(each): self._call(each) for each in self._checked},
            "seconds": self.cell_seconds,
        }
        described = json.dumps([job, self.sandbox.kind, self.sandbox.memory_gb, self._software])
        path = self.cache / f"{hashlib.sha256(described.encode()).hexdigest()}.json"
        with suppress(FileNotFoundError, ValueError, TypeError):
            return Run(**json.loads(path.read_bytes()))
        run = self._run_afresh(job)
        if not run.failure:
            with _WRITING, replacing(path) as file:
                file.write(json.dumps(asdict(run)).encode())
        return run

    @property
    def _checked(self) -> list[Exercise]:
        return [each for each in self.assignment.exercises if not each.written]

    def _call(self, exercise: Exercise) -> str:
        arguments = exercise.id, exercise.function_name, exercise.inputs_code, self.assignment.seed
        return f"attempt{arguments!r}"

    @cached_property
    def _software(self) -> list[str]:
        """Changes when a library is installed or upgraded, or this package is edited."""
        libraries = [path.name for folder in library_folders() for path in folder.glob("*-info")]
        sources = [path for path in PACKAGE.rglob("*.py") if PACKAGE / BANK not in path.parents]
        return sorted([*libraries, *(f"{path} {path.stat().st_mtime_ns}" for path in sources)])

    def _run_afresh(self, job: dict[str, Any]) -> Run:
        deadline = time.monotonic() + 120 + self.cell_seconds * (20 + 3 * len(self._checked))
        run = Run()
        for _ in range(1 + MAX_RESTARTS + len(self._checked)):
            given = json.dumps({**job, "skipped": [*run.stopped, *run.answers]}).encode()
            ending = self.sandbox.run(DRIVER, given, deadline - time.monotonic())
            kinds, step = self._absorb(ending.output, run)
            cause = f"went over the {ending.exceeded} limit" if ending.exceeded else ""
            if "finished" in kinds:
                return run
            if "ready" not in kinds:
                run.failure = f"The kernel did not start: {cause or ending.errors[-500:]}"
                return run
            if ending.exceeded == "time":
                run.failure = "The notebook as a whole ran out of time."
                return run
            run.stopped.setdefault(step, cause or "ended the kernel")
        run.failure = "The notebook ended the kernel too many times."
        return run

    def _absorb(self, output: bytes, run: Run) -> tuple[set[str], str]:
        """Add the driver's events to the run. Returns their kinds, and the last step begun."""
        kinds, last = set(), ""
        for kind, step, value in _events(output):
            kinds.add(kind)
            if kind == "begin":
                last = step
            elif kind == "pass":
                run.errors.clear()
            elif kind == "slow":
                run.stopped[step] = "went over the time limit"
            elif kind == "error":
                run.errors[step] = value[:500]
            elif kind == "answer":
                run.answers[step] = value
        return kinds, last


def _events(output: bytes) -> Iterator[tuple[str, str, str]]:
    for line in output.splitlines():
        try:
            event = json.loads(line)
            kind, step, value = (str(event.get(key) or "") for key in ("event", "step", "value"))
        except (ValueError, AttributeError, RecursionError):
            continue
        yield kind, step[:200], ADDRESS.sub("0x...", value)


def _in_running_order(
    cells: Sequence[Cell], exercises: Sequence[Exercise]
) -> list[tuple[int, str]]:
    """Numbered code cells. An untouched starter goes first, so it cannot undo a solved copy."""
    starters = {tuple(exercise.starter_code.split()): exercise for exercise in exercises}
    code = [(number, cell.source) for number, cell in enumerate(cells, 1) if cell.is_code]
    worked_on = [each for each in code if tuple(each[1].split()) not in starters]

    def position(numbered: tuple[int, str]) -> float:
        number, source = numbered
        exercise = starters.get(tuple(source.split()))
        if exercise is None:
            return number
        copies = [n for n, text in worked_on if f"def {exercise.function_name}(" in text]
        return min([number, *copies]) - 0.5

    return sorted(code, key=position)
