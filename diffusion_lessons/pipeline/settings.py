"""What a run was asked to do, and what may change when it resumes."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ..theory.checks import check_choice, check_count, check_positive
from .images import Images
from .recipes import PRESETS, Recipe

IN_MEMORY = "<images passed in Python>"
FREE_TO_CHANGE = ("accumulate", "precision", "compile")
"""These suit a recipe to a device, and a run may move to another device."""


@dataclass(frozen=True)
class Settings:
    """`data` is a path, a name, `IN_MEMORY`, or None for the bundled images.

    The run lasts `steps` steps if that is given, and otherwise `seconds`.
    """

    data: str | None = None
    size: int | None = None
    seconds: float | None = 60.0
    steps: int | None = None
    seed: int = 0
    recipe: Recipe = Recipe()

    def __post_init__(self) -> None:
        check_count("seed", self.seed, least=0)
        if self.seconds is not None and self.steps is not None:
            raise ValueError("give seconds or steps, not both")
        if self.steps is None:
            check_positive("seconds", self.seconds or 0)
        else:
            check_count("steps", self.steps)

    def progress(self, steps: int, seconds: float) -> float:
        """From 0 at the start of the run to 1 at its end."""
        return min(1.0, seconds / self.seconds if self.seconds else steps / (self.steps or 1))


def describe_source(data: Images | str | Path | None) -> str | None:
    """Name the data so that it can be found again from any working folder."""
    if data is None or isinstance(data, Images):
        return None if data is None else IN_MEMORY
    path = Path(data).expanduser()
    return str(path.resolve() if path.exists() else data)


def settle(
    saved: Settings | None, recipe: Recipe | str | None, changes: dict[str, Any], **asked: Any
) -> Settings:
    """Lay what was asked for over the saved settings, or else the defaults. None is "not asked"."""
    base = saved or Settings()
    given = {name: value for name, value in asked.items() if value is not None}
    if given.keys() & {"seconds", "steps"}:
        given = {"seconds": None, "steps": None} | given
    if isinstance(recipe, str):
        check_choice("preset", recipe, PRESETS)
        recipe = PRESETS[recipe]
    changes = {name: value for name, value in changes.items() if value is not None}
    settings = replace(base, recipe=replace(recipe or base.recipe, **changes), **given)
    if saved is not None:
        before, now = ({"seed": each.seed, **asdict(each.recipe)} for each in (saved, settings))
        for name in before.keys() - FREE_TO_CHANGE:
            if before[name] != now[name]:
                raise ValueError(
                    f"this run has {name} = {before[name]}, so it cannot resume with {now[name]}"
                )
    return settings
