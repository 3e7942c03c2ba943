"""The cells that open an assignment: how to do it, and how to get the package."""

import json
import re
from collections.abc import Sequence

from . import markdown
from .cells import Cell, graded_cell
from .exercise import Exercise

INSTRUCTIONS = """\
1. Run the set-up cell. On Colab, or wherever the course's package is missing, {install}
2. Complete each function, keeping its name and its arguments. Run its cell, and then the
   `dl.check` below it, which says whether the answer is right and often what went wrong.
3. For a written answer, double-click the cell that begins "Answer to Exercise" and type under
   that line. Leave the line itself as it is.
4. Restart the kernel, run all the cells, and hand in this `.ipynb` file.

Where an exercise has a function, only that is graded, on new inputs; its other questions are there
to think about. Write the formulas yourself, with torch: a call of the package's own version earns
nothing, and `dl.check` tells you if you have made one. You may add cells.
Numbers such as (1.6) and Theorem 1.1 refer to the book, *Diffusion Lessons*."""

UPLOAD = """first upload the file
   `diffusion_lessons-...whl` from your instructor to the notebook's folder. On Colab, use the
   Files panel on the left, and do so again after each new connection."""

SET_UP = """\
# Set-up. This installs the course's package only where it is missing.
import importlib.metadata
import importlib.util
import subprocess
import sys
from pathlib import Path

if importlib.util.find_spec("diffusion_lessons") is None:
    address = {address}
    wheels = sorted(Path().glob("diffusion_lessons-*-any.whl"))
    if not (wheels or address):
        raise SystemExit(
            "Upload your instructor's file diffusion_lessons-...-any.whl, "
            "with its name unchanged, and run this cell again."
        )
    # Asking for the versions that are already here stops pip from replacing them.
    present = filter(importlib.util.find_spec, ["torch", "numpy"])
    kept = [f"{{name}}=={{importlib.metadata.version(name)}}" for name in present]
    pip = [sys.executable, "-m", "pip", "install", wheels[-1] if wheels else address, *kept]
    done = subprocess.run(pip, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stdout[-1000:] + done.stderr)
    importlib.invalidate_caches()"""

IMPORTS = "import torch\n\nimport diffusion_lessons as dl"


def opening_cells(
    title: str, exercises: Sequence[Exercise], install_from: str | None
) -> list[Cell]:
    """The title and instructions, the set-up and the imports."""
    # A bare name would fetch whatever a stranger has published under it.
    if install_from is not None and not re.fullmatch(r"(git\+)?https://[!-~]+", install_from):
        raise ValueError(
            "install_from must be the https:// address of a wheel, or the git+https:// address "
            f"of a repository; got {install_from!r}"
        )
    minutes = sum(exercise.minutes for exercise in exercises)
    count = f"{len(exercises)} exercise{'s' if len(exercises) > 1 else ''}"
    others = ", ".join(f"{each.id} ({each.points:g})" for each in exercises if each.points != 1)
    worth = f"Each is worth 1 point{f', except {markdown.plain(others)}' if others else ''}."
    steps = INSTRUCTIONS.format(install="it installs it." if install_from else UPLOAD)
    text = f"# {markdown.plain(title)}\n\n{count}, about {minutes} minutes. {worth}\n\n{steps}"
    return [
        graded_cell("markdown", "instructions", text),
        graded_cell("code", "set-up", SET_UP.format(address=json.dumps(install_from or ""))),
        graded_cell("code", "imports", IMPORTS),
    ]
