from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def receptive_width(layers: list[tuple[int, int]]) -> int:
    """How many input pixels wide the receptive field of one output position is."""
    ### BEGIN SOLUTION
    width = 1
    for kernel_size, stride in reversed(layers):
        width = kernel_size + (width - 1) * stride
    return width
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    yield ([(draw.integer(2, 4), 2), (draw.integer(5, 7), 1)],)
    for strides in ((2,), (1, 1, 1), (2, 1, 3, 1), (1, 2, 1, 2, 2)):
        yield ([(draw.integer(3, 5), stride) for stride in strides],)


exercise = Exercise(
    title="How far does it see?",
    kind="Implement",
    minutes=10,
    statement=r"""
    An image passes through convolutions with these pairs of kernel size and stride, in this order:
    (4, 2), (3, 1), (3, 1), (3, 2), (3, 1), (3, 1). Find by hand the width of the receptive field
    of one output position, far from the border. Then return that width for any list `layers` of
    `(kernel_size, stride)` pairs, given in the order in which the image meets them. No stride
    exceeds its kernel size.

    You may add one more (3, 1) layer, at the start or at the end. Where does it widen the field
    more?
    """,
    hint="Equation (9.1) turns a width at a layer's output into a width at its input.",
    explanation=r"""
    We know the width at the output, which is 1, so we walk backwards with (9.1). The last two
    layers give 3 and then 5. The (3, 2) layer gives $3 + 4 \times 2 = 11$, the next two give 13 and
    15, and the first gives $4 + 14 \times 2 = 32$.

    Another (3, 1) layer at the start makes that 34, and at the end 40. A layer adds its kernel size
    less 1, times the product of all the strides before it, because that product is the distance in
    pixels between the positions that it reads. On the coarse grid the same layer thus adds four
    times as much, and has a sixteenth as many positions to compute. That is why a U-Net goes down.
    """,
    solution=receptive_width,
    inputs=inputs,
    mistakes=[
        Mistake(
            "layers in the wrong order",
            "This applies (9.1) from the first layer to the last. The formula goes from a layer's "
            "output to its input, so which layer must come first?",
            {"reversed(layers)": "layers"},
        ),
        Mistake(
            "strides ignored",
            "This is right only if every stride is 1. After a stride of 2, neighbouring positions "
            "lie two pixels apart.",
            {" * stride": ""},
        ),
        Mistake(
            "index off by one",
            "This moves the window on once for every output. The first output needs no move: try "
            "a single layer.",
            {"(width - 1)": "width"},
        ),
        Mistake(
            "own stride counted",
            "Here a layer's stride also spreads out its own window. A stride separates one window "
            "from the next: try a single layer.",
            {"kernel_size + (width - 1) * stride": "1 + (kernel_size + width - 2) * stride"},
        ),
    ],
)
