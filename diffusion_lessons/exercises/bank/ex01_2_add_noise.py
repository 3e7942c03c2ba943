import torch
from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def add_noise(alpha_bar: Tensor, x0: Tensor, t: Tensor, eps: Tensor) -> Tensor:
    """The noisy images x_t, in the shape of x0. Image i is at time t[i]."""
    ### BEGIN SOLUTION
    kept = alpha_bar[t].reshape(-1, 1, 1, 1)
    return kept.sqrt() * x0 + (1 - kept).sqrt() * eps
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for times, image in [([1, 3], (1, 1, 2)), ([4, 0, 2], (1, 3, 3)), ([2, 4], (3, 2, 4))]:
        x0, eps = draw.normal(2, len(times), *image)
        yield draw.schedule(T=4).alpha_bar, x0, torch.tensor(times), eps


NO_RESHAPE = {".reshape(-1, 1, 1, 1)": ""}
NO_ROOT = {"(1 - kept).sqrt()": "(1 - kept)"}

exercise = Exercise(
    title="A noisy batch",
    kind="Find the bug",
    minutes=10,
    statement=r"""
    `add_noise` should make a training batch by (1.6), with a time of its own for each image. Its
    author tried it on 28 images of $28 \times 28$ pixels. With every time at 0 it returned the
    images, and with every time at $T$ it returned the noise, almost exactly. Yet it has two faults.
    Mend both, and work out why that test saw neither.

    `alpha_bar` is a table of $T + 1$ entries, with $\bar\alpha_t$ at index $t$. `x0` and the
    standard noise `eps` have the shape `(examples, channels, height, width)`, and the integer
    tensor `t` has the shape `(examples,)`. The result has the shape of `x0`.
    """,
    hint=r"""
    Give it data of variance 1 and a time halfway along: what variance comes out? Then try a batch
    of 5 images in place of 28.
    """,
    explanation=r"""
    **The weight of the noise.** It was the variance $1 - \bar\alpha_t$, where (1.6) has the
    standard deviation. A number equals its square root at 0 and at 1, which are the two places
    that the test looked at. In between, data of variance 1 came out with the variance
    $\bar\alpha_t + (1 - \bar\alpha_t)^2$, which dips to $3/4$ at $\bar\alpha_t = 1/2$.

    **The axis of the times.** `alpha_bar[t]` has the shape `(examples,)`, and broadcasting lines
    shapes up from the right. So the 28 times were spread over the 28 *columns* of every image.
    Equal times hide this completely, and it raises no error when the batch is as long as an image
    is wide. Three more axes of length 1 put the times on the first axis.

    A good test avoids coincidences: use times in the middle, a different one for each example, and
    a different length for every axis.
    """,
    solution=add_noise,
    inputs=inputs,
    bug=Mistake("both faults", "", NO_RESHAPE | NO_ROOT),
    mistakes=[
        Mistake(
            "variance for deviation",
            "Each image now has its own time, but the noise is scaled by its variance. If you "
            "multiply eps by a number, what variance does the product have?",
            NO_ROOT,
        ),
        Mistake(
            "wrong broadcasting",
            "The two weights are right, but the times run across the columns of each image, not "
            "across the images. Compare the shapes of kept and x0, starting from the right.",
            NO_RESHAPE,
        ),
        Mistake(
            "one time for the batch",
            "Every image gets the first image's time here. That makes the shapes fit, but image i "
            "should be at time t[i].",
            {"alpha_bar[t]": "alpha_bar[t[0]]"},
        ),
        Mistake(
            "index off by one",
            "This is the state at t - 1. The table starts with the clean data at index 0, so its "
            "indices need no shift.",
            {"alpha_bar[t]": "alpha_bar[t - 1]"},
        ),
        Mistake(
            "weights add to 1",
            "These two weights add up to 1, as in an average. For independent terms it is the "
            "variances that add, so data of variance 1 comes out with less.",
            NO_ROOT | {"kept.sqrt()": "kept"},
        ),
    ],
)
