from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def sample_in_strides(denoiser: dl.Denoiser, x: Tensor, stride: int) -> Tensor:
    """Deterministic DDIM from x = x_T to x_0, with calls at T, T - stride, T - 2 stride, ..."""
    ### BEGIN SOLUTION
    schedule = denoiser.schedule
    for t in range(schedule.T, 0, -stride):
        predicted = denoiser(x, t)
        s = max(t - stride, 0)
        x = schedule.signal[s] * predicted.x0 + schedule.noise[s] * predicted.eps
    return x
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    data = dl.GaussianMixture([[-1.0], [0.5]], stds=[0.6, 0.9])
    for T, stride in ((4, 2), (8, 3), (3, 1), (4, 4)):
        yield data.denoiser(draw.schedule(T)), draw.normal(3, 1), stride


_LANDING = "max(t - stride, 0)"

exercise = Exercise(
    title="Skipping steps, and getting nowhere",
    kind="Find the bug",
    minutes=10,
    statement=r"""
    This sampler is right with `stride=1`. With `stride=100`, the linear schedule and the exact
    denoiser of `two_bumps`, its output is still almost the noise that it started from. Mend it, so
    that it works for every whole `stride` from 1 to $T$, including one that does not divide $T$.
    `x` is a batch of starting noise, and the result has the same shape.
    """,
    hint=r"""
    Follow two rounds of the loop by hand. Which time's noise level does `x` have after the first,
    and which time is the denoiser told in the second?
    """,
    explanation=r"""
    The loop skipped, but the step did not. After the first round the state was at time 999, and the
    denoiser was then told that it was at 900. Ten rounds made ten of the thousand small steps, so
    almost all the noise was still there at the end.

    Each step must land on the time that the next call is told, which is `t - stride`. The last must
    land on 0, and that needs care when the stride does not divide $T$. With a stride of 300 the
    last call is at $t = 100$, and `t - stride` is $-200$. Python raises no error: it counts from
    the end of the table, and the sampler finishes by adding the noise of time 801.

    Both faults come from working out the times in two places. The package makes one list of times
    from $T$ to 0 and walks through its neighbouring pairs, so they cannot disagree.
    """,
    solution=sample_in_strides,
    inputs=inputs,
    allowed=[dl.ddim_posterior],
    bug=Mistake(
        "step lands at t - 1",
        "",
        {f"    s = {_LANDING}\n": "", "signal[s]": "signal[t - 1]", "noise[s]": "noise[t - 1]"},
    ),
    mistakes=[
        Mistake(
            "negative time",
            "This is right when the stride divides T. Otherwise the last step asks for a negative "
            "time, which Python reads from the noisy end of the table.",
            {_LANDING: "t - stride"},
        ),
        Mistake(
            "stops at time 1",
            "This ends at time 1, with some noise left in. The denoiser cannot be called at time "
            "0, but a step can land there.",
            {_LANDING: "max(t - stride, 1)"},
        ),
        Mistake(
            "last step left out",
            "When the stride does not divide T, this stops above time 0. One more, shorter step "
            "is needed.",
            {"schedule.T, 0, -stride": "schedule.T, stride - 1, -stride"},
        ),
        Mistake(
            "grid does not start at T",
            "The first call is one stride below T here. The input is x_T, so the denoiser must "
            "be told T.",
            {"range(schedule.T,": "range(schedule.T - stride,"},
        ),
        Mistake(
            "stride ignored",
            "This takes all T steps. The samples are good, but nothing is saved: keep the calls "
            "a stride apart, and make each step as long.",
            {"0, -stride)": "0, -1)", _LANDING: "t - 1"},
        ),
    ],
)
