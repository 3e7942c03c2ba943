from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def add_noise(schedule: dl.Schedule, x0: Tensor, t: int, eps: Tensor) -> Tensor:
    """The state x_t that the standard Gaussian noise eps leads to."""
    ### BEGIN SOLUTION
    alpha_bar = schedule.alpha_bar[t]
    return alpha_bar.sqrt() * x0 + (1 - alpha_bar).sqrt() * eps
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    schedule = draw.schedule(T=4)
    for t in (3, 1, schedule.T):
        yield schedule, draw.normal(2), t, draw.normal(2)
    yield dl.cosine_schedule(), draw.normal(2, 1, 3, 3), 500, draw.normal(2, 1, 3, 3)


exercise = Exercise(
    title="Too little noise",
    kind="Find the bug",
    minutes=10,
    statement=r"""
    This function is right at $t = 0$ and almost exactly right at $t = T$. What is wrong in
    between? Mend it.
    """,
    hint="Give it data of variance 1. What is the variance of its output?",
    explanation=r"""
    The noise was multiplied by its variance, $1 - \bar\alpha_t$, where (1.6) has the standard
    deviation. The two agree at 0 and at 1, which hides the bug at both ends. For data of variance
    1 the output had variance $\bar\alpha_t + (1 - \bar\alpha_t)^2$, which dips to $3/4$ at
    $\bar\alpha_t = 1/2$.
    """,
    solution=add_noise,
    inputs=inputs,
    bug=Mistake("variance for deviation", "", {"(1 - alpha_bar).sqrt()": "(1 - alpha_bar)"}),
    mistakes=[
        Mistake(
            "alpha for alpha_bar",
            "This matches the formula with alpha_t in place of alpha_bar_t: one step, not t steps.",
            {"schedule.alpha_bar[t]": "schedule.alpha[t]"},
        ),
        Mistake(
            "index off by one",
            "This is the state at t - 1. Entry t of a table belongs to time t, with no shift.",
            {"[t]": "[t - 1]"},
        ),
        Mistake(
            "weights add to 1",
            "These weights add up to 1. It is their squares that should, since variances add.",
            "return schedule.alpha_bar[t] * x0 + (1 - schedule.alpha_bar[t]) * eps",
        ),
    ],
)
