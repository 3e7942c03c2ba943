"""Both halves of a check in one call, for a student's notebook."""

import secrets
from pathlib import Path
from typing import Any

from .catalogue import load_exercise
from .judging import Verdict, judge
from .keys import Key, make_key
from .running import run_answer


def check(
    exercise: str | Path, answer: Any, *, seed: int | None = None, key: str | None = None
) -> Verdict:
    """Try an answer on fresh inputs, and print whether it is right or what went wrong.

    `exercise` is a number from the book, such as "2.3", or the path of an exercise's file.
    A wrong or missing answer raises nothing: the result is true only for a correct one.
    `seed` fixes the inputs. `key` is filled in by `assign`, for an instructor's own exercise.
    """
    if key is None:
        answers = make_key(load_exercise(exercise), secrets.randbits(31) if seed is None else seed)
    else:
        answers = Key.unpacked(key)
    verdict = judge(answers, run_answer(answer, answers.inputs_code, answers.seed))
    print(f"Exercise {answers.id}: {'Not yet. ' if verdict.status == 'wrong' else ''}{verdict}")
    return verdict
