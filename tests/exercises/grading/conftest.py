import os

import pytest

import diffusion_lessons as dl
from diffusion_lessons.exercises.catalogue import exercise_ids, load_exercise
from diffusion_lessons.exercises.grading.sandbox import Sandbox
from tests.helpers import BOOK


@pytest.fixture(scope="session")
def bubblewrap():
    try:
        Sandbox().verify()
    except OSError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def own_exercise(tmp_path_factory):
    """The example in the manual."""
    path = tmp_path_factory.mktemp("own") / "half_life.py"
    path.write_text(
        (BOOK / "writing_exercises.md").read_text().split("```python\n")[1].split("```")[0]
    )
    return path


@pytest.fixture(scope="session")
def assignment(own_exercise, tmp_path_factory):
    folder = tmp_path_factory.mktemp("assignment") / "hw"
    written = next(id for id in exercise_ids() if load_exercise(id).written)
    dl.assign(folder, exercises=["1.1", "1.2", written, "2.1", own_exercise])
    return folder
