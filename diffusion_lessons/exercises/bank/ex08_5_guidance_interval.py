import torch
from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def guide_between(
    conditional: dl.Denoiser,
    unconditional: dl.Denoiser,
    x_t: Tensor,
    t: Tensor,
    w: float,
    first: int,
    last: int,
) -> dl.Prediction:
    """The prediction dl.Prediction(x0, eps), guided from time `first` to `last`, and clipped."""
    ### BEGIN SOLUTION
    inside = (first <= t) & (t <= last)
    weight = w * inside[:, None].to(x_t.dtype)
    with_label, without = conditional(x_t, t).x0, unconditional(x_t, t).x0
    guided = (1 + weight) * with_label - weight * without
    x0 = guided.clamp(-1, 1)
    now = conditional.schedule.at(t, like=x_t)
    return dl.Prediction(x0=x0, eps=(x_t - now.signal * x0) / now.noise)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    schedule = draw.schedule(T=6)
    for examples, d, first, last in ((2, 1, 2, 5), (6, 6, 2, 4), (6, 8, 3, 3), (6, 8, 1, 6)):
        wanted = dl.GaussianMixture(draw.uniform(0.4, 0.8, 1, d), stds=0.7)
        everything = dl.GaussianMixture(draw.uniform(-0.4, 0, 1, d), stds=1.5)
        x_t, t = draw.uniform(-2.5, 2.5, examples, d), torch.arange(1, examples + 1)
        denoisers = wanted.denoiser(schedule), everything.denoiser(schedule)
        yield *denoisers, x_t, t, draw.number(1.5, 3), first, last


exercise = Exercise(
    title="Guidance for part of the way",
    kind="Implement",
    minutes=20,
    statement=r"""
    Guidance need not act at every time. Write a prediction that

    - is guided with the weight `w` when `first <= t <= last`, and plainly conditional otherwise;
    - has its $\hat{\mathbf{x}}_0$ within $[-1, 1]$ at all times, by clipping as `dl.generate` does;
    - satisfies $\mathbf{x}_t = \sqrt{\bar\alpha_t}\,\hat{\mathbf{x}}_0 +
      \sqrt{1 - \bar\alpha_t}\,\boldsymbol{\epsilon}_\theta$.

    `x_t` has shape `(examples, d)`, and `t` has shape `(examples,)`: each example has its own time.
    `conditional(x_t, t)` and `unconditional(x_t, t)` give predictions with the fields `x0` and
    `eps`, and their schedule is `conditional.schedule`. Return `dl.Prediction(x0=..., eps=...)`,
    both in the shape of `x_t`. Do not call `dl.guided` or `dl.clipped`.
    """,
    hint=r"""
    An `if` cannot treat the examples differently, but a weight for each example can. Then ask in
    which order guiding and clipping keep both of the last two promises.
    """,
    explanation=r"""
    Guidance is off when $w = 0$, so the interval is just a weight for each example: `w` inside and
    0 outside. It needs the shape `(examples, 1)`. With the shape `(examples,)` it would line up
    with the coordinates, and silently so whenever there are as many examples as coordinates.

    Equation (8.7) holds for $\hat{\mathbf{x}}_0$ as it does for the noise, so we guide
    $\hat{\mathbf{x}}_0$ directly. Clipping must come afterwards, since extrapolation leaves the
    range even when both predictions are inside it: 0.8 and 0.2 with $w = 2$ give 2.

    Clipping changes $\hat{\mathbf{x}}_0$, so the guided noise no longer fits it, and we solve for
    the noise again from $\mathbf{x}_t$. The DDIM formula builds the next state from both, and a
    stale noise would put back part of what was clipped away.

    To sample with it, fix the other arguments and wrap it as
    `dl.Denoiser(schedule, lambda x_t, t: guide_between(...))`.
    """,
    solution=guide_between,
    inputs=inputs,
    allowed=[dl.from_target, dl.to_target],
    mistakes=[
        Mistake(
            "weight for scale",
            "Inside the interval this treats w as the scale, so the guidance is too weak by 1.",
            {"weight = w *": "weight = (w - 1) *"},
        ),
        Mistake(
            "unconditional outside",
            "Outside the interval this ignores the label. Switching guidance off should leave the "
            "conditional model.",
            {"w * inside[:, None].to(x_t.dtype)": "(1 + w) * inside[:, None].to(x_t.dtype) - 1"},
        ),
        Mistake(
            "index off by one",
            "The time `last` is not guided here. Both ends belong to the interval.",
            {"t <= last": "t < last"},
        ),
        Mistake(
            "clipped before guiding",
            "This clips the two predictions and then combines them. Extrapolating from two values "
            "in the range can leave it.",
            {
                "conditional(x_t, t).x0, ": "conditional(x_t, t).x0.clamp(-1, 1), ",
                "t).x0\n": "t).x0.clamp(-1, 1)\n",
                "guided.clamp(-1, 1)": "guided",
            },
        ),
        Mistake(
            "stale eps",
            "Your x0 is right, but eps still belongs to the x0 from before clipping. Together "
            "they no longer give back x_t.",
            {"now.signal * x0": "now.signal * guided"},
        ),
        Mistake(
            "not clipped",
            "The guidance is right, but x0 leaves the range of images.",
            {"guided.clamp(-1, 1)": "guided"},
        ),
    ],
)
