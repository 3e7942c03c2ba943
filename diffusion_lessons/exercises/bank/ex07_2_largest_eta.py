from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def largest_eta(alpha_bar_t: float, alpha_bar_s: float) -> float:
    """The largest eta that the step from t down to s permits."""
    ### BEGIN SOLUTION
    snr_t, snr_s = alpha_bar_t / (1 - alpha_bar_t), alpha_bar_s / (1 - alpha_bar_s)
    delta = 1 - snr_t / snr_s
    return float(delta**-0.5)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for share in (draw.number(0.4, 0.6), draw.number(0.9, 0.97), draw.number(0.05, 0.2)):
        alpha_bar_s = draw.number(0.4, 0.8)
        yield share * alpha_bar_s, alpha_bar_s


exercise = Exercise(
    title="Beyond eta = 1",
    kind="Derive",
    minutes=10,
    statement=r"""
    A DDIM step from $t$ to $s$ adds fresh noise of variance
    $\sigma_t^2 = \eta^2 \tilde\beta_{t \mid s}$. Find the largest $\eta$ for which the step (7.3)
    still makes sense, and return it from `largest_eta`. The arguments are plain numbers, with
    $0 < \bar\alpha_t < \bar\alpha_s < 1$.

    Evaluate it for $\bar\alpha_t = 0.36$ and $\bar\alpha_s = 0.64$. What does the sampler do at
    this limit, in words? Is there more room above 1 in a short step, or in a long one?
    """,
    hint="As the renewed noise grows, what happens to the weight of the noise that is kept?",
    explanation=r"""
    The kept noise has the variance $1 - \bar\alpha_s - \sigma_t^2$, which cannot be negative. Since
    $\tilde\beta_{t \mid s} = (1 - \bar\alpha_s)\,\delta_t$, this says $\eta^2 \delta_t \le 1$, so

    $$
    \eta_{\max} = \frac{1}{\sqrt{\delta_t}}
    = \frac{1}{\sqrt{1 - \mathrm{SNR}(t) / \mathrm{SNR}(s)}}.
    $$

    In the example the two SNRs are $9/16$ and $16/9$, so $\delta_t = 175/256$ and
    $\eta_{\max} = 1.209$.

    At this limit no old noise is kept, and the step is
    $\mathbf{x}_s = \sqrt{\bar\alpha_s}\,\hat{\mathbf{x}}_0 + \sqrt{1 - \bar\alpha_s}\,
    \boldsymbol{\xi}$. The sampler predicts the clean data, throws the state away, and noises the
    prediction afresh, as if it were a training example.

    A short step has a small $\delta_t$, and so a large limit: $\eta = 1$ renews only the small
    share of the noise that arrived after $s$. In a very long step nearly all of it did, and the
    limit is close to 1. One $\eta$ for a whole grid must respect the least of its steps' limits.
    """,
    solution=largest_eta,
    inputs=inputs,
    mistakes=[
        Mistake(
            "eta = 1 taken as the limit",
            "At eta = 1 the step is the posterior of the Markov chain, which still keeps some of "
            "the old noise. The family goes further.",
            "return 1.0",
        ),
        Mistake(
            "eta for eta squared",
            "This is the limit on eta squared. Eta scales the deviation of the fresh noise.",
            {"**-0.5": "**-1"},
        ),
        Mistake(
            "beta for beta_tilde",
            "This measures the fresh noise against the forward jump's variance, 1 - alpha_bar_t "
            "/ alpha_bar_s. Eta measures it against the posterior's variance.",
            {"1 - snr_t / snr_s": "(1 - alpha_bar_t / alpha_bar_s) / (1 - alpha_bar_s)"},
        ),
        Mistake(
            "noise at t for noise at s",
            "This lets the fresh noise be as large as all the noise at time t. It has to fit "
            "into the state where the step lands.",
            {"1 - snr_t / snr_s": "(1 - snr_t / snr_s) * (1 - alpha_bar_s) / (1 - alpha_bar_t)"},
        ),
        Mistake(
            "ratio upside down",
            "This is one over the limit. It is below 1, yet eta = 1 is always permitted.",
            {"**-0.5": "**0.5"},
        ),
    ],
)
