import torch
from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def shares_and_lag(decay: float, n: int) -> tuple[Tensor, float]:
    """The shares u_0, ..., u_n as a tensor of n + 1 entries, and the lag."""
    ### BEGIN SOLUTION
    ages = torch.arange(n, -1, -1, dtype=torch.float64)
    shares = (1 - decay) * decay**ages
    shares[0] = decay**n
    lag = decay * (1 - decay**n) / (1 - decay)
    return shares, lag
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for n in (2, 1, 5, 30):
        yield draw.number(0.7, 0.95), n


exercise = Exercise(
    title="An average with a constant decay",
    kind="Derive",
    minutes=20,
    statement=r"""
    Most code keeps the decay in (9.7) constant, with $0 < \delta < 1$, and starts the average at
    the initial weights:

    $$
    \bar\theta_0 = \theta_0 , \qquad
    \bar\theta_n = \delta\,\bar\theta_{n-1} + (1 - \delta)\,\theta_n .
    $$

    Find the shares $u_i$ in $\bar\theta_n = \sum_{i=0}^n u_i \theta_i$, and a closed form for the
    lag $\sum_{i=0}^n u_i (n - i)$. For a float `decay` and a whole number `n` of at least 1, return
    the tensor of $u_0, \dots, u_n$ and the lag.

    With $\delta = 0.9999$, how many steps pass before the share of $\theta_0$ falls below 1%?
    """,
    hint=r"""
    Write out $n = 2$, and check that your shares add up to 1. For the lag, ask what one more step
    does to the age of everything that is already in the average.
    """,
    explanation=r"""
    The weights $\theta_i$ enter with the share $1 - \delta$, and each of the $n - i$ later steps
    multiplies it by $\delta$. The initial weights are the exception, since they enter with the
    share 1:

    $$ u_0 = \delta^n , \qquad u_i = (1 - \delta)\,\delta^{n-i} \quad (1 \le i \le n) . $$

    Call the lag $A_n$. A step makes the old average one step older and keeps the share $\delta$ of
    it, while the newcomer has age 0. So $A_n = \delta\,(A_{n-1} + 1)$ with $A_0 = 0$, and

    $$ A_n = \delta + \delta^2 + \dots + \delta^n = \frac{\delta\,(1 - \delta^n)}{1 - \delta} . $$

    For $\delta = 0.9999$, the share $\delta^n$ falls below 1% once $n > \log 0.01 / \log \delta$,
    which takes 46,050 steps. After 1,000 steps the lag is 952: the average has hardly left the
    start. In a long run it settles at $\delta / (1 - \delta) = 9{,}999$ steps. A constant decay
    thus fixes the lag in *steps*, and suits only runs that are many times longer. The growing decay
    of Theorem 9.1 fixes it as a *fraction* of the run, and suits any length.
    """,
    solution=shares_and_lag,
    inputs=inputs,
    mistakes=[
        Mistake(
            "start treated like a step",
            "These shares add up to less than 1. The initial weights do not enter the average in "
            "the way that later ones do.",
            {"shares[0] = decay**n\n": ""},
        ),
        Mistake(
            "start treated like a step, lag too",
            "These shares add up to less than 1, and the lag is short for the same reason. With "
            "what share do the initial weights enter the average?",
            {
                "shares[0] = decay**n\n": "",
                "decay * (1 - decay**n) / (1 - decay)": "shares @ ages",
            },
        ),
        Mistake(
            "decay reversed",
            "Here the decay is the share of the newest weights. It is the share that the old "
            "average keeps.",
            {"ages = ": "decay = 1 - decay\nages = "},
        ),
        Mistake(
            "newest first",
            "The shares are in reverse order. Entry i belongs to step i, so the newest comes last.",
            {"return shares": "return shares.flip(0)"},
        ),
        Mistake(
            "limit for lag",
            "The shares are right, but this is the lag of an endless run. After n steps, nothing "
            "can be older than n.",
            {" * (1 - decay**n)": ""},
        ),
        Mistake(
            "index off by one",
            "The shares are right, but the lag's geometric series starts one term too early. With "
            "a decay near 0, the lag should be near 0.",
            {"lag = decay * ": "lag = "},
        ),
    ],
)
