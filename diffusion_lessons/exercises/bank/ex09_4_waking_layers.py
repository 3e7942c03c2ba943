import torch
from torch import nn
from torch.nn.functional import silu

from diffusion_lessons.exercises import Exercise, Mistake


def measure_waking() -> dict[str, int]:
    """The experiment. Read it now, and call it once you have made your prediction."""
    names = ("head", "stem", "second", "first", "time")
    layers = [nn.Linear(8, 8) for _ in names]
    head, stem, second, first, time = layers
    for parameter in [*second.parameters(), *head.parameters()]:
        nn.init.zeros_(parameter)

    optimiser = torch.optim.SGD(nn.ModuleList(layers).parameters(), lr=0.5)
    woke = dict.fromkeys(names, 0)
    for step in range(1, 7):
        x, embedding, target = torch.randn(3, 32, 8)
        y = stem(x)
        output = head(y + second(silu(first(silu(y)) + time(embedding))))
        optimiser.zero_grad()
        (output - target).square().mean().backward()
        for name, layer in zip(names, layers, strict=True):
            gradient = layer.weight.grad
            if gradient is not None and gradient.any() and not woke[name]:
                woke[name] = step
        optimiser.step()
    return woke


def waking_steps() -> tuple[int, int, int, int, int]:
    """Your prediction for head, stem, second, first and time, in that order."""
    ### BEGIN SOLUTION
    return 1, 2, 2, 3, 3
    ### END SOLUTION


exercise = Exercise(
    title="The layers wake in turn",
    kind="Predict then run",
    minutes=15,
    statement=r"""
    Here is a U-Net reduced to five linear layers: a stem, one residual block with a shift for the
    time, and a head.

    ```python
    y = stem(x)
    output = head(y + second(silu(first(silu(y)) + time(embedding))))
    ```

    The weights and biases of `second` and `head` start at zero, and the others at random. We train
    by plain gradient descent on a squared error. For each layer, predict the first step, counted
    from 1, in which its weights get a gradient that is not exactly zero; answer 0 for never. Return
    the five numbers for `head`, `stem`, `second`, `first` and `time`. Then call `measure_waking()`.
    """,
    hint="""
    A linear layer uses its *input* to find the gradient of its own weights, and its *weights* to
    pass a gradient back. Trace every path from the loss to each layer.
    """,
    explanation=r"""
    For a layer $W \mathbf{u} + \mathbf{b}$ with the gradient $\mathbf{g}$ at its output, the
    weights get $\mathbf{g}\,\mathbf{u}^\top$ and the input gets $W^\top \mathbf{g}$. So zero
    weights can learn, but pass nothing back.

    - **Step 1.** `head` has an input and an error, so it learns. It blocks everything else.
    - **Step 2.** `head` has moved, and a gradient reaches the sum. From there it goes to `second`,
      and along the residual path `y` straight to `stem`. `second`, still zero, blocks the rest.
    - **Step 3.** `second` has moved, and the gradient reaches `first` and `time` together.

    The answer is $(1, 2, 2, 3, 3)$. A layer waits one step for each zeroed layer on its *best* path
    to the loss. A real U-Net has many blocks, but residual paths lead round them all, so it wakes
    just as fast.

    Why not start everything in the block at zero? Then the input of `second` would be
    $\operatorname{silu}(0) = 0$, so its weights would get no gradient, and would pass none back.
    Only its bias would ever learn.
    """,
    solution=waking_steps,
    given=[measure_waking],
    mistakes=[
        Mistake(
            "zero layers pass gradients",
            "This has every layer learning at once. What does a layer with zero weights pass back "
            "to its input?",
            "return 1, 1, 1, 1, 1",
        ),
        Mistake(
            "zero layers never learn",
            "This has the network stuck for ever. The gradient of a layer's weights does not "
            "depend on those weights being non-zero.",
            "return 0, 0, 0, 0, 0",
        ),
        Mistake(
            "residual path missed",
            "Here the stem waits for the block. Look for a path from the stem to the head that "
            "goes round it.",
            "return 1, 3, 2, 3, 3",
        ),
        Mistake(
            "one layer a step",
            "Here the gradient gets one layer further in each step. A layer with random weights "
            "passes it on at once, and so does a sum.",
            "return 1, 4, 2, 3, 3",
        ),
        Mistake(
            "second zero layer missed",
            "Here everything wakes as soon as the head has moved. Has the other zeroed layer moved "
            "by then?",
            "return 1, 2, 2, 2, 2",
        ),
    ],
)
