"""Chapter 7's solutions are true, as are the numbers that they quote, and other forms pass."""

import math
from itertools import pairwise

import pytest
import torch
from pytest import approx

import diffusion_lessons as dl
from tests.exercises.bank.cells import buggy, solved
from tests.helpers import column, randn

TWO_LEVELS = dl.Schedule([0.36, 1 - 0.36 / 0.64])  # alpha_bar is 0.64, then 0.36.


@pytest.mark.parametrize("x_t", [2.0, 0.3, -2.0])
def test_the_first_two_rules_are_the_plain_and_the_clipped_step(x_t):
    plain, x = dl.as_denoiser(lambda x, t: torch.full_like(x, 0.25), TWO_LEVELS), column(x_t)
    steps = [
        dl.ddim_posterior(TWO_LEVELS, denoiser(x, 2).x0, x, 2, 1).mean.item()
        for denoiser in (plain, dl.clipped(plain))
    ]
    assert solved("7.1")(0.36, 0.64, x_t, 0.25)[:2] == approx(steps)


def test_only_the_stale_noise_moves_in_a_step_of_length_zero():
    assert solved("7.1")(0.36, 0.64, 2, 0.25) == approx((2.55, 1.85, 0.95))
    assert solved("7.1")(0.36, 0.36, 2, 0.25) == approx((2, 2, 0.8))


def test_the_largest_eta_keeps_no_noise_and_any_larger_is_refused():
    eta, x0, x_t = solved("7.2")(0.36, 0.64), column(0.5), column(2.0)
    assert round(eta, 3) == 1.209
    step = dl.ddim_posterior(TWO_LEVELS, x0, x_t, 2, 1, eta - 1e-12)
    assert (step.mean.item(), step.variance.item()) == approx((0.8 * 0.5, 0.36), abs=1e-5)
    with pytest.raises(ValueError, match="too large"):
        dl.ddim_posterior(TWO_LEVELS, x0, x_t, 2, 1, eta + 1e-9)


@pytest.mark.parametrize("eta", [0.0, 0.4, 1.0])
def test_the_step_is_the_packages(schedule, eta):
    x_t, xi = randn(3, 2), randn(3, 2)
    for t, s in ((1000, 900), (500, 499), (100, 0)):
        predicted = dl.ring().denoiser(schedule)(x_t, t)
        torch.testing.assert_close(
            solved("7.3")(schedule.alpha_bar, x_t, predicted.eps, t, s, eta, xi),
            dl.ddim_posterior(schedule, predicted.x0, x_t, t, s, eta).reparametrise(xi),
        )


@pytest.mark.parametrize("stride", [100, 300, 1000])
def test_mended_strides_are_ddim_on_that_grid(linear, stride):
    exact, x_T = dl.two_bumps().denoiser(linear), randn(20, 1)
    wanted = dl.sample(exact, x_T, dl.DDIM(), grid=[*range(1000, 0, -stride), 0])
    torch.testing.assert_close(solved("7.4")(exact, x_T, stride), wanted)


def test_the_bug_is_hidden_by_a_stride_of_one_and_otherwise_leaves_the_noise(linear):
    exact, x_T = dl.two_bumps().denoiser(linear), randn(200, 1)
    torch.testing.assert_close(buggy("7.4")(exact, x_T, 1), solved("7.4")(exact, x_T, 1))
    assert (buggy("7.4")(exact, x_T, 100) - x_T).abs().max() < 0.05
    assert linear.noise[100 - 300] == linear.noise[801]


def test_ten_equal_turns_are_best_and_the_cosine_schedule_has_them(linear):
    (best, winner), kept = solved("7.5")(), solved("7.5", "variance_kept")
    schedules = {"linear": linear, "cosine": dl.cosine_schedule()}
    even = {name: kept(each, dl.even_grid(each, 10)) for name, each in schedules.items()}
    assert winner == max(even, key=even.get) and round(best, 3) == 0.781
    assert even == approx({"linear": 0.69, "cosine": 0.78}, abs=0.005)
    assert round(kept(linear, dl.angle_grid(linear, 10)), 2) == 0.78
    for shifts in torch.randint(-30, 31, (20, 9)):
        grid = [1000, *(torch.arange(900, 0, -100) + shifts).tolist(), 0]
        assert kept(schedules["cosine"], grid) < best
    turns = -linear.signal[dl.even_grid(linear, 10)].arccos().diff().rad2deg()
    assert turns[0] < 1 and turns[-1].round() == 19


@pytest.mark.parametrize("eta", [0.0, 0.5, 1.0, 2.0])
@pytest.mark.parametrize("first_beta", [0.2, 0.9])
def test_the_short_step_weights_are_those_of_a_very_short_step(eta, first_beta):
    schedule = dl.Schedule([first_beta, 1e-6])

    def step(x_t, score):
        x = column(x_t)
        x0 = dl.from_target("score", schedule.at(2, like=x), x, column(score)).x0
        return dl.ddim_posterior(schedule, x0, x, 2, 1, eta)

    weights = step(1, 0).mean.item() - 1, step(0, 1).mean.item(), step(0, 0).std.item()
    assert solved("7.6")(1e-6, eta) == approx(weights, rel=1e-4)


def by_euler_steps(alpha_bar_t, alpha_bar_s, x_t, eps):
    rho_t, rho_s = math.sqrt(1 / alpha_bar_t - 1), math.sqrt(1 / alpha_bar_s - 1)
    y = x_t / math.sqrt(alpha_bar_t)
    x0 = torch.tensor(y - rho_t * eps).clamp(-1, 1)
    ends = y + (rho_s - rho_t) * eps, y + (rho_s / rho_t - 1) * (y - x0), x0 + rho_s * eps
    return [math.sqrt(alpha_bar_s) * end for end in ends]


def by_the_alpha_bars(alpha_bar_t, alpha_bar_s):
    return math.sqrt(alpha_bar_s * (1 - alpha_bar_t) / (alpha_bar_s - alpha_bar_t))


def by_the_share_renewed(alpha_bar, x_t, eps, t, s, eta, xi):
    rho = (1 / alpha_bar - 1).sqrt()
    share = eta**2 * (1 - (rho[s] / rho[t]) ** 2)
    mixed = (1 - share).sqrt() * eps + share.sqrt() * xi
    return alpha_bar[s].sqrt() * (x_t / alpha_bar[t].sqrt() - rho[t] * eps + rho[s] * mixed)


def by_a_list_of_times(denoiser, x, stride):
    for t, s in pairwise([*range(denoiser.schedule.T, 0, -stride), 0]):
        x = dl.ddim_posterior(denoiser.schedule, denoiser(x, t).x0, x, t, s).mean
    return x


def by_flow_and_langevin(beta, eta):
    h = eta * eta * beta / 2
    return 0.5 * beta, 0.5 * beta + h, math.sqrt(2 * h)


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        ("7.1", by_euler_steps),
        ("7.2", by_the_alpha_bars),
        ("7.3", by_the_share_renewed),
        ("7.4", by_a_list_of_times),
        ("7.5", lambda: (0.78, "Cosine")),
        ("7.6", by_flow_and_langevin),
    ],
)
def test_another_form_passes(number, answer):
    assert dl.check(number, answer, seed=0)
