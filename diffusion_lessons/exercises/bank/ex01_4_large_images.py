import torch

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def measure_pooled_snr(alpha_bar: float, k: int) -> float:
    """Enlarge random images, add noise, average the blocks, and measure the ratio that is left."""
    small = torch.randn(500, 1, 8, 8)
    large = small.repeat_interleave(k, dim=2).repeat_interleave(k, dim=3)
    noisy = alpha_bar**0.5 * large + (1 - alpha_bar) ** 0.5 * torch.randn_like(large)
    pooled = torch.nn.functional.avg_pool2d(noisy, k)
    signal = alpha_bar**0.5 * small
    return float(signal.var() / (pooled - signal).var())


def after_pooling(alpha_bar: float, k: int) -> tuple[float, float]:
    """(a) The ratio after averaging, and (b) the alpha_bar that makes up for the enlargement."""
    ### BEGIN SOLUTION
    snr = alpha_bar / (1 - alpha_bar)
    gain = k**2
    needed_snr = snr / gain
    return gain * snr, needed_snr / (1 + needed_snr)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for k in (3, 2, 8):
        yield draw.number(0.2, 0.8), k


exercise = Exercise(
    title="Noise on a large image",
    kind="Predict then run",
    minutes=15,
    statement=r"""
    Take an image whose pixels have variance 1, and enlarge it by repeating each pixel in a block
    of $k \times k$. Add noise to the large image by (1.6), at the level $\bar\alpha$. Then average
    each block, to return to the original size.

    (a) Predict the signal-to-noise ratio of the result.

    (b) Noising the small image directly would have given the ratio
    $\bar\alpha / (1 - \bar\alpha)$. At what level $\bar\alpha'$ must you noise the large image so
    that its block averages have that same ratio?

    Write `after_pooling(alpha_bar, k)`, which takes a float and an integer and returns your two
    predictions as numbers. Only then run the experiment, `measure_pooled_snr(0.5, 4)`, and run it
    again with your $\bar\alpha'$. What does this suggest about schedules for large images?
    """,
    hint="Within one block, which part of the pixels is shared, and which part is independent?",
    explanation=r"""
    (a) The $k^2$ pixels of a block hold the same signal, so averaging leaves it as it is. Their
    noises are independent, so the average has the variance $(1 - \bar\alpha) / k^2$. The ratio is
    $k^2\,\bar\alpha / (1 - \bar\alpha)$. At $\bar\alpha = 0.5$ and $k = 4$ it is 16, where a single
    pixel has 1.

    (b) The large image must start with a ratio that is $k^2$ times smaller. Turning that ratio
    back into a level gives

    $$ \bar\alpha' = \frac{\bar\alpha}{\bar\alpha + k^2 (1 - \bar\alpha)}, $$

    which is $1/17$ in the experiment.

    So the same schedule hides much less of a large image. Under the cosine schedule with
    $T = 1000$, a pixel's ratio first falls below 1 at $t = 497$, but that of a $4 \times 4$ block
    only at $t = 843$. Neighbouring pixels of real images are nearly equal too, so the broad shapes
    of a large image are lost only in the last steps, and a model gets little practice at making
    them. The remedy is (b) at every time: lower the whole curve of $\log \mathrm{SNR}$ by
    $2 \log k$.
    """,
    solution=after_pooling,
    inputs=inputs,
    given=[measure_pooled_snr],
    mistakes=[
        Mistake(
            "averaging changes nothing",
            "This leaves the ratio as it was. But each pixel of a block got its own noise: what "
            "happens to independent noises when you average them?",
            {"k**2": "1"},
        ),
        Mistake(
            "side for area",
            "This improves the ratio k times. Count the pixels in a block, and remember that the "
            "ratio compares variances, not standard deviations.",
            {"k**2": "k"},
        ),
        Mistake(
            "variance of an average",
            "This divides the noise's variance by the square of the number of pixels. The factor "
            "in front of the sum does that, but the sum has a variance of its own.",
            {"k**2": "k**4"},
        ),
        Mistake(
            "scaled alpha_bar",
            "(a) is right. In (b) you scaled alpha_bar itself, but that changes the noise's "
            "variance too. Set up the equation for the ratio, and solve it.",
            {"needed_snr / (1 + needed_snr)": "alpha_bar / gain"},
        ),
        Mistake(
            "shift in the wrong direction",
            "(a) is right. (b) is the level that the block averages seem to have. You need the "
            "level that cancels this gain: does the large image need more noise, or less?",
            {"snr / gain": "snr * gain"},
        ),
        Mistake(
            "SNR for alpha_bar",
            "(a) is right, and (b) is the ratio that the large image needs. Now turn that ratio "
            "into an alpha_bar.",
            {"needed_snr / (1 + needed_snr)": "needed_snr"},
        ),
    ],
)
