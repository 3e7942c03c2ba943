from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def best_variance_from_noise(beta: float, alpha_bar: float, G: float) -> float:
    """The best variance for the step from t, given beta_t, alpha_bar_t and G_t."""
    ### BEGIN SOLUTION
    return beta / (1 - beta) * (1 - beta * G / (1 - alpha_bar))
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for G in (draw.number(0.6, 0.9), draw.number(0.1, 0.4), 1.0, 0.0):
        beta = draw.number(0.2, 0.5)
        yield beta, (1 - beta) * draw.number(0.2, 0.6), G


def _with_floor(floor: str) -> str:
    """Theorem 6.1, with this expression for M_t."""
    return (
        "beta_tilde = beta * (1 - alpha_bar / (1 - beta)) / (1 - alpha_bar)\n"
        f"return beta_tilde + ({floor}) / (1 - alpha_bar) * (beta - beta_tilde)"
    )


exercise = Exercise(
    title="The best variance without clean data",
    kind="Derive",
    minutes=30,
    statement=r"""
    The best variance of Theorem 6.1,
    $\tilde\beta_t + (\beta_t - \tilde\beta_t)\,M_t / (1 - \bar\alpha_t)$, needs $M_t$, the exact
    denoiser's squared error in $\mathbf{x}_0$. It seems that we need clean data to measure that,
    but noisy states are enough. Let

    $$ G_t = \mathbb{E}\,\Vert \mathbb{E}[\boldsymbol{\epsilon} \mid \mathbf{x}_t] \Vert^2 / d $$

    be the mean square of the exact denoiser's noise prediction. Express $M_t$ through $G_t$, and
    then write the best variance in terms of $\beta_t$, $\bar\alpha_t$ and $G_t$ alone. Return it
    from `best_variance_from_noise`, whose arguments are those three numbers. Simplify it until you
    can read off an upper bound that holds for *all* data.
    """,
    hint=r"""
    Apply the law of total variance (6.4) to a coordinate of $\boldsymbol{\epsilon}$, whose variance
    you know. With $\mathbf{x}_t$ fixed, an error in the noise is a fixed multiple of an error in
    the data. Test your result on data that is a single point.
    """,
    explanation=r"""
    A coordinate of the noise has mean 0 and variance 1. By (6.4), that 1 is the best prediction's
    squared error plus the prediction's own variance, which averages to $G_t$. So the least squared
    error in the noise is $1 - G_t$. With $\mathbf{x}_t$ fixed, an error in the data is
    $\sqrt{(1 - \bar\alpha_t) / \bar\alpha_t}$ times as large as that in the noise, so

    $$
    M_t = \frac{1 - \bar\alpha_t}{\bar\alpha_t}\,(1 - G_t).
    $$

    The chapter found $\beta_t - \tilde\beta_t = \bar\alpha_{t-1} \beta_t^2 / (1 - \bar\alpha_t)$.
    Call this gap $g$. Theorem 6.1 becomes $\beta_t - g + g\,(1 - G_t) / \bar\alpha_t$. The terms
    without $G_t$ are $\beta_t + g\,(1 - \bar\alpha_t) / \bar\alpha_t =
    \beta_t + \beta_t^2 / \alpha_t = \beta_t / \alpha_t$, which leaves

    $$
    \sigma_t^2 = \frac{\beta_t}{\alpha_t} \Big( 1 - \frac{\beta_t}{1 - \bar\alpha_t}\,G_t \Big).
    $$

    For a single point the noise is recovered exactly, so $G_t = 1$, and this is $\tilde\beta_t$.
    For $\mathcal{N}(0, 1)$ data $G_t = 1 - \bar\alpha_t$, and it is $\beta_t$. A mean square is
    never negative, so for all data the best variance is at most $\beta_t / \alpha_t$.

    To use this, average the square of a trained network's predicted noise over a batch of noisy
    states, once for each time. No further training is needed. This is the idea of Analytic-DPM,
    which is among the chapter's sources.
    """,
    solution=best_variance_from_noise,
    inputs=inputs,
    mistakes=[
        Mistake(
            "explained for unexplained variance",
            "This takes G_t as the squared error in the noise. It is the part of the noise's "
            "variance that the denoiser explains: for a single point, G_t is 1 and the error is 0.",
            _with_floor("G * (1 - alpha_bar) / alpha_bar"),
        ),
        Mistake(
            "error in eps for error in x0",
            "This puts the least squared error in the noise in place of M_t, which is an error "
            "in the data. Convert the one into the other.",
            _with_floor("1 - G"),
        ),
        Mistake(
            "SNR upside down",
            "The factor between the two errors is upside down. At high noise, a small error in "
            "the noise means a large one in the data.",
            _with_floor("(1 - G) * alpha_bar / (1 - alpha_bar)"),
        ),
        Mistake(
            "shrinking left out",
            "This M_t is the squared error in the shrunken data, sqrt(alpha_bar) * x0, and not in "
            "x0 itself.",
            _with_floor("(1 - G) * (1 - alpha_bar)"),
        ),
        Mistake(
            "deviation for variance",
            "This converts a squared error with the factor that belongs to the error itself.",
            _with_floor("(1 - G) * ((1 - alpha_bar) / alpha_bar) ** 0.5"),
        ),
    ],
)
