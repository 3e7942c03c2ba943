from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def doubt_and_least_curvature(alpha_bar: float, curvature: float) -> tuple[float, float]:
    """Var[x0 | x_t] where (log q_t)'' is `curvature`, and the least curvature of any q_t."""
    ### BEGIN SOLUTION
    signal, noise_variance = alpha_bar**0.5, 1 - alpha_bar
    denoiser_slope = (1 + noise_variance * curvature) / signal
    return noise_variance / signal * denoiser_slope, -1 / noise_variance
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    yield draw.number(0.2, 0.4), draw.number(-0.9, -0.3)
    yield draw.number(0.7, 0.9), draw.number(1, 5)
    yield draw.number(0.45, 0.55), 0.0


exercise = Exercise(
    title="The slope of the score measures doubt",
    kind="Derive",
    minutes=30,
    statement=r"""
    The score gives the mean of $x_0$ given $x_t$, by Tweedie's formula (5.6). Its slope, the
    curvature $(\log q_t)''$, gives the variance. Work in one dimension, with any data.

    1. Write $\mathbb{E}[x_0 \mid x_t]$ as an integral, by Bayes' rule, and show that its derivative
       with respect to $x_t$ is a multiple of $\operatorname{Var}[x_0 \mid x_t]$.
    2. Differentiate (5.6) too, and so express that variance through $\bar\alpha_t$ and
       $(\log q_t)''(x_t)$.
    3. Deduce the least value that $(\log q_t)''$ can take at time $t$, whatever the data.

    Return the results of 2 and 3 as a pair from `doubt_and_least_curvature`, whose arguments are
    plain numbers. A Gaussian of variance $\sigma^2$ has the curvature $-1 / \sigma^2$. What does
    your bound say, with (5.9), about the step size of annealed Langevin dynamics?
    """,
    hint=r"""
    Use $f' = f\,(\log f)'$ on the posterior $q(x_0 \mid x_t)$. By Bayes' rule, the derivative of
    its logarithm with respect to $x_t$ is the difference of two scores that you know.
    """,
    explanation=r"""
    **1.** Write $\hat{x}_0$ for $\mathbb{E}[x_0 \mid x_t]$. By Bayes' rule,
    $\log q(x_0 \mid x_t) = \log q(x_t \mid x_0) - \log q_t(x_t) + \log q_0(x_0)$. Its derivative
    with respect to $x_t$ is the conditional score (5.1) minus that score's own mean (5.2), which is
    $\sqrt{\bar\alpha_t}\,(x_0 - \hat{x}_0) / (1 - \bar\alpha_t)$. So

    $$
    \frac{\mathrm{d}\hat{x}_0}{\mathrm{d}x_t}
    = \frac{\sqrt{\bar\alpha_t}}{1 - \bar\alpha_t}
    \int x_0\,(x_0 - \hat{x}_0)\,q(x_0 \mid x_t)\,\mathrm{d}x_0
    = \frac{\sqrt{\bar\alpha_t}}{1 - \bar\alpha_t} \operatorname{Var}[x_0 \mid x_t].
    $$

    The denoiser is most sensitive to its input exactly where it is least sure.

    **2.** By (5.6) the same derivative is
    $(1 + (1 - \bar\alpha_t)\,(\log q_t)'') / \sqrt{\bar\alpha_t}$. Setting the two equal,

    $$
    \operatorname{Var}[x_0 \mid x_t]
    = \frac{1 - \bar\alpha_t}{\bar\alpha_t}\,\big(1 + (1 - \bar\alpha_t)\,(\log q_t)''\big).
    $$

    For $\mathcal{N}(0, 1)$ data the curvature is $-1$, and this gives $1 - \bar\alpha_t$, as it
    should.

    **3.** A variance is never negative, so $(\log q_t)'' \ge -1 / (1 - \bar\alpha_t)$. Data that is
    a single point reaches this bound. No peak of $q_t$ is sharper than a Gaussian with the variance
    of the noise. There is no upper bound that holds for all data: the valley between two distant
    points can be as sharp as you like.

    Near a peak, (5.9) needs $h$ to be small beside the variance of the Gaussian with that peak's
    curvature. That variance is at least $1 - \bar\alpha_t$, so a small fraction of
    $1 - \bar\alpha_t$ is safe at every peak of any data. At a tenth, (5.9) makes even the sharpest
    peak's variance only 5% too large.
    """,
    solution=doubt_and_least_curvature,
    inputs=inputs,
    mistakes=[
        Mistake(
            "slope for variance",
            "The first number is the derivative of E[x0 | x_t]. The variance is a multiple of "
            "that, and part 1 finds the factor.",
            {"noise_variance / signal * denoiser_slope": "denoiser_slope"},
        ),
        Mistake(
            "one signal factor lost",
            "The variance is too small by a factor of sqrt(alpha_bar). That factor enters twice: "
            "once in the conditional score, and once in Tweedie's formula.",
            {"noise_variance / signal *": "noise_variance *"},
        ),
        Mistake(
            "shrinking left out",
            "This is the variance of the shrunken data, sqrt(alpha_bar) * x0, and not of x0.",
            {"= alpha_bar**0.5,": "= 1,"},
        ),
        Mistake(
            "sign of the curvature",
            "The curvature enters with the wrong sign. At a sharp peak it is very negative. Is "
            "there much doubt about x0 there, or little?",
            {"1 + noise_variance": "1 - noise_variance", "-1 /": "1 /"},
        ),
        Mistake(
            "sign of the bound",
            "The variance is right, but a positive lower bound would forbid every peak. Ask again "
            "when your variance would turn negative.",
            {"-1 /": "1 /"},
        ),
        Mistake(
            "x_t held constant",
            "In Tweedie's formula, x_t also appears outside the score. Its derivative is missing.",
            {"1 + noise_variance": "noise_variance"},
        ),
    ],
)
