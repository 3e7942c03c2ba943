"""An instructor's own exercises, as files. One is the example from the manual."""

import re

from tests.helpers import BOOK

HALF_LIFE = re.search(r"```python\n(.*?)```", (BOOK / "writing_exercises.md").read_text(), re.S)[1]
TEMPLATE = """
import torch

import diffusion_lessons as dl
from diffusion_lessons.exercises import Exercise, Mistake

{code}

exercise = Exercise(
    title="Own", kind="Implement", minutes=5, statement="Do it.", hint="Try.",
    explanation="The reasoning.", {fields}
)
"""
BLEND = """
def blend(schedule, x, t):
    ### BEGIN SOLUTION
    return schedule.signal[t][:, None] * x / schedule.noise[t][:, None].clamp(min=0.1)
    ### END SOLUTION


def inputs(draw):
    yield draw.schedule(2), draw.normal(1, 1), torch.tensor([1])
    yield draw.schedule(4), draw.normal(3, 2), torch.tensor([0, 2, 4])
"""
GUESS = """
def guess():
    ### BEGIN SOLUTION
    return "b", 40
    ### END SOLUTION
"""


def write(folder, name="own", code=BLEND, fields="solution=blend, inputs=inputs"):
    path = folder / f"{name}.py"
    path.write_text(TEMPLATE.format(code=code, fields=fields))
    return path
