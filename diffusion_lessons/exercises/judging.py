"""The second half of a check: compare a recorded attempt with the key, and name the mistake."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import torch

from .describing import describe, describe_shape
from .keys import Key
from .running import Attempt, Outcome
from .values import Pairs, agree, close, paired

# These make inputs or reshape them, and answer no exercise unless it forbids them.
HARMLESS = frozenset(
    "broadcastable cosine_schedule initial_noise linear_schedule noise_like ring sum_per_example "
    "two_bumps".split()
)


@dataclass(frozen=True)
class Verdict:
    """The result of a check. It is true if the answer is correct.

    `diagnosis` names a wrong answer's mistake, and `example` shows one input that it fails on.
    """

    status: Literal["correct", "wrong", "not attempted"]
    message: str
    diagnosis: str = ""
    example: str = ""

    def __bool__(self) -> bool:
        return self.status == "correct"

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.message, self.example]))

    def _ipython_display_(self) -> None:
        """`check` has printed the verdict, so a notebook need not show it again."""


@dataclass(frozen=True)
class _Failure:
    case: str
    got: Outcome
    wanted: Outcome

    @property
    def pairs(self) -> Pairs | None:
        if self.got.value is None or self.wanted.value is None:
            return None
        return paired(self.got.value, self.wanted.value)

    def __str__(self) -> str:
        if not self.case:  # With no input to vary, the expected value is the whole answer.
            return self.got.error
        got = self.got.error or describe(self.got.value)
        inputs = textwrap.indent(self.case, "    ")
        return f"With\n{inputs}\nexpected: {describe(self.wanted.value)}\ngot:      {got}"


def judge(key: Key, attempt: Attempt) -> Verdict:
    """Decide whether an attempt is correct, and if not, why."""
    if all(outcome.error.startswith("NotImplementedError") for outcome in attempt.outcomes):
        return Verdict("not attempted", "Not attempted yet.")
    if len(attempt.outcomes) != len(key.cases):
        return Verdict("wrong", "The answer did not finish every case.", "unfinished")
    if borrowed := [name for name in attempt.calls if _is_borrowed(name, key)]:
        message = f"This calls the package's own `{borrowed[0]}`. Write that part yourself."
        return Verdict("wrong", message, "calls the package")
    results = list(zip(key.cases, attempt.outcomes, key.expected.outcomes, strict=True))
    failures = [_Failure(*result) for result in results if not _same(*result[1:], key.tolerance)]
    if not failures:
        if any(got.changed_input and not wanted.changed_input for _, got, wanted in results):
            message = (
                "The values are right, but the function changes a tensor that it was given. "
                "Look for an operation in place, such as `*=`."
            )
            return Verdict("wrong", message, "changes its input")
        return Verdict("correct", "Correct.")
    failures.sort(key=lambda failure: len(failure.case))
    if key.bug and _matches(attempt, key.bug, key.tolerance):
        return Verdict("not attempted", "Not attempted yet: the bug is still there.")
    for mistake in key.mistakes:
        if _matches(attempt, mistake.attempt, key.tolerance):
            return Verdict("wrong", mistake.message, mistake.name, str(failures[0]))
    return _general_verdict(key, attempt, failures)


def _general_verdict(key: Key, attempt: Attempt, failures: list[_Failure]) -> Verdict:
    def first(test: Callable[[_Failure], object]) -> _Failure | None:
        return next(filter(test, failures), None)

    def wrong(diagnosis: str, message: str, failure: _Failure = failures[0]) -> Verdict:
        return Verdict("wrong", message, diagnosis, str(failure))

    if failure := first(lambda failure: failure.got.value is None):
        if "must match the size" in failure.got.error:
            message = "Two shapes do not broadcast. Axes are matched from the last one backwards."
            return wrong("broadcasting", message, failure)
        return wrong("error", "The function stopped with an error.", failure)
    if _is_constant(attempt) and not _is_constant(key.expected):
        return wrong("constant", "This gives the same result whatever the input is.")
    if failure := first(lambda failure: failure.pairs is None):
        got, wanted = describe_shape(failure.got.value), describe_shape(failure.wanted.value)
        if got != wanted:
            return wrong("shape", f"The result should be {wanted}, and is {got}.", failure)
    if failure := first(_loses_finite_values):
        message = (
            "The result holds NaN or infinity. Look for a division by 0, an overflow, "
            "or the root or logarithm of a number that is not positive."
        )
        return wrong("not finite", message, failure)
    if not failures[0].case:
        return wrong("other", "That is not it. Look at the hint, and try it out.")
    factor = _common_factor(attempt, key)
    if factor is not None and abs(factor + 1) < key.tolerance:
        return wrong("sign", "The size is right and the sign is wrong.")
    if factor:
        return wrong("factor", f"Every value is {factor:.4g} times what it should be.")
    count = f"{len(failures)} of the {len(key.cases)} inputs tried"
    return wrong("other", f"The result is wrong for {count}.")


def _is_borrowed(name: str, key: Key) -> bool:
    if any(f"{name}.".startswith(f"{forbidden}.") for forbidden in key.forbidden):
        return True
    return name.isidentifier() and name not in HARMLESS and name not in key.allowed


def _same(got: Outcome, wanted: Outcome, tolerance: float) -> bool:
    if got.value is None or wanted.value is None:
        both_failed = got.value is None and wanted.value is None
        return both_failed and got.error.partition(":")[0] == wanted.error.partition(":")[0]
    return agree(got.value, wanted.value, tolerance)


def _matches(attempt: Attempt, other: Attempt, tolerance: float) -> bool:
    pairs = zip(attempt.outcomes, other.outcomes, strict=True)
    return all(_same(got, wanted, tolerance) for got, wanted in pairs)


def _is_constant(attempt: Attempt) -> bool:
    return all(_same(outcome, attempt.outcomes[0], 1e-12) for outcome in attempt.outcomes)


def _loses_finite_values(failure: _Failure) -> bool:
    return any((wanted.isfinite() & ~got.isfinite()).any() for got, wanted in failure.pairs or [])


def _common_factor(attempt: Attempt, key: Key) -> float | None:
    """The one number, if there is one, by which every result is too large."""
    pairs: Pairs = []
    for outcomes in zip(attempt.outcomes, key.expected.outcomes, strict=True):
        pairs += _Failure("", *outcomes).pairs or []
    if not pairs:
        return None
    got, wanted = (torch.cat([x.flatten() for x in side]) for side in zip(*pairs, strict=True))
    factor = float(got @ wanted / (wanted @ wanted))
    fits = all(close(mine / factor, right, key.tolerance).all() for mine, right in pairs)
    return factor if fits else None
