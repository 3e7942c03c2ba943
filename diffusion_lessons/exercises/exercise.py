"""The form in which every exercise is written."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .draws import Cases, Draw
from .sources import BLANK, excerpt, solution_region, with_region

KINDS = ("Derive", "Implement", "Predict then run", "Find the bug", "Explain")


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that the checker recognises by its values, and what it then says.

    `change` turns the solution into the wrong answer. It is either {old text: new text}, where
    each old text occurs once between the solution markers, or code to replace all that is there.
    """

    name: str
    message: str
    change: Mapping[str, str] | str

    def applied_to(self, code: str) -> str:
        """The solution's code with this mistake in it."""
        if isinstance(self.change, str):
            return with_region(code, self.change)
        region = solution_region(code)
        for old, new in self.change.items():
            if region.count(old) != 1:
                raise ValueError(
                    f"the mistake {self.name!r} changes {old!r}, which must occur once between "
                    f"the solution markers, and occurs {region.count(old)} times"
                )
            region = region.replace(old, new)
        return with_region(code, region)


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """One exercise. Its file names it `exercise`.

    A checked exercise has a `solution` function, and `inputs` unless that takes no arguments.
    A written one has a `rubric` instead. The texts are Markdown.
    """

    title: str
    kind: str
    minutes: int
    statement: str
    hint: str
    explanation: str
    """The worked solution."""
    points: float = 1
    rubric: Sequence[str] = ()
    """What a full written answer contains. The lines share the points equally."""
    solution: Callable[..., Any] | None = None
    inputs: Callable[[Draw], Cases] | None = None
    mistakes: Sequence[Mistake] = ()
    bug: Mistake | None = None
    """The mistake that the starter holds, in place of a blank."""
    given: Sequence[Any] = ()
    """Further functions or classes for the starter. Those that the solution uses come anyway."""
    tolerance: float = 1e-4
    allowed: Sequence[Any] = ()
    """The package's functions that an answer may call, besides those that the solution calls."""
    forbidden: Sequence[Any] = ()
    """The package's methods or classes that an answer may not use."""
    id: str = ""
    """Set on loading: "2.3" in the book, and otherwise the file's name without .py."""
    source: str = field(default="", repr=False)
    """Set on loading: the text of the file."""

    def __post_init__(self) -> None:
        for name in ("statement", "hint", "explanation"):
            object.__setattr__(self, name, inspect.cleandoc(getattr(self, name)).strip())
        if self.kind not in KINDS:
            raise ValueError(f"kind must be one of {', '.join(KINDS)}; got {self.kind!r}")
        if not (self.points > 0 and self.minutes > 0 and self.tolerance > 0):
            raise ValueError("points, minutes and tolerance must be above 0")
        if isinstance(self.rubric, str):
            raise ValueError("rubric must be a list of strings, one for each thing to look for")
        if (self.solution is None) == (not self.rubric):
            raise ValueError("give either a solution function or a rubric, and not both")
        if self.solution is not None and bool(self.parameters) != (self.inputs is not None):
            raise ValueError("give inputs if, and only if, the solution takes arguments")
        names = [mistake.name for mistake in self.mistakes]
        if len(set(names)) != len(names):
            raise ValueError(f"each mistake needs a name of its own, got {names}")

    @property
    def written(self) -> bool:
        """Whether a person marks the answer, against the rubric."""
        return self.solution is None

    @property
    def function_name(self) -> str:
        """The name of the function that the student writes; empty for a written exercise."""
        return "" if self.solution is None else self.solution.__name__

    @property
    def parameters(self) -> list[str]:
        """The names of that function's arguments."""
        return [] if self.solution is None else list(inspect.signature(self.solution).parameters)

    @cached_property
    def marked_code(self) -> str:
        """A self-contained cell that defines the solution, with its markers."""
        names = [self.function_name, *(helper.__name__ for helper in self.given)]
        return excerpt(self.source, names)

    @property
    def solution_code(self) -> str:
        """That cell without the markers."""
        return with_region(self.marked_code, solution_region(self.marked_code))

    @property
    def starter_code(self) -> str:
        """That cell as the student gets it."""
        return self.mistaken_code(self.bug) if self.bug else with_region(self.marked_code, BLANK)

    def mistaken_code(self, mistake: Mistake) -> str:
        """That cell with a mistake in it."""
        return mistake.applied_to(self.marked_code)

    @cached_property
    def inputs_code(self) -> str:
        """Self-contained code that defines `inputs(draw)`. It holds nothing of the solution."""
        if self.inputs is None:
            return "def inputs(draw):\n    yield ()"
        name = self.inputs.__name__
        return f"{excerpt(self.source, [name])}\n\n\ninputs = {name}"
