"""Finding exercises: the book's by number, and an instructor's by path."""

import dataclasses
import re
from functools import cache
from pathlib import Path

from .exercise import Exercise
from .running import define
from .sources import BEGIN, solution_region

BANK = Path(__file__).with_name("bank")


def exercise_ids(chapter: int | None = None) -> list[str]:
    """The numbers of the book's exercises in order, or of one chapter's."""
    return [number for number in _bank() if chapter is None or number.startswith(f"{chapter}.")]


def load_exercise(name: str | Path) -> Exercise:
    """The book's exercise with a number such as "2.3", or the one in a .py file, which is run."""
    if not isinstance(name, str | Path):
        raise TypeError(f'name the exercise with a string, such as "2.3"; got {name!r}')
    if str(name) in _bank():
        return read_exercise(_bank()[str(name)], str(name))
    path = Path(name)
    if path.suffix != ".py":
        nearby = [number for number in _bank() if number.split(".")[0] == str(name).split(".")[0]]
        known = f"that chapter has {', '.join(nearby)}" if nearby else 'give a number such as "2.3"'
        raise ValueError(f"there is no exercise {name}: {known}, or give the path of a .py file")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,39}", path.stem):
        raise ValueError(
            f"{path}: the file's name becomes the exercise's, so it must start with a letter, "
            "and have at most 40 letters, digits, _ or -"
        )
    return read_exercise(path, path.stem)


def read_exercise(path: Path, exercise_id: str) -> Exercise:
    """Run an exercise's file, and check that its starter and its mistakes can be made."""
    if not path.is_file():
        raise FileNotFoundError(f"there is no exercise file {path}")
    try:
        source = path.read_text(encoding="utf-8-sig")
        found = define(source, module="exercise_file").get("exercise")
        if not isinstance(found, Exercise):
            raise ValueError("the file must set `exercise = Exercise(...)`")
        exercise = dataclasses.replace(found, id=exercise_id, source=source)
        if not exercise.written:
            _check_code(exercise)
    except Exception as error:
        raise ValueError(f"{path}: {type(error).__name__}: {error}") from error
    return exercise


def _check_code(exercise: Exercise) -> None:
    solution_region(exercise.marked_code)
    compile(exercise.starter_code, "the starter", "exec")
    for mistake in exercise.mistakes:
        compile(exercise.mistaken_code(mistake), f"the mistake {mistake.name!r}", "exec")
    if BEGIN in exercise.inputs_code:
        raise ValueError("inputs must not use the solution, because students get its code")


@cache
def _bank() -> dict[str, Path]:
    numbered = sorted(
        (int(match[1]), int(match[2]), path)
        for path in BANK.iterdir()
        if (match := re.fullmatch(r"ex(\d+)_(\d+)_\w+\.py", path.name))
    )
    return {f"{chapter}.{number}": path for chapter, number, path in numbered}
