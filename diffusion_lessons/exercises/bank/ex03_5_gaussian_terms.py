import math

from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def average_terms(schedule: dl.Schedule) -> tuple[Tensor, Tensor, Tensor]:
    """In nats: L_T (one number), L_1, ..., L_{T-1} (shape (T - 1,)) and L_0 (one number)."""
    ### BEGIN SOLUTION
    prior = -(1 - schedule.alpha_bar[-1]).log() / 2
    ratio = schedule.beta_tilde[2:] / schedule.beta[2:]
    diffusion = -ratio.log() / 2
    reconstruction = (2 * math.pi * math.e * schedule.beta[1]).log() / 2
    return prior, diffusion, reconstruction
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for T in (2, 3, 6):
        yield (dl.Schedule(draw.uniform(0.1, 0.4, T)),)


exercise = Exercise(
    title="Every term by hand",
    kind="Derive",
    minutes=30,
    statement=r"""
    Take one-dimensional $\mathcal{N}(0, 1)$ data, its exact denoiser
    $\hat{x}_0 = \sqrt{\bar\alpha_t}\,x_t$, and $\sigma_t^2 = \beta_t$ at every step, the Gaussian
    decoder's included. Find each term of Theorem 3.1 in closed form, averaged over the data as well
    as the noise. Each simplifies to a single logarithm. Then show that they add up to
    $\tfrac12 \log(2\pi e)$ for every schedule, even one that stops far short of pure noise.

    Write `average_terms(schedule)`, which takes a `dl.Schedule` with $T \ge 2$ and returns three
    things, in nats: the number $L_T$, a tensor of shape `(T - 1,)` with $L_{t-1}$ for
    $t = 2, \dots, T$, and the number $L_0$. Entry $t$ of the tables `schedule.beta`,
    `schedule.alpha_bar` and `schedule.beta_tilde` belongs to time $t$.
    """,
    hint=r"""
    Find the denoiser's mean squared error first, by writing $x_0 - \hat{x}_0$ in terms of $x_0$ and
    $\epsilon$. In a diffusion term, express both parts of the divergence through
    $\tilde\beta_t / \beta_t$.
    """,
    explanation=r"""
    **The error.** By (1.6), $x_0 - \hat{x}_0$ is
    $(1 - \bar\alpha_t)\,x_0 - \sqrt{\bar\alpha_t (1 - \bar\alpha_t)}\,\epsilon$. Its two parts are
    independent, so its mean square is $1 - \bar\alpha_t$.

    **A diffusion term.** Write $r = \tilde\beta_t / \beta_t$. The variances contribute
    $\tfrac12 (r - 1 - \log r)$. The means differ by the error times the weight of $x_0$ in (3.1),
    so on average they contribute

    $$ \frac{1}{2\beta_t} \cdot \frac{\bar\alpha_{t-1} \beta_t^2}{(1 - \bar\alpha_t)^2}
    \cdot (1 - \bar\alpha_t) = \frac{\bar\alpha_{t-1} - \bar\alpha_t}{2 (1 - \bar\alpha_t)}
    = \frac{1 - r}{2}. $$

    Only the logarithm survives the sum:

    $$ L_{t-1} = \tfrac12 \log \frac{\beta_t}{\tilde\beta_t}
    = \tfrac12 \log \frac{1 - \bar\alpha_t}{1 - \bar\alpha_{t-1}}. $$

    **The ends.** The prior term is
    $\tfrac12 (\bar\alpha_T x_0^2 - \bar\alpha_T - \log(1 - \bar\alpha_T))$, and $x_0^2$ averages 1,
    so $L_T = -\tfrac12 \log(1 - \bar\alpha_T)$. At $t = 1$ the mean squared error is $\beta_1$, so
    (3.13) gives $L_0 = \tfrac12 + \tfrac12 \log(2\pi\beta_1) = \tfrac12 \log(2\pi e \beta_1)$.

    **The total.** The diffusion terms telescope to
    $\tfrac12 \log(1 - \bar\alpha_T) - \tfrac12 \log \beta_1$. The first part cancels $L_T$, and the
    second cancels the $\beta_1$ in $L_0$, which leaves $\tfrac12 \log(2\pi e)$.

    For `dl.linear_schedule(100)`, $L_T$ is 0.00001, the diffusion terms add up to 3.454 and $L_0$
    is $-2.035$, for a total of 1.419. The model is perfect under every schedule, and the schedule
    only moves the cost from one term to another. So a large term is no proof of a bad model.
    """,
    solution=average_terms,
    inputs=inputs,
    mistakes=[
        Mistake(
            "exact denoiser taken as perfect",
            "These diffusion terms compare only the variances, as if the guess were x0 itself. The "
            "exact denoiser is the best guess from x_t, and it still makes errors.",
            {"-ratio.log() / 2": "(ratio - 1 - ratio.log()) / 2"},
        ),
        Mistake(
            "variance part dropped",
            "These diffusion terms compare only the means. The reverse posterior and the model's "
            "step also have different variances.",
            {"-ratio.log() / 2": "(1 - ratio) / 2"},
        ),
        Mistake(
            "reversal for posterior",
            "These diffusion terms are 0. The model does equal the true reversal, but Theorem 3.1 "
            "compares it with the reverse posterior, which is told x0.",
            {"-ratio.log() / 2": "0 * ratio"},
        ),
        Mistake(
            "q_T for the marginal",
            "L_T is 0 here. Over all the data x_T is indeed standard Gaussian, but the prior term "
            "takes the divergence for each x0 first, and averages afterwards.",
            {"-(1 - schedule.alpha_bar[-1]).log() / 2": "0.0"},
        ),
        Mistake(
            "mean of the square",
            "This L_T is the one for x0 = 0. The term depends on the square of x0, and the average "
            "of a square is not the square of the average.",
            {"return prior,": "return prior - schedule.alpha_bar[-1] / 2,"},
        ),
        Mistake(
            "decoder's error dropped",
            "This L_0 has only the constant of (3.13). The squared error at t = 1 is small, but so "
            "is the variance that it is divided by.",
            {" * math.e": ""},
        ),
    ],
)
