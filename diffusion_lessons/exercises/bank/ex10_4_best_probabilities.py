from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def least_variance_probabilities(means: Tensor, variances: Tensor) -> Tensor:
    """The probability of drawing each time, in the shape of `means`."""
    ### BEGIN SOLUTION
    sizes = (means**2 + variances).sqrt()
    return sizes / sizes.sum()
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for times in (2, 4, 7):
        yield draw.uniform(0.5, 1.5, times).cumsum(dim=0).flip(0), draw.uniform(0.5, 6, times)
    means = draw.uniform(0.5, 3, 4)
    yield means, 0 * means


exercise = Exercise(
    title="The best times to draw",
    kind="Derive",
    minutes=20,
    statement=r"""
    We estimate the sum of the diffusion terms by drawing one time with probability $P_t$, and
    returning $Z_t / P_t$. The noisy term $Z_t$ has the mean $L_{t-1} > 0$. By (10.5) the estimate
    has the variance

    $$ \sum_t \frac{\mathbb{E}[Z_t^2]}{P_t} - \Big( \sum_t L_{t-1} \Big)^2 . $$

    Find the probabilities that make this least. The flat tensors `means` and `variances` hold the
    mean and the variance of each $Z_t$. Return the $P_t$ in the same shape, adding up to 1.

    What is the least variance, and when is it zero?
    """,
    hint=r"""
    Move a little probability from one time to another. At the minimum, that must make no
    difference to first order. What does this say about the derivatives in each $P_t$?
    """,
    explanation=r"""
    Write $R_t = \mathbb{E}[Z_t^2]^{1/2}$, the root of the squared mean plus the variance. Only
    $\sum_t R_t^2 / P_t$ depends on our choice. Its derivative in $P_t$ is $-R_t^2 / P_t^2$. If that
    differed between two times, we could gain by moving probability from one to the other. So at
    the minimum $P_t$ is proportional to $R_t$.

    To see that nothing does better, note that the random ratio $R_t / P_t$ has the mean
    $\sum_t R_t$ and the mean square $\sum_t R_t^2 / P_t$. A mean square is at least the squared
    mean, with equality just when the ratio is constant. The least variance is therefore

    $$ \Big( \sum_t R_t \Big)^2 - \Big( \sum_t L_{t-1} \Big)^2 . $$

    It is zero only if no $Z_t$ is noisy, and then $P_t$ is proportional to the term itself. A noisy
    term deserves more draws than its mean suggests. Take two terms with the means 3 and 1 and the
    variances 16 and 0. Uniform probabilities give a variance of 36, probabilities in proportion to
    the means give 21.3, and the best ones, $5/6$ and $1/6$, give 20. Most of the gain comes from
    being roughly right, which is why the package can do well with a guess.
    """,
    solution=least_variance_probabilities,
    inputs=inputs,
    mistakes=[
        Mistake(
            "noise ignored",
            "These are in proportion to the means, which is best only if the terms have no noise. "
            "The formula holds the mean of the square.",
            {"(means**2 + variances).sqrt()": "means"},
        ),
        Mistake(
            "no root",
            "These are in proportion to the mean squares, which favours the large terms too much. "
            "Differentiate 1/P again.",
            {".sqrt()": ""},
        ),
        Mistake(
            "variance for mean square",
            "This takes E[Z^2] to be the variance. A large term with no noise would then never be "
            "drawn.",
            {"means**2 + variances": "variances"},
        ),
        Mistake(
            "root term by term",
            "This adds each mean and standard deviation. The root of a sum is not the sum of the "
            "roots.",
            {"(means**2 + variances).sqrt()": "means + variances.sqrt()"},
        ),
        Mistake(
            "not normalised",
            "The proportions are right, but probabilities must add up to 1.",
            {" / sizes.sum()": ""},
        ),
    ],
)
