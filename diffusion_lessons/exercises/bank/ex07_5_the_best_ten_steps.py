import math

import torch

import diffusion_lessons as dl
from diffusion_lessons.exercises import Exercise, Mistake


def best_ten_steps() -> tuple[float, str]:
    """Your prediction: the most variance that ten steps keep, and "linear" or "cosine"."""
    ### BEGIN SOLUTION
    return math.cos(math.pi / 20) ** 20, "cosine"
    ### END SOLUTION


def variance_kept(schedule: dl.Schedule, grid: list[int]) -> float:
    """The variance of DDIM's samples of N(0, 1) data, on a grid that falls from T to 0."""
    denoiser = dl.GaussianMixture([[0.0]], 1.0).denoiser(schedule)
    # The sampler only multiplies x_T by a number, so one run from x_T = 1 finds that number.
    factor = dl.sample(denoiser, torch.ones(1, 1, dtype=torch.float64), dl.DDIM(), grid=grid)
    return float(factor**2)


exercise = Exercise(
    title="The best ten steps",
    kind="Predict then run",
    minutes=20,
    statement=r"""
    For $\mathcal{N}(0, 1)$ data, deterministic DDIM gives samples whose variance is (7.8): the
    product over the steps of $\cos^2(\varphi_t - \varphi_s)$, where
    $\cos \varphi_t = \sqrt{\bar\alpha_t}$. Suppose that you may place the angles anywhere, from
    $\pi / 2$ at the start down to 0 at the end.

    1. Which placing keeps the most variance, and how much does it keep with ten steps?
    2. On which schedule, `"linear"` or `"cosine"`, does a grid that is even in $t$ come closer to
       that?

    Return the number, to within 1%, and the word from `best_ten_steps`. Only then call
    `variance_kept(schedule, dl.even_grid(schedule, 10))` for `dl.linear_schedule()` and for
    `dl.cosine_schedule()`. Can you find a grid of your own that brings the loser level?
    """,
    hint=r"""
    The turns have a fixed total. Take two neighbouring turns of different sizes, and move the angle
    between them: what makes the product of their two cosines largest?
    """,
    explanation=r"""
    For two turns $a$ and $b$,
    $\cos a \cos b = \tfrac12 \cos(a + b) + \tfrac12 \cos(a - b)$. With their sum fixed, this is
    largest when $a = b$. So any placing with unequal neighbours can be improved, and the best has
    $S$ equal turns of $\pi / (2 S)$. It keeps

    $$
    \cos^{2S} \frac{\pi}{2S} \approx \exp\Big( -\frac{\pi^2}{4 S} \Big),
    $$

    which is 0.781 for ten steps. Even the best grid, with a perfect denoiser, loses over a fifth of
    the variance, and the loss falls only like $1 / S$. To do better takes a better step rule.

    On the cosine schedule $\sqrt{\bar\alpha_t}$ is very nearly $\cos(\pi t / (2 T))$, so even times
    are even angles, and ten steps keep 0.78. On the linear schedule they keep 0.69: the first step
    turns by less than 1 degree, and the last by 19.

    The fault lies with the grid, since the sampler sees only the noise levels that it visits.
    `dl.angle_grid` picks the times with equal turns, and with it the linear schedule keeps 0.78
    too. Equal turns are best for these data, and need not be for narrower data.
    """,
    solution=best_ten_steps,
    given=[variance_kept],
    tolerance=0.01,
    mistakes=[
        Mistake(
            "deviation for variance",
            "The schedule is right, but the number is the standard deviation of the samples.",
            {"** 20": "** 10"},
        ),
        Mistake(
            "even betas taken for even angles",
            "The number is right. But what the linear schedule spaces evenly is beta_t. Write the "
            "angle as a function of t for each schedule.",
            {'"cosine"': '"linear"'},
        ),
        Mistake(
            "one step for ten",
            "This is what a single one of the ten steps keeps. Their losses compound.",
            {"** 20": "** 2"},
        ),
        Mistake(
            "no loss with the best grid",
            "Every turn loses some variance, and the turns must add up to a right angle. No "
            "placing keeps it all.",
            'return 1.0, "cosine"',
        ),
        Mistake(
            "even times taken as best",
            "This is what an even grid keeps on the linear schedule. Its turns are very unequal: "
            "would evening them out help or harm?",
            'return 0.688, "linear"',
        ),
    ],
)
