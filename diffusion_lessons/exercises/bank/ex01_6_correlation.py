from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def chain_correlation(snr_s: Tensor, snr_t: Tensor, data_variance: Tensor) -> Tensor:
    """The correlation between x_s and x_t along the chain: one number."""
    ### BEGIN SOLUTION
    # The variances of x_s and x_t, each divided by its alpha_bar.
    earlier, later = data_variance + 1 / snr_s, data_variance + 1 / snr_t
    return (earlier / later).sqrt()
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for low, high in [(0, 0), (0.2, 0.6), (1, 1), (2, 5)]:
        yield draw.uniform(2, 8), draw.uniform(0.1, 0.8), draw.uniform(low, high)


exercise = Exercise(
    title="How two times are linked",
    kind="Derive",
    minutes=25,
    statement=r"""
    Theorem 1.1 describes each time alone. To see how two times $0 < s < t$ of the same run are
    linked, find their correlation,

    $$
    \frac{\operatorname{Cov}[x_s, x_t]}{\sqrt{\operatorname{Var}[x_s] \operatorname{Var}[x_t]}}.
    $$

    Work in one dimension, and let $x_0$ be random with the variance $V$, so that $V = 0$ is a fixed
    start. Express the result through $\mathrm{SNR}(s)$, $\mathrm{SNR}(t)$ and $V$ alone, where
    $\mathrm{SNR}(t) = \bar\alpha_t / (1 - \bar\alpha_t)$.

    Write it as `chain_correlation(snr_s, snr_t, data_variance)`. Each argument is a tensor that
    holds one number, such as `torch.tensor(0.5)`, and the result is one number. For a fixed start,
    what would the correlation be if you imitated the chain by (1.6) with a new $\epsilon$ at each
    time? And with one $\epsilon$ for all times?
    """,
    hint=r"""
    The steps after $s$ are a forward chain of their own, which starts at $x_s$. Use that to write
    $x_t$ as a multiple of $x_s$ plus something independent of it.
    """,
    explanation=r"""
    Theorem 1.1, applied to the steps $s + 1, \dots, t$, gives $x_t = a\,x_s + \text{noise}$ with
    $a = \sqrt{\bar\alpha_t / \bar\alpha_s}$. This noise is independent of $x_s$, so the covariance
    is $a \operatorname{Var}[x_s]$, and the correlation is
    $a \sqrt{\operatorname{Var}[x_s] / \operatorname{Var}[x_t]}$. By (1.6),

    $$ \operatorname{Var}[x_t] = \bar\alpha_t V + 1 - \bar\alpha_t
    = \bar\alpha_t \big(V + 1 / \mathrm{SNR}(t)\big), $$

    and likewise at $s$. The two factors $\bar\alpha$ cancel against $a$, which leaves

    $$ \sqrt{\frac{V + 1 / \mathrm{SNR}(s)}{V + 1 / \mathrm{SNR}(t)}}. $$

    For a fixed start this is $\sqrt{\mathrm{SNR}(t) / \mathrm{SNR}(s)}$. A new $\epsilon$ at each
    time would give 0, and one $\epsilon$ for all times would give 1. So three processes can agree
    at every single time and still be quite different.

    On the linear schedule, with $s = 100$ and $t = 300$, the correlation is 0.27 for $V = 0$, 0.66
    for $V = 1$ and 0.99 for $V = 80$. The last is about the largest variance along any direction
    of the chapter's images: those 200 steps hardly disturb their broadest shape.
    """,
    solution=chain_correlation,
    inputs=inputs,
    mistakes=[
        Mistake(
            "data variance ignored",
            "This is right for a fixed start. When x0 is random, it adds to the variance at both "
            "times, and the two states have it in common.",
            "return (snr_t / snr_s).sqrt()",
        ),
        Mistake(
            "slope for correlation",
            "This is the factor that multiplies x_s in x_t. It equals the correlation only if the "
            "two states have the same variance, as they do when V is 1.",
            {"data_variance + 1 / snr_s, data_variance +": "1 + 1 / snr_s, 1 +"},
        ),
        Mistake(
            "covariance for correlation",
            "This is the covariance of the two states. A correlation also takes account of how "
            "widely each of them is spread.",
            {"(earlier / later).sqrt()": "earlier / ((1 + 1 / snr_s) * (1 + 1 / snr_t)).sqrt()"},
        ),
        Mistake(
            "independent noises",
            "This treats the eps at s and the eps at t as independent, so that only x0 links the "
            "states. Along one run, x_t still holds some of the noise that was in x_s.",
            {"(earlier / later).sqrt()": "data_variance / (earlier * later).sqrt()"},
        ),
        Mistake(
            "squared correlation",
            "This is the square of the correlation. Check where you have variances, and where "
            "standard deviations.",
            {"(earlier / later).sqrt()": "earlier / later"},
        ),
        Mistake(
            "times exchanged",
            "This is above 1, which no correlation can be: s and t have changed places. The "
            "earlier time is s, and it has the larger SNR.",
            {"earlier / later": "later / earlier"},
        ),
    ],
)
