"""Chapter 3's solutions and quoted numbers, each found by another route."""

import math

import pytest
import torch
from pytest import approx
from torch.distributions import Normal, kl_divergence
from torch.testing import assert_close

import diffusion_lessons as dl
from diffusion_lessons.exercises.catalogue import load_exercise
from tests.helpers import STANDARD_NORMAL, column, line, normal_density, randn

UNEVEN = dl.Schedule([0.3, 0.1, 0.45, 0.2, 0.35])
SHORT = dl.linear_schedule(100)
GRID, SPACING = line(-7, 7, 701), 0.02


def solution(number):
    return load_exercise(number).solution


def test_prior_nats_is_the_packages_prior_term():
    x0 = randn(3, 7)
    found = solution("3.1")(UNEVEN.alpha_bar[-1], x0.square().sum(dim=1), 7)
    assert_close(found, dl.prior_term(UNEVEN, x0))
    white = solution("3.1")(column(4e-5, 0.36), 784, 784)
    assert white[0] == approx(0.016, abs=5e-4) and white[1] == approx(175, abs=0.5)


@pytest.mark.parametrize(
    "variance, quoted", [("beta_tilde", (0, -2.678)), ("beta", (0.695, -2.535))]
)
def test_the_single_point_experiment_confirms_the_prediction(variance, quoted):
    [measure] = load_exercise("3.2").given
    found = solution("3.2")(SHORT.beta_tilde, dl.variance_table(SHORT, variance), 3)
    assert [float(each) for each in found] == approx(measure(variance, d=3), abs=1e-9)
    assert measure(variance) == approx(quoted, abs=5e-4)


def test_the_quoted_cost_of_the_second_step():
    diffusion, _ = solution("3.2")(SHORT.beta_tilde[:3], SHORT.beta[:3], 1)
    assert diffusion == approx(0.319, abs=5e-4)


def test_the_bound_reaches_the_entropy_only_when_both_faults_are_mended():
    exercise = load_exercise("3.3")
    [unit_mended] = [each for each in exercise.mistakes if each.name == "variance part dropped"]
    for code, bits in [
        (exercise.starter_code, -1.0),
        (exercise.mistaken_code(unit_mended), 1.0),
        (exercise.solution_code, math.log2(2 * math.pi * math.e) / 2),
    ]:
        names = {}
        exec(code, names)
        assert names["bound_on_gaussian_data"]() == approx(bits, abs=0.08)


def test_mixture_guess_is_the_packages_exact_denoiser():
    mixture = dl.GaussianMixture(randn(4, 3), [0.0, 0.3, 0.7, 1.5], weights=[1, 2, 3, 4])
    x_t = torch.cat([randn(5, 3), 100 * randn(2, 3)])
    found = solution("3.4")(mixture.weights, mixture.means, mixture.stds, x_t, UNEVEN.alpha_bar[2])
    assert_close(found, mixture.denoiser(UNEVEN)(x_t, 2).x0)


def test_with_little_noise_a_training_sets_guess_is_the_nearest_example():
    examples, x_t, ones = randn(6, 3), randn(4, 3), torch.ones(6)
    nearly_clean = torch.tensor(1 - 1e-8, dtype=torch.float64)
    found = solution("3.4")(ones / 6, examples, 0 * ones.double(), x_t, nearly_clean)
    assert_close(found, examples[torch.cdist(x_t, examples).argmin(dim=1)])


def test_average_terms_are_the_averages_of_the_packages_terms():
    # Each term is quadratic in x0 and eps, so these four pairs average it exactly.
    x0, eps, exact = column(1, 1, -1, -1), column(1, -1, 1, -1), STANDARD_NORMAL.denoiser(UNEVEN)
    diffusion = torch.stack([dl.diffusion_term(exact, x0, t, eps).mean() for t in range(2, 6)])
    ends = dl.prior_term(UNEVEN, x0).mean(), dl.reconstruction_term(exact, x0, eps).mean()
    assert_close(solution("3.5")(UNEVEN), (ends[0], diffusion, ends[1]))


def test_the_quoted_average_terms():
    prior, diffusion, reconstruction = (float(each.sum()) for each in solution("3.5")(SHORT))
    assert prior == approx(1e-5, abs=5e-7)
    assert (diffusion, reconstruction) == approx((3.454, -2.035), abs=5e-4)
    assert prior + diffusion + reconstruction == approx(math.log(2 * math.pi * math.e) / 2)


def entropy(data):
    log_density = data.log_prob(GRID)
    return -(log_density.exp() @ log_density) * SPACING


def average_bound(data, schedule):
    """Theorem 3.1, with the exact denoiser's mean squared error found by quadrature."""
    exact, mean_square = data.denoiser(schedule), data.log_prob(GRID).exp() @ GRID**2 * SPACING
    total = dl.prior_term(schedule, mean_square.sqrt())
    for t in range(1, schedule.T + 1):
        q_t = data.noised(schedule, t).log_prob(GRID).exp()
        error = (mean_square - q_t @ exact(GRID, t).x0 ** 2 * SPACING).sqrt()
        zero = 0 * error
        step = dl.reverse_kernel(schedule, error, zero, t)
        posterior = dl.reverse_posterior(schedule, zero, zero, t)
        total += dl.gaussian_kl(posterior, step) if t > 1 else -step.log_prob(zero)
    return total.item()


def test_the_bound_is_the_entropy_plus_divergences_from_the_true_reversals():
    bumps = dl.two_bumps()
    last = bumps.noised(UNEVEN, UNEVEN.T).log_prob(GRID)
    total = entropy(bumps) + last.exp() @ (last - STANDARD_NORMAL.log_prob(GRID)) * SPACING
    for t in range(1, UNEVEN.T + 1):
        # Rows are x_{t-1}, and columns are x_t.
        kernel = dl.forward_kernel(UNEVEN, GRID, t)
        before = bumps.noised(UNEVEN, t - 1).log_prob(GRID).exp()[:, None]
        joint = before * normal_density(GRID.T, kernel.mean, kernel.variance)
        reversal = joint / (joint.sum(dim=0) * SPACING)
        step = dl.reverse_kernel(UNEVEN, bumps.denoiser(UNEVEN)(GRID, t).x0, GRID, t)
        log_model = Normal(step.mean.T, step.std).log_prob(GRID)
        total += (joint.xlogy(reversal) - joint * log_model).sum() * SPACING**2
    assert total == approx(average_bound(bumps, UNEVEN), abs=1e-6)


@pytest.mark.parametrize("T, excess", [(100, 0.050), (200, 0.025), (1000, 0.005)])
def test_the_quoted_excess_over_the_entropy(T, excess):
    bumps = dl.two_bumps()
    assert entropy(bumps) == approx(0.704, abs=5e-4)
    assert average_bound(bumps, dl.linear_schedule(T)) - entropy(bumps) == approx(excess, abs=5e-4)


def prior_simplified(alpha_bar, squared_norm, d):
    return alpha_bar * (squared_norm - d) / 2 - d * math.log(math.sqrt(1 - alpha_bar))


def single_point_by_distributions(beta_tilde, variances, d):
    steps = kl_divergence(Normal(0, beta_tilde[2:].sqrt()), Normal(0, variances[2:].sqrt()))
    return d * steps.sum(), -d * Normal(0, variances[1].sqrt()).log_prob(torch.zeros(()))


def bits_with_the_constant_added(schedule, x0, guess, x_t, t):
    q, p = dl.reverse_posterior(schedule, x0, x_t, t), dl.reverse_kernel(schedule, guess, x_t, t)
    ratio = schedule.beta_tilde[t] / schedule.beta[t]
    nats = ((q.mean - p.mean) ** 2 / p.variance + ratio - 1 - ratio.log()).mean(dim=(1, 2, 3)) / 2
    return (schedule.T - 1) * nats * math.log2(math.e)


def guess_by_tweedie(weights, means, stds, x_t, alpha_bar):
    x = x_t.clone().requires_grad_()
    parts = Normal(alpha_bar.sqrt() * means, (1 + alpha_bar * (stds[:, None] ** 2 - 1)).sqrt())
    (weights.log() + parts.log_prob(x[:, None]).sum(dim=2)).logsumexp(dim=1).sum().backward()
    return (x_t + (1 - alpha_bar) * x.grad) / alpha_bar.sqrt()


def terms_by_noise_levels(schedule):
    logs = schedule.noise[1:].log()
    return -logs[-1], logs.diff(), logs[0] + 0.5 + 0.5 * math.log(2 * math.pi)


@pytest.mark.parametrize(
    "number, answer",
    [
        ("3.1", prior_simplified),
        ("3.2", single_point_by_distributions),
        ("3.3", bits_with_the_constant_added),
        ("3.4", guess_by_tweedie),
        ("3.5", terms_by_noise_levels),
    ],
)
def test_another_correct_form_passes(number, answer):
    assert all(dl.check(number, answer, seed=seed) for seed in range(3))


def test_the_packages_mixture_earns_nothing():
    def borrowed(weights, means, stds, x_t, alpha_bar):
        schedule = dl.Schedule([1 - float(alpha_bar)])
        return dl.GaussianMixture(means, stds, weights).denoiser(schedule)(x_t, 1).x0

    assert dl.check("3.4", borrowed, seed=0).diagnosis == "calls the package"
