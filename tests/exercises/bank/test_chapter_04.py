"""Chapter 4's solutions are true, as are the numbers that they quote, and other forms pass."""

import math

import pytest
import torch
from pytest import approx

import diffusion_lessons as dl
from tests.exercises.bank.cells import buggy, solved
from tests.helpers import STANDARD_NORMAL, column, line, normal_density, randn


def test_splitting_v_recovers_what_was_mixed(schedule):
    x0, eps = column(0.7), column(-1.3)
    for t in (1, 400, 1000):
        x_t = dl.forward_marginal(schedule, x0, t).reparametrise(eps)
        v = dl.to_target("v", schedule.at(t, like=x0), x0, eps)
        assert solved("4.1")(schedule.alpha_bar[t].item(), x_t.item(), v.item()) == approx(
            (0.7, -1.3)
        )
    assert solved("4.1")(0.36, 1, 0.5) == approx((0.2, 1.1))


def test_the_mended_loss_is_the_denoising_loss(linear):
    exact, x0, eps = dl.ring().denoiser(linear), dl.ring().sample(9, seed=0), randn(9, 2)
    t = dl.stratified_times(linear, 9, seed=0)
    loss = solved("4.2")(lambda x, t: exact(x, t).eps, linear, x0, t, lambda x: eps)
    assert loss == approx(dl.denoising_loss(exact, x0, t, eps).mean())


def test_under_the_bug_zero_is_the_best_output_and_scores_one(linear):
    x0, t = randn(100_000, 1), torch.full((100_000,), 1000)

    def loss(function, slope):
        return function(lambda x, t: slope * x, linear, x0, t, torch.randn_like)

    for slope in (-0.5, 0, 0.5, 1):
        assert loss(buggy("4.2"), slope) == approx(1 + slope**2, rel=0.02)
    assert loss(solved("4.2"), 1) < 0.001


@pytest.mark.parametrize("tau", [0.0, 0.4, 2.0])
def test_the_gaussian_floor_is_the_mixtures(linear, tau):
    data = dl.GaussianMixture([[0.8]], tau)
    best, floor = solved("4.3")(linear.alpha_bar[200].item(), 0.8, tau, -0.3)
    assert best == approx(data.denoiser(linear)(column(-0.3), 200).eps.item())
    assert floor == approx(data.loss_floor(linear, 200, count=10).item())


def test_a_network_without_the_time_reaches_the_predicted_line():
    slope, loss = solved("4.4")()
    assert solved("4.4", "train_without_time")() == approx((slope, loss), rel=0.02)
    assert (round(slope, 3), round(loss, 3)) == (0.806, 0.351)


def test_hiding_the_time_costs_the_variance_of_the_slope(linear):
    cost = solved("4.4")()[1] - linear.alpha_bar[1:].mean().item()
    assert cost == approx(linear.noise[1:].var(correction=0).item())
    assert round(cost, 3) == 0.075


def test_the_weight_on_the_data_gives_the_divergence(schedule):
    exact = dl.two_bumps().denoiser(schedule)
    x0, eps, t = randn(4, 1), randn(4, 1), torch.tensor([2, 30, 500, 1000])
    weight = solved("4.5")(schedule.snr[t - 1], schedule.snr[t])
    torch.testing.assert_close(
        weight * dl.denoising_loss(exact, x0, t, eps, target="x0"),
        dl.diffusion_term(exact, x0, t, eps, variance="beta_tilde"),
    )


def test_the_total_weight_on_the_linear_schedule(linear):
    weights = (dl.elbo_weight(linear, "beta_tilde") * linear.snr)[2:]
    assert round(weights.sum().item(), 1) == 4999.5
    assert round((weights[0] / weights.sum()).item(), 2) == 0.55


def test_weighted_times_are_unbiased_and_steadier(linear):
    count, weights = 400_000, dl.elbo_weight(linear)
    exact, x0, eps = STANDARD_NORMAL.denoiser(linear), randn(count, 1), randn(count, 1)
    estimates = solved("4.6")(exact, weights, x0, eps, torch.rand(count, dtype=torch.float64))
    mean = (weights * linear.alpha_bar).sum().item()
    assert abs(estimates.mean() - mean) < 4 * estimates.std() / count**0.5

    # The error at time t is Gaussian with variance alpha_bar, so its fourth moment is known.
    fourth = 3 * linear.alpha_bar**2
    weighted = math.sqrt(weights.sum() * (weights * fourth).sum() - mean**2)
    uniform = math.sqrt(1000 * (weights**2 * fourth).sum() - mean**2)
    assert estimates.std() == approx(weighted, rel=0.02)
    assert (round(mean, 2), round(weighted, 1), round(uniform, 1)) == (4.77, 10.2, 38.7)
    assert round((uniform / weighted) ** 2) == 14


def by_solving_the_system(alpha_bar, x_t, v):
    signal, noise = math.sqrt(alpha_bar), math.sqrt(1 - alpha_bar)
    matrix = torch.tensor([[signal, noise], [-noise, signal]])
    return torch.linalg.solve(matrix, torch.tensor([x_t, v]))


def by_recovering_the_noise(network, schedule, x0, t, randn_like):
    signal, noise = schedule.signal[t, None], schedule.noise[t, None]
    x_t = signal * x0 + noise * randn_like(x0)
    return torch.nn.functional.mse_loss(network(x_t, t), (x_t - signal * x0) / noise)


def by_quadrature(alpha_bar, m, tau, x_t):
    eps, signal, noise = line(-12, 12), math.sqrt(alpha_bar), math.sqrt(1 - alpha_bar)
    if tau == 0:
        return (x_t - signal * m) / noise, 0
    joint = normal_density(eps, 0, 1) * normal_density((x_t - noise * eps) / signal, m, tau**2)
    best = (joint * eps).sum() / joint.sum()
    return best, (joint * (eps - best) ** 2).sum() / joint.sum()


def by_the_unsimplified_weight(snr_before, snr_now):
    before, now = snr_before / (1 + snr_before), snr_now / (1 + snr_now)
    beta = 1 - now / before
    return (math.sqrt(before) * beta / (1 - now)) ** 2 / (2 * beta * (1 - before) / (1 - now))


def by_counting_and_dividing(denoiser, weights, x0, eps, u):
    p = weights / weights.sum()
    t = (p.cumsum(dim=0) <= u[:, None]).sum(dim=1)
    x_t = dl.forward_marginal(denoiser.schedule, x0, t).reparametrise(eps)
    return weights[t] / p[t] * (denoiser(x_t, t).eps - eps).square().mean(dim=1)


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        ("4.1", by_solving_the_system),
        ("4.2", by_recovering_the_noise),
        ("4.3", by_quadrature),
        ("4.4", lambda: (0.81, 0.35)),
        ("4.5", by_the_unsimplified_weight),
        ("4.6", by_counting_and_dividing),
    ],
)
def test_another_form_passes(number, answer):
    assert dl.check(number, answer, seed=0)
