import math

import torch
from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def diffusion_bits(schedule: dl.Schedule, x0: Tensor, guess: Tensor, x_t: Tensor, t: int) -> Tensor:
    """One time's estimate of all the diffusion terms, in bits per dimension: shape (examples,)."""
    ### BEGIN SOLUTION
    q = dl.reverse_posterior(schedule, x0, x_t, t)
    p = dl.reverse_kernel(schedule, guess, x_t, t, variance="beta")
    nats = dl.gaussian_kl(q, p)
    return (schedule.T - 1) * nats / x0[0].numel() / math.log(2)
    ### END SOLUTION


def bound_on_gaussian_data() -> float:
    """The whole bound in bits per dimension, for N(0, 1) pixels and their exact denoiser."""
    schedule, x0 = dl.linear_schedule(100), torch.randn(2000, 1, 3, 3)
    exact = dl.GaussianMixture(torch.zeros(1, 1, 3, 3), stds=1.0).denoiser(schedule)
    estimates = []
    for t in range(2, schedule.T + 1):
        x_t = dl.forward_marginal(schedule, x0, t).sample()
        estimates.append(diffusion_bits(schedule, x0, exact(x_t, t).x0, x_t, t))
    ends = dl.prior_term(schedule, x0) + dl.reconstruction_term(exact, x0, torch.randn_like(x0))
    bits_per_nat = 1.4427
    return float(torch.stack(estimates).mean() + ends.mean() * bits_per_nat / 9)


def inputs(draw: Draw) -> Cases:
    for T, t, shape in [(3, 2, (1, 1, 1, 2)), (5, 2, (2, 3, 2, 2)), (6, 6, (3, 1, 2, 2))]:
        x0, error, x_t = draw.normal(3, *shape)
        yield draw.schedule(T), x0, x0 + error, x_t, t


MEANS_ONLY = {
    "dl.gaussian_kl(q, p)": "((q.mean - p.mean) ** 2 / (2 * p.variance)).flatten(1).sum(dim=1)"
}
TIMES_LOG_2 = {"/ math.log(2)": "* math.log(2)"}

exercise = Exercise(
    title="A bound too good to be true",
    kind="Find the bug",
    minutes=15,
    statement=r"""
    `diffusion_bits` should estimate the sum of all the diffusion terms of Theorem 3.1, in bits per
    dimension, from one time `t` drawn evenly from $2, \dots, T$. The model has
    $\sigma_t^2 = \beta_t$. The clean images `x0`, the noisy images `x_t` and the denoiser's `guess`
    of `x0` have the shape `(examples, channels, height, width)`. The result has the shape
    `(examples,)`.

    `bound_on_gaussian_data()` adds the other two terms, correctly, and reports about $-1$ for
    $\mathcal{N}(0, 1)$ data. But the entropy of that data is 1.419 nats, or 2.047 bits. Why can no
    correct bound average less, whatever the model?

    Mend the two faults in `diffusion_bits`, and leave the model as it is. You may call
    `dl.gaussian_kl`.
    """,
    hint=r"""
    Give it a perfect guess. Are `q` and `p` then the same distribution? Separately, should a number
    grow or shrink when you change its unit from nats to bits?
    """,
    explanation=r"""
    The bound is at least $-\log p_\theta(\mathbf{x}_0)$. Over the data, that averages the entropy
    plus $D_{\mathrm{KL}}(q_0 \,\Vert\, p_\theta)$, and a divergence is never negative. So a result
    below the entropy proves a fault, without any reference implementation.

    **The unit.** A bit is $\log 2 \approx 0.693$ nats, so we must divide by it. The code
    multiplied. Mending this alone raises the result from about $-1.0$ to about 1.0, which is still
    impossible.

    **The divergence.** The code compared only the means. But `q` has the variance $\tilde\beta_t$
    and `p` has $\beta_t$, which costs $\tfrac12 (r - 1 - \log r)$ nats in each coordinate, with
    $r = \tilde\beta_t / \beta_t$. Over this chain that comes to the missing 1.0 bits. The part does
    not depend on the network, so a training loss may drop it. A reported bound may not. On real
    images, where nobody knows the entropy, the fault would just look like a good model.

    The factor $T - 1$ was right: there are that many diffusion terms, and a sum is the number of
    its terms times their average.
    """,
    solution=diffusion_bits,
    inputs=inputs,
    given=[bound_on_gaussian_data],
    allowed=[dl.variance_table],
    bug=Mistake("both faults", "", MEANS_ONLY | TIMES_LOG_2),
    mistakes=[
        Mistake(
            "variance part dropped",
            "The unit is right now, but this is 0 for a perfect guess. Print the variances of q "
            "and p: is a squared distance between the means their whole divergence?",
            MEANS_ONLY,
        ),
        Mistake(
            "nats to bits reversed",
            "The divergence is right now, but the change of unit goes the wrong way. A fair coin "
            "holds 1 bit, or 0.693 nats: what would your code make of those 0.693?",
            TIMES_LOG_2,
        ),
        Mistake(
            "nats for bits",
            "This is the right estimate in nats per dimension. The exercise asks for bits.",
            {" / math.log(2)": ""},
        ),
        Mistake(
            "KL reversed",
            "This is KL(p || q). The bound averages over the forward process, which decides the "
            "order of the two.",
            {"gaussian_kl(q, p)": "gaussian_kl(p, q)"},
        ),
        Mistake(
            "T for T - 1",
            "Both faults are mended, but this counts one diffusion term too many. How many times "
            "can t be drawn from?",
            {"(schedule.T - 1)": "schedule.T"},
        ),
        Mistake(
            "beta_tilde for beta",
            "This scores another model, one whose variance is beta_tilde. Keep the model's "
            "variance at beta, and make the divergence allow for it.",
            {'"beta"': '"beta_tilde"'},
        ),
    ],
)
