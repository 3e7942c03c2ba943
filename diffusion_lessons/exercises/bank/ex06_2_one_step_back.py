import torch
from torch import Tensor

import diffusion_lessons as dl
from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def ancestral_step(
    schedule: dl.Schedule, x_t: Tensor, eps: Tensor, t: Tensor, xi: Tensor
) -> Tensor:
    """x_{t-1} for each example, from the predicted noise eps and the fresh noise xi."""
    ### BEGIN SOLUTION
    t = t[:, None]
    beta, alpha_bar = schedule.beta[t], schedule.alpha_bar[t]
    mean = (x_t - beta / (1 - alpha_bar).sqrt() * eps) / (1 - beta).sqrt()
    return torch.where(t > 1, mean + beta.sqrt() * xi, mean)
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for times, d in (([3], 1), ([1], 1), ([4, 2], 2), ([2, 1, 4], 2)):
        x_t, eps, xi = draw.normal(3, len(times), d)
        yield draw.schedule(T=4), x_t, eps, torch.tensor(times), xi


exercise = Exercise(
    title="One step back",
    kind="Implement",
    minutes=15,
    statement=r"""
    Write `ancestral_step`, one step of Algorithm 6.1 in the form (6.3), with
    $\sigma_t^2 = \beta_t$. The state `x_t`, the predicted noise `eps` and the fresh standard
    Gaussian noise `xi` all have shape (examples, coordinates), and so does the result.

    As in Picard iteration, each example has a time of its own: `t` is an integer tensor of shape
    (examples,), with entries from 1 to $T$. Some examples may be taking their last step while
    others are not. Use only the schedule's tables, such as `schedule.beta` and
    `schedule.alpha_bar`, in which entry $t$ belongs to time $t$.
    """,
    hint=r"""
    What shape has `schedule.beta[t]`, and with which axis of `x_t` will PyTorch line it up? An `if`
    cannot treat the examples differently, but a mask can.
    """,
    explanation=r"""
    The step removes a little of the predicted noise, undoes one step's shrinking, and adds fresh
    noise:

    $$
    \mathbf{x}_{t-1} = \frac{1}{\sqrt{\alpha_t}} \Big( \mathbf{x}_t
    - \frac{\beta_t}{\sqrt{1 - \bar\alpha_t}}\,\boldsymbol{\epsilon}_\theta \Big)
    + \sqrt{\beta_t}\,\boldsymbol{\xi}.
    $$

    Only one factor has a bar. It goes with $\boldsymbol{\epsilon}_\theta$, which stands for all the
    noise since time 0. The others belong to this one step.

    Indexing with `t[:, None]` gives columns of shape (examples, 1), so that each example's numbers
    spread along its own row. Without the new axis they would be matched with the coordinates, which
    raises no error when the two sizes happen to be equal.

    The mask leaves out the noise wherever $t = 1$, since no later call of the denoiser could turn
    it into detail. As a check, at $t = 1$ we have $1 - \bar\alpha_1 = \beta_1$, and the mean
    becomes $(\mathbf{x}_1 - \sqrt{\beta_1}\,\boldsymbol{\epsilon}_\theta) / \sqrt{\alpha_1}$, which
    is $\hat{\mathbf{x}}_0$.
    """,
    solution=ancestral_step,
    inputs=inputs,
    mistakes=[
        Mistake(
            "variance for deviation",
            "The fresh noise is multiplied by its variance. That adds far too little, and the "
            "samples collapse much as they do with no noise at all.",
            {"beta.sqrt() * xi": "beta * xi"},
        ),
        Mistake(
            "noise on the last step",
            "This adds noise at t = 1 too, where it would stay in the sample. Here the last step "
            "is the one from t = 1, and there is none from t = 0.",
            {"t > 1": "t > 0"},
        ),
        Mistake(
            "one decision for the batch",
            "One example at t = 1 switches off the noise for the whole batch. Decide for each "
            "example separately.",
            {"t > 1": "(t > 1).all()"},
        ),
        Mistake(
            "alpha_bar for alpha",
            "This divides by sqrt(alpha_bar_t), which undoes the shrinking of all t steps. We "
            "are going back only one.",
            {"(1 - beta).sqrt()": "alpha_bar.sqrt()"},
        ),
        Mistake(
            "alpha for alpha_bar",
            "The weight on eps has alpha_t in place of alpha_bar_t. The predicted noise stands "
            "for all the noise in x_t, and not for the last step's alone.",
            {"schedule.alpha_bar[t]": "schedule.alpha[t]"},
        ),
        Mistake(
            "beta_tilde for beta",
            "This is a valid sampler, with the variance beta_tilde_t. The exercise asks for the "
            "other choice.",
            {"beta.sqrt() * xi": "schedule.beta_tilde[t].sqrt() * xi"},
        ),
        Mistake(
            "broadcasting",
            "The times are matched with the coordinates instead of the examples. Axes are lined "
            "up from the last one backwards.",
            {"t = t[:, None]\n": ""},
        ),
    ],
)
