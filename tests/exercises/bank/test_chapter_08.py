"""Chapter 8's solutions are true, as are their numbers, and other correct answers pass."""

import math

import pytest
import torch
from pytest import approx
from torch.testing import assert_close

import diffusion_lessons as dl
from diffusion_lessons.exercises.catalogue import load_exercise
from tests.helpers import column, line, randn

CLASSES = dl.GaussianMixture([[-0.7], [0.7]], 0.4)


def solution(number):
    return load_exercise(number).solution


def test_the_scale_is_that_of_classifier_guidance(linear):
    right, both, x = CLASSES.select(1).denoiser(linear), CLASSES.denoiser(linear), line(-2, 2, 9)
    steered = dl.classifier_guided(
        both, lambda x, t: CLASSES.component_log_probs(linear, x, t)[:, 1], scale=7.5
    )
    w, eps = solution("8.1")(right(x, 300).eps, both(x, 300).eps, 7.5)
    assert_close(eps, steered(x, 300).eps)
    assert_close(eps, dl.guided(right, both, w)(x, 300).eps)
    assert solution("8.1")(0.3, 0.5, 7.5) == approx((6.5, -1))
    assert solution("8.1")(0.3, 0.5, 8.5)[1] == approx(-1.2)


@pytest.mark.parametrize("t", [1, 200, 900])
def test_the_noisy_classifier_matches_the_mixture_and_autograd(linear, t):
    x = line(-3, 3, 13).requires_grad_()
    log_prob = CLASSES.component_log_probs(linear, x, t)[:, 1:]
    (slope,) = torch.autograd.grad(log_prob.sum(), x)
    assert_close(solution("8.2")(x, 0.7, 0.4, linear.alpha_bar[t].item()), (log_prob.exp(), slope))


def test_one_call_matches_two_guided_denoisers(linear):
    def network(x, labels):
        return (x * (1 + labels[:, None])).sin()

    def denoiser(labels):
        return dl.as_denoiser(lambda x, t: network(x, labels), linear)

    x, labels = randn(3, 2), torch.tensor([0, 2, 1])
    expected = dl.guided(denoiser(labels), denoiser(torch.full((3,), 3)), w=1.5)(x, 10).eps
    assert_close(solution("8.3")(network, x, labels, 3, 1.5), expected)


def test_the_negative_prompt_gives_what_the_experiment_measures():
    exercise = load_exercise("8.4")
    measured = exercise.given[0]()
    assert measured == approx(exercise.solution(), rel=0.03)
    assert dl.check("8.4", lambda: measured, seed=0)


def test_the_interval_matches_the_package_time_by_time(linear):
    right, both = CLASSES.select(1).denoiser(linear), CLASSES.denoiser(linear)
    x = line(-3, 3, 13)
    for t, w in ((99, 0), (100, 2), (400, 2), (401, 0)):
        got = solution("8.5")(right, both, x, torch.full((13,), t), 2.0, 100, 400)
        expected = dl.clipped(dl.guided(right, both, w))(x, t)
        assert_close((got.x0, got.eps), (expected.x0, expected.eps))


@pytest.mark.parametrize("case", [(1, 2, 2), (0.5, 3, 0.7), (1, 2, 7)])
def test_the_guided_variance_matches_the_sampler(linear, case):
    v_c, v_null, w = case
    narrow = dl.GaussianMixture([[1.0]], math.sqrt(v_c)).denoiser(linear)
    wide = dl.GaussianMixture([[0.0]], math.sqrt(v_null)).denoiser(linear)
    # The map is linear, so starts 1 apart end one standard deviation apart.
    ends = dl.sample(dl.guided(narrow, wide, w), column(0, 1), dl.Heun(), steps=200)
    assert solution("8.6")(*case) == approx(ends.diff(dim=0).item() ** 2, rel=0.01)
    assert solution("8.6")(1, 2, 7) == approx(0.0078, abs=5e-5)


def by_tanh(x_t, m, tau, alpha_bar):
    half = alpha_bar**0.5 * m / (1 + alpha_bar * (tau**2 - 1))
    lean = (half * x_t).tanh()
    return (1 + lean) / 2, half * (1 - lean)


def by_two_calls(network, x_t, labels, null_label, w):
    return (1 + w) * network(x_t, labels) - w * network(x_t, 0 * labels + null_label)


def by_guiding_the_noise(conditional, unconditional, x_t, t, w, first, last):
    eps_c, eps_null = conditional(x_t, t).eps, unconditional(x_t, t).eps
    outside = ((t < first) | (t > last))[:, None]
    eps = torch.where(outside, eps_c, eps_null + (1 + w) * (eps_c - eps_null))
    now = conditional.schedule.at(t, like=x_t)
    return dl.from_target("x0", now, x_t, dl.from_target("eps", now, x_t, eps).x0.clip(-1, 1))


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        ("8.1", lambda eps_c, eps_null, scale: (scale - 1, eps_null.lerp(eps_c, scale))),
        ("8.2", by_tanh),
        ("8.3", by_two_calls),
        ("8.5", by_guiding_the_noise),
        ("8.6", lambda v_c, v_null, w: math.exp((1 + w) * math.log(v_c) - w * math.log(v_null))),
    ],
)
def test_another_correct_form_passes(number, answer):
    assert dl.check(number, answer, seed=0)


def test_the_package_may_not_do_the_guiding():
    def borrowed(conditional, unconditional, x_t, t, w, first, last):
        return dl.clipped(dl.guided(conditional, unconditional, w))(x_t, t)

    assert dl.check("8.5", borrowed, seed=0).diagnosis == "calls the package"
