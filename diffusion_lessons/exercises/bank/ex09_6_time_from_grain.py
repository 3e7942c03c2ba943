from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def alpha_bar_from_grain(x_t: Tensor, clean_grain: float) -> Tensor:
    """An estimate of alpha_bar for each image: shape (examples,)."""
    ### BEGIN SOLUTION
    differences = x_t[..., 1:] - x_t[..., :-1]
    grain = differences.square().mean(dim=(1, 2, 3))
    estimate = (2 - grain) / (2 - clean_grain)
    return estimate.clamp(0, 1)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    yield draw.uniform(0.7, 0.9, 1, 1, 2, 3).cumsum(dim=3), draw.number(0.1, 0.3)
    for shape in ((1, 6, 6), (3, 4, 7)):
        # From flat to rougher than noise, so that the estimate passes both ends of its range.
        x_t = draw.normal(5, *shape)
        for image, strength in zip(x_t, (0.02, 0.45, 0.6, 0.75, 3), strict=True):
            image *= strength
        yield x_t, draw.number(0.1, 0.3)


exercise = Exercise(
    title="Reading the time from the grain",
    kind="Implement",
    minutes=30,
    statement=r"""
    A network that is not told the time still denoises fairly well. Can it read the time from the
    image? Call an image's *grain* the mean squared difference between horizontally adjacent pixels,
    over all rows and channels. A row of $W$ pixels has $W - 1$ such pairs.

    Clean images have an average grain $D < 2$. Derive the expected grain of $\mathbf{x}_t$ in terms
    of $D$ and $\bar\alpha_t$, and solve for $\bar\alpha_t$. Put each image's own grain into that
    formula, and clip the estimate to $[0, 1]$. `x_t` has shape
    `(examples, channels, height, width)`, and the float `clean_grain` is $D$. Return one estimate
    for each image.

    Then measure $D$ on `dl.from_pixels(dl.load_images().images)`, add noise to those images, and
    plot your estimates against the truth. Where do they say least about the log-SNR?
    """,
    hint=r"""
    Write the difference of two neighbouring pixels of $\mathbf{x}_t$ by the forward formula, and
    square it. Each of the two pixels has its own noise.
    """,
    explanation=r"""
    Write $\Delta$ for the difference between two neighbours. Then
    $\Delta x_t = \sqrt{\bar\alpha_t}\,\Delta x_0 + \sqrt{1 - \bar\alpha_t}\,\Delta\epsilon$. The
    difference of two independent noises has mean 0 and variance 2, and is independent of the image,
    so the cross term of the square averages to zero. The expected grain $G$ is

    $$
    G = \bar\alpha_t D + 2\,(1 - \bar\alpha_t) , \qquad \text{so} \qquad
    \bar\alpha_t = \frac{2 - G}{2 - D} .
    $$

    This works because pictures are smooth and noise is not: the bundled images have $D = 0.16$, far
    from 2. At $\bar\alpha_t = 0.5$, the estimates have a standard deviation of about 0.04.

    It fails at both ends, where the log-SNR depends on just how near $\bar\alpha_t$ is to 0 or 1.
    At high noise, the luck of the draw moves the estimate by about 0.07 before clipping, so
    $\bar\alpha_t = 0.01$ and $0.0001$ look alike, although their log-SNRs are 4.6 apart. At low
    noise, one garment's own grain differs from another's, which moves the estimate by about 0.045,
    so a patterned shirt passes for a noisy plain one. A network can use better clues, such as the
    black background. But it must spend layers on finding them, while the time input is exact.
    """,
    solution=alpha_bar_from_grain,
    inputs=inputs,
    mistakes=[
        Mistake(
            "one noise for two",
            "This gives pure noise a grain of 1. A difference of two pixels holds two independent "
            "noises.",
            {"(2 - grain) / (2 - clean_grain)": "(1 - grain) / (1 - clean_grain)"},
        ),
        Mistake(
            "signal not faded",
            "This lets the picture keep its full grain at every time. The forward process also "
            "shrinks the picture.",
            {"(2 - grain) / (2 - clean_grain)": "1 - (grain - clean_grain) / 2"},
        ),
        Mistake(
            "noise share for signal share",
            "This estimates 1 - alpha_bar. A smooth image should give a value near 1.",
            {"(2 - grain) / ": "(grain - clean_grain) / "},
        ),
        Mistake(
            "vertical neighbours",
            "These are differences between rows. Horizontal neighbours lie along the last axis.",
            {"x_t[..., 1:] - x_t[..., :-1]": "x_t.diff(dim=2)"},
        ),
        Mistake(
            "rows wrap round",
            "This also pairs the last pixel of each row with the first, as roll does. They are not "
            "neighbours.",
            {"x_t[..., 1:] - x_t[..., :-1]": "x_t - x_t.roll(1, dims=3)"},
        ),
        Mistake(
            "not clipped",
            "The formula is right, but a very smooth or very rough image gets a value that no "
            "alpha_bar can have.",
            {".clamp(0, 1)": ""},
        ),
    ],
)
