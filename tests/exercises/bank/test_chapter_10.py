"""Chapter 10's solutions are true, as are their numbers, and other correct answers pass."""

import math
from itertools import product

import pytest
import torch
from pytest import approx
from scipy import stats

import diffusion_lessons as dl
from diffusion_lessons.exercises.catalogue import load_exercise
from diffusion_lessons.exercises.running import define
from tests.helpers import randn


def solution(number):
    return load_exercise(number).solution


def test_a_raw_file_costs_8_bits_and_the_error_matches_scipy():
    raw = -torch.distributions.Categorical(torch.ones(256)).logits[0] * 3 * 4 * 5
    shares = torch.tensor([0.5, 1, 1.5])
    mean, error = solution("10.1")(raw * shares, (3, 4, 5))
    assert (mean, error) == approx((8, stats.sem(8 * shares)))
    bits, _ = solution("10.1")(torch.full((2,), 1800.0), (1, 28, 28))
    assert bits == approx(3.31, abs=0.005)
    assert (math.ceil(bits * 784), math.ceil(bits * 784 / 8)) == (2597, 325)


def test_the_coin_and_the_bell_give_what_the_experiment_measures():
    exercise = load_exercise("10.2")
    measured = exercise.given[0]()
    assert measured == approx(exercise.solution(), abs=0.005)
    assert dl.check("10.2", lambda: measured, seed=0)


def test_the_mended_distance_matches_the_package():
    x, y = randn(50, 4) @ randn(4, 4), randn(60, 4) @ randn(4, 4) + 1
    mended = solution("10.3")(x.mean(dim=0), x.T.cov(), y.mean(dim=0), y.T.cov())
    assert mended == approx(dl.frechet_distance(x, y))


def test_the_faulty_distance_misses_correlations():
    faulty = define(load_exercise("10.3").starter_code)["frechet_from_moments"]
    a, b = (torch.tensor([[1, r], [r, 1]]) for r in (0.6, -0.6))
    arguments = torch.zeros(2), a, torch.zeros(2), b
    assert (faulty(*arguments), solution("10.3")(*arguments)) == approx((0, 0.8), abs=1e-5)


def test_no_probabilities_give_less_variance():
    means, variances = torch.tensor([3.0, 1.0]), torch.tensor([16.0, 0.0])

    def variance(probabilities):
        """Over all four outcomes, if each term is its mean plus or minus its deviation."""
        ratios = torch.stack([means + variances.sqrt(), means - variances.sqrt()]) / probabilities
        return (probabilities / 2 * (ratios - means.sum()) ** 2).sum().item()

    best = solution("10.4")(means, variances)
    searched = min((torch.tensor([i, 600 - i]) / 600 for i in range(1, 600)), key=variance)
    assert best.tolist() == approx(searched.tolist())
    assert best.tolist() == approx([5 / 6, 1 / 6])
    rivals = torch.tensor([0.5, 0.5]), means / means.sum(), best
    assert [variance(each) for each in rivals] == approx([36, 21.3, 20], abs=0.05)


def test_moved_copies_are_caught_and_innocent_images_come_closer(clothes):
    known, unseen = clothes.images[:500], dl.load_images(split="test").images[:100]
    framed = torch.nn.functional.pad(known[:10], (2, 2, 2, 2))
    copies = framed.flip(3).roll((1, -2), (2, 3))
    assert (
        solution("10.5")(copies, framed, 2).max() == 0 < solution("10.5")(copies, framed, 1).min()
    )
    before, after = dl.nearest_images(unseen, known)[0], solution("10.5")(unseen, known, 2)
    assert (before.median(), after.median()) == approx((44.0, 41.4), abs=0.05)


def test_a_mostly_noisy_model_loses_the_stated_bits():
    log_good, log_noise = torch.tensor([-1800, -784 * math.log(256)], dtype=torch.float64)
    log_mixed = torch.logaddexp(log_good + math.log(0.01), log_noise + math.log(0.99))
    lost = (log_good - log_mixed) / math.log(2)
    assert lost == approx(6.64, abs=0.005) and lost / 784 == approx(0.0085, abs=5e-5)


def by_base_2(nats, image_shape):
    channels, height, width = image_shape
    unit = math.log2(math.e) / channels / height / width
    return unit * nats.mean().item(), unit * (nats.var().item() / len(nats)) ** 0.5


def by_the_plain_product(mean_x, a, mean_y, b):
    overlap = torch.linalg.eigvals(a @ b).real.sqrt().sum()
    return torch.dist(mean_x, mean_y) ** 2 + (a + b).trace() - 2 * overlap


def by_softmax(means, variances):
    return means.hypot(variances.sqrt()).log().softmax(dim=0)


def by_rolling_and_blanking(images, known, reach):
    height, width = images.shape[2:]
    best, moves = torch.full((len(images),), math.inf), range(-reach, reach + 1)
    for version, down, across in product((images, images.flip(-1)), moves, moves):
        rows, columns = torch.arange(height)[:, None] - down, torch.arange(width) - across
        kept = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        moved = version.roll((down, across), (2, 3)) * kept
        best = best.minimum(torch.cdist(moved.flatten(1) * 1.0, known.flatten(1) * 1.0).amin(1))
    return best / images[0].numel() ** 0.5


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        ("10.1", by_base_2),
        ("10.2", lambda: (0, 2 - 2 * math.sqrt(2 / math.pi))),
        ("10.2", lambda: (0.00, 0.40)),
        ("10.3", by_the_plain_product),
        ("10.4", by_softmax),
        ("10.5", by_rolling_and_blanking),
    ],
)
def test_another_correct_form_passes(number, answer):
    assert dl.check(number, answer, seed=0)
