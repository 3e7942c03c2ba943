from torch import Tensor

from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def output_variances(betas: Tensor) -> tuple[Tensor, Tensor]:
    """The variance of the samples with sigma_t^2 = beta_t, and with sigma_t^2 = beta_tilde_t."""
    ### BEGIN SOLUTION
    alphas = 1 - betas
    alpha_bars = alphas.cumprod(dim=0)
    large = small = betas.new_ones(())
    for i in range(len(betas) - 1, 0, -1):  # Entry i belongs to time i + 1.
        beta_tilde = betas[i] * (1 - alpha_bars[i - 1]) / (1 - alpha_bars[i])
        large = alphas[i] * large + betas[i]
        small = alphas[i] * small + beta_tilde
    return alphas[0] * large, alphas[0] * small
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for T in (2, 3, 6):
        yield (draw.uniform(0.1, 0.6, T),)


exercise = Exercise(
    title="A perfect denoiser, and too little variance",
    kind="Derive",
    minutes=10,
    statement=r"""
    With $\mathcal{N}(0, 1)$ data and the exact denoiser, a step of ancestral sampling is (6.6),
    $x_{t-1} = \sqrt{\alpha_t}\,x_t + \sigma_t \xi$. Let $T = 2$ and $\beta_1 = \beta_2 = 1/2$. Find
    by hand the variance of the output of Algorithm 6.1, first with $\sigma_t^2 = \beta_t$ and then
    with $\sigma_t^2 = \tilde\beta_t$. Why is neither equal to 1?

    Then write your method as `output_variances`, which returns that pair of variances for any
    tensor `betas` that holds $\beta_1, \dots, \beta_T$. Use no random numbers.
    """,
    hint=r"""
    Follow the variance down from $x_T$, one step at a time. Read line 3 of the algorithm before you
    take the last step.
    """,
    explanation=r"""
    The fresh noise is independent of the state, so a step turns the variance $V_t$ into
    $V_{t-1} = \alpha_t V_t + \sigma_t^2$, starting from $V_T = 1$. The last step adds no noise, so
    the output has the variance $\alpha_1 V_1$.

    With $\beta_t$, we get $V_1 = \tfrac12 + \tfrac12 = 1$ and an output variance of $1/2$. For the
    other choice, $\tilde\beta_2 = \tfrac12 \cdot \tfrac12 / \tfrac34 = \tfrac13$, so
    $V_1 = \tfrac12 + \tfrac13 = \tfrac56$ and the output variance is $5/12$.

    There are two separate losses. Both samplers end by jumping to a mean, which loses variance, as
    in (6.5). With $\beta_t$ that is the only loss, and the answer is $1 - \beta_1$ for any
    schedule. With $\tilde\beta_t$ each earlier step falls short too, because it adds only the doubt
    that would remain if $x_0$ were known. Both losses fade as the steps shrink: on the linear
    schedule with $T = 1000$ the two variances are 0.9999 and 0.991.
    """,
    solution=output_variances,
    inputs=inputs,
    mistakes=[
        Mistake(
            "noise on the last step",
            "With beta_t this adds noise on the step from t = 1 too. Algorithm 6.1 returns the "
            "mean of that step.",
            {"alphas[0] * large": "alphas[0] * large + betas[0]"},
        ),
        Mistake(
            "last step left out",
            "These are the variances of x_1. The last step adds no noise, but it still takes "
            "its mean.",
            {"alphas[0] * large, alphas[0] * small": "large, small"},
        ),
        Mistake(
            "root on a variance",
            "This multiplies a variance by sqrt(alpha_t). That is the factor on the state. What "
            "does scaling a variable do to its variance?",
            {"(dim=0)": "(dim=0)\nalphas = alphas.sqrt()"},
        ),
        Mistake(
            "beta_tilde upside down",
            "The first variance is right, but the ratio in beta_tilde is upside down. Knowing x0 "
            "removes doubt, so beta_tilde_t must be less than beta_t.",
            {"[i - 1]) / (1 - alpha_bars[i])": "[i]) / (1 - alpha_bars[i - 1])"},
        ),
        Mistake(
            "steps in the wrong order",
            "This takes the noisy steps in rising order of time. Sampling starts at T.",
            {"range(len(betas) - 1, 0, -1)": "range(1, len(betas))"},
        ),
    ],
)
