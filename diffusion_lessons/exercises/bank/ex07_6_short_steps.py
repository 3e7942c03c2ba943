from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def short_step_weights(beta: float, eta: float) -> tuple[float, float, float]:
    """A, B and C in x_{t-1} - x_t = A x_t + B score + C xi, each to leading order in beta."""
    ### BEGIN SOLUTION
    return beta / 2, (1 + eta**2) * beta / 2, eta * beta**0.5
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for eta in (0.0, 1.0, draw.number(0.3, 0.7), draw.number(1.3, 2)):
        yield draw.number(0.01, 0.05), eta


_SCORE_WEIGHT = "(1 + eta**2) * beta / 2"

exercise = Exercise(
    title="From the ODE to the SDE, and between",
    kind="Derive",
    minutes=30,
    statement=r"""
    Write the DDIM step (7.6) from $t$ to $s = t - 1$, for any $\eta$, in terms of $\mathbf{x}_t$
    and the score $\mathbf{s}_\theta = -\boldsymbol{\epsilon}_\theta / \sqrt{1 - \bar\alpha_t}$:

    $$ \mathbf{x}_{t-1} - \mathbf{x}_t = A\mathbf{x}_t + B\mathbf{s}_\theta + C\boldsymbol{\xi}. $$

    Assume that $\beta_t$ is much smaller than $1 - \bar\alpha_t$. Expand $A$, $B$ and $C$ in
    $\beta_t$, and keep only the leading term of each. You should find that $\bar\alpha_t$ drops
    out. Return $(A, B, C)$ from `short_step_weights`, whose arguments are plain numbers.

    Compare $\eta = 0$ with the probability-flow ODE (7.13). Then look at what a positive $\eta$
    adds. Where in chapter 5 have you seen those two terms together?
    """,
    hint=r"""
    Eliminate $\hat{\mathbf{x}}_0$ first, which gives $A$ at once. For $B$, write
    $1 - \bar\alpha_{t-1}$ as $1 - \bar\alpha_t$ minus a small amount, and use
    $\sqrt{1 - z} \approx 1 - z / 2$. To leading order, $\tilde\beta_t$ is $\beta_t$.
    """,
    explanation=r"""
    Write $n^2 = 1 - \bar\alpha_t$, so that $\boldsymbol{\epsilon}_\theta = -n\,\mathbf{s}_\theta$
    and $\hat{\mathbf{x}}_0 = (\mathbf{x}_t + n^2 \mathbf{s}_\theta) / \sqrt{\bar\alpha_t}$. With no
    approximation, (7.6) becomes

    $$
    \mathbf{x}_{t-1} = \frac{\mathbf{x}_t + n^2 \mathbf{s}_\theta}{\sqrt{\alpha_t}}
    - n \sqrt{1 - \bar\alpha_{t-1} - \sigma_t^2}\;\mathbf{s}_\theta + \sigma_t \boldsymbol{\xi}.
    $$

    To first order, $1 / \sqrt{\alpha_t} \approx 1 + \beta_t / 2$, which gives $A = \beta_t / 2$.
    Also $\sigma_t^2 \approx \eta^2 \beta_t$, which gives $C = \eta \sqrt{\beta_t}$. Since
    $\bar\alpha_{t-1} \approx \bar\alpha_t (1 + \beta_t)$, the kept variance is about
    $n^2 - (\bar\alpha_t + \eta^2)\,\beta_t$, and $n$ times its root is about
    $n^2 - (\bar\alpha_t + \eta^2)\,\beta_t / 2$. This last step is what needs $\beta_t$ to be small
    beside $n^2$. So

    $$
    B \approx n^2 \Big( 1 + \frac{\beta_t}{2} \Big) - n^2
    + (\bar\alpha_t + \eta^2)\,\frac{\beta_t}{2} = (1 + \eta^2)\,\frac{\beta_t}{2},
    $$

    because $n^2 + \bar\alpha_t = 1$. Now group the terms by $\eta$:

    $$
    \mathbf{x}_{t-1} - \mathbf{x}_t \approx
    \underbrace{\tfrac12 \beta_t\,(\mathbf{x}_t + \mathbf{s}_\theta)}_{\text{flow}}
    + \underbrace{h\,\mathbf{s}_\theta + \sqrt{2 h}\;\boldsymbol{\xi}}_{\text{Langevin step}},
    \qquad h = \tfrac12 \eta^2 \beta_t.
    $$

    The flow is (7.13), with its sign reversed because time falls by 1. The rest is exactly a step
    of Langevin dynamics (5.8), which keeps $q_t$. So every member of the family follows the same
    flow, and $\eta$ says only how hard the points are stirred on the way. At $\eta = 1$ this is
    (5.10), the step of the reverse SDE.
    """,
    solution=short_step_weights,
    inputs=inputs,
    mistakes=[
        Mistake(
            "kept noise not reduced",
            "B is right for eta = 0, but it should depend on eta. Renewing noise also lowers the "
            "weight of the predicted noise, by an amount of first order in beta.",
            {_SCORE_WEIGHT: "beta / 2"},
        ),
        Mistake(
            "eta for eta squared",
            "B is right at eta = 0 and eta = 1, and nowhere else. It is the variance of the fresh "
            "noise that is taken out of the kept noise.",
            {"eta**2": "eta"},
        ),
        Mistake(
            "sign of the score",
            "B has the wrong sign. The score is opposite to the predicted noise, and sampling "
            "moves up it.",
            {_SCORE_WEIGHT: f"-{_SCORE_WEIGHT}"},
        ),
        Mistake(
            "time runs forwards",
            "A and B have the signs of dx/dt. This step goes from t down to t - 1.",
            {f"beta / 2, {_SCORE_WEIGHT}": f"-beta / 2, -{_SCORE_WEIGHT}"},
        ),
        Mistake(
            "variance for deviation",
            "C is the variance of the fresh noise here. It should be the factor on xi, whose "
            "leading term is not of first order in beta.",
            {"eta * beta**0.5": "eta**2 * beta"},
        ),
        Mistake(
            "state for change",
            "A is the weight of x_t in x_{t-1}. The left side is the change, x_{t-1} - x_t.",
            {"return beta / 2": "return 1 + beta / 2"},
        ),
        Mistake(
            "not expanded",
            "A is exact here, but the exercise asks for its leading term alone. Expand the root.",
            {"return beta / 2": "return (1 - beta) ** -0.5 - 1"},
        ),
    ],
)
