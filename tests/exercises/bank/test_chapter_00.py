"""Chapter 0's solutions are true, as are their numbers, and other correct answers pass."""

import math

import pytest
import torch
from pytest import approx

import diffusion_lessons as dl
from diffusion_lessons.exercises.catalogue import load_exercise
from tests.helpers import line, moments, normal_density, randn


def solution(number):
    return load_exercise(number).solution


def test_two_steps_match_the_forward_marginal():
    a, mean, variance = solution("0.1")(2.0, 0.6)
    marginal = dl.forward_marginal(dl.Schedule([0.36, 0.36]), torch.tensor([2.0]), 2)
    assert (mean, variance) == approx((marginal.mean.item(), marginal.variance.item()))
    assert (a * randn(100_000) + 0.6 * randn(100_000)).var() == approx(1, abs=0.02)
    assert (a, mean, variance) == approx((0.8, 1.28, 0.5904))


def test_the_three_variances_are_what_the_experiment_measures():
    exercise = load_exercise("0.2")
    assert exercise.given[0]() == approx(exercise.solution(), rel=0.015)


@pytest.mark.parametrize("case", [(-1, 2, 1.5, 0.3, 0.5), (0.5, 0.4, -2, 2.5, 0.7)])
def test_the_faded_reading_matches_quadrature(case):
    mean, variance, y, a, noise = case
    x = line(-15, 15)
    joint = normal_density(x, mean, variance) * normal_density(a * x, y, noise)
    assert solution("0.3")(*case) == approx(moments(x, joint))
    assert solution("0.3")(0, 1, 1.5, 0.8, 0.36) == approx((1.2, 0.36))


def test_the_likeliest_gaussian_is_a_stationary_point_of_the_likelihood():
    bumps, x = dl.two_bumps(), line(-5, 5)
    best = torch.stack(solution("0.4")(bumps.weights, bumps.means[:, 0], bumps.stds))
    best.requires_grad_()
    (bumps.log_prob(x).exp() @ normal_density(x[:, 0], *best).log()).backward()
    assert best.grad.abs().max() < 1e-6
    assert best.tolist() == approx([0.2, 0.915])
    assert bumps.log_prob(line(0.2, 0.8, 2)).exp().tolist() == approx([0.13, 0.93], abs=0.005)


def test_the_tighter_bound_rises_from_the_elbo_to_the_likelihood():
    bound, truth = solution("0.5"), normal_density(torch.tensor(1.5), 0, 1).log().item()
    assert truth == approx(-2.044, abs=5e-4)
    assert bound(1.5, 1.2, 0.36, randn(4, 3)).tolist() == approx([truth] * 4)

    gap = dl.gaussian_kl(dl.Gaussian(torch.zeros(1), 1), dl.Gaussian(torch.tensor([1.2]), 0.36))
    one, ten, hundred = (bound(1.5, 0, 1, randn(20_000, k)).mean() for k in (1, 10, 100))
    assert one == approx(truth - gap.item(), abs=0.1) and truth - gap == approx(-4.4, abs=0.05)
    assert (ten, hundred) == approx((-2.17, -2.05), abs=0.01)


def by_one_jump(x0, b):
    kept = 1 - b * b
    return kept**0.5, kept * x0, 1 - kept**2


def by_gain(prior_mean, prior_variance, y, a, noise_variance):
    gain = a * prior_variance / (a * a * prior_variance + noise_variance)
    return prior_mean + gain * (y - a * prior_mean), (1 - gain * a) * prior_variance


def by_mean_square(weights, means, stds):
    return float(weights @ means), float(weights @ (means**2 + stds**2) - (weights @ means) ** 2)


def by_densities(x0, mean, variance, eps):
    z = dl.Gaussian(torch.full_like(eps, mean), variance).reparametrise(eps)
    joint = normal_density(z, 0, 1) * normal_density(0.8 * z, x0, 0.36)
    return (joint / normal_density(z, mean, variance)).mean(dim=1).log()


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        ("0.1", by_one_jump),
        ("0.2", lambda: [2.0, 1 + math.pow(2, 2), 1 / 2]),
        ("0.3", by_gain),
        ("0.4", by_mean_square),
        ("0.5", by_densities),
    ],
)
def test_another_correct_form_passes(number, answer):
    assert dl.check(number, answer, seed=0)
