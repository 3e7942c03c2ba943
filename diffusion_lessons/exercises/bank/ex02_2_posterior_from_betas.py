import torch
from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def posterior_from_betas(betas: Tensor, x0: Tensor, x_t: Tensor, t: int) -> tuple[Tensor, Tensor]:
    """The mean (in the shape of x0) and the variance (one number) of q(x_{t-1} | x_t, x_0)."""
    ### BEGIN SOLUTION
    alpha_bars = torch.cat([betas.new_ones(1), torch.cumprod(1 - betas, dim=0)])
    beta, now, before = betas[t - 1], alpha_bars[t], alpha_bars[t - 1]
    from_x0 = before.sqrt() * beta / (1 - now)
    from_x_t = (1 - beta).sqrt() * (1 - before) / (1 - now)
    return from_x0 * x0 + from_x_t * x_t, beta * (1 - before) / (1 - now)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for T, t, shape in [(2, 1, (1,)), (2, 2, (1,)), (5, 3, (2, 3)), (5, 5, (2, 1, 2, 2))]:
        yield draw.uniform(0.1, 0.5, T), draw.uniform(1, 2, *shape), draw.normal(*shape), t


WRAPS_ROUND = {
    "torch.cat([betas.new_ones(1), torch.cumprod(1 - betas, dim=0)])": (
        "torch.cumprod(1 - betas, dim=0)"
    ),
    "alpha_bars[t], alpha_bars[t - 1]": "alpha_bars[t - 1], alpha_bars[t - 2]",
}
WRONG_SIGNAL = {"before.sqrt()": "now.sqrt()"}

exercise = Exercise(
    title="Nearly the posterior",
    kind="Find the bug",
    minutes=15,
    statement=r"""
    `posterior_from_betas` should return the mean and variance of Theorem 2.1, for any $t$ from 1
    to $T$. Like much published code, it counts from zero: `betas` has the shape `(T,)`, and
    `betas[0]` is $\beta_1$. The tensors `x0` and `x_t` have the same shape, which the mean has too.
    The variance is one number.

    It has two faults. On the linear schedule, one of them never changes a weight by much more than
    1 per cent, and the other ruins just one step of the thousand. Mend both. Can you think of a
    test that would expose them without any reference implementation?
    """,
    hint=r"""
    Try a chain of two large steps. At which $t$ do you know what the posterior must be, without
    using any formula?
    """,
    explanation=r"""
    **The weight of $\mathbf{x}_0$** had $\sqrt{\bar\alpha_t}$, where (2.6) has
    $\sqrt{\bar\alpha_{t-1}}$: the start reports on $\mathbf{x}_{t-1}$, so it is shrunk by $t - 1$
    steps. The error is a factor $\sqrt{\alpha_t}$, which on the linear schedule is never below
    0.989.

    **The last step back**, $t = 1$, needs $\bar\alpha_0 = 1$, which was not in the table. The code
    asked for index $-1$, and Python quietly gave it the *last* entry, $\bar\alpha_T$. On the linear
    schedule that makes the weight of $\mathbf{x}_1$ about 10,000 instead of 0. Putting a 1 at the
    front of the table mends it, and is why the package's tables have $T + 1$ entries.

    Two tests need no reference. At $t = 1$, someone who is told $\mathbf{x}_0$ has no doubt about
    it, so the mean must be $\mathbf{x}_0$ and the variance 0. And if
    $\mathbf{x}_t = \sqrt{\bar\alpha_t}\,\mathbf{x}_0$, the two witnesses agree, so the mean must be
    $\sqrt{\bar\alpha_{t-1}}\,\mathbf{x}_0$. Run such tests with a few large steps. Small steps make
    neighbouring entries so alike that a wrong index looks like rounding.
    """,
    solution=posterior_from_betas,
    inputs=inputs,
    bug=Mistake("both faults", "", WRAPS_ROUND | WRONG_SIGNAL),
    mistakes=[
        Mistake(
            "index wraps round",
            "One fault is mended, and every t from 2 on is right. Which entry of the table does "
            "the code read for `before` when t is 1?",
            WRAPS_ROUND,
        ),
        Mistake(
            "alpha_bar at the wrong time",
            "The variance is right at every t now, but the weight of x0 is too small. The start "
            "reports on x_{t-1}: how many steps have shrunk it by then?",
            WRONG_SIGNAL,
        ),
        Mistake(
            "t = 1 as a special case",
            "t = 1 is right now, but at every later time the weight of x0 is too small. Compare "
            "each subscript in it with (2.6).",
            {"before.sqrt()": "(now if t > 1 else before).sqrt()"},
        ),
        Mistake(
            "index clamped",
            "At t = 1 this uses alpha_bar_1 for alpha_bar_0. Clamping the index stops it from "
            "wrapping round, but how much of the signal is left after no steps at all?",
            {"alpha_bars[t - 1]": "alpha_bars[max(t - 1, 1)]"},
        ),
        Mistake(
            "padded with zero",
            "This takes alpha_bar_0 to be 0, which would mean that the clean data holds no signal.",
            {"new_ones": "new_zeros"},
        ),
        Mistake(
            "weights add to 1",
            "These two weights add up to 1. The true ones do not: the mean averages two rescaled "
            "points, as (2.8) shows.",
            {"from_x0 * x0": "(1 - from_x_t) * x0"},
        ),
    ],
)
