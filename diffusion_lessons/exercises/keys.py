"""An answer key: what the solution and each known mistake give on one seed's inputs."""

import base64
import json
import zlib
from dataclasses import dataclass
from typing import Any

from .describing import describe
from .exercise import Exercise, Mistake
from .running import Attempt, define, draw_cases, run_answer

KEY_VERSION = 1


@dataclass(frozen=True)
class KnownMistake:
    """A mistake's name and message, and what it gives."""

    name: str
    message: str
    attempt: Attempt


@dataclass(frozen=True)
class Key:
    """All that is needed to check an answer. It holds results, and none of the solution's code."""

    id: str
    inputs_code: str
    seed: int
    cases: list[str]
    """Each case in words; an empty string where the answer takes no arguments."""
    expected: Attempt
    mistakes: list[KnownMistake]
    bug: Attempt | None
    tolerance: float
    allowed: list[str]
    forbidden: list[str]

    def packed(self) -> str:
        """The key as one line of text for a notebook. It is compressed, not encrypted."""
        text = json.dumps(
            self, default=lambda part: part.to_json() if isinstance(part, Attempt) else vars(part)
        )
        return f"{KEY_VERSION}:{base64.b64encode(zlib.compress(text.encode())).decode()}"

    @classmethod
    def unpacked(cls, packed: str) -> "Key":
        """The reverse of `packed`."""
        version, _, body = packed.partition(":")
        if version.isdigit() and int(version) > KEY_VERSION:
            raise ValueError("this key comes from a newer release: upgrade diffusion-lessons")
        try:
            data = json.loads(zlib.decompress(base64.b64decode(body)))
        except (ValueError, zlib.error) as error:
            raise ValueError("the key is damaged: copy this cell from a fresh notebook") from error
        data["expected"] = Attempt.from_json(data["expected"])
        data["bug"] = data["bug"] and Attempt.from_json(data["bug"])
        data["mistakes"] = [
            KnownMistake(item["name"], item["message"], Attempt.from_json(item["attempt"]))
            for item in data["mistakes"]
        ]
        return cls(**data)


def make_key(exercise: Exercise, seed: int) -> Key:
    """Run the solution and the mistakes on the inputs that this seed gives."""
    if exercise.written:
        raise ValueError(f"Exercise {exercise.id} has a written answer, and no checker")

    def run(code: str) -> Attempt:
        return run_answer(define(code)[exercise.function_name], exercise.inputs_code, seed)

    def known(mistake: Mistake) -> KnownMistake:
        message = " ".join(mistake.message.split())
        return KnownMistake(mistake.name, message, run(exercise.mistaken_code(mistake)))

    cases = [_in_words(exercise, case) for case in draw_cases(exercise.inputs_code, seed)]
    if not cases:
        raise ValueError(f"the inputs of Exercise {exercise.id} yield no case")
    expected = run(exercise.solution_code)
    for outcome in expected.outcomes:
        if outcome.error:
            raise ValueError(f"the solution of Exercise {exercise.id} fails: {outcome.error}")
    return Key(
        id=exercise.id,
        inputs_code=exercise.inputs_code,
        seed=seed,
        cases=cases,
        expected=expected,
        mistakes=[known(mistake) for mistake in exercise.mistakes],
        bug=run(exercise.starter_code) if exercise.bug else None,
        tolerance=exercise.tolerance,
        allowed=[*expected.calls, *(thing.__qualname__ for thing in exercise.allowed)],
        forbidden=[thing.__qualname__ for thing in exercise.forbidden],
    )


def _in_words(exercise: Exercise, case: tuple[Any, ...]) -> str:
    if not isinstance(case, tuple):
        raise ValueError(
            f"the inputs of Exercise {exercise.id} must yield tuples of arguments: "
            "for a single one, write `yield (x,)`"
        )
    named = zip(exercise.parameters, case, strict=False)
    return "\n".join(f"{name} = {describe(argument)}" for name, argument in named)
