import math

import torch
from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def measure_single_point(variance: str, d: int = 1) -> tuple[float, float]:
    """The two numbers, measured on dl.linear_schedule(100). variance: "beta" or "beta_tilde"."""
    point = torch.full((1, d), 0.5, dtype=torch.float64)
    exact = dl.GaussianMixture(point, stds=0.0).denoiser(dl.linear_schedule(100))
    terms = dl.negative_elbo(exact, point, variance)
    return float(terms.diffusion), float(terms.reconstruction)


def single_point_terms(beta_tilde: Tensor, variances: Tensor, d: int) -> tuple[Tensor, Tensor]:
    """Two numbers, in nats: the sum of the diffusion terms, and the reconstruction term."""
    ### BEGIN SOLUTION
    ratio = beta_tilde[2:] / variances[2:]
    diffusion = d / 2 * (ratio - 1 - ratio.log()).sum()
    reconstruction = d / 2 * (2 * math.pi * variances[1]).log()
    return diffusion, reconstruction
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for T, variance, d in [(2, "beta", 1), (4, "beta_tilde", 2), (6, "beta", 3)]:
        schedule = draw.schedule(T)
        yield schedule.beta_tilde, dl.variance_table(schedule, variance), d


exercise = Exercise(
    title="The bound of a perfect guess",
    kind="Predict then run",
    minutes=15,
    statement=r"""
    Let the data be a single point with $d$ coordinates, so that the exact denoiser always guesses
    $\mathbf{x}_0$ without error. The model's steps, its Gaussian decoder included, have the
    variances $\sigma_t^2$. Which terms of Theorem 3.1 vanish if $\sigma_t^2 = \tilde\beta_t$ for
    $t \ge 2$? Which way do they move with $\sigma_t^2 = \beta_t$? Can any be negative?

    Make your prediction exact in `single_point_terms(beta_tilde, variances, d)`. It returns two
    numbers, in nats: the sum of the diffusion terms, and $L_0$. The two tables have $T + 1$
    entries, with $\tilde\beta_t$ and $\sigma_t^2$ at index $t$. Entry 0 is unused, and
    $\sigma_1^2$ is always positive.

    Then run `measure_single_point("beta_tilde")` and `measure_single_point("beta")`. They use
    `schedule = dl.linear_schedule(100)`, so give your own function `schedule.beta_tilde` and, for
    example, `dl.variance_table(schedule, "beta")`.
    """,
    hint="""
    In a diffusion term, what can still differ between two Gaussians whose means agree? And is the
    reconstruction term a divergence at all?
    """,
    explanation=r"""
    With a perfect guess, the model's step has the same mean as the reverse posterior. Only the
    variances can differ, so with $r_t = \tilde\beta_t / \sigma_t^2$ the diffusion terms add up to

    $$ \frac{d}{2} \sum_{t=2}^{T} (r_t - 1 - \log r_t). $$

    The decoder is centred on $\mathbf{x}_0$, so the squared error in (3.13) vanishes and
    $L_0 = \tfrac{d}{2} \log(2\pi\sigma_1^2)$. Nothing random is left, which is why the experiment
    agrees to rounding.

    For $d = 1$, `"beta_tilde"` gives a sum of 0 and $L_0 = -2.678$. With `"beta"` the sum is 0.695
    and $L_0 = -2.535$. Both rise, because the model leaves room for a doubt that this data never
    justifies. The step $t = 2$ alone costs 0.319, since the two variances differ most near the
    data.

    So a perfect denoiser need not make the bound 0. The diffusion terms are divergences and cannot
    be negative, but $L_0$ is minus the logarithm of a density. Here it would fall without limit as
    $\sigma_1^2$ shrank. That is the reason to score pixels with a discretised decoder.
    """,
    solution=single_point_terms,
    inputs=inputs,
    given=[measure_single_point],
    mistakes=[
        Mistake(
            "variance part dropped",
            "This makes the diffusion terms 0 for any variances. The means agree, but a "
            "divergence is 0 only between two Gaussians that agree in everything.",
            {"d / 2 * (ratio - 1 - ratio.log()).sum()": "0.0"},
        ),
        Mistake(
            "KL reversed",
            "The diffusion terms here are KL(model || posterior). In Theorem 3.1 the reverse "
            "posterior comes first, and the order matters.",
            {"beta_tilde[2:] / variances[2:]": "variances[2:] / beta_tilde[2:]"},
        ),
        Mistake(
            "t = 1 among the diffusion terms",
            "The sum is infinite because it includes t = 1, where beta_tilde is 0. Which term of "
            "Theorem 3.1 scores that step?",
            {"beta_tilde[2:] / variances[2:]": "beta_tilde[1:] / variances[1:]"},
        ),
        Mistake(
            "reconstruction taken as zero",
            "The sum is right, but L_0 is not a divergence, and a perfect guess does not make it "
            "0. How high is the decoder's density at its own mean?",
            {"d / 2 * (2 * math.pi * variances[1]).log()": "0.0"},
        ),
        Mistake(
            "entropy for log-density",
            "L_0 is too large by d / 2: this scores a typical draw from the decoder. The bound "
            "scores x0 itself. How far is that from the decoder's mean?",
            {"2 * math.pi": "2 * math.pi * math.e"},
        ),
        Mistake(
            "d forgotten",
            "These are the terms for one coordinate. The bound is for the whole example.",
            {"return diffusion, reconstruction": "return diffusion / d, reconstruction / d"},
        ),
    ],
)
