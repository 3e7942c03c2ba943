import torch
from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Exercise, Mistake


def deviations_after_halving() -> tuple[float, float]:
    """Your prediction: the output's standard deviation with x_T halved, and with xi halved."""
    ### BEGIN SOLUTION
    return 1.0, 0.5
    ### END SOLUTION


def sample_scaled(data: dl.GaussianMixture, start: float = 1, fresh: float = 1) -> Tensor:
    """5,000 samples of one-dimensional data, with x_T times `start` and each xi times `fresh`."""
    schedule = dl.linear_schedule()
    denoiser = data.denoiser(schedule)
    x = start * torch.randn(5000, 1, dtype=torch.float64)
    for t in range(schedule.T, 0, -1):
        step = dl.reverse_kernel(schedule, denoiser(x, t).x0, x, t, variance="beta")
        x = step.reparametrise(fresh * torch.randn_like(x)) if t > 1 else step.mean
    return x


exercise = Exercise(
    title="Turning the noise down",
    kind="Predict then run",
    minutes=15,
    statement=r"""
    Take $\mathcal{N}(0, 1)$ data, its exact denoiser, the linear schedule and
    $\sigma_t^2 = \beta_t$, so that a step is (6.6),
    $x_{t-1} = \sqrt{\alpha_t}\,x_t + \sigma_t \xi$. Predict the standard deviation of the output,
    to two decimal places, when

    1. $x_T$ is halved, and nothing else changes;
    2. $x_T$ is left alone, but every $\xi$ is halved.

    Return the pair from `deviations_after_halving`. Only then test it, by passing `start=0.5` or
    `fresh=0.5` to `sample_scaled` with the data `dl.GaussianMixture([[0.0]], 1.0)`.

    Next guess what each change does to the smaller bump of `dl.two_bumps()`, which holds 30% of the
    data, and measure the share of samples below $-0.4$.
    """,
    hint=r"""
    Unroll the steps. The output is a multiple of $x_T$ plus a weighted sum of all the $\xi$. When
    nothing is halved, how much of its variance comes from each of those two parts?
    """,
    explanation=r"""
    Unrolling (6.6) gives $x_0 = \sqrt{\bar\alpha_T}\,x_T$ plus a weighted sum of the $\xi$. With
    nothing halved the variance is 1, apart from the $\beta_1 = 0.0001$ that the last step leaves
    out. Of this, $\bar\alpha_T = 0.00004$ comes from $x_T$, and all the rest from the fresh noise.
    If we scale the start by $a$ and the fresh noise by $b$, the variance is therefore about

    $$
    a^2\,\bar\alpha_T + b^2\,(1 - \bar\alpha_T) \approx b^2.
    $$

    Halving the start leaves the standard deviation at 1.00, and halving the fresh noise takes it to
    0.50. It is natural to think of $x_T$ as the seed from which the sample grows, but this chain
    forgets its start just as the forward chain forgets the data.

    On the two bumps, halving $x_T$ again changes nothing. Halving the fresh noise does more than
    narrow the bumps: the smaller one's share falls from 30% to about 13%. With less noise to
    balance the climb up the score, more chains crowd onto the heavier side before the valley opens.
    Samples that look cleaner have been paid for with the rarer kinds of data.
    """,
    solution=deviations_after_halving,
    given=[sample_scaled],
    tolerance=0.03,
    mistakes=[
        Mistake(
            "start taken to decide the sample",
            "This has the spread coming from x_T, and none of it from the fresh noise. Multiply "
            "together the factors that the thousand steps apply to x_T.",
            "return 0.5, 1.0",
        ),
        Mistake(
            "start taken to scale the sample",
            "The second is right. But the output scales with x_T only if nothing else is added "
            "to it. How much of x_T is left after a thousand steps?",
            "return 0.5, 0.5",
        ),
        Mistake(
            "variance for deviation",
            "The first is right. The second is a variance, and the question asks for a standard "
            "deviation.",
            "return 1.0, 0.25",
        ),
        Mistake(
            "variance halved",
            "The first is right. The second would follow from halving the variance of each xi, "
            "but it is xi itself that is halved.",
            "return 1.0, 0.5**0.5",
        ),
        Mistake(
            "denoiser taken to repair the spread",
            "The first is right. But the denoiser cannot tell that noise is missing: each mean "
            "shrinks the state by the same factor as before.",
            "return 1.0, 1.0",
        ),
    ],
)
