from collections.abc import Callable

import torch
from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def log_ratio_from_score(
    score: Callable[[Tensor], Tensor], a: Tensor, b: Tensor, moves: int
) -> Tensor:
    """An estimate of log p(b) - log p(a), from the score of p alone."""
    ### BEGIN SOLUTION
    move = (b - a) / moves
    middles = a + (torch.arange(moves)[:, None] + 0.5) * move
    return (score(middles) * move).sum()
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for d, moves in ((1, 2), (2, 1), (3, 3), (2, 20)):
        score = dl.GaussianMixture(draw.normal(2, d), stds=[0.6, 1.0]).score
        yield score, draw.uniform(-2, -0.5, d), draw.uniform(0.5, 2, d), moves


exercise = Exercise(
    title="Crossing the valley",
    kind="Implement",
    minutes=20,
    statement=r"""
    Near separated modes the score does not show their weights. It does hold them, if you cross the
    valley. Write `log_ratio_from_score`, which estimates $\log p(\mathbf{b}) - \log p(\mathbf{a})$
    from the score alone. Cut the straight line from $\mathbf{a}$ to $\mathbf{b}$ into `moves` equal
    moves, and estimate the change in $\log p$ over each from the score at the *middle* of that
    move. `a` and `b` have shape (coordinates,). `score` takes a batch of shape
    (points, coordinates) and returns the same shape. Return one number.

    Once it passes, try two things with 1,000 moves, and say first what you expect.

    1. Go from $-1.5$ to $1.5$ with the `score` of
       `dl.GaussianMixture([[-1.5], [1.5]], stds=0.2, weights=[0.2, 0.8])`.
    2. Add up the three sides of the triangle from $(0, 0)$ to $(1, 0)$ to $(0, 1)$ and back, for
       the field that has the vector $(-x_2, x_1)$ at the point $(x_1, x_2)$. A network could output
       this field. Is it the score of any density?
    """,
    hint=r"""
    To first order, how much does a function change over a short move, given its gradient? Test
    yourself on `lambda x: -x`, the score of a standard Gaussian, for which even one move is exact.
    """,
    explanation=r"""
    Over a short move $\boldsymbol{\delta}$, a function changes by about the dot product of its
    gradient with $\boldsymbol{\delta}$. The changes along the line add up to the whole, so with $n$
    moves of $\boldsymbol{\delta} = (\mathbf{b} - \mathbf{a}) / n$,

    $$
    \log p(\mathbf{b}) - \log p(\mathbf{a}) \approx \sum_{i=0}^{n-1}
    \nabla \log p\big(\mathbf{a} + (i + \tfrac12)\,\boldsymbol{\delta}\big)
    \cdot \boldsymbol{\delta}.
    $$

    All the middles go through `score` as one batch. The normalising constant is never needed, since
    it cancels in the ratio.

    1. The result is $1.386 = \log 4$, the log of the ratio of the weights. It is the small
       difference between a descent of about 27 nats and a climb of about 28, and it is settled by
       exactly where, deep in the valley, the score changes sign. A network has seen almost no data
       there, which is why it cannot be trusted with the weights at low noise.
    2. The sides give 0, 1 and 0. For a true score any closed path gives 0, since $\log p$ must
       return to the value that it started with. So this field is not the score of any density.
       Nothing in the loss forces a network's field to pass this test exactly: it passes only as far
       as it is close to the true score.
    """,
    solution=log_ratio_from_score,
    inputs=inputs,
    forbidden=[dl.GaussianMixture.log_prob],
    mistakes=[
        Mistake(
            "score at the start of each move",
            "This takes the score where each move starts. That converges too, but more slowly. "
            "Take it halfway along the move.",
            {"+ 0.5": "+ 0"},
        ),
        Mistake(
            "score at the end of each move",
            "This takes the score where each move ends. Take it halfway along the move.",
            {"+ 0.5": "+ 1"},
        ),
        Mistake(
            "points spread from end to end",
            "These points run from a to b, both included. The middles of the moves start half a "
            "move after a, and stop half a move before b.",
            {"(torch.arange(moves)[:, None] + 0.5)": "torch.linspace(0, moves, moves)[:, None]"},
        ),
        Mistake(
            "whole line for one move",
            "Each score is multiplied by the whole of b - a, so the result grows with the number "
            "of moves. Each one speaks for its own move only.",
            {"score(middles) * move": "score(middles) * (b - a)"},
        ),
        Mistake(
            "length for dot product",
            "This multiplies the score by the length of the move. Direction matters: only the "
            "part of the score that lies along the move changes log p.",
            {"score(middles) * move": "score(middles) * move.norm()"},
        ),
        Mistake(
            "mean for sum",
            "This averages over the coordinates, so it is right only in one dimension. A dot "
            "product adds them up.",
            {".sum()": ".mean(dim=1).sum()"},
        ),
    ],
)
