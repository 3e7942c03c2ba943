from collections.abc import Callable

from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def anneal(
    score: Callable[[Tensor, int], Tensor],
    schedule: dl.Schedule,
    x: Tensor,
    times: list[int],
    xi: Tensor,
) -> Tensor:
    """Annealed Langevin dynamics from x. xi[i, j] is the noise for step j at times[i]."""
    ### BEGIN SOLUTION
    for t, draws in zip(times, xi, strict=True):
        h = 0.1 * schedule.noise[t] ** 2
        for fresh in draws:
            x = x + h * score(x, t) + (2 * h).sqrt() * fresh
    return x
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    schedule = draw.schedule(T=4)

    def score(x: Tensor, t: int) -> Tensor:
        return dl.ring(std=0.7).noised(schedule, t).score(x)

    for times, steps, examples in (([2], 1, 1), ([4, 2, 1], 3, 4), ([3, 1], 2, 2)):
        xi = draw.normal(len(times), steps, examples, 2)
        yield score, schedule, draw.normal(examples, 2), times, xi


_STEP_SIZE = "0.1 * schedule.noise[t] ** 2"
_BUG = {_STEP_SIZE: "0.1 * schedule.noise[t]"}

exercise = Exercise(
    title="Annealing that explodes",
    kind="Find the bug",
    minutes=10,
    statement=r"""
    This function should be Algorithm 5.1, with the chapter's fraction of a tenth. `score(x, t)` is
    the score of $q_t$, `x` has shape (examples, coordinates), and `xi` holds all the fresh noise,
    with shape (times, steps, examples, coordinates).

    Take the linear schedule and 40 steps at each of the times 500, 490, ..., 10. On `two_bumps` the
    samples look fine. But if the data is the single point 0, then even with the exact score the
    samples close in on it until the last level, and there fly off into the thousands. Mend the
    function. Why did the fault show only there?
    """,
    hint=r"""
    For that data $q_t$ is a Gaussian. Find its variance at $t = 10$, and the step size that the
    code uses there, and put both into (5.9).
    """,
    explanation=r"""
    `schedule.noise[t]` is a standard deviation, and the step size must be a fraction of the
    *variance*. Units show it: a score is one over a length, so for $h$ times a score to be a move,
    $h$ must be a length squared.

    For a single point at 0, $q_t$ is a Gaussian of variance $1 - \bar\alpha_t$, and each step
    multiplies $x$ by $1 - h / (1 - \bar\alpha_t)$ before it adds noise. With the right $h$ that is
    0.9 at every level. With the bug it is $1 - 0.1 / \sqrt{1 - \bar\alpha_t}$, which is harmless
    at high noise, $-0.32$ at $t = 20$, and $-1.30$ at $t = 10$. There each step overshoots the peak
    and lands further out than it began, forty times over.

    The two bumps hid the fault because they have a width of their own, which keeps $q_t$ from ever
    becoming so narrow. Images have no such protection: a background that is always black is like a
    single point. Test a sampler on the sharpest data that you can.
    """,
    solution=anneal,
    inputs=inputs,
    bug=Mistake("deviation for variance", "", _BUG),
    mistakes=[
        Mistake(
            "noise reduced instead",
            "The 2 under the root was right: without it the chain samples a density proportional "
            "to p squared. The explosion comes from the climb, which overshoots.",
            _BUG | {"(2 * h).sqrt()": "h.sqrt()"},
        ),
        Mistake(
            "variance for deviation",
            "The root on 2 h was right, since 2 h is the variance of the fresh noise. Look at how "
            "h itself changes from level to level.",
            _BUG | {"(2 * h).sqrt()": "2 * h"},
        ),
        Mistake(
            "smaller fraction",
            "A smaller fraction only puts the explosion off to a lower level. Keep the tenth, and "
            "ask what it should be a tenth of.",
            {_STEP_SIZE: "0.01 * schedule.noise[t]"},
        ),
        Mistake(
            "one step's variance",
            "beta_t is the variance that a single forward step adds. The width of q_t comes from "
            "all the noise added up to time t.",
            {_STEP_SIZE: "0.1 * schedule.beta[t]"},
        ),
        Mistake(
            "fixed step size",
            "This uses the last level's step size throughout. It is stable, but at high noise the "
            "chains hardly move. Each level should have a step size of its own.",
            {_STEP_SIZE: "0.1 * schedule.noise[times[-1]] ** 2"},
        ),
    ],
)
