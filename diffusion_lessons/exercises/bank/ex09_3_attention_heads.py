import math

from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def attend_with_heads(query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
    """What each position reads. The tensors and the result have shape (positions, channels)."""
    ### BEGIN SOLUTION
    positions, channels = query.shape
    width = channels // heads
    q, k, v = (x.reshape(positions, heads, width).transpose(0, 1) for x in (query, key, value))
    weights = (q @ k.mT / math.sqrt(width)).softmax(dim=-1)
    read = weights @ v
    return read.transpose(0, 1).reshape(positions, channels)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for positions, channels, heads in ((2, 2, 2), (3, 4, 1), (5, 6, 2), (4, 12, 3)):
        yield *draw.normal(3, positions, channels), heads


SPLIT = {"(positions, heads, width).transpose(0, 1)": "(heads, positions, width)"}
JOIN = {"read.transpose(0, 1)": "read"}

exercise = Exercise(
    title="Two heads, scrambled",
    kind="Find the bug",
    minutes=15,
    statement=r"""
    This function should run (9.2) once for each attention head. `query`, `key` and `value` have
    shape `(positions, channels)`. Each head owns `width = channels // heads` neighbouring channels,
    the first head the first of them, and divides its dot products by the root of `width`. The
    heads' results are laid side by side in the same order.

    The function returns the right shape, and with one head it is correct. With two, a network that
    uses it still trains, but no position can read from the far half of the image. Mend it.
    """,
    hint="""
    Make a small tensor whose entries you can recognise, such as
    `torch.arange(8).reshape(4, 2)`. Split it as the function does, and see what the first head
    gets.
    """,
    explanation=r"""
    `reshape` never reorders numbers. It reads them row by row and cuts the sequence in new places.
    So `reshape(heads, positions, width)` gave the first of two heads *all* the channels of the
    first half of the positions, each position cut in two. The second head got the other half, and
    nothing passed between the halves.

    To give each head its channels at every position, cut the channel axis where it stands, into
    `(positions, heads, width)`, and then swap the axes with `transpose`. The last line had the same
    fault, and must undo these two moves in the opposite order. The two faults together put each
    number back where it came from, which is why the output looked plausible.

    A check of shapes cannot find this, but a symmetry can. Attention treats all positions alike,
    so shuffling the rows of the three inputs in the same way must shuffle the rows of the result
    and change nothing else. The faulty function fails that test.
    """,
    solution=attend_with_heads,
    inputs=inputs,
    bug=Mistake("reshape for transpose", "", SPLIT | JOIN),
    mistakes=[
        Mistake(
            "heads joined wrongly",
            "Each head now reads the right numbers, but the results land at the wrong positions. "
            "Putting the heads together must undo each move that took them apart.",
            JOIN,
        ),
        Mistake(
            "heads split wrongly",
            "The heads are put together correctly, but they get the wrong numbers to begin with. "
            "Print what the first head receives.",
            SPLIT,
        ),
        Mistake(
            "channels dealt in turn",
            "This deals the channels to the heads in turn, like cards. Each head should own a "
            "block of neighbouring channels.",
            {
                "heads, width).transpose(0, 1)": "width, heads).permute(2, 0, 1)",
                "read.transpose(0, 1)": "read.permute(1, 2, 0)",
            },
        ),
        Mistake(
            "scaled by all channels",
            "The heads are right, but the scale counts all the channels. How many products does "
            "one head's dot product add up?",
            {"math.sqrt(width)": "math.sqrt(channels)"},
        ),
        Mistake(
            "softmax over queries",
            "These weights add up to 1 over the positions that read. Each reader needs weights "
            "that add up to 1 over the positions that it reads from.",
            {"dim=-1": "dim=-2"},
        ),
    ],
)
