import os

import pytest

from diffusion_lessons.exercises.grading.sandbox import Sandbox


@pytest.fixture(scope="session")
def bubblewrap():
    try:
        Sandbox().verify()
    except OSError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
