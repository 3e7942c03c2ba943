"""The first half of a check: call an answer on the inputs, and record what happened as plain data.

Nothing here knows the solution, so this half can run beside code that is not trusted.
"""

import copy
import json
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from ..theory.gaussian import Gaussian
from ..theory.schedules import Schedule
from .calls import PACKAGE, call_and_note
from .draws import Draw
from .values import Value, from_json, tensors_in, to_json, to_value

MOST_JSON_CHARACTERS = 10_000_000
# What a starter raises. Torch raises this type too, but with a message.
BLANK_ERROR = "NotImplementedError: "


@dataclass(frozen=True)
class Outcome:
    """What one call gave: a value, or an error in the form "Type: message"."""

    value: "Value | None" = None
    error: str = ""
    changed_input: bool = False
    gaussian: bool = False


@dataclass(frozen=True)
class Attempt:
    """An outcome for each case, and the package's functions that the answer called.

    With no outcomes, it stands for a missing answer.
    """

    outcomes: tuple[Outcome, ...] = ()
    calls: tuple[str, ...] = ()

    @property
    def blank(self) -> bool:
        """Whether the answer is missing, or is still the starter's blank."""
        return all(outcome.error == BLANK_ERROR for outcome in self.outcomes)

    def to_json(self) -> str:
        """The attempt as text."""
        outcomes = [
            vars(outcome) | {"value": None if outcome.value is None else to_json(outcome.value)}
            for outcome in self.outcomes
        ]
        return json.dumps({"outcomes": outcomes, "calls": self.calls})

    @classmethod
    def from_json(cls, text: str) -> "Attempt":
        """Read text that need not be trusted. Anything malformed raises ValueError."""
        if len(text) > MOST_JSON_CHARACTERS:
            raise ValueError(f"an attempt may have at most {MOST_JSON_CHARACTERS} characters")
        try:
            data = json.loads(text)
            outcomes = tuple(
                Outcome(error=str(item["error"])[:300])
                if item["value"] is None
                else Outcome(
                    from_json(item["value"]),
                    changed_input=bool(item["changed_input"]),
                    gaussian=bool(item.get("gaussian")),
                )
                for item in data["outcomes"]
            )
            return cls(outcomes, tuple(str(name)[:100] for name in data["calls"]))
        except (KeyError, TypeError, RuntimeError, OverflowError) as error:
            raise ValueError(f"this is not a recorded attempt: {error!r}") from error


def define(code: str, module: str = "") -> dict[str, Any]:
    """Run code, and return the names that it defines. With `module`, it counts as the package's."""
    names: dict[str, Any] = {"__name__": f"{PACKAGE}{module}" if module else "answer"}
    exec(compile(code, f"<{module or 'answer'}>", "exec"), names)
    return names


def draw_cases(inputs_code: str, seed: int) -> list[tuple[Any, ...]]:
    """The arguments of each call. They depend on the seed alone."""
    # A notebook may have changed the default precision, and with it the weights of a new module.
    precision = torch.get_default_dtype()
    torch.set_default_dtype(torch.float32)
    try:
        with _seeded(seed):
            return list(define(inputs_code, module="exercise_inputs")["inputs"](Draw(seed)))
    finally:
        torch.set_default_dtype(precision)


def run_answer(answer: Any, inputs_code: str, seed: int) -> Attempt:
    """Call the answer on each case. An answer that is not a function is taken as the result."""
    function = answer if callable(answer) else lambda *arguments: answer
    calls: set[str] = set()
    outcomes = []
    for arguments in draw_cases(inputs_code, seed):
        with _seeded(seed):
            outcome = _call(function, arguments, calls)
        if outcome.error.startswith("RuntimeError"):
            # Matrix products refuse to mix precisions, and an answer may hold float32 tensors.
            with _seeded(seed):
                retried = _call(function, in_float32(arguments), calls)
            outcome = outcome if retried.error else retried
        outcomes.append(outcome)
    return Attempt(tuple(outcomes), tuple(sorted(calls)))


def in_float32(thing: Any) -> Any:
    """A copy of some arguments with float32 tensors, tables and weights."""
    if isinstance(thing, Tensor) and thing.is_floating_point():
        return thing.detach().float().requires_grad_(thing.requires_grad)
    if isinstance(thing, nn.Module):
        return copy.deepcopy(thing).float()
    if isinstance(thing, Schedule):
        single = copy.copy(thing)
        vars(single).update({name: in_float32(table) for name, table in vars(thing).items()})
        return single
    if type(thing) in (list, tuple):
        return type(thing)(in_float32(item) for item in thing)
    return thing


def _call(function: Callable[..., Any], arguments: tuple[Any, ...], calls: set[str]) -> Outcome:
    own = copy.deepcopy(arguments)
    try:
        result = call_and_note(function, own, calls)
        value = to_value(result)
    except (Exception, SystemExit) as error:
        return Outcome(error=_in_words(error, function))
    pairs = zip(tensors_in(own), tensors_in(arguments), strict=False)
    changed = not all(torch.equal(*pair) for pair in pairs)
    return Outcome(value, changed_input=changed, gaussian=isinstance(result, Gaussian))


def _in_words(error: BaseException, function: Callable[..., Any]) -> str:
    """The error and, since the student sees no traceback, the line of the answer that raised it."""
    text = f"{type(error).__name__}: {error}"[:200]
    file = getattr(getattr(function, "__code__", None), "co_filename", None)
    lines = [at.line for at in traceback.extract_tb(error.__traceback__) if at.filename == file]
    if text == BLANK_ERROR or not any(lines):
        return text
    return f"{text}\nin:       {lines[-1]}"[:300]


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield
