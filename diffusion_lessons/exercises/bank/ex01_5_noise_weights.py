from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def noise_weights(schedule: dl.Schedule, t: int) -> Tensor:
    """The weights b_1, ..., b_t of xi_1, ..., xi_t in eps: shape (t,)."""
    ### BEGIN SOLUTION
    added = schedule.beta[1 : t + 1]
    surviving = schedule.alpha_bar[t] / schedule.alpha_bar[1 : t + 1]
    shares = added * surviving / (1 - schedule.alpha_bar[t])
    return shares.sqrt()
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for T, t in [(2, 2), (5, 3), (8, 8), (8, 1)]:
        yield draw.schedule(T), t


exercise = Exercise(
    title="What the noise is made of",
    kind="Derive",
    minutes=20,
    statement=r"""
    Each step of the chain draws its own noise:
    $x_t = \sqrt{\alpha_t}\,x_{t-1} + \sqrt{\beta_t}\,\xi_t$. Yet (1.6) has a single noise:
    $x_t = \sqrt{\bar\alpha_t}\,x_0 + \sqrt{1 - \bar\alpha_t}\,\epsilon$. Unroll the chain to find
    the weights in

    $$ \epsilon = b_1 \xi_1 + \dots + b_t \xi_t, $$

    and show that their squares add up to 1.

    Write `noise_weights(schedule, t)`, which takes a `dl.Schedule` and an integer from 1 to $T$,
    and returns $b_1, \dots, b_t$ as a tensor of shape `(t,)`. Entry $s$ of the tables
    `schedule.beta` and `schedule.alpha_bar` belongs to time $s$. For `dl.linear_schedule()` at
    $t = 500$, what share of the variance of $\epsilon$ comes from the last step?
    """,
    hint=r"""
    Write out $x_3$ in full, and follow $\xi_1$ alone. With what weight does it enter, and which
    steps act on it afterwards?
    """,
    explanation=r"""
    The noise $\xi_s$ enters with the weight $\sqrt{\beta_s}$. The steps $s + 1, \dots, t$ then
    shrink it by $\sqrt{\alpha_{s+1} \cdots \alpha_t} = \sqrt{\bar\alpha_t / \bar\alpha_s}$. All
    these terms together are $\sqrt{1 - \bar\alpha_t}\,\epsilon$, so

    $$ b_s = \sqrt{\frac{\beta_s\,\bar\alpha_t}{\bar\alpha_s\,(1 - \bar\alpha_t)}}. $$

    For the sum of squares, $\beta_s = 1 - \bar\alpha_s / \bar\alpha_{s-1}$ gives
    $\beta_s / \bar\alpha_s = 1 / \bar\alpha_s - 1 / \bar\alpha_{s-1}$. When we add these over $s$,
    all but the two ends cancel, which leaves
    $1 / \bar\alpha_t - 1 = (1 - \bar\alpha_t) / \bar\alpha_t$. That is just the inverse of the
    other factors in $b_s^2$.

    The last step's share is $b_t^2 = \beta_t / (1 - \bar\alpha_t)$. At $t = 500$ it is 1.1 per
    cent, and even the last hundred steps supply only 65 per cent. A network that predicts
    $\epsilon$ is therefore estimating all the noise in $x_t$, and hardly the latest step's at all.
    """,
    solution=noise_weights,
    inputs=inputs,
    mistakes=[
        Mistake(
            "not normalised",
            "These are the weights of the noises in x_t. In (1.6), eps has a factor in front of "
            "it, so that its own variance is 1.",
            {" / (1 - schedule.alpha_bar[t])": ""},
        ),
        Mistake(
            "earlier noise not shrunk",
            "Here each noise keeps the size at which it was added. But a step shrinks the whole "
            "state, with all the noise that is already in it.",
            {"added * surviving": "added"},
        ),
        Mistake(
            "index off by one",
            "Each noise is shrunk by one step too many, its own. In (1.1), does the shrinking act "
            "on the noise that the same step adds?",
            {"alpha_bar[1 : t + 1]": "alpha_bar[:t]"},
        ),
        Mistake(
            "shrunk by the earlier steps",
            "Here xi_s is shrunk by the steps before s. It did not exist yet when those were "
            "taken.",
            {"schedule.alpha_bar[t] / schedule.alpha_bar[1 : t + 1]": "schedule.alpha_bar[:t]"},
        ),
        Mistake(
            "variance for deviation",
            "These add up to 1, so they are the steps' shares of the variance. The exercise asks "
            "for the weights that multiply the noises.",
            {"shares.sqrt()": "shares"},
        ),
        Mistake(
            "opposite order",
            "The values are right, but they run from b_t down to b_1. Put the first step first.",
            {"shares.sqrt()": "shares.sqrt().flip(0)"},
        ),
    ],
)
