import math

from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def tighter_bound(x0: float, mean: float, variance: float, eps: Tensor) -> Tensor:
    """One estimate for each row of eps: shape (rows,), from eps of shape (rows, K)."""

    ### BEGIN SOLUTION
    def log_density(offset: Tensor, variance: float) -> Tensor:
        return -(offset.square() / variance + math.log(2 * math.pi * variance)) / 2

    z = mean + math.sqrt(variance) * eps
    log_prior = log_density(z, 1)
    log_decoder = log_density(x0 - 0.8 * z, 0.36)
    log_encoder = log_density(z - mean, variance)
    log_ratios = log_prior + log_decoder - log_encoder
    return log_ratios.logsumexp(dim=1) - math.log(eps.shape[1])
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for rows, draws in ((1, 2), (3, 1), (4, 4), (2, 9)):
        x0, mean, variance = draw.number(1, 2), draw.number(-0.5, 0.5), draw.number(0.5, 0.8)
        yield x0, mean, variance, draw.normal(rows, draws)


exercise = Exercise(
    title="Closing the gap with more draws",
    kind="Implement",
    minutes=30,
    statement=r"""
    Take the chapter's model in one dimension: the prior $p(z) = \mathcal{N}(z; 0, 1)$ and the
    decoder $p(x_0 \mid z) = \mathcal{N}(x_0; 0.8\,z, 0.36)$. The encoder $q(z \mid x_0)$ is a
    Gaussian with the given `mean` and `variance`. The ELBO averages the logarithm of the ratio

    $$ R(z) = \frac{p(z)\, p(x_0 \mid z)}{q(z \mid x_0)} $$

    over draws from the encoder. Suppose that we average $K$ ratios *before* taking the logarithm:

    $$ B_K = \log \frac{R(z_1) + \dots + R(z_K)}{K} . $$

    Compute $B_K$. The first three arguments are floats. `eps` is standard noise of shape
    `(rows, K)`; turn each row into $K$ draws from the encoder, and return one $B_K$ for each row.

    Then take $x_0 = 1.5$, whose log-likelihood is $-2.044$, and the poor encoder
    $\mathcal{N}(0, 1)$. Average $B_K$ over 20,000 rows for $K = 1$, 10 and 100. Why can its
    expectation never exceed the log-likelihood?
    """,
    hint=r"""
    Work with log-densities, and look up `torch.logsumexp`. Here is a test: if the encoder is the
    posterior $\mathcal{N}(0.8\,x_0, 0.36)$, what does Bayes' rule say about $R(z)$?
    """,
    explanation=r"""
    We draw $z$ by (0.2), and add and subtract three log-densities to get $\log R$. `logsumexp`
    exponentiates, adds and takes the logarithm without underflow, which matters for images, whose
    ratios are far too small for a float. Dividing by $K$ becomes subtracting $\log K$.

    Each ratio has the expectation $p(x_0)$, by (0.11), and so has an average of $K$ ratios.
    Jensen's inequality (0.9) then gives $\mathbb{E}[B_K] \le \log p(x_0)$ for every $K$, and
    $K = 1$ is the ELBO. Jensen's gap comes from the spread of what is inside the logarithm, and
    averaging shrinks that spread. We measure about $-4.4$, $-2.17$ and $-2.05$ for $K = 1$, 10 and
    100, against the true $-2.044$. The model never changed; only the bound did.

    If the encoder is the posterior, Bayes' rule makes $R(z) = p(x_0)$ for every $z$. There is no
    spread and no gap, and a single draw gives the log-likelihood exactly, as Theorem 0.6 promises.
    """,
    solution=tighter_bound,
    inputs=inputs,
    mistakes=[
        Mistake(
            "logarithm before average",
            "This averages the logarithms of the ratios, which estimates the ordinary ELBO for "
            "every K. The order of the average and the logarithm is the whole point.",
            {"logsumexp(dim=1) - math.log(eps.shape[1])": "mean(dim=1)"},
        ),
        Mistake(
            "sum for mean",
            "The ratios are added and not averaged, so this grows without limit with K.",
            {" - math.log(eps.shape[1])": ""},
        ),
        Mistake(
            "variance for deviation",
            "The noise is multiplied by the encoder's variance. See (0.2) for what scales a draw.",
            {"math.sqrt(variance) * eps": "variance * eps"},
        ),
        Mistake(
            "encoder left out",
            "Nothing divides by the encoder's density here. The draws come from the encoder, and "
            "the ratio must correct for that.",
            {" - log_encoder": ""},
        ),
        Mistake(
            "decoder alone",
            "This uses the decoder's density alone, which is right only if the encoder equals the "
            "prior. The ratio has three factors.",
            {"log_prior + log_decoder - log_encoder": "log_decoder"},
        ),
        Mistake(
            "normaliser left out",
            "These log-densities keep only the exponent of (0.1). The three Gaussians have "
            "different variances, so their factors in front do not cancel.",
            {" + math.log(2 * math.pi * variance)": ""},
        ),
    ],
)
