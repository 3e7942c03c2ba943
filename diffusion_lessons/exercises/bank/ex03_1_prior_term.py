from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def prior_nats(alpha_bar: Tensor, squared_norm: Tensor, d: int) -> Tensor:
    """The prior term L_T of one example, in nats: one number."""
    ### BEGIN SOLUTION
    variance = 1 - alpha_bar
    from_mean = alpha_bar * squared_norm
    from_variance = d * (variance - 1 - variance.log())
    return (from_mean + from_variance) / 2
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for d, low, high in [(2, 0.2, 0.7), (1, 2, 4), (5, 0, 0), (784, 0.3, 0.9)]:
        yield draw.uniform(0.2, 0.7), d * draw.uniform(low, high), d


exercise = Exercise(
    title="The price of stopping early",
    kind="Derive",
    minutes=10,
    statement=r"""
    The prior term of the bound is
    $L_T = D_{\mathrm{KL}}\big(q(\mathbf{x}_T \mid \mathbf{x}_0) \,\Vert\,
    \mathcal{N}(\mathbf{0}, \mathbf{I})\big)$. Express it through $\bar\alpha_T$,
    $\lVert \mathbf{x}_0 \rVert^2$ and the number of coordinates $d$.

    Write it as `prior_nats(alpha_bar, squared_norm, d)`, which returns one number, in nats. The
    first two arguments are tensors that hold one number each, such as `torch.tensor(0.36)`, and `d`
    is an integer.

    Evaluate it for a white image, whose 784 pixels are all 1. First take
    $\bar\alpha_T = 4 \times 10^{-5}$, as in the linear schedule, and then $\bar\alpha_T = 0.36$, as
    in a chain that stops too early. Can training reduce it?
    """,
    hint=r"""
    Start with one coordinate and the primer's divergence between two Gaussians. The two differ in
    more than their means. How do the divergences of independent coordinates combine?
    """,
    explanation=r"""
    In one coordinate, the divergence of $\mathcal{N}(\mu, V)$ from $\mathcal{N}(0, 1)$ is
    $\tfrac12 (\mu^2 + V - 1 - \log V)$. Here $\mu = \sqrt{\bar\alpha_T}\,x_{0,i}$ and
    $V = 1 - \bar\alpha_T$. The coordinates are independent, so their divergences add:

    $$ L_T = \tfrac12 \Big(\bar\alpha_T \lVert \mathbf{x}_0 \rVert^2 -
    d\,\bar\alpha_T - d \log(1 - \bar\alpha_T)\Big). $$

    The white image has $\lVert \mathbf{x}_0 \rVert^2 = d$, so the first two terms cancel and
    $L_T = -392 \log(1 - \bar\alpha_T)$. That is 0.016 nats for the linear schedule, and 175 nats
    for the short chain.

    No weight of the network appears, so training cannot reduce it, and a training loss that leaves
    it out gives no warning of it. Only the schedule can, by bringing $\bar\alpha_T$ close to 0.
    """,
    solution=prior_nats,
    inputs=inputs,
    mistakes=[
        Mistake(
            "variance part dropped",
            "This compares only the means. q(x_T | x0) is also narrower than the prior, and that "
            "costs something even when x0 is 0.",
            {"from_mean + from_variance": "from_mean"},
        ),
        Mistake(
            "KL reversed",
            "This is KL(prior || q). The divergence is not symmetric: the bound averages over the "
            "forward process, so q comes first.",
            {
                "alpha_bar * squared_norm": "alpha_bar * squared_norm / variance",
                "variance - 1 - variance.log()": "1 / variance - 1 + variance.log()",
            },
        ),
        Mistake(
            "d forgotten",
            "This is right only for d = 1. The squared norm already adds up all the coordinates, "
            "but the part that compares the variances is counted for just one.",
            {"d * (variance": "(variance"},
        ),
        Mistake(
            "d counted twice",
            "This is right only for d = 1 or x0 = 0. It multiplies the squared norm by d, though "
            "that is already a sum over the coordinates.",
            {"alpha_bar * squared_norm": "d * alpha_bar * squared_norm"},
        ),
        Mistake(
            "mean's factor not squared",
            "This scales the squared norm by the factor that scales x0. The divergence needs the "
            "square of the whole mean.",
            {"alpha_bar * squared_norm": "alpha_bar.sqrt() * squared_norm"},
        ),
        Mistake(
            "constant dropped",
            "This is too large by d / 2. Try it at alpha_bar = 0, where the two Gaussians are the "
            "same: what should their divergence be?",
            {"variance - 1 - ": "variance - "},
        ),
    ],
)
