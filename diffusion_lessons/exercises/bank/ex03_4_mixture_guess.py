import torch
from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def mixture_guess(
    weights: Tensor, means: Tensor, stds: Tensor, x_t: Tensor, alpha_bar: Tensor
) -> Tensor:
    """E[x0 | x_t], of shape (examples, d). weights and stds: (K,). means: (K, d)."""
    ### BEGIN SOLUTION
    # The axes are (examples, components, coordinates).
    x, taus, signal = x_t[:, None, :], stds[:, None], alpha_bar.sqrt()
    variances = alpha_bar * taus**2 + 1 - alpha_bar
    within = ((1 - alpha_bar) * means + signal * taus**2 * x) / variances
    log_density = -((x - signal * means) ** 2 / variances + variances.log()).sum(dim=2) / 2
    shares = torch.softmax(weights.log() + log_density, dim=1)
    return (shares[:, :, None] * within).sum(dim=1)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for examples, K, d in [(1, 2, 1), (3, 3, 2), (2, 3, 4)]:
        ranks = torch.arange(1, K + 1, dtype=torch.float64)
        stds = ranks * draw.uniform(0.3, 0.4, K)
        x_t, alpha_bar = draw.normal(examples, d), draw.uniform(0.3, 0.6)
        yield ranks / ranks.sum(), draw.normal(K, d), stds, x_t, alpha_bar
    # Two single points, and an x_t so far from both that their densities underflow.
    points = torch.stack([draw.uniform(-2, -1, 2), draw.uniform(1, 2, 2)])
    halves = points.new_full((2,), 0.5)
    yield halves, points, 0 * halves, draw.uniform(8, 9, 1, 2), draw.uniform(0.98, 0.99)


exercise = Exercise(
    title="Build the exact denoiser",
    kind="Implement",
    minutes=25,
    statement=r"""
    Write `mixture_guess(weights, means, stds, x_t, alpha_bar)`, which computes
    $\mathbb{E}[\mathbf{x}_0 \mid \mathbf{x}_t]$ by (3.4) and (3.5) for a mixture of $K$ Gaussians
    in $d$ dimensions, without `dl.GaussianMixture`.

    `weights` and `stds` hold the $\omega_k$ and $\tau_k$, in the shape `(K,)`, and `means` has the
    shape `(K, d)`. `x_t` and the result have the shape `(examples, d)`. `alpha_bar` is a tensor
    that holds the one number $\bar\alpha_t < 1$. Your function must work when some $\tau_k$ are 0,
    and when $\mathbf{x}_t$ is so far from every component that all the densities round to 0.

    A training set is such a mixture, with equal weights and every $\tau_k = 0$. What does your
    function return for it when there is very little noise? What would a model built on it generate?
    """,
    hint=r"""
    Build a table of logarithms, with a row for each example and a column for each component. Before
    you drop any factor of the Gaussian density, ask whether it is the same for every $k$.
    """,
    explanation=r"""
    Within component $k$, each coordinate of $\mathbf{x}_t$ has the variance
    $V_k = \bar\alpha_t \tau_k^2 + 1 - \bar\alpha_t$. Up to a constant, the logarithm of
    $q(k \mid \mathbf{x}_t)$ is

    $$ \log \omega_k - \frac{d}{2} \log V_k -
    \frac{\lVert \mathbf{x}_t - \sqrt{\bar\alpha_t}\,\mathbf{m}_k \rVert^2}{2 V_k}. $$

    The middle term is easy to lose. Without it a wide component would pay nothing for spreading
    its probability thinly, and would claim too many points. A softmax turns these logarithms into
    shares. It subtracts the largest before it exponentiates, so it never divides 0 by 0. The guess
    is the average of (3.4) with those shares.

    With every $\tau_k = 0$, (3.4) is just $\mathbf{m}_k$, so the guess is a weighted average of the
    training examples. As the noise vanishes, the softmax gives all the weight to the nearest. A
    model built on it can only hand back its training set, with the decoder's faint noise added.
    Yet no denoiser has a smaller squared error on that set. A network makes new images only because
    it does *not* reach this optimum.
    """,
    solution=mixture_guess,
    inputs=inputs,
    forbidden=[dl.GaussianMixture],
    mistakes=[
        Mistake(
            "normaliser dropped",
            "The shares here leave out the factor in front of the Gaussian's exponential. It "
            "cancels only when all the components are equally wide.",
            {" + variances.log()": ""},
        ),
        Mistake(
            "d forgotten",
            "This is right in one dimension. The factor in front of the Gaussian's exponential is "
            "counted once here, but every coordinate brings its own.",
            {"variances.log()": "variances.log() / x_t.shape[1]"},
        ),
        Mistake(
            "weights dropped",
            "This treats the components as equally likely before x_t is seen. Bayes' rule needs "
            "the mixture's weights as well as the densities.",
            {"weights.log() + ": ""},
        ),
        Mistake(
            "prior for belief",
            "This averages (3.4) with the mixture's own weights. But x_t is evidence about which "
            "component it came from, and should change them.",
            {" + log_density": " + 0 * log_density"},
        ),
        Mistake(
            "data not shrunk",
            "The shares here measure the distance from x_t to the clean means. Where is each "
            "component centred by time t?",
            {"x - signal * means": "x - means"},
        ),
        Mistake(
            "means for guesses",
            "The shares are right, but they average the components' means. Within a component "
            "that has some width, x_t still says something about x0: see (3.4).",
            {"* within": "* means"},
        ),
        Mistake(
            "densities underflow",
            "The formula is right, but far from the data every density rounds to 0, and the "
            "shares become 0 / 0. Stay with logarithms until the shares have been compared.",
            {
                "torch.softmax(weights.log() + log_density, dim=1)": (
                    "weights * log_density.exp()\nshares = shares / shares.sum(1, keepdim=True)"
                )
            },
        ),
    ],
)
