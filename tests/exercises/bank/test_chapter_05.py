"""Chapter 5's solutions are true, as are the numbers that they quote, and other forms pass."""

import math

import pytest
import torch
from pytest import approx

import diffusion_lessons as dl
from tests.exercises.bank.cells import buggy, solved
from tests.helpers import column, line, moments, normal_density, randn

POINT = dl.GaussianMixture([[0.0]], 0.0)
LOPSIDED = dl.GaussianMixture([[-1.5], [1.5]], stds=0.2, weights=[0.2, 0.8])


def slope_of(function, x):
    return torch.func.grad(lambda x: function(x).sum())(x)


def test_a_borrowed_score_gives_the_exact_denoiser(linear):
    ring, x_t = dl.ring(), randn(6, 2)

    def their_score(y, sigma):
        return dl.GaussianMixture(ring.means, (ring.stds**2 + sigma**2).sqrt()).score(y)

    for t in (5, 300, 1000):
        exact = ring.denoiser(linear)(x_t, t)
        got = solved("5.1")(their_score, linear.alpha_bar[t].item(), x_t)
        torch.testing.assert_close(got, (exact.x0, exact.eps))


def test_the_modes_merge_where_predicted(linear):
    merge, count_modes = solved("5.2")(), solved("5.2", "count_modes")
    assert [count_modes(a) for a in (0.01, merge - 0.001, merge + 0.001, 0.99)] == [1, 1, 2, 2]
    assert [count_modes(linear.alpha_bar[t].item()) for t in (145, 146)] == [2, 1]


def test_the_score_of_two_points_is_a_tanh(linear):
    x, a, variance = line(-2, 2, 9), linear.signal[100] / 2, linear.one_minus_alpha_bar[100]
    q_t = dl.GaussianMixture([[-0.5], [0.5]], 0.0).noised(linear, 100)
    torch.testing.assert_close(q_t.score(x), (a * (a * x / variance).tanh() - x) / variance)


def annealed(function, data, schedule, last):
    times = list(range(500, last - 1, -10))
    levels = {t: data.noised(schedule, t) for t in times}
    xi = randn(len(times), 40, 1000, 1)
    return function(lambda x, t: levels[t].score(x), schedule, randn(1000, 1), times, xi)


def test_mended_annealing_settles_at_the_variance_of_equation_5_9(linear):
    samples = annealed(solved("5.3"), POINT, linear, last=10)
    assert samples.var() / linear.one_minus_alpha_bar[10] == approx(1 / 0.95, rel=0.15)


def test_the_bug_shows_only_at_the_last_level_of_sharp_data(linear):
    assert annealed(buggy("5.3"), POINT, linear, last=20).std() < 0.2
    assert 1000 < annealed(buggy("5.3"), POINT, linear, last=10).std() < 10_000
    bumps = annealed(buggy("5.3"), dl.two_bumps(), linear, last=10)
    assert (bumps.mean(), bumps.var()) == approx((0.2, 0.915), abs=0.12)
    assert [round(1 - 0.1 / linear.noise[t].item(), 2) for t in (20, 10)] == [-0.32, -1.3]


def test_the_integrated_score_is_the_difference_of_log_densities():
    ring, ends = dl.ring(std=0.4), randn(2, 2)
    wanted = ring.log_prob(ends).diff().item()
    assert solved("5.4")(ring.score, *ends, 2000).item() == approx(wanted, abs=1e-5)
    assert solved("5.4")(lambda x: -x, *ends, 1) == approx(-ends.square().sum(1).diff().item() / 2)


def test_crossing_the_valley_finds_the_weights():
    assert round(solved("5.4")(LOPSIDED.score, *column(-1.5, 1.5), 1000).item(), 3) == 1.386
    left, right = LOPSIDED.log_prob(column(-1.5, 1.5)) - LOPSIDED.log_prob(line(-1, 1)).min()
    assert (left.round(), right.round()) == (27, 28)


def test_a_rotation_is_no_score():
    def rotation(x):
        return torch.stack([-x[:, 1], x[:, 0]], dim=1)

    corners = torch.tensor([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]])
    sides = [solved("5.4")(rotation, *corners[i : i + 2], 1000).item() for i in range(3)]
    assert sides == approx([0, 1, 0], abs=1e-5)


def test_matching_without_noise_differs_by_a_constant_and_fits_the_moments():
    bumps, x = dl.two_bumps(), line(-5, 5)
    shares, true = bumps.log_prob(x).softmax(dim=0), bumps.score(x)

    def loss(model):
        return shares @ (model(x) ** 2 + 2 * slope_of(model, x))[:, 0]

    for model in (torch.sin, lambda x: -(x**3)):
        assert shares @ ((model(x) - true) ** 2 - true**2)[:, 0] == approx(loss(model))
    mean, variance = moments(x, shares)
    best = torch.tensor([1 / variance, mean], dtype=torch.float64)
    gradient = slope_of(lambda theta: loss(lambda x: -theta[0] * (x - theta[1])), best)
    assert gradient.abs().max() < 1e-9


@pytest.mark.parametrize("x_t", [-1.0, -0.2, 0.7])
def test_the_curvature_gives_the_posterior_variance(linear, x_t):
    bumps, x0, alpha_bar = dl.two_bumps(), line(-5, 5), linear.alpha_bar[150].item()
    likelihood = normal_density(column(x_t), alpha_bar**0.5 * x0, 1 - alpha_bar)
    _, variance = moments(x0, bumps.log_prob(x0).exp() * likelihood[:, 0])
    curvature, sharpest = (
        slope_of(data.noised(linear, 150).score, column(x_t)).item() for data in (bumps, POINT)
    )
    assert solved("5.6")(alpha_bar, curvature) == approx((variance, sharpest))


def by_way_of_our_score(their_score, alpha_bar, x_t):
    signal, noise = math.sqrt(alpha_bar), math.sqrt(1 - alpha_bar)
    score = their_score(x_t / signal, noise / signal) / signal
    return (x_t + noise**2 * score) / signal, -noise * score


def by_the_other_table(score, schedule, x, times, xi):
    for i, t in enumerate(times):
        variance = 1 - float(schedule.alpha_bar[t])
        for fresh in xi[i]:
            x = x + variance / 10 * score(x, t) + math.sqrt(variance / 5) * fresh
    return x


def by_walking(score, a, b, moves):
    points = [torch.lerp(a, b, i / moves) for i in range(moves + 1)]
    return sum(
        float(score((points[i] + points[i + 1])[None] / 2)[0] @ (points[i + 1] - points[i]))
        for i in range(moves)
    )


def by_expanding(alpha_bar, curvature):
    return 1 / alpha_bar - 1 + (1 - alpha_bar) ** 2 * curvature / alpha_bar, 1 / (alpha_bar - 1)


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        ("5.1", by_way_of_our_score),
        ("5.2", lambda: 1 / (1 + 0.5**2)),
        ("5.3", by_the_other_table),
        ("5.4", by_walking),
        ("5.6", by_expanding),
    ],
)
def test_another_form_passes(number, answer):
    assert dl.check(number, answer, seed=0)
