import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def best_noise_and_floor(alpha_bar: float, m: float, tau: float, x_t: float) -> tuple[float, float]:
    """The best prediction of the noise at x_t, and the loss floor, for N(m, tau^2) data."""
    ### BEGIN SOLUTION
    from_data, from_noise = alpha_bar * tau**2, 1 - alpha_bar
    variance = from_data + from_noise
    best = from_noise**0.5 * (x_t - alpha_bar**0.5 * m) / variance
    floor = from_data / variance
    return best, floor
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for tau in (draw.number(0.3, 0.6), draw.number(1.5, 3), 0.0):
        yield draw.number(0.2, 0.8), draw.number(0.5, 2), tau, draw.number(-2, -0.5)


exercise = Exercise(
    title="The floor for any Gaussian",
    kind="Derive",
    minutes=15,
    statement=r"""
    The chapter found the best noise prediction and the loss floor for $\mathcal{N}(0, 1)$ data. Do
    the same for one-dimensional data from $\mathcal{N}(m, \tau^2)$: find
    $\epsilon^* = \mathbb{E}[\epsilon \mid x_t]$, and the floor
    $\mathbb{E}[(\epsilon - \epsilon^*)^2]$ at time $t$. Return them as a pair from
    `best_noise_and_floor`, whose arguments are plain numbers. Your formulas should also hold at
    $\tau = 0$. Before you start, say what the floor must be there.
    """,
    hint=r"""
    Since $\epsilon$ and $x_t$ are jointly Gaussian, the best prediction is a straight line,
    $\epsilon^* = k\,(x_t - \mathbb{E}[x_t])$. Write its squared error as a quadratic in $k$, and
    minimise.
    """,
    explanation=r"""
    Let $u = x_t - \sqrt{\bar\alpha_t}\,m$ be the state less its mean. It is the sum of two
    independent parts, $\sqrt{\bar\alpha_t}\,(x_0 - m)$ and $\sqrt{1 - \bar\alpha_t}\,\epsilon$, so
    its variance is $W = \bar\alpha_t \tau^2 + 1 - \bar\alpha_t$, and
    $\mathbb{E}[\epsilon u] = \sqrt{1 - \bar\alpha_t}$. For jointly Gaussian variables the
    conditional mean is linear, so we need only try the guesses $k u$:

    $$
    \mathbb{E}[(\epsilon - k u)^2] = 1 - 2 k \sqrt{1 - \bar\alpha_t} + k^2 W.
    $$

    This is least at $k = \sqrt{1 - \bar\alpha_t} / W$, where it is $1 - (1 - \bar\alpha_t) / W$. So

    $$
    \epsilon^* = \frac{\sqrt{1 - \bar\alpha_t}\,(x_t - \sqrt{\bar\alpha_t}\,m)}{W}, \qquad
    \text{floor} = \frac{\bar\alpha_t \tau^2}{\bar\alpha_t \tau^2 + 1 - \bar\alpha_t}.
    $$

    The floor is the share of the variance of $x_t$ that comes from the data. When we predict the
    noise, it is the data that gets in the way. At $\tau = 1$ we recover the chapter's
    $\bar\alpha_t$. At $\tau = 0$ the data is known, the noise can be solved for, and the floor is
    0. So a lower loss on one data set than on another need not mean a better model: the data may
    just vary less.
    """,
    solution=best_noise_and_floor,
    inputs=inputs,
    forbidden=[dl.GaussianMixture],
    mistakes=[
        Mistake(
            "mean not shrunk",
            "This centres x_t on m. The forward process shrinks the data's mean along with the "
            "data: what is the mean of x_t?",
            {"alpha_bar**0.5 * m": "m"},
        ),
        Mistake(
            "deviation for variance",
            "This uses tau as the data's variance. It is the standard deviation.",
            {"tau**2": "tau"},
        ),
        Mistake(
            "x_t taken to have variance 1",
            "This takes the variance of x_t to be 1, which holds only for data of variance 1.",
            {"from_data + from_noise": "1"},
        ),
        Mistake(
            "explained for unexplained variance",
            "The prediction is right, but the second number is its variance: the part of the "
            "noise that x_t explains. The floor is the part that it does not.",
            {"from_data / variance": "from_noise / variance"},
        ),
        Mistake(
            "error in x0 for error in eps",
            "The prediction is right, but this floor is the least squared error in x0. The "
            "error in the noise differs from it by a factor: see (4.11).",
            {"from_data / variance": "tau**2 * from_noise / variance"},
        ),
    ],
)
