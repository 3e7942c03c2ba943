from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def between(alpha_bar: Tensor, x_r: Tensor, x_t: Tensor, r: int, s: int, t: int) -> dl.Gaussian:
    """q(x_s | x_r, x_t). Its mean has the shape of x_r, and its variance is one number."""
    ### BEGIN SOLUTION
    first, second = alpha_bar[s] / alpha_bar[r], alpha_bar[t] / alpha_bar[s]
    whole = first * second
    from_x_r = first.sqrt() * (1 - second) / (1 - whole)
    from_x_t = second.sqrt() * (1 - first) / (1 - whole)
    variance = (1 - first) * (1 - second) / (1 - whole)
    return dl.Gaussian(from_x_r * x_r + from_x_t * x_t, variance)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for r, s, t, shape in [(1, 2, 3, (1,)), (0, 2, 4, (2,)), (2, 5, 8, (2, 3)), (3, 4, 7, (2, 1))]:
        x_r, x_t = draw.uniform(1, 2, *shape), draw.normal(*shape)
        yield draw.schedule(T=t).alpha_bar, x_r, x_t, r, s, t


exercise = Exercise(
    title="Between two noisy states",
    kind="Implement",
    minutes=20,
    statement=r"""
    Suppose that you saved a run of the forward chain only at the times $r$ and $t$, and now want to
    fill in a time $s$ between them. Theorem 2.2 does this when $r = 0$. Extend it to any
    $0 \le r < s < t$, where the earlier state $\mathbf{x}_r$ is itself noisy and $\mathbf{x}_0$ is
    not known.

    Write `between(alpha_bar, x_r, x_t, r, s, t)`, which returns
    $q(\mathbf{x}_s \mid \mathbf{x}_r, \mathbf{x}_t)$ as `dl.Gaussian(mean, variance)`. The table
    `alpha_bar` has $\bar\alpha_t$ at index $t$, and the times are integers. `x_r`, `x_t` and the
    mean all have the same shape, and the variance is one number. Would it help to be told
    $\mathbf{x}_0$ as well?
    """,
    hint=r"""
    You need not complete another square. Did the proof of Theorem 2.2 ever use that
    $\mathbf{x}_0$ is clean, or only that the chain starts there?
    """,
    explanation=r"""
    The steps after $r$ are a forward chain that starts at $\mathbf{x}_r$, and Theorem 2.2 holds for
    any start. So we restart the clock at $r$. In (2.11) and (2.12), $\mathbf{x}_r$ replaces
    $\mathbf{x}_0$, and every $\bar\alpha$ is divided by $\bar\alpha_r$. With
    $\alpha_{s \mid r} = \bar\alpha_s / \bar\alpha_r$ and
    $\beta_{s \mid r} = 1 - \alpha_{s \mid r}$, and likewise for the other pairs of times, the mean
    and variance are

    $$ \frac{\sqrt{\alpha_{s \mid r}}\,\beta_{t \mid s}}{\beta_{t \mid r}}\,\mathbf{x}_r +
    \frac{\sqrt{\alpha_{t \mid s}}\,\beta_{s \mid r}}{\beta_{t \mid r}}\,\mathbf{x}_t,
    \qquad \frac{\beta_{s \mid r}\,\beta_{t \mid s}}{\beta_{t \mid r}}. $$

    Check the ends. At $s = r$ we have $\beta_{s \mid r} = 0$, which gives the single point
    $\mathbf{x}_r$, and at $s = t$ we get $\mathbf{x}_t$. At $r = 0$ we are back at Theorem 2.2.

    Being told $\mathbf{x}_0$ would not help. By the Markov property, it says nothing about the
    later states once $\mathbf{x}_r$ is known. That is also why this formula holds for any data,
    although the true reversal does not: a known earlier state shuts the data out.
    """,
    solution=between,
    inputs=inputs,
    mistakes=[
        Mistake(
            "noisy start taken as clean",
            "This is Theorem 2.2 with x_r put in for x0, so it is right only at r = 0. It sends "
            "x_r through steps 1 to r, which are already behind it.",
            {"alpha_bar[s] / alpha_bar[r]": "alpha_bar[s]"},
        ),
        Mistake(
            "start rescaled to x0",
            "This rescales x_r into a guess of x0 and then uses Theorem 2.2. That counts the noise "
            "of steps 1 to r as unknown, though x_r has it built in. Which steps are still open?",
            {
                "alpha_bar[s] / alpha_bar[r]": "alpha_bar[s]",
                "from_x_r * x_r": "from_x_r * x_r / alpha_bar[r].sqrt()",
            },
        ),
        Mistake(
            "one step for a jump",
            "This is right only when s = t - 1. It uses the single step's alpha_t for the whole "
            "stretch from s to t.",
            {
                "alpha_bar[t] / alpha_bar[s]": "alpha_bar[t] / alpha_bar[t - 1]",
                "first * second": "alpha_bar[t] / alpha_bar[r]",
            },
        ),
        Mistake(
            "beta for beta_tilde",
            "The mean is right, but the variance is that of the forward jump from s to t. With "
            "both ends pinned down, less doubt is left than that.",
            {"(1 - first) * (1 - second) / (1 - whole)": "1 - second"},
        ),
        Mistake(
            "deviation for variance",
            "The mean is right, but the second argument of dl.Gaussian is a variance, and this is "
            "the standard deviation.",
            {"x_t, variance)": "x_t, variance.sqrt())"},
        ),
    ],
)
