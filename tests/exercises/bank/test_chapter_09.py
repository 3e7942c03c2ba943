"""Chapter 9's solutions are true, as are their numbers, and other correct answers pass."""

import pytest
import torch
from pytest import approx
from torch import nn
from torch.nn.functional import scaled_dot_product_attention
from torch.testing import assert_close

import diffusion_lessons as dl
from diffusion_lessons.exercises.catalogue import load_exercise
from diffusion_lessons.exercises.running import define
from tests.helpers import randn

LAYERS = [(4, 2), (3, 1), (3, 1), (3, 2), (3, 1), (3, 1)]


def solution(number):
    return load_exercise(number).solution


@pytest.mark.parametrize(
    ("layers", "width"), [(LAYERS, 32), ([(3, 1), *LAYERS], 34), ([*LAYERS, (3, 1)], 40)]
)
def test_the_receptive_width_matches_autograd(layers, width):
    x = randn(1, 1, 100).requires_grad_()
    nn.Sequential(*(nn.Conv1d(1, 1, *layer) for layer in layers)).double()(x)[0, 0, 3].backward()
    assert solution("9.1")(layers) == x.grad.count_nonzero() == width


def by_torch(query, key, value, heads):
    parts = zip(*(x[None].chunk(heads, dim=2) for x in (query, key, value)), strict=True)
    return torch.cat([scaled_dot_product_attention(*part)[0] for part in parts], dim=1)


def test_the_heads_match_torch():
    tensors = randn(3, 5, 12)
    assert_close(solution("9.3")(*tensors, 3), by_torch(*tensors, 3))


def test_the_faulty_heads_have_the_stated_symptoms():
    faulty = define(load_exercise("9.3").starter_code)["attend_with_heads"]
    tensors, shuffle = randn(3, 6, 4).requires_grad_(), torch.tensor([3, 1, 2, 0, 5, 4])
    assert_close(faulty(*tensors, 1), by_torch(*tensors, 1))
    assert not torch.allclose(faulty(*tensors[:, shuffle], 2), faulty(*tensors, 2)[shuffle])
    faulty(*tensors, 2)[:3].sum().backward()
    assert tensors.grad[:, :3].all() and not tensors.grad[:, 3:].any()


def test_the_layers_wake_as_predicted():
    exercise = load_exercise("9.4")
    assert tuple(exercise.given[0]().values()) == exercise.solution()


def by_running_the_average(decay, n):
    average, *later = torch.eye(n + 1)
    for weights in later:
        average = decay * average + (1 - decay) * weights
    return average, sum(share * (n - i) for i, share in enumerate(average))


def test_the_shares_match_a_running_average():
    shares, lag = solution("9.5")(0.9, 12)
    assert_close((shares.float(), torch.tensor(lag)), by_running_the_average(0.9, 12))
    assert solution("9.5")(0.9999, 46_050)[0][0] < 0.01 < solution("9.5")(0.9999, 46_049)[0][0]
    assert round(solution("9.5")(0.9999, 1000)[1]) == 952


def test_the_grain_gives_away_alpha_bar(clothes):
    x0 = dl.from_pixels(clothes.images)
    clean_grain = x0.diff().square().mean().item()
    assert clean_grain == approx(0.16, abs=0.005)

    def estimates(alpha_bar):
        x_t = dl.forward_marginal(dl.Schedule([1 - alpha_bar]), x0[:2000], 1).sample(0)
        return solution("9.6")(x_t, clean_grain)

    for alpha_bar in (0.2, 0.5, 0.8):
        assert estimates(alpha_bar).mean() == approx(alpha_bar, abs=0.006)
    assert estimates(0.5).std() == approx(0.04, abs=0.005)
    for x, spread in ((randn(2000, 1, 28, 28), 0.07), (x0, 0.045)):
        grains = x.diff().square().mean(dim=(1, 2, 3))
        assert grains.std() / (2 - clean_grain) == approx(spread, abs=0.005)


def by_walking_forwards(layers):
    width, spacing = 1, 1
    for kernel_size, stride in layers:
        width, spacing = width + (kernel_size - 1) * spacing, spacing * stride
    return width


def by_the_share_of_noise(x_t, clean_grain):
    grains = [(image.diff() ** 2).mean().item() for image in x_t]
    return [min(1, max(0, 1 - (grain - clean_grain) / (2 - clean_grain))) for grain in grains]


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        ("9.1", by_walking_forwards),
        ("9.3", by_torch),
        ("9.4", lambda: torch.tensor([1, 2, 2, 3, 3])),
        ("9.5", by_running_the_average),
        ("9.6", by_the_share_of_noise),
    ],
)
def test_another_correct_form_passes(number, answer):
    assert dl.check(number, answer, seed=0)
