"""What the driver calls in the student's kernel. Nothing that it sends back is trusted."""

import random
import sys
from io import TextIOBase
from pathlib import Path
from typing import Any

import numpy as np
import torch
from IPython.core.getipython import get_ipython

import diffusion_lessons

from ..judging import Verdict
from ..running import run_answer

_checked: dict[str, Any] = {}


class _Discard(TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def prepare() -> None:
    """Make the kernel quiet and repeatable before the notebook's first cell."""
    shell = _shell()
    shell.ast_node_interactivity = "none"
    shell.InteractiveTB.set_mode("Minimal")
    shell.ask_exit = lambda: None  # `exit()` would end the kernel during some later statement.
    sys.stdout = sys.stderr = _Discard()
    vars(diffusion_lessons)["check"] = _note_check
    random.seed(0)
    np.random.seed(0)
    torch.manual_seed(0)


def any_defined(names: set[str]) -> None:
    _send(not names.isdisjoint(_shell().user_ns))


def attempt(exercise_id: str, name: str, inputs_code: str, seed: int) -> None:
    """Run the function of that name or, if it is blank or missing, what `dl.check` was given."""
    named, checked = _shell().user_ns.get(name), _checked.get(exercise_id)
    # A later line such as `f = f(0.1)` leaves a number under the function's name.
    for answer in (named, checked) if callable(named) else (checked, named):
        if answer is not None:
            result = run_answer(answer, inputs_code, seed)
            _send(result.to_json())
            if not result.blank:
                return


def _note_check(exercise: str | Path, answer: Any, **_: object) -> Verdict:
    """Stands in for `dl.check`, which needs the solutions and would run each answer again."""
    _checked[Path(exercise).name.removesuffix(".py")] = answer
    return Verdict("correct", "")


def _send(value: object) -> None:
    # A payload travels in the kernel's reply, so it needs neither the disk nor the output.
    _shell().payload_manager.write_payload({"source": "grading", "value": value})


def _shell() -> Any:
    return get_ipython()
