import torch

import diffusion_lessons as dl
from diffusion_lessons.exercises import Exercise, Mistake


def alpha_bar_where_modes_merge() -> float:
    """Your prediction: the largest alpha_bar at which q_t has a single mode."""
    ### BEGIN SOLUTION
    return 0.8
    ### END SOLUTION


def count_modes(alpha_bar: float) -> int:
    """How many peaks q_t has, for an alpha_bar strictly between 0 and 1."""
    data = dl.GaussianMixture(means=[[-0.5], [0.5]], stds=0.0)
    q_t = data.noised(dl.Schedule([1 - alpha_bar]), 1)
    rising = q_t.score(torch.linspace(-1, 1, 2000, dtype=torch.float64)[:, None]) > 0
    return int((rising[:-1] & ~rising[1:]).sum())


exercise = Exercise(
    title="When two modes become one",
    kind="Predict then run",
    minutes=15,
    statement=r"""
    The data is $-\tfrac12$ or $+\tfrac12$, with equal probability. With little noise $q_t$ has two
    modes, and with much noise it has one. Use Theorem 5.1 to write the score of $q_t$ with a
    $\tanh$, and work out the value of $\bar\alpha_t$ at which the modes merge. Return it from
    `alpha_bar_where_modes_merge`, to within 1%. Only then call `count_modes(alpha_bar)` a little
    above and a little below your value.
    """,
    hint=r"""
    By symmetry the score is zero at $x_t = 0$ at all times. What does its *slope* there say about
    whether that point is a peak or a valley?
    """,
    explanation=r"""
    Write $a = \tfrac12 \sqrt{\bar\alpha_t}$ for the size of the shrunken points, and
    $n^2 = 1 - \bar\alpha_t$ for the variance of the noise. By Bayes' rule, the odds that $x$ came
    from the right-hand point are $e^{2 a x / n^2}$, so the mean of the shrunken origin is
    $a \tanh(a x / n^2)$. Averaging the conditional score, as Theorem 5.1 says to, gives

    $$
    \nabla \log q_t(x) = \frac{a \tanh(a x / n^2) - x}{n^2}.
    $$

    Its slope at 0 is $(a^2 / n^2 - 1) / n^2$. If $a > n$ the slope is positive: the score points
    away from 0, which is a valley between two modes. If $a \le n$, then $|\tanh z| < |z|$ shows
    that the score points towards 0 everywhere, and there is one mode. The change comes at
    $\bar\alpha_t / 4 = 1 - \bar\alpha_t$, that is, at $\bar\alpha_t = 0.8$.

    On the linear schedule there is one mode from $t = 146$ on, so for 85% of the times the density
    has no valley at all. At those levels Langevin chains cross freely from side to side, which is
    what annealing relies on.
    """,
    solution=alpha_bar_where_modes_merge,
    given=[count_modes],
    tolerance=0.01,
    mistakes=[
        Mistake(
            "mean not shrunk",
            "This would be right if the two points stayed at -1/2 and +1/2. The forward process "
            "also pulls them towards each other.",
            "return 0.75",
        ),
        Mistake(
            "signal equal to noise",
            "This is where the SNR is 1, and where the noise's deviation equals the whole gap "
            "between the shrunken points. The valley has gone before that: find the score's "
            "slope at 0.",
            "return 0.5",
        ),
        Mistake(
            "no root in the mean",
            "This shrinks the points by alpha_bar. That is the factor on a variance.",
            "return 2 * 2**0.5 - 2",
        ),
        Mistake(
            "factor left out of the slope",
            "This counts the points' size of 1/2 only once in the slope of the score. It appears "
            "both inside the tanh and in front of it.",
            "return 2 / 3",
        ),
    ],
)
