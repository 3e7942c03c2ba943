from collections.abc import Callable

import torch
from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def noise_prediction_loss(
    network: Callable[[Tensor, Tensor], Tensor],
    schedule: dl.Schedule,
    x0: Tensor,
    t: Tensor,
    randn_like: Callable[[Tensor], Tensor],
) -> Tensor:
    """The simple loss of one batch, averaged over examples and coordinates."""
    ### BEGIN SOLUTION
    signal, noise = schedule.signal[t, None], schedule.noise[t, None]
    eps = randn_like(x0)
    x_t = signal * x0 + noise * eps
    return ((network(x_t, t) - eps) ** 2).mean()
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    def network(x_t: Tensor, t: Tensor) -> Tensor:
        return x_t.tanh() * t[:, None] / 4

    def randn_like(x: Tensor) -> Tensor:
        return torch.randn(x.shape, dtype=torch.float64).to(x.dtype)

    for examples, d in ((1, 2), (3, 3), (6, 4)):
        t = draw.integers(1, 4, examples)
        yield network, draw.schedule(T=4), draw.normal(examples, d), t, randn_like


_TARGET = "network(x_t, t) - eps"

exercise = Exercise(
    title="A loss that stays at 1",
    kind="Find the bug",
    minutes=10,
    statement=r"""
    This function should compute the simple loss (4.7), divided by $d$, for a `network(x_t, t)` that
    predicts the noise. `x0` has shape (examples, coordinates), `t` holds one time for each example,
    and `randn_like` works like `torch.randn_like`.

    It runs without complaint. Yet for any data and any network, training never takes the loss below
    about 1. Work out what the network learns to output, and mend the function. Draw no noise that
    you do not use, so that the checker can follow your draws.
    """,
    hint=r"""
    The best prediction is the mean of the target given $\mathbf{x}_t$. What does $\mathbf{x}_t$
    reveal about this target?
    """,
    explanation=r"""
    The noise was drawn twice: once to make $\mathbf{x}_t$, and again to serve as the target. Each
    line looks right alone, since both draws are standard Gaussian. But the target is then
    independent of the network's input, so the best prediction is
    $\mathbb{E}[\boldsymbol{\epsilon} \mid \mathbf{x}_t] = \mathbb{E}[\boldsymbol{\epsilon}] =
    \mathbf{0}$. The network learns to output zero, and the loss settles at the variance of the
    noise, which is 1.

    The mend is to draw once and use that draw in both places. Noise can be predicted only because
    it is *in* the input. There is a quick test for this kind of fault: at $t = T$ the input is
    almost all noise, so a network that just returns its input must score nearly 0.
    """,
    solution=noise_prediction_loss,
    inputs=inputs,
    allowed=[dl.forward_marginal],
    bug=Mistake(
        "noise drawn twice",
        "",
        """
        signal, noise = schedule.signal[t, None], schedule.noise[t, None]
        x_t = signal * x0 + noise * randn_like(x0)
        predicted = network(x_t, t)
        eps = randn_like(x0)
        return ((predicted - eps) ** 2).mean()
        """,
    ),
    mistakes=[
        Mistake(
            "difference as the target",
            "The target here is x_t - x0. That is not the noise, because the forward process "
            "also shrinks the data, and scales the noise.",
            {_TARGET: "network(x_t, t) - (x_t - x0)"},
        ),
        Mistake(
            "scaled noise as the target",
            "The target is now the right draw, but at the size that it has inside x_t. The "
            "target of the simple loss has variance 1 at every time.",
            {_TARGET: "network(x_t, t) - noise * eps"},
        ),
        Mistake(
            "x0 as the target",
            "This trains a predictor of the data. It would learn, but a sampler would read its "
            "output as noise. Keep the noise as the target, and ask which noise it is.",
            {_TARGET: "network(x_t, t) - x0"},
        ),
        Mistake(
            "sum for mean",
            "The target is right now, but the errors are added up over the coordinates. This "
            "loss is divided by d.",
            {".mean()": ".sum(dim=1).mean()"},
        ),
    ],
)
