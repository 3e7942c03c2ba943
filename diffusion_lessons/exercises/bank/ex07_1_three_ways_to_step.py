from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def three_ddim_steps(
    alpha_bar_t: float, alpha_bar_s: float, x_t: float, eps: float
) -> tuple[float, float, float]:
    """x_s without clipping; clipped, with the noise recomputed; clipped, with the old noise."""
    ### BEGIN SOLUTION
    signal_t, noise_t = alpha_bar_t**0.5, (1 - alpha_bar_t) ** 0.5
    signal_s, noise_s = alpha_bar_s**0.5, (1 - alpha_bar_s) ** 0.5
    x0 = (x_t - noise_t * eps) / signal_t
    clipped = max(-1, min(1, x0))
    new_eps = (x_t - signal_t * clipped) / noise_t
    return (
        signal_s * x0 + noise_s * eps,
        signal_s * clipped + noise_s * new_eps,
        signal_s * clipped + noise_s * eps,
    )
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for x_t in (draw.number(1.5, 2.5), draw.number(-2.5, -1.5), draw.number(0, 0.3)):
        yield draw.number(0.2, 0.4), draw.number(0.6, 0.9), x_t, draw.number(0.1, 0.5)


exercise = Exercise(
    title="One step, three ways",
    kind="Derive",
    minutes=10,
    statement=r"""
    Let $\bar\alpha_t = 0.36$, $\bar\alpha_s = 0.64$, $x_t = 2$ and $\epsilon_\theta = 0.25$. Find
    by hand the $x_s$ of a DDIM step, (7.6) with $\eta = 0$,

    1. without clipping;
    2. with $\hat{x}_0$ clipped to $[-1, 1]$, and the noise recomputed to match;
    3. with $\hat{x}_0$ clipped, and the old noise kept.

    Then write `three_ddim_steps`, which returns these three results for any four such numbers. A
    step of length zero, with $s = t$, ought to return $x_t$. Which of the three rules fails to?
    """,
    hint=r"""
    First split $x_t$ into data and noise, with the weights of time $t$. Then mix the two again,
    with the weights of time $s$.
    """,
    explanation=r"""
    The weights of data and noise are 0.6 and 0.8 at time $t$, and 0.8 and 0.6 at time $s$. The
    prediction is $\hat{x}_0 = (2 - 0.8 \times 0.25) / 0.6 = 3$.

    1. Without clipping, $x_s = 0.8 \times 3 + 0.6 \times 0.25 = 2.55$.
    2. Clipping gives $\hat{x}_0 = 1$. The noise that leads from there to $x_t$ is
       $(2 - 0.6) / 0.8 = 1.75$, so $x_s = 0.8 + 0.6 \times 1.75 = 1.85$.
    3. With the old noise, $x_s = 0.8 + 0.6 \times 0.25 = 0.95$.

    The third rule fails. With $s = t$ it returns $0.6 + 0.8 \times 0.25 = 0.8$, and not 2, because
    its two ingredients no longer add up to $x_t$. So it jumps however short the step is. The second
    rule only changes its mind about how much of the state is data and how much is noise.
    """,
    solution=three_ddim_steps,
    inputs=inputs,
    mistakes=[
        Mistake(
            "stale noise after clipping",
            "The second result still uses the old noise. If you did recompute it, check that you "
            "used the clipped prediction: the unclipped one just gives eps back.",
            {"signal_t * clipped": "signal_t * x0"},
        ),
        Mistake(
            "noise recomputed at s",
            "The noise is recomputed with the weights of time s, so the second step goes nowhere. "
            "The state that you are splitting belongs to time t.",
            {"signal_t * clipped) / noise_t": "signal_s * clipped) / noise_s"},
        ),
        Mistake(
            "clipped on one side",
            "This is right for a prediction above 1, but one below -1 is left as it is.",
            {"max(-1, min(1, x0))": "min(1, x0)"},
        ),
        Mistake(
            "always clipped",
            "This moves the prediction to an end of the range even when it lies inside. Clipping "
            "leaves such a prediction alone.",
            {"max(-1, min(1, x0))": "1 if x0 > 0 else -1"},
        ),
        Mistake(
            "variance for deviation",
            "The noise is weighted by 1 - alpha_bar, which is its variance in the state.",
            {
                "(1 - alpha_bar_t) ** 0.5": "1 - alpha_bar_t",
                "(1 - alpha_bar_s) ** 0.5": "1 - alpha_bar_s",
            },
        ),
    ],
)
