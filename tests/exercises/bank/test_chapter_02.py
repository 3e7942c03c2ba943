"""Chapter 2's solutions and quoted numbers, each found by another route."""

import math
from unittest.mock import patch

import pytest
import torch
from pytest import approx
from torch.testing import assert_close

import diffusion_lessons as dl
from diffusion_lessons.exercises.catalogue import load_exercise
from tests.helpers import column, line, moments, normal_density, randn

UNEVEN = dl.Schedule([0.3, 0.1, 0.45, 0.2, 0.35])
GRID = line(-12, 12, 4001)


def solution(number):
    return load_exercise(number).solution


def numbers(*values):
    return torch.tensor(values, dtype=torch.float64)


def jump_density(schedule, x_s, x_t, s, t):
    """q(x_t | x_s), from the product of the single steps."""
    kept = schedule.alpha[s + 1 : t + 1].prod()
    return normal_density(torch.as_tensor(x_t), kept.sqrt() * x_s, 1 - kept)


def two_point_density(schedule, x_t, s, t):
    """The true reversal on GRID, up to a factor, by Bayes' rule."""
    q_s = dl.GaussianMixture([[-1.0], [1.0]], 0.0).noised(schedule, s).log_prob(GRID).exp()
    return q_s * jump_density(schedule, GRID, x_t, s, t)[:, 0]


def test_two_reports_give_the_reverse_posterior():
    posterior = dl.reverse_posterior(dl.Schedule([0.2, 0.6]), column(1.5), column(-0.7), 2)
    _, mean, variance = solution("2.1")(*numbers(0.2, 0.6, 1.5, -0.7))
    assert_close((mean, variance), (posterior.mean.squeeze(), posterior.variance))
    quoted = numbers(3 / 28, 13 / 14, 9 / 28)
    assert_close(torch.stack(solution("2.1")(*numbers(0.36, 0.75, 1, 1))), quoted)


@pytest.mark.parametrize("t", range(1, 6))
def test_the_mended_posterior_is_the_packages(t):
    x0, x_t = randn(2, 3, 4)
    posterior = dl.reverse_posterior(UNEVEN, x0, x_t, t)
    assert_close(solution("2.2")(UNEVEN.beta[1:], x0, x_t, t), (posterior.mean, posterior.variance))


def test_the_faulty_posterior_is_as_nearly_right_as_stated(linear):
    names = {}
    exec(load_exercise("2.2").starter_code, names)
    faulty, (x0, x_t) = names["posterior_from_betas"], torch.eye(2, dtype=torch.float64)
    weights = torch.stack([faulty(linear.beta[1:], x0, x_t, t)[0] for t in range(1, 1001)])
    right = dl.reverse_posterior(
        linear, x0.expand(999, 2), x_t.expand(999, 2), torch.arange(2, 1001)
    )
    assert (weights[1:] / right.mean - 1).abs().max() < 0.011
    assert weights[0, 1] == approx(10_000, rel=1e-3)


def test_the_loop_of_blind_guesses_does_what_the_solution_says(linear):
    names = {}
    code = load_exercise("2.3").statement.split("```")[1].removeprefix("python")
    with patch("matplotlib.pyplot.hist") as hist, patch("matplotlib.pyplot.legend"):
        exec(code, names)
    at_50, at_0 = (call.args[0] for call in hist.call_args_list)
    assert (at_50.mean(), at_50.std()) == approx((0.20, 0.21), abs=0.015)
    assert ((at_50 - 0.2).abs() < 0.21).double().mean() == approx(0.68, abs=0.03)  # One bell.
    assert_close(at_0, names["guess"][:, 0])

    q_50 = dl.two_bumps().noised(linear, 50).log_prob(GRID).exp()
    assert math.sqrt(moments(GRID, q_50)[1]) == approx(0.96, abs=5e-3)
    weights = dl.reverse_posterior(linear, column(1, 1), column(0, 0), torch.tensor([500, 51])).mean
    assert weights[:, 0].tolist() == approx([0.003, 0.036], abs=5e-4)


@pytest.mark.parametrize("tau", [0.0, 0.4, 1.0, 2.5])
def test_the_gaussian_reversal_is_bayes_rule(tau):
    before = dl.GaussianMixture([[0.0]], tau).noised(UNEVEN, 2).log_prob(GRID).exp()
    mean, variance = moments(GRID, before * jump_density(UNEVEN, GRID, 1.25, 2, 3)[:, 0])
    found = solution("2.4")(UNEVEN.alpha_bar[2], UNEVEN.beta[3], tau)
    assert_close(torch.stack(found), numbers(mean / 1.25, variance))


def test_the_gaussian_reversal_passes_through_both_usual_variances():
    _, variances = solution("2.4")(UNEVEN.alpha_bar[2], UNEVEN.beta[3], numbers(0, 0.5, 1, 2))
    assert_close((variances[0], variances[2]), (UNEVEN.beta_tilde[3], UNEVEN.beta[3]))
    assert (variances.diff() > 0).all()


@pytest.mark.parametrize("r, s, t", [(0, 2, 4), (1, 2, 3), (1, 3, 5)])
def test_between_is_bayes_rule(r, s, t):
    density = jump_density(UNEVEN, 1.5, GRID, r, s) * jump_density(UNEVEN, GRID, -0.5, s, t)
    found = solution("2.5")(UNEVEN.alpha_bar, column(1.5), column(-0.5), r, s, t)
    assert (found.mean.item(), found.variance.item()) == approx(moments(GRID, density))


@pytest.mark.parametrize("x_t", [-0.75, 0.0, 0.5])
def test_the_two_bells_make_up_the_true_reversal(x_t):
    weight, separation = solution("2.6")(UNEVEN.snr[1], UNEVEN.snr[4], x_t)
    bells = dl.reverse_posterior(UNEVEN, column(-1, 1), column(x_t, x_t), 4, 1)
    mixed = normal_density(GRID, bells.mean.T, bells.variance) @ torch.stack([1 - weight, weight])
    truth = two_point_density(UNEVEN, x_t, 1, 4)
    assert_close(mixed / mixed.sum(), truth / truth.sum())
    assert_close(separation, bells.mean.diff(dim=0).squeeze() / bells.std)


@pytest.mark.parametrize(
    "s, t, two_peaks", [(213, 300, True), (214, 300, False), (53, 54, True), (54, 55, False)]
)
def test_the_quoted_times_are_where_two_peaks_merge(linear, s, t, two_peaks):
    density, middle = two_point_density(linear, 0.0, s, t), len(GRID) // 2
    assert (density[middle + 1] > density[middle]) == two_peaks
    assert (solution("2.6")(linear.snr[s], linear.snr[t], 0.0)[1] > 2) == two_peaks


def by_theorem(beta_1, beta_2, x0, x2):
    noise = 1 - (1 - beta_1) * (1 - beta_2)
    mean = (math.sqrt(1 - beta_1) * beta_2 * x0 + math.sqrt(1 - beta_2) * beta_1 * x2) / noise
    return 1 - beta_2 / noise, mean, beta_1 * beta_2 / noise


def as_a_correction(betas, x0, x_t, t):
    before, alpha = (1 - betas[: t - 1]).prod(), 1 - betas[t - 1]
    gain = alpha.sqrt() * (1 - before) / (1 - alpha * before)
    mean = before.sqrt() * x0 + gain * (x_t - (alpha * before).sqrt() * x0)
    return mean, (1 - before) * (1 - gain * alpha.sqrt())


def by_regression(alpha_bar_before, beta, tau):
    before = 1 + alpha_bar_before * (tau**2 - 1)
    now, covariance = 1 + (1 - beta) * (before - 1), math.sqrt(1 - beta) * before
    return covariance / now, before - covariance**2 / now


def by_precisions(alpha_bar, x_r, x_t, r, s, t):
    a, b = alpha_bar[s] / alpha_bar[r], alpha_bar[t] / alpha_bar[s]
    variance = 1 / (1 / (1 - a) + b / (1 - b))
    return dl.Gaussian(variance * (a.sqrt() * x_r / (1 - a) + b.sqrt() * x_t / (1 - b)), variance)


def unsimplified(snr_s, snr_t, x_t):
    a_s, a_t = snr_s / (1 + snr_s), snr_t / (1 + snr_t)
    weight = (1 + math.tanh(math.sqrt(snr_t * (1 + snr_t)) * x_t)) / 2
    share = (1 - a_t / a_s) / (1 - a_t)
    return weight, 2 * math.sqrt(a_s) * share / math.sqrt((1 - a_s) * share)


@pytest.mark.parametrize(
    "number, answer",
    [
        ("2.1", by_theorem),
        ("2.2", as_a_correction),
        ("2.4", by_regression),
        ("2.5", by_precisions),
        ("2.6", unsimplified),
    ],
)
def test_another_correct_form_passes(number, answer):
    assert all(dl.check(number, answer, seed=seed) for seed in range(3))


def test_the_packages_posterior_earns_nothing():
    def borrowed(betas, x0, x_t, t):
        posterior = dl.reverse_posterior(dl.Schedule(betas), x0, x_t, t)
        return posterior.mean, posterior.variance

    assert dl.check("2.2", borrowed, seed=0).diagnosis == "calls the package"
