from diffusion_lessons.exercises import Cases, Draw, Exercise, Mistake


def weight_on_data_error(snr_before: float, snr_now: float) -> float:
    """The bound's weight on the squared error in x0, from SNR(t - 1) and SNR(t)."""
    ### BEGIN SOLUTION
    return (snr_before - snr_now) / 2
    ### END SOLUTION


def inputs(draw: Draw) -> Cases:
    for snr_now in (draw.number(2, 4), draw.number(0.1, 0.5), draw.number(20, 50)):
        yield snr_now * draw.number(1.5, 3), snr_now


exercise = Exercise(
    title="The bound in terms of the SNR",
    kind="Derive",
    minutes=20,
    statement=r"""
    Take $\sigma_t^2 = \tilde\beta_t$ and $t \geq 2$, so that the constant $C_t$ of Theorem 4.1 is
    zero. The diffusion term can then be written with the error in the data,

    $$ L_{t-1} = \kappa_t\,\mathbb{E} \lVert \mathbf{x}_0 - \hat{\mathbf{x}}_0 \rVert^2 . $$

    Express $\kappa_t$ through $\mathrm{SNR}(t - 1)$ and $\mathrm{SNR}(t)$ alone, where
    $\mathrm{SNR}(t) = \bar\alpha_t / (1 - \bar\alpha_t)$, and return it from
    `weight_on_data_error`. Simplify until it fits in a few symbols. Then, on paper, add the weights
    up over $t = 2, \dots, T$. Which features of the schedule does the total depend on?
    """,
    hint=r"""
    Start from (4.5) and (4.11), and put in the definition of $\tilde\beta_t$. You will need
    $\bar\alpha_{t-1} \beta_t = \bar\alpha_{t-1} - \bar\alpha_t$.
    """,
    explanation=r"""
    Put $\sigma_t^2 = \beta_t (1 - \bar\alpha_{t-1}) / (1 - \bar\alpha_t)$ into (4.5), which leaves
    $\lambda_t = \beta_t / (2 \alpha_t (1 - \bar\alpha_{t-1}))$. By (4.11), the squared error in the
    noise is $\mathrm{SNR}(t)$ times that in the data. With
    $\bar\alpha_t / \alpha_t = \bar\alpha_{t-1}$,

    $$
    \kappa_t = \lambda_t\,\mathrm{SNR}(t)
    = \frac{\bar\alpha_{t-1} \beta_t}{2 (1 - \bar\alpha_{t-1}) (1 - \bar\alpha_t)}
    = \frac{\bar\alpha_{t-1} - \bar\alpha_t}{2 (1 - \bar\alpha_{t-1}) (1 - \bar\alpha_t)}.
    $$

    The last numerator equals
    $\bar\alpha_{t-1} (1 - \bar\alpha_t) - \bar\alpha_t (1 - \bar\alpha_{t-1})$, so the fraction
    splits in two:

    $$
    \kappa_t = \tfrac12 \big( \mathrm{SNR}(t - 1) - \mathrm{SNR}(t) \big).
    $$

    The sum telescopes to $\tfrac12 (\mathrm{SNR}(1) - \mathrm{SNR}(T))$, which depends only on the
    two ends of the schedule. More than that, $\sum_t L_{t-1}$ adds up heights times widths: it
    approximates half the area under the curve of the squared error against the SNR. The times in
    between only choose where that curve is sampled.

    On the linear schedule the total is 4,999.5, and the term $t = 2$ alone holds 55% of it. An
    error in the data is most costly where the noise is faintest.
    """,
    solution=weight_on_data_error,
    inputs=inputs,
    mistakes=[
        Mistake(
            "error in eps for error in x0",
            "This is lambda_t, the weight on the error in the noise. Convert that error into one "
            "in the data, by (4.11).",
            "return (snr_before / snr_now - 1) / 2",
        ),
        Mistake(
            "SNR upside down",
            "This divides lambda_t by SNR(t). When the noise is faint, a small error in the data "
            "means a large error in the noise: check which way (4.11) goes.",
            "return (snr_before / snr_now - 1) / (2 * snr_now)",
        ),
        Mistake(
            "beta for beta_tilde",
            "This is the weight when the model's variance is beta_t. Here it is beta_tilde_t.",
            "return (snr_before - snr_now) / 2 * (1 + snr_now) / (1 + snr_before)",
        ),
        Mistake(
            "half left out",
            "This is twice the weight. Look again at the denominator of the Gaussian KL, (4.1).",
            {" / 2": ""},
        ),
        Mistake(
            "times swapped",
            "This weight is negative, and a divergence cannot be. The SNR falls as t grows.",
            {"snr_before - snr_now": "snr_now - snr_before"},
        ),
    ],
)
