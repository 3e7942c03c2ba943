"""Chapter 6's solutions are true, as are the numbers that they quote, and other forms pass."""

import math

import pytest
import torch
from pytest import approx

import diffusion_lessons as dl
from tests.exercises.bank.cells import buggy, solved
from tests.helpers import STANDARD_NORMAL, column, line, randn


@pytest.mark.parametrize("betas", [[0.5, 0.5], [0.1, 0.6, 0.3, 0.5]])
def test_the_output_variances_are_the_samplers(betas):
    exact, x_T = STANDARD_NORMAL.denoiser(dl.Schedule(betas)), randn(100_000, 1)
    measured = [
        dl.sample(exact, x_T, dl.DDPM(name), len(betas)).var() for name in ("beta", "beta_tilde")
    ]
    torch.testing.assert_close(solved("6.1")(column(*betas)[:, 0]), measured, rtol=0.02, atol=0)


def test_the_quoted_output_variances(linear):
    assert solved("6.1")(column(0.5, 0.5)[:, 0]) == approx((1 / 2, 5 / 12))
    large, small = solved("6.1")(linear.beta[1:])
    assert (round(large.item(), 4), round(small.item(), 3)) == (0.9999, 0.991)


def test_one_step_back_is_the_reverse_kernel(schedule):
    x_t, xi, t = randn(4, 2), randn(4, 2), torch.tensor([1, 2, 500, 1000])
    predicted = dl.ring().denoiser(schedule)(x_t, t)
    kernel = dl.reverse_kernel(schedule, predicted.x0, x_t, t, variance="beta")
    got = solved("6.2")(schedule, x_t, predicted.eps, t, xi)
    torch.testing.assert_close(got[0], predicted.x0[0])
    torch.testing.assert_close(got[1:], kernel.reparametrise(xi)[1:])


def test_mended_clipping_is_the_clipped_denoiser():
    schedule, x, xi = dl.cosine_schedule(20), randn(50, 2), randn(20, 50, 2)
    denoiser = dl.clipped(dl.as_denoiser(lambda x, t: x.sin(), schedule))
    got = solved("6.3")(lambda x, t: x.sin(), schedule, x, xi)
    for t in range(20, 0, -1):
        kernel = dl.reverse_kernel(schedule, denoiser(x, t).x0, x, t, variance="beta_tilde")
        x = kernel.reparametrise(xi[t - 1])
    torch.testing.assert_close(got, x)


@pytest.mark.parametrize(("version", "share"), [(buggy, 0.43), (solved, 1 / 3)])
def test_clipping_the_state_crowds_the_middle(linear, version, share):
    exact = dl.GaussianMixture([[-0.9], [0.0], [0.9]], 0.0).denoiser(linear)
    x_T, xi = randn(5000, 1), randn(1000, 5000, 1)
    samples = version("6.3")(lambda x, t: exact(x, t).eps, linear, x_T, xi)
    assert (samples.abs() < 0.01).double().mean() == approx(share, abs=0.025)


@pytest.mark.parametrize(("i", "halved", "share"), [(0, "start", 0.3), (1, "fresh", 0.13)])
def test_halving_does_what_was_predicted(i, halved, share):
    sample = solved("6.4", "sample_scaled")
    assert sample(STANDARD_NORMAL, **{halved: 0.5}).std() == approx(solved("6.4")()[i], rel=0.04)
    assert (sample(dl.two_bumps(), **{halved: 0.5}) < -0.4).double().mean() == approx(
        share, abs=0.025
    )


def mean_squared_miss(data, schedule, t):
    """The best variance from its definition, by quadrature over both ends of the forward step."""
    x = line(-12, 12, 1201)
    mean = dl.reverse_kernel(schedule, data.denoiser(schedule)(x, t).x0, x, t).mean
    forward = -((x - schedule.alpha[t].sqrt() * x.T) ** 2) / (2 * schedule.beta[t])
    joint = (data.noised(schedule, t - 1).log_prob(x) + forward).exp()
    return ((joint * (x.T - mean) ** 2).sum() / joint.sum()).item()


@pytest.mark.parametrize("V", [0.25, 0.9, 1.1, 4.0])
def test_beta_is_too_small_exactly_for_wide_data(V):
    schedule, data = dl.Schedule([0.2, 0.3]), dl.GaussianMixture([[0.0]], V**0.5)
    floor = data.loss_floor(schedule, 2, target="x0", count=10)
    assert floor == approx(0.44 * V / (0.56 * V + 0.44))
    assert (mean_squared_miss(data, schedule, 2) > 0.3) == (V > 1)


def test_the_best_variance_for_very_wide_data(linear):
    floor = dl.GaussianMixture([[0.0]], 1e6).loss_floor(linear, 600, target="x0", count=10)
    beta, beta_tilde = linear.beta[600], linear.beta_tilde[600]
    best = beta_tilde + floor / linear.one_minus_alpha_bar[600] * (beta - beta_tilde)
    assert best == approx(beta / linear.alpha[600])


@pytest.mark.parametrize(
    "data", [dl.two_bumps(), STANDARD_NORMAL, dl.GaussianMixture([[0.5]], 0.0)], ids=repr
)
def test_the_variance_from_the_noise_is_the_mean_squared_miss(data):
    schedule, x = dl.Schedule([0.2, 0.3]), line(-10, 10)
    shares = data.noised(schedule, 2).log_prob(x).softmax(dim=0)
    G = (shares @ data.denoiser(schedule)(x, 2).eps ** 2).item()
    assert solved("6.6")(0.3, 0.56, G) == approx(mean_squared_miss(data, schedule, 2))


def by_adding_the_shortfalls(betas):
    schedule = dl.Schedule(betas)
    shortfalls = (schedule.beta - schedule.beta_tilde)[2:] * schedule.alpha_bar[1:-1]
    return 1 - betas[0], 1 - betas[0] - shortfalls.sum()


def by_the_posterior_weights(schedule, x_t, eps, t, xi):
    rows = []
    for x, predicted, now, fresh in zip(x_t, eps, t.tolist(), xi, strict=True):
        x0 = (x - schedule.noise[now] * predicted) / schedule.signal[now]
        a = schedule.signal[now - 1] * schedule.beta[now]
        b = schedule.alpha[now].sqrt() * schedule.one_minus_alpha_bar[now - 1]
        mean = (a * x0 + b * x) / schedule.one_minus_alpha_bar[now]
        rows.append(x0 if now == 1 else mean + schedule.beta[now].sqrt() * fresh)
    return torch.stack(rows)


def by_the_posterior(network, schedule, x, xi):
    for t in range(schedule.T, 0, -1):
        x0 = torch.clip((x - schedule.noise[t] * network(x, t)) / schedule.signal[t], -1, 1)
        x = dl.reverse_posterior(schedule, x0, x, t).reparametrise(xi[t - 1])
    return x


def by_the_theorem(beta, alpha_bar, G):
    before = alpha_bar / (1 - beta)
    a = math.sqrt(before) * beta / (1 - alpha_bar)
    return beta * (1 - before) / (1 - alpha_bar) + a**2 * (1 / alpha_bar - 1) * (1 - G)


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        ("6.1", by_adding_the_shortfalls),
        ("6.2", by_the_posterior_weights),
        ("6.3", by_the_posterior),
        ("6.4", lambda: [0.9999, 0.5001]),
        ("6.6", by_the_theorem),
    ],
)
def test_another_form_passes(number, answer):
    assert dl.check(number, answer, seed=0)
