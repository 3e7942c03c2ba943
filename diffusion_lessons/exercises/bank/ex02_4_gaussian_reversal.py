from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def gaussian_reversal(alpha_bar_before: Tensor, beta: Tensor, tau: Tensor) -> tuple[Tensor, Tensor]:
    """Two numbers: the slope a and the variance b of q(x_{t-1} | x_t) = N(a x_t, b)."""
    ### BEGIN SOLUTION
    alpha = 1 - beta
    variance_before = alpha_bar_before * tau**2 + 1 - alpha_bar_before
    variance = 1 / (alpha / beta + 1 / variance_before)
    slope = variance * alpha.sqrt() / beta
    return slope, variance
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for low, high in [(1.5, 3), (0.2, 0.6), (1, 1), (0, 0)]:
        yield draw.uniform(0.3, 0.8), draw.uniform(0.2, 0.7), draw.uniform(low, high)


exercise = Exercise(
    title="A reversal that is exactly Gaussian",
    kind="Derive",
    minutes=20,
    statement=r"""
    Let the data be $\mathcal{N}(0, \tau^2)$, in one dimension. Bayes' rule (2.2) says that the true
    reversal $q(x_{t-1} \mid x_t)$ is proportional to $q(x_t \mid x_{t-1})\, q_{t-1}(x_{t-1})$. Show
    that it is a Gaussian $\mathcal{N}(a\,x_t, b)$, however large $\beta_t$ is, and find $a$ and
    $b$.

    Write `gaussian_reversal(alpha_bar_before, beta, tau)`, which returns the two numbers $a$ and
    $b$. The arguments are $\bar\alpha_{t-1} < 1$, $\beta_t$ and $\tau \ge 0$, each as a tensor that
    holds one number. For which $\tau$ is $b = \beta_t$, and for which is $b = \tilde\beta_t$?
    """,
    hint=r"""
    First find $q_{t-1}$, and give its variance a name. Then follow the proof of Theorem 2.1: which
    of its two witnesses has changed?
    """,
    explanation=r"""
    The state $x_{t-1}$ is a sum of two independent Gaussians, the shrunken data and the noise. So
    $q_{t-1} = \mathcal{N}(0, V)$, with $V = \bar\alpha_{t-1} \tau^2 + 1 - \bar\alpha_{t-1}$. Up to
    a constant, $-2$ times the logarithm of the product is

    $$ \frac{(x_t - \sqrt{\alpha_t}\,x_{t-1})^2}{\beta_t} + \frac{x_{t-1}^2}{V}. $$

    This is quadratic in $x_{t-1}$, whatever the size of the step, so the reversal is Gaussian. The
    quadratic terms give $1 / b = \alpha_t / \beta_t + 1 / V$, and the linear term gives
    $a / b = \sqrt{\alpha_t} / \beta_t$. Hence

    $$ a = \frac{\sqrt{\alpha_t}\,V}{\alpha_t V + \beta_t}, \qquad
    b = \frac{\beta_t V}{\alpha_t V + \beta_t}. $$

    At $\tau = 1$ we have $V = 1$, so $b = \beta_t$ and $a = \sqrt{\alpha_t}$. The step back is then
    the same as the step forwards: it *shrinks* the state, where solving the forward step would
    have stretched it. At $\tau = 0$ we have $V = 1 - \bar\alpha_{t-1}$, so $b = \tilde\beta_t$.
    Data that is a single point is as good as being told $x_0$.

    These are the two variances that diffusion models commonly use. Since $b$ grows with $\tau$, it
    lies between them for every $\tau$ from 0 to 1, and above both for wider data.
    """,
    solution=gaussian_reversal,
    inputs=inputs,
    mistakes=[
        Mistake(
            "forward step solved",
            "This solves the forward step for x_{t-1}, and never mentions the data. Bayes' rule "
            "has a second factor, which says where x_{t-1} is likely to be at all.",
            {" + 1 / variance_before": ""},
        ),
        Mistake(
            "clean data for noisy",
            "This gives x_{t-1} the variance of the clean data. By time t - 1 the data has been "
            "shrunk, and noise has been added.",
            {"alpha_bar_before * tau**2 + 1 - alpha_bar_before": "tau**2"},
        ),
        Mistake(
            "posterior for reversal",
            "This gives x_{t-1} only the variance of its noise, as if x0 were known to be 0. The "
            "true reversal is not told x0, so the spread of the data counts too.",
            {"alpha_bar_before * tau**2 + 1": "1"},
        ),
        Mistake(
            "deviation for variance",
            "This is right for tau = 0 and tau = 1 only: it takes tau for the data's variance, "
            "and tau is its standard deviation.",
            {"tau**2": "tau"},
        ),
        Mistake(
            "index off by one",
            "This multiplies the kernel by q_t. Bayes' rule weighs each candidate x_{t-1} by the "
            "density at its own time.",
            {"1 / variance_before": "1 / (alpha * variance_before + beta)"},
        ),
        Mistake(
            "end's noise not rescaled",
            "This gives the kernel the precision 1 / beta_t. That is its precision for x_t. "
            "Expand its square, and read off what multiplies the square of x_{t-1}.",
            {"alpha / beta": "1 / beta"},
        ),
    ],
)
