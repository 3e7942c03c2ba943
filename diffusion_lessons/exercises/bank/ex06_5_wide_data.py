from diffusion_lessons.exercises import Exercise

exercise = Exercise(
    title="When beta is too small",
    kind="Derive",
    minutes=20,
    statement=r"""
    Theorem 6.1 gives the best variance for a step back as
    $\tilde\beta_t + (\beta_t - \tilde\beta_t)\,M_t / (1 - \bar\alpha_t)$, where $M_t$ is the least
    possible squared error in $x_0$. Suppose that the data was never scaled, and is
    $\mathcal{N}(0, V)$ in one dimension.

    1. Find $M_t$ in terms of $V$ and $\bar\alpha_t$.
    2. Show that the best variance exceeds $\beta_t$ exactly when $V > 1$.
    3. Show that it tends to $\beta_t / \alpha_t$ as $V \to \infty$.
    4. Explain that limit without Theorem 6.1, from the forward step
       $x_t = \sqrt{\alpha_t}\,x_{t-1} + \sqrt{\beta_t}\,\xi$ alone.
    """,
    hint=r"""
    When a Gaussian is seen through Gaussian noise, the precisions (one over the variances) of the
    prior and of the reading add. As a reading of $x_0$, how noisy is $x_t / \sqrt{\bar\alpha_t}$?
    """,
    explanation=r"""
    **1.** The reading $x_t / \sqrt{\bar\alpha_t}$ is $x_0$ plus noise of variance
    $(1 - \bar\alpha_t) / \bar\alpha_t$. Precisions add, and the posterior's variance is the same
    for every $x_t$, so it is also the average squared error:

    $$
    M_t = \Big( \frac{1}{V} + \frac{\bar\alpha_t}{1 - \bar\alpha_t} \Big)^{-1}
    = \frac{(1 - \bar\alpha_t)\,V}{\bar\alpha_t V + 1 - \bar\alpha_t}.
    $$

    **2.** Since $\beta_t > \tilde\beta_t$, the best variance exceeds $\beta_t$ exactly when the
    fraction $M_t / (1 - \bar\alpha_t)$ exceeds 1. That says
    $V > \bar\alpha_t V + 1 - \bar\alpha_t$, or $(1 - \bar\alpha_t)(V - 1) > 0$, which holds exactly
    when $V > 1$.

    **3.** As $V \to \infty$ the fraction tends to $1 / \bar\alpha_t$. The chapter found
    $\beta_t - \tilde\beta_t = \bar\alpha_{t-1} \beta_t^2 / (1 - \bar\alpha_t)$. Write the best
    variance as $\beta_t$ plus what is left over:

    $$
    \beta_t + \Big( \frac{1}{\bar\alpha_t} - 1 \Big)
    \frac{\bar\alpha_{t-1} \beta_t^2}{1 - \bar\alpha_t}
    = \beta_t + \frac{\beta_t^2}{\alpha_t} = \frac{\beta_t}{\alpha_t}.
    $$

    **4.** Solve the forward step for the earlier state:
    $x_{t-1} = x_t / \sqrt{\alpha_t} - \sqrt{\beta_t / \alpha_t}\,\xi$. When the data is very wide,
    every value of $x_{t-1}$ nearby is as plausible as any other, so seeing $x_t$ tells us nothing
    about $\xi$. It keeps its variance of 1, and $x_{t-1}$ has the variance $\beta_t / \alpha_t$.

    So $\beta_t$ is not an upper bound for all data. But for a short step $\alpha_t$ is close to 1,
    and it is not exceeded by much.
    """,
    rubric=[
        "Derives M_t = (1 - alpha_bar) V / (alpha_bar V + 1 - alpha_bar), or an equal form.",
        "Reduces the claim to M_t > 1 - alpha_bar, using beta > beta_tilde, and shows that this "
        "is equivalent to V > 1, in both directions.",
        "Finds the limit 1 / alpha_bar of the fraction, and simplifies the best variance to "
        "beta / alpha with the steps shown.",
        "Inverts the forward step, and argues that under a flat prior x_t says nothing about the "
        "step's noise, whose variance is then divided by alpha.",
    ],
)
