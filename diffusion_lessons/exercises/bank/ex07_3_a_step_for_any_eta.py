from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def ddim_step(
    alpha_bar: Tensor, x_t: Tensor, eps: Tensor, t: int, s: int, eta: float, xi: Tensor
) -> Tensor:
    """x_s, from the predicted noise eps and the fresh noise xi."""
    ### BEGIN SOLUTION
    now, before = alpha_bar[t], alpha_bar[s]
    x0 = (x_t - (1 - now).sqrt() * eps) / now.sqrt()
    beta_tilde = (1 - before) / (1 - now) * (1 - now / before)
    renewed = eta**2 * beta_tilde
    kept = 1 - before - renewed
    return before.sqrt() * x0 + kept.sqrt() * eps + renewed.sqrt() * xi
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    alpha_bar = draw.schedule(T=5).alpha_bar
    for t, s, eta in ((4, 2, 0.0), (5, 2, draw.number(0.3, 0.7)), (3, 2, 1.0), (3, 0, 1.0)):
        x_t, eps, xi = draw.normal(3, 2, 2)
        yield alpha_bar, x_t, eps, t, s, eta, xi


exercise = Exercise(
    title="A step for any eta",
    kind="Implement",
    minutes=15,
    statement=r"""
    Write `ddim_step`, one step of Algorithm 7.1 from time `t` down to any earlier time `s`, for a
    network that predicts the noise. All that you have of the schedule is the table `alpha_bar`,
    which holds $\bar\alpha_0 = 1, \bar\alpha_1, \dots, \bar\alpha_T$.

    The times are whole numbers with $0 \le s < t \le T$, and `eta` lies from 0 to 1. The state
    `x_t`, the predicted noise `eps` and the fresh standard Gaussian noise `xi` have one shape,
    which is also that of the result. Do not clip. A step to $s = 0$ should need no special case.
    """,
    hint=r"""
    The state at $s$ has a fixed budget of noise variance, which the kept noise and the fresh noise
    share. Work with the two variances, and take roots last.
    """,
    explanation=r"""
    First split the state: $\hat{\mathbf{x}}_0 = (\mathbf{x}_t - \sqrt{1 - \bar\alpha_t}\,
    \boldsymbol{\epsilon}_\theta) / \sqrt{\bar\alpha_t}$. Next find how much noise to renew,

    $$
    \sigma_t^2 = \eta^2\,\frac{1 - \bar\alpha_s}{1 - \bar\alpha_t}
    \Big( 1 - \frac{\bar\alpha_t}{\bar\alpha_s} \Big).
    $$

    This has to be worked out for the jump. A stored table of $\tilde\beta_t$ is right only when
    $s = t - 1$, so code that uses it passes every test on the full chain and fails when steps are
    skipped. What is left of the budget $1 - \bar\alpha_s$ goes to the predicted noise, and (7.6)
    mixes the three parts.

    At $s = 0$ the budget is $1 - \bar\alpha_0 = 0$. Both variances vanish for every $\eta$, and the
    step returns $\hat{\mathbf{x}}_0$. That is the reward for keeping time 0 in the table.
    """,
    solution=ddim_step,
    inputs=inputs,
    mistakes=[
        Mistake(
            "eta for eta squared",
            "This is right at eta = 0 and eta = 1, and not in between. Eta scales the deviation "
            "of the fresh noise, and here it scales the variance.",
            {"eta**2": "eta"},
        ),
        Mistake(
            "kept noise not reduced",
            "This keeps all the old noise and adds the fresh noise on top, so x_s holds too much. "
            "Whatever is renewed must be taken out of what is kept.",
            {"1 - before - renewed": "1 - before"},
        ),
        Mistake(
            "variance for deviation",
            "The fresh noise is multiplied by its variance, where (7.6) has sigma_t.",
            {"renewed.sqrt()": "renewed"},
        ),
        Mistake(
            "one step's variance",
            "This uses beta_tilde_t, the variance for a step from t to t - 1. A longer jump has "
            "a variance of its own.",
            {
                "(1 - before) / (1 - now) * (1 - now / before)": (
                    "(1 - alpha_bar[t - 1]) / (1 - now) * (1 - now / alpha_bar[t - 1])"
                )
            },
        ),
        Mistake(
            "beta for beta_tilde",
            "This measures the fresh noise against the forward jump's variance, which can be more "
            "than x_s may hold. Equation (7.4) uses the posterior's variance.",
            {"(1 - before) / (1 - now) * ": ""},
        ),
        Mistake(
            "step lands at t - 1",
            "This step lands at t - 1, whatever s is.",
            {"alpha_bar[s]": "alpha_bar[t - 1]"},
        ),
    ],
)
