import math

from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def noisy_classifier(x_t: Tensor, m: float, tau: float, alpha_bar: float) -> tuple[Tensor, Tensor]:
    """The probability of the right-hand class, and the derivative of its logarithm."""
    ### BEGIN SOLUTION
    variance = alpha_bar * tau**2 + 1 - alpha_bar
    k = 2 * math.sqrt(alpha_bar) * m / variance
    probability = (k * x_t).sigmoid()
    return probability, k * (1 - probability)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    yield draw.uniform(0.3, 1, 1), 1.0, 0.5, draw.number(0.3, 0.7)
    for alpha_bar in (draw.number(0.4, 0.8), draw.number(0.02, 0.1), 1.0):
        yield draw.uniform(-1.5, 1.5, 5), draw.number(0.4, 0.9), draw.number(0.6, 0.8), alpha_bar


exercise = Exercise(
    title="Where guidance pushes",
    kind="Derive",
    minutes=20,
    statement=r"""
    On the line, two equally likely classes have clean data $\mathcal{N}(-m, \tau^2)$ and
    $\mathcal{N}(m, \tau^2)$, with $m > 0$. Let $c$ be the right-hand one. Find the exact classifier
    $q_t(c \mid x_t)$ of noisy data, and the derivative of $\log q_t(c \mid x_t)$ with respect to
    $x_t$, which is the term that guidance amplifies. Return both, each in the shape of the tensor
    `x_t`. The other arguments are the floats $m$, $\tau$ and $\bar\alpha_t$.

    What becomes of the derivative far to the right, far to the left, and as $\bar\alpha_t \to 0$?
    """,
    hint=r"""
    First find the Gaussian that each class has become at time $t$. Then take the logarithm of the
    ratio of the two densities, and see what cancels.
    """,
    explanation=r"""
    At time $t$ the classes are $\mathcal{N}(\pm\sqrt{\bar\alpha_t}\, m, V)$, where
    $V = \bar\alpha_t \tau^2 + 1 - \bar\alpha_t$. They are equally likely, so by Bayes' rule the
    odds of $c$ are the ratio of these densities. The terms in $x_t^2$ cancel from its logarithm:

    $$
    \frac{(x_t + \sqrt{\bar\alpha_t}\, m)^2 - (x_t - \sqrt{\bar\alpha_t}\, m)^2}{2V} = k x_t ,
    \qquad k = \frac{2 \sqrt{\bar\alpha_t}\, m}{V} .
    $$

    Odds of $e^{k x_t}$ mean a probability of $1 / (1 + e^{-k x_t})$, which torch calls `sigmoid`.
    Differentiating its logarithm gives

    $$
    \frac{\mathrm{d}}{\mathrm{d}x_t} \log q_t(c \mid x_t)
    = \frac{k\, e^{-k x_t}}{1 + e^{-k x_t}} = k \big(1 - q_t(c \mid x_t)\big) .
    $$

    So the push is in proportion to the probability of the *other* class. Far to the right it
    vanishes, and far to the left it levels off at $k$. It is positive everywhere, even beyond the
    class's own mean, which is why strong guidance overshoots the data. As $\bar\alpha_t \to 0$,
    $k$ goes to 0: pure noise says nothing of its class, and the classifier is flat at $1/2$.
    """,
    solution=noisy_classifier,
    inputs=inputs,
    mistakes=[
        Mistake(
            "clean classifier",
            "This is the classifier of clean data, whatever the time. Noise moves the two classes "
            "together and changes their spread.",
            {"2 * math.sqrt(alpha_bar) * m / variance": "2 * m / tau**2"},
        ),
        Mistake(
            "no root in the mean",
            "The class means are scaled by alpha_bar here. That is the factor on a variance.",
            {"math.sqrt(alpha_bar)": "alpha_bar"},
        ),
        Mistake(
            "data's spread not faded",
            "The class's own variance enters in full here. The forward process shrinks the spread "
            "of the data as well as its mean.",
            {"alpha_bar * tau**2": "tau**2"},
        ),
        Mistake(
            "half the log-odds",
            "The log-odds are half what they should be. Both squares contribute a term in x_t.",
            {"k = 2 * ": "k = "},
        ),
        Mistake(
            "logarithm left out",
            "The probability is right, but you differentiated it and not its logarithm. Yours "
            "stops pushing just where the class is most wrong.",
            {"k * (1 - probability)": "k * probability * (1 - probability)"},
        ),
        Mistake(
            "wrong class",
            "This is the left-hand class. The probability should rise with x_t.",
            {"k = 2 * ": "k = -2 * "},
        ),
    ],
)
