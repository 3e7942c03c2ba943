import signal

import pytest
import torch
from hypothesis import settings

import diffusion_lessons as dl

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")
# A shell starts background jobs with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("DIFFUSION_LESSONS_CACHE", str(folder))
    return folder


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and dl.choose_device().type == "cpu":
        pytest.skip("no GPU here")


@pytest.fixture(params=[dl.linear_schedule, dl.cosine_schedule], ids=["linear", "cosine"])
def schedule(request):
    return request.param(1000)


@pytest.fixture
def linear():
    return dl.linear_schedule(1000)


@pytest.fixture(scope="session")
def clothes():
    return dl.load_images()


@pytest.fixture(scope="session")
def tiny_recipe():
    return dl.Recipe(widths=(8, 32), embedding=16, attention=True, batch_size=8)
