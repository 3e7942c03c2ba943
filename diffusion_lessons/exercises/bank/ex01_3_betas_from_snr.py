import torch
from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def betas_from_snr(snr: Tensor) -> Tensor:
    """beta_1, ..., beta_T from SNR(1), ..., SNR(T). Both have the shape (T,)."""
    ### BEGIN SOLUTION
    alpha_bar = snr / (1 + snr)
    before = torch.cat([alpha_bar.new_ones(1), alpha_bar[:-1]])
    return 1 - alpha_bar / before
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for T in (2, 3, 8):
        yield (draw.schedule(T).snr[1:],)


exercise = Exercise(
    title="Design a schedule",
    kind="Implement",
    minutes=10,
    statement=r"""
    It is often easier to say how the signal-to-noise ratio
    $\mathrm{SNR}(t) = \bar\alpha_t / (1 - \bar\alpha_t)$ should fall than to choose the betas.
    Write `betas_from_snr(snr)`. It takes the falling, positive values
    $\mathrm{SNR}(1), \dots, \mathrm{SNR}(T)$, as a tensor of shape `(T,)`, and returns the
    $\beta_1, \dots, \beta_T$ that produce them, in the same shape.

    Try it on $\mathrm{SNR}(t) = (T + 1 - t) / t$ with $T = 4$. Can you see a formula for these
    betas, and explain why they grow?
    """,
    hint=r"""
    Go in two stages, by way of $\bar\alpha_t$. What links two neighbouring values of it, and what
    comes before the first?
    """,
    explanation=r"""
    Solving (1.9) gives $\bar\alpha_t = \mathrm{SNR}(t) / (1 + \mathrm{SNR}(t))$. A running product
    is undone by dividing neighbours, so $\beta_t = 1 - \bar\alpha_t / \bar\alpha_{t-1}$. The first
    step needs $\bar\alpha_0 = 1$, which is not among the inputs: its ratio would be infinite.

    The example has $\bar\alpha_t = 1 - t / (T + 1)$, a straight line, and so
    $\beta_t = 1 / (T + 2 - t)$. For $T = 4$ that is $1/5, 1/4, 1/3, 1/2$. Each step removes the
    same amount of the signal's variance, but $\beta_t$ is the *share* that it removes of what is
    left, and less and less is left. The cosine schedule's betas shoot up at its end for the same
    reason.
    """,
    solution=betas_from_snr,
    inputs=inputs,
    mistakes=[
        Mistake(
            "alpha_bar for alpha",
            "These are the values of 1 - alpha_bar_t, the noise of all t steps together. beta_t "
            "belongs to the one step from t - 1 to t.",
            {"alpha_bar / before": "alpha_bar"},
        ),
        Mistake(
            "alpha for beta",
            "These are the alpha_t, the shares that the steps keep. You are one small move away.",
            {"1 - alpha_bar / before": "alpha_bar / before"},
        ),
        Mistake(
            "difference for ratio",
            "These are the differences between neighbouring values of alpha_bar. That would undo "
            "a running sum, and alpha_bar is a running product.",
            {"1 - alpha_bar / before": "before - alpha_bar"},
        ),
        Mistake(
            "first step missing",
            "These are beta_2 to beta_T, and beta_1 is missing. From which alpha_bar does the "
            "first step start?",
            {"1 - alpha_bar / before": "(1 - alpha_bar / before)[1:]"},
        ),
        Mistake(
            "first step empty",
            "All are right but beta_1, which is 0 here. snr[0] belongs to time 1, when one step "
            "of noise has already been added.",
            {"alpha_bar.new_ones(1)": "alpha_bar[:1]"},
        ),
        Mistake(
            "noise for signal",
            "This takes the noise's share of the variance for alpha_bar. Test your conversion: "
            "when the SNR is huge, what should alpha_bar be close to?",
            {"snr / (1 + snr)": "1 / (1 + snr)"},
        ),
    ],
)
