from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def likeliest_gaussian(weights: Tensor, means: Tensor, stds: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and the variance of the Gaussian that fits this mixture best."""
    ### BEGIN SOLUTION
    mean = (weights * means).sum()
    within = (weights * stds**2).sum()
    between = (weights * (means - mean) ** 2).sum()
    return mean, within + between
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for components in (2, 1, 5):
        weights = draw.uniform(1, 1.5, components).cumsum(dim=0)
        means = draw.uniform(1, 2, components).cumsum(dim=0) - 0.5
        yield weights / weights.sum(), means, draw.uniform(0.2, 0.7, components)


exercise = Exercise(
    title="The best single Gaussian",
    kind="Derive",
    minutes=20,
    statement=r"""
    The data $q$ is a mixture (0.6) on the line, and the model is one Gaussian,
    $p = \mathcal{N}(\mu, \sigma^2)$. Find the $\mu$ and $\sigma^2$ that maximise the average
    log-likelihood $\mathbb{E}_q[\log p(x)]$. Return them as `(mean, variance)`. The tensors
    `weights`, `means` and `stds` hold $\omega_k$, $m_k$ and $\tau_k$, one entry for each component,
    and the weights add up to 1.

    Try it on the two bumps, which have weights 0.3 and 0.7, means $-1.2$ and $0.8$, and standard
    deviations 0.2 and 0.3. Is the model's density highest where the data are?
    """,
    hint=r"""
    Take the logarithm of (0.1) and average it over any $q$. Find $\mu$ first, with Theorem 0.3, and
    then differentiate in $\sigma^2$. Only then use the mixture, one component at a time.
    """,
    explanation=r"""
    By (0.1),

    $$
    \mathbb{E}_q[\log p(x)]
    = -\frac12 \log(2\pi\sigma^2) - \frac{\mathbb{E}_q[(x - \mu)^2]}{2\sigma^2} .
    $$

    Whatever $\sigma$ is, the best $\mu$ minimises a squared error, so it is the mean of $q$. That
    error is then the variance $V$ of $q$. The derivative in $\sigma^2$ is
    $(V - \sigma^2) / (2\sigma^4)$, which passes from positive to negative at $\sigma^2 = V$. So the
    best Gaussian has the mean and variance of the data, whatever their shape.

    Within component $k$ we have $x = m_k + \tau_k \epsilon$, so $(x - \mu)^2$ averages
    $\tau_k^2 + (m_k - \mu)^2$. Weighting the components gives

    $$
    \mu = \sum_k \omega_k m_k , \qquad
    \sigma^2 = \sum_k \omega_k \tau_k^2 + \sum_k \omega_k (m_k - \mu)^2 .
    $$

    For the two bumps, $\mu = 0.2$ and $\sigma^2 = 0.075 + 0.84 = 0.915$. The model's peak lies on
    the edge of the valley, where the data's density is only 0.13, against 0.93 at the larger bump.
    Likelihood punishes a model heavily for missing data, and only mildly for covering empty
    space. The speckled "pixel by pixel" images at the start of the chapter are this very fit, made
    for each pixel separately.
    """,
    solution=likeliest_gaussian,
    inputs=inputs,
    mistakes=[
        Mistake(
            "spread between bumps left out",
            "This variance is only the spread within the components. It would stay the same if "
            "they moved far apart.",
            {"within + between": "within"},
        ),
        Mistake(
            "spread within bumps left out",
            "This variance treats each component as a single point. Try a mixture with only one.",
            {"within + between": "between"},
        ),
        Mistake(
            "mean square for variance",
            "This measures the spread around 0. A variance should not change when all the data "
            "move sideways.",
            {"(means - mean) ** 2": "means**2"},
        ),
        Mistake(
            "deviation for variance",
            "The components' standard deviations enter here where their variances should.",
            {"stds**2": "stds"},
        ),
        Mistake(
            "sum for mixture",
            "Squared weights belong to a weighted sum of draws. A mixture chooses one component, "
            "and the weights are the chances of each.",
            {"weights * stds**2": "weights**2 * stds**2", "within + between": "within"},
        ),
        Mistake(
            "heaviest component",
            "This fits the heaviest component alone. The average is over all the data, and points "
            "from the other components would get a very low log-density.",
            "k = weights.argmax()\nreturn means[k], stds[k] ** 2",
        ),
    ],
)
