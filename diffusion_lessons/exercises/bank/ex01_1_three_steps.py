from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def last_state(betas: Tensor, x0: float) -> tuple[Tensor, Tensor, Tensor]:
    """Three numbers: the mean and the variance of x_T given x0, and SNR(T)."""
    ### BEGIN SOLUTION
    alpha_bar = (1 - betas).prod()
    mean = alpha_bar.sqrt() * x0
    variance = 1 - alpha_bar
    snr = alpha_bar / variance
    return mean, variance, snr
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for steps in (2, 3, 6):
        yield draw.uniform(0.1, 0.5, steps), draw.number(1.5, 3)
    yield draw.uniform(0.1, 0.3, 4), draw.number(-3, -1.5)


exercise = Exercise(
    title="A short chain",
    kind="Derive",
    minutes=5,
    statement=r"""
    A forward chain has three steps, with $\beta_1 = 0.1$, $\beta_2 = 0.2$ and $\beta_3 = 0.5$, and
    starts at $x_0 = 2$. Find by hand the mean and variance of $x_3$, and the signal-to-noise ratio
    $\mathrm{SNR}(3)$ of (1.9). Would any of them change if the steps came in the opposite order?

    Then write your method as `last_state(betas, x0)`. The tensor `betas` has the shape `(T,)` and
    holds $\beta_1, \dots, \beta_T$, and `x0` is a float. Return three numbers: the mean of $x_T$,
    its variance, and $\mathrm{SNR}(T)$.
    """,
    hint="There is no need to follow the steps one by one. Which single number sums them all up?",
    explanation=r"""
    A schedule enters Theorem 1.1 only through the product of its $\alpha_t = 1 - \beta_t$. Here
    $\bar\alpha_3 = 0.9 \times 0.8 \times 0.5 = 0.36$. So the mean is $\sqrt{0.36} \times 2 = 1.2$,
    the variance is $1 - 0.36 = 0.64$, and $\mathrm{SNR}(3) = 0.36 / 0.64 = 0.5625$.

    To check the variance, take the steps singly. Each multiplies it by $\alpha_t$ and adds
    $\beta_t$, which leads from 0 to 0.1, 0.28 and 0.64. That is less than the sum of the betas,
    0.8, because later steps shrink the earlier noise along with the signal.

    A product does not depend on the order of its factors, so the opposite order gives the same
    three answers. It changes only $x_1$ and $x_2$.
    """,
    solution=last_state,
    inputs=inputs,
    mistakes=[
        Mistake(
            "alpha for alpha_bar",
            "This matches the formula with alpha_T in place of alpha_bar_T. That describes the "
            "last step alone, and x0 has been through all of them.",
            {"(1 - betas).prod()": "1 - betas[-1]"},
        ),
        Mistake(
            "no root in the mean",
            "The mean is scaled by alpha_bar here, which is the factor on a variance. By what "
            "does one step of (1.1) multiply the state?",
            {"alpha_bar.sqrt()": "alpha_bar"},
        ),
        Mistake(
            "summed betas",
            "This variance is the sum of the betas. But what does a step do to the noise that the "
            "earlier steps added?",
            {"1 - alpha_bar": "betas.sum()"},
        ),
        Mistake(
            "deviation for variance",
            "The second number is the standard deviation of x_T, the weight of eps in (1.6). The "
            "exercise asks for the variance.",
            {"mean, variance, snr": "mean, variance.sqrt(), snr"},
        ),
        Mistake(
            "ratio of deviations",
            "The third number compares the two weights in (1.6). The SNR compares variances.",
            {"alpha_bar / variance": "(alpha_bar / variance).sqrt()"},
        ),
        Mistake(
            "x0 in the SNR",
            "The third number grows with x0. The SNR of (1.9) is a property of the schedule: it "
            "takes the data to have variance 1.",
            {"alpha_bar / variance": "mean**2 / variance"},
        ),
    ],
)
