"""Chapter 1's solutions and quoted numbers, each found by another route."""

import math

import pytest
import torch
from pytest import approx
from torch.testing import assert_close

import diffusion_lessons as dl
from diffusion_lessons.exercises.catalogue import load_exercise
from tests.helpers import randn

UNEVEN = dl.Schedule([0.3, 0.1, 0.45, 0.2, 0.35])


def solution(number):
    return load_exercise(number).solution


def chain_weights(schedule, t):
    """The weights of x0, xi_1, ..., xi_T in x_t, found by running the chain on unit vectors."""
    sources = torch.eye(schedule.T + 1, dtype=torch.float64)[:, :, None]
    x = sources[0]
    for time in range(1, t + 1):
        x = dl.forward_kernel(schedule, x, time).reparametrise(sources[time])
    return x[:, 0]


def test_last_state_follows_the_chain_in_either_order():
    betas = torch.tensor([0.1, 0.2, 0.5], dtype=torch.float64)
    for order in (betas, betas.flip(0)):
        weights = chain_weights(dl.Schedule(order), 3)
        variance = weights[1:].square().sum()
        found = solution("1.1")(order, 2.0)
        assert_close(found, (2 * weights[0], variance, weights[0] ** 2 / variance))
        assert [float(each) for each in found] == approx([1.2, 0.64, 0.5625])


def test_add_noise_is_the_forward_marginal():
    x0, eps = randn(2, 4, 3, 2, 5)
    t = torch.tensor([5, 0, 2, 1])
    expected = dl.forward_marginal(UNEVEN, x0, t).reparametrise(eps)
    assert_close(solution("1.2")(UNEVEN.alpha_bar, x0, t, eps), expected)


def test_the_faulty_add_noise_passes_its_authors_test_and_loses_variance_halfway():
    names = {}
    exec(load_exercise("1.2").starter_code, names)
    faulty, table = names["add_noise"], dl.cosine_schedule().alpha_bar
    x0, eps = randn(2, 28, 1, 28, 28)
    assert_close(faulty(table, x0, torch.full((28,), 0), eps), x0)
    assert_close(faulty(table, x0, torch.full((28,), 1000), eps), eps, atol=1e-3, rtol=0)
    assert faulty(table, x0, torch.full((28,), 497), eps).var() == approx(0.75, abs=0.03)


def test_betas_from_snr_recovers_a_schedule(schedule):
    assert_close(solution("1.3")(schedule.snr[1:]), schedule.beta[1:])


def test_a_straight_alpha_bar_has_the_quoted_betas():
    t = torch.arange(1.0, 5)
    assert solution("1.3")((5 - t) / t).tolist() == approx([1 / 5, 1 / 4, 1 / 3, 1 / 2])


@pytest.mark.parametrize("alpha_bar, k", [(0.5, 4), (0.8, 3)])
def test_the_pooling_experiment_confirms_both_predictions(alpha_bar, k):
    [measure] = load_exercise("1.4").given
    snr, level = solution("1.4")(alpha_bar, k)
    assert measure(alpha_bar, k) == approx(snr, rel=0.05)
    assert measure(level, k) == approx(alpha_bar / (1 - alpha_bar), rel=0.05)


def test_the_quoted_numbers_for_pooling():
    assert solution("1.4")(0.5, 4) == approx((16, 1 / 17))
    levels = dl.cosine_schedule().alpha_bar[1:]
    assert [int((solution("1.4")(levels, k)[0] >= 1).sum()) + 1 for k in (1, 4)] == [497, 843]


@pytest.mark.parametrize("t", [1, 3, 5])
def test_noise_weights_are_those_of_the_chain(t):
    in_x_t = chain_weights(UNEVEN, t)[1 : t + 1]
    assert_close(solution("1.5")(UNEVEN, t), in_x_t / in_x_t.norm())


def test_the_quoted_shares_of_the_last_steps(linear):
    shares = solution("1.5")(linear, 500) ** 2
    assert shares[-1] == approx(0.011, abs=5e-4)
    assert shares[-100:].sum() == approx(0.65, abs=5e-3)


@pytest.mark.parametrize("data_variance, quoted", [(0, 0.27), (1, 0.66), (80, 0.99)])
def test_the_correlation_is_that_of_the_chain(linear, data_variance, quoted):
    at_s, at_t = chain_weights(linear, 100), chain_weights(linear, 300)
    for weights in (at_s, at_t):
        weights[0] *= math.sqrt(data_variance)
    found = solution("1.6")(linear.snr[100], linear.snr[300], data_variance)
    assert_close(found, torch.cosine_similarity(at_s, at_t, dim=0))
    assert found == approx(quoted, abs=5e-3)


def step_by_step(betas, x0):
    mean, variance = x0, 0.0
    for beta in betas.tolist():
        mean, variance = math.sqrt(1 - beta) * mean, (1 - beta) * variance + beta
    return mean, variance, (mean / x0) ** 2 / variance


def image_by_image(alpha_bar, x0, t, eps):
    angles = alpha_bar[t].sqrt().acos()
    return torch.stack([a.cos() * x + a.sin() * e for a, x, e in zip(angles, x0, eps, strict=True)])


def through_logarithms(snr):
    log_alpha_bar = torch.nn.functional.logsigmoid(snr.float().log())
    return -log_alpha_bar.diff(prepend=torch.zeros(1)).expm1()


def pooled_in_closed_form(alpha_bar, k):
    return alpha_bar / ((1 - alpha_bar) / k / k), alpha_bar / (alpha_bar + k * k * (1 - alpha_bar))


def weights_as_a_list(schedule, t):
    parts = [schedule.beta[s] * schedule.alpha[s + 1 : t + 1].prod() for s in range(1, t + 1)]
    return [math.sqrt(part / sum(parts)) for part in parts]


def correlation_from_covariance(snr_s, snr_t, data_variance):
    a_s, a_t = snr_s / (1 + snr_s), snr_t / (1 + snr_t)
    covariance = math.sqrt(a_s * a_t) * data_variance + math.sqrt(a_t / a_s) * (1 - a_s)
    return covariance / math.sqrt((a_s * data_variance + 1 - a_s) * (a_t * data_variance + 1 - a_t))


@pytest.mark.parametrize(
    "number, answer",
    [
        ("1.1", step_by_step),
        ("1.2", image_by_image),
        ("1.3", through_logarithms),
        ("1.4", pooled_in_closed_form),
        ("1.5", weights_as_a_list),
        ("1.6", correlation_from_covariance),
    ],
)
def test_another_correct_form_passes(number, answer):
    assert all(dl.check(number, answer, seed=seed) for seed in range(3))
