from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def two_point_reversal(snr_s: Tensor, snr_t: Tensor, x_t: Tensor) -> tuple[Tensor, Tensor]:
    """Two numbers: the weight of the bell for x0 = +1, and the separation of the two bells."""
    ### BEGIN SOLUTION
    alpha_bar = snr_t / (1 + snr_t)
    log_odds = 2 * alpha_bar.sqrt() * x_t / (1 - alpha_bar)
    separation = 2 * (snr_s - snr_t).sqrt()
    return log_odds.sigmoid(), separation
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for low, high in [(0.3, 0.8), (-0.8, -0.3), (0, 0), (1, 1.5)]:
        yield draw.uniform(1.5, 6), draw.uniform(0.2, 1), draw.uniform(low, high)


exercise = Exercise(
    title="When a step back has two peaks",
    kind="Derive",
    minutes=35,
    statement=r"""
    Let the data be $-1$ or $+1$ with equal probability. By Theorem 2.3, for $0 < s < t$ the true
    reversal $q(x_s \mid x_t)$ is a mixture of two Gaussian bells of equal width.

    (a) Find the weight of the bell that belongs to $x_0 = +1$.

    (b) Find their *separation*: the distance between the two means, divided by the standard
    deviation of one bell. It simplifies to a short expression in $\mathrm{SNR}(s)$ and
    $\mathrm{SNR}(t)$, where $\mathrm{SNR}(t) = \bar\alpha_t / (1 - \bar\alpha_t)$.

    Write `two_point_reversal(snr_s, snr_t, x_t)`, which returns these two numbers. Each argument is
    a tensor that holds one number.

    Now let $x_t = 0$. From the second derivative of the density at $x_s = 0$, find the separation
    above which it has two peaks. For `dl.linear_schedule()` and $t = 300$, what is the latest $s$
    at which it does?
    """,
    hint=r"""
    For (a), take the ratio of the two values of $q(x_t \mid x_0)$, in which most terms cancel. For
    (b), square the separation, and write $\beta_{t \mid s} / (1 - \bar\alpha_t)$ through the two
    ratios, as the chapter does after Theorem 2.2.
    """,
    explanation=r"""
    (a) The weights are the belief $q(x_0 \mid x_t)$. The two starts are equally likely beforehand,
    so the logarithm of the odds on $+1$ is

    $$ \ell = \frac{(x_t + \sqrt{\bar\alpha_t})^2 - (x_t - \sqrt{\bar\alpha_t})^2}
    {2 (1 - \bar\alpha_t)} = \frac{2 \sqrt{\bar\alpha_t}\,x_t}{1 - \bar\alpha_t}, $$

    and its weight is $1 / (1 + e^{-\ell})$.

    (b) Write $n = \beta_{t \mid s} / (1 - \bar\alpha_t) = 1 - \mathrm{SNR}(t) / \mathrm{SNR}(s)$.
    The two means (2.11) share their term in $x_t$, so they lie $2 \sqrt{\bar\alpha_s}\,n$ apart. By
    (2.12) each bell has the variance $(1 - \bar\alpha_s)\,n$. The squared separation is therefore
    $4\,\mathrm{SNR}(s)\,n$, and the separation is

    $$ 2 \sqrt{\mathrm{SNR}(s) - \mathrm{SNR}(t)}. $$

    At $x_t = 0$ the weights are equal. Measure $x_s$ in standard deviations, as $u$, with the bells
    at $\pm m$. The density is proportional to $e^{-u^2/2} \cosh(m u)$, whose second derivative at 0
    is $m^2 - 1$. So the middle is a dip when $m > 1$, which is a separation above 2, or
    $\mathrm{SNR}(s) - \mathrm{SNR}(t) > 1$. From $t = 300$ that holds up to $s = 213$.

    So what makes a step small is how little the SNR changes, and not how few times it skips. For
    this data even a single step has two peaks at $x_t = 0$, for every $t$ from 2 to 54. That does
    little harm, because at those times $x_t$ is almost never near 0, and (a) gives one bell nearly
    all the weight.
    """,
    solution=two_point_reversal,
    inputs=inputs,
    mistakes=[
        Mistake(
            "prior for belief",
            "The separation is right, but this weight is one half wherever x_t is. Theorem 2.3 "
            "weights the bells by what you believe about x0 after seeing x_t.",
            {"log_odds.sigmoid()": "0.5"},
        ),
        Mistake(
            "half the log-odds",
            "The separation is right, but the log-odds are half what they should be. Expand both "
            "squares again: each of them has a cross term.",
            {"2 * alpha_bar.sqrt()": "alpha_bar.sqrt()"},
        ),
        Mistake(
            "data not shrunk",
            "The separation is right, but this weight compares x_t with -1 and +1 themselves. "
            "Where are the two centres of q(x_t | x0) by time t?",
            {"alpha_bar.sqrt() * x_t": "x_t"},
        ),
        Mistake(
            "weight of the other bell",
            "The separation is right, but this is the weight of x0 = -1. A positive x_t should "
            "favour +1.",
            {"log_odds.sigmoid()": "(-log_odds).sigmoid()"},
        ),
        Mistake(
            "marginal for posterior",
            "The weight is right, but this is the separation of the two bells of q_s. The bells "
            "here are reverse posteriors, which know x_t as well as x0.",
            {"(snr_s - snr_t).sqrt()": "snr_s.sqrt()"},
        ),
        Mistake(
            "half the distance",
            "The weight is right, but this separation is measured from the midpoint to one mean, "
            "not from one mean to the other.",
            {"2 * (snr_s": "(snr_s"},
        ),
        Mistake(
            "variance for deviation",
            "The weight is right, but this divides the distance by a bell's variance, (2.12). The "
            "separation is counted in standard deviations.",
            {"(snr_s - snr_t).sqrt()": "(snr_s * (1 + snr_s)).sqrt()"},
        ),
    ],
)
