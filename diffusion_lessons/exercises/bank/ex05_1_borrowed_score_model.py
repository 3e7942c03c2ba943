from collections.abc import Callable

from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def predictions_from_score(
    their_score: Callable[[Tensor, float], Tensor], alpha_bar: float, x_t: Tensor
) -> tuple[Tensor, Tensor]:
    """The predicted data and the predicted noise for x_t, in that order."""
    ### BEGIN SOLUTION
    sigma = ((1 - alpha_bar) / alpha_bar) ** 0.5
    y = x_t / alpha_bar**0.5
    score = their_score(y, sigma)
    return y + sigma**2 * score, -sigma * score
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    def their_score(y: Tensor, sigma: float) -> Tensor:
        return (0.5 - y) / (0.25 + sigma**2)

    yield their_score, draw.number(0.1, 0.35), draw.normal(1, 1)
    yield their_score, draw.number(0.65, 0.9), draw.normal(3, 2)
    yield their_score, 0.02, draw.normal(2, 1, 2, 2)


exercise = Exercise(
    title="Borrowing a score-based model",
    kind="Derive",
    minutes=10,
    statement=r"""
    You are given a score-based model that adds noise without shrinking the data:
    `their_score(y, sigma)` returns the score of the density of
    $\mathbf{y} = \mathbf{x}_0 + \sigma \boldsymbol{\epsilon}$ at the points `y`. Our states are
    $\mathbf{x}_t = \sqrt{\bar\alpha_t}\mathbf{x}_0 + \sqrt{1 - \bar\alpha_t}\boldsymbol{\epsilon}$.

    Turn it into one of our denoisers. Write `predictions_from_score`, which takes a number
    `alpha_bar` and a batch `x_t`, and returns $\mathbb{E}[\mathbf{x}_0 \mid \mathbf{x}_t]$ and
    $\mathbb{E}[\boldsymbol{\epsilon} \mid \mathbf{x}_t]$ as a pair, each shaped like `x_t`. One
    call of `their_score` is enough.
    """,
    hint=r"""
    Rescale $\mathbf{x}_t$ until it has the form of $\mathbf{y}$, and read off $\sigma$. Rescaling
    loses no information, so a mean given the one is also the mean given the other.
    """,
    explanation=r"""
    Dividing our state by $\sqrt{\bar\alpha_t}$ puts it in their form, with the same data and the
    same noise:

    $$
    \mathbf{y} = \frac{\mathbf{x}_t}{\sqrt{\bar\alpha_t}}
    = \mathbf{x}_0 + \sigma \boldsymbol{\epsilon}, \qquad
    \sigma = \sqrt{\frac{1 - \bar\alpha_t}{\bar\alpha_t}}.
    $$

    Write $\mathbf{s}$ for their score at this $\mathbf{y}$ and $\sigma$. Tweedie's formula, in the
    form (5.7), gives $\mathbb{E}[\mathbf{x}_0 \mid \mathbf{y}] = \mathbf{y} + \sigma^2 \mathbf{s}$.
    The noise is $(\mathbf{y} - \mathbf{x}_0) / \sigma$, so its mean is $-\sigma \mathbf{s}$.

    You can also go through our score, which by the chain rule is
    $\mathbf{s} / \sqrt{\bar\alpha_t}$, and then use (5.2) and (5.6). That route has a trap, since a
    score changes when its variable is rescaled. The data and the noise do not, which makes them the
    safer things to carry from one convention to another.
    """,
    solution=predictions_from_score,
    inputs=inputs,
    mistakes=[
        Mistake(
            "input not rescaled",
            "Their model is given x_t itself, in which the data is shrunk. It has only ever seen "
            "data at full size.",
            {"their_score(y,": "their_score(x_t,"},
        ),
        Mistake(
            "noise level not rescaled",
            "This takes sigma to be sqrt(1 - alpha_bar). Rescaling x_t rescales its noise too.",
            {"((1 - alpha_bar) / alpha_bar)": "(1 - alpha_bar)"},
        ),
        Mistake(
            "variance for deviation",
            "Their model is given the variance of the noise, where it expects sigma.",
            {"(y, sigma)": "(y, sigma**2)"},
        ),
        Mistake(
            "chain rule left out",
            "Their model gets the right input, but its output is used as the score of q_t. It is "
            "a gradient with respect to y, and ours is one with respect to x_t.",
            {"their_score(y, sigma)": "their_score(y, sigma) * alpha_bar**0.5"},
        ),
        Mistake(
            "sign of the score",
            "The data is right and the noise has the wrong sign. The score points back towards "
            "the data. Which way did the noise push?",
            {"-sigma * score": "sigma * score"},
        ),
        Mistake(
            "deviation for variance",
            "The noise is right, but Tweedie's step has the wrong length: compare (5.7).",
            {"sigma**2 * score": "sigma * score"},
        ),
    ],
)
