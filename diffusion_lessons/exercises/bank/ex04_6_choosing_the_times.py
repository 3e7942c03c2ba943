import torch
from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def weighted_loss_estimates(
    denoiser: dl.Denoiser, weights: Tensor, x0: Tensor, eps: Tensor, u: Tensor
) -> Tensor:
    """One unbiased estimate of the weighted sum over all times, for each example."""
    ### BEGIN SOLUTION
    total = weights.sum()
    cumulative = weights.cumsum(dim=0) / total
    t = torch.searchsorted(cumulative, u, right=True)
    return total * dl.denoising_loss(denoiser, x0, t, eps)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    denoiser = dl.ring(std=0.5).denoiser(draw.schedule(T=5))
    for u in (draw.uniform(0.6, 0.95, 2), draw.uniform(0, 0.01, 1), draw.uniform(0, 0.999, 40)):
        weights = draw.uniform(0.3, 1.5, 6)
        weights[0] = 0
        yield denoiser, weights, draw.normal(len(u), 2), draw.normal(len(u), 2), u


exercise = Exercise(
    title="Spending the draws where the weight is",
    kind="Implement",
    minutes=30,
    statement=r"""
    To train on the bound itself we need $\sum_{t=1}^{T} \lambda_t\,\ell_t$, where $\ell_t$ is the
    mean squared error in the noise at time $t$, per coordinate. We can afford only one time for
    each example. A uniform $t$ would seldom land where $\lambda_t$ is large, so draw $t$ with
    probability $p_t$ proportional to $\lambda_t$ instead.

    Write `weighted_loss_estimates`. The table `weights` holds
    $\lambda_0 = 0, \lambda_1, \dots, \lambda_T$. The data `x0` and the noise `eps` have shape
    (examples, coordinates), and `u` holds one uniform number from $[0, 1)$ for each example.

    1. Give each example the first time $t$ at which $p_1 + \dots + p_t$ exceeds its `u`.
    2. Find its squared error at that time, by `dl.denoising_loss(denoiser, x0, t, eps)`.
    3. Multiply by whatever makes the result an unbiased estimate of the sum. Return these
       estimates, with shape (examples,).

    Once it passes, try it with `dl.elbo_weight(schedule)` on the linear schedule, with
    $\mathcal{N}(0, 1)$ data and its exact denoiser,
    `dl.GaussianMixture([[0.0]], 1.0).denoiser(schedule)`. How does the spread of the estimates
    compare with that from a uniform $t$?
    """,
    hint=r"""
    Call the factor $f_t$, and write the mean of $f_t \ell_t$ as a sum over the times that might be
    drawn. For the first part, look at `cumsum` and `torch.searchsorted`.
    """,
    explanation=r"""
    The running sums cut $[0, 1)$ into pieces of lengths $p_1, \dots, p_T$, so a uniform number
    falls in piece $t$ with probability $p_t$. The table's leading zero makes the position that
    `searchsorted` finds equal to the time, with no shift.

    If we multiply the error at time $t$ by $f_t$, the estimate has the mean
    $\sum_t p_t\,f_t\,\ell_t$. For this to be $\sum_t \lambda_t \ell_t$ whatever the errors are, we
    need $f_t = \lambda_t / p_t$. That is **importance sampling**. A uniform time has
    $f_t = T \lambda_t$. Our choice has $p_t = \lambda_t / \sum_s \lambda_s$, so the factor is the
    total weight, the same at every time: the weights have moved out of the loss and into how often
    each time is seen.

    For $\mathcal{N}(0, 1)$ data $\ell_t = \bar\alpha_t$, and both methods have the mean
    $\sum_t \lambda_t \bar\alpha_t = 4.77$. One estimate has a standard deviation of 10.2 with our
    times and 38.7 with uniform ones, which would need 14 times as many examples for the same
    accuracy.

    Read backwards, this says that $L_{\mathrm{simple}}$ and the bound can be trained with the same
    unweighted squared error. They differ only in how $t$ is drawn.
    """,
    solution=weighted_loss_estimates,
    inputs=inputs,
    allowed=[dl.forward_marginal],
    mistakes=[
        Mistake(
            "weight counted twice",
            "The times are right, but each error is multiplied by lambda_t. Heavy times are "
            "already drawn more often, so their weight now counts twice.",
            {"total * dl": "weights[t] * dl"},
        ),
        Mistake(
            "factor for uniform times",
            "T * lambda_t is the right factor when each time has probability 1 / T. These times "
            "have other probabilities.",
            {"total * dl": "(len(weights) - 1) * weights[t] * dl"},
        ),
        Mistake(
            "average for sum",
            "The times are right, but the bare error estimates a weighted average over the "
            "times. We want the weighted sum.",
            {"total * dl": "dl"},
        ),
        Mistake(
            "weight left out",
            "Dividing by p_t alone estimates the plain sum of the errors. The sum that we want "
            "has a weight on each term.",
            {"total * dl": "total / weights[t] * dl"},
        ),
        Mistake(
            "index off by one",
            "Each time is 1 too small. If you cut entry 0 off the table, positions in what is "
            "left are no longer times.",
            {"weights.cumsum": "weights[1:].cumsum"},
        ),
        Mistake(
            "index one too high",
            "Each time is 1 too large. The table has an entry for time 0, so a position in it is "
            "already a time.",
            {"right=True)": "right=True) + 1"},
        ),
    ],
)
