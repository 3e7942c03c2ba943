from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def split_v(alpha_bar: float, x_t: float, v: float) -> tuple[float, float]:
    """The predicted data and the predicted noise, in that order."""
    ### BEGIN SOLUTION
    signal, noise = alpha_bar**0.5, (1 - alpha_bar) ** 0.5
    x0 = signal * x_t - noise * v
    eps = noise * x_t + signal * v
    return x0, eps
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for alpha_bar in (draw.number(0.1, 0.4), draw.number(0.6, 0.9), 0.999, 0.001):
        yield alpha_bar, draw.number(1, 2), draw.number(-0.8, -0.2)


exercise = Exercise(
    title="Reading a prediction of v",
    kind="Derive",
    minutes=5,
    statement=r"""
    A network predicts $v = \sqrt{\bar\alpha_t}\,\epsilon - \sqrt{1 - \bar\alpha_t}\,x_0$. At a time
    with $\bar\alpha_t = 0.36$ it receives $x_t = 1$ and outputs $0.5$. Find $\hat{x}_0$ and
    $\epsilon_\theta$ by hand. Then write your formulas as `split_v`, which takes these three
    numbers and returns the pair $(\hat{x}_0, \epsilon_\theta)$. Can you do it with no division?
    """,
    hint=r"""
    The forward marginal gives a second equation in the same two unknowns. Which multiples of the
    two equations add up to something with no $\epsilon$ in it?
    """,
    explanation=r"""
    The two equations are $x_t = 0.6\,x_0 + 0.8\,\epsilon$ and $v = -0.8\,x_0 + 0.6\,\epsilon$.
    Take $0.6$ of the first minus $0.8$ of the second: $\epsilon$ cancels, and $x_0$ is left with
    the weight $0.6^2 + 0.8^2 = 1$. Removing $x_0$ works in the same way, so in general

    $$
    \hat{x}_0 = \sqrt{\bar\alpha_t}\,x_t - \sqrt{1 - \bar\alpha_t}\,v, \qquad
    \epsilon_\theta = \sqrt{1 - \bar\alpha_t}\,x_t + \sqrt{\bar\alpha_t}\,v.
    $$

    Here $\hat{x}_0 = 0.2$ and $\epsilon_\theta = 1.1$. To check, mix them again:
    $0.6 \times 0.2 + 0.8 \times 1.1 = 1$. Nothing is divided, because a rotation is undone by
    turning back, and so no error is magnified at any time.

    Had you taken the output for the noise, you would have found
    $\hat{x}_0 = (1 - 0.8 \times 0.5) / 0.6 = 1$. That is a plausible pixel and raises no error,
    which is why a saved model must record what it predicts.
    """,
    solution=split_v,
    inputs=inputs,
    mistakes=[
        Mistake(
            "v read as eps",
            "This takes the output for the noise itself. But v is a mixture of the noise and the "
            "data, so neither can be read from it without x_t.",
            "return (x_t - (1 - alpha_bar) ** 0.5 * v) / alpha_bar**0.5, v",
        ),
        Mistake(
            "sign of v",
            "This would be right for -v. With no signal left, v is minus the data: try your "
            "formulas on that case.",
            {"- noise * v": "+ noise * v", "+ signal * v": "- signal * v"},
        ),
        Mistake(
            "sign of v in eps",
            "The data is right, but v enters the noise with the wrong sign. Mix your two results "
            "by the forward marginal: you should get x_t back.",
            {"+ signal * v": "- signal * v"},
        ),
        Mistake(
            "signal and noise swapped",
            "The weights of signal and noise have changed places. When alpha_bar is near 1, the "
            "predicted data should be close to x_t.",
            {"signal, noise =": "noise, signal ="},
        ),
        Mistake(
            "variance for deviation",
            "This uses alpha_bar and 1 - alpha_bar as weights. Those are the weights' squares.",
            {"alpha_bar**0.5, (1 - alpha_bar) ** 0.5": "alpha_bar, 1 - alpha_bar"},
        ),
        Mistake(
            "results swapped",
            "Both numbers are right, in the wrong order. The predicted data comes first.",
            {"return x0, eps": "return eps, x0"},
        ),
    ],
)
