"""An assignment as it is stored: the list of its exercises, and a copy of each one's file."""

import json
from dataclasses import dataclass
from pathlib import Path

from .catalogue import read_exercise
from .exercise import Exercise

FORMAT_VERSION = 1
MANIFEST = "assignment.json"


@dataclass(frozen=True)
class Assignment:
    """Exercises in order, and the seed of the inputs on which they are graded."""

    title: str
    seed: int
    exercises: tuple[Exercise, ...]

    def save(self, folder: Path) -> None:
        """Write what grading needs. The copies keep it the same if the originals change."""
        (folder / "exercises").mkdir(parents=True)
        for exercise in self.exercises:
            _file(folder, exercise.id).write_text(exercise.source, encoding="utf-8")
        manifest = {
            "format_version": FORMAT_VERSION,
            "title": self.title,
            "seed": self.seed,
            "exercises": [exercise.id for exercise in self.exercises],
        }
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def load_assignment(folder: str | Path) -> Assignment:
    """Open a folder that `assign` wrote. This runs the exercise files in it."""
    folder = Path(folder)
    path = folder / MANIFEST
    if not path.is_file():
        raise FileNotFoundError(f"{folder} is not an assignment: it has no {MANIFEST}")
    try:
        manifest = json.loads(path.read_text(encoding="utf-8-sig"))
        if manifest["format_version"] > FORMAT_VERSION:
            raise ValueError(f"{path} comes from a newer release: upgrade diffusion-lessons")
        title, seed, ids = manifest["title"], int(manifest["seed"]), list(manifest["exercises"])
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged: {error!r}") from error
    return Assignment(title, seed, tuple(read_exercise(_file(folder, id), id) for id in ids))


def _file(folder: Path, exercise_id: str) -> Path:
    return folder / "exercises" / f"{exercise_id}.py"
