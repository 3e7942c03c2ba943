import torch

import diffusion_lessons as dl
from diffusion_lessons.exercises import Exercise, Mistake


def measure_coin_and_bell() -> tuple[float, float]:
    """The experiment. Call it once you have made your prediction."""
    bell = torch.randn(200_000, 1, generator=torch.Generator().manual_seed(0))
    coin = torch.tensor([[-1.0], [1.0]]).repeat(100_000, 1)
    in_order = (bell.sort(dim=0).values - coin.sort(dim=0).values).square().mean()
    return dl.frechet_distance(bell, coin), in_order.item()


def coin_and_bell_distances() -> tuple[float, float]:
    """Your prediction: what dl.frechet_distance tends to, and the cost of the best pairing."""
    ### BEGIN SOLUTION
    return 0.0, 0.404
    ### END SOLUTION


exercise = Exercise(
    title="What the Fréchet distance cannot see",
    kind="Predict then run",
    minutes=15,
    statement=r"""
    Real data has one feature $X$, which is standard Gaussian. A model has collapsed: its feature
    $Y$ is only ever $-1$ or $1$, equally often. Predict two numbers, to two decimal places.

    1. What does `dl.frechet_distance` between the two sets tend to, as they grow?
    2. What is the true least value of $\mathbb{E}(X - Y)^2$ over all pairings, as in Definition
       10.2? On a line, it is best to pair the values in sorted order. You may use
       $\mathbb{E}|X| = \sqrt{2 / \pi}$.

    Return them in that order. Then call `measure_coin_and_bell()`.
    """,
    hint=r"""
    What does the function keep of each set? And in sorted order, which values of $X$ are paired
    with $Y = 1$?
    """,
    explanation=r"""
    1. The function keeps only each set's mean and covariance. Both sets have mean 0 and variance 1,
       so (10.7) gives 0: a perfect score.
    2. Sorting pairs the negative half of $X$ with $-1$ and the positive half with 1. So $Y$ is the
       sign of $X$, and $XY = |X|$. Then

    $$
    \mathbb{E}(X - Y)^2 = \mathbb{E}X^2 + \mathbb{E}Y^2 - 2\,\mathbb{E}|X|
    = 2 - 2\sqrt{2 / \pi} = 0.404 .
    $$

    The derivation of (10.7) needed a pairing with correlation 1. Two Gaussians have one, but here
    the best correlation is 0.80. For other shapes the formula is only a lower bound on the true
    distance. A model with just two outputs has scored perfectly against data with infinitely many,
    so a low Fréchet distance shows that two moments of the features match, and nothing more.
    """,
    solution=coin_and_bell_distances,
    given=[measure_coin_and_bell],
    tolerance=0.03,
    mistakes=[
        Mistake(
            "formula taken as exact",
            "The first number is right. But a pairing that costs nothing has X = Y every time, "
            "which needs equal distributions.",
            "return 0.0, 0.0",
        ),
        Mistake(
            "function taken as exact",
            "The second number is right. But the function never pairs any points: see what it "
            "computes from each set.",
            "return 0.404, 0.404",
        ),
        Mistake(
            "independent pairing",
            "The second number is the cost of pairing at random. In sorted order X and Y are "
            "strongly correlated, so the cross term counts.",
            "return 0.0, 2.0",
        ),
        Mistake(
            "root of the distance",
            "The second number is the root of the cost. By custom, F is a squared distance.",
            "return 0.0, 0.636",
        ),
        Mistake(
            "cross term halved",
            "The second number takes off E[XY] only once. Expand the square again.",
            "return 0.0, 1.202",
        ),
    ],
)
