import math

from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def bits_with_error(nats: Tensor, image_shape: tuple[int, int, int]) -> tuple[Tensor, Tensor]:
    """The mean bound in bits per dimension, and its standard error."""
    ### BEGIN SOLUTION
    d = math.prod(image_shape)
    bits = nats / (d * math.log(2))
    return bits.mean(), bits.std() / math.sqrt(len(bits))
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    yield draw.uniform(600, 1200, 2).cumsum(dim=0), (1, 28, 28)
    yield draw.uniform(5000, 9000, 5), (3, 32, 32)
    yield draw.uniform(20, 90, 12), (3, 2, 5)


exercise = Exercise(
    title="From nats to bits per dimension",
    kind="Derive",
    minutes=10,
    statement=r"""
    A model's bound $L$ is 1,800 nats for one grey image of $28 \times 28$ pixels. How many bits
    per dimension is that, and how many bytes for the whole image?

    Now let the tensor `nats` hold $L$ for each of $N \ge 2$ test images, whose `image_shape` is
    `(channels, height, width)`. Return the mean bound in bits per dimension, and the standard error
    of that mean in the same unit. Use the standard deviation that divides by $N - 1$, as
    `torch.std` does.
    """,
    hint=r"""
    A fair coin costs 1 bit. How many nats is that? And how many values does a colour image hold?
    """,
    explanation=r"""
    One bit is $\log 2 = 0.693$ nats, so 1,800 nats are 2,597 bits, which fit in 325 bytes. The
    image has $d = 784$ values, so that is 3.31 bits per dimension, against 8 for the raw file of
    784 bytes. In a colour image each channel counts, so $d$ is three times the number of pixels.

    Convert each image's bound first, and the mean and its error come out in the right unit. The
    standard deviation says how much the *images* differ, and does not shrink as you test more of
    them. The standard error is that divided by $\sqrt{N}$, and says how well you know their *mean*.
    Precision is dear: if 100 images give an error of 0.1, then 0.01 takes 10,000.
    """,
    solution=bits_with_error,
    inputs=inputs,
    mistakes=[
        Mistake(
            "nats for bits",
            "These are nats per dimension. A bit is a smaller unit, so there should be more.",
            {"(d * math.log(2))": "d"},
        ),
        Mistake(
            "converted the wrong way",
            "The factor between nats and bits is upside down. A fair coin costs 0.693 nats, and "
            "should come out as 1 bit.",
            {"(d * math.log(2))": "d * math.log(2)"},
        ),
        Mistake(
            "channels left out",
            "These are bits per pixel, which is right only for grey images. A dimension is one "
            "8-bit value.",
            {"math.prod(image_shape)": "math.prod(image_shape[1:])"},
        ),
        Mistake(
            "deviation for standard error",
            "The second number is the spread between images. The error of their mean shrinks as "
            "there are more of them.",
            {" / math.sqrt(len(bits))": ""},
        ),
        Mistake(
            "no root of the count",
            "The error falls like 1/N here. It is the variance of a mean that does so.",
            {"math.sqrt(len(bits))": "len(bits)"},
        ),
        Mistake(
            "error left in nats",
            "The mean is right, but its error is still in nats per image.",
            {"bits.std()": "nats.std()"},
        ),
    ],
)
