"""The second half of a check: compare a recorded attempt with the key, and name the mistake."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

import torch

from .describing import describe, describe_difference, describe_shape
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
class _Trial:
    case: str
    got: Outcome
    wanted: Outcome
    tolerance: float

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
        text = f"With\n{inputs}\nexpected: {describe(self.wanted.value)}\ngot:      {got}"
        return f"{text}\n{describe_difference(self.pairs or [], self.tolerance)}".rstrip()


def judge(key: Key, attempt: Attempt) -> Verdict:
    """Decide whether an attempt is correct, and if not, why."""
    if attempt.blank:
        return Verdict("not attempted", "Not attempted: it still raises NotImplementedError.")
    if len(attempt.outcomes) != len(key.cases):
        return Verdict("wrong", "The answer did not finish every case.", "unfinished")
    if borrowed := [name for name in attempt.calls if _is_borrowed(name, key)]:
        advice = "Write that part yourself" if any(key.cases) else "Return your prediction itself"
        message = f"This calls the package's own `{borrowed[0]}`. {advice}."
        return Verdict("wrong", message, "calls the package")
    trials = [
        _Trial(case, got, wanted, key.tolerance)
        for case, got, wanted in zip(
            key.cases, attempt.outcomes, key.expected.outcomes, strict=True
        )
    ]
    failures = [trial for trial in trials if not _same(trial.got, trial.wanted, key.tolerance)]
    if not failures:
        if any(trial.got.changed_input and not trial.wanted.changed_input for trial in trials):
            message = (
                "The values are right, but the function changes a tensor that it was given. "
                "Look for an operation in place, such as `*=`."
            )
            return Verdict("wrong", message, "changes its input")
        return Verdict("correct", "Correct.")
    failures.sort(key=lambda failure: len(failure.case))
    if key.bug and _matches(attempt, key.bug, key.tolerance):
        return Verdict("not attempted", "Not attempted: the bug is still there.")
    for mistake in key.mistakes:
        if _matches(attempt, mistake.attempt, key.tolerance):
            return Verdict("wrong", mistake.message, mistake.name, str(failures[0]))
    return _general_verdict(key, attempt, trials, failures)


def _general_verdict(
    key: Key, attempt: Attempt, trials: list[_Trial], failures: list[_Trial]
) -> Verdict:
    def first(test: Callable[[_Trial], object]) -> _Trial | None:
        return next(filter(test, failures), None)

    def wrong(diagnosis: str, message: str, failure: _Trial = failures[0]) -> Verdict:
        return Verdict("wrong", message, diagnosis, str(failure))

    if failure := first(lambda failure: failure.got.value is None):
        if "must match the size" in failure.got.error:
            message = "Two shapes do not broadcast. Axes are matched from the last one backwards."
            return wrong("broadcasting", message, failure)
        if "bitwise_xor" in failure.got.error or "for ^:" in failure.got.error:
            return wrong("caret for power", "In Python a power is written **, and not ^.", failure)
        return wrong("error", "The function stopped with an error.", failure)
    if _is_constant(attempt) and not _is_constant(key.expected):
        return wrong("constant", "This gives the same result whatever the input is.")
    if failures[0].case and all(map(_is_right_in_some_order, trials)):
        return wrong("order", "The values are right, but are returned in the wrong order.")
    if failure := first(lambda failure: failure.pairs is None):
        if failure.wanted.gaussian and not failure.got.gaussian:
            return Verdict("wrong", "Return the result as dl.Gaussian(mean, variance).", "shape")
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
    factor = _common_factor(trials, key.tolerance)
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


def _loses_finite_values(failure: _Trial) -> bool:
    return any((wanted.isfinite() & ~got.isfinite()).any() for got, wanted in failure.pairs or [])


def _is_right_in_some_order(trial: _Trial) -> bool:
    got, wanted = trial.got.value, trial.wanted.value
    if not (isinstance(got, list) and isinstance(wanted, list) and len(got) <= 4):
        return False
    return any(agree(list(order), wanted, trial.tolerance) for order in permutations(got))


def _common_factor(trials: list[_Trial], tolerance: float) -> float | None:
    """The one number, if there is one, by which every result is too large."""
    pairs = [pair for trial in trials for pair in trial.pairs or []]
    if not pairs:
        return None
    got, wanted = (torch.cat([x.flatten() for x in side]) for side in zip(*pairs, strict=True))
    factor = float(got @ wanted / (wanted @ wanted))
    fits = all(close(mine / factor, right, tolerance).all() for mine, right in pairs)
    return factor if fits else None
