from collections.abc import Callable

from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def sample_with_clipping(
    network: Callable[[Tensor, int], Tensor], schedule: dl.Schedule, x: Tensor, xi: Tensor
) -> Tensor:
    """Ancestral sampling from x = x_T, with clipping. xi[t - 1] is the fresh noise at time t."""
    ### BEGIN SOLUTION
    for t in range(schedule.T, 0, -1):
        signal, noise = schedule.signal[t], schedule.noise[t]
        eps = network(x, t)
        x0 = ((x - noise * eps) / signal).clamp(-1, 1)
        eps = (x - signal * x0) / noise
        mean = (x - schedule.beta[t] / noise * eps) / schedule.alpha[t].sqrt()
        x = mean + schedule.beta_tilde[t].sqrt() * xi[t - 1]
    return x
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    def network(x: Tensor, t: int) -> Tensor:
        return 2 * (2 * x + t).sin()

    for T, examples in ((2, 2), (4, 30)):
        yield network, draw.schedule(T), 1.5 * draw.normal(examples, 2), draw.normal(T, examples, 2)


_RECOMPUTE = "    eps = (x - signal * x0) / noise\n"
_CLIP = "    x0 = ((x - noise * eps) / signal).clamp(-1, 1)\n" + _RECOMPUTE

exercise = Exercise(
    title="Clipping that does harm",
    kind="Find the bug",
    minutes=15,
    statement=r"""
    This sampler is meant for data that lies in $[-1, 1]$, and should use that range to guard
    against a poor network. `network(x, t)` returns the predicted noise, `x` has shape
    (examples, coordinates), and `xi` has shape ($T$, examples, coordinates).

    A guard should leave a perfect network alone, and this one does not. Let the data be $-0.9$, $0$
    or $0.9$ with equal probability. With the exact denoiser and the linear schedule, about 43% of
    the samples come out at 0. Mend the function, so that it still clips at every step.
    """,
    hint=r"""
    Which quantity is certain to lie in $[-1, 1]$? Once you have corrected it, make sure that the
    correction reaches the line that computes the mean.
    """,
    explanation=r"""
    The function clipped the state. But $\mathbf{x}_t$ is data plus noise, and at high noise about a
    third of its coordinates *should* lie outside $[-1, 1]$. Pushing them back in at every step
    crowds the chains towards the middle, so too many end at the middle value.

    What must lie in the range is the prediction $\hat{\mathbf{x}}_0$, an average of possible data.
    The mend has three parts:

    1. Find $\hat{\mathbf{x}}_0 = (\mathbf{x}_t - \sqrt{1 - \bar\alpha_t}\,
       \boldsymbol{\epsilon}_\theta) / \sqrt{\bar\alpha_t}$, and clip it.
    2. Work out the noise again from the clipped prediction, by (6.8). The step (6.3) reads only the
       noise, so without this the clipping would do nothing. Stepping by (6.2) is just as good.
    3. Leave the state alone.

    The exact denoiser is never clipped, so each of the three values gets its third again. The
    output still lies in $[-1, 1]$ for any network, because the last step returns
    $\hat{\mathbf{x}}_0$.
    """,
    solution=sample_with_clipping,
    inputs=inputs,
    allowed=[dl.from_target, dl.reverse_kernel, dl.reverse_posterior],
    bug=Mistake(
        "state clipped",
        "",
        {
            _CLIP: "",
            "signal, noise = schedule.signal[t], schedule.noise[t]": "noise = schedule.noise[t]",
            "xi[t - 1]": "xi[t - 1]\n    x = x.clamp(-1, 1)",
        },
    ),
    mistakes=[
        Mistake(
            "stale noise after clipping",
            "This gives the same result as no clipping at all. If you did clip the predicted "
            "data, the step never saw it: the mean is computed from eps alone.",
            {_RECOMPUTE: ""},
        ),
        Mistake(
            "only the output clipped",
            "Only the final result is clipped here. A wild prediction early on has thrown the "
            "state off long before that, so every step needs the guard.",
            {_CLIP: "", "return x": "return x.clamp(-1, 1)"},
        ),
        Mistake(
            "noise clipped",
            "This clips the predicted noise. Standard Gaussian noise is often outside [-1, 1], "
            "so a perfect network would be harmed again.",
            {_CLIP: "    eps = eps.clamp(-1, 1)\n"},
        ),
        Mistake(
            "mean clipped",
            "This clips the mean of the step. That mean is mostly x_t, noise and all, and has no "
            "reason to lie in [-1, 1].",
            {_CLIP: "", "x = mean +": "x = mean.clamp(-1, 1) +"},
        ),
        Mistake(
            "state still clipped",
            "The prediction is now clipped properly, but the state is still clipped as well, and "
            "that is what did the harm.",
            {"xi[t - 1]": "xi[t - 1]\n    x = x.clamp(-1, 1)"},
        ),
    ],
)
