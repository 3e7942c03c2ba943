from collections.abc import Callable

import torch
from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def guide_in_one_call(
    network: Callable[[Tensor, Tensor], Tensor],
    x_t: Tensor,
    labels: Tensor,
    null_label: int,
    w: float,
) -> Tensor:
    """The guided prediction of the noise, in the shape of x_t."""
    ### BEGIN SOLUTION
    blank = torch.full_like(labels, null_label)
    both = network(torch.cat([x_t, x_t]), torch.cat([blank, labels]))
    eps_null, eps_c = both.chunk(2)
    return eps_c + w * (eps_c - eps_null)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    embeddings = draw.normal(4, 2)

    def network(x_t: Tensor, labels: Tensor) -> Tensor:
        return x_t.sin() + embeddings.to(x_t)[labels] * (2 + x_t.cos())

    for examples, w in ((1, draw.number(2, 4)), (3, 0.0), (4, draw.number(0.3, 0.8))):
        labels = (draw.integer(0, 2) + torch.arange(examples)) % 3
        yield network, draw.normal(examples, 2), labels, 3, w


exercise = Exercise(
    title="Both predictions in one batch",
    kind="Find the bug",
    minutes=10,
    statement=r"""
    To save time, real samplers get both predictions of (8.7) from one call of the network, on a
    batch of twice the size. Here `network(x_t, labels)` predicts the noise at a fixed time, `x_t`
    has shape `(examples, d)`, `labels` has shape `(examples,)`, and `w` is the guidance weight.

    The network is well trained. Yet with this function, the samples at $w = 0$ are good pictures of
    random classes, and at $w = 3$ they are anything but the class that was asked for. Mend it.
    """,
    hint="""
    Try it on a pretend network whose output you can read at a glance, such as
    `lambda x_t, labels: labels[:, None] + 0 * x_t`, with $w = 0$.
    """,
    explanation=r"""
    The batch was packed with the null labels first, and unpacked as if they came second. So the
    function returned $(1 + w)\,\boldsymbol{\epsilon}_\varnothing - w\,\boldsymbol{\epsilon}_c$. At
    $w = 0$ that is the unconditional model, hence the random classes. In general it is (8.6) with
    the scale $\gamma = -w$, which climbs *down* the classifier's log-probability. Change the order
    in either line, but not in both.

    The last line was innocent: it is (8.7) with the terms collected differently. Changing the sign
    of $w$ there is a tempting repair, since it does steer towards the class. But it leaves
    $\gamma = w$, so every weight is too weak by 1. Both halves have the same shape, so nothing
    raises an error. The test that catches all of this is that $w = 0$ must return
    `network(x_t, labels)`.
    """,
    solution=guide_in_one_call,
    inputs=inputs,
    bug=Mistake("predictions swapped", "", {"eps_null, eps_c = ": "eps_c, eps_null = "}),
    mistakes=[
        Mistake(
            "weight for scale",
            "This steers the right way, but treats w as the scale. At w=0 it still ignores the "
            "labels, so the first symptom remains.",
            {"eps_c + w *": "eps_null + w *"},
        ),
        Mistake(
            "scale for weight",
            "The labels now count, but the guidance is stronger by 1 than asked. At w=0 there "
            "should be none.",
            {"+ w *": "+ (1 + w) *"},
        ),
        Mistake(
            "interpolation",
            "This is right at w=0, but a larger w moves it towards the unconditional prediction. "
            "Guidance moves away from that.",
            {"eps_c + w *": "eps_c - w *"},
        ),
        Mistake(
            "class 0 for null",
            "This guides away from class 0, which is a real class. The network was taught another "
            "label for 'no condition'.",
            {"full_like(labels, null_label)": "zeros_like(labels)"},
        ),
        Mistake(
            "no unconditional half",
            "This is the conditional prediction for every w. Does one half of the batch still get "
            "the null label?",
            {"[blank, labels]": "[labels, labels]"},
        ),
    ],
)
